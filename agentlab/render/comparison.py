"""A comparison in the terminal: every run, every gap, then the verdict."""

from collections.abc import Iterator, Sequence

from rich.console import RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from agentlab.bench.cautions import some
from agentlab.bench.comparison import Comparison
from agentlab.bench.gate import Gate
from agentlab.bench.metrics import HEADLINE, PHASES, QUALITY, VOLUMES, amount, figure
from agentlab.bench.pairs import Pair
from agentlab.bench.report import Report
from agentlab.bench.samples import Sample, Trial
from agentlab.bench.sources import PAGE
from agentlab.bench.verdict import OUT_OF_REACH
from agentlab.render.console import SIMULATED, out, plain, print_json

MOST_METRICS = 12
MOST_CONFIGS = 16
MOST_PAIRS = 12
MOST_VALUES = 40


def show_report(report: Report, *, as_json: bool) -> None:
    if as_json:
        print_json(report.document())
        return
    for block in _blocks(report):
        for line in out.render_lines(block, pad=False):
            text = Text.assemble(*((segment.text, segment.style or "") for segment in line))
            text.rstrip()  # Tables pad every line, which a log or a narrower window would wrap.
            out.print(text, soft_wrap=True)
    if report.folder:
        out.print(plain(f"\nPage: {report.folder / PAGE}", "bold"), soft_wrap=True)


def counted(number: int, one: str, several: str | None = None) -> str:
    return f"{number:,} {one if number == 1 else several or one + 's'}"


def headline(report: Report) -> str:
    statuses = report.statuses
    kinds = ", ".join(f"{count:,} {status}" for status, count in sorted(statuses.items()))
    prices = f" Costs at the prices of {report.priced_on}." if report.recorded else ""
    trials = counted(statuses.total(), "trial") + f" ({kinds})" * (
        report.status != "complete" and bool(kinds)
    )
    return f"{counted(len(report.configs), 'configuration')}, {trials}.{prices}"


def foremost(report: Report, most: int) -> list[str]:
    """If not every metric fits: time, cost and quality, then the clearest differences."""
    least_p = dict.fromkeys(report.metrics, 1.0)
    for c in report.comparisons:
        least_p[c.metric] = min(least_p[c.metric], c.p_adjusted)
    kept = set(sorted(least_p, key=lambda name: (name not in HEADLINE, least_p[name]))[:most])
    return [name for name in report.metrics if name in kept]


def by_pair(report: Report, metrics: Sequence[str]) -> dict[Pair, list[Comparison]]:
    found: dict[Pair, list[Comparison]] = {}
    for comparison in report.comparisons:
        if comparison.metric in metrics:
            found.setdefault(comparison.pair, []).append(comparison)
    return found


def cells(c: Comparison, *, simulated: bool) -> tuple[str, str, str, str]:
    """The difference, its interval, its adjusted p-value, and what they come to."""
    interval = " to ".join(figure(end, signed=True) for end in c.ci) if c.ci else "–"
    p = "<0.001" if c.p_adjusted < 0.001 else f"{c.p_adjusted:.3f}"
    if c.shown:
        outcome = "higher" if c.difference > 0 else "lower"
    elif simulated and c.metric == QUALITY:
        p, outcome = "–", "no verdict"
    elif c.passes_needed is None or c.passes_needed > OUT_OF_REACH:
        outcome = "not shown"
    else:
        outcome = f"not shown ({c.passes_needed})"
    return figure(c.difference, signed=True), interval, p, outcome


def written(trial: Trial, metric: str) -> str:
    """One value, in brackets if the statistics leave it out, and flagged if it is partial."""
    value = trial.values.get(metric)
    if value is not None and trial.counted(metric) is None:
        return f"({figure(value)})"
    return figure(value) + "!" * (trial.status == "partial")


def _legend(report: Report) -> str:
    runs = [trial for sample in report.configs for trial in sample.trials]
    left_out = any(t.status == "stopped" or (t.measures and t.measures.resumed) for t in runs)
    marks = {
        "* no other configuration beats its means": report.unbeaten,
        "! partial": report.statuses["partial"],
        "( ) not in the statistics": left_out,
    }
    return "   ".join(mark for mark, used in marks.items() if used)


def _blocks(report: Report) -> Iterator[RenderableType]:
    if report.simulated:
        yield plain(SIMULATED, "yellow")
    yield plain(headline(report), "bold")
    metrics, configs = foremost(report, MOST_METRICS), report.configs[:MOST_CONFIGS]
    if metrics:
        yield _spaced(_runs(report, configs, metrics))
        if marks := _legend(report):
            yield plain(marks, "dim")
    pairs = by_pair(report, metrics)
    clearest = sorted(pairs, key=lambda pair: min(c.p_adjusted for c in pairs[pair]))[:MOST_PAIRS]
    for pair in (pair for pair in pairs if pair in clearest):
        yield _spaced(plain(f"{pair.a.name} minus {pair.b.name}", "bold"))
        telling = [c for c in pairs[pair] if c.shown or c.metric not in (*PHASES, *VOLUMES)]
        yield _gaps(telling or pairs[pair], report.simulated)
    if pairs:
        yield plain(
            "p is Holm-adjusted. Phases, calls and tokens are listed when they differ.", "dim"
        )
    hidden = {
        "metric": len(report.metrics) - len(metrics),
        "configuration": len(report.configs) - len(configs),
        "pair": len(pairs) - len(clearest),
    }
    if more := [counted(count, f"more {what}") for what, count in hidden.items() if count]:
        yield plain(f"Not printed: {', '.join(more)}. --json has them all.", "dim")
    for number, warning in enumerate(report.warnings):
        text = plain(f"Warning: {warning}", "yellow")
        yield text if number else _spaced(text)
    for answer in report.verdict:
        yield _spaced(plain(answer.question + " (simulated)" * report.simulated, "bold"))
        for sentence in answer.sentences:
            yield Padding(plain(sentence), (0, 0, 0, 2), expand=False)
    if report.gate:
        style = "bold red" if report.gate.regressions else "bold green"
        yield _spaced(plain("\n".join(gate_lines(report.gate)), style))


def gate_lines(gate: Gate) -> Iterator[str]:
    if not gate.regressions:
        yield f"Gate passed: no regression is shown in {some(gate.watched)}."
    for c in gate.regressions:
        change = (
            f"{'fell' if c.difference > 0 else 'rose'} by {amount(c.metric, abs(c.difference))}"
        )
        yield f"Gate failed: a regression is shown in {c.pair.b.name}, whose {c.metric} {change}."


def _runs(report: Report, configs: Sequence[Sample], metrics: Sequence[str]) -> Table:
    table = _table()
    table.add_column(overflow="fold", max_width=out.width // 2)
    table.add_column("mean", justify="right", no_wrap=True, style="bold")
    table.add_column()
    table.add_column("each run", overflow="fold")
    for metric in metrics:
        table.add_row(plain(metric, "bold"))
        for sample in configs:
            values = [written(trial, metric) for trial in sample.trials[:MOST_VALUES]]
            if more := len(sample.trials) - len(values):
                values.append(f"and {more:,} more")
            name = f"{'*' if sample in report.unbeaten else ' '} {sample.name}"
            table.add_row(
                plain(name), figure(sample.mean(metric)), "|", Text("  ".join(values), "dim")
            )
    return table


def _gaps(comparisons: Sequence[Comparison], simulated: bool) -> Table:
    table = _table()
    table.add_column(overflow="fold", min_width=15)
    for heading in ("difference", "95% interval", "p"):
        table.add_column(heading, justify="right", overflow="fold")
    table.add_column("(passes needed)", overflow="fold")
    for c in comparisons:
        style = "bold cyan" if c.shown else ""
        table.add_row(plain(f"  {c.metric}"), *cells(c, simulated=simulated), style=style)
    return table


def _table() -> Table:
    return Table(box=None, pad_edge=False, header_style="dim")


def _spaced(block: RenderableType) -> RenderableType:
    return Padding(block, (1, 0, 0, 0), expand=False)
