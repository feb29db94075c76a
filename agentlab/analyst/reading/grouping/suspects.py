"""The rows that could be totals: by a word, by blanks where a sale has labels, or by their sum."""

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from agentlab.analyst.reading.grouping.query import numbered, row_amount
from agentlab.analyst.reading.parsing import vocabulary as v
from agentlab.analyst.reading.parsing.dates import possible_date
from agentlab.analyst.reading.parsing.roles import SHEET, Role, is_document, is_total
from agentlab.analyst.reading.parsing.words import fold
from agentlab.analyst.reading.planning.columns import Column
from agentlab.analyst.reading.planning.plan import Plan
from agentlab.analyst.reading.sources.table import SAMPLE_ROWS, Table, exact

SUMMARY_LABEL = f"[^a-z0-9]*{v.SUMMARY}[^a-z0-9]*"
SUSPECT_LABEL = f"{v.TOTAL_LABEL}|{SUMMARY_LABEL}|{v.EVERYTHING}"
_BARE_LABEL = f"[^a-z0-9]*{v.TOTAL}[^a-z0-9]*"
_MOST_ROWS_FOR_FAINT_SIGNS = 5 * SAMPLE_ROWS


@dataclass(frozen=True)
class Suspect:
    rank: int
    amount: Decimal
    running: Decimal
    """The sum of the rows up to and including this one."""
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


def is_half(part: Decimal | float | None, whole: Decimal | float) -> bool:
    """Totals weigh at least as much as the rows that they add up, give or take some rounding."""
    return 100 * (part or 0) >= 49 * whole


def key_columns(plan: Plan) -> list[Column]:
    """Where a total row leaves a blank or puts its word."""
    first = [column for column in plan.columns if column.values][:1]
    dated = plan.timeline.columns if plan.timeline else ()
    documents = [c for c in plan.columns if is_document(c.name) and c.role is Role.IDENTIFIER]
    worded = [c for c in plan.columns if any(map(is_total, c.values))]
    keys = dict.fromkeys([*first, *dated, *plan.dimensions, *documents, *worded])
    return [column for column in keys if column not in plan.money and column.name != SHEET]


def find_suspects(plan: Plan) -> Suspects | None:
    table, keys = plan.table, key_columns(plan)
    if not keys:
        return None
    fullest = max(column.filled for column in plan.columns)
    usual = {f"key_{i}": 2 * column.filled >= fullest for i, column in enumerate(keys)}
    texts = (f"lower(trim(coalesce({c.text}, ''))) AS key_{i}" for i, c in enumerate(keys))
    figures = f"coalesce({row_amount(plan)}, 0) AS amount, {', '.join(texts)} FROM {table.relation}"
    blanks = [f"CASE WHEN {key} = '' THEN 1 ELSE 0 END" for key in usual if usual[key]]
    [(count, overall, in_sparse_rows)] = table.fetch(
        f"SELECT count(*), sum(amount), sum(CASE WHEN {_sparse(blanks)} THEN amount ELSE 0 END)"
        f" FROM (SELECT {figures}) n"
    )
    signs = _signs(table, list(usual), blanks, heavy_blanks=is_half(in_sparse_rows, overall))
    found = table.fetch(
        f"SELECT file_row_rank, amount, running, {', '.join(usual)} FROM (SELECT n.*,"
        f" sum(amount) OVER ({table.in_file_order} ROWS UNBOUNDED PRECEDING) AS running"
        f" FROM ({numbered(plan, figures)}) n) r WHERE {' OR '.join(signs)} ORDER BY file_row_rank"
    )
    if not found:
        return None

    def is_blank(label: str, column: Column) -> bool:
        if label and column.holds_dates and not re.fullmatch(SUSPECT_LABEL, label):
            return possible_date(label) is None
        return not label and 2 * column.filled >= fullest

    suspects = [
        Suspect(
            rank,
            exact(stated),
            exact(running),
            tuple(map(fold, labels)),
            tuple(map(is_blank, labels, keys)),
        )
        for rank, stated, running, *labels in found
    ]
    return Suspects(suspects, count, exact(overall))


def _signs(table: Table, keys: list[str], blanks: list[str], *, heavy_blanks: bool) -> list[str]:
    """Conditions, any of which makes a row a suspect."""

    def says(pattern: str) -> str:
        return f"({' OR '.join(table.matches(key, pattern) for key in keys)})"

    sums_all_above = "(amount <> 0 AND abs(2 * amount - running) * 10000 <= abs(amount))"
    if table.rows <= _MOST_ROWS_FOR_FAINT_SIGNS:
        return [sums_all_above, says(SUSPECT_LABEL), _sparse(blanks)]
    # A customer called Total Sport may have a million rows, and so may a blank label.
    large = "3 * abs(amount) >= abs(running)"
    return [
        sums_all_above,
        says(_BARE_LABEL),
        f"(({' + '.join(blanks) or 0} > 0 OR {large}) AND {says(SUSPECT_LABEL)})",
        _sparse(blanks) if heavy_blanks else f"({_sparse(blanks)} AND {large})",
    ]


def _sparse(blanks: list[str]) -> str:
    return f"2 * ({' + '.join(blanks) or 0}) >= {max(1, len(blanks))}"
