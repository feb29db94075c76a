"""The rows that could be totals: by a word, by blanks where a sale has labels, or by their sum."""

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from agentlab.data.parsing import vocabulary as v
from agentlab.data.parsing.dates import possible_date
from agentlab.data.parsing.number_sql import number_sql
from agentlab.data.parsing.roles import Figure, is_document
from agentlab.data.recipe import literal, quoted
from agentlab.data.sources.table import MONEY, SHEET, Cells, RawColumn, RawTable
from agentlab.figures.text import fold

SUMMARY_LABEL = f"[^a-z0-9]*{v.SUMMARY}[^a-z0-9]*"
SUSPECT_LABEL = f"{v.TOTAL_LABEL}|{SUMMARY_LABEL}|{v.EVERYTHING}"
_BARE_LABEL = f"[^a-z0-9]*{v.TOTAL}[^a-z0-9]*"
_MOST_ROWS_FOR_FAINT_SIGNS = 100_000
_MOST_LABEL_COLUMNS = 20
_LEAST_ROWS_SHORTER = 3
"""With no empty column between them: a footer or two may leave the last columns blank."""
_NOT_ADDED_UP = (Figure.IDENTIFIER, Figure.TIME, Figure.PRICE, Figure.OTHER)


@dataclass(frozen=True)
class Suspect:
    rank: int
    amount: Decimal
    running: Decimal
    """The sum of the rows up to and including this one."""
    cells: Cells
    labels: tuple[str, ...]
    blanks: tuple[bool, ...]
    """Counts only the columns that most rows fill. Words in place of a date are a blank."""

    @cached_property
    def words(self) -> list[str]:
        return [label for label in self.labels if re.fullmatch(SUSPECT_LABEL, label)]

    @property
    def bare(self) -> bool:
        """Says "Total" or "Sous-total", as opposed to "Total Sport"."""
        return any(re.fullmatch(_BARE_LABEL, word) for word in self.words)

    @property
    def plain_labels(self) -> int:
        return sum(map(bool, self.labels)) - len(self.words)


@dataclass(frozen=True)
class Suspects:
    found: list[Suspect]
    """In the order of the file."""
    rows: int
    overall: Decimal
    """The sum of every row, totals included."""


def added_column(table: RawTable) -> RawColumn | None:
    """The column on which totals are checked: an amount if there is one, and a large one."""

    def rank(column: RawColumn) -> tuple[bool, bool, float]:
        is_amount = column.figure in (Figure.REVENUE, Figure.AMOUNT)
        size = sum(abs(value) for value in column.estimates(mark_of(column)) if value)
        return column.figure not in _NOT_ADDED_UP, is_amount, size

    numbers = [column for column in _own_columns(table) if column.holds_numbers]
    amounts = [column for column in numbers if column.figure in (Figure.REVENUE, Figure.AMOUNT)]
    return max(amounts or numbers, key=rank, default=None)


def _own_columns(table: RawTable) -> list[RawColumn]:
    """Without a shorter table to the right, such as a pivot, whose totals stand beside sales."""
    for position, first in enumerate(table.columns):
        own, beside = table.columns[:position], table.columns[position:]
        last_rows = max(_LEAST_ROWS_SHORTER, len(table.sample) // 4) if first.filled else 1
        ends_early = not any(any(column.cells[-last_rows:]) for column in beside)
        if ends_early and any(c.holds_numbers and c.figure in MONEY for c in own):
            return own
    return table.columns


def mark_of(column: RawColumn) -> str:
    """Totals agree with their rows under either mark, when "1.234" is all that a column shows."""
    doubt = column.notation.doubt or ""
    return column.notation.proven_marks[:1] or ("," if "." in doubt else ".")


def label_columns(table: RawTable, added: RawColumn) -> list[RawColumn]:
    """Where a total row leaves a blank or puts its word."""
    filled = [c for c in _own_columns(table) if c.filled and c is not added and c.name != SHEET]
    labels = [
        column
        for column in filled
        if not column.holds_numbers
        or column.figure in (Figure.IDENTIFIER, Figure.TIME)
        or is_document(column.name)
        or column is table.columns[0]
    ]
    return labels[:_MOST_LABEL_COLUMNS]


def usual_columns(table: RawTable, labels: list[RawColumn]) -> list[RawColumn]:
    return [column for column in labels if 2 * column.filled >= len(table.sample)]


def sparse_sql(usual: list[RawColumn]) -> str:
    """A condition: the row leaves blank at least half of these columns."""
    blanks = " + ".join(f"({quoted(column.name)} IS NULL)::INT" for column in usual)
    return f"2 * ({blanks or 0}) >= {max(1, len(usual))}"


def find_suspects(table: RawTable, added: RawColumn) -> Suspects:
    assert table.workspace
    labels = label_columns(table, added)
    usual = usual_columns(table, labels)
    value = number_sql(quoted(added.name), added.notation, mark_of(added))
    amount, sparse = f"coalesce({value}, 0)", sparse_sql(usual)
    [(rows, overall, in_sparse_rows)] = table.workspace.fetch(
        f"SELECT count(*), sum({amount}), sum(if({sparse}, {amount}, 0)) FROM {table.relation}"
    )

    def says(pattern: str) -> str:
        texts = (f"lower(trim({quoted(column.name)}))" for column in labels)
        return " OR ".join(f"regexp_full_match({text}, {literal(pattern)})" for text in texts)

    sums_all_above = "(_amount <> 0 AND abs(2 * _amount - _running) <= abs(_amount) / 10000)"
    signs = [sums_all_above, says(SUSPECT_LABEL), sparse]
    if rows > _MOST_ROWS_FOR_FAINT_SIGNS:
        # A customer called Total Sport may have a million rows, and so may a blank label.
        # Totals weigh at least as much as the rows that they add up.
        large = "3 * abs(_amount) >= abs(_running)"
        has_blank = " OR ".join([*(f"{quoted(c.name)} IS NULL" for c in usual), large])
        signs[1] = f"CASE WHEN {has_blank} THEN {says(SUSPECT_LABEL)} END"
        if 100 * in_sparse_rows < 49 * overall:
            signs[2] = f"({sparse} AND {large})"
    found = table.workspace.fetch(
        f"FROM (SELECT row_number() OVER () AS _rank, _amount,"
        f" sum(_amount) OVER (ROWS UNBOUNDED PRECEDING) AS _running, * EXCLUDE (_amount)"
        f" FROM (SELECT {amount} AS _amount, * FROM {table.relation}))"
        f" WHERE {' OR '.join(signs)} ORDER BY _rank"
    )
    positions = [table.columns.index(column) for column in labels]

    def is_blank(label: str, column: RawColumn) -> bool:
        if label and column.holds_dates and not re.fullmatch(SUSPECT_LABEL, label):
            return possible_date(label) is None
        return not label and column in usual

    suspects = []
    for rank, stated, running, *cells in found:
        texts = tuple(fold(cells[position] or "") for position in positions)
        blanks = tuple(map(is_blank, texts, labels))
        suspects.append(Suspect(rank, stated, running, tuple(cells), texts, blanks))
    return Suspects(suspects, rows, overall)
