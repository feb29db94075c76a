"""The journal lines that one attempt leaves."""

from collections.abc import Iterator

from google.genai import types

from agentlab.cost.table import SELF_HOSTED
from agentlab.model import replies
from agentlab.model.requests import Turn
from agentlab.runs.events import SIMULATED_MARK, Call, Event, Execution, Reply, Sent, Usage

_REFUSALS = {
    "rate_limit",
    "server_error",
    "unreachable",
    "rejected",
    "daily_quota",
    "no_credit",
    "bad_key",
    "unknown_model",
    "blocked",
    replies.TOO_LONG,
}


def sent(turn: Turn, call_id: int, at_most: Usage, now_s: float) -> Sent:
    return Sent(
        at_s=now_s,
        call_id=call_id,
        task=turn.agent.task,
        role=turn.agent.role,
        model=turn.choice.model,
        vendor=turn.choice.vendor,
        at_most=at_most,
    )


def call(
    turn: Turn,
    request: Sent,
    reply: types.GenerateContentResponse,
    flaw: replies.Flaw | None,
    *,
    asked_s: float,
    now_s: float,
) -> Call:
    usage = replies.usage_of(reply)
    outcome = flaw.outcome if flaw else "ok"
    return Call(
        at_s=now_s,
        call_id=request.call_id,
        task=request.task,
        role=request.role,
        model=request.model,
        vendor=SELF_HOSTED if replies.is_self_hosted(reply) else request.vendor,
        tier=replies.tier_of(reply),
        provider=turn.choice.provider,
        turn=turn.number,
        attempt=turn.attempt,
        start_s=request.at_s,
        wait_s=round(request.at_s - asked_s, 3),
        outcome=outcome,
        error=flaw.detail if flaw else None,
        landed=turn.is_final,
        usage=usage,
        # With no count of its tokens, only a refusal is known to have been free.
        maybe_billed=usage is None and outcome not in _REFUSALS,
        model_version=reply.model_version,
        simulated=(reply.model_version or "").endswith(SIMULATED_MARK),
    )


def executions_and_reply(turn: Turn, call: Call, content: types.Content) -> Iterator[Event]:
    """The code that the model ran, even in a useless reply, and the reply if it can be replayed."""
    for code, output, ok in replies.executions(content):
        yield Execution(
            at_s=call.at_s, task=call.task, executor="builtin", code=code, output=output, ok=ok
        )
    if call.outcome == "ok":
        yield Reply(
            at_s=call.at_s,
            task=call.task,
            turn=call.turn,
            request_hash=turn.hash,
            short_of_money=turn.short_of_money,
            content=content.model_dump(mode="json", exclude_none=True),
        )
