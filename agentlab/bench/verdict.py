"""The detailed conclusions, in plain sentences. Each one is derived from the comparisons."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from agentlab.bench.cautions import some
from agentlab.bench.choice import Choice
from agentlab.bench.comparison import Comparison, criteria, unbeaten
from agentlab.bench.inference import least_pass_reach, pass_mark
from agentlab.bench.metrics import (
    COST,
    INCOMPLETE,
    KNOWN,
    PHASES,
    QUALITY,
    TIME,
    TIMING,
    amount,
    figure,
)
from agentlab.bench.pairs import SOURCE
from agentlab.bench.samples import Sample

MOST_GAPS = 3
OUT_OF_REACH = 1_000
"""Passes or cases. A gap that needs more is too small to be worth showing."""
# On the simulator, the process's own work weighs on a dossier as many times more as it is sped up.
_OVERHEAD_SHARE = 0.1

_QUESTIONS = {
    "parallel": "Is parallelism worth it?",
    "impl": "Which backend?",
    "synthesis": "Sections side by side, or a single call?",
    "prefetch": "Does prefetching pay?",
    "model": "Which model?",
    "thinking": "Which thinking level?",
    "command": "Which program?",
    "prompts": "Which prompts?",
    SOURCE: "What changed from one bench to the other?",
}
_TOPICS = {TIME: "time", COST: "cost", QUALITY: "quality", INCOMPLETE: "failures"}


@dataclass(frozen=True)
class Answer:
    question: str
    sentences: list[str]


def verdict(
    samples: Sequence[Sample], comparisons: Sequence[Comparison], *, simulated: bool, chosen: bool
) -> list[Answer]:
    """The details behind the decision. If one is `chosen`, the pairs are not gone through."""
    by_question: dict[str, list[Comparison]] = {}
    for comparison in [] if chosen else comparisons:
        kind = (comparison.pair.variable or "").partition(" ")[0]
        by_question.setdefault(_QUESTIONS.get(kind, "What differs?"), []).append(comparison)
    answers = {question: _differences(found, simulated) for question, found in by_question.items()}
    if chosen and (sentence := by_construction(comparisons)):
        answers[_QUESTIONS["impl"]] = iter([sentence])
    answers[f"What does a {_unit(samples)} cost?"] = _cost(samples, simulated)
    answers["Where does the time go?"] = _phases(samples)
    if not chosen:
        answers["Which are worth keeping?"] = _keep(samples, comparisons, simulated)
    said = [Answer(question, list(sentences)) for question, sentences in answers.items()]
    return [answer for answer in said if answer.sentences]


def scope(
    samples: Sequence[Sample], comparisons: Sequence[Comparison], choice: Choice | None
) -> str | None:
    """Whether the verdict reaches beyond the cases that were run."""
    cases = max((c.cases for c in comparisons), default=0)
    if cases < 2:
        return None
    if not all(c.across_cases for c in comparisons if c.cases == cases):
        return (
            f"The verdict holds for these {cases} cases only: they are too few to speak of others."
        )
    claims_sameness = [
        (c.metric, c.tolerance) for c in comparisons if c.verdict == "equivalent" and c.tolerance
    ]
    if choice and choice.settled and choice.score and choice.tolerance and choice.best:
        limit = choice.tolerance.around(choice.best.mean(choice.score))
        claims_sameness.append((choice.score, limit))
    for metric, limit in claims_sameness:
        mark = pass_mark(*(sample.by_case(metric) for sample in samples))
        if mark and least_pass_reach(mark, [cases, cases], looks=1) > limit:
            return (
                f"That {topic(metric)} is within the tolerance holds for these {cases} cases only: "
                "so few passes and fails cannot vouch for others."
            )
    return f"Each of the {cases} cases counts once, so the verdict is about cases like these."


def topic(metric: str) -> str:
    return _TOPICS.get(metric, metric)


def proves_nothing(comparisons: Sequence[Comparison]) -> str:
    passes = max(c.passes for c in comparisons)
    fewest = max(c.fewest_passes for c in comparisons)
    return (
        f"These runs prove nothing: with {passes} {'pass' if passes == 1 else 'passes'}, even the "
        f"clearest gap could be chance. It takes at least {fewest}."
    )


def by_construction(comparisons: Sequence[Comparison]) -> str | None:
    """Our two backends share the prompts, the tools and the gateway."""
    for c in comparisons:
        backends = {side.variables.get("impl") for side in (c.pair.a, c.pair.b)}
        if c.pair.variable == "impl" and backends == {"main", "adk"} and not _is_program(c.pair.a):
            return (
                "main and adk send the same requests, so their calls and cost are equal by "
                "construction: only time can tell them apart. To compare frameworks, bench two "
                "programs with --run."
            )
    return None


def _is_program(sample: Sample) -> bool:
    """Its variables are its own, even if they have the names of our settings."""
    return "command" in sample.variables


def _unit(samples: Sequence[Sample]) -> str:
    commands = {t.measures.command for sample in samples for t in sample.trials if t.measures}
    has_phases = any(sample.by_case(phase) for sample in samples for phase in PHASES)
    return "dossier" if commands == {"dossier"} or has_phases else "run"


def _differences(comparisons: Sequence[Comparison], simulated: bool) -> Iterator[str]:
    if sentence := by_construction(comparisons):
        yield sentence
    if all(c.hopeless for c in comparisons):
        yield proves_nothing(comparisons)
    if comparisons[0].pair.variable == "parallel" and not _is_program(comparisons[0].pair.a):
        yield from _parallelism(comparisons)
    for metric, name in _TOPICS.items():
        tests = [c for c in comparisons if c.metric == metric]
        if tests and metric == QUALITY and simulated:
            yield "The simulator gives no verdict on quality."
        elif tests:
            yield from _on_metric(name, tests, simulated)
    others = [c for c in comparisons if c.metric not in KNOWN]
    has_headline = any(c.metric in _TOPICS for c in comparisons)
    yield from _on_other_metrics(others if has_headline else comparisons)


def _parallelism(comparisons: Sequence[Comparison]) -> Iterator[str]:
    """A yes or a no, when every pair gives the same one."""
    timed = [c for c in comparisons if c.metric == TIME]
    if timed and all(c.shown for c in timed):
        lanes = [[int(s.variables["parallel"]) for s in c.higher_and_lower] for c in timed]
        if len(gains := {slower < faster for slower, faster in lanes}) == 1:
            yield "For time, yes." if gains.pop() else "No."


def _on_metric(name: str, tests: Sequence[Comparison], simulated: bool) -> Iterator[str]:
    shown = sorted((c for c in tests if c.shown), key=lambda c: -abs(c.difference))
    yield from map(gap_sentence, shown[:MOST_GAPS])
    if len(shown) > MOST_GAPS:
        yield f"Other pairs that differ in {name}: {len(shown) - MOST_GAPS}."
    if simulated and any(c.metric == TIME and _share(c) < _OVERHEAD_SHARE for c in shown):
        yield (
            f"On the simulator, a gap under {_OVERHEAD_SHARE:.0%} may be only this process's own "
            "work, which weighs far less against a real model."
        )
    same = [c for c in tests if c.verdict == "equivalent"]
    if same:
        pair = same[0].pair
        who = f"{pair.a.name} and {pair.b.name}" if len(same) == 1 else f"{len(same)} pairs"
        yield f"{who} are the same in {name}, within the tolerance."
    if open_tests := [c for c in tests if c.verdict == "not_shown"]:
        others = " in the other pair" if len(open_tests) == 1 else " in the other pairs"
        where = others if shown or same else ""
        yield f"No difference in {name} is shown{where}{_what_it_takes(open_tests)}."


def _on_other_metrics(tests: Sequence[Comparison]) -> Iterator[str]:
    metrics = list(dict.fromkeys(c.metric for c in tests))
    if len(metrics) <= MOST_GAPS:
        for metric in metrics:
            yield from _on_metric(metric, [c for c in tests if c.metric == metric], False)
    elif shown := list(dict.fromkeys(c.metric for c in tests if c.shown)):
        yield f"A difference is shown in {len(shown)} of {len(metrics)} metrics: {some(shown)}."
        yield "Each metric is tested apart, so up to 1 in 20 may show one by chance."
    else:
        yield f"No difference is shown in any of the {len(metrics)} metrics."


def gap_sentence(c: Comparison) -> str:
    higher, lower = c.higher_and_lower
    size = amount(c.metric, abs(c.difference))
    share = f"{_share(c):.0%}" if _share(c) >= 0.01 else "under 1%"
    if c.metric == TIME:
        return f"{lower.name} is {size} ({share}) faster than {higher.name}."
    if c.metric == COST:
        return f"{lower.name} is {size} ({share}) cheaper than {higher.name}."
    if c.metric == INCOMPLETE:
        return f"{higher.name} ends incomplete more often than {lower.name}."
    return f"{higher.name} is {size} higher in {c.metric} than {lower.name}."


def _share(c: Comparison) -> float:
    base = c.higher_and_lower[0].mean(c.metric)
    return abs(c.difference / base) if base else 0


def _what_it_takes(tests: Sequence[Comparison]) -> str:
    widest = max(tests, key=lambda c: abs(c.difference))
    if not widest.difference:
        return ": the means are equal"
    size = amount(widest.metric, abs(widest.difference))
    gap = f"the gap seen, {size}," if len(tests) == 1 else f"the widest gap seen, {size},"
    needed = widest.cases_needed or widest.passes_needed
    if needed is None:
        return f": {gap} rests on a single run"
    if needed > OUT_OF_REACH:
        return f": {gap} is lost in the spread of the runs"
    return f": {gap} would need about {needed} {'cases' if widest.across_cases else 'passes'}"


def _cost(samples: Sequence[Sample], simulated: bool) -> Iterator[str]:
    means = {s.name: mean for s in samples if (mean := s.mean(COST)) is not None}
    if not means:
        return
    cheapest, dearest = min(means, key=means.__getitem__), max(means, key=means.__getitem__)
    low, high = amount(COST, means[cheapest]), amount(COST, means[dearest])
    span = low if low == high else f"From {low} ({cheapest}) to {high} ({dearest})"
    runs = [value for sample in samples for value in sample.values(COST)]
    ends = amount(COST, min(runs)), amount(COST, max(runs))
    spread = "" if ends == (low, high) else f"; single runs cost {ends[0]} to {ends[1]}"
    yield f"{span} on average{spread}."
    if simulated:
        yield "These are simulated tokens at real prices, not a bill."


def _phases(samples: Sequence[Sample]) -> Iterator[str]:
    """In the fastest configuration, since that is the one worth speeding up."""
    means: dict[Sample, list[float]] = {}
    for sample in samples:
        rows = [[trial.counted(name) for name in TIMING] for trial in sample.trials]
        whole = [[value for value in row if value is not None] for row in rows if None not in row]
        if whole:
            means[sample] = [fmean(column) for column in zip(*whole, strict=True)]
    if not means:
        return
    fastest = min(means, key=lambda sample: means[sample][0])
    total, *spans = means[fastest]
    if total <= 0:
        return
    phases = sorted(zip(spans, (name.removesuffix("_s") for name in PHASES), strict=True))[::-1]
    where = f"In {fastest.name} (the fastest)" if len(means) > 1 else f"In {fastest.name}"
    yield f"{where}, {phases[0][1]} dominates: {figure(phases[0][0])} s of {figure(total)} s."
    gains = ", ".join(f"{name} {figure(span)} s ({span / total:.0%})" for span, name in phases)
    overlap = " Phases overlap, so these do not add up." if sum(spans) > 1.02 * total else ""
    yield f"The most that speeding up each phase could gain: {gains}.{overlap}"


def _keep(
    samples: Sequence[Sample], comparisons: Sequence[Comparison], simulated: bool
) -> Iterator[str]:
    metrics = criteria(samples, simulated=simulated)
    if not comparisons or not (kept := unbeaten(samples, metrics)):
        return
    topics = some(_TOPICS[metric] for metric in metrics)
    if len(kept) < len(samples):
        together = " together" if len(metrics) > 1 else ""
        yield f"On {topics}{together}, no other configuration beats {some(s.name for s in kept)}."
        yield "That ranks the means, whether or not their gaps are shown."
    if len(kept) > 1 and {COST, QUALITY} <= set(metrics):
        yield "--choose cost_usd names the cheapest that keeps the quality."
