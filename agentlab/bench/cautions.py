"""What a reader must know before trusting a comparison."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from agentlab.bench.metrics import QUALITY
from agentlab.bench.pairs import SOURCE, Pair, differing
from agentlab.bench.samples import Sample, Source
from agentlab.errors import UserError
from agentlab.runs.events import RunConfig

MOST_NAMED = 6
_WAITING_SHARE = 0.1


def refuse_mixed(sources: Sequence[Source]) -> None:
    kinds = {source.simulated: source.path for source in sources}
    if len(kinds) > 1:
        raise UserError(
            f"{kinds[True]} is simulated and {kinds[False]} is real: they cannot be compared.",
            hint="Compare simulated runs with simulated ones, and real with real.",
        )


def cautions(
    sources: Sequence[Source], samples: Sequence[Sample], pairs: Sequence[Pair]
) -> list[str]:
    return [
        *(note for source in sources for note in source.notes),
        *_confounders(sources, samples, pairs),
        *_unfinished(sources, samples),
        *_unscored(samples),
        *_disturbed(sources, samples),
    ]


def some(names: Iterable[str]) -> str:
    """Each name once, in a list that stays short: `a, b and c`."""
    items = list(dict.fromkeys(names))
    if len(items) > MOST_NAMED:
        items[MOST_NAMED - 1 :] = [f"{len(items) - MOST_NAMED + 1} more"]
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def _confounders(
    sources: Sequence[Source], samples: Sequence[Sample], pairs: Sequence[Pair]
) -> Iterator[str]:
    found = [
        name for each in sources[1:] for name in differing(sources[0].conditions, each.conditions)
    ]
    adaptive = len(sources) == 1 and sources[0].manifest and sources[0].manifest.auto
    for pair in pairs:
        settings = differing(pair.a.variables, pair.b.variables)
        if pair.variable in (SOURCE, None):
            found += settings
        found += [
            name
            for name, _ in differing(pair.a.facts, pair.b.facts)
            if pair.variable in (SOURCE, None) or not _is_meant(name, settings)
        ]
        if not adaptive and pair.a.trials and pair.b.trials and _cases(pair.a) != _cases(pair.b):
            found.append("cases (only those in common are compared)")
    if found:
        yield (
            f"The two sides also differ in: {', '.join(dict.fromkeys(found))}. "
            "A gap may come from that."
        )
    drifting = (name for s in samples for (name, _), seen in s.facts.items() if len(seen) > 1)
    if names_drifting := list(dict.fromkeys(drifting)):
        yield f"Changed between the trials of one configuration: {', '.join(names_drifting)}."


def _is_meant(fact: str, varied: Sequence[str]) -> bool:
    """Whether the variable itself explains the difference, as when another model is asked for."""
    if fact in varied or "command" in varied:
        return True
    # Any variable of a program's may choose its models.
    return fact.endswith("answered") and any(name not in RunConfig.model_fields for name in varied)


def _cases(sample: Sample) -> set[str]:
    return {trial.case for trial in sample.trials}


def _unfinished(sources: Sequence[Source], samples: Sequence[Sample]) -> Iterator[str]:
    for source in sources:
        if not (source.manifest and source.left):
            continue
        if source.manifest.auto:
            yield f"{source.path} stopped before its question was settled."
        elif (missing := source.manifest.trials - len(source.trials)) > 0:
            yield f"{missing} of the {source.manifest.trials} trials of {source.path} have not run."
    statuses = Counter((t.status, sample.name) for sample in samples for t in sample.trials)
    for status, consequence in (
        ("partial", "They count like the others, and one that gave up early looks quick and cheap"),
        ("stopped", "They are shown, and enter the statistics once `resume` has finished them"),
    ):
        if counts := [f"{n} in {name}" for (s, name), n in statuses.items() if s == status]:
            yield f"{status.capitalize()} trials: {some(counts)}. {consequence}."


def _unscored(samples: Sequence[Sample]) -> Iterator[str]:
    if not any(sample.by_case(QUALITY) for sample in samples):
        return
    scored_cases = {case for sample in samples for case in sample.by_case(QUALITY)}
    counts = []
    for sample in samples:
        trials = [t for t in sample.trials if t.status != "stopped" and t.case in scored_cases]
        if blank := sum(trial.counted(QUALITY) is None for trial in trials):
            counts.append(f"{blank} in {sample.name}")
    if counts:
        yield f"Runs with no quality score, which its statistics leave out: {some(counts)}."


def _disturbed(sources: Sequence[Source], samples: Sequence[Sample]) -> Iterator[str]:
    runs = [trial.measures for sample in samples for trial in sample.trials if trial.measures]
    if resumed := sum(run.resumed for run in runs):
        yield f"Resumed trials: {resumed}. They keep their cost and score, but not their times."
    if any(source.conditions.get("--jobs", "1") != "1" for source in sources):
        yield "Trials ran side by side (--jobs), so each may have slowed the others."
    if waited := sum(run.wait_s > _WAITING_SHARE * run.duration_s for run in runs):
        yield f"Trials slowed by a rate limit, a retry or the budget: {waited}."
    if unpriced := [model for run in runs for model in run.unpriced]:
        yield f"{some(unpriced)}: no known price, so costs are unknown. PRIX_JSON can give one."
    if unknown := sum(run.cost_usd is None and not run.unpriced for run in runs):
        yield f"Trials with no call seen, or no count of tokens, and so no cost: {unknown}."
    if lost := sum(run.unconfirmed_usd or 0 for run in runs):
        yield f"Calls that got no reply may add up to ${lost:.4f} to the bill."
