"""Which of the columns of numbers is the revenue, from their names and their arithmetic."""

import re
from collections.abc import Callable

from agentlab.analyst.reading.notes import listed
from agentlab.analyst.reading.parsing import vocabulary as v
from agentlab.analyst.reading.parsing.numbers import named_currency, spelling_of
from agentlab.analyst.reading.parsing.roles import Role
from agentlab.analyst.reading.parsing.words import words
from agentlab.analyst.reading.planning.arithmetic import Formula, best_fit, is_smaller, sizes
from agentlab.analyst.reading.planning.columns import Column, having, numeric
from agentlab.analyst.reading.planning.orders import repeats_on_lines
from agentlab.analyst.reading.planning.products import (
    LESS_AMOUNT,
    adjusted,
    computed_amount,
    possible_products,
)
from agentlab.errors import UserError

MOST_CANDIDATES = 12
_FEW_TYPING_ERRORS = 5
_SHORTEST_SERIES = 10
_NEARLY_A_NUMBER = re.compile(r"\W*[0-9][0-9\s.,]*\D{1,8}")


def amount_candidates(numbers: list[Column]) -> list[Column]:
    """Those named as amounts, and any "Goods HT" that one of them adds tax to."""
    named = having(numbers, Role.REVENUE, Role.AMOUNT)
    untaxed = [c for c in having(numbers, Role.UNKNOWN) if c.name in v.BEFORE_TAX]
    return named + [c for c in untaxed if any(_adds_tax(other, [c], numbers) for other in named)]


def find_revenue(columns: list[Column], candidates: list[Column], order: Column | None) -> Formula:
    numbers = numeric(columns)
    for column in having(columns, Role.REVENUE, Role.AMOUNT):
        _require_readable(column)
    repeated = [
        c
        for c in candidates
        if order and repeats_on_lines(c, order, columns) and not _is_product(c, numbers)
    ]
    own = [c for c in candidates if c not in repeated] or _unnamed_amounts(numbers)
    if 0 < len(own) <= MOST_CANDIDATES:
        own = _narrowed(own, columns)
    if len(own) == 1:
        if prices := _prices_of_units(own[0], numbers):
            cause = f"{own[0].name!r} may be money or a number of units"
            raise measure_refusal(cause, own + prices, columns)
        return Formula.of(own[0])
    if own:
        raise measure_refusal("several columns could be the revenue", own, columns)
    if computed := computed_amount(columns):
        return computed
    if repeated:
        cause = f"{repeated[0].name!r} repeats each order's total on all of its lines"
        raise measure_refusal(cause, numbers, columns)
    figures = [c for c in numbers if c.role not in (Role.IDENTIFIER, Role.TIME)]
    raise measure_refusal("no column is clearly the revenue", figures or numbers, columns)


def _require_readable(column: Column) -> None:
    """Amounts such as "1.2k" must neither go missing in bulk nor yield to a lesser column."""

    def is_odd(cell: str) -> bool:
        return not spelling_of(cell) and _NEARLY_A_NUMBER.fullmatch(cell) is not None

    share = column.share(is_odd)
    many = share > (0.05 if share * column.filled > _FEW_TYPING_ERRORS else 0.5)
    if many and not column.holds_dates:
        odd = next(filter(is_odd, column.values))
        raise UserError(
            f"{column.table.name}: {odd!r} in column {column.name!r} cannot be read as an amount.",
            hint="Write such amounts in full, or pass --measure COLUMN to go on without them.",
        )


def _unnamed_amounts(numbers: list[Column]) -> list[Column]:
    """Columns whose header says nothing, and whose arithmetic or currency sign does."""
    unknown = having(numbers, Role.UNKNOWN, Role.PRICE)[:MOST_CANDIDATES]
    products = [c for c in unknown if _is_product(c, numbers)]
    if len(products) == 1 or having(numbers, Role.PRICE):
        return products if len(products) == 1 else []
    return [c for c in unknown if c.notation.units or c.name in v.MONEY]


def _narrowed(candidates: list[Column], columns: list[Column]) -> list[Column]:
    """Each preference applies only if it leaves a candidate."""
    mixed_currencies = any(c.name in v.CURRENCY and c.distinct > 1 for c in columns)
    numbers = numeric(columns)
    preferences: list[Callable[[Column], object]] = [
        lambda c: c.name not in v.SETTLED or any(_has_net(o, [c], numbers) for o in candidates),
        lambda c: c.name not in v.PURCHASE or not having(candidates, Role.REVENUE),
        lambda c: c.name not in v.WITH_TAX,
        lambda c: not _numbers_the_rows(c),
        lambda c: not _counts_units(c, candidates, numbers),
        lambda c: not _is_less_costs(c, candidates, numbers),
        lambda c: not _has_net(c, candidates, numbers),
        lambda c: c.name not in v.SETTLED,
        lambda c: not _adds_tax(c, candidates, numbers),
        lambda c: c.name not in v.GROSS,
        lambda c: c.name in v.BEFORE_TAX,
        lambda c: c.name in v.NET,
        lambda c: _is_sum_of_others(c, candidates),
        lambda c: c.role is Role.REVENUE,
        lambda c: c.name in v.SUBTOTAL,
        lambda c: mixed_currencies and (c.name in v.CONVERTED or named_currency(c.name)),
        lambda c: _is_product(c, numbers),
        lambda c: c.name in v.LINE,
    ]
    for preferred in preferences:
        if len(candidates) > 1:
            candidates = list(filter(preferred, candidates)) or candidates
    return _one_of_copies(candidates, columns)


def _one_of_copies(candidates: list[Column], columns: list[Column]) -> list[Column]:
    """Columns that are equal on the sample may differ on a few discounted rows."""
    table = columns[0].table
    if len(candidates) == 1 or len(set(sizes(candidates, table.sample))) > 1:
        return candidates
    sums = sizes(candidates, table.relation)
    if len(set(sums)) == 1 or having(columns, Role.DISCOUNT):
        return [candidates[sums.index(min(sums))]]
    return candidates


def _is_product(column: Column, numbers: list[Column]) -> bool:
    formula = best_fit(column, possible_products(numbers, column))
    # Where every quantity is one, a price is its own product.
    return formula is not None and is_smaller(formula.columns[1], column)


def _is_countable(column: Column) -> bool:
    bare = words(column.name) in (("sale",), ("vente",))
    return bare and column.notation.whole and not column.notation.units


def _numbers_the_rows(column: Column) -> bool:
    """A column called "Sale" can be each sale's number."""
    serials = [int(cell) for cell in column.values if re.fullmatch("[0-9]{1,18}", cell)]
    unique = column.distinct == column.filled and len(serials) >= _SHORTEST_SERIES
    return _is_countable(column) and unique and max(serials) - min(serials) < 2 * column.filled


def _prices_of_units(column: Column, numbers: list[Column]) -> list[Column]:
    """The prices that exceed whole "Sales", in a file with no other quantity."""
    if not _is_countable(column) or having(numbers, Role.QUANTITY):
        return []
    return [price for price in having(numbers, Role.PRICE) if is_smaller(column, price)]


def _counts_units(column: Column, candidates: list[Column], numbers: list[Column]) -> bool:
    """A column called "Sales" can be a count, which a price turns into another candidate."""
    others = [other for other in candidates if other is not column]
    if _is_countable(column) and any(is_smaller(column, other, times=3) for other in others):
        return True
    products = [Formula("{}*{}", (column, price)) for price in having(numbers, Role.PRICE)]
    return any(best_fit(other, products) for other in others)


def _is_less_costs(column: Column, candidates: list[Column], numbers: list[Column]) -> bool:
    """A "Net" that is net of fees or costs is no revenue."""
    costs = [c for c in having(numbers, Role.COST) if c.filled]
    larger = [other for other in candidates if is_smaller(column, other)] if costs else []
    ways = [Formula("{}" + LESS_AMOUNT, (other, cost)) for other in larger for cost in costs]
    return best_fit(column, ways) is not None


def _has_net(column: Column, candidates: list[Column], numbers: list[Column]) -> bool:
    """Another candidate is this one less a discount, whether or not it adds tax and shipping."""
    discounts = having(numbers, Role.DISCOUNT)
    ways = adjusted([Formula.of(column)], numbers) if discounts else []
    fits = (best_fit(other, ways) for other in candidates if other is not column)
    return any(fit and not set(fit.columns).isdisjoint(discounts) for fit in fits)


def _adds_tax(column: Column, candidates: list[Column], numbers: list[Column]) -> bool:
    """It is another candidate plus tax, and perhaps shipping."""
    taxes = having(numbers, Role.TAX)
    others = [Formula.of(other) for other in candidates if other is not column and taxes]
    fit = best_fit(column, adjusted(others, having(numbers, Role.TAX, Role.SHIPPING)))
    return fit is not None and not set(fit.columns).isdisjoint(taxes)


def _is_sum_of_others(column: Column, candidates: list[Column]) -> bool:
    parts = tuple(other for other in candidates if other is not column)
    return len(parts) > 1 and best_fit(column, [Formula.sum_of(parts)]) is not None


def measure_refusal(cause: str, options: list[Column], columns: list[Column]) -> UserError:
    name = columns[0].table.name
    if not options:
        return UserError(
            f"{name} has no column of numbers among {listed(c.name for c in columns)}.",
            hint="Check the export: --measure needs a column of amounts.",
        )
    return UserError(
        f"{name}: {cause}. Candidates: {listed(column.name for column in options)}.",
        hint="Pass --measure COLUMN, or --measure 'QUANTITY*PRICE'.",
    )
