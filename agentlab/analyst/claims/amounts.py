"""Last step for a figure: it is set against the true value of each of its readings."""

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal

from agentlab.analyst.claims.claim import UNCHECKED, Finding, Verdict
from agentlab.analyst.claims.doubts import is_advice, is_obscure, is_proposal, may_accuse
from agentlab.analyst.claims.frames import Frame
from agentlab.analyst.claims.groups import with_unit
from agentlab.analyst.claims.ledger import TIME, Ledger, Question
from agentlab.analyst.claims.measures import is_approximate
from agentlab.analyst.claims.mentions import Mention, any_says
from agentlab.analyst.claims.readings import Reading, readings
from agentlab.analyst.claims.trends import quantified
from agentlab.analyst.claims.vocabulary import Cue
from agentlab.config import Language
from agentlab.figures.formatting import format_number, rounded
from agentlab.figures.numbers import Number

# How far "a third" or "about 100,000" may be from the truth; past twice that, it is wrong.
_LEEWAY = {False: Decimal("0.05"), True: Decimal("0.10")}
# An unknown word may be a translated member; only short lists of them are tried.
_MOST_SUSPECTS = 50


def judge_figures(
    frame: Frame, ledger: Ledger, lang: Language
) -> Iterator[tuple[Mention, Finding]]:
    figures = frame.clause.figures
    if not figures or is_proposal(frame):
        return
    for index, figure in enumerate(figures):
        own = frame
        if len(figures) > 1:
            picked = {
                axis: items[index : index + 1]
                for axis, items in frame.scope.items()
                if len(items) == len(figures)
            }
            own = replace(frame, scope={**frame.scope, **picked})
        assert figure.number
        unit = frame.setting.unit
        is_counted = any_says(
            frame.clause.after[:1] + frame.setting.labels, Cue.QUANTITY, Cue.ROWS, Cue.ORDERS
        )
        takes_unit = (
            unit
            and figure.number.is_bare
            and not figure.in_words
            and not (unit.currency and is_counted)
        )
        number = with_unit(figure.number, unit) if unit and takes_unit else figure.number
        finding = _judge(own, figure, number, ledger, lang)
        if finding.verdict != "unchecked" or not (
            is_advice(frame) and number.is_percent and not number.value % 5
        ):
            yield figure, finding


def _judge(
    frame: Frame, figure: Mention, number: Number, ledger: Ledger, lang: Language
) -> Finding:
    currency = ledger.sales.reading.currency
    if is_obscure(frame) or (currency and number.currency not in (None, currency)):
        return UNCHECKED
    counted = frame.clause.after[:1]
    if number.is_bare and counted and counted[0].unknown and not any_says(frame.close, Cue.AMOUNT):
        return UNCHECKED
    likeliest: tuple[Reading, Decimal] | None = None
    is_excused = False
    for reading in readings(frame, number, ledger):
        truth = _truth(frame, reading.question, ledger)
        if truth is None:
            continue
        verdict = _compare(frame, figure, number, _as_written(truth, reading))
        if verdict == "verified" and reading.fair:
            return Finding(verdict, reading.question, _tidy(truth))
        is_excused = is_excused or verdict != "wrong"
        likeliest = likeliest or ((reading, truth) if reading.fair else None)
    if likeliest is None:
        return UNCHECKED
    reading, truth = likeliest
    question = reading.question
    is_unsure = is_approximate(frame, question.measure) or question.kind == "count"
    if (
        is_excused
        or is_unsure
        or not may_accuse(frame, number)
        or _fits_a_member(frame, number, reading, ledger)
    ):
        return Finding("unchecked", question)
    return Finding(
        "wrong",
        question,
        _tidy(truth),
        _correction(frame, figure, number, _as_written(truth, reading), lang),
    )


def _truth(frame: Frame, question: Question, ledger: Ledger) -> Decimal | None:
    """`Every region exceeds 100` is about the one that comes closest to failing."""
    every = quantified(frame, Cue.EVERY, Cue.NONE)
    if every and (bound := _bound(frame)) and not any_says(frame.close, Cue.AVERAGE):
        values = ledger.by_member(replace(question, per=None), every).values()
        return (min if bound > 0 else max)(values, default=None)
    return ledger.answer(question)


def _as_written(truth: Decimal, reading: Reading) -> Decimal:
    return truth * reading.sign if reading.sign else abs(truth)


def _bound(frame: Frame) -> int:
    """1 for `more than`, -1 for `less than`, 0 for neither."""
    clause = frame.clause
    side = next(
        (
            1 if word.says(Cue.OVER) else -1
            for word in reversed(clause.prefix)
            if word.says(Cue.OVER, Cue.UNDER)
        ),
        0,
    )
    return -side if any_says(clause.before, Cue.NOT, Cue.NONE) else side


def _compare(frame: Frame, figure: Mention, number: Number, truth: Decimal) -> Verdict:
    clause = frame.clause
    hedged = any_says(clause.before + clause.after[:1] + frame.setting.labels, Cue.HEDGE)
    if bound := _bound(frame):
        # "Above the 420,476 of 2024" quotes a figure, where "above 400,000" sets a bound.
        quotes = len(number.value.normalize().as_tuple().digits) > 3 and number.agrees_with(truth)
        shrinks = bound < 0 and truth < 0 < number.value
        return (
            "verified"
            if quotes or ((truth - number.value) * bound >= 0 and not shrinks)
            else "wrong"
        )
    if any_says(clause.before, Cue.NOT):
        return "unchecked"
    gap = abs(number.value - truth)
    leeway = _LEEWAY[hedged] * abs(number.value)
    if figure.in_words:
        return "verified" if gap <= leeway else "unchecked" if gap <= 2 * leeway else "wrong"
    if number.agrees_with(truth):
        return "verified"
    if hedged and number.agrees_with(truth, hedged=True):
        return "verified" if gap <= 2 * leeway else "unchecked"
    return "wrong"


def _fits_a_member(frame: Frame, number: Number, reading: Reading, ledger: Ledger) -> bool:
    """Whether an unknown word could be the member, translated or misspelt, that has this figure."""
    question = reading.question
    if not any(word.unknown for word in frame.clause.words + frame.lead_in + frame.setting.labels):
        return False
    if question.members and number.precision * 1000 > abs(number.value):
        return False
    return any(
        number.agrees_with(_as_written(value, reading))
        for column in ledger.columns
        if column not in question.scope and len(ledger.members(column)) <= _MOST_SUSPECTS
        for value in ledger.by_member(question, column).values()
    )


def _correction(
    frame: Frame, figure: Mention, number: Number, truth: Decimal, lang: Language
) -> str | None:
    """None where other words would have to change too: a bound, a fraction, a direction."""
    if figure.in_words or _bound(frame) or (truth < 0) != (number.value < 0) and not number.signed:
        return None
    if (
        number.signed
        and (truth < 0) != (number.value < 0)
        and any_says(frame.close, Cue.ROSE, Cue.FELL, Cue.RISE, Cue.FALL)
    ):
        return None
    shown = abs(truth).scaleb(-number.scale)
    decimals = max(0, number.scale - number.precision.adjusted())
    if 0 < shown < 1:
        decimals = max(decimals, 1 - shown.adjusted())
    start, end = (offset - figure.start for offset in number.digits)
    lead = figure.text[:start]
    if number.signed and (truth < 0) != (number.value < 0):
        lead = lead.translate(str.maketrans("+-−–", "-+++"))
    return lead + format_number(shown, lang, decimals) + figure.text[end:]


def _tidy(value: Decimal) -> Decimal:
    return value if value == rounded(value, 4) else rounded(value, 4)
