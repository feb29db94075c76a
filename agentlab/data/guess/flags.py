"""The flags, written into a recipe: whatever they settle is then saved with the report."""

import re
from typing import Any

from sqlglot import exp

from agentlab.data.execution.expressions import column_names, parse_expression
from agentlab.data.guess.currency import settle_currency
from agentlab.data.guess.orders import order_column
from agentlab.data.options import ReadOptions
from agentlab.data.parsing.roles import Figure, figure_of
from agentlab.data.parsing.vocabulary import CURRENCY
from agentlab.data.questions import listed
from agentlab.data.recipe import Choice, Deduction, PerOrder, Recipe, quoted
from agentlab.data.sources.table import RawTable
from agentlab.errors import UserError

_GIVEN_AS_IS = ("table", "sheet", "encoding", "decimal", "date_order", "start", "end", "all_rows")
_OPERATOR = re.compile(r"\s*(?:[-+*/×()]|abs(?=\()|[0-9]+(?:\.[0-9]+)?)\s*")
_KINDS = {
    Figure.DISCOUNT: "discount",
    Figure.REFUND: "refund",
    Figure.TAX: "tax",
    Figure.SHIPPING: "shipping",
}


def apply_flags(recipe: Recipe, options: ReadOptions, table: RawTable) -> Recipe:
    if options.measure:
        recipe = with_measure(recipe, options.measure, table)
        if sum(header in CURRENCY for header in table.headers) > 1:
            recipe = recipe.edited(currency_column=())  # The new amount may have its own.
    if options.measure or options.currency:
        recipe = settle_currency(recipe, table, options)
    return with_other_flags(recipe, options, table)


def with_other_flags(recipe: Recipe, options: ReadOptions, table: RawTable) -> Recipe:
    changes: dict[str, Any] = {
        name: getattr(options, name) for name in _GIVEN_AS_IS if getattr(options, name)
    }
    if options.date_column:
        header = table.column(options.date_column).name
        changes["date"] = Choice(value=quoted(header), why="Given by --date-column.")
    if options.by:
        changes["breakdowns"] = tuple(table.column(name).name for name in options.by)
    shared = (table.column(name).name for name in options.share)
    changes["share"] = tuple(dict.fromkeys([*recipe.share, *shared]))
    changes["where"] = tuple(dict.fromkeys([*recipe.where, *options.where]))
    return recipe.edited(**changes)


def with_measure(recipe: Recipe, measure: str, table: RawTable) -> Recipe:
    """Nothing is deducted but what the formula says. `once(...)` counts it once per order."""
    once = re.fullmatch(r"once\((.+)\)", measure) if not table.find(measure) else None
    tree = parse_expression(_as_expression(once[1] if once else measure, table))
    names = column_names(tree)
    for column in map(table.column, names):
        if column.filled and not column.holds_numbers:
            raise UserError(
                f"{table.name}: column {column.name!r} holds no numbers.",
                hint="Pass --measure with a column of amounts.",
            )
    deductions: list[Deduction] = []
    while isinstance(tree, exp.Sub) and (taken := column_names(tree.expression)):
        kind: Any = _KINDS.get(figure_of(taken[0]), "other")
        deductions.insert(0, Deduction(kind=kind, value=_written(tree.expression)))
        tree = tree.this
    recipe = recipe.edited(
        revenue=Choice(value=_written(tree), why="Given by --measure."),
        deduct=tuple(deductions),
        tax="unknown",
        discount=None,
        refund=None,
    )
    if not once:
        return recipe
    if (order := order_column(table)) is None:
        raise UserError(f"{table.name} has no order number.", hint="Remove once() from --measure.")
    return recipe.edited(
        order=Choice(value=quoted(order.name)), per_order=PerOrder(columns=tuple(names))
    )


def _written(tree: exp.Expr) -> str:
    """In a sum, as in `1 - discount`, a blank is zero."""
    root = exp.Paren(this=tree.copy())
    for column in list(root.find_all(exp.Column)):
        if column.find_ancestor(exp.Add, exp.Sub):
            column.replace(exp.Coalesce(this=column.copy(), expressions=[exp.convert(0)]))
    written: str = root.this.sql("duckdb", normalize_functions="lower")
    return written


def _as_expression(formula: str, table: RawTable) -> str:
    """A header may hold spaces and signs, so the longest stretch that is one is taken first."""
    parts, rest = [], formula.strip()
    while rest:
        ends = [match.start() for match in re.finditer(r"[-+*/×)]|$", rest) if match.start()]
        stretches = (rest[:end] for end in reversed(ends))
        if name := next((text for text in stretches if _is_header(text, table)), None):
            parts.append(quoted(table.column(name.strip().strip('"')).name))
            rest = rest[len(name) :]
        elif operator := _OPERATOR.match(rest):
            parts.append(operator[0].strip().replace("×", "*"))
            rest = rest[operator.end() :]
        else:
            numbers = (column.name for column in table.columns if column.holds_numbers)
            raise UserError(
                f"{table.name} has no column {rest[: ends[0]].strip()!r}.",
                hint=f"Pass --measure with one of {listed(numbers)}.",
            )
    return " ".join(parts)


def _is_header(text: str, table: RawTable) -> bool:
    """Punctuation is optional in a header, but the signs of the formula must not be swallowed."""
    column = table.find(text.strip().strip('"'))
    return column is not None and all(text.count(s) <= column.name.count(s) for s in "-+*/×()")
