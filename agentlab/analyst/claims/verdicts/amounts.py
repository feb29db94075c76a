"""A figure is set against the true value of each of its readings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from agentlab.analyst.claims import periods
from agentlab.analyst.claims.claim import UNCHECKED, Finding, Judged, Verdict
from agentlab.analyst.claims.context.frames import Frame
from agentlab.analyst.claims.ledger import Ledger
from agentlab.analyst.claims.meaning import doubts
from agentlab.analyst.claims.meaning.measures import rhythms
from agentlab.analyst.claims.meaning.readings import Reading, readings
from agentlab.analyst.claims.parsing.figures import with_unit
from agentlab.analyst.claims.parsing.mentions import Mention, any_says
from agentlab.analyst.claims.questions import Question
from agentlab.analyst.claims.scope import TIME, Scope
from agentlab.analyst.claims.vocabulary import DIRECTIONS, Cue
from agentlab.config import Language
from agentlab.figures.formatting import format_number, rounded
from agentlab.figures.numbers import Number

# How far "a third" may be from the truth, and twice that with a hedge. Twice further, it is wrong.
_LEEWAY = Decimal("0.05")
_SIGNED = ("growth", "difference", "points")
_OPPOSITE_SIGNS = str.maketrans("+-−–", "-+++")


def judge_figures(frame: Frame, ledger: Ledger, lang: Language) -> Judged:
    if doubts.is_proposal(frame):
        return
    for mention, scope in zip(frame.clause.figures, _one_each(frame, ledger), strict=False):
        number = _number(frame, mention)
        finding = UNCHECKED
        if scope is not None:
            finding = _Figure(replace(frame, scope=scope), mention, number, ledger, lang).judge()
        if finding.verdict == "verified":
            yield mention, finding
        elif not doubts.may_be_target(frame, number):
            yield mention, UNCHECKED if doubts.is_unclear_advice(frame, number) else finding


def _one_each(frame: Frame, ledger: Ledger) -> Sequence[Scope | None]:
    """A list of figures goes with as many names, or else with as many quarters or months."""
    scope, count = frame.scope, len(frame.clause.figures)
    if count < 2:
        return [scope]
    grains = [*rhythms(frame.close), *map(periods.unit, scope.when)]
    series = ((TIME, ledger.units(scope, grain)) for grain in grains if grain != "span")
    for axis, items in (*scope.members.items(), (TIME, scope.when), *series):
        if len(items) == count:
            return [scope.limited(axis, item) for item in items]
    return [None] * count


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
        """Verified by any fair reading; wrong only if no reading at all comes close."""
        frame = self.frame
        if doubts.is_obscure(frame) or self._has_foreign_unit():
            return UNCHECKED
        likeliest: tuple[Reading, Decimal] | None = None
        is_excused = False
        for reading in readings(frame, self.number, self.ledger):
            question = reading.question
            if (truth := self._truth(question)) is None:
                continue
            if likeliest and frame.clause.bound and not _is_alike(question, likeliest[0].question):
                continue  # Some other kind of figure would meet a bound by luck.
            is_blind = question.kind in _SIGNED and doubts.hides_direction(frame, self.number)
            verdict = self._compare(abs(truth) if is_blind else reading.as_written(truth))
            if verdict == "verified" and reading.fair:
                if is_blind or doubts.names_a_stranger(frame):
                    return Finding("unchecked", question)
                return Finding(verdict, question, _tidy(truth))
            is_excused = is_excused or verdict != "wrong"
            if reading.fair and not likeliest:
                likeliest = reading, truth
        if likeliest is None:
            return UNCHECKED
        reading, truth = likeliest
        may_accuse = doubts.may_accuse(frame, self.number, reading.question)
        if is_excused or not may_accuse or self._fits_unknown_member(reading):
            return Finding("unchecked", reading.question)
        correction = self._correction(reading.as_written(truth))
        return Finding("wrong", reading.question, _tidy(truth), correction)

    def _has_foreign_unit(self) -> bool:
        """Dollars in a file of euros, or a count of something unknown."""
        if self.number.currency:
            return self.ledger.sales.reading.currency not in (None, self.number.currency)
        counts_unknown = any(word.may_be_noun for word in self.frame.clause.after[:1])
        return self.number.is_bare and counts_unknown and not any_says(self.frame.close, Cue.AMOUNT)

    def _truth(self, question: Question) -> Decimal | None:
        """`Every region exceeds 100` is about the one that comes closest to failing."""
        clause = self.frame.clause
        every = clause.quantified(Cue.EVERY, Cue.NONE)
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

    def _fits_unknown_member(self, reading: Reading) -> bool:
        """Whether an unknown word may be a member, translated or misspelt, that has this figure."""
        question = reading.question
        could_be_luck = question.members and self.number.precision * 1000 > abs(self.number.value)
        if could_be_luck or not any(word.may_be_noun for word in self.frame.close):
            return False
        return any(
            self.number.agrees_with(reading.as_written(value))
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


def _is_alike(one: Question, other: Question) -> bool:
    return (one.kind, one.measure, one.per) == (other.kind, other.measure, other.per)


def _tidy(truth: Decimal) -> Decimal:
    return min(truth, rounded(truth, 4), key=lambda value: len(str(value)))
