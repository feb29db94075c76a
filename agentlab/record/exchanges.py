"""One request on its way through the recorder, and the journal line that it leaves."""

from http import HTTPStatus
from pathlib import Path
from typing import BinaryIO, Self

from agentlab.cost.prices import today
from agentlab.cost.table import SELF_HOSTED
from agentlab.model.budget import OUT_OF_BUDGET, Budget, Hold
from agentlab.record.agents import Conversation, ProgramAgent
from agentlab.record.bodies import Decompressor, Documents, Unreadable
from agentlab.record.messages import HttpReply
from agentlab.record.protocols.base import Document, Endpoint, Reading, error_kind
from agentlab.record.stand_in import PROVIDER as SIMULATOR
from agentlab.runs.events import SIMULATED_MARK, STANDARD_TIER, Call, Forwarded, Sent, Tariff, Usage
from agentlab.runs.folders import write_json
from agentlab.runs.journal import Journal

CUT_SHORT = "cut_short"
_OUTCOME_OF_STATUS = {401: "bad_key", 402: "no_credit", 403: "bad_key", 429: "rate_limit"}


class Exchange:
    """Leaving its `with` block journals it, however it ended."""

    def __init__(self, target: str) -> None:
        self.target = target
        self.has_left = False
        self.unreachable: str | None = None
        self._reply: HttpReply | None = None

    def feed(self, reply: HttpReply, body: bytes) -> None:
        """Take the next part of the reply's body, which may be empty."""
        self._reply = reply

    def end(self) -> None:
        raise NotImplementedError

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.end()


class OtherRequest(Exchange):
    def __init__(self, journal: Journal, line: Forwarded, *, target: str) -> None:
        super().__init__(target)
        self._journal, self._line = journal, line

    def end(self) -> None:
        status = self._reply.status if self._reply else None
        was_refused = not self.has_left or (status or 0) >= HTTPStatus.MULTIPLE_CHOICES
        outcome = {
            "at_s": self._journal.now(),
            "status": status,
            "maybe_billed": self._line.maybe_billed and not was_refused,
        }
        self._journal.write(self._line.model_copy(update=outcome))


class ModelCall(Exchange):
    def __init__(
        self,
        journal: Journal,
        budget: Budget,
        endpoint: Endpoint,
        sent: Sent,
        agent: ProgramAgent,
        conversation: Conversation,
        *,
        target: str,
        size_tokens: int,
        simulated: bool,
    ) -> None:
        super().__init__(target)
        self._journal, self._budget, self._endpoint = journal, budget, endpoint
        self._sent, self._agent, self._conversation = sent, agent, conversation
        self._size_tokens, self._simulated = size_tokens, simulated
        self._asked_s = sent.at_s
        self._hold: Hold | None = None
        self._reading = Reading()
        self._decompressor: Decompressor | None = None
        self._documents = Documents()
        self._unreadable: str | None = None
        self._first_token_at_s: float | None = None
        self._copy: BinaryIO | None = None

    def begin(self, hold: Hold) -> None:
        self._hold = hold
        leaving = {"at_s": self._journal.now(), "at_most": hold.at_most}
        self._sent = self._sent.model_copy(update=leaving)
        self._journal.write(self._sent)

    def keep_content(self, folder: Path, request: Document) -> None:
        """Bodies only: the keys are in the headers and the URL."""
        folder.mkdir(exist_ok=True)
        write_json(folder / f"{self._sent.call_id}.request.json", request)
        self._copy = (folder / f"{self._sent.call_id}.reply.txt").open("wb")

    def feed(self, reply: HttpReply, body: bytes) -> None:
        self._reply = reply
        if self._unreadable or not body:
            return
        if self._decompressor is None:
            self._decompressor = Decompressor(reply.header(b"content-encoding"))
        try:
            plain = self._decompressor.feed(body)
            # A refusal is not kept, since it can quote the key.
            if self._copy and reply.status == HTTPStatus.OK:
                self._copy.write(plain)
            for event in self._documents.feed(plain):
                self._read(event)
        except Unreadable as error:
            self._unreadable = str(error)
        if self._first_token_at_s is None and (
            self._reading.has_content or self._documents.is_stream is False
        ):
            self._first_token_at_s = self._journal.now()

    def end(self) -> None:
        now_s = self._journal.now()
        if self._copy:
            self._copy.close()
        if not self._unreadable:
            for event in self._documents.end():
                self._read(event)
        usage = self._reading.usage if self._is_whole else None
        outcome, error, maybe_billed = self._outcome()
        call = self._line(now_s, outcome, error, usage, maybe_billed=maybe_billed and not usage)
        if self._hold:
            self._budget.settle(self._hold, self._hold.at_most if call.maybe_billed else None)
        for tariff, billed in call.billed():
            self._budget.charge(tariff, billed)
        if usage:
            self._agent.learn(usage, self._size_tokens)
        self._conversation.call_ended(ok=outcome == "ok")
        self._journal.write(call)

    def _read(self, event: Document) -> None:
        self._endpoint.read(event, self._reading)
        self._reading.error = self._reading.error or error_kind(event)

    @property
    def _is_whole(self) -> bool:
        """A stream that stops before the vendor's last word has only a partial count."""
        if self._documents.is_stream:
            return self._reading.is_final or self._documents.saw_done
        return self._reply is not None and self._reply.complete

    def _outcome(self) -> tuple[str, str | None, bool]:
        """The outcome, its detail, and whether the vendor may have billed the call."""
        status, reading = self._reply.status if self._reply else None, self._reading
        if self._hold is None:
            return OUT_OF_BUDGET, "refused by the recorder", False
        if not self.has_left:
            return "unreachable", self.unreachable, False
        if status is None:
            return "no_reply", "the connection closed before any reply", True
        if status >= HTTPStatus.MULTIPLE_CHOICES:
            usual = "server_error" if status >= HTTPStatus.INTERNAL_SERVER_ERROR else "rejected"
            detail = f"HTTP {status} {reading.error or ''}".strip()
            return _OUTCOME_OF_STATUS.get(status, usual), detail, False
        if reading.error:
            return "server_error", f"{reading.error}, after HTTP {status}", True
        if reading.blocked:
            return "blocked", None, True
        if self._unreadable and self._reply and self._reply.complete:
            return "ok", f"not counted, because {self._unreadable}", True
        if not self._is_whole:
            return CUT_SHORT, "the reply stopped before its end", True
        return "ok", None, True

    def _line(
        self,
        now_s: float,
        outcome: str,
        error: str | None,
        usage: Usage | None,
        *,
        maybe_billed: bool,
    ) -> Call:
        sent, reading = self._sent, self._reading
        version = reading.model_version
        vendor = SELF_HOSTED if reading.self_hosted and sent.vendor is None else sent.vendor
        first_token_s = None
        if self._first_token_at_s is not None and (reading.has_content or outcome == "ok"):
            first_token_s = round(self._first_token_at_s - sent.at_s, 4)
        return Call(
            at_s=now_s,
            call_id=sent.call_id,
            task=sent.task,
            role=sent.role,
            agent=sent.agent,
            model=sent.model,
            billed_model=self._billed_model(vendor),
            vendor=vendor,
            tier=reading.tier if reading.tier != STANDARD_TIER else None,
            provider=SIMULATOR if self._simulated else self._endpoint.provider,
            turn=self._conversation.turn,
            attempt=self._conversation.attempt,
            start_s=sent.at_s,
            wait_s=round(sent.at_s - self._asked_s, 3),
            first_token_s=first_token_s,
            streamed=bool(self._documents.is_stream),
            outcome=outcome,
            error=error,
            usage=usage,
            side_usage=reading.side_usage if usage else [],
            maybe_billed=maybe_billed,
            model_version=version,
            simulated=self._simulated or (version or "").endswith(SIMULATED_MARK),
        )

    def _billed_model(self, vendor: str | None) -> str | None:
        """A deployment or an alias has no price of its own, but the reply names its model."""
        asked, answered = self._sent.model, self._reading.model_version
        prices = self._budget.prices
        if answered is None or prices.on(Tariff(asked, vendor), today()):
            return None
        return answered if prices.on(Tariff(answered, vendor), today()) else None
