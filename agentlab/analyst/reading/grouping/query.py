"""The SQL that turns the table into one line per sale."""

from collections.abc import Callable, Sequence

from agentlab.analyst.reading.planning.arithmetic import Formula
from agentlab.analyst.reading.planning.columns import Column
from agentlab.analyst.reading.planning.currency import currency_filter
from agentlab.analyst.reading.planning.plan import Plan
from agentlab.analyst.reading.planning.timeline import PERIOD
from agentlab.analyst.reading.planning.wide import Wide
from agentlab.analyst.reading.sources.table import Table
from agentlab.analyst.reading.sources.workspace import literal

_NOTHING = "[ –—$€£-]*"


def row_amount(plan: Plan) -> str:
    """Of a row of the table, before any unpivoting."""
    amount = plan.measure.amount
    numbers = [column.number for column in amount.columns]
    if plan.wide:
        numbers[0] = f"coalesce({numbers[0]}, 0)"
    return _exactly(amount, numbers, plan.table)


def numbered(plan: Plan, selected: str) -> str:
    """The table's rows, with a `file_row_rank` that is the same from one query to the next."""
    ties = [row_amount(plan), *(column.text for column in plan.columns)]
    return f"SELECT {plan.table.row_number(ties)} AS file_row_rank, {selected}"


def kept_rows(plan: Plan, left_out: Sequence[int]) -> str:
    """A relation: the table without its total rows, and in one currency."""
    relation, conditions = plan.table.relation, []
    if left_out:
        relation = f"({numbered(plan, f't.* FROM {relation} t')}) numbered"
        conditions.append(f"file_row_rank NOT IN ({', '.join(map(str, left_out))})")
    if plan.options.currency:
        kept = currency_filter(plan.options.currency, plan.money, plan.currency)
        conditions += [kept] if kept else []
    if not conditions:
        return relation
    return f"(SELECT * FROM {relation} WHERE {' AND '.join(conditions)}) kept"


def rows_sql(plan: Plan, left_out: Sequence[int], *, checks: bool = True) -> str:
    """One line per sale: `dated`, `label_N`, `amount`, `quantity`, and what checks them."""
    table, measure, source = plan.table, plan.measure, kept_rows(plan, left_out)
    keys = {"dated": plan.timeline.sql if plan.timeline else "''"}
    keys |= {f"label_{i}": label.sql for i, label in enumerate(plan.labels)}
    names: dict[Column, str] = {}

    def parsed(formula: Formula) -> list[str]:
        return [names.setdefault(column, f"number_{len(names)}") for column in formula.columns]

    if plan.wide:
        source += _unpivoting(plan.wide)
        keys["cell"] = _by_period(plan.wide, lambda column: column.text)
        keys["number_0"] = _by_period(plan.wide, lambda column: column.number)
        figures = {"amount": "number_0"}
    else:
        keys["cell"] = plan.money[0].text
        figures = {"amount": _exactly(measure.amount, parsed(measure.amount), table)}
    if measure.quantity:
        [figures["quantity"]] = parsed(Formula.of(measure.quantity))
    if checks:
        if measure.check:
            operands = [table.approximate(name) for name in parsed(measure.check)]
            figures["expected"] = measure.check.sql(operands)
        for i, other in enumerate(measure.alternatives):
            figures[f"other_{i}"] = _exactly(other, parsed(other), table)
    inner = keys | {name: column.number for column, name in names.items()}
    outer = {key: key for key in keys if key != "number_0"} | figures
    # An empty cell or a dash, under a period, is no sale.
    where = f"\nWHERE NOT {table.matches('cell', _NOTHING)}" if plan.wide else ""
    return f"{_select(outer)}\nFROM (\n{_select(inner)}\nFROM {source}\n) parsed{where}"


def _exactly(formula: Formula, operands: list[str], table: Table) -> str:
    if len(operands) > 1:
        operands = [table.decimal(operands[0], wide=True), *operands[1:]]
    return formula.sql(operands)


def _unpivoting(wide: Wide) -> str:
    labels = " UNION ALL ".join(f"SELECT {literal(p)} AS period_label" for p in wide.periods)
    return f" CROSS JOIN ({labels}) periods"


def _by_period(wide: Wide, sql: Callable[[Column], str]) -> str:
    branches = (f"WHEN {literal(p)} THEN {sql(c)}" for p, c in wide.periods.items())
    return f"CASE {PERIOD} {' '.join(branches)} END"


def _select(columns: dict[str, str]) -> str:
    lines = (name if sql == name else f"{sql} AS {name}" for name, sql in columns.items())
    return "SELECT\n  " + ",\n  ".join(lines)
