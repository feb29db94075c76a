"""A written figure, and whether it states a true value."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from agentlab.figures.formatting import format_number
from agentlab.figures.numbers import Number
from agentlab.language import Language

Bound = Literal["over", "under", "about"]
Agreement = Literal["agrees", "near", "differs"]

_HEDGE_IS_TRUE_WITHIN = Decimal("0.01")
_HEDGE_IS_FALSE_BEYOND = Decimal("0.05")
_WORDS_ARE_TRUE_WITHIN = Decimal("0.1")


@dataclass(frozen=True)
class Figure:
    number: Number
    bound: Bound | None = None
    in_words: bool = False
    """Such as `a quarter`."""

    @property
    def digits(self) -> int:
        """How many are significant. The fewer, the likelier a match by chance."""
        value, precision = self.number.value, self.number.precision
        if precision == 1:
            return len(value.normalize().as_tuple().digits)
        return value.adjusted() - precision.adjusted() + 1

    def agreement(self, stated: Decimal, truth: Decimal) -> Agreement:
        """`stated` is the figure with the sign that the words give it."""
        if stated * truth < 0:
            return "differs"
        written, true = abs(stated), abs(truth)
        precision = self.number.precision
        # What the last digit that is no zero is worth: 10,000 in 340,000.
        step = max(precision, Decimal(10) ** int(written.normalize().as_tuple().exponent))
        gap = abs(written - true)
        if self.bound in ("over", "under"):
            if (true > written) != (self.bound == "over"):
                return "near" if gap * 2 <= precision and not self.in_words else "differs"
            # "Over 100" is true of a million, but is then about something else.
            is_tight = gap <= max(step, _HEDGE_IS_FALSE_BEYOND * written)
            return "agrees" if is_tight or self.in_words else "near"
        if self.in_words:
            return "agrees" if gap <= _WORDS_ARE_TRUE_WITHIN * written else "differs"
        if _is_rounded_or_cut(written, true, precision):
            return "agrees"
        if self.bound is None:
            is_round = precision >= 1 and step > precision
            return "near" if is_round and gap * 2 <= min(step, written / 20) else "differs"
        if gap * 2 <= step or gap <= _HEDGE_IS_TRUE_WITHIN * true:
            return "agrees"
        return "near" if gap <= _HEDGE_IS_FALSE_BEYOND * true else "differs"

    def corrected(self, text: str, start: int, end: int, truth: Decimal, lang: Language) -> str:
        """`text[start:end]` with the true digits, at the scale and precision written."""
        number = self.number
        scaled = abs(truth).scaleb(-number.scale)
        decimals = max(number.scale - number.precision.adjusted(), 0)
        if scaled:
            decimals = max(decimals, 1 - scaled.adjusted()) if scaled % 1 else decimals
        before = text[start : number.digits[0]]
        if number.signed:
            before = ("-" if truth < 0 else "+") + before.strip("+-−– ")
        return before + format_number(scaled, lang, decimals) + text[number.digits[1] : end]


def _is_rounded_or_cut(written: Decimal, true: Decimal, precision: Decimal) -> bool:
    return written - precision / 2 <= true < written + precision
