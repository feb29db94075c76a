"""A comparison in the terminal: the decision, then every run, every gap and the details."""

from collections.abc import Iterator, Sequence

from rich.console import RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from agentlab.bench.cautions import some
from agentlab.bench.comparison import Comparison, equal_everywhere
from agentlab.bench.metrics import HEADLINE, PHASES, QUALITY, VOLUMES, figure
from agentlab.bench.pairs import Pair
from agentlab.bench.report import Report
from agentlab.bench.samples import Sample, Trial
from agentlab.bench.sources import PAGE, SIMULATOR_SPEED
from agentlab.bench.verdict import OUT_OF_REACH, Answer
from agentlab.render.console import SIMULATED, out, plain, print_json

MOST_METRICS = 12
MOST_CONFIGS = 16
MOST_PAIRS = 12
MOST_VALUES = 20
TABLE_NOTE = "p is Holm-adjusted. In brackets: what it would take to show a gap of that size."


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
    trials = counted(statuses.total(), "trial")
    if kinds and report.status != "complete":
        trials += f" ({kinds})"
    notes = _early_stop(report) + prices + _speed(report)
    return f"{counted(len(report.configs), 'configuration')}, {trials}.{notes}"


def _early_stop(report: Report) -> str:
    manifest = report.sources[0].manifest
    if len(report.sources) > 1 or not (manifest and manifest.auto) or report.status == "stopped":
        return ""
    if max(len(sample.trials) for sample in report.configs) >= manifest.most_runs:
        return f" It reached --max-passes {manifest.passes}."
    return f" It stopped there, of at most {manifest.most_trials:,}."


def _speed(report: Report) -> str:
    speed = report.sources[0].conditions.get(SIMULATOR_SPEED, "1")
    return "" if speed == "1" else f" The simulator ran {speed} times faster than a model would."


def equal_metrics(report: Report) -> list[str]:
    return [metric for metric in report.metrics if equal_everywhere(report.configs, metric)]


def equal_line(report: Report) -> str | None:
    """The metrics in which nothing differs take one line."""
    values = [
        f"{metric} {figure(report.configs[0].mean(metric))}" for metric in equal_metrics(report)
    ]
    return f"Equal everywhere: {some(values)}." if values else None


def details(report: Report) -> list[Answer]:
    """The verdict without the sentences that the opening has already said."""
    lead, *rest = report.verdict
    said = " ".join([*lead.sentences, report.scope or ""])
    answers = [Answer(a.question, [s for s in a.sentences if s not in said]) for a in rest]
    return [answer for answer in answers if answer.sentences]


def starred(report: Report) -> list[Sample]:
    """A mark that all would have tells nothing, and after a choice it would only confuse."""
    tells = report.choice is None and len(report.unbeaten) < len(report.configs)
    return report.unbeaten if tells else []


def is_good_news(report: Report) -> bool:
    return report.gate.passed if report.gate else report.choice is None or report.choice.settled


def foremost(report: Report, most: int) -> list[str]:
    """If not every metric fits: time, cost and quality, then the clearest differences."""
    equal = set(equal_metrics(report))
    least_p = {metric: 1.0 for metric in report.metrics if metric not in equal}
    for c in report.comparisons:
        if c.metric in least_p:
            least_p[c.metric] = min(least_p[c.metric], c.p_adjusted)
    kept = set(sorted(least_p, key=lambda name: (name not in HEADLINE, least_p[name]))[:most])
    return [name for name in report.metrics if name in kept]


def by_pair(report: Report, metrics: Sequence[str]) -> dict[Pair, list[Comparison]]:
    found: dict[Pair, list[Comparison]] = {}
    for comparison in report.comparisons:
        # A choice pools what all the runs show, where a pair alone may be too few to test.
        if comparison.metric in metrics and not (report.choice and comparison.hopeless):
            found.setdefault(comparison.pair, []).append(comparison)
    return found


def cells(c: Comparison, *, simulated: bool) -> tuple[str, str, str, str]:
    """The difference, its interval, its adjusted p-value, and what they come to."""
    interval = " to ".join(figure(end, signed=True) for end in c.ci) if c.ci else "–"
    p = "<0.001" if c.p_adjusted < 0.001 else f"{c.p_adjusted:.3f}"
    needed = c.cases_needed or c.passes_needed
    if c.shown:
        outcome = "higher" if c.difference > 0 else "lower"
    elif c.verdict == "equivalent":
        outcome = f"same, within {figure(c.tolerance)}"
    elif simulated and c.metric == QUALITY:
        p, outcome = "–", "no verdict"
    elif needed is None or needed > OUT_OF_REACH:
        outcome = "not shown"
    else:
        outcome = f"not shown ({needed} {'cases' if c.across_cases else 'passes'})"
    return figure(c.difference, signed=True), interval, p, outcome


def written(trial: Trial, metric: str) -> str:
    """One value, in brackets if the statistics leave it out, and flagged if it is partial."""
    value = trial.values.get(metric)
    if value is not None and trial.counted(metric) is None:
        return f"({figure(value)})"
    return f"{figure(value)}!" if trial.status == "partial" else figure(value)


def _legend(report: Report) -> str:
    runs = [trial for sample in report.configs for trial in sample.trials]
    left_out = any(t.status == "stopped" or (t.measures and t.measures.resumed) for t in runs)
    marks = {
        "* no other configuration beats its means": starred(report),
        "! partial": report.statuses["partial"],
        "( ) not in the statistics": left_out,
    }
    return "   ".join(mark for mark, used in marks.items() if used)


def _blocks(report: Report) -> Iterator[RenderableType]:
    yield from _opening(report)
    yield _spaced(plain(headline(report), "dim"))
    yield from _tables(report)
    for answer in details(report):
        question = f"{answer.question} (simulated)" if report.simulated else answer.question
        yield _spaced(plain(question, "bold"))
        for sentence in answer.sentences:
            yield Padding(plain(sentence), (0, 0, 0, 2), expand=False)


def _opening(report: Report) -> Iterator[RenderableType]:
    if report.simulated:
        yield plain(SIMULATED, "yellow")
    first, *rest = report.verdict[0].sentences
    yield plain(first, "bold" if is_good_news(report) else "bold red")
    yield from map(plain, rest)
    if report.scope:
        yield plain(report.scope, "dim")
    if report.choice and report.choice.kept and report.choice.kept.paste:
        yield _spaced(plain("\n".join(f"  {line}" for line in report.choice.kept.paste), "cyan"))
    for number, warning in enumerate(report.warnings):
        text = plain(f"Warning: {warning}", "yellow")
        yield text if number else _spaced(text)


def _tables(report: Report) -> Iterator[RenderableType]:
    metrics, configs = foremost(report, MOST_METRICS), report.configs[:MOST_CONFIGS]
    if metrics:
        yield _runs(report, configs, metrics)
    if line := equal_line(report):
        yield plain(line)
    if metrics and (marks := _legend(report)):
        yield plain(marks, "dim")
    pairs = by_pair(report, metrics)
    clearest = sorted(pairs, key=lambda pair: min(c.p_adjusted for c in pairs[pair]))[:MOST_PAIRS]
    for pair in (pair for pair in pairs if pair in clearest):
        yield _spaced(plain(f"{pair.a.name} minus {pair.b.name}", "bold"))
        telling = [c for c in pairs[pair] if c.shown or c.metric not in (*PHASES, *VOLUMES)]
        yield _gaps(telling or pairs[pair], report.simulated)
    if pairs:
        yield plain(TABLE_NOTE, "dim")
    hidden = {
        "metric": len(report.metrics) - len(metrics) - len(equal_metrics(report)),
        "configuration": len(report.configs) - len(configs),
        "pair": len(pairs) - len(clearest),
    }
    if more := [counted(count, f"more {what}") for what, count in hidden.items() if count]:
        yield plain(f"Not printed: {', '.join(more)}. --json has them all.", "dim")


def _runs(report: Report, configs: Sequence[Sample], metrics: Sequence[str]) -> Table:
    table = _table()
    table.add_column(overflow="fold", max_width=out.width * 3 // 5)
    table.add_column("mean", justify="right", no_wrap=True, style="bold")
    table.add_column()
    table.add_column("each run", overflow="fold")
    for metric in metrics:
        table.add_row(plain(metric, "bold"))
        for sample in configs:
            values = [written(trial, metric) for trial in sample.trials[:MOST_VALUES]]
            if more := len(sample.trials) - len(values):
                values.append(f"and {more:,} more")
            name = f"{'*' if sample in starred(report) else ' '} {sample.name}"
            table.add_row(
                plain(name), figure(sample.mean(metric)), "|", Text("  ".join(values), "dim")
            )
    return table


def _gaps(comparisons: Sequence[Comparison], simulated: bool) -> Table:
    table = _table()
    table.add_column(overflow="fold", min_width=12)
    for heading in ("difference", "95% interval", "p"):
        table.add_column(heading, justify="right", overflow="fold")
    table.add_column("verdict", overflow="fold")
    for c in comparisons:
        style = "bold cyan" if c.shown else ""
        table.add_row(plain(f"  {c.metric}"), *cells(c, simulated=simulated), style=style)
    return table


def _table() -> Table:
    return Table(box=None, pad_edge=False, header_style="dim")


def _spaced(block: RenderableType) -> RenderableType:
    return Padding(block, (1, 0, 0, 0), expand=False)
