"""What the recorder does with a request besides forwarding it: swap, reserve, count and journal."""

import json
import re
from collections.abc import Mapping
from itertools import count
from pathlib import Path
from urllib.parse import unquote

from agentlab.cost.table import vendor_at
from agentlab.model.budget import Budget, Hold, most_tokens_in
from agentlab.record import stand_in
from agentlab.record.agents import Agents, ProgramAgent
from agentlab.record.bodies import Decompressor, Unreadable, parsed
from agentlab.record.exchanges import Exchange, ModelCall, OtherRequest
from agentlab.record.messages import HttpRequest
from agentlab.record.protocols import endpoint_at, is_free
from agentlab.record.protocols.base import Document, Prompt, text
from agentlab.record.routes import Route
from agentlab.runs.events import Forwarded, Sent, Usage
from agentlab.runs.journal import Journal

# A vendor explains tools to its model in words of its own, and bills them.
_TOOL_PREAMBLE_TOKENS = 800
# A picture or a PDF is billed by tile or page: far less than its size in base64 suggests.
_TOKENS_PER_FILE = 2000
_BASE64_BYTES_PER_TOKEN = 50
_BASE64 = re.compile(rb'[",][A-Za-z0-9+/_=-]{4000,}+"')
# Set aside for a request with no output limit, so that such calls take turns near the cap.
_UNLIMITED_OUTPUT_TOKENS = 8192
_REFUSAL = "the budget cannot pay for this call. Raise --budget to go further."


class OutOfBudget(Exception):
    pass


class Meter:
    def __init__(
        self, journal: Journal, budget: Budget, swaps: Mapping[str, str], content: Path | None
    ) -> None:
        """`content` is the folder in which to keep prompts and replies, if they are wanted."""
        self.first_refused: Sent | None = None
        self.strays = 0
        """Requests that reached the port under none of the base URLs."""
        self.unused_swaps = list(swaps)
        self._journal, self._budget, self._swaps, self._content = journal, budget, swaps, content
        self._agents = Agents()
        self._call_ids = count(1)

    @property
    def at_cap(self) -> bool:
        return self.first_refused is not None

    async def admit(self, route: Route, request: HttpRequest, target: str) -> Exchange:
        """Raises `OutOfBudget` at the cap, and for every paid request after it."""
        path = target.partition("?")[0]
        found = endpoint_at(request.method, path)
        if found is None:
            return self._other_request(route, request, target)
        endpoint, match = found
        body = _body_of(request)
        model, target = self._swap(request, body, match, target)
        prompt = endpoint.prompt_of(body)
        agent, conversation = self._agents.place(model, prompt)
        # Only a cap is worth the time that a close bound takes.
        is_capped = self._budget.cap_usd is not None
        size_tokens = _size_tokens(request.body, prompt) if is_capped else len(request.body)
        sent = Sent(
            at_s=self._journal.now(),
            call_id=next(self._call_ids),
            task=conversation.task,
            role=agent.name,
            agent=agent.fingerprint,
            model=model,
            vendor=vendor_at(route.address),
            at_most=_worst_case(request, size_tokens, prompt, agent),
        )
        call = ModelCall(
            self._journal,
            self._budget,
            endpoint,
            sent,
            agent,
            conversation,
            target=target,
            size_tokens=size_tokens,
            simulated=route.provider == stand_in.PROVIDER,
        )
        hold = await self._reserve(sent, prompt, agent)
        if hold is None:
            call.end()
            raise OutOfBudget(_REFUSAL)
        call.begin(hold)
        if self._content:
            call.keep_content(self._content, body)
        return call

    def _other_request(self, route: Route, request: HttpRequest, target: str) -> Exchange:
        path = target.partition("?")[0]
        maybe_billed = bool(request.header(b"upgrade")) or not is_free(request.method, path)
        if maybe_billed and self.at_cap:
            raise OutOfBudget(_REFUSAL)
        line = Forwarded(
            provider=route.provider,
            method=request.method,
            # A gateway's base path can hold its key.
            path=path.removeprefix(route.upstream.path.rstrip("/"))[:200],
            maybe_billed=maybe_billed,
        )
        return OtherRequest(self._journal, line, target=target)

    def _swap(
        self, request: HttpRequest, body: Document, match: re.Match[str], target: str
    ) -> tuple[str, str]:
        """The model that will be asked, and the target that asks it."""
        in_path = match.groupdict().get("model")
        named = unquote(in_path) if in_path else text(body, "model") or "unnamed"
        asked = named.removeprefix("models/")
        model = self._swaps.get(asked)
        if model is None:
            return asked, target
        if asked in self.unused_swaps:
            self.unused_swaps.remove(asked)
        if in_path:
            return model, target[: match.start("model")] + model + target[match.end("model") :]
        body["model"] = model
        request.body = bytearray(json.dumps(body, separators=(",", ":")).encode())
        request.headers = [h for h in request.headers if h[0].lower() != b"content-encoding"]
        return model, target

    async def _reserve(self, sent: Sent, prompt: Prompt, agent: ProgramAgent) -> Hold | None:
        if self.at_cap:
            return None
        # The request leaves unchanged, so its own limit cannot be lowered to fit.
        least = max(agent.most_output, 1) if prompt.most_output is None else prompt.most_output
        hold = await self._budget.try_reserve(sent.tariff, sent.at_most, least=least)
        if hold is None and not self.at_cap:
            self.first_refused = sent.model_copy(
                update={"at_most": sent.at_most.model_copy(update={"output_tokens": least})}
            )
        return hold


def _body_of(request: HttpRequest) -> Document:
    try:
        body = parsed(Decompressor(request.header(b"content-encoding")).feed(bytes(request.body)))
    except Unreadable:
        return {}
    return body if isinstance(body, dict) else {}


def _size_tokens(body: bytearray, prompt: Prompt) -> int:
    """A bound on the input that a request carries."""
    written, files = bytes(body), 0
    if b"base64" in body or b"mime" in body:  # Much quicker than the search itself.
        written, files = _BASE64.subn(b"", body)
    for_files = files * _TOKENS_PER_FILE + (len(body) - len(written)) // _BASE64_BYTES_PER_TOKEN
    return most_tokens_in(written) + for_files + (_TOOL_PREAMBLE_TOKENS if prompt.tools else 0)


def _worst_case(
    request: HttpRequest, size_tokens: int, prompt: Prompt, agent: ProgramAgent
) -> Usage:
    input_tokens = size_tokens + agent.most_unseen_input
    output_tokens = prompt.most_output
    if output_tokens is None:
        output_tokens = max(_UNLIMITED_OUTPUT_TOKENS, agent.most_output)
    writes_cache = b"cache_control" in request.body
    return Usage(
        input_tokens=input_tokens,
        output_tokens=output_tokens,
        cache_write_tokens=input_tokens if writes_cache else 0,
        hour_cache_write_tokens=input_tokens if writes_cache and b'"1h"' in request.body else 0,
    )
