"""Keys and filters as SQL, and the labels of the groups that come back."""

from collections.abc import Callable
from datetime import date, timedelta
from decimal import Decimal
from typing import Any

from sqlglot import exp

from agentlab.data.dataset import Dataset
from agentlab.data.query.errors import QueryError
from agentlab.data.query.formulas import (
    FIRST_MONDAY,
    day_literal,
    day_of,
    days_since_first_monday,
)
from agentlab.data.query.periods import WEEKDAYS, Period, TimeUnit
from agentlab.data.query.terms import Filter, Key

_INEQUALITIES = {">": exp.GT, ">=": exp.GTE, "<": exp.LT, "<=": exp.LTE}


def key_sql(dataset: Dataset, key: Key) -> exp.Expr:
    """A unit of time is a number that sorts in order of time, such as 202503 for a month."""
    if isinstance(key, str):
        column = dataset.column(key)
        return day_of(column.sql) if column.kind == "date" else column.sql
    moment = _moment(dataset, key)
    match key:
        case TimeUnit.DAY:
            return day_of(moment)
        case TimeUnit.WEEKDAY:
            return days_since_first_monday(moment) % 7
        case TimeUnit.WEEK:
            days = days_since_first_monday(moment)
            return days - days % 7
        case TimeUnit.MONTH:
            return _part("YEAR", moment) * 100 + _part("MONTH", moment)
        case TimeUnit.QUARTER:
            return _part("YEAR", moment) * 10 + _part("QUARTER", moment)
    return _part(key.name, moment)


def labeller(dataset: Dataset, key: Key) -> Callable[[Any], str]:
    """Turns a value of `key_sql` that is not NULL into its label."""
    kind = key if isinstance(key, TimeUnit) else dataset.column(key).kind
    match kind:
        case "text":
            return str
        case "number":
            return number_label
        case "date" | TimeUnit.DAY:
            return lambda day: str(day)[:10]
        case TimeUnit.WEEKDAY:
            return lambda number: WEEKDAYS[int(number) % 7]
        case TimeUnit.WEEK:
            return lambda days: TimeUnit.WEEK.label_of(FIRST_MONDAY + timedelta(int(days)))
        case TimeUnit.MONTH:
            return lambda number: "{:04}-{:02}".format(*divmod(int(number), 100))
        case TimeUnit.QUARTER:
            return lambda number: "{:04}-Q{}".format(*divmod(int(number), 10))
    return lambda number: str(int(number))


def number_label(number: Decimal | float) -> str:
    digits = f"{Decimal(str(number)):f}"
    return digits.rstrip("0").rstrip(".") if "." in digits else digits


def filter_sql(dataset: Dataset, condition: Filter) -> exp.Expr:
    """A blank cell differs from every label, so `!=` keeps it."""
    subject = key_sql(dataset, condition.key)
    labels = [label for label in condition.values if label is not None]
    if names_periods(dataset, condition.key):
        day = _days(dataset, condition.key)
        periods = [Period.parse(label) for label in labels]
        if condition.operator in _INEQUALITIES:
            edge = periods[0].last if condition.operator in (">", "<=") else periods[0].first
            return _INEQUALITIES[condition.operator](this=day, expression=day_literal(edge))
        tests = [_within(day, period) for period in periods]
    else:
        literals = [_literal(dataset, condition.key, label) for label in labels]
        if condition.operator in _INEQUALITIES:
            return _INEQUALITIES[condition.operator](this=subject, expression=literals[0])
        tests = [subject.isin(*literals)] if literals else []
    is_blank = subject.is_(exp.null())
    if None in condition.values:
        tests.append(is_blank)
    matches = exp.or_(*tests) if tests else exp.convert(1).eq(0)
    if condition.operator == "=":
        return matches
    return matches.not_() if None in condition.values else exp.or_(matches.not_(), is_blank)


def period_sql(dataset: Dataset, period: Period) -> exp.Expr:
    """Raises `QueryError` if the period would cut through one of the data's own."""
    day = day_of(_moment(dataset, TimeUnit.YEAR))
    grain = TimeUnit(dataset.grain or "day")
    if TimeUnit.DAY.is_finer_than(grain):
        starts_well = period.first == grain.period_of(period.first).first
        if not starts_well or period.last != grain.period_of(period.last).last:
            raise _too_fine(grain)
    return _within(day, period)


def names_periods(dataset: Dataset, key: Key) -> bool:
    return key.is_calendar if isinstance(key, TimeUnit) else dataset.column(key).kind == "date"


def _days(dataset: Dataset, key: Key) -> exp.Expr:
    return day_of(dataset.column(key).sql if isinstance(key, str) else _moment(dataset, key))


def _within(day: exp.Expr, period: Period) -> exp.Expr:
    bounds: list[exp.Expr] = [day >= day_literal(period.first)]
    if period.first == date.min:
        bounds = [day.is_(exp.null()).not_()]
    if period.last != date.max:
        bounds.append(day <= day_literal(period.last))
    return exp.and_(*bounds)


def _literal(dataset: Dataset, key: Key, label: str) -> exp.Expr:
    if key is TimeUnit.WEEKDAY:
        return exp.convert(WEEKDAYS.index(label))
    if isinstance(key, TimeUnit) or dataset.column(key).kind == "number":
        return exp.Literal.number(number_label(Decimal(label)))
    return exp.Literal.string(label)


def _moment(dataset: Dataset, unit: TimeUnit) -> exp.Expr:
    if "date" not in dataset.roles:
        raise QueryError(
            "No column of this data is read as its date.", hint="Name one with --date-column."
        )
    grain = TimeUnit(dataset.grain or "day")
    needed = TimeUnit.DAY if unit is TimeUnit.WEEKDAY else unit
    if needed.is_finer_than(grain):
        raise _too_fine(grain)
    return dataset.roles["date"].sql


def _too_fine(grain: TimeUnit) -> QueryError:
    return QueryError(
        f"The dates of this data tell the {grain.value}, and nothing finer.",
        hint=f"Ask by {grain.value}, or by a longer unit of time.",
    )


def _part(name: str, moment: exp.Expr) -> exp.Expr:
    return exp.Extract(this=exp.var(name), expression=moment.copy())
