"""Quantity times price: the check of an amount column, or its stand-in."""

import re
from itertools import product

from agentlab.analyst.reading.notes import listed
from agentlab.analyst.reading.parsing import vocabulary as v
from agentlab.analyst.reading.parsing.roles import Role
from agentlab.analyst.reading.planning.arithmetic import Formula, grows_with, largest
from agentlab.analyst.reading.planning.columns import (
    Column,
    find_column,
    having,
    named_column,
    numeric,
)
from agentlab.errors import UserError

LESS_RATE, LESS_PERCENT, LESS_AMOUNT = "*(1-{})", "*(1-{}/100)", "-abs({})"
_ADJUSTMENTS = {
    Role.DISCOUNT: (LESS_RATE, LESS_PERCENT, LESS_AMOUNT),
    Role.TAX: ("+{}", "*(1+{}/100)", "*(1+{})"),
    Role.SHIPPING: ("+{}",),
}
_MOST_OF_A_KIND = 3
_MOST_FORMULAS = 200


def likeliest_quantities(numbers: list[Column]) -> list[Column]:
    quantities = having(numbers, Role.QUANTITY)
    plain = [column for column in quantities if column.name in v.UNITS]
    return plain or [column for column in quantities if column.name not in v.BULK] or quantities


def possible_products(numbers: list[Column], amount: Column) -> list[Formula]:
    """The ways in which an amount may follow from the other columns, simplest first."""
    others = [column for column in numbers if column is not amount]
    quantities = _first(others, Role.QUANTITY, Role.UNKNOWN, Role.REVENUE, Role.AMOUNT)
    pairs = product(quantities, _first(others, Role.PRICE, Role.UNKNOWN))
    return adjusted([Formula("{}*{}", pair) for pair in pairs if pair[0] is not pair[1]], others)


def adjusted(formulas: list[Formula], numbers: list[Column]) -> list[Formula]:
    """Each as it is, then with any of a discount, a tax and shipping."""
    for role, ways in _ADJUSTMENTS.items():
        choices = product(formulas, ways, having(numbers, role)[:2])
        formulas = formulas + [formula.then(way, column) for formula, way, column in choices]
    return sorted(formulas, key=lambda formula: len(formula.columns))[:_MOST_FORMULAS]


def computed_amount(columns: list[Column]) -> Formula | None:
    """For a file with no amount of its own. None if its quantity or its price is in doubt."""
    numbers = numeric(columns)
    quantities, prices = likeliest_quantities(numbers), having(numbers, Role.PRICE)
    for avoided in (v.LIST_PRICE, v.GROSS, v.WITH_TAX):
        prices = [price for price in prices if price.name not in avoided] or prices
    for preferred in (v.NET, v.BEFORE_TAX):
        prices = [price for price in prices if price.name in preferred] or prices
    if len(prices) != 1 or len(quantities) > 1:
        return None
    [price] = prices
    if not quantities:
        sold = any(c in v.DATE or c in v.DOCUMENT for c in price.table.headers)
        plain = not v.MONEY.removed_from(v.SALE_PRICE.removed_from(price.name))
        several = any(c.name in v.MULTIPLIER for c in having(numbers, Role.UNKNOWN, Role.OTHER))
        return Formula.of(price) if sold and plain and not several else None
    if price.name not in v.PER_UNIT and _is_line_total(price, quantities[0]):
        return Formula.of(price)
    gross = Formula("{}*{}", (quantities[0], price))
    already_net = price.name in v.NET or (
        len(having(numbers, Role.PRICE)) > 1
        and any(c.name in v.LIST_PRICE for c in having(numbers, Role.PRICE))
    )
    return gross if already_net else _less_discount(gross, columns)


def asked_formula(text: str, columns: list[Column]) -> Formula:
    """The value of `--measure`: a column, or a product as `Formula.name` writes it."""
    if "*" in text and not find_column(columns, text):
        for way in (LESS_PERCENT, LESS_RATE, LESS_AMOUNT, ""):
            template = "{}*{}" + way
            pattern = "(.+)".join(map(re.escape, template.split("{}")))
            if names := re.fullmatch(pattern, text):
                found = (named_column(columns, name, "--measure") for name in names.groups())
                return Formula(template, tuple(found))
    return Formula.of(named_column(columns, text, "--measure"))


def _is_line_total(price: Column, quantity: Column) -> bool:
    # Amazon's order reports give the line's total as "item-price".
    amazon = price.name == "item-price" and "item-tax" in price.table.headers
    return amazon or grows_with(price, quantity)


def _less_discount(gross: Formula, columns: list[Column]) -> Formula:
    """Judged on every row, since a sample can miss all of a few discounts."""
    for discount in having(columns, Role.DISCOUNT):
        if discount.holds_numbers or (discount.may_be_filled and not discount.values):
            discount.learn_from_all_rows(unread_only=False)
            if top := largest(discount, discount.table.relation):
                return _less(gross, discount, top)
    return gross


def _less(gross: Formula, discount: Column, top: float) -> Formula:
    name, notation = discount.name, discount.notation
    if (
        any(name in money for money in (v.AMOUNT, v.MONEY, v.VAGUE_AMOUNT))
        or notation.units
        or top > 100
    ):
        return gross.then(LESS_AMOUNT, discount)
    if top <= 1 and not notation.percent and not notation.whole:
        return gross.then(LESS_RATE, discount)
    if name in v.RATIO or notation.percent:
        return gross.then(LESS_PERCENT, discount)
    ways = [gross.then(LESS_PERCENT, discount), gross.then(LESS_AMOUNT, discount), gross]
    raise UserError(
        f"{discount.table.name} has no amount column, and {name!r} may be a percentage"
        " or a sum of money.",
        hint=f"Pass --measure with one of {listed(way.name for way in ways)}.",
    )


def _first(numbers: list[Column], *roles: Role) -> list[Column]:
    return [column for role in roles for column in having(numbers, role)][:_MOST_OF_A_KIND]
