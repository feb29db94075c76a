"""A rank: the members are put in order, and the place is looked up."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from agentlab.analyst.claims import periods
from agentlab.analyst.claims.claim import UNCHECKED, Finding, unanimous
from agentlab.analyst.claims.context.frames import Frame
from agentlab.analyst.claims.ledger import Ledger
from agentlab.analyst.claims.meaning.comparisons import comparisons
from agentlab.analyst.claims.meaning.doubts import is_obscure
from agentlab.analyst.claims.meaning.measures import measures
from agentlab.analyst.claims.meaning.ranks import Rank
from agentlab.analyst.claims.meaning.subjects import dated
from agentlab.analyst.claims.parsing.mentions import any_says
from agentlab.analyst.claims.questions import Kind, Measure, Question
from agentlab.analyst.claims.scope import TIME, Scope, during, only
from agentlab.analyst.claims.vocabulary import DOWN, Cue

_CHANGES = (Cue.RISE, Cue.FALL, Cue.ROSE, Cue.FELL, Cue.CHANGE)


def judge_rank(rank: Rank, ledger: Ledger) -> Finding:
    if not rank.is_clear or is_obscure(rank.frame):
        return UNCHECKED
    findings = (
        _place(rank, question, pool, ledger)
        for question in _questions(rank, ledger)
        for pool in _pools(rank, question.scope)
    )
    return unanimous(list(filter(None, findings)))


def _questions(rank: Rank, ledger: Ledger) -> Iterator[Question]:
    frame = replace(rank.frame, base=rank.frame.base.time)
    scope = frame.scope.merged(only(rank.name.axis, *rank.name.items))
    by_change = any_says(frame.clause.before + frame.setting.labels, *_CHANGES)
    for one in dated(scope, ledger):
        if not (one.fair or _is_every_year(frame)) or one.value.is_undated:
            continue
        for measure in _measures(frame):
            if by_change:
                for pair in islice(comparisons(frame, one.value, ledger), 1):
                    yield Question("rank", measure, *pair.value, rank.among)
            else:
                yield Question("rank", measure, one.value, None, rank.among)


def _is_every_year(frame: Frame) -> bool:
    """`August is the weakest month in both years`, or `every year`."""
    spans_all = any(periods.ALL in word.items for word in frame.clause.words)
    return spans_all or frame.clause.says(Cue.EVERY)


def _measures(frame: Frame) -> list[Measure]:
    """`The best seller` may be by units or by money: the figure that comes with it tells."""
    fair = [option.value for option in measures(frame) if option.fair]
    if not fair or any_says(frame.close, Cue.AMOUNT, Cue.QUANTITY, Cue.PRICE, Cue.BASKET):
        return fair[:1]
    proof = frame.clause if frame.clause.figures else frame.following
    if proof.number and proof.number.currency:
        return ["amount"]
    if any_says(proof.after[:1], Cue.QUANTITY):
        return ["quantity"]
    return fair if any_says(frame.close, Cue.SOLD) else fair[:1]


def _pools(rank: Rank, scope: Scope) -> list[Scope]:
    """A month is ranked within its year or within all the data; the text may say which."""
    if rank.name.axis != TIME:
        return [scope.without(rank.name.axis)]
    frame = rank.frame
    words = frame.clause.words + frame.said_before + frame.setting.labels
    for word in () if _is_every_year(frame) and periods.is_undated(rank.name.items[0]) else words:
        is_wider = word.axis == TIME and word is not rank.name and word.items != scope.when
        if is_wider and periods.holds(word.items, scope.when):
            return [scope.during(*word.items)]
    has_own_year = not periods.is_undated(rank.name.items[0])
    if has_own_year and TIME not in frame.setting.scope and not any_says(words, Cue.YEARLY):
        return [scope.widened(), scope.members]
    return [scope.widened()]


def _place(rank: Rank, question: Question, pool: Scope, ledger: Ledger) -> Finding | None:
    frame, axis = rank.frame, rank.name.axis
    is_top_amount = question.measure == "amount" and not rank.from_bottom
    if axis in ledger.sales.rankings and not is_top_amount:
        return None
    named = list(question.scope[axis])
    if axis == TIME:
        named = [unit for period in named for unit in ledger.units(during(period), rank.among)]
    base = None if question.base is None else question.base.without(axis)
    ranked_by = Question(_kind(frame, question), question.measure, pool, base)
    values = ledger.by_member(ranked_by, rank.among)
    if not named or not values.keys() >= set(named):
        return None
    by_fall = base is not None and any_says(frame.clause.words + frame.setting.labels, *DOWN)
    sign = -1 if rank.from_bottom != by_fall else 1
    order = iter(values) if sign > 0 else reversed(values)
    due = list(islice(order, rank.position - 1, rank.position - 1 + len(named)))
    # Values are compared, not names, so that a tie makes both right.
    claimed, true = ([values[one] * sign for one in names] for names in (named, due))
    if true == (claimed if rank.in_order else sorted(claimed, reverse=True)):
        return Finding("verified", question, ", ".join(named))
    if not due or (rank.at_most and max(claimed) <= true[0]):
        return Finding("unchecked", question)
    return Finding("wrong", question, ", ".join(due))


def _kind(frame: Frame, question: Question) -> Kind:
    """`The largest rise` is in percent, unless an amount comes with it."""
    if question.base is None:
        return "level"
    proof = frame.clause if frame.clause.figures else frame.following
    return "difference" if proof.figures and not proof.is_percent else "growth"
