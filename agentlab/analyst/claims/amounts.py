"""Last step for a figure: it is set against the true value of each of its readings."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal

from agentlab.analyst.claims import periods
from agentlab.analyst.claims.claim import UNCHECKED, Finding, Verdict
from agentlab.analyst.claims.doubts import (
    hides_direction,
    is_about_sales,
    is_obscure,
    is_proposal,
    may_be_target,
    names_a_stranger,
)
from agentlab.analyst.claims.frames import Frame
from agentlab.analyst.claims.groups import with_unit
from agentlab.analyst.claims.ledger import Ledger
from agentlab.analyst.claims.measures import RHYTHMS, is_approximate
from agentlab.analyst.claims.mentions import Mention, any_says
from agentlab.analyst.claims.questions import TIME, Question, Scope
from agentlab.analyst.claims.readings import Reading, readings
from agentlab.analyst.claims.trends import quantified
from agentlab.analyst.claims.vocabulary import DIRECTIONS, Cue
from agentlab.config import Language
from agentlab.figures.formatting import format_number, rounded
from agentlab.figures.numbers import Number

# How far "a third" may be from the truth, and twice that with a hedge. Twice further, it is wrong.
_LEEWAY = Decimal("0.05")
_SIGNED = ("growth", "difference", "points")
_OPPOSITE_SIGNS = str.maketrans("+-−–", "-+++")


def judge_figures(
    frame: Frame, ledger: Ledger, lang: Language
) -> Iterator[tuple[Mention, Finding]]:
    figures = frame.clause.figures
    if is_proposal(frame):
        return
    lists = _one_per_figure(frame, ledger) if len(figures) > 1 else {}
    for index, mention in enumerate(figures):
        if len(figures) > 1 and not lists:
            yield mention, UNCHECKED
            continue
        own = replace(frame, scope={**frame.scope, **{a: (b[index],) for a, b in lists.items()}})
        figure = _Figure(own, mention, _number(frame, mention), ledger, lang)
        finding = figure.judge()
        if finding.verdict == "verified" or not may_be_target(frame, figure.number):
            yield mention, finding


def _one_per_figure(frame: Frame, ledger: Ledger) -> Scope:
    """The names that go with a list of figures, or else as many quarters or months."""
    count = len(frame.clause.figures)
    named = {axis: items for axis, items in frame.scope.items() if len(items) == count}
    grains = [grain for cue, grain in RHYTHMS.items() if any_says(frame.close, cue)]
    grains += [periods.grain(periods.ends(one)[0]) for one in frame.scope.get(TIME, ())]
    series = (ledger.units(frame.scope, grain) for grain in grains if grain in periods.GRAINS)
    return named or next(({TIME: tuple(units)} for units in series if len(units) == count), {})


def _number(frame: Frame, mention: Mention) -> Number:
    number, unit = mention.number, frame.setting.unit
    assert number is not None
    if frame.setting.labels and frame.clause.aside and not (frame.earlier or frame.later):
        number = replace(number, value=-abs(number.value), signed=True)  # A cell such as "(7.7%)".
    if unit is None or mention.in_words or not number.is_bare:
        return number
    words = frame.clause.after[:1] + frame.setting.labels
    is_no_money = any_says(words, Cue.QUANTITY, Cue.ROWS, Cue.ORDERS, Cue.POINTS, Cue.TIMES)
    return number if unit.currency and is_no_money else with_unit(number, unit)


@dataclass(frozen=True)
class _Figure:
    frame: Frame
    mention: Mention
    number: Number
    ledger: Ledger
    lang: Language

    def judge(self) -> Finding:
        if is_obscure(self.frame) or self._has_foreign_unit():
            return UNCHECKED
        likeliest: tuple[Reading, Decimal] | None = None
        is_excused = False
        for reading in readings(self.frame, self.number, self.ledger):
            if (truth := self._truth(reading.question)) is None:
                continue
            if likeliest and self.frame.clause.bound and not _is_alike(reading, likeliest[0]):
                continue  # Some other kind of figure would meet a bound by luck.
            is_blind = reading.question.kind in _SIGNED and self._has_unknown_sign()
            verdict = self._compare(abs(truth) if is_blind else _as_written(truth, reading))
            if verdict == "verified" and reading.fair and not is_blind:
                if names_a_stranger(self.frame):
                    return Finding("unchecked", reading.question)
                return Finding(verdict, reading.question, _tidy(truth))
            is_excused = is_excused or verdict != "wrong"
            if reading.fair and not likeliest:
                likeliest = reading, truth
        if likeliest is None:
            return UNCHECKED
        reading, truth = likeliest
        if is_excused or not self._may_accuse(reading):
            return Finding("unchecked", reading.question)
        correction = self._correction(_as_written(truth, reading))
        return Finding("wrong", reading.question, _tidy(truth), correction)

    def _has_unknown_sign(self) -> bool:
        return not self.number.signed and hides_direction(self.frame)

    def _has_foreign_unit(self) -> bool:
        """Dollars in a file of euros, or a count of something unknown."""
        if self.number.currency:
            return self.ledger.sales.reading.currency not in (None, self.number.currency)
        counts_unknown = any(word.may_be_noun for word in self.frame.clause.after[:1])
        return self.number.is_bare and counts_unknown and not any_says(self.frame.close, Cue.AMOUNT)

    def _truth(self, question: Question) -> Decimal | None:
        """`Every region exceeds 100` is about the one that comes closest to failing."""
        clause = self.frame.clause
        every = quantified(clause, Cue.EVERY, Cue.NONE)
        if any_says(clause.prefix, Cue.BETWEEN):
            every = every or question.per
        if every in self.ledger.sales.rankings:
            return None
        if every and clause.bound and not any_says(self.frame.close, Cue.AVERAGE):
            values = self.ledger.by_member(replace(question, per=None), every)
            meant = [values[one] for one in question.scope.get(every, values) if one in values]
            return min(meant, key=lambda value: value * clause.bound, default=None)
        is_average = question.per and question.kind == "level"
        if any_says(clause.head, Cue.EACH) and not is_average:
            return None  # "The North and the South each made 1" is not their sum.
        return self.ledger.answer(question)

    def _compare(self, truth: Decimal) -> Verdict:
        clause, number = self.frame.clause, self.number
        words = clause.prefix if clause.bound else clause.before + clause.after[:1]
        hedged = any_says(words + self.frame.setting.labels, Cue.HEDGE)
        leeway = _LEEWAY * (2 if hedged else 1) * abs(number.value)
        gap = abs(number.value - truth)
        closeness: Verdict = (
            "verified" if gap <= leeway else "unchecked" if gap <= 2 * leeway else "wrong"
        )
        if clause.bound:
            # "Above the 420,476 of 2024" quotes a figure, where "above 400,000" sets a bound.
            is_quote = len(number.value.normalize().as_tuple().digits) > 3
            holds = (truth - number.value) * clause.bound >= 0 and not truth < 0 < number.value
            if not holds and not (is_quote and number.agrees_with(truth)):
                return "wrong"
            return closeness if hedged else "verified"
        if any_says(clause.before, Cue.NOT):
            return "unchecked"
        if self.mention.in_words:
            return closeness
        if number.agrees_with(truth):
            return "verified"
        if not number.agrees_with(truth, hedged=True):
            return "wrong"
        if hedged:  # 149,000 rounds to "about 100,000", which nobody would call right.
            return "verified" if gap <= 2 * leeway else "unchecked"
        may_be_hedged = number.precision >= 1 and any(word.unknown for word in clause.head[-1:])
        return "unchecked" if may_be_hedged else "wrong"

    def _may_accuse(self, reading: Reading) -> bool:
        question = reading.question
        is_about_rows = any_says(self.frame.said_before, Cue.ROWS) and question.measure != "rows"
        is_running = any_says(self.frame.setting.labels, Cue.RUNNING) and question.kind == "share"
        if is_about_rows or is_running or question.kind == "count":
            return False
        if is_approximate(self.frame, question.measure):
            return False
        return is_about_sales(self.frame, self.number) and not self._fits_unknown_member(reading)

    def _fits_unknown_member(self, reading: Reading) -> bool:
        """Whether an unknown word may be a member, translated or misspelt, that has this figure."""
        question = reading.question
        could_be_luck = question.members and self.number.precision * 1000 > abs(self.number.value)
        if could_be_luck or not any(word.may_be_noun for word in self.frame.close):
            return False
        return any(
            self.number.agrees_with(_as_written(value, reading))
            for column in self.ledger.short_columns
            if column not in question.scope
            for value in self.ledger.by_member(question, column).values()
        )

    def _correction(self, truth: Decimal) -> str | None:
        """None where other words would have to change too: a bound, a fraction, a direction."""
        number, text = self.number, self.mention.text
        flips = (truth < 0) != (number.value < 0)
        needs_words = flips and (not number.signed or any_says(self.frame.close, *DIRECTIONS))
        if self.mention.in_words or self.frame.clause.bound or needs_words:
            return None
        shown = abs(truth).scaleb(-number.scale)
        decimals = max(0, number.scale - number.precision.adjusted())
        if 0 < shown < 1:
            decimals = max(decimals, 1 - shown.adjusted())
        start, end = (offset - self.mention.start for offset in number.digits)
        lead = text[:start].translate(_OPPOSITE_SIGNS) if flips else text[:start]
        return lead + format_number(shown, self.lang, decimals) + text[end:]


def _as_written(truth: Decimal, reading: Reading) -> Decimal:
    return truth * reading.sign if reading.sign else abs(truth)


def _is_alike(one: Reading, other: Reading) -> bool:
    return replace(one.question, scope={}, base=None) == replace(
        other.question, scope={}, base=None
    )


def _tidy(truth: Decimal) -> Decimal:
    return min(truth, rounded(truth, 4), key=lambda value: len(str(value)))
