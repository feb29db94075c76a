"""The questions to the data that a figure may be the answer to."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import partial
from itertools import chain, product

from agentlab.analyst.claims import periods
from agentlab.analyst.claims.context.frames import Frame
from agentlab.analyst.claims.ledger import Ledger, axis_of
from agentlab.analyst.claims.meaning.comparisons import comparisons
from agentlab.analyst.claims.meaning.kinds import Sort, sorts
from agentlab.analyst.claims.meaning.measures import averaged_over, measures, rhythms
from agentlab.analyst.claims.meaning.subjects import dated, subjects, wholes
from agentlab.analyst.claims.parsing.mentions import any_says, first_saying
from agentlab.analyst.claims.parsing.roles import is_compared_with, scope_of
from agentlab.analyst.claims.questions import EFFECTS, Kind, Option, Question
from agentlab.analyst.claims.scope import TIME, Scope
from agentlab.analyst.claims.vocabulary import SUPERLATIVES, Cue
from agentlab.figures.numbers import Number

_Sides = Iterator[Option[tuple[Scope, Scope | None]]]


@dataclass(frozen=True, slots=True)
class Reading:
    question: Question
    sign: int
    fair: bool

    def as_written(self, truth: Decimal) -> Decimal:
        return truth * self.sign if self.sign else abs(truth)


def readings(frame: Frame, number: Number, ledger: Ledger) -> Iterator[Reading]:
    """The likeliest first."""
    for sort, measure in product(sorts(frame, number), measures(frame, number)):
        kind, sign = sort.value
        is_rate = measure.value in ("price", "basket") and kind not in EFFECTS
        for per in [Option(None)] if is_rate else _per(frame, kind, ledger):
            for (scope, base), fair in _sides(frame, kind, per.value, ledger):
                fair = fair and sort.fair and measure.fair and per.fair
                if sort.value == Sort("ratio", -1) and base is not None:  # "Three times less."
                    scope, base, sign = base, scope, 1
                yield Reading(Question(kind, measure.value, scope, base, per.value), sign, fair)


def _per(frame: Frame, kind: Kind, ledger: Ledger) -> list[Option[str | None]]:
    if kind == "count":
        return [Option(frame.clause.after[0].noun)]
    if kind in EFFECTS:
        return [Option(column) for column in (None, *ledger.short_columns)]
    return [Option(None)] if kind == "share" else averaged_over(frame, ledger.short_columns)


def _sides(frame: Frame, kind: Kind, per: str | None, ledger: Ledger) -> _Sides:
    clause = frame.clause
    average = first_saying(clause.words, Cue.AVERAGE)
    named = scope_of(frame.roles.wholes).merged(frame.scope, keep_narrow=True)
    starts = _moments(frame, ledger) if kind in ("level", "count", "share") else [Option(named)]
    for start in starts:
        ranked = _by_rank(frame, start.value, ledger)
        for scope, fair in chain.from_iterable(subjects(frame, one, ledger) for one in ranked):
            fair = fair and start.fair
            if kind in ("level", "count"):
                yield Option((scope, None), fair)
            elif per and average and is_compared_with(average, clause):
                yield Option((scope, scope.widened(axis_of(per))), fair)
            else:
                find = wholes if kind == "share" else partial(comparisons, ledger=ledger)
                for pair in find(frame, scope):
                    yield Option(pair.value, fair and pair.fair)


def _moments(frame: Frame, ledger: Ledger) -> list[Option[Scope]]:
    """A figure with no name of its own may be either side of its sentence's comparison."""
    clause, scope = frame.clause, frame.scope
    if clause.says(Cue.YEAR_AFTER) and TIME in scope and TIME not in frame.subject:
        return [Option(scope.during(*(periods.year_before(one, -1) for one in scope.when)))]
    if _follows_base(frame):
        of_base = scope.merged(frame.base)
        if frame.following.is_counterpart:  # "A beats B (2 against 1)."
            return [Option(scope)]
        if clause.aside or frame.roles.bases:
            return [Option(of_base), Option(scope, fair=False)]
        return [Option(scope), Option(of_base)]
    trailing = scope_of([name for name in frame.roles.subjects if name in clause.after])
    if TIME in trailing or (trailing and clause.is_counterpart):
        return [Option(scope)]
    last = frame.last_figure
    if last and last.is_start and any_says(clause.prefix, Cue.TO):
        if any(name.axis == TIME for name in last.clause.after):  # "From 1 in 2024 to 2."
            frame, scope = replace(frame, base=scope.time), scope.members
        return [*_side(0, frame, scope, ledger), *[Option(scope)] * (TIME in scope)]
    looks_back = any_says(clause.nearest + frame.setting.labels, Cue.YEAR_BEFORE, Cue.PREVIOUS)
    if looks_back and not any_says(clause.after + frame.setting.labels, Cue.THAN):
        return [*_side(1, frame, scope, ledger), *[Option(scope, TIME in scope)] * (last is None)]
    return _side(1, frame, scope, ledger) if frame.is_start else [Option(scope)]


def _follows_base(frame: Frame) -> bool:
    """`Ahead of the North at 12`, or `ahead of the North (12)`."""
    if any(name in frame.clause.before for name in frame.roles.bases):
        return True
    return any(
        one.clause.words[-1] in one.roles.bases and (frame.clause.aside or not one.clause.figures)
        for one in frame.earlier[-1:]
        if not frame.subject
    )


def _side(index: int, frame: Frame, scope: Scope, ledger: Ledger) -> list[Option[Scope]]:
    alone = replace(frame, earlier=())
    return [
        Option(pair.value[index], pair.fair and one.fair)
        for one in dated(scope, ledger)
        for pair in comparisons(alone, one.value, ledger)
    ]


def _by_rank(frame: Frame, scope: Scope, ledger: Ledger) -> list[Scope]:
    """`The best month` or `the top 3 regions`, where the text does not name them."""
    extreme = first_saying(frame.close, *SUPERLATIVES)
    if extreme is None:
        return [scope]
    beside = sorted(frame.close, key=lambda word: abs(word.start - extreme.start))[:4]
    words = frame.close + frame.said_before
    ranked = [w.noun for w in (words if any_says(words, Cue.RANGES) else beside) if w.noun]
    if extreme.says(Cue.PEAK):
        ranked += rhythms(words)
    among = ranked[0] if ranked else "month" if extreme.says(Cue.PEAK) else None
    if among is None or among in scope or (among == "year" and TIME in scope):
        return [scope]
    if among in periods.GRAINS and scope.is_within_year:
        return [scope]
    measure = (measures(frame) or [Option("amount")])[0].value
    order = list(ledger.by_member(Question("level", measure, scope), among))
    count = next((word.count for word in beside if word.count), 1)
    chosen = order[-count:] if extreme.says(Cue.BOTTOM) else order[:count]
    best = scope.limited(axis_of(among), *tuple(chosen)) if chosen else scope
    return [best] if ranked or TIME not in scope else [best, scope]  # "A record 100 in 2025."
