"""Which column of one table is the key of another, judged on their headers and their samples."""

from collections.abc import Sequence
from dataclasses import dataclass

from agentlab.data.execution.fitting import header_key
from agentlab.data.execution.plan import FILE
from agentlab.data.execution.stacking import Stack
from agentlab.data.parsing.roles import Figure, is_document, is_identifier
from agentlab.data.sources.table import SHEET, RawColumn

BARE_KEYS = ("id", "key", "code", "no", "number", "ref", "reference", "name", "nom", "numero")
_LEAST_FOUND = 0.5
_LEAST_FOUND_UNDER_ANOTHER_NAME = 0.9
_LEAST_DISTINCT = 0.8
"""A few repeated keys are a fault in a lookup table. Many make it another kind of table."""
_LEADING_COLUMNS = 2


@dataclass(frozen=True)
class Link:
    column: str
    key: str
    """The column of the other table that `column` refers to."""
    is_lookup: bool
    """Whether the other table is meant to have one row for each key."""


def _singular(name: str) -> str:
    name = name.lower()
    return name.removesuffix("ies") + "y" if name.endswith("ies") else name.removesuffix("s")


def find_link(table: Stack, other: Stack) -> Link | None:
    found = []
    has_dated_amounts = any(column.holds_dates for column in other.table.columns) and any(
        column.holds_numbers and column.figure in (Figure.REVENUE, Figure.AMOUNT)
        for column in other.table.columns
    )
    distinct_rows = list({tuple(row) for row in _without_file(other)})
    for position, key in enumerate(other.table.columns):
        if key.name in (FILE, SHEET) or not key.filled or key.holds_dates:
            continue
        if has_dated_amounts and not (is_identifier(key.name) or is_document(key.name)):
            continue  # A budget with one row for each region is no table of regions.
        filled = sum(row[position] is not None for row in distinct_rows)
        is_lookup = key.distinct >= _LEAST_DISTINCT * filled
        for column in table.table.columns:
            least = _least_found(column, key, other.stem, is_lookup and position < _LEADING_COLUMNS)
            if least is not None and (share := _share_found(column, key, other)) >= least:
                rank = (is_lookup, -least, is_identifier(key.name), share, -position)
                found.append((rank, Link(column.name, key.name, is_lookup)))
    return max(found, key=lambda pair: pair[0])[1] if found else None


def _without_file(stack: Stack) -> Sequence[Sequence[str | None]]:
    rows = stack.table.sample
    return [row[:-1] for row in rows] if len(stack.parts) > 1 else rows


def _least_found(column: RawColumn, key: RawColumn, stem: str, leads: bool) -> float | None:
    """How much of the column must be among the keys, given their names. None if none would do."""
    if not column.filled or column.name in (FILE, SHEET):
        return None
    ours, theirs, subject = (
        header_key(column.name),
        header_key(key.name),
        header_key(_singular(stem)),
    )
    if theirs in BARE_KEYS:
        # `customer_id` refers to the `id` of customers, while two `id` columns are unrelated.
        named = next((ours.replace(word, "", 1) for word in BARE_KEYS if word in ours), ours)
        if named and (named in subject or subject in named):
            return _LEAST_FOUND
    elif ours == theirs:
        names_the_rows = leads and (not key.holds_numbers or theirs in subject)
        if names_the_rows or is_identifier(key.name) or is_document(key.name):
            return _LEAST_FOUND
    # Small numbers are found in any table, so only texts can link on their values alone.
    return _LEAST_FOUND_UNDER_ANOTHER_NAME if leads and not key.holds_numbers else None


def _share_found(column: RawColumn, key: RawColumn, other: Stack) -> float:
    if not other.table.complete and header_key(key.name) in header_key(column.name):
        # Two samples of large tables seldom meet. The join counts the rows without a match.
        return _LEAST_FOUND
    keys = {_comparable(cell) for cell in key.counts}
    return sum(_comparable(cell) in keys for cell in column.counts) / column.distinct


def _comparable(cell: str) -> str:
    return cell.strip().lower().removesuffix(".0")
