"""Whether "1.234" is a little over one, or over a thousand, when its column does not say."""

import re
from dataclasses import replace

from agentlab.analyst.reading.options import DECIMAL_MARKS
from agentlab.analyst.reading.parsing import vocabulary
from agentlab.analyst.reading.parsing.roles import Role
from agentlab.analyst.reading.planning.arithmetic import best_fit
from agentlab.analyst.reading.planning.columns import Column, numeric
from agentlab.analyst.reading.planning.products import possible_products
from agentlab.analyst.reading.sources.table import SAMPLE_ROWS, Table
from agentlab.errors import UserError

_POINT_CURRENCIES = {"$", "£", "₹", "¥"}
_FRENCH_ACCENT = re.compile(r"(?i)[éè]\w")
"""Inside a word: an English export may well say "Café"."""


def is_french(table: Table) -> bool:
    return any(
        header in vocabulary.FRENCH or _FRENCH_ACCENT.search(header) for header in table.headers
    )


def presume_marks(columns: list[Column], flag: str | None) -> None:
    """Gives each column of numbers the likeliest mark, so that arithmetic can be tried."""
    for column in numeric(columns):
        if column.notation.doubt:
            mark = _evidence(column, columns, flag) or "."
            column.notation = replace(column.notation, presumed_mark=mark)


def require_mark(column: Column, columns: list[Column], flag: str | None) -> None:
    """For a column that the figures depend on: evidence, or a refusal."""
    table = column.table
    if column.notation.doubt and table.rows > SAMPLE_ROWS and not column.typed:
        column.learn_from_all_rows(unread_only=False)
    proven = column.notation.proven_marks
    if flag and len(proven) == 1 and proven != DECIMAL_MARKS[flag] and not column.typed:
        witness = next(s.text for s in column.notation.spellings if s.marks == proven)
        raise UserError(
            f"{table.name}: {witness!r} in column {column.name!r} has no decimal {flag}.",
            hint="Remove --decimal.",
        )
    if not (cell := column.notation.doubt) or column.typed:
        return
    if not (mark := _evidence(column, columns, flag)):
        raise UserError(
            f"{table.name}: in column {column.name!r}, {cell!r} may have three decimals"
            " or a thousands separator.",
            hint="Name the decimal mark: pass --decimal point or --decimal comma.",
        )
    column.notation = replace(column.notation, presumed_mark=mark)
    table.notes.add("decimal_point" if mark == "." else "decimal_comma", column=column.name)


def _by_arithmetic(column: Column, figures: list[Column]) -> str | None:
    """The mark under which an amount is its quantity times its price."""
    if column.role not in (Role.REVENUE, Role.AMOUNT):
        return None
    products = possible_products([c for c in figures if not c.notation.doubt], column)
    original, fitting = column.notation, []
    for mark in ".,":
        column.notation = replace(original, presumed_mark=mark)
        fitting += [mark] * bool(best_fit(column, products))
    column.notation = original
    return fitting[0] if len(fitting) == 1 else None


def _evidence(column: Column, columns: list[Column], flag: str | None) -> str | None:
    if flag:
        return DECIMAL_MARKS[flag]
    notation, table = column.notation, column.table
    if notation.proven_marks:
        return None
    figures = [c for c in numeric(columns) if c.role is not Role.IDENTIFIER]
    if mark := _by_arithmetic(column, figures):
        return mark
    elsewhere = {mark for c in figures if not c.typed for mark in c.notation.proven_marks}
    if len(elsewhere) == 1:
        return elsewhere.pop()
    if "." in (notation.doubt or "") or is_french(table):
        return None
    # An English export that had to quote "1,200" does not write three decimals with a comma.
    english = table.separator == "," and "€" not in notation.units
    return "." if english or notation.units & _POINT_CURRENCIES else None
