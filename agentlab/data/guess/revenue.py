"""The revenue: one amount, less the discounts, refunds and tax that it is shown to still hold."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from agentlab.data.cells.decimal_marks import require_readable
from agentlab.data.guess.arithmetic import Adjustment, Amount, pairs_of
from agentlab.data.guess.candidates import Evidence, shortlist
from agentlab.data.parsing import vocabulary as v
from agentlab.data.parsing.numbers import estimate
from agentlab.data.parsing.roles import SPAN, Figure
from agentlab.data.parsing.words import mentions, without, words
from agentlab.data.questions import MOST_CANDIDATES, Answer, Doubt, listed
from agentlab.data.recipe import Deduction, quoted
from agentlab.data.sources.notes import note

Tax = Literal["excluded", "included", "unknown"]

TWIN_GAP = 0.01
"""Readings this close are not worth a question."""


class NoRevenue(Doubt):
    """No column looks like the revenue. The table may well be about something else."""


@dataclass(frozen=True)
class Revenue:
    amount: Amount
    deducted: tuple[Adjustment, ...] = ()
    tax: Tax = "unknown"
    once_per_order: bool = False
    why: str = ""

    @property
    def estimate(self) -> float:
        total = 0.0
        for row, value in enumerate(self.amount.values):
            for adjustment in self.deducted if value else ():
                value = (value or 0) - _taken(adjustment, value or 0, row)
            total += value or 0
        return total

    @property
    def answer(self) -> Answer:
        """The same reading, as `--measure` takes it."""
        formula = self.amount.name
        for adjustment in self.deducted:
            formula = _FORMULAS[adjustment.way, adjustment.figure is Figure.TAX].format(
                formula if "-abs" not in formula or adjustment.way in _SUMS else f"({formula})",
                adjustment.amount.name,
                adjustment.units and adjustment.units.name,
            )
        label = " less ".join([self.amount.name, *(a.amount.name for a in self.deducted)])
        if self.once_per_order:
            return Answer(f"{label}, once per order", measure=f"once({formula})")
        return Answer(label, measure=formula)

    def deductions(self) -> Iterator[Deduction]:
        rest = self.amount.expression
        has_returns = any(value and value < 0 for value in self.amount.values)
        for adjustment in self.deducted:
            is_tax = adjustment.figure is Figure.TAX
            value = _DEDUCTIONS[adjustment.way, is_tax].format(
                rest,
                quoted(adjustment.amount.name),
                adjustment.units and adjustment.units.expression,
            )
            if adjustment.way in _SUMS and has_returns and adjustment.figure is not Figure.REFUND:
                value = f"sign({self.amount.expression}) * {value}"
            kind = _KINDS[adjustment.figure]
            yield Deduction(
                kind=kind, value=value, why=f"The amount is before this {kind} is taken off."
            )
            rest = f"({rest} - coalesce({value}, 0))"


_LEADS = {None: "Quantity times price.", Figure.PRICE: "Each row is one sale at this price."}
_ABRIDGED = re.compile(r"(?i)[0-9] ?(k|m|mn|mio|b|bn)\b")
_SUMS = ("amount", "per unit")
_KINDS: dict[Figure | None, Literal["discount", "refund", "tax"]] = {
    Figure.DISCOUNT: "discount",
    Figure.REFUND: "refund",
    Figure.TAX: "tax",
}
_FORMULAS = {
    ("amount", False): "{0}-abs({1})",
    ("amount", True): "{0}-abs({1})",
    ("per unit", False): "{0}-abs({1}*{2})",
    ("fraction", False): "{0}*(1-{1})",
    ("percent", False): "{0}*(1-{1}/100)",
    ("fraction", True): "{0}/(1+{1})",
    ("percent", True): "{0}/(1+{1}/100)",
}
_DEDUCTIONS = {
    ("amount", False): "abs({1})",
    ("amount", True): "abs({1})",
    ("per unit", False): "abs({1} * {2})",
    ("fraction", False): "{0} * abs({1})",
    ("percent", False): "{0} * abs({1}) / 100",
    ("fraction", True): "{0} * {1} / (1 + {1})",
    ("percent", True): "{0} * {1} / (100 + {1})",
}
"""By the way in which a column gives it, and by whether it is a tax that the amount holds."""


def _taken(adjustment: Adjustment, value: float, row: int) -> float:
    if adjustment.figure is Figure.TAX and adjustment.way not in _SUMS:
        return value - value / (1 + adjustment.size(1, row))
    return adjustment.size(value, row)


def choose_revenue(evidence: Evidence) -> Revenue:
    """Raises a doubt if the plausible readings are more than `TWIN_GAP` apart."""
    for column in evidence.table.columns:
        if column.figure in (Figure.REVENUE, Figure.AMOUNT) and column.share(_ABRIDGED.search):
            require_readable(column, evidence.table)
    standing, reasons = shortlist(evidence)
    name = evidence.table.name
    standing = standing or [_price_alone(evidence)]
    readings = [reading for amount in standing for reading in _readings(amount, evidence)]
    first, answers = readings[0], [reading.answer for reading in readings]
    if all(map(evidence.is_mostly_empty, standing)):
        raise Doubt(f"{name}: {first.amount.name!r} is empty on most rows.", answers)
    for other in readings[1:]:
        apart = abs(other.estimate - first.estimate) > TWIN_GAP * abs(first.estimate)
        if apart or other.once_per_order != first.once_per_order:
            raise Doubt(f"{name} has several amounts that could be the revenue.", answers)
    _check_footer(first.amount, evidence)
    lead = _LEADS.get(first.amount.figure, "The file's own amount.")
    why = " ".join([lead, *reasons])
    return Revenue(first.amount, first.deducted, first.tax, first.once_per_order, why)


def _readings(amount: Amount, evidence: Evidence) -> Iterator[Revenue]:
    numbers, column = evidence.numbers, amount.columns[0]
    tax, taxes = tax_of(amount, evidence)
    per_order = [evidence.is_per_order(amount)]
    orders = evidence.orders
    if per_order[0] and orders.repeats(column) and not orders.surely_repeats(column):
        per_order.append(False)
    for once in per_order:
        for discounts in _discounts(amount, evidence):
            deducted = (*discounts, *_refunds(amount, evidence), *taxes)
            yield Revenue(amount, deducted, "excluded" if taxes else tax, once)
    countable = SPAN in amount.name or not without(amount.name, v.COUNTABLE, v.VAGUE_AMOUNT)
    bare = amount.whole and not column.notation.units and amount.figure is Figure.REVENUE
    if countable and bare and not numbers.quantities:
        for price in numbers.having(Figure.PRICE)[:1]:
            yield Revenue(amount.times(price))


def _applied(amount: Amount, evidence: Evidence, figure: Figure) -> list[Adjustment]:
    """Those that lead to this amount from another."""
    identities = (identity for identity in evidence.identities if identity.result is amount)
    return _of_figure([identity.adjustments for identity in identities], figure)


def _still_to_apply(amount: Amount, evidence: Evidence, figure: Figure) -> list[Adjustment]:
    """Those that lead from this amount to another."""
    identities = (identity for identity in evidence.identities if identity.base is amount)
    return _of_figure([identity.adjustments for identity in identities], figure)


def _of_figure(sets: list[tuple[Adjustment, ...]], figure: Figure) -> list[Adjustment]:
    own = ([each for each in adjustments if each.figure is figure] for adjustments in sets)
    return max(own, key=len, default=[])


def _discounts(amount: Amount, evidence: Evidence) -> list[tuple[Adjustment, ...]]:
    """Each plausible set of discounts that the amount is not yet net of."""
    numbers = evidence.numbers
    if proven := _still_to_apply(amount, evidence, Figure.DISCOUNT):
        return [tuple(proven)]
    columns = [
        discount
        for discount in numbers.having(Figure.DISCOUNT)
        if discount.filled and discount.name not in v.SHIPPING and not _is_flag(discount)
    ]
    if not columns or amount.name in v.NET or _applied(amount, evidence, Figure.DISCOUNT):
        return [()]
    sums = [d for d in columns if len({way.way in _SUMS for way in numbers.ways(d)}) == 1]
    ways = numbers.ways((sums or columns)[0])
    # A bare "Discount" of 10 may be a sum or a percentage.
    ways = [way for way in ways if way.way != "per unit"] if ways[0].way == "amount" else ways[:1]
    deducted: list[tuple[Adjustment, ...]] = [(way,) for way in ways]
    if amount.figure in (None, Figure.PRICE):
        prices = numbers.having(Figure.PRICE)
        below_list = any(p.name in v.LIST_PRICE and p.name not in amount.name for p in prices)
        return [()] if below_list else deducted
    if amount.name in v.GROSS and amount.figure is Figure.REVENUE:
        return deducted
    totals = [identity for identity in evidence.identities if identity.base is amount]
    if any(identity.has(Figure.TAX, Figure.SHIPPING) for identity in totals):
        return [()]  # The total follows from it, and no discount comes between them.
    if amount.name in v.SUBTOTAL and not totals:
        return [(), *deducted]
    # The amount is quantity times price, but that price may be the discounted one.
    is_product = any(evidence.between(amount, product) for product in evidence.products)
    if is_product and not _leaves_the_profit(amount, evidence):
        return deducted if mentions(amount.name, v.GROSS, v.SUBTOTAL) else [(), *deducted]
    evidence.table.notes.append(note("discount_apart", column=columns[0].name))
    return [()]


def _is_flag(amount: Amount) -> bool:
    return set(amount.values) <= {None, 0, 1}


def _leaves_the_profit(amount: Amount, evidence: Evidence) -> bool:
    """Then the file itself takes the amount for its revenue."""
    numbers = evidence.numbers
    costs = numbers.having(Figure.COST)
    costs += [cost.times(quantity) for cost in costs for quantity in numbers.quantities]
    return any(
        numbers.agree(
            amount, [(p or 0) + (c or 0) for p, c in zip(profit.values, cost.values, strict=True)]
        )
        for profit in numbers.having(Figure.PROFIT)
        for cost in costs
    )


def _refunds(amount: Amount, evidence: Evidence) -> list[Adjustment]:
    if proven := _still_to_apply(amount, evidence, Figure.REFUND):
        return proven
    if amount.name in v.NET or _applied(amount, evidence, Figure.REFUND):
        return []
    others = (v.QUANTITY, v.RATIO, v.TAX, v.SHIPPING, v.FEE, v.MULTIPLIER)
    refunds = [
        refund
        for refund in evidence.numbers.having(Figure.REFUND)
        if not mentions(refund.name, *others) and not _is_flag(refund)
        if not refund.whole or mentions(refund.name, v.AMOUNT, v.VAGUE_AMOUNT, v.REFUNDED)
    ]
    refunds.sort(key=lambda refund: (refund.name in v.CONVERTED) != (amount.name in v.CONVERTED))
    return [Adjustment(refund, "amount") for refund in refunds[:1]]


def tax_of(amount: Amount, evidence: Evidence) -> tuple[Tax, list[Adjustment]]:
    """Whether the amount holds tax, and the columns that would take it out."""
    numbers = evidence.numbers
    said = " ".join([amount.name, *(tag for c in amount.columns for tag in c.notation.tags)])
    if proven := _applied(amount, evidence, Figure.TAX):
        return "included", proven
    if said in v.BEFORE_TAX or _still_to_apply(amount, evidence, Figure.TAX):
        return "excluded", []
    columns = [t for t in numbers.having(Figure.TAX) if t.filled and not mentions(t.name, v.FEE)]
    ways = [numbers.ways(tax)[0] for tax in columns if not _is_flag(tax)]
    sums = [way for way in ways if way.way == "amount" and not _is_a_rate(way.amount, amount)]
    totals = [way for way in sums if way.amount.name in v.VAGUE_AMOUNT]
    rates = [
        way if way.way != "amount" else Adjustment(way.amount, "percent")
        for way in ways
        if way not in sums
    ]
    taxes = totals[:1] or sums or rates[:1]
    if said in v.WITH_TAX:
        return "included", taxes
    if not sums:
        return "unknown", []
    inside, outside = (_share_at_round_rates(taxes, amount, inside) for inside in (True, False))
    if inside > max(0.5, outside + 0.2):
        return "included", taxes
    if outside > max(0.5, inside + 0.2):
        return "excluded", []
    is_total = v.GRAND_TOTAL.spell(v.MONEY.removed_from(amount.name))
    is_product = any(evidence.between(amount, product) for product in evidence.products)
    return ("included", taxes) if is_total and not is_product else ("unknown", [])


def _is_a_rate(tax: Amount, amount: Amount) -> bool:
    """A column "VAT" that holds 20 whatever the amount."""
    rows = list(pairs_of(tax, amount))
    few = len({rate for rate, _ in rows})
    return tax.largest <= 30 and few <= 5 and len({value for _, value in rows}) > 3 * few


def _share_at_round_rates(taxes: list[Adjustment], amount: Amount, inside: bool) -> float:
    """Legal rates are halves of a percent. Rounding to the cent blurs those of small amounts."""
    fits = []
    for row, value in enumerate(amount.values[:2000]):
        if value and (tax := abs(sum(each.size(value, row) for each in taxes))):
            base = abs(value) - tax if inside else abs(value)
            rate = round(200 * tax / base) / 200 if base > 0 else 0
            fits.append(0 < rate <= 0.28 and abs(base * rate - tax) <= 0.0075)
    return sum(fits) / len(fits) if len(fits) > 1 else 0


def _price_alone(evidence: Evidence) -> Amount:
    """With no quantity, a dated or numbered row is one sale at its price."""
    numbers, table = evidence.numbers, evidence.table
    prices = [price for price in evidence.sale_prices if price.name in v.NET]
    prices = prices or evidence.sale_prices
    unnamed = numbers.having(Figure.UNKNOWN)
    factors = [a for a in unnamed + numbers.having(Figure.OTHER) if a.name in v.MULTIPLIER]
    is_sale = any(c.holds_dates or mentions(c.name, v.DATE, v.DOCUMENT) for c in table.columns)
    if len(prices) == 1 and is_sale and not factors:
        return prices[0]
    prices = prices or numbers.having(Figure.PRICE)
    products = [factor.times(price) for factor in factors for price in prices]
    if len(products) == 1 and set(words(factors[0].name)) & set(words(prices[0].name)):
        return products[0]  # The count and the price of the same thing.
    is_ledger = any(amount.name in v.DEBIT for amount in unnamed)
    options = [] if is_ledger else [*products, *prices, *unnamed, *numbers.quantities]
    answers = [Revenue(amount).answer for amount in options]
    if options == unnamed and 1 < len(unnamed) < MOST_CANDIDATES:
        answers.append(Answer("their sum", measure="+".join(amount.name for amount in unnamed)))
    raise NoRevenue(
        f"{table.name}: no column is clearly the revenue, among {listed(table.headers)}.",
        answers,
    )


def _check_footer(amount: Amount, evidence: Evidence) -> None:
    table = evidence.table
    if not evidence.stated_amounts or not table.complete:
        return
    if explained := [other for other in evidence.numbers.all if evidence.is_in_footer(other)]:
        table.notes.append(note("footer_agrees", column=explained[0].name))
        return
    mark = amount.columns[-1].notation.proven_marks[:1] or "."
    stated = estimate(evidence.stated_amounts[0][1], mark) or 0
    if abs(stated - amount.total) > abs(stated) / 1000:
        figures = {"stated": Decimal(stated), "amount": Decimal(amount.total)}
        table.warnings.append(note("total_differs", column=amount.name, **figures))
