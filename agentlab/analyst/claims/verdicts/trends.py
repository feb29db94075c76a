"""Directions and comparisons stated without a figure: `every region grew`, `North beat South`."""

from dataclasses import replace
from decimal import Decimal

from agentlab.analyst.claims import periods
from agentlab.analyst.claims.claim import UNCHECKED, Finding, Judged, unanimous
from agentlab.analyst.claims.context.frames import Frame
from agentlab.analyst.claims.ledger import Ledger
from agentlab.analyst.claims.meaning.comparisons import comparisons
from agentlab.analyst.claims.meaning.doubts import is_obscure, is_proposal
from agentlab.analyst.claims.meaning.measures import measures
from agentlab.analyst.claims.meaning.subjects import subjects
from agentlab.analyst.claims.parsing.clauses import Clause
from agentlab.analyst.claims.parsing.mentions import NOBODY, Mention, any_says, first_saying
from agentlab.analyst.claims.parsing.roles import scope_of
from agentlab.analyst.claims.questions import Question
from agentlab.analyst.claims.scope import TIME, Scope
from agentlab.analyst.claims.vocabulary import SUPERLATIVES, UP, Cue

_MOVES = (Cue.ROSE, Cue.FELL, Cue.FLAT)
_QUANTIFIERS = (Cue.EVERY, Cue.NONE, Cue.ONLY)
# In percent: under the first a change is flat, and over the second it is not.
_FLAT, _NOT_FLAT = 2, 5


def judge_direction(frame: Frame, ledger: Ledger) -> Judged:
    clause = frame.clause
    cues = (*_MOVES, Cue.MORE, Cue.LESS) if frame.roles.bases else _MOVES
    verb = first_saying(clause.head, *cues)
    if verb is None or not _is_plain_statement(frame) or is_proposal(frame) or is_obscure(frame):
        return
    frame = _from_start_to_end(frame)
    questions = [
        Question("direction", measure.value, *pair.value)
        for measure in measures(frame)[:1]
        for subject in subjects(frame, frame.scope, ledger)
        for pair in (comparisons(frame, subject.value, ledger) if subject.fair else ())
        if pair.fair
    ]
    if findings := list(filter(None, (_judge(frame, verb, one, ledger) for one in questions))):
        yield clause.tally or verb, unanimous(findings)


def _is_plain_statement(frame: Frame) -> bool:
    """It has a subject, and neither a figure nor a superlative that makes the claim instead."""
    clause, members = frame.clause, frame.scope.members
    gives_level = frame.is_start or any_says(clause.prefix, Cue.TO)
    if clause.figures and not (gives_level and clause.is_percent == _is_about_share(frame)):
        return False
    if clause.says(Cue.VAGUE, Cue.RISE, Cue.GAP, *SUPERLATIVES):
        return False
    if _is_about_share(frame):
        return len(members) == 1 and clause.says(*_MOVES)
    words = clause.words + frame.said_before
    has_subject = any_says(words, Cue.AMOUNT, Cue.SALES, Cue.QUANTITY, Cue.EVERY, Cue.NONE)
    return bool(has_subject or members or frame.roles.bases or clause.tally)


def _is_about_share(frame: Frame) -> bool:
    """`Its share rose`, or `it accounts for 12%, up from 10%`."""
    goes_on = frame.clause.is_counterpart and frame.clause.is_percent
    return any_says(frame.clause.words + (frame.said_before if goes_on else ()), Cue.SHARE)


def _from_start_to_end(frame: Frame) -> Frame:
    """`Rose from 1 in 2024 to 2 in 2025` is about the second period, against the first."""
    if not frame.is_start or not any(word.axis == TIME for word in frame.clause.after):
        return replace(frame, earlier=()) if frame.clause.figures else frame
    ends = [one.scope for one in frame.earlier[-1:]]
    if any_says(frame.following.prefix, Cue.TO):
        ends.insert(0, scope_of(frame.later[0][1].subjects))
    end = next((one.when for one in ends if TIME in one), (periods.ALL,))
    scope = frame.scope.during(*periods.narrowed(frame.scope.when, end))
    return replace(frame, scope=scope, base=frame.scope.time, earlier=())


def _judge(frame: Frame, verb: Mention, question: Question, ledger: Ledger) -> Finding | None:
    """The first case that fails is the one reported."""
    outcomes = []
    for case, is_meant in _cases(frame.clause, question, ledger):
        if (change := _change(frame, case, ledger)) is None:
            continue
        if verb.says(Cue.FLAT) and _FLAT < abs(change) < _NOT_FLAT:
            return UNCHECKED
        moves = change > 0 if verb.says(*UP) else change < 0
        holds = abs(change) <= _FLAT if verb.says(Cue.FLAT) else moves
        truth = "up" if change > 0 else "down" if change < 0 else "flat"
        outcomes.append(((holds != frame.clause.says(Cue.NOT)) == is_meant, is_meant, case, truth))
    if not outcomes:
        return None
    if tally := frame.clause.tally:
        count = sum(is_right for is_right, *_ in outcomes)
        if tally.tally[1] != len(outcomes):
            return UNCHECKED
        return Finding("verified" if count == tally.tally[0] else "wrong", question, Decimal(count))
    is_right, _, case, truth = min(outcomes, key=lambda outcome: (outcome[0], not outcome[1]))
    return Finding("verified", question, truth) if is_right else Finding("wrong", case, truth)


def _cases(clause: Clause, question: Question, ledger: Ledger) -> list[tuple[Question, bool]]:
    """One comparison per member concerned, and whether the verb is said to hold for it."""
    scope, base = question.scope, question.base or Scope()
    axis = (clause.tally or NOBODY).noun or clause.quantified(*_QUANTIFIERS)
    is_denied = clause.says(Cue.NONE)
    for column, rivals in base.members.items():
        if rivals != scope.get(column):
            others = [(one,) for one in ledger.members(column) if one and one not in rivals]
            own = [scope[column]] if column in scope else others if axis == column else []
            bases = [replace(question, base=base.limited(column, rival)) for rival in rivals]
            cases = [replace(one, scope=scope.limited(column, *it)) for it in own for one in bases]
            return [(case, not is_denied) for case in cases]
    is_only = clause.says(Cue.ONLY)
    listed = (column for column, items in question.members.items() if is_only or len(items) > 1)
    axis = axis or next(listed, None)
    if axis is None:
        return [(question, True)]
    named = scope.get(axis)
    if clause.says(Cue.EXCLUDING):
        return [(case, item not in (named or ())) for item, case in ledger.split(question, axis)]
    return [
        (case, not is_denied and (not named or item in named))
        for item, case in ledger.split(question, axis)
        if is_only or not named or item in named
    ]


def _change(frame: Frame, case: Question, ledger: Ledger) -> Decimal | None:
    """In percent. `Grew faster than the North` compares two growth rates, not two amounts."""
    base = case.base or Scope()
    if _is_about_share(frame):
        return ledger.answer(replace(case, kind="points"))
    if not frame.clause.says(*_MOVES) or base.members == case.members:
        as_rate = frame.clause.says(Cue.FLAT)
        return ledger.answer(replace(case, kind="growth") if as_rate else case)
    if not frame.clause.says(Cue.FASTER, Cue.MORE):
        return None
    rates = []
    for scope in (case.scope, base):
        pair = next(comparisons(replace(frame, base=Scope()), scope, ledger), None)
        rates.append(pair and ledger.answer(Question("growth", case.measure, *pair.value)))
    own, other = rates
    return None if own is None or other is None else own - other
