"""The table that the model's code works on: aggregated until it fits, never sampled."""

import csv
import io
import re
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal

from agentlab.analyst.sales import DAY, MONTH, Key, Sales, Totals
from agentlab.figures.escaping import one_line
from agentlab.figures.text import fold

FILE_NAME = "sales.csv"
OTHERS = "(others)"
_HEADERS = {MONTH: "month", DAY: "day"}
_MEASURES = ("amount", "quantity", "source_rows")
_MEMBERS_KEPT = (None, 1_000, 20, 5)
"""Each dimension is tried whole, then with fewer and fewer members named."""
_LEAST_BYTES_PER_ROW = 6


@dataclass(frozen=True)
class Table:
    csv: str
    rows: int
    total: Decimal
    columns: Mapping[str, int | None]
    """How many members of each column are named; None for all of them."""


def fit_table(sales: Sales, most_bytes: int, question: str = "") -> Table:
    """Add one column after another while the table fits, the ones that the question names first."""
    dimensions = sorted(sales.dimensions, key=lambda d: not _is_named(d.name, question, sales))
    table = _table(sales, {}, None)
    assert table is not None
    if sales.reading.date_column:
        table = _table(sales, {MONTH: None}, most_bytes) or table
    for dimension in dimensions:
        limits = [n for n in _MEMBERS_KEPT if n is None or n < dimension.members]
        wider = (_table(sales, {**table.columns, dimension.name: n}, most_bytes) for n in limits)
        table = next(filter(None, wider), table)
    return _table(sales, {DAY: None, **table.columns}, most_bytes) or table


def _is_named(column: str, question: str, sales: Sales) -> bool:
    """By its header, or by one of its larger members."""
    asked = fold(question.replace("_", " "))
    names = (fold(name.replace("_", " ")) for name in (column, *sales.top(column, 100)[0]))
    return any(re.search(rf"\b{re.escape(name)}s?\b", asked) for name in names if name in asked)


def _table(sales: Sales, columns: Mapping[str, int | None], most_bytes: int | None) -> Table | None:
    cells = _grouped(sales, columns)
    if cells is None or (most_bytes and len(cells) * _LEAST_BYTES_PER_ROW > most_bytes):
        return None
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    taken = {*_HEADERS.values(), *_MEASURES}
    headers = [_HEADERS.get(c) or one_line(f"{c}_label" if c in taken else c) for c in columns]
    writer.writerow([*headers, *_MEASURES])
    for key in sorted(cells, key=lambda key: [label or "" for label in key]):
        cell, labels = cells[key], (one_line(label or "") for label in key)
        writer.writerow([*labels, _digits(cell.amount), _digits(cell.quantity), cell.rows])
    if most_bytes and len(text.getvalue().encode()) > most_bytes:
        return None
    total = sum((cell.amount for cell in cells.values()), Decimal(0))
    return Table(text.getvalue(), len(cells), total, columns)


def _grouped(sales: Sales, columns: Mapping[str, int | None]) -> dict[Key, Totals] | None:
    cells = sales.totals(list(columns))
    if cells is None or not any(columns.values()):
        return cells
    named = [sales.top(column, n)[0] if n else None for column, n in columns.items()]
    groups: dict[Key, Totals] = {}
    for key, cell in cells.items():
        group = tuple(
            label if kept is None or label is None or label in kept else OTHERS
            for label, kept in zip(key, named, strict=True)
        )
        groups[group] = groups[group] + cell if group in groups else cell
    return groups


def _digits(value: Decimal | None) -> str:
    return "" if value is None else f"{value.normalize():f}"
