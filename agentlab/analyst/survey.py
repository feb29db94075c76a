"""The sums that the report and its findings share, each fetched once."""

from bisect import bisect, bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import fields
from datetime import date
from decimal import Decimal
from functools import cache, cached_property
from typing import Any

import numpy as np
from sqlglot import exp

from agentlab.analyst.sums import Breakdown, Panel, Series, Totals
from agentlab.analyst.timeline import Timeline
from agentlab.data.dataset import Column, Dataset
from agentlab.data.query import (
    AVERAGE_ORDER,
    CUSTOMERS,
    MARGIN,
    ORDERS,
    PROFIT,
    REVENUE,
    ROWS,
    UNITS,
    Filter,
    Key,
    Measure,
    Period,
    Query,
    TimeUnit,
    available,
    filter_sql,
    formula,
    key_sql,
    run_query,
)
from agentlab.data.query.keys import labeller

Values = Mapping[Measure, Decimal | None]

MOST_MEMBERS_LISTED = 5_000
_MOST_MEMBERS_FOLLOWED = 200


class Survey:
    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        self.measures = available(dataset)
        self._panels: dict[tuple[str, tuple[Filter, ...]], Panel] = {}

    @cached_property
    def overall(self) -> Values:
        """Every measure that the data gives, over all of it."""
        return self.values_in(None)

    @cached_property
    def total(self) -> Totals:
        values = self.overall
        revenue = values[REVENUE] or Decimal(0)
        margin = None if values.get(MARGIN) is None else float(values[MARGIN] or 0) / 100
        return Totals(
            int(values[ROWS] or 0), revenue, values.get(UNITS), values.get(PROFIT), margin
        )

    def values_in(self, period: Period | None) -> Values:
        """Orders and customers are counted in turn: together, they outgrow the memory allowed."""
        counts = [[ORDERS, AVERAGE_ORDER], [CUSTOMERS]]
        sums = [each for each in self.measures if not any(each in group for group in counts)]
        values: dict[Measure, Decimal | None] = {}
        for measures in (sums, *counts):
            if measures[0] in self.measures:
                values |= run_query(self.dataset, Query(measures, period=period)).rows[0].values
        return values

    @cached_property
    def _days(self) -> dict[date | None, tuple[Any, ...]]:
        """The sums of `Series` for each date, then the largest row."""
        largest = exp.Max(this=self.role_sql("revenue"))
        if "date" not in self.dataset.roles:
            return {None: self.fetch([], [*self._series_sql(), largest])[0]}
        day = exp.cast(self.role_sql("date"), "DATE")
        rows = self.fetch([day], [*self._series_sql(), largest])
        return {_as_date(row[0]): row[1:] for row in rows}

    @cached_property
    def days(self) -> list[date]:
        return sorted(day for day in self._days if day)

    @property
    def largest_row(self) -> Decimal:
        return _exact(max((sums[-1] for sums in self._days.values() if sums[-1]), default=0))

    @property
    def undated(self) -> Decimal:
        has_undated = self.days and None in self._days
        return _exact(self._days[None][1] or 0) if has_undated else Decimal(0)

    def revenue_by(self, unit: TimeUnit) -> dict[str, Decimal]:
        revenue: dict[str, Decimal] = {}
        for day in self.days:
            label = unit.label_of(day)
            revenue[label] = revenue.get(label, 0) + _exact(self._days[day][1] or 0)
        return revenue

    @cached_property
    def timeline(self) -> Timeline | None:
        return self._timeline(None) if self.days else None

    @cached_property
    def calendar(self) -> Timeline | None:
        """What the key figures compare: two months read better than two runs of four weeks."""
        if self.timeline is None or self.timeline.steps_a_year:
            return self.timeline
        months = self._timeline(TimeUnit.MONTH)
        return months if len(months.whole_steps) >= 2 else self.timeline

    def _timeline(self, unit: TimeUnit | None) -> Timeline:
        rows = {day: self._days[day][0] for day in self.days}
        return Timeline.of(rows, self.dataset.grain or "day", unit)

    @cached_property
    def series(self) -> Series:
        """Of all the sales. Only for data that has a timeline."""
        assert self.timeline
        unit = self.timeline.unit
        cells = [(0, unit.label_of(day), self._days[day][:-1]) for day in self.days]
        return self._tabulated(1, cells)[0]

    def revenue_in(self, period: Period) -> float:
        days = self.days[bisect_left(self.days, period.first) : bisect(self.days, period.last)]
        return float(sum(self._days[day][1] or 0 for day in days))

    def breakdown(self, column: Column, where: Sequence[exp.Expr] = ()) -> Breakdown:
        key = key_sql(self.dataset, column.name)
        groups = exp.Window(this=exp.Count(this=exp.Star()))
        select = self.select([key], [groups, *self.totals_sql()], where)
        blank_first = exp.case().when(key.is_(exp.null()), "0").else_("1")
        revenue = exp.func("COALESCE", formula(self.dataset, REVENUE), exp.convert(0))
        select = select.order_by(blank_first, revenue.desc(), key).limit(MOST_MEMBERS_LISTED + 1)
        rows = self.dataset.fetch(select)

        label_of = labeller(self.dataset, column.name)
        unlabelled = totals_of(rows[0][2:]) if rows and rows[0][0] is None else None
        labelled = [row for row in rows if row[0] is not None][:MOST_MEMBERS_LISTED]
        members = {label_of(row[0]): totals_of(row[2:]) for row in labelled}
        count = rows[0][1] - (unlabelled is not None) if rows else 0
        return Breakdown(column, members, count, unlabelled)

    def panel(self, breakdown: Breakdown, filters: Sequence[Filter] = ()) -> Panel:
        key = breakdown.name, tuple(filters)
        if key not in self._panels:
            self._panels[key] = self._fetch_panel(breakdown, filters)
        return self._panels[key]

    def series_within(self, filters: Sequence[Filter]) -> Series:
        if not filters:
            return self.series
        return self._tabulated(1, ((0, *cell[1:]) for cell in self._by_step(None, filters)))[0]

    def _fetch_panel(self, breakdown: Breakdown, filters: Sequence[Filter]) -> Panel:
        labels = tuple(breakdown.members)[:_MOST_MEMBERS_FOLLOWED]
        lines = {label: line for line, label in enumerate(labels)}
        is_whole = breakdown.count == len(labels)
        followed = [] if is_whole else [Filter(breakdown.name, (*labels, None))]
        cells = self._by_step(breakdown.name, [*filters, *followed])
        # The last line gathers the unlabelled rows.
        table = self._tabulated(
            len(labels) + 1, ((lines.get(label, -1), step, sums) for label, step, sums in cells)
        )
        everything = table.added_up() if is_whole else self.series_within(filters)
        return Panel(labels, table[:-1], table[-1], everything)

    def _by_step(
        self, column: str | None, filters: Sequence[Filter]
    ) -> Iterator[tuple[Any, str, Sequence[Any]]]:
        """A label, a step and the sums of `Series`, for each pair that has rows."""
        assert self.timeline
        keys: list[Key] = [self.timeline.unit, column] if column else [self.timeline.unit]
        where = [filter_sql(self.dataset, condition) for condition in filters]
        step_of, label_of = (cache(labeller(self.dataset, key)) for key in (keys[0], keys[-1]))
        for row in self.fetch([key_sql(self.dataset, k) for k in keys], self._series_sql(), where):
            if row[0] is not None:
                label = label_of(row[1]) if column and row[1] is not None else None
                yield label, step_of(row[0]), row[len(keys) :]

    def _tabulated(self, lines: int, cells: Iterable[tuple[int, str, Sequence[Any]]]) -> Series:
        assert self.timeline
        unit, steps = self.timeline.unit, self.timeline.steps
        places = {unit.label_of(step.first): place for place, step in enumerate(steps)}
        kept = [(line, places[step], sums) for line, step, sums in cells if step in places]
        table = np.zeros((lines, len(steps), len(fields(Series))))
        if kept:
            line_numbers, step_numbers, sums = zip(*kept, strict=True)
            np.add.at(table, (line_numbers, step_numbers), np.nan_to_num(np.array(sums, float)))
        return Series(*np.moveaxis(table, -1, 0))

    def role_sql(self, role: str) -> exp.Expr:
        return self.dataset.roles[role].sql

    def select(
        self, keys: Sequence[exp.Expr], values: Sequence[exp.Expr], where: Sequence[exp.Expr] = ()
    ) -> exp.Select:
        """Its columns are `key_0`... and `value_0`..."""
        columns = [exp.alias_(key, f"key_{n}") for n, key in enumerate(keys)]
        columns += [exp.alias_(value, f"value_{n}") for n, value in enumerate(values)]
        select = exp.select(*columns).from_(self.dataset.sales)
        select = select.where(*where) if where else select
        return select.group_by(*keys) if keys else select

    def fetch(
        self, keys: Sequence[exp.Expr], values: Sequence[exp.Expr], where: Sequence[exp.Expr] = ()
    ) -> list[tuple[Any, ...]]:
        return self.dataset.fetch(self.select(keys, values, where))

    def totals_sql(self) -> list[exp.Expr]:
        """What `totals_of` reads."""
        revenue = exp.cast(self.role_sql("revenue"), "DOUBLE")
        sums = [*self._formulas(ROWS, REVENUE, UNITS, PROFIT, MARGIN), sum_of_squares(revenue)]
        if self.total.margin is None:
            return sums
        usual_profit = revenue * exp.cast(exp.convert(self.total.margin), "DOUBLE")
        off_margin = exp.paren(exp.cast(self.role_sql("profit"), "DOUBLE") - usual_profit)
        return [*sums, exp.Sum(this=off_margin), sum_of_squares(off_margin)]

    def _series_sql(self) -> list[exp.Expr]:
        squares = sum_of_squares(exp.cast(self.role_sql("revenue"), "DOUBLE"))
        return [*self._formulas(ROWS, REVENUE), squares, *self._formulas(UNITS, PROFIT)]

    def _formulas(self, *measures: Measure) -> list[exp.Expr]:
        return [formula(self.dataset, m) if m in self.measures else exp.null() for m in measures]


def totals_of(sums: Sequence[Any]) -> Totals:
    rows, revenue, units, profit, margin, *noise = sums
    return Totals(
        rows,
        _exact(revenue or 0),
        None if units is None else _exact(units),
        None if profit is None else _exact(profit),
        None if margin is None else float(margin) / 100,
        *(float(value or 0) for value in noise),
    )


def sum_of_squares(value: exp.Expr) -> exp.Expr:
    return exp.Sum(this=value * value)


def _exact(number: Decimal | float) -> Decimal:
    return number if isinstance(number, Decimal) else Decimal(str(number))


def _as_date(day: object) -> date | None:
    return None if day is None else date.fromisoformat(str(day)[:10])
