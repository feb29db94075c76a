"""What sort of figure a clause gives (a total, a share, a change) and which way it points."""

from collections.abc import Iterable
from typing import NamedTuple

from agentlab.analyst.claims.frames import Frame
from agentlab.analyst.claims.ledger import Kind
from agentlab.analyst.claims.measures import is_elliptical
from agentlab.analyst.claims.mentions import Mention, any_says
from agentlab.analyst.claims.scopes import Option
from agentlab.analyst.claims.vocabulary import DIRECTIONS, DOWN, UP, Cue
from agentlab.figures.numbers import Number

_AGAINST_TIME = (Cue.YEAR_ON_YEAR, Cue.PREVIOUS)
_CHANGES = (*DIRECTIONS, Cue.CHANGE, Cue.GAP)
_VERBS = (Cue.ROSE, Cue.FELL, Cue.MORE, Cue.LESS)


class Sort(NamedTuple):
    kind: Kind
    sign: int = 1
    """-1 where a word such as "fell" stands for the minus sign, 0 where either sign will do."""


def sorts(frame: Frame, number: Number) -> list[Option[Sort]]:
    clause = frame.clause
    unit = clause.after[:1] + frame.setting.labels
    if number.is_bare and (
        number.unit == "x"
        or any_says(clause.after[:1], Cue.TIMES)
        or any_says(clause.prefix, Cue.MULTIPLIED)
        or any_says(clause.before[-1:], Cue.TIMES)
    ):
        return [Option(Sort("ratio", -1 if any_says(clause.after, Cue.LESS) else 1))]
    if number.is_bare and any_says(unit, Cue.POINTS):
        return [Option(Sort("points", _sign(_change_word(frame, frame.close), number)))]
    for cue, kind in ((Cue.PRICE_EFFECT, "price_effect"), (Cue.VOLUME_EFFECT, "volume_effect")):
        if any_says(frame.close, cue):
            return (
                []
                if number.is_percent
                else [Option(Sort(kind, _sign(_change_word(frame, clause.nearest), number)))]
            )
    if number.is_percent:
        return _percentage(frame, number)
    if (
        number.is_bare
        and clause.after
        and clause.after[0].noun
        and not clause.after[0].says(Cue.ARTICLE)
    ):
        return [Option(Sort("count"))]
    return _quantity(frame, number)


def _percentage(frame: Frame, number: Number) -> list[Option[Sort]]:
    clause = frame.clause
    if _is_part_of_change(frame):
        return [Option(Sort("contribution"))]
    of_something = any_says(clause.after[:1], Cue.OF) and not any_says(clause.after[:2], *_CHANGES)
    reached = frame.is_start or any_says(clause.prefix, Cue.TO)
    last = frame.last_figure
    for words in (
        clause.nearest,
        frame.lead_in,
        frame.setting.labels,
        frame.said_before,
        frame.setting.titles,
    ):
        word = _change_word(frame, words, also=Cue.SHARE)
        if number.signed:
            break
        if word and word.says(Cue.SHARE):
            return [Option(Sort("share"))]
        is_own = words is clause.nearest
        if (
            word
            and reached
            and word.says(*_VERBS)
            or (is_own and word and reached and clause.says(Cue.SHARE))
        ):
            return [Option(Sort("share")), Option(Sort("growth", _sign(word, number)), fair=False)]
        if of_something and not (is_own and word):
            return [Option(Sort("share"))]
        if word:
            growth = Option(Sort("growth", _sign(word, number)))
            is_plain = (
                words is not frame.setting.titles
                and (is_own or not last or is_elliptical(frame))
                and word.says(*_CHANGES)
            )
            is_plain = is_plain and (
                is_own or words is not frame.lead_in or clause.aside or is_elliptical(frame)
            )
            return (
                [growth]
                if is_plain and is_own
                else [growth, Option(Sort("share"), fair=not is_plain)]
            )
        if is_own and clause.figures[0].in_words:
            return [Option(Sort("share"))]
        if (
            any_says(words, *_AGAINST_TIME)
            or (is_own and (clause.base or clause.says(Cue.YEAR_BEFORE)) and not frame.is_start)
            or (words is frame.setting.labels and any_says(words, Cue.THAN))
        ):
            return [Option(Sort("growth"))]
    if number.signed:
        return [Option(Sort("growth"))]
    return [
        Option(Sort("share")),
        Option(
            Sort("growth"),
            fair=bool(frame.setting.labels)
            and number.value != 0
            and any_says(frame.setting.labels, Cue.YEAR_BEFORE),
        ),
    ]


def _is_part_of_change(frame: Frame) -> bool:
    """`38% of the growth`, or the same as a header."""
    after = [
        word
        for word in frame.clause.after[:5]
        if not word.axis and not word.says(Cue.TOTAL, Cue.OVERALL, Cue.AMOUNT, Cue.YEARLY)
    ]
    changes = (Cue.RISE, Cue.FALL, Cue.FELL, Cue.CHANGE, Cue.GAP)
    if any_says(after[:1], Cue.OF):
        determined = any_says(after[1:2], Cue.ARTICLE, Cue.REFERS_BACK) and any_says(
            after[2:3], *changes
        )
        return determined or (
            any_says(after[1:2], *changes) and any_says(frame.clause.before, Cue.SHARE)
        )
    labels = frame.setting.labels
    return any_says(labels, Cue.SHARE) and any_says(labels, *changes)


def _quantity(frame: Frame, number: Number) -> list[Option[Sort]]:
    clause = frame.clause
    level = Option(Sort("level"))
    own = _change_word(frame, clause.nearest)
    word = own or _change_word(frame, frame.lead_in + frame.setting.labels)
    difference = Option(Sort("difference", _sign(word, number) if word or number.signed else 0))
    if number.signed:
        return (
            [difference, Option(Sort("level"), fair=not word)]
            if word or number.value > 0 or frame.base
            else [level, difference]
        )
    if frame.is_start:
        return [level, difference._replace(fair=False)]
    crosses = (
        any_says(clause.prefix[:1], Cue.THAN) and word is not None and word.says(Cue.ROSE, Cue.FELL)
    )
    if (crosses or any_says(clause.prefix, Cue.TO)) and (not word or word.says(*_VERBS)):
        return [level]
    if any(name in clause.before for name in clause.roles["base"]):
        return [difference, level]
    if own:
        return [difference, level._replace(fair=any_says(clause.prefix, Cue.TO))]
    if word:
        is_header = word in frame.setting.labels
        return (
            [difference]
            if is_header
            else [level, difference]
            if word.says(*_VERBS)
            else [difference, level]
        )
    last = frame.last_figure
    if last and is_elliptical(frame) and (before := last.clause.figures[0].number):
        repeated = sorts(last, before)[:1]
        if repeated and repeated[0].value.kind == "difference" and clause.subject:
            return [*repeated, level]
    if any_says(frame.setting.labels, Cue.THAN, *_AGAINST_TIME):
        return [Option(Sort("difference"))]
    return [level, difference._replace(fair=False)] if frame.base else [level]


def _change_word(frame: Frame, words: Iterable[Mention], also: Cue = Cue.CHANGE) -> Mention | None:
    """The closest word of change, preferring one that has a direction."""
    compares = bool(frame.base) or frame.clause.says(Cue.THAN, Cue.YEAR_BEFORE, Cue.PREVIOUS)
    found = [
        word
        for word in words
        if word.says(*_CHANGES, also)
        and (compares or word in frame.clause.after[:3] or not word.says(Cue.MORE, Cue.LESS))
    ]
    if found and found[0].says(Cue.CHANGE, Cue.GAP):
        return next((word for word in found if word.says(*DIRECTIONS)), found[0])
    return found[0] if found else None


def _sign(word: Mention | None, number: Number) -> int:
    if number.signed or word is None or word.says(*UP):
        return 1
    return -1 if word.says(*DOWN) else 0 if word.says(Cue.GAP) else 1
