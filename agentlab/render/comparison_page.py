"""`comparatif.html`. Its drawings are plain HTML placed in percentages, so they fit any width."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from agentlab.bench.comparison import Comparison
from agentlab.bench.inference import mean_interval
from agentlab.bench.metrics import COST, HEADLINE, QUALITY, TIME, better, figure
from agentlab.bench.report import Report
from agentlab.bench.samples import Sample, Trial
from agentlab.render import comparison as words
from agentlab.render.console import SIMULATED
from agentlab.render.pages import render_page
from agentlab.runs.run import Run

MOST_METRICS = 40
MOST_CONFIGS = 64
MOST_PAIRS = 200
MOST_DOTS = 200
# Okabe and Ito's palette, which readers with any colour vision can tell apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6b6b6b")


@dataclass(frozen=True)
class Axis:
    """Round ticks around some values."""

    ticks: list[float]

    @classmethod
    def around(cls, values: Iterable[float]) -> "Axis":
        found = list(values)
        low, high = min(found, default=0), max(found, default=0)
        # An axis that hugged the values would make a gap of 1 % look like a gulf.
        low = min(low, 0.75 * high) if low > 0 else low
        high = max(high, 0.75 * low) if low < 0 else high or 1
        power = 10.0 ** math.floor(math.log10((high - low) / 5))
        step = next(n * power for n in (1, 2, 5, 10) if 5 * n * power >= high - low)
        first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
        return cls([index * step for index in range(first, last + 1)])

    def at(self, value: float) -> float:
        """In percent of the length."""
        return round(100 * (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]), 2)

    @property
    def marks(self) -> list[tuple[float, str]]:
        return [(self.at(tick), _short(tick)) for tick in self.ticks]


def _short(tick: float) -> str:
    if 1e4 <= abs(tick) < 1e6:
        return f"{tick / 1e3:g}k"
    if 1e6 <= abs(tick) < 1e9:
        return f"{tick / 1e6:g}M"
    return f"{tick:g}"


def comparison_page(report: Report) -> str:
    configs, metrics = report.configs[:MOST_CONFIGS], words.foremost(report, MOST_METRICS)
    pairs = list(words.by_pair(report, metrics).items())
    return render_page(
        "comparatif.html",
        report=report,
        simulated=SIMULATED if report.simulated else None,
        headline=words.headline(report),
        starred=words.starred(report),
        good_news=words.is_good_news(report),
        paste=report.choice.kept.paste if report.choice and report.choice.kept else [],
        details=words.details(report),
        equal=words.equal_line(report),
        table_note=words.TABLE_NOTE,
        configs=configs,
        colours={sample: _COLOURS[at % len(_COLOURS)] for at, sample in enumerate(configs)},
        strips=[_strip(m, configs) for m in sorted(metrics, key=lambda m: m not in HEADLINE)],
        scatter=_scatter(configs, metrics, report.simulated),
        timelines=_timelines(configs),
        pairs=[(pair, _rows(found, report.simulated)) for pair, found in pairs[:MOST_PAIRS]],
        measured=list(_measured(configs)),
        abridged=len(configs) < len(report.configs)
        or len(metrics) + len(words.equal_metrics(report)) < len(report.metrics)
        or len(pairs) > MOST_PAIRS
        or any(len(sample.trials) > MOST_DOTS for sample in configs),
        figure=figure,
    )


def _strip(metric: str, configs: Sequence[Sample]) -> dict[str, Any]:
    intervals = {sample: mean_interval(sample.values(metric)) for sample in configs}
    rows = [
        {
            "sample": sample,
            "mean": sample.mean(metric),
            "interval": intervals[sample],
            "dots": [
                (value, _kind(trial, metric), _title(trial, metric))
                for trial in sample.trials[:MOST_DOTS]
                if (value := trial.values.get(metric)) is not None
            ],
        }
        for sample in configs
    ]
    drawn = [v for s in configs for t in s.trials if (v := t.values.get(metric)) is not None]
    low, high = min(drawn, default=0), max(drawn, default=0)
    # The interval of two or three runs is so wide that it would squeeze every dot into one.
    floor, ceiling = max(2 * low - high, 0 if low >= 0 else -math.inf), 2 * high - low
    ends = [min(max(end, floor), ceiling) for each in intervals.values() for end in each or ()]
    axis = Axis.around([low, high, *ends])
    return {"metric": metric, "better": better(metric), "axis": axis, "rows": rows}


def _kind(trial: Trial, metric: str) -> str:
    return "out" if trial.counted(metric) is None else trial.status


def _title(trial: Trial, *metrics: str) -> str:
    values = ", ".join(words.written(trial, metric) for metric in metrics)
    return f"{trial.case} pass {trial.number}, {trial.status}: {values}".strip()


def _scatter(
    configs: Sequence[Sample], metrics: Sequence[str], simulated: bool
) -> dict[str, Any] | None:
    """What money buys. It is drawn only where configurations differ in cost."""
    metric = QUALITY if QUALITY in metrics and not simulated else TIME
    if len(configs) < 2 or not {COST, metric} <= set(metrics):
        return None
    dots: list[tuple[Sample, float, float, str, str]] = [
        (sample, x, y, trial.status, _title(trial, COST, metric))
        for sample in configs
        for trial in sample.trials[:MOST_DOTS]
        if (x := trial.counted(COST)) is not None and (y := trial.counted(metric)) is not None
    ]
    if not dots:
        return None
    dots += [
        (sample, x, y, "centre", "mean")
        for sample in configs
        if (x := sample.mean(COST)) is not None and (y := sample.mean(metric)) is not None
    ]
    x_axis = Axis.around(point[1] for point in dots)
    y_axis = Axis.around(point[2] for point in dots)
    return {"metric": metric, "x": x_axis, "y": y_axis, "dots": dots}


def _timelines(configs: Sequence[Sample]) -> dict[str, Any] | None:
    """The median run of each configuration, all on one scale."""
    runs = []
    for sample in configs:
        timed = [(t.measures, t) for t in sample.trials if t.measures and t.counted(TIME)]
        if timed:
            measures, trial = sorted(timed, key=lambda each: each[0].duration_s)[len(timed) // 2]
            runs.append((sample, trial, Run.open(Path(measures.folder))))
    if not runs:
        return None
    return {"axis": Axis.around([0, *(run.last_s for *_, run in runs)]), "runs": runs}


def _rows(found: Sequence[Comparison], simulated: bool) -> list[tuple[Comparison, Sequence[str]]]:
    return [(c, words.cells(c, simulated=simulated)) for c in found]


def _measured(configs: Sequence[Sample]) -> Iterator[tuple[str, str]]:
    facts: dict[str, set[str]] = {}
    for sample in configs:
        for (name, _), values in sample.facts.items():
            facts.setdefault(name, set()).update(values)
    return ((name, ", ".join(sorted(values))) for name, values in facts.items())
