"""`--choose`: the lowest on one metric, among those whose quality is near enough to the best.

The choice is right if three kinds of claim all hold: no other configuration is better by more
than the tolerance; each cheaper one is poorer than some other by more than it; and none that is
left is really the cheaper. It is settled once each claim is shown. The configurations named in a
claim that is still open are the only ones worth another trial.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

from agentlab.bench.inference import ByCase, pass_mark
from agentlab.bench.margins import Margin, Margins
from agentlab.bench.metrics import INCOMPLETE, better
from agentlab.bench.samples import Sample
from agentlab.bench.tolerances import Tolerance
from agentlab.errors import UserError

DOUBT = 0.05
"""That a loss beyond the tolerance is taken for one within it."""
# Looked at after every round, a loss just past the tolerance gets through DOUBT 1 time in 4, and
# through this level 1 time in 20. A larger field keeps DOUBT: there, this level would take back
# most of the trials that stopping early saves.
DOUBT_WHEN_LOOKING_EARLY = 0.005
SMALL_FIELD = 4
# Passing over a cheaper configuration wastes money but harms no answer, so more doubt is borne
# there. It grows with the runs: two unlucky ones must not end a good configuration's chances, and
# one that is still close to the line after many is hardly the wrong one to drop. The values were
# set by simulation (tests/benchmarks/choosing.py).
DOUBT_OF_DROPPING_PER_RUN = 0.015
MOST_DOUBT_OF_DROPPING = 0.125
MOST_MISSING = 0.1
"""Of a configuration's scores. Those that are missing may be its worst."""

Kind = Literal["loss", "too_poor", "order", "unmeasured"]


@dataclass(frozen=True)
class Claim:
    """`loss`: `subject` is within the tolerance of `other`. `too_poor`: it is not.

    `order`: `subject` is no dearer than `other`. `unmeasured`: it lacks a value.
    """

    kind: Kind
    subject: Sample
    other: Sample
    margin: Margin | None = None
    doubt: float = 1
    """Its one-sided p-value."""
    most_doubt: float = DOUBT

    @property
    def shown(self) -> bool:
        return self.doubt <= self.most_doubt


@dataclass(frozen=True)
class Choice:
    metric: str
    score: str | None
    """The metric that stands for quality, if the runs have one."""
    tolerance: Tolerance | None
    claims: list[Claim]
    trials: int
    kept: Sample | None = None
    """The best guess, while it is not settled. None if no configuration has the metric."""
    best: Sample | None = None
    """The highest in quality."""
    loss: Margin | None = None
    """The quality of `best` minus that of `kept`."""
    loss_doubt: float = DOUBT
    against: Sample | None = None
    """What would be run otherwise: `best`, or else the next cheapest."""
    saving: Margin | None = None

    @property
    def loss_interval(self) -> tuple[float, float] | None:
        """Each end is passed with a chance of `loss_doubt`."""
        return self.loss.interval(self.loss_doubt) if self.loss else None

    @property
    def open_claims(self) -> list[Claim]:
        return [claim for claim in self.claims if not claim.shown]

    @property
    def settled(self) -> bool:
        return self.kept is not None and not self.open_claims


def choose(
    samples: Sequence[Sample],
    metric: str,
    score: str | None,
    tolerances: Mapping[str, Tolerance],
    *,
    looked_early: bool,
) -> Choice:
    """`tolerances` has both metrics. `score` may be `incomplete`, in which lower is better."""
    refuse_higher(metric)
    trials = sum(trial.status != "stopped" for sample in samples for trial in sample.trials)
    tolerance = tolerances[score] if score else None
    field = _Field(samples, metric, score, tolerance)
    unmeasured = [Claim("unmeasured", each, each) for each in field.unmeasured]
    kept = next(filter(field.looks_good_enough, field.cheapest_first), None)
    if kept is None:
        return Choice(metric, score, tolerance, unmeasured, trials)

    # The least error allowed to passes and fails already makes their early looks cautious.
    strict = looked_early and len(samples) <= SMALL_FIELD and not field.is_pass_or_fail
    loss_doubt = DOUBT_WHEN_LOOKING_EARLY if strict else DOUBT
    claims = [
        *field.loss_claims(kept, loss_doubt),
        *field.rival_claims(kept, tolerances[metric]),
        *unmeasured,
    ]
    best = field.best
    dearer = field.cheapest_first[field.cheapest_first.index(kept) + 1 :]
    against = best if best in dearer else next(iter(dearer), None)
    return Choice(
        metric,
        score,
        tolerance,
        kept=kept,
        best=best,
        loss=field.loss(kept, best) if best and best is not kept else None,
        loss_doubt=loss_doubt,
        saving=field.extra_cost(against, kept) if against else None,
        against=against,
        claims=claims,
        trials=trials,
    )


def refuse_higher(metric: str) -> None:
    if better(metric) == "higher":
        raise UserError(
            f"--choose looks for the lowest {metric}, in which higher is better.",
            hint="Choose on what you spend, such as cost_usd or duration_s.",
        )


class _Field:
    """The configurations in the running. "Cost" is whichever metric is chosen on."""

    def __init__(
        self, samples: Sequence[Sample], metric: str, score: str | None, tolerance: Tolerance | None
    ) -> None:
        self._metric = metric
        costs = {each.name: each.by_case(metric) for each in samples if each.by_case(metric)}
        scores = {each.name: _scores(each, score) for each in samples} if score else {}
        scores = {name: by_case for name, by_case in scores.items() if by_case}
        self._costs = Margins(costs, pooled=False)
        self._scores = Margins(scores, pooled=True)
        self.is_pass_or_fail = pass_mark(*scores.values()) is not None
        self._scored = [each for each in samples if each.name in scores]
        cost_levels, score_levels = _levels(costs), _levels(scores)
        ranked = [each for each in (self._scored if score else samples) if each.name in costs]
        self.cheapest_first = sorted(ranked, key=lambda each: cost_levels[each.name])
        # Of two that score alike, the dearer is the one that the choice saves money on.
        self.best = max(
            self._scored,
            key=lambda each: (score_levels[each.name], cost_levels.get(each.name, 0)),
            default=None,
        )
        reference = self.best.mean(score) if self.best and score else None
        self._limit = tolerance.around(reference) if tolerance else 0
        scored_cases = {case for each in samples for case in each.by_case(score or "")}
        self.unmeasured = [
            each
            for each in samples
            if (each.name not in costs and not self._too_poor(each).shown)
            or (score and _missing_share(each, score, scored_cases) > MOST_MISSING)
        ]

    def loss(self, sample: Sample, other: Sample) -> Margin:
        return self._scores.between(other.name, sample.name)

    def extra_cost(self, sample: Sample, other: Sample) -> Margin:
        return self._costs.between(sample.name, other.name)

    def looks_good_enough(self, sample: Sample) -> bool:
        return all(self.loss(sample, other).difference <= self._limit for other in self._scored)

    def loss_claims(self, kept: Sample, most_doubt: float) -> Iterator[Claim]:
        for other in self._scored:
            if other is not kept:
                loss = self.loss(kept, other)
                yield Claim("loss", kept, other, loss, loss.doubt_within(self._limit), most_doubt)

    def rival_claims(self, kept: Sample, tolerance: Tolerance) -> Iterator[Claim]:
        """Each rival is out because it is no cheaper, or because it is too poor."""
        limit = tolerance.around(kept.mean(self._metric))
        place = self.cheapest_first.index(kept)
        for rank, rival in enumerate(self.cheapest_first):
            if rival is kept:
                continue
            extra = self.extra_cost(kept, rival)
            order = Claim("order", kept, rival, extra, extra.doubt_within(limit))
            if order.shown:
                yield order
            elif (too_poor := self._too_poor(rival)).shown or rank < place:
                yield too_poor
            else:
                yield order

    def _too_poor(self, sample: Sample) -> Claim:
        others = [each for each in self._scored if each is not sample]
        if not others or sample not in self._scored:
            return Claim("too_poor", sample, sample)
        losses = {other: self.loss(sample, other) for other in others}
        other = min(
            losses,
            key=lambda each: (losses[each].doubt_above(self._limit), -losses[each].difference),
        )
        loss = losses[other]
        most_doubt = min(DOUBT_OF_DROPPING_PER_RUN * len(sample.trials), MOST_DOUBT_OF_DROPPING)
        return Claim("too_poor", sample, other, loss, loss.doubt_above(self._limit), most_doubt)


def _scores(sample: Sample, score: str) -> ByCase:
    """Higher is better. A failed trial with no score gets 0, so that giving up cannot win."""
    scores: dict[str, list[float]] = {}
    for trial in sample.trials:
        value = trial.counted(score)
        if value is None and trial.status == "partial":
            value = 0
        if value is not None:
            scores.setdefault(trial.case, []).append(1 - value if score == INCOMPLETE else value)
    return scores


def _missing_share(sample: Sample, score: str, scored_cases: Collection[str]) -> float:
    ended = [t for t in sample.trials if t.status != "stopped" and t.case in scored_cases]
    missing = [t for t in ended if t.status == "complete" and t.counted(score) is None]
    return len(missing) / len(ended) if ended else 1


def _levels(values: Mapping[str, ByCase]) -> dict[str, float]:
    """Means that rank configurations fairly: on the cases that all ran, if there are any."""
    cases = [set(by_case) for by_case in values.values()]
    common = set.intersection(*cases) if cases else set()
    return {
        name: fmean(fmean(by_case[case]) for case in common or by_case)
        for name, by_case in values.items()
    }
