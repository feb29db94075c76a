"""What a query asks, and what it gives back. All of it is plain, frozen data."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal, NamedTuple

from agentlab.data.query.periods import Comparison, Period, TimeUnit

Key = str | TimeUnit
"""A column's header, or a unit of time."""
Operator = Literal["=", "!=", ">", ">=", "<", "<="]
Order = Literal["largest", "smallest", "rise", "fall"]
Unit = Literal["money", "count", "percent", "number", "date"]
"""A percentage is out of 100, and a date is held as `date.toordinal` gives it."""

STATISTICS = ("sum", "mean", "median", "min", "max", "distinct")


class Measure(NamedTuple):
    """A named measure, such as `revenue`, or one of `STATISTICS` with its column."""

    name: str
    column: str | None = None
    share: bool = False
    """In percent of the total, which no filter on a key of the query reduces."""

    def __str__(self) -> str:
        plain = self.name if self.column is None else f"{self.name}({self.column})"
        return f"share({plain})" if self.share else plain


REVENUE = Measure("revenue")
UNITS = Measure("units")
ROWS = Measure("rows")
ORDERS = Measure("orders")
CUSTOMERS = Measure("customers")
AVERAGE_ORDER = Measure("average_order")
AVERAGE_PRICE = Measure("average_price")
COST = Measure("cost")
PROFIT = Measure("profit")
MARGIN = Measure("margin")
DISCOUNTS = Measure("discounts")
DISCOUNT_RATE = Measure("discount_rate")
REFUNDS = Measure("refunds")
WIN_RATE = Measure("win_rate")
TARGET = Measure("target")
ATTAINMENT = Measure("attainment")

NAMED_MEASURES: Mapping[Measure, Unit] = {
    REVENUE: "money",
    UNITS: "count",
    ROWS: "count",
    ORDERS: "count",
    CUSTOMERS: "count",
    AVERAGE_ORDER: "money",
    AVERAGE_PRICE: "money",
    COST: "money",
    PROFIT: "money",
    MARGIN: "percent",
    DISCOUNTS: "money",
    DISCOUNT_RATE: "percent",
    REFUNDS: "money",
    WIN_RATE: "percent",
    TARGET: "money",
    ATTAINMENT: "percent",
}
_TOTALS = (REVENUE, UNITS, ROWS, ORDERS, CUSTOMERS, COST, PROFIT, DISCOUNTS, REFUNDS)


def is_total(measure: Measure) -> bool:
    """Whether it is a sum or a count: zero over no rows, and something that has shares."""
    return measure in _TOTALS or (measure.name in ("sum", "distinct") and not measure.share)


@dataclass(frozen=True)
class Filter:
    """Labels are exact, and None is a blank cell. `=` and `!=` take several."""

    key: Key
    values: tuple[str | None, ...]
    operator: Operator = "="


@dataclass(frozen=True)
class Query:
    measures: Sequence[Measure]
    by: Sequence[Key] = ()
    filters: Sequence[Filter] = ()
    period: Period | None = None
    against: Period | Comparison | None = None
    """A `Period` is taken as it is. A comparison is cut to the days that both sides cover."""
    top: int | None = None
    order: Order | None = None
    """On the first measure. By default the largest come first, or time runs forward."""

    @property
    def calendar_unit(self) -> TimeUnit | None:
        """The finest of its keys that names periods."""
        return next((unit for unit in TimeUnit if unit.is_calendar and unit in self.by), None)

    @property
    def ranking(self) -> Order | None:
        """None when the rows are in order of time. `top` always keeps the best of a ranking."""
        by_time = any(isinstance(key, TimeUnit) for key in self.by)
        return self.order or (None if by_time and self.top is None else "largest")


@dataclass(frozen=True)
class Row:
    labels: tuple[str | None, ...]
    """One for each key. None gathers the rows where it is blank."""
    values: Mapping[Measure, Decimal | None]
    """None where the measure has no value, such as the margin on no revenue."""
    before: Mapping[Measure, Decimal | None] = field(default_factory=dict)
    """The same measures over `base`, if the query compares."""
    period: Period | None = None
    base: Period | None = None

    def change(self, measure: Measure) -> Decimal | None:
        """The difference: in points, for a percentage."""
        now, before = self.values[measure], self.before.get(measure)
        return None if now is None or before is None else now - before

    def growth(self, measure: Measure) -> Decimal | None:
        """The change in percent. From nothing or from a loss, it has no meaning."""
        change, before = self.change(measure), self.before.get(measure)
        return None if change is None or not before or before < 0 else 100 * change / before


@dataclass(frozen=True)
class Result:
    query: Query
    """As it ran: a comparison has its period, cut to the days that were compared."""
    rows: Sequence[Row]
    sql: str

    def value(self, measure: Measure | None = None) -> Decimal | None:
        """The one value of a query with no key."""
        return self.rows[0].values[measure or self.query.measures[0]]
