"""When not to judge: a target is no claim, and words that we cannot read forbid a verdict."""

from itertools import pairwise

from agentlab.analyst.claims.frames import Frame
from agentlab.analyst.claims.ledger import TIME, without
from agentlab.analyst.claims.mentions import Mention, any_says
from agentlab.analyst.claims.vocabulary import Cue
from agentlab.figures.numbers import Number


def is_proposal(frame: Frame) -> bool:
    """`Aim for +10%`, `would add 5,000`; but the start of `from 12 to 15` is a fact."""
    clause = frame.clause
    if frame.is_start:
        return False
    words = clause.before + clause.after[:2] + frame.setting.labels
    if not clause.figures:
        words = clause.words + frame.said_before
    elif clause.opener is None or (clause.opener.text == ":" and len(frame.lead_in) <= 3):
        words += frame.earlier[-1].clause.words if frame.earlier else ()
    return any_says(words, Cue.PROPOSAL)


def is_advice(frame: Frame) -> bool:
    return any_says(frame.setting.titles, Cue.ADVICE)


def is_obscure(frame: Frame) -> bool:
    """Whether something that the data does not know may narrow the figure."""
    clause = frame.clause
    interval = clause.prefix + (frame.last_figure.clause.prefix if frame.last_figure else ())
    if frame.setting.unknown_row or (any_says(interval, Cue.BETWEEN) and not clause.subject):
        return True
    if any_says(frame.close + frame.said_before, Cue.EXCLUDING):
        return True
    if any_says(clause.words + frame.lead_in, Cue.OTHERS, Cue.BLANK) and not clause.says(Cue.THAN):
        return True
    if without(frame.scope, TIME):
        return False
    words = frame.lead_in[::-1] + clause.words
    is_anchored = any(
        word.axis
        or word.says(Cue.AMOUNT, Cue.SALES, Cue.QUANTITY, Cue.TOTAL, Cue.OVERALL, Cue.AVERAGE)
        for word in words[:-1]
        if word not in clause.after
    )
    opens_with_name = bool(words) and _is_name(words[0]) and not is_anchored
    return opens_with_name or any(
        _is_name(word)
        and not _is_name(before)
        and not before.text[0].isupper()
        or (_is_name(word) and before.says(Cue.ARTICLE, Cue.WITHIN))
        for before, word in pairwise(words)
    )


def may_accuse(frame: Frame, number: Number) -> bool:
    """Whether a figure that fits no reading is surely meant as a fact of the data."""
    clause = frame.clause
    sentence = frame.said_before + clause.words
    is_round = number.precision >= 1 and (number.value % (5 if number.is_percent else 100) == 0)
    if any_says(sentence, Cue.PROPOSAL) or is_advice(frame):
        follows_target = any(one.clause.figures and is_proposal(one) for one in frame.earlier)
        if (
            is_round
            or follows_target
            or not (frame.scope or any_says(sentence, Cue.AMOUNT, Cue.QUANTITY))
        ):
            return False
    topical = (
        Cue.AMOUNT,
        Cue.SALES,
        Cue.QUANTITY,
        Cue.SOLD,
        Cue.TOTAL,
        Cue.OVERALL,
        Cue.AVERAGE,
        Cue.ROWS,
        Cue.RISE,
        Cue.FALL,
    )
    if any_says(sentence + frame.setting.labels, *topical):
        return True
    if not any(word.unknown for word in clause.words + frame.lead_in):
        return bool(frame.scope) or any_says(frame.setting.titles, *topical)
    explained = (
        number.currency
        or any_says(frame.close, Cue.SHARE, Cue.ROSE, Cue.FELL, Cue.THAN)
        or number.signed
        or clause.after
        and clause.after[0].axis
    )
    return bool(explained) and any(word.axis for word in sentence + frame.setting.labels)


def _is_name(word: Mention) -> bool:
    return word.unknown and word.text[0].isupper()
