"""One pass over every row, for all that the reading must account for."""

from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from sqlglot import exp

from agentlab.data.dataset import Engine
from agentlab.data.execution.plan import DECIMAL_PLACES, UNREADABLE, Layout
from agentlab.data.execution.scope import ROWS


@dataclass(frozen=True)
class Tally:
    """The rows that share a reason to be left out, if any, and a currency."""

    reason: str | None
    currency: str | None
    rows: int
    plain: Decimal
    revenue: Decimal
    blank_rows: int
    unreadable_rows: int
    negative_rows: int
    negative: Decimal
    undated_rows: int
    undated: Decimal
    first_day: date | None
    last_day: date | None
    deductions: tuple[Decimal, ...]


def exact(value: Decimal | float | None) -> Decimal:
    """A figure from an engine, without the zeros of its scale."""
    return Decimal(f"{value or 0:.{DECIMAL_PLACES}f}".rstrip("0").rstrip(".")) + 0


def tally_query(layout: Layout, reason: exp.Expr, currency_column: str | None) -> exp.Select:
    nothing = exp.cast(exp.null(), "int")
    cells = {
        "reason": reason,
        "currency": exp.column(currency_column, quoted=True) if currency_column else nothing,
        "plain": layout.plain.sql if layout.plain else nothing,
        "revenue": layout.roles["revenue"].sql if layout.plain else nothing,
        "unreadable": exp.column(UNREADABLE, quoted=True),
        "dated": layout.roles["date"].sql if "date" in layout.roles else nothing,
    }
    cells |= {f"deduction_{i}": column.sql for i, column in enumerate(layout.deductions)}
    rows = exp.select(*(exp.alias_(cell, name) for name, cell in cells.items())).from_(ROWS)
    figures = exp.select(
        "reason",
        "currency",
        "count(*)",
        "sum(plain)",
        "sum(revenue)",
        "count(revenue)",
        "sum(unreadable)",
        "count(CASE WHEN revenue < 0 THEN 1 END)",
        "sum(CASE WHEN revenue < 0 THEN revenue END)",
        "count(dated)",
        "sum(CASE WHEN dated IS NULL THEN revenue END)",
        "min(dated)",
        "max(dated)",
        *(f"sum(deduction_{index})" for index in range(len(layout.deductions))),
    )
    return figures.from_(rows.subquery("r")).group_by("reason", "currency")


def run_tally(engine: Engine, query: exp.Select) -> list[Tally]:
    return [_tally(*row) for row in engine.fetch(query)]


def _tally(reason: str | None, currency: str | None, rows: int, *figures: Any) -> Tally:
    plain, revenue, amounts, unreadable, negative_rows, negative = figures[:6]
    dated, undated, first, last, *deductions = figures[6:]
    return Tally(
        reason=reason,
        currency=currency,
        rows=rows,
        plain=exact(plain),
        revenue=exact(revenue),
        blank_rows=max(rows - amounts - int(unreadable), 0),
        unreadable_rows=int(unreadable),
        negative_rows=negative_rows,
        negative=exact(negative),
        undated_rows=rows - dated,
        undated=exact(undated),
        first_day=first.date() if isinstance(first, datetime) else first,
        last_day=last.date() if isinstance(last, datetime) else last,
        deductions=tuple(map(exact, deductions)),
    )
