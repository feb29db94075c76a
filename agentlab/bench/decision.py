"""The user's question, applied to the runs: which tolerances hold, and which metrics decide."""

from collections.abc import Sequence

from agentlab.bench.choice import Choice, choose
from agentlab.bench.comparison import metrics_of
from agentlab.bench.manifest import Question
from agentlab.bench.metrics import COST, INCOMPLETE, QUALITY, TIME
from agentlab.bench.samples import Sample
from agentlab.bench.tolerances import (
    Tolerance,
    default_tolerance,
    given_tolerances,
    known_metric,
    main_score,
    measured_names,
)


def tolerances_for(
    question: Question, samples: Sequence[Sample], metrics: Sequence[str], *, with_defaults: bool
) -> dict[str, Tolerance]:
    """A gate, a choice and `--passes auto` cannot do without tolerances, and so have defaults."""
    defaults = {name: default_tolerance(name, samples) for name in metrics if with_defaults}
    return defaults | given_tolerances(question.tolerances, samples, metrics)


def deciding_metrics(question: Question, metrics: Sequence[str], *, simulated: bool) -> list[str]:
    """What `--passes auto` must settle: those with a tolerance, or quality, or time and cost."""
    judged = [name for name in metrics if not (simulated and name == QUALITY)]
    for wanted in (question.tolerances, (QUALITY,), (TIME, COST)):
        if found := [name for name in judged if name in wanted]:
            return found
    return []


def decide(question: Question, samples: Sequence[Sample], *, looked_early: bool) -> Choice | None:
    if not question.choose:
        return None
    metrics = metrics_of(samples)
    metric = known_metric("--choose", question.choose, measured_names(samples))
    score = main_score(metrics) or (INCOMPLETE if INCOMPLETE in metrics else None)
    tolerances = tolerances_for(question, samples, [*metrics, metric], with_defaults=True)
    return choose(samples, metric, score, tolerances, looked_early=looked_early)
