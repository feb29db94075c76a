"""Quantity times price: the check of an amount column, or its stand-in."""

import re
from itertools import product

from agentlab.analyst.reading import vocabulary as v
from agentlab.analyst.reading.arithmetic import Formula, grows_with, largest
from agentlab.analyst.reading.columns import Column, find_column, named_column
from agentlab.analyst.reading.notes import listed
from agentlab.analyst.reading.roles import Role
from agentlab.errors import UserError

LESS_RATE, LESS_PERCENT, LESS_AMOUNT = "*(1-{})", "*(1-{}/100)", "-abs({})"
_PLUS_TAX = ("+{}", "*(1+{}/100)", "*(1+{})")
_MOST_OF_A_KIND = 3
_MOST_FORMULAS = 200


def having(numbers: list[Column], *roles: Role) -> list[Column]:
    return [column for column in numbers if column.role in roles]


def possible_products(numbers: list[Column], amount: Column) -> list[Formula]:
    """The ways in which an amount may follow from the other columns, simplest first."""

    def some(*roles: Role) -> list[Column]:
        found = [c for role in roles for c in having(numbers, role) if c is not amount]
        return found[:_MOST_OF_A_KIND]

    quantities = some(Role.QUANTITY, Role.UNKNOWN, Role.REVENUE, Role.AMOUNT)
    pairs = product(quantities, some(Role.PRICE, Role.UNKNOWN))
    gross = [Formula("{}*{}", pair) for pair in pairs if pair[0] is not pair[1]]
    ways = product(gross, (LESS_RATE, LESS_PERCENT, LESS_AMOUNT), some(Role.DISCOUNT))
    net = gross + [formula.then(way, discount) for formula, way, discount in ways]
    taxes = product(net, _PLUS_TAX, some(Role.TAX)[:2])
    taxed = [formula.then(way, tax) for formula, way, tax in taxes]
    shipping = some(Role.SHIPPING)[:1]
    shipped = [formula.then("+{}", column) for formula, column in product(net + taxed, shipping)]
    return (net + taxed + shipped)[:_MOST_FORMULAS]


def computed_amount(numbers: list[Column]) -> Formula | None:
    """For a file with no amount of its own. None if its quantity or its price is in doubt."""
    quantities, prices = having(numbers, Role.QUANTITY), having(numbers, Role.PRICE)
    for preferred in (
        lambda name: name not in v.LIST_PRICE and name not in v.GROSS,
        lambda name: name not in v.WITH_TAX,
        lambda name: name in v.NET,
        lambda name: name in v.BEFORE_TAX,
    ):
        prices = [price for price in prices if preferred(price.name)] or prices
    if len(prices) != 1 or len(quantities) > 1:
        return None
    [price] = prices
    if not quantities:
        sold = any(c in v.DATE or c in v.DOCUMENT for c in price.table.headers)
        plain = not v.MONEY.removed_from(v.SALE_PRICE.removed_from(price.name))
        return Formula.of(price) if sold and plain else None
    if price.name not in v.PER_UNIT and _is_line_total(price, quantities[0]):
        return Formula.of(price)
    gross = Formula("{}*{}", (quantities[0], price))
    discounts = [column for column in having(numbers, Role.DISCOUNT) if largest(column)]
    already_net = price.name in v.NET or (
        len(having(numbers, Role.PRICE)) > 1
        and any(c.name in v.LIST_PRICE for c in having(numbers, Role.PRICE))
    )
    return gross if already_net or not discounts else _less(gross, discounts[0])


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


def _less(gross: Formula, discount: Column) -> Formula:
    name, notation, top = discount.name, discount.notation, largest(discount)
    if name in v.AMOUNT or name in v.MONEY or name in v.VAGUE_AMOUNT or notation.units or top > 100:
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
