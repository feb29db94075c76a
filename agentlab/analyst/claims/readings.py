"""Third step: the questions to the data that a figure may be the answer to."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

from agentlab.analyst.claims import periods
from agentlab.analyst.claims.clauses import merged
from agentlab.analyst.claims.frames import Frame, is_counterpart
from agentlab.analyst.claims.kinds import Sort, sorts
from agentlab.analyst.claims.ledger import EFFECTS, TIME, Ledger, Question, Scope, without
from agentlab.analyst.claims.measures import RHYTHMS, averaged_over, measures
from agentlab.analyst.claims.mentions import any_says
from agentlab.analyst.claims.scopes import Option, comparisons, dated, subjects, wholes, widened
from agentlab.analyst.claims.vocabulary import SUPERLATIVES, Cue
from agentlab.figures.numbers import Number


@dataclass(frozen=True, slots=True)
class Reading:
    question: Question
    sign: int
    fair: bool


def readings(frame: Frame, number: Number, ledger: Ledger) -> Iterator[Reading]:
    """The likeliest first."""
    kinds = sorts(frame, number)
    pers = averaged_over(frame, ledger.columns)
    if kinds and kinds[0].value.kind in EFFECTS:
        pers = [Option(column) for column in (None, *ledger.columns)]
    for sort, measure, per in product(kinds, measures(frame, number), pers):
        grain = (
            None
            if measure.value in ("price", "basket") or sort.value.kind == "share"
            else per.value
        )
        if sort.value.kind == "count":
            grain = frame.clause.after[0].noun
        for (scope, base), fair in _sides(frame, sort.value, grain, ledger):
            question = Question(sort.value.kind, measure.value, scope, base, grain)
            if sort.value == Sort("ratio", -1) and base is not None:
                question = replace(question, scope=base, base=scope)
            sign = 1 if sort.value.kind == "ratio" else sort.value.sign
            yield Reading(question, sign, fair and sort.fair and measure.fair and per.fair)


def _sides(
    frame: Frame, sort: Sort, per: str | None, ledger: Ledger
) -> Iterator[Option[tuple[Scope, Scope | None]]]:
    is_level = sort.kind in ("level", "count", "share")
    starts = (
        _moments(frame, ledger)
        if is_level
        else [Option(merged(frame.clause.whole, frame.scope, keep_narrow=True))]
    )
    for start in starts:
        for subject in subjects(frame, start.value, ledger):
            for scope, fair in dated(_by_rank(frame, subject.value, ledger), ledger):
                fair = fair and subject.fair and start.fair
                if sort.kind in ("level", "count"):
                    yield Option((scope, None), fair)
                    continue
                if sort.kind == "share":
                    pairs = wholes(frame, scope)
                elif per and _against_average(frame):
                    pairs = iter(
                        [
                            Option(
                                (
                                    scope,
                                    widened(scope)
                                    if per in periods.GRAINS
                                    else without(scope, per),
                                )
                            )
                        ]
                    )
                else:
                    pairs = comparisons(frame, scope, ledger)
                yield from (Option(pair.value, fair and pair.fair) for pair in pairs)


def _moments(frame: Frame, ledger: Ledger) -> list[Option[Scope]]:
    """A figure with no name of its own may be either side of its sentence's comparison."""
    clause, scope = frame.clause, frame.scope
    last = frame.last_figure
    names_own = any(
        name in clause.after
        for name in clause.roles["subject"]
        if name.axis == TIME or is_counterpart(clause)
    )
    named_before = any(name in clause.before for name in clause.roles["base"])
    previous = frame.earlier[-1].clause if frame.earlier else None
    glosses_base = bool(
        previous
        and previous.words[-1] in previous.roles["base"]
        and not clause.subject
        and (clause.aside or not previous.figures)
    )
    if named_before or glosses_base:
        of_base = Option(merged(scope, frame.base))
        opens_pair = any(map(is_counterpart, frame.later[:1]))
        if opens_pair or (glosses_base and not clause.aside):
            return [Option(scope), of_base._replace(fair=not opens_pair)]
        return [of_base, Option(scope, fair=False)]
    looks_back = any_says(
        clause.nearest + frame.setting.labels, Cue.YEAR_BEFORE, Cue.PREVIOUS
    ) and not any_says(clause.after + frame.setting.labels, Cue.THAN)
    is_end = last is not None and last.is_start and any_says(clause.prefix, Cue.TO)
    if names_own or not (frame.is_start or looks_back or is_end):
        return [Option(scope)]
    if (
        is_end
        and last
        and TIME in last.clause.subject
        and last.clause.subject[TIME] == scope.get(TIME)
        and any(name.axis == TIME for name in last.clause.after)
    ):
        frame, scope = replace(frame, base={TIME: scope[TIME]}), without(scope, TIME)
    alone = replace(frame, earlier=())
    pairs = [
        pair
        for one in dated(scope, ledger)
        if one.fair
        for pair in comparisons(alone, one.value, ledger)
    ]
    sides = [Option(pair.value[0 if is_end else 1], pair.fair) for pair in pairs]
    return sides + [Option(scope, fair=is_end)] * (bool(sides) and (is_end or not last))


def _against_average(frame: Frame) -> bool:
    clause = frame.clause
    return any(word.says(Cue.AVERAGE) and clause.is_base(n) for n, word in enumerate(clause.words))


def _by_rank(frame: Frame, scope: Scope, ledger: Ledger) -> Scope:
    """`The best month` or `the top 3 regions`, where the text does not name them."""
    words = frame.close
    extreme = next((word for word in words if word.says(*SUPERLATIVES)), None)
    if extreme is None:
        return scope
    beside = sorted(words, key=lambda word: abs(word.start - extreme.start))[:4]
    nouns = [word.noun for word in beside if word.noun and not word.says(Cue.ARTICLE)]
    rhythms = [grain for cue, grain in RHYTHMS.items() if any_says(words, cue)]
    axis = next(iter(nouns + (rhythms + ["month"]) * extreme.says(Cue.PEAK)), None)
    if axis is None or axis in scope:
        return scope
    if axis in periods.GRAINS and any(map(periods.is_within_year, scope.get(TIME, ()))):
        return scope
    if axis == "year" and TIME in scope:
        return scope
    measure = next((option.value for option in measures(frame, None)), "amount")
    ranking = list(ledger.by_member(Question("level", measure, scope), axis))
    count = next((word.count for word in beside if word.count), 1)
    chosen = ranking[-count:] if extreme.says(Cue.BOTTOM) else ranking[:count]
    return {**scope, TIME if axis in periods.GRAINS else axis: tuple(chosen)}
