"""Which of the columns of numbers is the revenue."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from agentlab.analyst.reading import vocabulary as v
from agentlab.analyst.reading.arithmetic import Formula, best_fit, is_smaller, per_order
from agentlab.analyst.reading.columns import Column
from agentlab.analyst.reading.notes import listed
from agentlab.analyst.reading.numbers import named_currency, spelling_of
from agentlab.analyst.reading.products import (
    LESS_AMOUNT,
    adjusted,
    asked_formula,
    computed_amount,
    having,
    likeliest_quantities,
    possible_products,
)
from agentlab.analyst.reading.roles import Role, is_document
from agentlab.errors import UserError

_MOST_CANDIDATES = 12
_MOST_ALTERNATIVES = 3
_FIGURES = (Role.REVENUE, Role.AMOUNT, Role.QUANTITY, Role.OTHER)


@dataclass(frozen=True)
class Measure:
    amount: Formula
    quantity: Column | None = None
    check: Formula | None = None
    """What the amount equals on most rows."""
    alternatives: tuple[Formula, ...] = ()
    order: Column | None = None
    """The order's number, when the amount is given once for an order of several lines."""


def choose_measure(columns: list[Column], asked: str | None) -> Measure:
    numbers = [column for column in columns if column.holds_numbers]
    candidates = having(numbers, Role.REVENUE, Role.AMOUNT)
    order = _order_column(columns)
    if asked:
        amount = asked_formula(asked, columns)
        if wordy := next((c for c in amount.columns if not c.share(spelling_of)), None):
            raise _refusal(
                f"column {wordy.name!r} holds no numbers", candidates or numbers, columns
            )
    else:
        amount = _revenue(columns, candidates, order)
    alternatives = [Formula.of(c) for c in candidates if c not in amount.columns]
    if len(amount.columns) > 1:
        gross = [Formula("{}*{}", amount.columns[:2])] * (len(amount.columns) > 2)
        factors = sorted(amount.columns[:2], key=lambda column: column.role is not Role.QUANTITY)
        quantity = factors[0] if factors[0].role is Role.QUANTITY else None
        return Measure(amount, quantity, None, (*gross, *alternatives)[:_MOST_ALTERNATIVES])

    [column] = amount.columns
    check = None
    if column.role not in (Role.QUANTITY, Role.PRICE):
        check = best_fit(column, possible_products(numbers, column))
    quantities = [c for c in likeliest_quantities(numbers) if c is not column]
    if check and not any(factor.role is Role.UNKNOWN for factor in check.columns[1:2]):
        quantities.insert(0, check.columns[0])
    if order:
        orders, _, once = per_order(column, order)
        order = order if orders and once == orders and not check else None
    alternatives = [a for a in alternatives if a.columns[0] not in quantities]
    quantity = quantities[0] if quantities else None
    return Measure(amount, quantity, check, tuple(alternatives[:_MOST_ALTERNATIVES]), order)


def tax_note(measure: Measure, columns: list[Column]) -> str | None:
    """The key of the note that says whether the amount includes tax, if the file tells."""
    amount = measure.amount
    if amount.name in v.BEFORE_TAX:
        return "before_tax"
    numbers = [column for column in columns if column.holds_numbers]
    taxes = having(numbers, Role.TAX)
    if amount.name in v.WITH_TAX or (measure.check and set(taxes) & set(measure.check.columns)):
        return "with_tax"
    if not taxes:
        return None
    if measure.check or len(amount.columns) > 1 or amount.name in v.SUBTOTAL:
        return "tax_apart"
    [column] = amount.columns
    others = [c for c in numbers if c is not column and c not in taxes][:_MOST_CANDIDATES]
    if best_fit(column, [Formula("{}+{}", (c, tax)) for c in others for tax in taxes]):
        return "with_tax"
    totals = [Formula("{}-{}", (c, tax)) for c in others for tax in taxes]
    return "tax_apart" if best_fit(column, totals) else "tax_unknown"


def _revenue(columns: list[Column], candidates: list[Column], order: Column | None) -> Formula:
    numbers = [column for column in columns if column.holds_numbers]
    if odd := next(filter(_is_unreadable_amount, columns), None):
        cause = f"{odd.values[0]!r} in column {odd.name!r} cannot be read as an amount"
        raise _refusal(cause, candidates or [odd], columns)
    repeated = [c for c in candidates if order and _repeats(c, order, numbers)]
    own = [c for c in candidates if c not in repeated] or _unnamed_amounts(numbers)
    if 0 < len(own) <= _MOST_CANDIDATES:
        own = _narrowed(own, columns)
    if len(own) == 1:
        return Formula.of(own[0])
    if own:
        raise _refusal("several columns could be the revenue", own, columns)
    if computed := computed_amount(numbers):
        return computed
    if repeated:
        cause = f"{repeated[0].name!r} repeats each order's total on all of its lines"
        raise _refusal(cause, numbers, columns)
    figures = [c for c in numbers if c.role not in (Role.IDENTIFIER, Role.TIME)]
    raise _refusal("no column is clearly the revenue", figures or numbers, columns)


def _is_unreadable_amount(column: Column) -> bool:
    """Amounts such as "1.2k" must not hand the choice over to a lesser column."""
    if column.role not in (Role.REVENUE, Role.AMOUNT) or column.holds_numbers or column.holds_dates:
        return False
    return column.share(re.compile(r"\W*[0-9][0-9\s.,]*\D{1,6}").fullmatch) > 0.5


def _unnamed_amounts(numbers: list[Column]) -> list[Column]:
    """Columns whose header says nothing, and whose arithmetic or currency sign does."""
    unknown = having(numbers, Role.UNKNOWN, Role.PRICE)[:_MOST_CANDIDATES]
    products = [c for c in unknown if _is_product(c, numbers)]
    if len(products) == 1 or having(numbers, Role.PRICE):
        return products if len(products) == 1 else []
    return [c for c in unknown if c.notation.units or c.name in v.MONEY]


def _narrowed(candidates: list[Column], columns: list[Column]) -> list[Column]:
    """Each preference applies only if it leaves a candidate."""
    mixed_currencies = any(c.name in v.CURRENCY and c.distinct > 1 for c in columns)
    numbers = [column for column in columns if column.holds_numbers]
    preferences: list[Callable[[Column], object]] = [
        lambda c: c.name not in v.WITH_TAX,
        lambda c: not _counts_units(c, candidates, numbers),
        lambda c: not _is_less_costs(c, candidates, numbers),
        lambda c: not _has_net(c, candidates, numbers),
        lambda c: c.name not in v.GROSS,
        lambda c: c.name in v.BEFORE_TAX,
        lambda c: c.name in v.NET,
        lambda c: _is_sum_of_others(c, candidates),
        lambda c: c.role is Role.REVENUE,
        lambda c: c.name in v.SUBTOTAL,
        lambda c: c.name not in v.SETTLED,
        lambda c: mixed_currencies and (c.name in v.CONVERTED or named_currency(c.name)),
        lambda c: _is_product(c, numbers),
    ]
    for preferred in preferences:
        if len(candidates) > 1:
            candidates = list(filter(preferred, candidates)) or candidates
    first, *others = candidates
    copies = not any(is_smaller(first, c) or is_smaller(c, first) for c in others)
    return [first] if copies else candidates


def _is_product(column: Column, numbers: list[Column]) -> bool:
    formula = best_fit(column, possible_products(numbers, column))
    # Where every quantity is one, a price is its own product.
    return formula is not None and all(is_smaller(factor, column) for factor in formula.columns[:2])


def _counts_units(column: Column, candidates: list[Column], numbers: list[Column]) -> bool:
    """ "Sales" can be a number of units, which a price turns into another candidate."""
    products = [Formula("{}*{}", (column, price)) for price in having(numbers, Role.PRICE)]
    return any(best_fit(other, products) for other in candidates if other is not column)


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


def _is_sum_of_others(column: Column, candidates: list[Column]) -> bool:
    parts = tuple(other for other in candidates if other is not column)
    return len(parts) > 1 and bool(
        best_fit(column, [Formula("+".join(["{}"] * len(parts)), parts)])
    )


def _order_column(columns: list[Column]) -> Column | None:
    def is_order(column: Column) -> bool:
        numbered = column.share(lambda cell: re.fullmatch(r"#\w*[0-9]+", cell)) > 0.9
        return (is_document(column.name) or numbered) and column.distinct < column.filled

    return next((c for c in columns if is_order(c) and c.role not in _FIGURES), None)


def _repeats(column: Column, order: Column, numbers: list[Column]) -> bool:
    """The same on every line of an order, whose lines have figures of their own."""
    orders, repeated, _ = per_order(column, order)
    if not orders or repeated < orders or _is_product(column, numbers):
        return False
    lines = having(numbers, Role.PRICE, Role.QUANTITY, Role.AMOUNT, Role.REVENUE)
    named = column.name in v.DOCUMENT and column.role is Role.AMOUNT
    varied = orders > 1 and any(per_order(other, order)[1] < orders for other in lines)
    return named or varied or (orders >= 5 and column.distinct > 5)


def _refusal(cause: str, options: list[Column], columns: list[Column]) -> UserError:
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
