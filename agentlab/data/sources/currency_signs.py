"""Amounts written in several currencies get a column that says which, so that one can be kept."""

from agentlab.data.recipe import literal, quoted
from agentlab.data.sources.header import unique_names
from agentlab.data.sources.table import MONEY, RawTable, resampled
from agentlab.figures.currencies import currency_of


def with_currency_column(table: RawTable) -> RawTable:
    mixed = [
        column
        for column in table.columns
        if column.figure in MONEY and column.holds_numbers
        if len(set(map(currency_of, column.notation.units))) > 1
    ]
    if not mixed or not (workspace := table.workspace):
        return table
    # The longest first: "US$" holds "$".
    tests = (
        f"WHEN contains({quoted(column.name)}, {literal(unit)}) THEN '{currency_of(unit)}'"
        for column in mixed
        for unit in sorted(column.notation.units, key=len, reverse=True)
    )
    headers = unique_names([*table.headers, "Currency"])
    view = workspace.new_name("with_currency")
    workspace.fetch(
        f"CREATE VIEW {view} AS SELECT *, CASE {' '.join(tests)} END AS {quoted(headers[-1])}"
        f" FROM {table.relation}"
    )
    return resampled(table, view, headers)
