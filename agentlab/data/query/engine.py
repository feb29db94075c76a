"""Runs a query on a dataset."""

from dataclasses import replace
from datetime import date
from decimal import Decimal
from typing import Any

from agentlab.data.dataset import Dataset
from agentlab.data.query.attainment import Targets, actuals_query, attainment_rows
from agentlab.data.query.errors import QueryError
from agentlab.data.query.keys import key_sql, labeller, names_periods
from agentlab.data.query.periods import Comparison, Period, TimeUnit
from agentlab.data.query.statement import select_for
from agentlab.data.query.terms import ATTAINMENT, TARGET, Query, Result, Row, is_total
from agentlab.data.query.wording import key_name
from agentlab.figures.text import fold

MAX_GROUPS = 500_000

# A weekend and a holiday: data that stops this close to the edge of a month covers the month.
_CLOSED_DAYS = 3
# Sparse data pauses for longer. Few pauses exceed this many times the mean one.
_LONG_PAUSE = 4
_TIME_HEADERS = ("year", "annee", "quarter", "trimestre", "month", "mois", "week", "semaine")


def run_query(dataset: Dataset, query: Query, targets: Targets | None = None) -> Result:
    """Raises `QueryError` if the data cannot answer it."""
    if query.order in ("rise", "fall") and query.against is None:
        raise QueryError(
            f"Sorting by {query.order} needs a comparison.",
            hint="Compare against `previous` or `year_before`.",
        )
    if TARGET in query.measures or ATTAINMENT in query.measures:
        return _against_targets(dataset, query, targets)
    if query.against is not None:
        _refuse_other_calendars(dataset, query)
    if query.against is not None and query.calendar_unit:
        return _compare_each_period(dataset, query, query.calendar_unit)
    if isinstance(query.against, str):
        query = _like_for_like(dataset, query, query.against)
    return _run(dataset, query)


def span(dataset: Dataset) -> Period | None:
    """The days that the data covers, or None if it has no dates."""
    first, last = dataset.reading.first_day, dataset.reading.last_day
    if first is None or last is None:
        return None
    if dataset.grain in ("month", "quarter", "year"):
        grain = TimeUnit(dataset.grain)
        return Period(grain.period_of(first).first, grain.period_of(last).last)
    dated = Period(first, last)
    mean_pause = dated.days / max(dataset.reading.rows, 1)
    return dated.to_month_edges(max(_CLOSED_DAYS, _LONG_PAUSE * mean_pause))


def ranked(query: Query, rows: list[Row]) -> list[Row]:
    """As the SQL would order and cut them, for rows that took more than one statement."""
    first, ranking = query.measures[0], query.ranking

    def place(row: Row) -> tuple[bool, Decimal]:
        value = row.change(first) if ranking in ("rise", "fall") else row.values[first]
        sign = -1 if ranking in ("largest", "rise") else 1
        return value is None, sign * (value or Decimal(0))

    return (rows if ranking is None else sorted(rows, key=place))[: query.top]


def _run(dataset: Dataset, query: Query) -> Result:
    select = select_for(dataset, query)
    sql = dataset.sql(select)
    if query.by:
        select = select.limit(min(query.top or MAX_GROUPS + 1, MAX_GROUPS + 1), copy=False)
    fetched = dataset.fetch(select)
    if len(fetched) > MAX_GROUPS:
        raise QueryError(
            f"This query gives more than {MAX_GROUPS:,} rows.",
            hint="Keep the first ones with --top, or use fewer keys.",
        )
    labellers = [labeller(dataset, key) for key in query.by]
    measures, keys = query.measures, len(query.by)
    when_empty = [Decimal(0) if is_total(measure) else None for measure in measures]
    base = query.against if isinstance(query.against, Period) else None

    def row_of(cells: tuple[Any, ...]) -> Row:
        pairs = zip(labellers, cells, strict=False)
        labels = tuple(None if cell is None else label(cell) for label, cell in pairs)
        values = map(_decimal, cells[keys:], when_empty)
        before = map(_decimal, cells[keys + len(measures) :], when_empty)
        return Row(
            labels,
            dict(zip(measures, values, strict=True)),
            dict(zip(measures, before, strict=False)),
            query.period,
            base,
        )

    return Result(query, [row_of(cells) for cells in fetched], sql)


def _decimal(cell: Decimal | float | None, when_empty: Decimal | None) -> Decimal | None:
    if cell is None:
        return when_empty
    # The last digits of a double depend on the order in which the rows were added.
    return Decimal(f"{cell:.13g}") if isinstance(cell, float) else Decimal(cell)


def covered_days(dataset: Dataset, period: Period | None) -> tuple[Period, Period]:
    """The days of the data, and those of them that are in the period."""
    key_sql(dataset, TimeUnit.YEAR)  # It refuses data that has no dates.
    whole = span(dataset)
    days = whole.overlap(period or whole) if whole else None
    if whole is None or days is None:
        covers = f"It goes from {whole.first} to {whole.last}." if whole else "It has no dates."
        raise QueryError("The data has no day in this period.", hint=covers)
    return whole, days


def _against_targets(dataset: Dataset, query: Query, targets: Targets | None) -> Result:
    if targets is None:
        raise QueryError("No targets were given.", hint="Pass --targets FILE.")
    days = covered_days(dataset, query.period)[1] if targets.unit else None
    actuals = _run(dataset, actuals_query(query, targets, days))
    return Result(query, ranked(query, attainment_rows(query, targets, actuals)), actuals.sql)


def _refuse_other_calendars(dataset: Dataset, query: Query) -> None:
    """Rows kept or grouped by a `Year` column have no earlier self: the base would read as 0."""
    columns = [key for key in query.by if isinstance(key, str)]
    for key in (*columns, *(condition.key for condition in query.filters)):
        if names_periods(dataset, key) or (isinstance(key, str) and fold(key) in _TIME_HEADERS):
            raise QueryError(
                f"A comparison sets its own dates, so it cannot also use {key_name(key, 'en')!r}.",
                hint="Give one period instead, and group by day, week, month, quarter or year.",
            )


def _like_for_like(dataset: Dataset, query: Query, comparison: Comparison) -> Query:
    """Half a year is compared with the same half of the year before, never with all of it."""
    whole, days = covered_days(dataset, query.period)
    asked = query.period
    if asked is None:
        unit = TimeUnit.YEAR if comparison == "year_before" else TimeUnit.MONTH
        if dataset.grain in ("quarter", "year") and comparison == "previous":
            unit = TimeUnit(dataset.grain)
        asked = unit.period_of(whole.last)
        days = asked.overlap(whole) or asked
    elif date.min in asked or date.max in asked:
        asked = days
    step = asked.step_back(comparison)
    base = days.shifted(step).overlap(whole)
    if base is None:
        raise QueryError(
            "The data does not go back far enough for this comparison.",
            hint=f"It goes from {whole.first} to {whole.last}.",
        )
    if base != days.shifted(step):
        days = Period(base.shifted(-step).first, days.last)
    return replace(query, period=days, against=base)


def _compare_each_period(dataset: Dataset, query: Query, unit: TimeUnit) -> Result:
    """Each month, say, against its own earlier month, if the data covers that one."""
    if not isinstance(query.against, str):
        raise QueryError(
            f"Rows by {unit.value} cannot all be compared with one period.",
            hint="Compare against `previous` or `year_before`.",
        )
    whole, days = covered_days(dataset, query.period)
    step = unit.period_of(days.last).step_back(query.against)
    plain = replace(query, against=None, top=None, order=None)
    now = _run(dataset, replace(plain, period=days))
    earlier = _run(dataset, replace(plain, period=days.shifted(step)))
    found = {row.labels: row.values for row in earlier.rows}
    nothing = {each: Decimal(0) if is_total(each) else None for each in query.measures}
    rows = []
    for row in now.rows:
        period = Period.parse(row.labels[query.by.index(unit)] or "").overlap(days) or days
        base = period.shifted(step)
        if base.first in whole:
            before = found.get(_labels_in(base, query, row), nothing)
            rows.append(replace(row, before=before, period=period, base=base))
        else:
            rows.append(replace(row, period=period))
    return Result(query, ranked(query, rows), f"{now.sql};\n{earlier.sql}")


def _labels_in(period: Period, query: Query, row: Row) -> tuple[str | None, ...]:
    return tuple(
        key.label_of(period.first) if isinstance(key, TimeUnit) and key.is_calendar else label
        for key, label in zip(query.by, row.labels, strict=True)
    )
