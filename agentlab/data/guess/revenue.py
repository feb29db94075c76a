"""Which reading is the revenue. Plausible ones that differ are a question."""

import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal

from agentlab.data.cells.decimal_marks import require_readable
from agentlab.data.guess.arithmetic import Amount
from agentlab.data.guess.candidates import Evidence, shortlist
from agentlab.data.guess.deductions import discounts_left, refunded_total, refunds_left, tax_of
from agentlab.data.guess.readings import Revenue
from agentlab.data.parsing import vocabulary as v
from agentlab.data.parsing.numbers import estimate
from agentlab.data.parsing.roles import SPAN, Figure
from agentlab.data.parsing.words import mentions, without, words
from agentlab.data.questions import MOST_CANDIDATES, Answer, Doubt, listed
from agentlab.data.sources.notes import note

TWIN_GAP = 0.01
"""Readings this close are not worth a question."""
_LEADS = {None: "Quantity times price.", Figure.PRICE: "Each row is one sale at this price."}
_ABRIDGED = re.compile(r"(?i)[0-9] ?(k|m|mn|mio|b|bn)\b")


class NoRevenue(Doubt):
    """No column looks like the revenue. The table may well be about something else."""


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
    if dwarfing := _dwarfing(first.amount, evidence):
        raise Doubt(
            f"{name}: {first.amount.name!r} is zero on most rows, unlike other columns.",
            [*(Revenue(amount).answer for amount in dwarfing), *answers],
        )
    for other in readings[1:]:
        apart = abs(other.estimate - first.estimate) > TWIN_GAP * abs(first.estimate)
        if apart or other.once_per_order != first.once_per_order:
            raise Doubt(f"{name} has several amounts that could be the revenue.", answers)
    _check_footer(first.amount, evidence)
    lead = _LEADS.get(first.amount.figure, "The file's own amount.")
    return replace(first, why=" ".join([lead, *reasons]))


def _dwarfing(amount: Amount, evidence: Evidence) -> list[Amount]:
    """Unnamed sums of money beside a vaguely named amount that is mostly zero."""
    numbers = evidence.numbers
    if amount.figure is not Figure.AMOUNT or evidence.is_per_order(amount):
        return []
    return [
        other
        for other in numbers.having(Figure.UNKNOWN)
        if other.filled > 2 * amount.filled and other.size > amount.size and not other.whole
    ]


def _readings(amount: Amount, evidence: Evidence) -> Iterator[Revenue]:
    numbers, orders, column = evidence.numbers, evidence.orders, amount.columns[0]
    tax, taxes = tax_of(amount, evidence)
    per_order = [evidence.is_per_order(amount)]
    if per_order[0] and orders.repeats(column) and not orders.surely_repeats(column):
        per_order.append(False)
    for once in per_order:
        for discounts in discounts_left(amount, evidence):
            yield Revenue(
                amount,
                deducted=(*discounts, *taxes, *refunds_left(amount, evidence)),
                tax="excluded" if taxes else tax,
                once_per_order=once,
                refunded_total=refunded_total(amount, evidence, taxes),
            )
    countable = SPAN in amount.name or not without(amount.name, v.COUNTABLE, v.VAGUE_AMOUNT)
    bare = amount.whole and not column.notation.units and amount.figure is Figure.REVENUE
    if countable and bare and not numbers.quantities:
        for price in numbers.having(Figure.PRICE)[:1]:
            yield Revenue(amount.times(price))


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
