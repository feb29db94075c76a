"""The discounts, refunds and tax that an amount still holds."""

from typing import Literal

from agentlab.data.guess.arithmetic import Adjustment, Amount, pairs_of
from agentlab.data.guess.candidates import Evidence
from agentlab.data.parsing import vocabulary as v
from agentlab.data.parsing.roles import Figure
from agentlab.data.parsing.words import mentions
from agentlab.data.sources.notes import note

Tax = Literal["excluded", "included", "unknown"]
Discounts = tuple[Adjustment, ...]
_MOST_DISCOUNTS = 3


def discounts_left(amount: Amount, evidence: Evidence) -> list[Discounts]:
    """Each plausible set of discounts that the amount is not yet net of. An empty one is none."""
    if proven := _still_to_apply(amount, evidence, Figure.DISCOUNT):
        return [tuple(proven)]
    stated = _stated_discounts(evidence)
    if not stated or amount.name in v.NET or _applied(amount, evidence, Figure.DISCOUNT):
        return [()]
    if amount.figure in (None, Figure.PRICE):
        prices = evidence.numbers.having(Figure.PRICE)
        below_list = any(p.name in v.LIST_PRICE and p.name not in amount.name for p in prices)
        return [()] if below_list else stated
    if amount.name in v.GROSS and amount.figure is Figure.REVENUE:
        return stated
    totals = [identity for identity in evidence.identities if identity.base is amount]
    if any(identity.has(Figure.TAX, Figure.SHIPPING) for identity in totals):
        return [()]  # The total follows from it, and no discount comes between them.
    # It may be quantity times a price that is already the discounted one.
    is_product = any(evidence.between(amount, product) for product in evidence.products)
    if is_product and not _leaves_the_profit(amount, evidence):
        return stated if mentions(amount.name, v.GROSS, v.SUBTOTAL) else [(), *stated]
    if amount.name in v.SUBTOTAL and not totals:
        return [(), *stated]
    evidence.table.notes.append(note("discount_apart", column=stated[0][0].amount.name))
    return [()]


def _stated_discounts(evidence: Evidence) -> list[Discounts]:
    """Sums of money rather than the rates that restate them. A bare 10 may be either."""
    numbers = evidence.numbers
    ways = [
        [way for way in numbers.ways(discount) if way.way != "per unit"]
        for discount in numbers.having(Figure.DISCOUNT)
        if discount.filled and discount.name not in v.SHIPPING and not _is_flag(discount)
    ]
    if sums := [first for first, *others in ways if first.is_sum and not others]:
        totals = [way for way in sums if way.amount.name in v.GRAND_TOTAL]
        return [tuple(totals[:1] or sums[:_MOST_DISCOUNTS])]
    if rates := [first for first, *_ in ways if not first.is_sum]:
        return [(rates[0],)]
    return [(way,) for way in ways[0]] if ways else []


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


def refunds_left(amount: Amount, evidence: Evidence) -> list[Adjustment]:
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


def refunded_total(amount: Amount, evidence: Evidence, taxes: list[Adjustment]) -> Amount | None:
    """What a refund is a part of, when that holds tax or shipping which the revenue does not."""
    if _still_to_apply(amount, evidence, Figure.REFUND):
        return None
    totals = (
        identity.result
        for identity in evidence.identities
        if identity.base is amount and identity.has(Figure.TAX, Figure.SHIPPING)
    )
    return next(totals, amount if taxes else None)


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
