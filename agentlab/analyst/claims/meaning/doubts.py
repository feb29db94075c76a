"""When not to judge: a target is no claim, and words that we cannot read forbid a verdict."""

from agentlab.analyst.claims.context.frames import Frame
from agentlab.analyst.claims.parsing.clauses import Clause
from agentlab.analyst.claims.parsing.mentions import NOBODY, any_says
from agentlab.analyst.claims.questions import Question
from agentlab.analyst.claims.scope import TIME
from agentlab.analyst.claims.vocabulary import DIRECTIONS, GLUE, SUPERLATIVES, Cue
from agentlab.figures.numbers import Number

_MEASURES = (Cue.AMOUNT, Cue.SALES, Cue.QUANTITY)
_ANCHORS = (*_MEASURES, Cue.TOTAL, Cue.OVERALL, Cue.AVERAGE)
_TOPICS = (*_ANCHORS, Cue.SOLD, Cue.ROWS, Cue.RISE, Cue.FALL, Cue.EVERY, Cue.NONE)
_STATES_FACT = (Cue.SHARE, Cue.ROSE, Cue.FELL, Cue.THAN)
_EXACT_WITH = {"price": Cue.AVERAGE, "rows": Cue.ROWS}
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
    """Beside a proposal, a round figure that is not the data's is likely a wish."""
    if any(one.clause.figures and is_proposal(one) for one in frame.earlier):
        return True
    words = frame.said_before + frame.clause.words + frame.setting.titles
    is_small = abs(number.value) < 1000 and not any_says(frame.clause.words[1:], *_STATES_FACT)
    if any_says(words, Cue.PROPOSAL):
        return number.precision >= 1 and (is_small or _is_round(number))
    return number.precision >= 1 and is_small and any_says(frame.setting.titles, Cue.ADVICE)


def is_unclear_advice(frame: Frame, number: Number) -> bool:
    """Among recommendations, a round figure with no word of proposal may be a wish or a fact."""
    is_fact = any_says(frame.clause.words, Cue.TOTAL, Cue.OVERALL, Cue.ROSE, Cue.FELL)
    return any_says(frame.setting.titles, Cue.ADVICE) and _is_round(number) and not is_fact


def _is_round(number: Number) -> bool:
    return number.precision >= 1 and not number.value % (5 if number.is_percent else 100)


def is_obscure(frame: Frame) -> bool:
    """Whether something that the data does not know may narrow the claim."""
    clause = frame.clause
    words = frame.lead_in[::-1] + clause.words
    # In "At the height of the season, December made 1", the month says it all.
    earlier = () if frame.subject.is_within_year else frame.said_before
    is_narrowed = any_says(clause.words + frame.setting.labels + earlier, Cue.NARROWING)
    is_exception = clause.says(Cue.EVERY) and not clause.figures  # "All grew but the North."
    is_remainder = any_says(words, Cue.OTHERS, Cue.BLANK)
    return (
        frame.setting.unknown_row
        or (is_narrowed and not is_exception)
        or (any_says(words, Cue.GAP) and any_says(words, *SUPERLATIVES))
        or (is_remainder and not any_says(words, Cue.THAN, Cue.EVERY, *SUPERLATIVES))
        or (not frame.scope.members and _has_unknown_subject(frame))
    )


def names_a_stranger(frame: Frame) -> bool:
    """Whether an unknown word stands where a member would: the figure is then only its part."""
    return any(
        _is_stranger(clause, index, is_main=clause is frame.clause)
        for clause in (frame.clause, *frame.lead_clauses)
        for index, word in enumerate(clause.words)
        if word.may_be_noun
    )


def hides_direction(frame: Frame, number: Number) -> bool:
    """`The North nosedived by 5%`: only an unknown verb says which way."""
    clause = frame.clause
    is_told = any_says(clause.words + frame.setting.labels, Cue.CHANGE, Cue.GAP, *DIRECTIONS)
    return not (is_told or number.signed) and any(word.unknown for word in clause.head[-2:])


def may_accuse(frame: Frame, number: Number, question: Question) -> bool:
    """Whether a figure that fits no reading was surely meant as the answer to this question."""
    clause, labels = frame.clause, frame.setting.labels
    # An order may span several rows, and a list price differs from the average one.
    if question.measure in ("basket", "largest_row") or question.kind == "count":
        return False
    if question.measure in _EXACT_WITH and not any_says(frame.close, _EXACT_WITH[question.measure]):
        return False
    is_about_rows = any_says(frame.said_before, Cue.ROWS) and question.measure != "rows"
    if is_about_rows or (question.kind == "share" and any_says(labels, Cue.RUNNING)):
        return False
    words = frame.said_before + clause.words + labels
    if any_says(words, *_TOPICS):
        return True
    if not any(word.unknown for word in clause.words + frame.lead_in):
        return bool(frame.scope) or any_says(frame.setting.titles, *_TOPICS)
    has_unit = number.currency or number.signed or any(word.axis for word in clause.after[:1])
    return bool(has_unit or any_says(frame.close, *_STATES_FACT)) and any(w.axis for w in words)


def _has_unknown_subject(frame: Frame) -> bool:
    """`Paris made 1`: with no member named, the total would be the wrong answer."""
    words = frame.lead_in[::-1] + frame.clause.words
    first, second, *_ = *words[any_says(words[:1], Cue.ARTICLE) :], NOBODY, NOBODY
    is_anchored = any_says(words, *_ANCHORS) or second.axis or second.noun
    return (first.may_be_noun and not is_anchored) or names_a_stranger(frame)


def _is_stranger(clause: Clause, index: int, *, is_main: bool) -> bool:
    second_last, last, word, following = (NOBODY, NOBODY, *clause.words, NOBODY)[index : index + 4]
    if last.number or (following.is_member and following.start > word.end + 1):
        return False  # A unit, or a translation: "Lamps (Lampes)".
    is_title_case = last.text.istitle() and not last.says(*GLUE)
    if word.text[0].isupper() and (index or clause.opens_with(",")) and not is_title_case:
        return True  # "In Paris".
    if last.says(Cue.OF, Cue.FROM) and second_last.says(*_MEASURES):
        return True  # "Le CA des tablettes".
    ends_in_s = word.text.endswith("s")
    if following.says(*_MEASURES):
        return not (ends_in_s and last.is_member)  # "Tablet revenue", not "North enjoys revenue".
    # "The North's tablets". A word in -s is a verb if a figure or its article comes next.
    has_object = following.number or following.says(Cue.ARTICLE, Cue.HEDGE, Cue.OVER, Cue.UNDER)
    is_noun = last.text in ("", "s") or last.says(Cue.ARTICLE, Cue.OF, Cue.FROM)
    is_noun = is_noun or (last.axis == TIME and second_last.says(Cue.WITHIN))
    return is_main and ends_in_s and is_noun and (following.says(Cue.OF) or not has_object)
