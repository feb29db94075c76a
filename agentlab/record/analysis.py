"""Where a recorded program's time and money went."""

from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass
from statistics import median

from agentlab.cost.measures import billed
from agentlab.cost.prices import Prices
from agentlab.runs.events import Call, Usage
from agentlab.runs.run import Run


@dataclass(frozen=True)
class AgentTotals:
    """Tokens and cost are None if one of its calls was not counted."""

    name: str
    models: list[str]
    calls: int
    first_token_s: float | None
    """The median."""
    input_tokens: int | None
    output_tokens: int | None
    cost_usd: float | None


def agent_totals(run: Run, prices: Prices) -> list[AgentTotals]:
    calls_of: dict[str, list[Call]] = {span.phase: [] for span in run.spans.values()}
    for call in run.calls:
        calls_of[call.role].append(call)
    uncounted = {sent.role for sent in run.unanswered.values()}
    totals = []
    for name, calls in calls_of.items():
        is_counted = name not in uncounted
        tokens = Usage.total(usage for _, usage in billed(calls))
        delays = [call.first_token_s for call in calls if call.first_token_s is not None]
        totals.append(
            AgentTotals(
                name=name,
                models=list(dict.fromkeys(call.model for call in calls)),
                calls=len(calls),
                first_token_s=median(delays) if delays else None,
                input_tokens=tokens.input_tokens if is_counted else None,
                output_tokens=tokens.output_tokens if is_counted else None,
                cost_usd=prices.usd(billed(calls), run.started.started_at) if is_counted else None,
            )
        )
    return totals


def critical_calls(run: Run) -> list[Call]:
    """The chain of calls that set the pace, inferred from their times alone.

    A call waited for the last one that ended before it began. But a later turn of a conversation
    waited for its own turn before, unless a whole other conversation, a sub-agent, lies between.
    """
    calls = sorted(run.calls, key=lambda call: call.at_s)
    ends = [call.at_s for call in calls]
    previous_turn: dict[int, int] = {}
    turns: dict[str, list[int]] = defaultdict(list)
    for index, call in enumerate(calls):
        if turns[call.task]:
            previous_turn[index] = turns[call.task][-1]
        turns[call.task].append(index)

    chain, index = [], len(calls) - 1
    while index >= 0:
        chain.append(calls[index])
        latest = min(bisect_right(ends, calls[index].start_s), index) - 1
        own = previous_turn.get(index)
        if own is None:
            index = latest
            continue
        sub_agents = (
            other
            for other in range(latest, own, -1)
            if run.spans[calls[other].task].start_s >= calls[own].at_s
            and turns[calls[other].task][-1] == other
        )
        index = next(sub_agents, own)
    return chain[::-1]


def calling_s(run: Run) -> float:
    """The time during which at least one call was in flight."""
    total_s = reached_s = 0.0
    for call in sorted(run.calls, key=lambda call: call.start_s):
        total_s += max(call.at_s - max(call.start_s, reached_s), 0)
        reached_s = max(reached_s, call.at_s)
    return total_s
