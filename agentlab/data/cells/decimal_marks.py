"""Whether "1.234" is a little over one, or over a thousand, when its column does not say."""

import re
from itertools import combinations

from agentlab.data.parsing import vocabulary as v
from agentlab.data.parsing.numbers import spelling_of
from agentlab.data.parsing.roles import Figure
from agentlab.data.parsing.words import are_foreign
from agentlab.data.questions import Answer, Doubt, listed
from agentlab.data.sources.table import RawColumn, RawTable
from agentlab.errors import UserError

_POINT_CURRENCIES = {"$", "£", "₹", "¥"}
_ROWS_MULTIPLIED = 50
_NEARLY_A_NUMBER = re.compile(r"\W{0,3}[0-9][0-9.,\s]*[^\W\d]{1,8}\W{0,2}")


def likely_mark(column: RawColumn, table: RawTable, given: str | None) -> str | None:
    """By the column's own cells, the flag, arithmetic, the other columns, then the language."""
    notation = column.notation
    if column.name in table.typed_numbers:
        return "."
    if len(notation.proven_marks) == 1:
        return notation.proven_marks
    if given or not notation.doubt:
        return given or "."
    if notation.proven_marks:
        return None
    figures = [c for c in table.columns if c.holds_numbers and c.figure is not Figure.IDENTIFIER]
    if mark := _by_arithmetic(column, figures):
        return mark
    written = (c for c in figures if c.name not in table.typed_numbers and not c.holds_dates)
    elsewhere = {mark for other in written for mark in other.notation.proven_marks}
    if len(elsewhere) == 1:
        return elsewhere.pop()
    if "." in notation.doubt:
        return None
    if notation.units & _POINT_CURRENCIES:
        return "."
    # An English export that had to quote "1,200" does not write three decimals with a comma.
    english = not are_foreign(table.headers) and "€" not in notation.units
    return "." if english and table.separator == "," else None


def require_mark(column: RawColumn, table: RawTable, given: str | None) -> str:
    proven = column.notation.proven_marks
    if given and proven and given not in proven and not _has_use(given, table):
        witness = next(s.text for s in column.notation.spellings if s.marks == proven)
        word = "point" if given == "." else "comma"
        raise UserError(
            f"{table.name}: {witness!r} in column {column.name!r} has no decimal {word}.",
            hint="Remove --decimal, or the recipe's `decimal`.",
        )
    if mark := likely_mark(column, table, given):
        return mark
    raise Doubt(
        f"{table.name}: in column {column.name!r}, {column.notation.doubt!r} may have three"
        " decimals or a thousands separator.",
        [Answer("1,234.5", decimal="point"), Answer("1.234,5", decimal="comma")],
    )


def require_readable(column: RawColumn, table: RawTable) -> None:
    """A few cells that are no numbers are reported. Many, such as "1.2K", are a spelling."""

    def is_abridged(cell: str) -> bool:
        return _NEARLY_A_NUMBER.fullmatch(cell) is not None and spelling_of(cell) is None

    share = column.share(is_abridged)
    if share > 0.5 or (share > 0.05 and share * column.filled > 5):
        cell = next(filter(is_abridged, map(str.strip, column.counts)))
        raise UserError(
            f"{table.name}: {cell!r} in column {column.name!r} is not a plain number.",
            hint="Export the amounts in full, or name another column with --measure.",
        )


def require_one_basis(column: RawColumn, table: RawTable) -> None:
    """Whether a credit is a sale or a return depends on whose ledger it is."""
    tags, where = sorted(column.notation.tags), f"{table.name}: column {column.name!r}"
    if sides := [tag for tag in tags if tag.lower() in v.LEDGER_SIDES]:
        raise UserError(
            f"{where} marks amounts {listed(sides)}, which may be sales or returns.",
            hint="Remove the marks, and give the returns a minus sign.",
        )
    if len({tag in v.WITH_TAX for tag in tags}) > 1:
        raise UserError(
            f"{where} mixes amounts in {listed(tags)}, which do not add up.",
            hint="Write them all before tax, or all with tax.",
        )


def _has_use(mark: str, table: RawTable) -> bool:
    notations = (column.notation for column in table.columns if column.holds_numbers)
    return any(notation.doubt or mark in notation.proven_marks for notation in notations)


def _by_arithmetic(column: RawColumn, figures: list[RawColumn]) -> str | None:
    """The mark under which the column is the product of two others."""
    clear = [other for other in figures if not other.notation.doubt][:12]
    low, high = column.estimates("."), column.estimates(",")
    telling = [row for row, value in enumerate(low) if value != high[row]][:_ROWS_MULTIPLIED]
    for pair in combinations(clear, 2):
        left, right = (other.estimates(other.notation.proven_marks[:1] or ".") for other in pair)
        products = {row: (left[row] or 0) * (right[row] or 0) for row in telling}
        for mark, values in ((".", low), (",", high)):
            if all(abs((values[row] or 0) - product) < 0.51 for row, product in products.items()):
                return mark
    return None
