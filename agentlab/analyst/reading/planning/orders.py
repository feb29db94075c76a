"""Orders of several lines, whose total is repeated on each line or given on the first only."""

import re
from typing import NamedTuple

from agentlab.analyst.reading.parsing import vocabulary as v
from agentlab.analyst.reading.parsing.roles import Role, is_document
from agentlab.analyst.reading.planning.columns import Column

_LINE_FIGURES = (Role.REVENUE, Role.AMOUNT, Role.QUANTITY, Role.PRICE)
_PAST_CHANCE = 3
"""With fewer orders, equal or blank amounts may be an accident."""


class _Orders(NamedTuple):
    """Counts of the sample's orders that have several lines."""

    total: int
    repeating: int
    giving_once: int


def order_column(columns: list[Column]) -> Column | None:
    def is_order(column: Column) -> bool:
        numbered = column.share(re.compile(r"#\w*[0-9]+").fullmatch) > 0.9
        return (is_document(column.name) or numbered) and column.distinct < column.filled

    return next((c for c in columns if c.role not in _LINE_FIGURES and is_order(c)), None)


def repeats_on_lines(amount: Column, order: Column, columns: list[Column]) -> bool:
    """The same on every line of an order, whose lines are not mere duplicates."""
    orders = _count(amount, order)
    if not orders.total or orders.repeating < orders.total:
        return False
    named = amount.role is Role.AMOUNT and amount.name in v.DOCUMENT
    if not named and (orders.total < _PAST_CHANCE or amount.distinct < _PAST_CHANCE):
        return False
    details = [
        c for c in columns if c.role in _LINE_FIGURES or c.name in v.OFFER or c.name in v.PROSE
    ]
    return any(2 * _count(c, order).repeating <= orders.total for c in details if c.filled)


def given_once(amount: Column, order: Column) -> bool:
    orders = _count(amount, order)
    named = amount.name in v.SUBTOTAL or amount.name in v.DOCUMENT
    return orders.giving_once == orders.total >= (1 if named else _PAST_CHANCE)


def describes_order(column: Column, order: Column) -> bool:
    """An order's amount cannot be split by what differs between its lines."""
    orders = _count(column, order)
    return column.name not in v.OFFER and (
        orders.giving_once > 0 or orders.repeating == orders.total
    )


def _count(column: Column, order: Column) -> _Orders:
    table = column.table
    [counts] = table.fetch(
        "SELECT count(*), count(CASE WHEN kinds = 1 AND given = n THEN 1 END),"
        " count(CASE WHEN given = 1 THEN 1 END)"
        f" FROM (SELECT count(*) AS n, count(DISTINCT {column.text}) AS kinds,"
        f" count(nullif({column.text}, '')) AS given FROM {table.sample}"
        f" WHERE {order.text} <> '' GROUP BY {order.text} HAVING count(*) > 1) o"
    )
    return _Orders(*counts)
