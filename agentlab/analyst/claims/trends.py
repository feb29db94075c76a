"""Directions and comparisons stated without a figure: `every region grew`, `North beat South`."""

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from itertools import pairwise

from agentlab.analyst.claims import periods
from agentlab.analyst.claims.claim import UNCHECKED, Finding
from agentlab.analyst.claims.doubts import is_obscure, is_proposal
from agentlab.analyst.claims.frames import Frame
from agentlab.analyst.claims.ledger import TIME, Ledger, Question, without
from agentlab.analyst.claims.measures import measures
from agentlab.analyst.claims.mentions import Mention, any_says
from agentlab.analyst.claims.scopes import comparisons, dated, subjects
from agentlab.analyst.claims.vocabulary import SUPERLATIVES, UP, Cue


def judge_direction(frame: Frame, ledger: Ledger) -> Iterator[tuple[Mention, Finding]]:
    clause = frame.clause
    cues = (Cue.MORE, Cue.LESS, Cue.ROSE, Cue.FELL) if clause.base else (Cue.ROSE, Cue.FELL)
    verbs = [word for word in clause.words if word.says(*cues) and word not in clause.prefix]
    gives_level = frame.is_start or any_says(clause.prefix, Cue.TO)
    if not verbs or (clause.figures and not gives_level) or is_proposal(frame):
        return
    words = clause.words + frame.lead_in
    has_subject = (
        without(frame.scope, TIME)
        or clause.base
        or any_says(
            words + frame.said_before, Cue.AMOUNT, Cue.SALES, Cue.QUANTITY, Cue.EVERY, Cue.NONE
        )
    )
    is_qualified = any_says(
        clause.words, Cue.VAGUE, Cue.SHARE, Cue.RISE, Cue.FALL, Cue.GAP, *SUPERLATIVES
    )
    is_qualified = is_qualified or (
        len(verbs) > 1
        and any_says(verbs, Cue.ROSE, Cue.FELL)
        and any_says(verbs, Cue.MORE, Cue.LESS)
    )
    is_share = any(word.number and word.number.is_percent for word in clause.figures)
    if has_subject and not is_qualified and not is_share and not is_obscure(frame):
        claimed = (1 if verbs[0].says(*UP) else -1) * (-1 if clause.says(Cue.NOT) else 1)
        finding = _judge(_with_end_period(frame), claimed, ledger)
        if finding is not UNCHECKED:
            yield verbs[0], finding


def quantified(frame: Frame, *cues: Cue) -> str | None:
    """The column or grain of time in `every region`, `all four quarters` or `the only region`."""
    words = [
        word
        for word in frame.clause.words
        if not word.count and not word.says(Cue.ARTICLE, Cue.OF, Cue.OTHERS)
    ]
    return next(
        (noun.noun for word, noun in pairwise(words) if word.says(*cues) and noun.noun), None
    )


def _with_end_period(frame: Frame) -> Frame:
    """`Rose from 1 in 2024 to 2 in 2025` is about the second period, against the first."""
    if not frame.is_start or not any(name.axis == TIME for name in frame.clause.after):
        return replace(frame, earlier=frame.earlier if not frame.clause.figures else ())
    start = frame.scope[TIME]
    ends = [
        one.subject[TIME]
        for one in frame.later[:1]
        if TIME in one.subject and any_says(one.prefix, Cue.TO)
    ]
    ends += [one.scope[TIME] for one in frame.earlier[-1:] if TIME in one.scope]
    scope = (
        {**frame.scope, TIME: periods.narrowed(start, ends[0])}
        if ends
        else without(frame.scope, TIME)
    )
    return replace(frame, scope=scope, base={TIME: start}, earlier=())


def _judge(frame: Frame, claimed: int, ledger: Ledger) -> Finding:
    """A direction is right one time in two by luck, so all its fair readings must agree."""
    options = measures(frame, None)
    outcomes: list[tuple[Question, bool, Decimal]] = []
    for subject in subjects(frame, frame.scope, ledger):
        for scope, fair in dated(subject.value, ledger):
            for pair in comparisons(frame, scope, ledger):
                if options and fair and subject.fair and pair.fair:
                    question = Question("direction", options[0].value, *pair.value)
                    outcomes += _outcome(frame, question, claimed, ledger)
    if not outcomes:
        return UNCHECKED
    question, holds, change = outcomes[0]
    if any(other != holds for _, other, _ in outcomes):
        return Finding("unchecked", question)
    return Finding(
        "verified" if holds else "wrong",
        question,
        "up" if change > 0 else "down" if change < 0 else "flat",
    )


def _outcome(
    frame: Frame, question: Question, claimed: int, ledger: Ledger
) -> Iterator[tuple[Question, bool, Decimal]]:
    """The comparison that settles the claim, whether the claim holds, and the true change."""
    clause = frame.clause
    axis = quantified(frame, Cue.EVERY, Cue.NONE, Cue.ONLY)
    listed = [
        one for one in question.members if len(question.scope[one]) > 1 or clause.says(Cue.ONLY)
    ]
    axis = axis or next(iter(listed), None)
    rivals = [
        (one, items)
        for one, items in (question.base or {}).items()
        if one != TIME and items != question.scope.get(one)
    ]
    if rivals:
        axis, items = rivals[0]
        cases = [
            (replace(question, base={**(question.base or {}), axis: (item,)}), True)
            for item in items
        ]
    elif axis:
        named = question.scope.get(axis)
        cases = [
            (narrow, not clause.says(Cue.NONE) and (not named or item in named))
            for item, narrow in ledger.split(
                replace(question, scope=without(question.scope, axis)), axis
            )
            if not named or item in named or clause.says(Cue.ONLY)
        ]
    else:
        cases = [(question, True)]
    changes = [
        (case, wanted, change)
        for case, wanted in cases
        if (change := ledger.answer(case)) is not None
    ]
    failed = [
        (case, False, change)
        for case, wanted, change in changes
        if (change * claimed > 0) != wanted
    ]
    yield from failed[:1] or [
        (question, True, change)
        for _, _, change in sorted(changes, key=lambda case: not case[1])[:1]
    ]
