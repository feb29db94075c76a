"""The amounts that could be the revenue, and the reasons to set one aside for another."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, permutations, starmap
from statistics import fmean

from agentlab.data.guess.arithmetic import Amount, Identity, Numbers, pairs_of
from agentlab.data.guess.currency import currencies_of
from agentlab.data.guess.orders import Orders, names_an_order
from agentlab.data.parsing import vocabulary as v
from agentlab.data.parsing.numbers import estimate
from agentlab.data.parsing.roles import Figure
from agentlab.data.parsing.words import Terms, mentions, without

_MOST_OF_A_KIND = 3
_MOST_CANDIDATES = 10
_MOST_UNNAMED = 12


class Evidence:
    """What the sample shows of its amounts."""

    def __init__(self, numbers: Numbers, orders: Orders) -> None:
        self.numbers = numbers
        self.orders = orders
        self.table = numbers.table

    @cached_property
    def candidates(self) -> list[Amount]:
        """Columns named as amounts, those that prove to be one, and quantity times price."""
        numbers = self.numbers
        named = [a for a in numbers.having(Figure.REVENUE, Figure.AMOUNT) if a.filled]
        named = named[:_MOST_CANDIDATES]
        unnamed = numbers.having(Figure.UNKNOWN)[:_MOST_UNNAMED]
        proven = [amount for amount in unnamed if self._follows_from(amount, named)]
        proven += filter(self.is_in_footer, numbers.having(Figure.UNKNOWN, Figure.OTHER))
        if named or proven or self.products:
            prices = self.sale_prices if named and not numbers.quantities else []
            return list(dict.fromkeys([*named, *proven, *self.products, *prices]))
        return (
            [a for a, q, p in permutations(unnamed[:6], 3) if numbers.is_product(a, q, p)][:1]
            or [amount for amount in unnamed if amount.columns[0].notation.units]
            or numbers.having(Figure.REVENUE, Figure.AMOUNT)
        )

    @cached_property
    def products(self) -> list[Amount]:
        prices = [price for price in self.numbers.having(Figure.PRICE) if price.filled]
        return [
            price if self._is_line_total(price, quantity) else quantity.times(price)
            for quantity in self.numbers.quantities[:_MOST_OF_A_KIND]
            for price in prices[:_MOST_OF_A_KIND]
        ]

    @cached_property
    def sale_prices(self) -> list[Amount]:
        """Those that may be the whole sale, in a table with no quantity: not "Fuel price"."""
        prices = self.numbers.having(Figure.PRICE)
        return [price for price in prices if not without(price.name, v.SALE_PRICE, v.MONEY)]

    @cached_property
    def identities(self) -> list[Identity]:
        found = (
            self.numbers.identity(result, base)
            for result, base in permutations(self.candidates, 2)
            if result.figure
        )
        return [identity for identity in found if identity]

    def _follows_from(self, amount: Amount, named: list[Amount]) -> bool:
        """Whatever it is called, it is a quantity times a price, or an amount but for its fees."""
        numbers = self.numbers
        prices = [*named, *numbers.having(Figure.PRICE)]
        if any(numbers.is_product(amount, q, p) for q in numbers.quantities for p in prices):
            return True
        pairs = (pair for other in named for pair in ((amount, other), (other, amount)))
        return any(found and found.adjustments for found in starmap(numbers.identity, pairs))

    def between(self, result: Amount, base: Amount) -> Identity | None:
        return next((i for i in self.identities if i.result is result and i.base is base), None)

    def is_per_order(self, amount: Amount) -> bool:
        column = amount.columns[0]
        return bool(amount.figure) and (
            self.orders.gives_once(column) or self.orders.repeats(column)
        )

    def is_mostly_empty(self, amount: Amount) -> bool:
        column = amount.columns[-1]
        rows = zip(column.cells, self.numbers.counted, strict=True)
        given = sum(counts and cell in column.counts for cell, counts in rows)
        return 2 * given < self.numbers.rows and not self.is_per_order(amount)

    def is_in_footer(self, amount: Amount) -> bool:
        if not self.table.complete or amount.figure in (None, Figure.QUANTITY):
            return False
        mark = amount.columns[0].notation.proven_marks[:1] or "."
        total = sum(filter(None, amount.columns[0].estimates(mark)))
        stated = (estimate(figure, mark) for _, figure in self.stated_amounts)
        return any(value and abs(value - total) <= abs(value) / 1000 for value in stated)

    @property
    def stated_amounts(self) -> list[tuple[str, str]]:
        counts = (v.QUANTITY, v.LINE, v.MULTIPLIER, v.NOT_SALES)
        return [line for line in self.table.footer if not mentions(line[0], *counts)]

    def _is_line_total(self, price: Amount, quantity: Amount) -> bool:
        """A "price" that is a line's total rises with the quantity, and hides a few unit prices."""
        rows = [(p, q) for p, q in pairs_of(price, quantity) if q > 0]
        totals, units = {p for p, _ in rows}, {round(p / q, 2) for p, q in rows}
        if price.name in v.PER_UNIT or len(totals) < 8 or len(units) > 0.75 * len(totals):
            return False
        usual = fmean(q for _, q in rows)
        large, small = [p for p, q in rows if q > usual], [p for p, q in rows if q <= usual]
        return bool(large) and fmean(large) > 1.3 * fmean(small)


@dataclass(frozen=True)
class Objection:
    reason: str
    """Why an amount is set aside, given a `rival`."""
    holds: Callable[[Amount, Amount, Evidence], bool]


def _is_emptier(amount: Amount, rival: Amount, evidence: Evidence) -> bool:
    return 2 * amount.filled < rival.filled and not evidence.is_per_order(amount)


def _is_a_factor(amount: Amount, rival: Amount, evidence: Evidence) -> bool:
    numbers = evidence.numbers
    if not amount.figure or amount.figure is Figure.PRICE:
        return False
    if not rival.figure:  # The amount is no more than the price, under another name.
        price = numbers.of(rival.columns[1])
        return numbers.agree(amount, price.values) and not numbers.agree(amount, rival.values)
    if any(numbers.is_product(rival, amount, price) for price in numbers.having(Figure.PRICE)):
        return True
    several = (q for q in numbers.quantities if not numbers.agree(amount, amount.times(q).values))
    return evidence.between(rival, amount) is None and any(
        numbers.identity(rival, amount.times(quantity)) for quantity in several
    )


def _hides_returns(amount: Amount, rival: Amount, _: Evidence) -> bool:
    """A refund's row may keep the price as it was, and put the minus sign on its total alone."""
    returns = [a / -b for a, b in pairs_of(amount, rival) if b < 0]
    return bool(amount.figure and returns) and all(0.7 <= ratio <= 1 for ratio in returns)


def _misses_order_discounts(amount: Amount, rival: Amount, evidence: Evidence) -> bool:
    if evidence.is_per_order(amount) or not evidence.is_per_order(rival):
        return False
    discounts = evidence.numbers.having(Figure.DISCOUNT)
    return any(discount.filled and evidence.is_per_order(discount) for discount in discounts)


def _is_repeated(amount: Amount, rival: Amount, evidence: Evidence) -> bool:
    repeats = bool(amount.figure) and evidence.orders.repeats(amount.columns[0])
    return repeats and bool(rival.figure) and not evidence.is_per_order(rival)


def _mixes_currencies(amount: Amount, rival: Amount, evidence: Evidence) -> bool:
    own, other = (currencies_of(each.columns, evidence.table) for each in (amount, rival))
    converted = len(other) == 1 or (rival.name in v.CONVERTED and amount.name not in v.CONVERTED)
    return len(own) > 1 and converted


def _is_after_fees(amount: Amount, rival: Amount, evidence: Evidence) -> bool:
    if identity := evidence.between(amount, rival):
        return identity.has(Figure.FEE)
    if amount.name not in v.NET or rival.name in v.NET or rival.size <= amount.size:
        return False
    has_fees = any(fee.filled for fee in evidence.numbers.having(Figure.FEE))
    return amount.name in v.TAKE_HOME or (has_fees and amount.figure is Figure.AMOUNT)


def _holds_tax_at_times(amount: Amount, rival: Amount, evidence: Evidence) -> bool:
    """Shops quote prices with tax at home and without it abroad. The total always holds it."""
    identity = evidence.between(rival, amount)
    if not amount.figure or not identity or identity.has(Figure.TAX):
        return False
    for tax in evidence.numbers.having(Figure.TAX):
        for total, base, added in zip(rival.values, amount.values, tax.values, strict=True):
            if total and base and added and abs(base + added - total) < 0.011:
                return True
    return False


def _adds_tax_or_shipping(amount: Amount, rival: Amount, evidence: Evidence) -> bool:
    identity = evidence.between(amount, rival)
    return bool(rival.figure and identity and identity.has(Figure.TAX, Figure.SHIPPING))


def _is_before_discounts(amount: Amount, rival: Amount, evidence: Evidence) -> bool:
    identity = evidence.between(rival, amount)
    return bool(identity and identity.has(Figure.DISCOUNT, Figure.REFUND))


def _is_computed(amount: Amount, rival: Amount, evidence: Evidence) -> bool:
    """A bare price above the amount is left standing: nothing explains the difference."""
    if rival.figure in (None, Figure.PRICE):
        return False
    if amount.figure is Figure.PRICE and not evidence.products:
        return rival.size >= amount.size or (rival.whole and rival.name in v.COUNTABLE)
    return amount.figure in (None, Figure.PRICE)


def _is_a_part(amount: Amount, rival: Amount, evidence: Evidence) -> bool:
    named = [a for a in evidence.candidates if a.figure and a not in (amount, rival)]
    others = (named + evidence.numbers.having(Figure.UNKNOWN))[:_MOST_CANDIDATES]
    choices = [named, *combinations(others, 1), *combinations(others, 2)]
    return amount.size < rival.size and any(
        evidence.numbers.agree(
            rival, [sum(filter(None, row)) for row in zip(*columns, strict=True)]
        )
        for parts in choices
        if (columns := [part.values for part in (amount, *parts)])
    )


def _is_in_step(amount: Amount, rival: Amount, least: float) -> bool:
    """Row by row. A name settles nothing between amounts that are not of the same sale."""
    close = [least <= abs(a / b) <= 1 / least for a, b in pairs_of(amount, rival)]
    return sum(close) >= 0.7 * len(close)


def _named(
    loser: Terms, winner: Terms | None = None, least: float = 0.5
) -> Callable[[Amount, Amount, Evidence], bool]:
    """By the headers, provided that neither amount is under that share of the other."""

    def holds(amount: Amount, rival: Amount, _: Evidence) -> bool:
        loses = amount.name in loser and rival.name not in loser
        wins = winner is not None and rival.name in winner and amount.name not in winner
        return (loses or wins) and _is_in_step(amount, rival, least)

    return holds


def _is_a_list_price(amount: Amount, rival: Amount, evidence: Evidence) -> bool:
    return not amount.figure and _named(v.LIST_PRICE, least=0.1)(amount, rival, evidence)


def _is_of_the_order(amount: Amount, rival: Amount, _: Evidence) -> bool:
    return names_an_order(amount.columns[0]) and mentions(rival.name, v.LINE, v.PRODUCT)


def _is_a_count(amount: Amount, rival: Amount, _: Evidence) -> bool:
    plain = amount.figure is Figure.REVENUE and not amount.columns[0].notation.units
    return plain and amount.whole and 5 * amount.size < rival.size and rival.figure is Figure.AMOUNT


def _is_vaguer(amount: Amount, rival: Amount, _: Evidence) -> bool:
    is_named = rival.figure is Figure.REVENUE and _is_in_step(amount, rival, 0.5)
    return is_named and amount.figure is not Figure.REVENUE


def _misses_the_footer(amount: Amount, rival: Amount, evidence: Evidence) -> bool:
    return evidence.is_in_footer(rival) and not evidence.is_in_footer(amount)


OBJECTIONS = (
    Objection("is mostly empty", _is_emptier),
    Objection("is only a factor of {rival}", _is_a_factor),
    Objection("is positive on the returns, unlike {rival}", _hides_returns),
    Objection("is before the discounts of the whole order", _misses_order_discounts),
    Objection("repeats an order's total on each line", _is_repeated),
    Objection("is in several currencies, unlike {rival}", _mixes_currencies),
    Objection("is after fees", _is_after_fees),
    Objection("holds the tax on some rows only", _holds_tax_at_times),
    Objection("is {rival} with tax or shipping", _adds_tax_or_shipping),
    Objection("is {rival} before discounts or refunds", _is_before_discounts),
    Objection("is computed, where the file states {rival}", _is_computed),
    Objection("is about purchases", _named(v.PURCHASE, least=0.1)),
    Objection("includes tax, by its name", _named(v.WITH_TAX, v.BEFORE_TAX, least=0.7)),
    Objection("is gross, by its name", _named(v.GROSS, v.NET)),
    Objection("is a part of {rival}", _is_a_part),
    Objection("uses a list price", _is_a_list_price),
    Objection("is what was paid, not what was sold", _named(v.SETTLED, least=0.1)),
    Objection("is the order's, where {rival} is the line's", _is_of_the_order),
    Objection("is not the total at the foot of the file", _misses_the_footer),
    Objection("looks like a count", _is_a_count),
    Objection("has a vaguer name than {rival}", _is_vaguer),
)
"""Arithmetic first, since it proves what a name only suggests."""


def shortlist(evidence: Evidence) -> tuple[list[Amount], list[str]]:
    """The candidates that stand, and a sentence for each of the others."""
    standing, reasons = list(dict.fromkeys(evidence.candidates)), []
    for objection in OBJECTIONS:
        for amount in list(standing):
            rivals = (other for other in standing if other is not amount)
            if rival := next((r for r in rivals if objection.holds(amount, r, evidence)), None):
                standing.remove(amount)
                reasons.append(
                    f"{amount.name!r} {objection.reason.format(rival=repr(rival.name))}."
                )
    return standing, reasons
