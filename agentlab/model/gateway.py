"""Every model call of a run: replay, retry, pace, budget, journal, provider."""

import asyncio
import logging
import math
import random
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from itertools import count
from typing import Any

from google.genai import types
from pydantic import ValidationError

from agentlab.config import Settings, first_problem
from agentlab.errors import AgentlabError, Stopped, UserError
from agentlab.model import records, replies
from agentlab.model.agent import Agent, AgentFailed, ToolError
from agentlab.model.budget import Budget, Hold
from agentlab.model.lanes import Lanes
from agentlab.model.limits import Pace
from agentlab.model.provider import Provider, ProviderError
from agentlab.model.requests import MAX_ATTEMPTS, TRANSIENT, Turn
from agentlab.runs import events
from agentlab.runs.journal import Journal

_LONGEST_RETRY_DELAY_S = 600
_QUIET_FOR_S = 10
_log = logging.getLogger(__name__)
_log.addHandler(logging.NullHandler())


class Gateway:
    def __init__(
        self,
        journal: Journal,
        providers: Mapping[str, Provider],
        budget: Budget,
        paces: Mapping[str, Pace],
        settings: Settings,
    ) -> None:
        self.journal = journal
        self.budget = budget
        self.config = journal.run.config
        self._providers = providers
        self._paces = paces
        self._settings = settings
        self._lanes = Lanes(self.config.parallel)
        self._call_ids = count(journal.run.last_call_id + 1)
        self._in_flight: set[Hold] = set()
        self._call_ended = asyncio.Event()
        self._warned_at_s = -math.inf
        self._halt: AgentlabError | None = None

    @asynccontextmanager
    async def task(
        self,
        name: str,
        phase: events.Phase,
        *,
        title: str = "",
        needs: Sequence[str] = (),
        length: float = math.inf,
    ) -> AsyncIterator[None]:
        """Hold one of the `--parallel` lanes, and journal the stay. The longest task goes first."""
        journal = self.journal
        async with self._lanes.hold(length):
            earlier = journal.run.spans.get(name)
            if earlier and earlier.end_s is not None and not earlier.error:
                yield  # A replay must not stretch the span that was measured.
                return
            journal.write(
                events.TaskStarted(
                    at_s=journal.now(), task=name, phase=phase, title=title, needs=list(needs)
                )
            )
            try:
                yield
            except AgentFailed as failure:
                journal.write(events.TaskEnded(at_s=journal.now(), task=name, error=str(failure)))
                raise
            journal.write(events.TaskEnded(at_s=journal.now(), task=name))

    async def generate(
        self, agent: Agent, contents: Sequence[types.Content], config: types.GenerateContentConfig
    ) -> types.Content:
        """The model's next step: calls to known tools, or an answer that fits the schema."""
        turn = Turn(agent, self.config.models[agent.role], list(contents), config)
        if paid := self.journal.run.replies.get((agent.task, turn.number, turn.hash)):
            return types.Content.model_validate(paid.content)

        if agent.tools:
            turn.short_of_money = not self._affords_another_turn(turn)
            out_of_turns = turn.number + 1 >= self.config.max_turns
            turn.is_final = turn.short_of_money or out_of_turns or turn.goes_in_circles()
        backoff_s = 0.0
        while isinstance(step := await self._attempt(turn, backoff_s), replies.Flaw):
            doubled = self._settings.retry_wait_s * min(2 ** (turn.attempt - 1), 16)
            backoff_s = doubled * random.uniform(0.5, 1) if step.outcome in TRANSIENT else 0
            if not turn.retry_after(step):
                raise AgentFailed(step.outcome, step.detail)
            self._warn_of_retry(turn, step)
        return step

    async def use_tool(
        self, agent: Agent, name: str, arguments: Mapping[str, Any]
    ) -> dict[str, str]:
        """The response to one tool call. A bad call goes back to the model as an error."""
        tool = next(tool for tool in agent.tools if tool.name == name)
        start_s = self.journal.now()
        try:
            response = {"result": await tool.run(tool.arguments.model_validate(arguments))}
        except ValidationError as error:
            response = {"error": first_problem(error)}
        except ToolError as error:
            response = {"error": str(error)}
        self.journal.write(
            events.ToolUse(
                at_s=self.journal.now(),
                start_s=start_s,
                task=agent.task,
                tool=name,
                arguments=dict(arguments),
                error=response.get("error"),
            )
        )
        return response

    def ran_short(self, task: str) -> bool:
        """Whether this agent was made to answer early for lack of money."""
        return any(r.short_of_money and r.task == task for r in self.journal.run.replies.values())

    def _warn_of_retry(self, turn: Turn, flaw: replies.Flaw) -> None:
        """One passing fault is not worth a line. A wait that goes on is."""
        goes_on = flaw.outcome == "no_reply" or (flaw.outcome in TRANSIENT and turn.attempt > 2)
        if goes_on and self.journal.now() - self._warned_at_s > _QUIET_FOR_S:
            self._warned_at_s = self.journal.now()
            _log.warning(
                "%s: %s. Trying again (attempt %d of %d).",
                turn.choice.model,
                flaw.detail,
                turn.attempt,
                MAX_ATTEMPTS,
            )

    def _affords_another_turn(self, turn: Turn) -> bool:
        """Whether every running agent could still give its answer after this call."""
        calls = 1 + sum(span.end_s is None for span in self.journal.run.spans.values())
        usual_input = turn.most_input // 2  # This is a forecast; only the reservation is a bound.
        usage = events.Usage(
            input_tokens=calls * usual_input, output_tokens=calls * turn.least_output
        )
        return self.budget.affords(turn.choice.tariff, usage, leave_usd=turn.agent.leave_usd())

    async def _attempt(self, turn: Turn, backoff_s: float) -> types.Content | replies.Flaw:
        model, journal = turn.choice.model, self.journal
        asked_s = journal.now()
        if backoff_s:
            await asyncio.sleep(backoff_s)
        await self._paces[model].admit(turn.most_input)
        wanted = events.Usage(input_tokens=turn.most_input, output_tokens=turn.output_tokens)
        hold = await self.budget.reserve(
            turn.choice.tariff, wanted, least=turn.least_output, leave_usd=turn.agent.leave_usd
        )
        charge, billed_as = None, None
        try:
            await self._stop_if_halted()
            self._in_flight.add(hold)
            sent = records.sent(turn, next(self._call_ids), hold.at_most, journal.now())
            journal.write(sent)
            charge = hold.at_most  # It stands if the call is cancelled or its reply is lost.
            reply, flaw = await self._send(turn, hold)
            call = records.call(turn, sent, reply, flaw, asked_s=asked_s, now_s=journal.now())
            charge = charge if call.maybe_billed else call.usage
            billed_as = call.tariff
            content = replies.content_of(reply)
            journal.write(call, *records.executions_and_reply(turn, call, content))
        finally:
            self.budget.settle(hold, charge, billed_as=billed_as)
            self._in_flight.discard(hold)
            self._call_ended.set()
        if flaw:
            await self._stop_if_halted()
        return flaw or content

    async def _send(
        self, turn: Turn, hold: Hold
    ) -> tuple[types.GenerateContentResponse, replies.Flaw | None]:
        provider, limit_s = self._providers[turn.choice.provider], self._settings.timeout_s
        try:
            async with asyncio.timeout(limit_s):
                reply = await provider.generate(turn.request(hold.at_most.output_tokens))
        except TimeoutError:
            flaw = replies.Flaw("no_reply", f"no reply within {limit_s:g} s")
            return types.GenerateContentResponse(), flaw
        except ProviderError as error:
            self._apply_error(error, turn)
            empty_reply = types.GenerateContentResponse(usage_metadata=error.usage)
            return empty_reply, replies.refusal_of(error)
        return reply, replies.flaw_of(reply, turn.agent, is_final=turn.is_final)

    def _apply_error(self, error: ProviderError, turn: Turn) -> None:
        """Some faults concern every call, not only the one that met them."""
        model, delay_s = turn.choice.model, error.retry_after_s or 0
        folder = self.journal.run.folder
        if error.fault == "bad_key":
            self._halt = UserError(
                f"The {turn.choice.provider} provider refused the credentials: {error}",
                hint="Check the API key; `agentlab doctor` shows which one is read.",
            )
        elif error.fault == "unknown_model":
            self._halt = UserError(
                f"The {turn.choice.provider} provider has no model {model!r}: {error}",
                hint=f"Pass --model {turn.agent.role}=NAME with a model that it serves.",
            )
        elif error.fault == "no_credit":
            self._halt = Stopped(
                f"The {turn.choice.provider} account cannot pay for {model}: {error}",
                hint=f"Add credit or turn on billing, then run `agentlab resume {folder}`.",
            )
        elif error.fault == "daily_quota" or delay_s > _LONGEST_RETRY_DELAY_S:
            self._halt = Stopped(
                f"The daily quota of {model} is used up.",
                hint=f"When it is back, run `agentlab resume {folder}`.",
            )
        elif error.fault == "rate_limit" or delay_s:
            self._paces[model].pause(delay_s or self._settings.retry_wait_s)

    async def _stop_if_halted(self) -> None:
        """Raising cancels the other agents, so the replies being paid for are awaited first."""
        if self._halt is None:
            return
        while self._in_flight:
            self._call_ended.clear()
            await self._call_ended.wait()
        raise self._halt
