"""The gap that does not matter, for each metric."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches

from agentlab.bench.metrics import COST, INCOMPLETE, KNOWN, QUALITY, TIME, amount, better, is_timing
from agentlab.bench.samples import Sample
from agentlab.errors import UserError

DEFAULT_POINTS = 5
"""Of a score out of 100."""
DEFAULT_PERCENT = 5
DEFAULT_TIME_PERCENT = 10
_FORM = "Write METRIC=N, as in quality=5 or cost_usd=2%."

Given = Mapping[str, str | float]
"""By metric: a number in the metric's unit, or a text such as `2%`."""


@dataclass(frozen=True)
class Tolerance:
    metric: str
    size: float
    in_percent: bool = False

    @classmethod
    def parse(cls, metric: str, written: str | float) -> "Tolerance":
        text = str(written).strip()
        try:
            size = float(text.removesuffix("%").removeprefix("$").replace(",", "."))
        except ValueError:
            size = math.nan
        if not 0 <= size < math.inf:
            raise UserError(f"--tolerance {metric}={text} is no number from 0 up.", hint=_FORM)
        return cls(metric, size, in_percent=text.endswith("%"))

    def around(self, reference: float | None) -> float:
        """In the metric's unit. A percentage is one of `reference`."""
        return self.size / 100 * abs(reference or 0) if self.in_percent else self.size

    def __str__(self) -> str:
        if self.in_percent:
            return f"{self.size:g}%"
        return amount(self.metric, self.size) if self.metric in (COST, TIME) else f"{self.size:g}"


def parse_flags(assignments: Iterable[str]) -> dict[str, str]:
    given = {}
    for assignment in assignments:
        metric, _, size = (part.strip() for part in assignment.rpartition("="))
        if not metric:
            raise UserError(f"--tolerance {assignment!r} names no metric.", hint=_FORM)
        given[metric] = size
    return given


def known_metric(flag: str, name: str, metrics: Sequence[str]) -> str:
    """The metric that a flag names, in any letter case."""
    for metric in sorted(metrics, key=lambda metric: metric != name):
        if metric.lower() == name.lower():
            return metric
    near = get_close_matches(name.lower(), metrics, n=1, cutoff=0.5)
    raise UserError(
        f"{flag}: no metric is named {name!r}.",
        hint=f"Did you mean {near[0]}?" if near else f"The metrics are {', '.join(metrics)}.",
    )


def measured_names(samples: Sequence[Sample]) -> list[str]:
    """Every metric of the trials, with a value or not. Before any has run, those of a bench."""
    names = [name for sample in samples for trial in sample.trials[:1] for name in trial.values]
    return list(dict.fromkeys(names or KNOWN))


def main_score(metrics: Sequence[str]) -> str | None:
    """What stands for quality: that column, or else the first in which higher is better."""
    if QUALITY in metrics:
        return QUALITY
    return next((metric for metric in metrics if better(metric) == "higher"), None)


def given_tolerances(
    given: Given, samples: Sequence[Sample], metrics: Sequence[str]
) -> dict[str, Tolerance]:
    tolerances = {}
    for name, written in given.items():
        if name.lower() == QUALITY:
            metric = main_score(metrics) or QUALITY
        else:
            metric = known_metric("--tolerance", name, measured_names(samples))
        tolerance = Tolerance.parse(metric, written)
        # Taken as it is, 5 on a score from 0 to 1 would excuse any loss.
        if tolerance.size >= 1 and not tolerance.in_percent and _is_share(metric, samples):
            tolerance = Tolerance(metric, tolerance.size / 100)
        tolerances[metric] = tolerance
    return tolerances


def default_tolerance(metric: str, samples: Sequence[Sample]) -> Tolerance:
    if _is_share(metric, samples):
        return Tolerance(metric, DEFAULT_POINTS / 100)
    if metric == QUALITY and not _all_within(metric, samples, 10):
        return Tolerance(metric, DEFAULT_POINTS)
    percent = DEFAULT_TIME_PERCENT if is_timing(metric) else DEFAULT_PERCENT
    return Tolerance(metric, percent, in_percent=True)


def _is_share(metric: str, samples: Sequence[Sample]) -> bool:
    """Whether this is a score or a rate that goes from 0 to 1."""
    if metric == INCOMPLETE:
        return True
    return better(metric) == "higher" and _all_within(metric, samples, 1)


def _all_within(metric: str, samples: Sequence[Sample], top: float) -> bool:
    values = [value for sample in samples for value in sample.values(metric)]
    return any(values) and all(0 <= value <= top for value in values)
