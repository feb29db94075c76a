"""What sort of figure a clause gives (a total, a share, a change) and which way it points."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from agentlab.analyst.claims.context.frames import Frame
from agentlab.analyst.claims.parsing.mentions import Mention, any_says, first_saying
from agentlab.analyst.claims.questions import Kind, Option
from agentlab.analyst.claims.scope import TIME
from agentlab.analyst.claims.vocabulary import DIRECTIONS, DOWN, Cue
from agentlab.figures.numbers import Number

_CHANGES = (*DIRECTIONS, Cue.CHANGE, Cue.GAP)
_VERBS = (Cue.ROSE, Cue.FELL, Cue.MORE, Cue.LESS)
_AGAINST_TIME = (Cue.YEAR_ON_YEAR, Cue.PREVIOUS)
_EFFECTS: dict[Cue, Kind] = {Cue.PRICE_EFFECT: "price_effect", Cue.VOLUME_EFFECT: "volume_effect"}


class Sort(NamedTuple):
    kind: Kind
    sign: int = 1
    """-1 where a word such as "fell" stands for the minus sign, 0 where either sign will do."""


_LEVEL, _SHARE = Sort("level"), Sort("share")


def sorts(frame: Frame, number: Number) -> list[Option[Sort]]:
    clause = frame.clause
    if effect := first_saying(frame.close, *_EFFECTS):
        kind = next(kind for cue, kind in _EFFECTS.items() if effect.says(cue))
        return [] if number.is_percent else [Option(_signed(kind, frame, clause.nearest))]
    if number.is_percent:
        found = _percentage(frame, number)
        if any(word.unknown for word in clause.words) and not number.signed:
            found.append(Option(_SHARE, fair=False))
        return found
    if number.is_bare:
        beside = clause.before[-1:] + clause.after[:1]
        if number.unit == "x" or any_says(beside, Cue.TIMES) or clause.says(Cue.MULTIPLIED):
            return [Option(Sort("ratio", -1 if clause.says(Cue.LESS, Cue.DIVIDED) else 1))]
        if any_says(clause.after[:1] + frame.setting.labels, Cue.POINTS):
            return [Option(_signed("points", frame, frame.close))]
        if any(word.noun for word in clause.after[:1]):
            return [Option(Sort("count"))]
    return _level_or_difference(frame, number)


def _percentage(frame: Frame, number: Number) -> list[Option[Sort]]:
    """A share or a growth rate: the clause decides, or else ever more distant words."""
    clause, setting = frame.clause, frame.setting
    if _is_part_of_change(frame):
        return [Option(Sort("contribution"))]
    if number.signed:
        return [Option(Sort("growth"))]
    last = frame.last_figure
    is_rival = clause.is_counterpart or (clause.aside and any_says(frame.lead_in, Cue.THAN))
    repeats = is_rival and not _change_word(frame, clause.words[1:], Cue.SHARE)
    if repeats and last and last.clause.number and last.clause.is_percent:  # "5%, against 3%".
        return sorts(last, last.clause.number)
    is_reached = frame.is_start or any_says(clause.prefix, Cue.TO)
    is_of_something = any_says(clause.after[:1], Cue.OF)
    # In "33% of sales fell in Q4", the verb has nothing to do with the figure.
    remote = [word for word in clause.after[2:] if word.says(Cue.ROSE, Cue.FELL)] * is_of_something
    if own := _change_word(frame, [w for w in clause.nearest if w not in remote], Cue.SHARE):
        growth = _signed("growth", frame, [own])
        if is_reached and (own.says(*_VERBS) or clause.says(Cue.SHARE)):
            return [Option(_SHARE), Option(growth, fair=False)]
        return [Option(_SHARE if own.says(Cue.SHARE) else growth)]
    if is_of_something or clause.figures[0].in_words:
        return [Option(_SHARE)]
    names_base = frame.roles.bases or clause.says(Cue.YEAR_BEFORE)
    if clause.says(*_AGAINST_TIME) or (names_base and not frame.is_start):
        return [Option(Sort("growth"))]
    for words in (frame.lead_in, setting.labels, frame.said_before, setting.titles):
        word = _change_word(frame, words, Cue.SHARE)
        if word and (word.says(Cue.SHARE) or (is_reached and word.says(*_VERBS))):
            return [Option(_SHARE)]
        if word or any_says(words, *_AGAINST_TIME) or (words is setting.labels and frame.base):
            is_plain = frame.is_elliptical and words is not setting.titles
            is_plain = (
                is_plain or words is setting.labels or (words is frame.lead_in and clause.aside)
            )
            return [Option(_signed("growth", frame, words)), Option(_SHARE, fair=not is_plain)]
    return [Option(_SHARE), Option(Sort("growth"), any_says(setting.labels, Cue.YEAR_BEFORE))]


def _is_part_of_change(frame: Frame) -> bool:
    """`38% of the growth`, or the same as a header."""
    skipped = (Cue.TOTAL, Cue.OVERALL, Cue.AMOUNT, Cue.YEARLY)
    after = [word for word in frame.clause.after[:5] if not word.axis and not word.says(*skipped)]
    changes = (Cue.RISE, Cue.FALL, Cue.CHANGE, Cue.GAP)
    if not any_says(after[:1], Cue.OF):
        labels = frame.setting.labels
        return any_says(labels, Cue.SHARE) and any_says(labels, *changes)
    if any_says(after[1:2], Cue.ARTICLE, Cue.REFERS_BACK):
        return any_says(after[2:3], *changes)
    return any_says(after[1:2], *changes) and any_says(frame.clause.before, Cue.SHARE)


def _level_or_difference(frame: Frame, number: Number) -> list[Option[Sort]]:
    clause, labels = frame.clause, frame.setting.labels
    own = _change_word(frame, clause.nearest)
    lead_in = () if any_says(clause.head, Cue.AMOUNT, Cue.SALES) else frame.lead_in
    word = own or _change_word(frame, lead_in + labels)
    level = Option(_LEVEL)
    difference = Option(_signed("difference", frame, [word] if word else []))
    is_verb = word is not None and word.says(*_VERBS)
    if number.signed:
        is_loss = number.value < 0 and not word and not frame.base
        return [level, difference] if is_loss else [difference, Option(_LEVEL, fair=not word)]
    crosses = is_verb and any_says(clause.prefix[:1], Cue.THAN)  # "Fell below 100."
    is_reached = any_says(clause.prefix, Cue.TO) or crosses
    if frame.is_start:
        return [level, Option(difference.value, fair=False)]
    if is_reached and (is_verb or not (word or frame.roles.bases)):
        return [level]
    if any(name in clause.before for name in frame.roles.bases):
        gap = difference if word else Option(Sort("difference", 0))
        return [gap, Option(_LEVEL, fair=not any_says(clause.prefix, Cue.BY))]
    if own:
        starts_remark = own in clause.after and own.says(Cue.THAN)  # "With 12 ahead of the North."
        return [difference, Option(_LEVEL, fair=is_reached or starts_remark)]
    if any(name.axis != TIME for name in frame.roles.bases):
        return [level, Option(Sort("difference", 0))]
    if word in labels or any_says(labels, Cue.THAN, *_AGAINST_TIME):
        return [difference]
    if word:
        return [level, difference] if is_verb else [difference, level]
    may_be_change = bool(frame.base) or any(one.unknown for one in clause.head)
    return [*_repeated(frame), level, *[Option(Sort("difference", 0), fair=False)] * may_be_change]


def _repeated(frame: Frame) -> list[Option[Sort]]:
    """`The North gains 5 and the South 3`."""
    last = frame.last_figure
    if not (last and last.clause.number and frame.is_elliptical and frame.subject):
        return []
    return [one for one in sorts(last, last.clause.number)[:1] if one.value.kind == "difference"]


def _change_word(frame: Frame, words: Iterable[Mention], *also: Cue) -> Mention | None:
    """The closest word of change, preferring one that has a direction."""
    clause = frame.clause
    compares = bool(frame.base) or clause.says(Cue.THAN, Cue.YEAR_BEFORE, Cue.PREVIOUS)
    found = [
        word
        for word in words
        if word.says(*_CHANGES, *also)
        and (compares or word in clause.after[:3] or not word.says(Cue.MORE, Cue.LESS))
    ]
    if any_says(found[:1], Cue.CHANGE, Cue.GAP):
        return first_saying(found, *DIRECTIONS) or found[0]
    return found[0] if found else None


def _signed(kind: Kind, frame: Frame, words: Sequence[Mention]) -> Sort:
    word = _change_word(frame, words)
    if word is None or (frame.clause.number and frame.clause.number.signed):
        return Sort(kind)
    return Sort(kind, -1 if word.says(*DOWN) else 0 if word.says(Cue.GAP) else 1)
