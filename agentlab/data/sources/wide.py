"""A table that has a column for each month, quarter or year becomes one with a row for each."""

import re
from collections import defaultdict
from decimal import Decimal

from agentlab.data.parsing import vocabulary as v
from agentlab.data.parsing.dates import parse_date, year_in
from agentlab.data.parsing.periods import period_in, span_in
from agentlab.data.parsing.roles import SPAN, Figure, figure_of, is_total
from agentlab.data.recipe import literal, quoted
from agentlab.data.sources.header import unique_names
from agentlab.data.sources.notes import note
from agentlab.data.sources.table import SHEET, RawColumn, RawTable, resampled
from agentlab.errors import UserError

Periods = dict[str, RawColumn]
"""The columns of one figure, by the label of their period."""


def unpivoted(table: RawTable) -> RawTable:
    """The table itself, unless its amounts are spread over columns of periods."""
    figures = _period_columns(table)
    numbers = [c for c in table.columns if c.holds_numbers and not period_in(c.name)]
    totals = [column for column in numbers if is_total(column.name)]
    amounts = [c for c in numbers if c.figure in (Figure.REVENUE, Figure.AMOUNT)]
    if not figures or not table.workspace:
        return table
    lead = max(figures, key=lambda name: (figure_of(name) is Figure.REVENUE, not name))
    summed = sum(map(_sum, figures[lead].values()))
    totals += [c for c in amounts if c not in totals and _agree(_sum(c), summed)]
    # Beside an amount of its own, columns such as Q1 and Q2 may be answers to a survey.
    if figure_of(lead) is not Figure.REVENUE and set(amounts) - set(totals):
        return table

    labels = list(dict.fromkeys(label for name in (lead, *figures) for label in figures[name]))
    figures = {name: periods for name, periods in figures.items() if labels[0] in periods}
    kept = [c.name for c in table.columns if not period_in(c.name) and c not in totals]
    period_header, periods = _period_labels(table, labels, figures[lead])
    first, *_, last = figures[lead].values()
    span = first.name + SPAN + last.name
    headers = unique_names([*kept, period_header, *(name or span for name in figures)])
    values = [
        *map(quoted, kept),
        _unnest(list(map(literal, periods))),
        *(
            _unnest([quoted(own[label].name) if label in own else "NULL" for label in labels])
            for own in figures.values()
        ),
    ]
    selected = ", ".join(f"{a} AS {quoted(b)}" for a, b in zip(values, headers, strict=True))
    filled = " OR ".join(f"trim({quoted(name)}) <> '-'" for name in headers[len(kept) + 1 :])
    workspace, view = table.workspace, table.workspace.new_name("unpivoted")
    workspace.fetch(
        f"CREATE VIEW {view} AS FROM (SELECT {selected} FROM {table.relation}) WHERE {filled}"
    )

    table.notes.append(note("wide", column=span))
    if len(totals) == 1 and table.complete and not _agree(_sum(totals[0]), summed):
        stated, amount = Decimal(_sum(totals[0])), Decimal(summed)
        table.warnings.append(note("total_differs", stated=stated, amount=amount, column=span))
    table.footer = []
    return resampled(table, view, headers)


def _period_columns(table: RawTable) -> dict[str, Periods]:
    """By the rest of their headers. Quarters or years beside months are their subtotals."""
    dated = [column for column in table.columns if period_in(column.name)]
    read = span_in if all(span_in(column.name) for column in dated) else period_in
    found: dict[str, dict[int, Periods]] = defaultdict(lambda: defaultdict(dict))
    for column in dated:
        first_name = re.sub(r" \([0-9]+\)$", "", column.name)
        if first_name != column.name and period_in(first_name) and first_name in table.headers:
            raise UserError(
                f"{table.name} has two columns for the period {first_name!r}.",
                hint="Write the year in each period's header, as in 2025-01.",
            )
        if (period := read(column.name)) and (column.holds_numbers or not column.filled):
            found[period.figure][period.months][period.label] = column
    finest = {figure: grains[min(grains)] for figure, grains in found.items()}
    several = {figure: periods for figure, periods in finest.items() if len(periods) > 1}
    return {name: own for name, own in several.items() if not is_total(name)} or several


def _period_labels(table: RawTable, labels: list[str], lead: Periods) -> tuple[str, list[str]]:
    """The header and the values of the new column of periods."""
    months = [int(label[1:]) for label in labels if re.fullmatch("M[0-9]+", label)]
    readings = ([parse_date(label, order) for label in labels] for order in ("dmy", "mdy"))
    # An empty column tells the order of day and month too, and it will leave no row.
    if len(readable := [dates for dates in readings if all(dates)]) == 1:
        return "Period", [str(when.start) for when in readable[0] if when]
    if len(months) < len(labels):
        return "Period", [re.sub("-M([0-9]+)$", lambda m: f"-{m[1]:0>2}", x) for x in labels]
    written = [lead[label].name if label in lead else label for label in labels]
    if months != sorted(months):
        return "Period", written  # They run into the next year, and nothing says which.
    has_years = any(header in v.YEAR or header == SHEET for header in table.headers)
    if not has_years and (year := year_in(table.title)):
        table.notes.append(note("year_from_title", year=year))
        return "Period", [f"{year}-{month:02}" for month in months]
    return "Month", [f"{month:02}" for month in months] if has_years else written


def _unnest(values: list[str]) -> str:
    return f"unnest([{', '.join(values)}])"


def _sum(column: RawColumn) -> float:
    return sum(filter(None, column.estimates(column.notation.proven_marks[:1] or ".")))


def _agree(stated: float, summed: float) -> bool:
    return abs(stated - summed) <= abs(stated) / 1000
