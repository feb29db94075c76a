"""What a person should know about a recording: what is missing from its figures, and why."""

from collections import Counter
from collections.abc import Iterator, Mapping

from agentlab.model.budget import Budget
from agentlab.record.meter import Meter
from agentlab.record.stand_in import is_on_vertex
from agentlab.runs.events import Sent
from agentlab.runs.run import Run

NO_CALL = "the program made no model call through the recorder"
_MOST_PATHS = 3


def notes_on(
    run: Run, meter: Meter, budget: Budget, environment: Mapping[str, str]
) -> Iterator[str]:
    if meter.first_refused:
        yield _why_refused(meter.first_refused, budget)
    if not run.calls:
        yield from _why_no_call(meter, environment)
    yield from _why_uncounted(run)
    paths = Counter(f"{line.method} {line.path}" for line in run.forwarded if line.maybe_billed)
    if paths:
        listed = ", ".join(f"{path} ({n})" for path, n in paths.most_common(_MOST_PATHS))
        more = " and others" if len(paths) > _MOST_PATHS else ""
        yield f"Forwarded unread, and in no figure, though they may be billed: {listed}{more}."
    if run.calls and (idle := meter.unused_swaps):
        asked = ", ".join(sorted({call.model for call in run.calls}))
        yield f"Nothing was swapped for {', '.join(idle)}: the calls went to {asked}."


def _why_refused(sent: Sent, budget: Budget) -> str:
    """A high output limit can stop a program long before it has spent its cap."""
    tokens = f"{sent.at_most.input_tokens:,} tokens in and {sent.at_most.output_tokens:,} out"
    usd = budget.usd(sent.tariff, sent.at_most)
    if usd:
        lack = f"${usd:.4f}, and ${max(budget.left_usd, 0):.4f} is left. Raise --budget"
    else:
        lack = f"and {max(budget.left_tokens, 0):,.0f} are left. Raise the setting token_budget"
    return f"Call {sent.call_id} could have taken {tokens}, {lack}, or lower the output limit."


def _why_no_call(meter: Meter, environment: Mapping[str, str]) -> Iterator[str]:
    if meter.strays:
        yield "It reached the recorder's port without the path of its base URL, which it must keep."
    if is_on_vertex(environment) and not environment.get("GOOGLE_VERTEX_BASE_URL"):
        yield "To record Vertex, set GOOGLE_VERTEX_BASE_URL to the address of your region."
    yield (
        "It may have ended before its first call, set its own base URL, run in a container, or "
        "used a client that reads none of GOOGLE_GEMINI_BASE_URL, OPENAI_BASE_URL and "
        "ANTHROPIC_BASE_URL. Calls made that way are neither counted nor capped."
    )


def _why_uncounted(run: Run) -> Iterator[str]:
    reasons: Counter[str] = Counter()
    for call in run.calls:
        if not call.maybe_billed:
            continue
        if call.outcome != "ok":
            reason = "the reply did not reach its end; only the vendor's usage page has the count"
        elif call.error:
            reason = call.error
        elif call.streamed and call.provider == "openai":
            reason = (
                'the stream had no usage; send stream_options={"include_usage": true} to get it '
                "(in LangChain, stream_usage=True)"
            )
        else:
            reason = "the server sent no usage; its own log or usage page may have the count"
        reasons[reason] += 1
    for reason, calls in reasons.items():
        yield f"Tokens unknown for {calls} call{'s' if calls > 1 else ''}: {reason}."
