"""Gives each line its order's labels, and its share of the order's amounts."""

from collections.abc import Callable, Mapping, Sequence

from sqlglot import exp, parse_one

from agentlab.data.dataset import Kind
from agentlab.data.execution.selects import cell, select_from, with_cells

AsDecimal = Callable[[exp.Expr], exp.Expr]

_WHOLE_ORDER = 'OVER (PARTITION BY "_order_")'
_UP_TO_THIS_LINE = 'OVER (PARTITION BY "_order_" ORDER BY "_weight_" ROWS UNBOUNDED PRECEDING)'


def spread_over_lines(
    rows: exp.Select,
    names: Sequence[str],
    shared: Mapping[str, Kind],
    order: exp.Expr,
    weight: exp.Expr,
    as_decimal: AsDecimal,
) -> exp.Select:
    """The same columns, `names`, of which `shared` describe the whole order."""
    rows = with_cells({"_order_": order, "_weight_": as_decimal(weight)}, rows)
    windows: dict[str, exp.Expr] = {
        "_whole_": parse_one(f'sum("_weight_") {_WHOLE_ORDER}'),
        "_so_far_": parse_one(f'sum("_weight_") {_UP_TO_THIS_LINE}'),
        "_lines_": parse_one(f"count(*) {_WHOLE_ORDER}"),
        "_line_": parse_one(f"count(*) {_UP_TO_THIS_LINE}"),
    }
    cells: dict[str, exp.Expr] = {name: cell(name) for name in names}
    for index, (name, kind) in enumerate(shared.items()):
        of_order = cell(f"_of_order_{index}_")
        highest = exp.Max(this=cell(name))
        windows[of_order.name] = exp.Window(this=highest, partition_by=[cell("_order_")])
        if kind == "number":
            value = _share(of_order, as_decimal)
        else:
            value = exp.Coalesce(this=cell(name), expressions=[of_order])
        cells[name] = exp.case().when(cell("_order_").is_(exp.null()), cell(name)).else_(value)
    return select_from(cells, with_cells(windows, rows))


def _share(amount: exp.Expr, as_decimal: AsDecimal) -> exp.Expr:
    """The difference of two rounded running totals, so that the shares add up exactly."""

    def running_total(weights: str, lines: str) -> exp.Expr:
        fraction = parse_one(
            f'CASE WHEN "_whole_" <> 0 THEN CAST({weights} AS DOUBLE) / "_whole_"'
            f' ELSE CAST({lines} AS DOUBLE) / "_lines_" END'
        )
        return as_decimal(amount * fraction)

    before = running_total('"_so_far_" - "_weight_"', '"_line_" - 1')
    return as_decimal(running_total('"_so_far_"', '"_line_"') - before)
