"""The few lines that say what a run took, cost and scored."""

from collections.abc import Iterable, Iterator, Sequence

from rich.console import Group, RenderableType
from rich.table import Table

from agentlab.cost.measures import Measures
from agentlab.render.console import SIMULATED, plain
from agentlab.render.timeline import seconds

_MOST_PHASES = 6
_CHECKS = {
    "quotes_rejected": "findings sent back",
    "quotes_dropped": "findings dropped",
    "sentences_rejected": "sentences sent back",
    "sentences_marked": "sentences marked as unsupported",
    "figures_rejected": "figures sent back",
    "figures_marked": "figures marked as unsourced",
}


def summary(measures: Measures) -> RenderableType:
    table = Table.grid(padding=(0, 2))
    table.add_column(style="bold", no_wrap=True)
    table.add_column(overflow="fold")
    reason = f": {measures.reason}" if measures.reason else ""
    style = "green" if measures.status == "complete" else "yellow"
    table.add_row(
        "Status", plain(measures.status + " (resumed)" * measures.resumed + reason, style)
    )
    for label, parts in _lines(measures):
        if text := ", ".join(filter(None, parts)):
            table.add_row(label, plain(text))
    notes = [*measures.notes, SIMULATED] if measures.simulated else measures.notes
    return Group(table, *(plain(note, "yellow") for note in notes))


def dollars(usd: float | None) -> str:
    """Enough decimals that a small cost does not read as none."""
    if usd is None:
        return "unknown"
    return "<$0.0001" if 0 < usd < 0.0001 else f"${usd:,.{4 if 0 < usd < 1 else 2}f}"


def figures_table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> Table:
    """A label, then figures. In a narrow terminal the label folds, and no figure is cut."""
    table = Table(box=None, pad_edge=False)
    table.add_column(headers[0], overflow="fold")
    for header in headers[1:]:
        table.add_column(header, justify="right", no_wrap=True)
    for row in rows:
        table.add_row(*map(plain, row))
    return table


def _lines(m: Measures) -> Iterator[tuple[str, list[str]]]:
    phases = [f"{name} {seconds(value)}" for name, value in m.phases.items() if value is not None]
    if len(phases) > _MOST_PHASES:
        phases[_MOST_PHASES:] = [f"{len(phases) - _MOST_PHASES} more"]
    yield "Time", [seconds(m.duration_s) + (f" ({', '.join(phases)})" if phases else "")]
    failed = f" ({m.failed_calls} failed)" if m.failed_calls else ""
    waited = f"{seconds(m.wait_s)} spent on limits and back-off" if m.wait_s >= 0.05 else ""
    yield "Calls", [f"{m.calls}{failed}", waited]
    tokens = m.counted
    tokens_in = f"{tokens.input_tokens:,} in ({tokens.cached_tokens:,} cached)"
    tokens_out = f"{tokens.output_tokens:,} out ({tokens.thinking_tokens:,} thinking)"
    if tokens.cache_write_tokens:
        tokens_in = f"{tokens_in[:-1]}, {tokens.cache_write_tokens:,} written to the cache)"
    if m.input_tokens is not None:
        yield "Tokens", [tokens_in, tokens_out]
    elif tokens.input_tokens:
        yield "Tokens", [f"unknown: at least {tokens_in}", tokens_out]
    else:
        yield "Tokens", ["unknown"]
    yield "Cost", list(_cost(m))
    if m.quality is not None:
        yield "Quality", [f"{m.quality:g} out of 100"]
    yield "Missed", m.missed
    cited = f"{len(m.citations)} quotes found in their sources" if m.citations else ""
    counts = (
        f"{n} {_CHECKS.get(name, name.replace('_', ' '))}" for name, n in m.checks.items() if n
    )
    yield "Checks", [cited, *counts]
    yield "Changed", m.changed


def _cost(m: Measures) -> Iterator[str]:
    if m.cost_usd is None:
        yield "unknown" + (f": at least {dollars(m.known_usd)}" if m.known_usd else "")
        if m.unpriced:
            yield f"no price for {', '.join(m.unpriced)} (PRIX_JSON gives one)"
        if m.uncounted_calls:
            yield f"no token count for {m.uncounted_calls} of the calls"
    else:
        notional = " (notional: nothing was paid)" if m.simulated else ""
        yield f"{dollars(m.cost_usd)} at the prices of {m.priced_on}{notional}"
    if m.unconfirmed_usd != 0:
        most = "more" if m.unconfirmed_usd is None else f"{dollars(m.unconfirmed_usd)} more at most"
        yield f"perhaps {most} for calls that got no reply"
    if m.judge_cost_usd != 0:
        yield f"judge apart: {dollars(m.judge_cost_usd)}"
