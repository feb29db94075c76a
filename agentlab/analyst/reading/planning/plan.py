"""What each column is for."""

from dataclasses import dataclass

from agentlab.analyst.reading.options import ReadOptions
from agentlab.analyst.reading.planning.arithmetic import Formula
from agentlab.analyst.reading.planning.columns import Column, profile
from agentlab.analyst.reading.planning.currency import currency_column
from agentlab.analyst.reading.planning.decimal_marks import is_french, presume_marks, require_mark
from agentlab.analyst.reading.planning.dimensions import choose_dimensions
from agentlab.analyst.reading.planning.measure import Measure, choose_measure
from agentlab.analyst.reading.planning.orders import describes_order
from agentlab.analyst.reading.planning.timeline import Timeline, find_timeline, period_labels
from agentlab.analyst.reading.planning.wide import Wide, find_wide
from agentlab.analyst.reading.sources.table import Table


@dataclass(frozen=True)
class Label:
    """A dimension, before its members are counted."""

    name: str
    sql: str
    members: int
    """An estimate."""


@dataclass(frozen=True)
class Plan:
    table: Table
    options: ReadOptions
    columns: list[Column]
    measure: Measure
    wide: Wide | None
    timeline: Timeline | None
    dimensions: list[Column]
    currency: Column | None

    @property
    def name(self) -> str:
        return self.wide.name if self.wide else self.measure.amount.name

    @property
    def money(self) -> list[Column]:
        """The columns that the amounts come from, a product's price first."""
        columns = self.measure.amount.columns
        return sorted(columns, key=lambda column: column is self.measure.quantity)

    @property
    def labels(self) -> list[Label]:
        labels = [Label(c.name, c.text, _members(c)) for c in self.dimensions]
        if self.wide and not self.timeline:
            name = "Période" if is_french(self.table) else "Period"
            name += " (2)" * (name in self.table.headers)
            labels.append(Label(name, period_labels(self.wide), len(self.wide.periods)))
        return labels


def make_plan(table: Table, options: ReadOptions) -> Plan:
    columns = profile(table)
    presume_marks(columns, options.decimal)
    if wide := find_wide(columns, options.measure):
        measure = Measure(Formula.sum_of(wide.periods.values()))
    else:
        measure = choose_measure(columns, options.measure)
    figures = [*measure.amount.columns, *filter(None, [measure.quantity])]
    timeline = find_timeline(
        [c for c in columns if c not in figures] or columns, options.date_column, wide
    )
    taken = [*figures, *(timeline.columns if timeline else ())]
    free = [column for column in columns if column not in taken]
    dimensions = choose_dimensions(free, dated=timeline is not None)
    if order := measure.order:
        dimensions = [column for column in dimensions if describes_order(column, order)]
        table.notes.add("per_order", column=measure.amount.name)
    currency = currency_column(free, list(measure.amount.columns))
    if currency and currency not in dimensions:
        dimensions.append(currency)
    for column in figures:
        require_mark(column, columns, options.decimal)
    return Plan(table, options, columns, measure, wide, timeline, dimensions, currency)


def _members(column: Column) -> int:
    """A sample that seldom repeats itself has seen few of the members."""
    repeats = 1 - column.distinct / max(1, column.filled)
    return column.distinct if repeats > 0.8 else column.table.rows
