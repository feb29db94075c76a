"""One reading of the revenue: an amount less some adjustments, as a recipe or a flag writes it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from agentlab.data.guess.arithmetic import Adjustment, Amount
from agentlab.data.guess.deductions import Tax
from agentlab.data.parsing.roles import Figure
from agentlab.data.questions import Answer
from agentlab.data.recipe import Deduction, quoted

_KINDS: dict[Figure | None, Literal["discount", "refund", "tax"]] = {
    Figure.DISCOUNT: "discount",
    Figure.REFUND: "refund",
    Figure.TAX: "tax",
}


@dataclass(frozen=True)
class Revenue:
    amount: Amount
    deducted: tuple[Adjustment, ...] = ()
    tax: Tax = "unknown"
    once_per_order: bool = False
    refunded_total: Amount | None = None
    why: str = ""

    @property
    def estimate(self) -> float:
        """On the sample."""
        total = 0.0
        for row, stated in enumerate(self.amount.values):
            value = stated or 0
            for adjustment in self.deducted if value else ():
                if _is_tax_rate(adjustment):
                    value /= 1 + adjustment.size(1, row)
                else:
                    value -= adjustment.size(value, row)
            total += value
        return total

    @property
    def answer(self) -> Answer:
        formula = self.amount.name
        for position, adjustment in enumerate(self.deducted):
            if position and not adjustment.is_sum:
                formula = f"({formula})"
            formula += _formula(adjustment)
        label = " less ".join([self.amount.name, *(each.amount.name for each in self.deducted)])
        if self.once_per_order:
            return Answer(f"{label}, once per order", measure=f"once({formula})")
        return Answer(label, measure=formula)

    def deductions(self, *, may_be_negative: bool) -> Iterator[Deduction]:
        rest = self.amount.expression
        for adjustment in self.deducted:
            kind, value = _KINDS[adjustment.figure], _expression(adjustment, rest)
            why = f"The amount is before this {kind} is taken off."
            if kind == "refund":
                out_of = self.refunded_total.expression if self.refunded_total else None
                yield Deduction(kind=kind, value=value, out_of=out_of, why=why)
                continue
            if adjustment.is_sum and may_be_negative:
                value = f"sign({self.amount.expression}) * {value}"
            yield Deduction(kind=kind, value=value, why=why)
            rest = f"({rest} - coalesce({value}, 0))"


def _is_tax_rate(adjustment: Adjustment) -> bool:
    """Such a rate applies to what is left, not to the amount that holds it."""
    return adjustment.figure is Figure.TAX and not adjustment.is_sum


def _formula(adjustment: Adjustment) -> str:
    """What follows the amount in `--measure`."""
    name = adjustment.amount.name
    if adjustment.units:
        return f"-{name}*{adjustment.units.name}"
    if adjustment.is_sum:
        return f"-abs({name})" if adjustment.amount.total < 0 else f"-{name}"
    rate = f"{name}/100" if adjustment.way == "percent" else name
    return f"/(1+{rate})" if _is_tax_rate(adjustment) else f"*(1-{rate})"


def _expression(adjustment: Adjustment, rest: str) -> str:
    """What a recipe takes off, given what earlier deductions left."""
    column = quoted(adjustment.amount.name)
    if adjustment.units:
        return f"abs({column} * {adjustment.units.expression})"
    if adjustment.is_sum:
        return f"abs({column})"
    whole = 100 if adjustment.way == "percent" else 1
    if _is_tax_rate(adjustment):
        return f"{rest} * {column} / ({whole} + {column})"
    return f"{rest} * abs({column})" + (" / 100" if whole == 100 else "")
