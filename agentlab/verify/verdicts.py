"""Set a figure against the answers to the questions that it may stand for."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal

from agentlab.data.query import ROWS, unit_of
from agentlab.verify.answers import Answers
from agentlab.verify.claim import Claim
from agentlab.verify.doubts import may_be_narrowed, refuse_unclear_words
from agentlab.verify.figures import Agreement, Figure
from agentlab.verify.frames import Frame
from agentlab.verify.kinds import find_kinds
from agentlab.verify.mentions import Mention
from agentlab.verify.naming import find_naming
from agentlab.verify.quantities import column_of
from agentlab.verify.questions import Fit, NotUnderstood, Option, Quantity, Question
from agentlab.verify.readings import Reader
from agentlab.verify.slips import near_questions
from agentlab.verify.wording import describe

# With fewer, a figure matches one of many readings by chance.
_TELLING_DIGITS = 3
# Distances are the gap over the sum: 0.025 is a gap of about 5 %.
_FAR = Decimal("0.99")
_WITHIN_A_CLEANING = Decimal("0.025")


@dataclass(frozen=True)
class Judgement:
    claim: Claim
    if_confirmed: Claim | None = None
    """The accusation that stands once a neighbouring figure has confirmed the same reading."""


def blank_claim(frame: Frame, mention: Mention) -> Claim:
    passage = frame.passage
    start, end = passage.span(mention.start, mention.end)
    sentence = " | ".join(passage.row) or passage.text
    return Claim(passage.line_at(mention.start), mention.text, start, end, sentence)


def judge_figure(
    frame: Frame, mention: Mention, answers: Answers, *, was_cleaned: bool
) -> Judgement:
    assert mention.figure
    claim, number = blank_claim(frame, mention), mention.figure.number
    currency = answers.dataset.currency
    try:
        if currency and number.currency and not _is_the_same_money(number.currency, currency):
            raise NotUnderstood(f"the data is in {currency}")
        refuse_unclear_words(frame)
        naming = find_naming(frame, number)
        kinds = find_kinds(frame, naming, mention)
        options = Reader(frame, naming, answers).questions(kinds, number)
    except NotUnderstood as reason:
        return Judgement(replace(claim, reason=str(reason)))
    trial = _Trial(frame, mention, mention.figure, answers, claim, was_cleaned)
    return trial.judge(options, may_accuse=not may_be_narrowed(frame, naming))


def _is_the_same_money(written: str, of_the_data: str) -> bool:
    """A bare `$` is also the sign of the Canadian and the Australian dollar."""
    return written == of_the_data or (written == "USD" and of_the_data.endswith("D"))


@dataclass(frozen=True)
class _Trial:
    frame: Frame
    mention: Mention
    figure: Figure
    answers: Answers
    claim: Claim
    was_cleaned: bool
    """The report says that it left rows out, which may explain a small gap."""

    def judge(self, options: list[Option[Question]], *, may_accuse: bool) -> Judgement:
        mismatches: list[tuple[Option[Question], Decimal]] = []
        spared: Claim | None = None
        is_telling = self.figure.digits >= _TELLING_DIGITS and self.figure.bound is None
        for option in options:
            if option.fit is Fit.STRAINED and (spared or not mismatches):
                break
            question = option.value
            for truth in self._truths(question):
                agreement = self.figure.agreement(self._stated(question, truth), truth)
                is_exact = truth == self.figure.number.value and not self.figure.bound
                is_fair = option.fit is Fit.PLAIN or (option.fit and (is_telling or is_exact))
                if agreement == "agrees" and is_fair:
                    verified = replace(self.claim, verdict="verified", expected=truth)
                    return Judgement(replace(verified, question=question))
                if agreement == "differs" and option.fit is not Fit.STRAINED:
                    mismatches.append((option, truth))
                elif self._spares(option.fit, agreement):
                    reason = f"it may stand for the {describe(question)}"
                    spared = spared or replace(self.claim, reason=reason)
        if spared or not mismatches:
            return Judgement(spared or replace(self.claim, reason="the data does not give it"))
        best, truth = min(mismatches, key=lambda each: (-each[0].fit, self._distance(each[1])))
        if self._is_in_one_row(best.value):
            return Judgement(replace(self.claim, reason="it may be the figure of a single row"))
        accusation = self._accusation(best.value, truth)
        # A bare 0.45 beside a total of millions is some other number.
        is_comparable = not self.figure.number.is_bare or self._distance(truth) < _FAR
        nearest = min(self._distance(value) for _, value in mismatches)
        if self.was_cleaned and nearest < _WITHIN_A_CLEANING:
            reason = f"it is close to the {describe(best.value)}, and the report cleaned its data"
            return Judgement(replace(self.claim, reason=reason), accusation)
        if may_accuse and is_comparable and best.fit is Fit.PLAIN:
            return Judgement(accusation)
        reason = f"it is not the {describe(best.value)}, but the words may mean something else"
        return Judgement(replace(self.claim, reason=reason), accusation)

    def _spares(self, fit: Fit, agreement: Agreement) -> bool:
        if fit is Fit.PLAIN:
            return agreement != "differs"
        return agreement == "agrees" and not self.figure.in_words

    def _truths(self, question: Question) -> Iterator[Decimal]:
        truth, number = self.answers.answer(question), self.figure.number
        if truth is None:
            return
        unit = unit_of(self.answers.dataset, question.quantity.measure)
        if number.currency and unit in ("count", "percent"):
            return
        if question.kind != "level" or not number.is_percent or unit == "percent":
            yield truth
        elif unit == "number":  # A column of rates holds percentages, or fractions.
            yield 100 * truth if abs(truth) <= 1 else truth

    def _stated(self, question: Question, truth: Decimal) -> Decimal:
        """The figure with the sign that its words give it."""
        number, own = self.figure.number, self.frame.own
        if number.signed:
            return number.value
        if question.kind == "level":
            return -number.value if own.has("loss") and truth < 0 else number.value
        if question.kind in ("share", "ratio"):
            return number.value
        for words in (own, *self.frame.earlier[:2]):
            if words.has("fall", "less", "rise", "more"):
                return -number.value if words.has("fall", "less") else number.value
        return number.value.copy_sign(truth) if own.has("gap") else number.value

    def _distance(self, truth: Decimal) -> Decimal:
        written = abs(self.figure.number.value)
        return abs(written - abs(truth)) / (written + abs(truth) or 1)

    def _is_in_one_row(self, question: Question) -> bool:
        """A table may list rows, and not totals."""
        column = column_of(question.quantity.measure, self.answers.dataset)
        if question.kind != "level" or column is None or self.figure.digits < _TELLING_DIGITS:
            return False
        one_row = question.scope.with_members({column: (str(self.figure.number.value),)})
        is_a_total = self.frame.own.has("total", "mean", "median")
        return not is_a_total and self.answers.level(Quantity(ROWS), one_row) is not None

    def _accusation(self, question: Question, truth: Decimal) -> Claim:
        figure, mention = self.figure, self.mention
        words_fit = figure.number.signed or self._stated(question, truth) * truth >= 0
        correction = None
        if words_fit and not figure.in_words and figure.bound in (None, "about"):
            text = self.frame.passage.text
            correction = figure.corrected(text, mention.start, mention.end, truth, self.frame.lang)
        wrong = replace(self.claim, verdict="wrong", expected=truth, correction=correction)
        return replace(wrong, question=question)


def probable_slip(figure: Figure, question: Question, answers: Answers) -> str | None:
    if figure.digits < _TELLING_DIGITS or figure.bound:
        return None
    for near, slip in near_questions(question, answers):
        truth = answers.answer(near)
        if truth and figure.agreement(abs(figure.number.value), abs(truth)) == "agrees":
            return slip
    return None
