"""One SELECT on top of another."""

from collections.abc import Mapping

from sqlglot import exp


def cell(identifier: str) -> exp.Column:
    return exp.column(identifier, quoted=True)


def select_from(cells: Mapping[str, exp.Expr], rows: exp.Expr) -> exp.Select:
    """`rows` is a table or a SELECT. It becomes part of the result, uncopied."""
    named = [exp.alias_(value, name, quoted=True, copy=False) for name, value in cells.items()]
    if isinstance(rows, exp.Select):
        rows = rows.subquery("r", copy=False)
    return exp.Select(expressions=named).from_(rows, copy=False)


def with_cells(cells: Mapping[str, exp.Expr], rows: exp.Select) -> exp.Select:
    select = select_from(cells, rows)
    select.set("expressions", [exp.Star(), *select.expressions])
    return select
