"""Each measure as an SQL aggregate. No formula is written anywhere else."""

from collections.abc import Callable, Mapping
from datetime import date

from sqlglot import exp

from agentlab.data.dataset import Dataset
from agentlab.data.query.errors import QueryError
from agentlab.data.query.terms import NAMED_MEASURES, Measure, Unit

FIRST_MONDAY = date(1900, 1, 1)
"""Days are counted from it, since no two databases number weekdays alike."""

_MONEY_ROLES = ("revenue", "cost", "profit", "discount", "refund")
_WHAT_A_ROLE_HOLDS = {
    "units": "quantities",
    "order": "order numbers",
    "customer": "customers",
    "cost": "costs or profit",
    "profit": "costs or profit",
    "discount": "discounts",
    "refund": "refunds",
    "won": "won and lost deals",
}


class _MissingRoleError(Exception):
    pass


class _Rows:
    """Aggregates over the rows that meet a condition, so that one scan serves several periods."""

    def __init__(self, dataset: Dataset, when: exp.Expr | None) -> None:
        self.dataset = dataset
        self.when = when

    def role(self, name: str) -> exp.Expr:
        if name not in self.dataset.roles:
            raise _MissingRoleError(name)
        return self.dataset.roles[name].sql

    def having(self, role: str) -> "_Rows":
        """A ratio is taken over the rows that give both of its terms."""
        return _Rows(self.dataset, exp.and_(self.when, self.role(role).is_(exp.null()).not_()))

    def kept(self, value: exp.Expr) -> exp.Expr:
        return value if self.when is None else exp.case().when(self.when, value)

    def sum(self, role: str) -> exp.Expr:
        return exp.Sum(this=self.kept(self.role(role)))

    def count(self) -> exp.Expr:
        return exp.Count(this=exp.Star() if self.when is None else self.kept(exp.convert(1)))

    def distinct(self, value: exp.Expr) -> exp.Expr:
        return exp.Count(this=exp.Distinct(expressions=[self.kept(value)]))


def _discounts(rows: _Rows) -> exp.Expr:
    if "discount" in rows.dataset.roles or "discount_rate" not in rows.dataset.roles:
        return rows.sum("discount")
    # The revenue is what was left after the discount.
    rate = rows.role("discount_rate")
    return exp.Sum(this=rows.kept(_ratio(rows.role("revenue") * rate, 1 - rate)))


_FORMULAS: Mapping[str, Callable[[_Rows], exp.Expr]] = {
    "revenue": lambda rows: rows.sum("revenue"),
    "units": lambda rows: rows.sum("units"),
    "rows": lambda rows: rows.count(),
    "orders": lambda rows: rows.distinct(rows.role("order")),
    "customers": lambda rows: rows.distinct(rows.role("customer")),
    "average_order": lambda rows: _ratio(rows.sum("revenue"), rows.distinct(rows.role("order"))),
    "average_price": lambda rows: _ratio(rows.having("units").sum("revenue"), rows.sum("units")),
    "cost": lambda rows: rows.sum("cost"),
    "profit": lambda rows: rows.sum("profit"),
    "margin": lambda rows: percent(rows.sum("profit"), rows.having("profit").sum("revenue")),
    "discounts": _discounts,
    "discount_rate": lambda rows: percent(_discounts(rows), rows.sum("revenue") + _discounts(rows)),
    "refunds": lambda rows: rows.sum("refund"),
    "win_rate": lambda rows: percent(rows.sum("won"), rows.having("won").count()),
}


def formula(dataset: Dataset, measure: Measure, when: exp.Expr | None = None) -> exp.Expr:
    """The aggregate over the rows that meet `when`. Raises `QueryError` if the data lacks it."""
    rows = _Rows(dataset, when)
    if measure.column is not None:
        return _statistic(rows, measure.name, measure.column)
    try:
        return _FORMULAS[measure.name](rows)
    except _MissingRoleError as missing:
        role = missing.args[0]
        known = ", ".join(map(str, available(dataset)))
        raise QueryError(
            f"This data gives no {measure.name.replace('_', ' ')}: "
            f"no column is read as {_WHAT_A_ROLE_HOLDS.get(role, role)}.",
            hint=f"Choose among {known}, or sum(COLUMN), mean(COLUMN), distinct(COLUMN)...",
        ) from None


def available(dataset: Dataset) -> list[Measure]:
    """The named measures that this data can give."""
    found = []
    for name, build in _FORMULAS.items():
        try:
            build(_Rows(dataset, None))
        except _MissingRoleError:
            continue
        found.append(Measure(name))
    return found


def unit_of(dataset: Dataset, measure: Measure) -> Unit:
    if measure.share:
        return "percent"
    if measure.column is None:
        return NAMED_MEASURES[measure]
    if measure.name == "distinct":
        return "count"
    column = dataset.column(measure.column)
    if column.kind == "date":
        return "date"
    is_money = any(dataset.roles.get(role) == column for role in _MONEY_ROLES)
    return "money" if is_money else "number"


def percent(part: exp.Expr, whole: exp.Expr) -> exp.Expr:
    return _ratio(part * 100, whole)


def day_of(moment: exp.Expr) -> exp.Expr:
    return exp.cast(moment, "DATE")


def day_literal(day: date) -> exp.Expr:
    return exp.cast(exp.Literal.string(day.isoformat()), "DATE")


def days_since_first_monday(moment: exp.Expr) -> exp.Expr:
    start = day_literal(FIRST_MONDAY)
    return exp.DateDiff(this=day_of(moment), expression=start, unit=exp.var("DAY"))


def _statistic(rows: _Rows, name: str, header: str) -> exp.Expr:
    column = rows.dataset.column(header)
    value: exp.Expr = column.sql
    if name == "distinct":
        return rows.distinct(value)
    if column.kind == "text" or (column.kind == "date" and name == "sum"):
        raise QueryError(
            f"{name}({column.name}) needs numbers, and this column holds "
            f"{'text' if column.kind == 'text' else 'dates'}.",
            hint=f"Count its values with distinct({column.name}), or name a column of numbers.",
        )
    if column.kind == "date":
        value = days_since_first_monday(value) + FIRST_MONDAY.toordinal()
    if name in ("mean", "median"):
        # On decimals, some databases cut the result to the column's own scale.
        value = exp.cast(value, "DOUBLE")
    kinds = {"sum": exp.Sum, "mean": exp.Avg, "median": exp.Median, "min": exp.Min, "max": exp.Max}
    return kinds[name](this=rows.kept(value))


def _ratio(numerator: exp.Expr, denominator: exp.Expr) -> exp.Expr:
    divisor = exp.Nullif(this=denominator.copy(), expression=exp.convert(0))
    return exp.Div(this=exp.cast(numerator, "DOUBLE"), expression=divisor)
