"""The two or three sentences on which the terminal and the page open: what to do."""

from collections.abc import Iterator, Sequence

from agentlab.bench.cautions import some
from agentlab.bench.choice import Choice, Claim
from agentlab.bench.comparison import Comparison, equal_everywhere
from agentlab.bench.gate import Gate
from agentlab.bench.metrics import (
    COST,
    INCOMPLETE,
    KNOWN,
    QUALITY,
    TIME,
    amount,
    better,
    figure,
)
from agentlab.bench.samples import Sample
from agentlab.bench.verdict import by_construction, gap_sentence, proves_nothing, topic

MOST_SENTENCES = 3
MOST_OPEN_CLAIMS = 2
_BY_IMPORTANCE = (QUALITY, INCOMPLETE, COST, TIME)


def gate_answer(gate: Gate, comparisons: Sequence[Comparison]) -> Iterator[str]:
    for c in gate.regressions:
        change = "fell" if c.difference > 0 else "rose"
        yield (
            f"Gate failed: in {c.pair.b.name}, {c.metric} {change} by "
            f"{amount(c.metric, abs(c.difference))}, a regression shown to exceed its tolerance."
        )
    for obstacle in gate.obstacles:
        yield f"Gate not passed: {obstacle}."
    if gate.passed:
        yield "Gate passed: no regression is shown to exceed its tolerance."
        unsure = [c.metric for c in comparisons if _may_have_regressed(c, gate)]
        if unsure:
            yield f"These runs do not rule one out in {some(unsure)}."
    yield f"Tolerances: {', '.join(f'{name} {size}' for name, size in gate.tolerances.items())}."


def _may_have_regressed(c: Comparison, gate: Gate) -> bool:
    if c.metric not in gate.watched or not c.ci:
        return False
    most_worsening = -c.ci[0] if gate.watched[c.metric] == "lower" else c.ci[1]
    return most_worsening > (c.tolerance or 0)


def choice_answer(choice: Choice) -> Iterator[str]:
    if choice.kept is None:
        yield f"Nothing can be chosen: no configuration has both {_needed(choice)}."
        return
    opening = "Keep" if choice.settled else "Not settled; the best guess is"
    yield f"{opening} {choice.kept.name}{_saving(choice, choice.kept)}."
    yield _loss(choice)
    if claims := sorted(choice.open_claims, key=lambda claim: -claim.doubt):
        questions = [_open_question(claim, choice) for claim in claims]
        more = len(questions) - MOST_OPEN_CLAIMS
        tail = f"; and {more} more" if more > 0 else ""
        yield f"Still open: {'; '.join(questions[:MOST_OPEN_CLAIMS])}{tail}.{_remedy(claims)}"
    elif passed_over := [claim for claim in choice.claims if _is_cheaper_but_poor(claim, choice)]:
        names = some(claim.subject.name for claim in passed_over)
        verb = "loses" if len(passed_over) == 1 else "lose"
        least = min(claim.margin.difference for claim in passed_over if claim.margin)
        at_least = "" if len(passed_over) == 1 else " or more"
        yield f"{names} would save more, but {verb} {figure(least)}{at_least}."


def _remedy(claims: Sequence[Claim]) -> str:
    margins = [claim.margin for claim in claims if claim.margin]
    if not margins:
        return ""
    return f" More {'cases' if margins[0].across_cases else 'passes'} could tell."


def _needed(choice: Choice) -> str:
    return f"a value for {choice.metric} and " + (choice.score or "a finished run")


def _saving(choice: Choice, kept: Sample) -> str:
    metric, mean = choice.metric, kept.mean(choice.metric) or 0
    size = f"{amount(metric, mean)} a run" if metric in (COST, TIME) else f"{figure(mean)} {metric}"
    if not (choice.saving and choice.against) or choice.saving.difference <= 0:
        return f", at {size}"
    saved = choice.saving.difference
    share = f" ({saved / (mean + saved):.0%})" if mean + saved > 0 else ""
    return f": at {size}, it saves {amount(metric, saved)}{share} on {choice.against.name}"


def _loss(choice: Choice) -> str:
    if choice.score is None:
        return "Quality was not measured, so it plays no part in this choice."
    score = "the share of runs completed" if choice.score == INCOMPLETE else choice.score
    if not (choice.loss and choice.best):
        return f"It is also the highest in {score}."
    loss, tolerance = choice.loss, f"for a tolerance of {choice.tolerance}"
    seen = f"It loses {figure(loss.difference)} in {score} to {choice.best.name}"
    if not loss.difference:
        seen = f"It matches {choice.best.name} in {score}"
    if not loss.error:
        return f"{seen} on every run, {tolerance}."
    if (interval := choice.loss_interval) is None:
        return f"{seen}, on too few runs for an interval, {tolerance}."
    ends = " to ".join(map(figure, interval))
    return f"{seen} ({1 - 2 * choice.loss_doubt:.0%} interval: {ends}), {tolerance}."


def _open_question(claim: Claim, choice: Choice) -> str:
    subject, other = claim.subject.name, claim.other.name
    if claim.kind == "unmeasured":
        lacking = choice.score if claim.subject.by_case(choice.metric) else choice.metric
        return f"{subject}, whose {lacking} is missing"
    if claim.kind == "order":
        return f"whether {other} is the lower in {choice.metric}"
    if claim.kind == "too_poor":
        return f"whether {subject}, which saves more, is good enough"
    return f"whether {subject} is within the tolerance of {other}"


def _is_cheaper_but_poor(claim: Claim, choice: Choice) -> bool:
    theirs = claim.subject.mean(choice.metric)
    ours = choice.kept.mean(choice.metric) if choice.kept else None
    return claim.kind == "too_poor" and theirs is not None and ours is not None and theirs < ours


def plain_answer(
    samples: Sequence[Sample], comparisons: Sequence[Comparison], *, simulated: bool
) -> list[str]:
    """With no question asked: the largest gap on each metric that matters, then the rest."""
    if not comparisons:
        return list(_description(samples))
    if all(c.hopeless for c in comparisons):
        return [proves_nothing(comparisons), *filter(None, [by_construction(comparisons)])]
    by_metric = _by_metric(comparisons, simulated)
    gaps, same, equal, unknown = [], [], [], []
    for metric, tests in by_metric.items():
        if shown := [c for c in tests if c.shown]:
            gaps.append(gap_sentence(max(shown, key=lambda c: abs(c.difference))))
        elif all(c.verdict == "equivalent" for c in tests):
            same.append(topic(metric))
        elif better(metric) != "higher" and equal_everywhere(samples, metric):
            equal.append(topic(metric))
        else:
            unknown.append(topic(metric))
    rest = []
    if same:
        rest.append(f"they are the same, within the tolerance, in {some(same)}")
    if equal:
        rest.append(f"they are equal in {some(equal)} on every run")
    if unknown:
        rest.append(f"no difference is shown in {some(unknown)}")
    closing = "; ".join(rest)
    closings = [f"{closing[0].upper()}{closing[1:]}."] if closing else []
    if {c.pair.variable for c in comparisons} == {"impl"}:
        closings += filter(None, [by_construction(comparisons)])
    sentences = [*gaps[: MOST_SENTENCES - len(closings)], *closings]
    if not sentences:
        return ["The simulator gives no verdict on quality."]
    if len(samples) == 2 and (winner := _winner(by_metric)):
        reason = sentences[0].removeprefix(winner.name)
        joint = ". " if reason == sentences[0] else ": it"
        sentences[0] = f"Keep {winner.name}{joint}{reason}"
    return sentences


def _by_metric(comparisons: Sequence[Comparison], simulated: bool) -> dict[str, list[Comparison]]:
    """Phases, calls, tokens and the parts of a score are details, unless there is no other."""
    by_metric: dict[str, list[Comparison]] = {}
    for comparison in comparisons:
        if not (simulated and comparison.metric == QUALITY):
            by_metric.setdefault(comparison.metric, []).append(comparison)
    own = [name for name in by_metric if name not in KNOWN]
    scores = [name for name in own if better(name) == "higher"]
    headline = [name for name in _BY_IMPORTANCE if name in by_metric]
    others = [name for name in own if name not in scores]
    order = [*headline, *others] if QUALITY in headline else [*scores, *headline, *others]
    return {name: by_metric[name] for name in order or by_metric}


def _winner(by_metric: dict[str, list[Comparison]]) -> Sample | None:
    """Of two: the one shown better somewhere and worse nowhere, if its quality is not in doubt."""
    winners, quality_holds = set(), False
    for metric, (comparison, *_) in by_metric.items():
        way = better(metric)
        if comparison.shown:
            if way is None:
                return None
            higher, lower = comparison.higher_and_lower
            winners.add(higher if way == "higher" else lower)
        if way == "higher":
            if comparison.verdict == "not_shown":
                return None
            quality_holds = True
    return winners.pop() if quality_holds and len(winners) == 1 else None


def _description(samples: Sequence[Sample]) -> Iterator[str]:
    if len(samples) > 1:
        yield "Nothing can be compared yet: no two configurations have a finished run of one case."
        return
    (sample,) = samples
    verbs = {TIME: "takes", COST: "costs", QUALITY: "scores"}
    facts = [
        f"{verb} {amount(metric, mean)}"
        for metric, verb in verbs.items()
        if (mean := sample.mean(metric)) is not None
    ]
    if facts:
        yield f"On average, a run of {sample.name} {some(facts)}."
    yield "One configuration has nothing to be compared with."
