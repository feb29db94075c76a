"""When not to judge: a target is no claim, and words that we cannot read forbid a verdict."""

from collections.abc import Sequence

from agentlab.analyst.claims.frames import Frame
from agentlab.analyst.claims.mentions import NOBODY, Mention, any_says
from agentlab.analyst.claims.questions import TIME, without
from agentlab.analyst.claims.vocabulary import SUPERLATIVES, Cue
from agentlab.figures.numbers import Number

_MEASURES = (Cue.AMOUNT, Cue.SALES, Cue.QUANTITY)
_ANCHORS = (*_MEASURES, Cue.TOTAL, Cue.OVERALL, Cue.AVERAGE)
_TOPICS = (*_ANCHORS, Cue.SOLD, Cue.ROWS, Cue.RISE, Cue.FALL, Cue.EVERY, Cue.NONE)
_STATES_FACT = (Cue.SHARE, Cue.ROSE, Cue.FELL, Cue.THAN)
_SHORT_LABEL = 3


def is_proposal(frame: Frame) -> bool:
    """`Aim for +10%`, `would add 5,000`; but the start of `from 12 to 15` is a fact."""
    clause = frame.clause
    if not clause.figures:
        return any_says(clause.words + frame.said_before, Cue.PROPOSAL)
    words = clause.before + clause.after[:2] + frame.setting.labels
    is_labelled = clause.opens_with(":") and len(frame.lead_in) <= _SHORT_LABEL
    if frame.earlier and (clause.opener is None or is_labelled):
        words += frame.earlier[-1].clause.words
    return any_says(words, Cue.PROPOSAL) and not frame.is_start


def may_be_target(frame: Frame, number: Number) -> bool:
    """Among recommendations, a round figure that is not the data's is likely a wish."""
    sentence = frame.said_before + frame.clause.words
    if not any_says(sentence, Cue.PROPOSAL) and not any_says(frame.setting.titles, Cue.ADVICE):
        return False
    if any(one.clause.figures and is_proposal(one) for one in frame.earlier):
        return True
    is_round = not number.value % (5 if number.is_percent else 100)
    is_small = abs(number.value) < 1000 and not any_says(frame.clause.words[1:], *_STATES_FACT)
    return number.precision >= 1 and (is_round or is_small)


def is_obscure(frame: Frame) -> bool:
    """Whether something that the data does not know may narrow the claim."""
    clause = frame.clause
    words = frame.lead_in[::-1] + clause.words
    is_exception = clause.says(Cue.EVERY) and not clause.figures  # "All grew but the North."
    is_remainder = any_says(words, Cue.OTHERS, Cue.BLANK)
    return (
        frame.setting.unknown_row
        or (any_says(frame.close + frame.said_before, Cue.EXCLUDING) and not is_exception)
        or (any_says(words, Cue.GAP) and any_says(words, *SUPERLATIVES))
        or (is_remainder and not any_says(words, Cue.THAN, Cue.EVERY, *SUPERLATIVES))
        or (not without(frame.scope, TIME) and _has_unknown_subject(words))
    )


def is_about_sales(frame: Frame, number: Number) -> bool:
    """Whether a figure that fits no reading was surely meant as a figure of the data."""
    clause = frame.clause
    words = frame.said_before + clause.words + frame.setting.labels
    if any_says(words, *_TOPICS):
        return True
    if not any(word.unknown for word in clause.words + frame.lead_in):
        return bool(frame.scope) or any_says(frame.setting.titles, *_TOPICS)
    counts_members = any(word.axis for word in clause.after[:1])
    has_unit = number.currency or number.signed or counts_members
    return bool(has_unit or any_says(frame.close, *_STATES_FACT)) and any(w.axis for w in words)


def _has_unknown_subject(words: Sequence[Mention]) -> bool:
    """`Paris made`, `tablet revenue`, `le CA des tablettes`: a total would be the wrong answer."""
    padded = (NOBODY, NOBODY, *words, NOBODY)
    is_anchored = any_says(words, *_ANCHORS)
    for index, word in enumerate(words):
        second_last, last, _, following = padded[index : index + 4]
        if not word.may_be_noun or last.number:
            continue
        is_proper = word.text[0].isupper() and index > 0 and not last.text.istitle()
        qualifies = following.says(*_MEASURES) or (
            last.says(Cue.OF) and second_last.says(*_MEASURES)
        )
        opens = index == 0 or (index == 1 and last.says(Cue.ARTICLE))
        if (
            is_proper
            or qualifies
            or (opens and not (is_anchored or following.axis or following.noun))
        ):
            return True
    return False
