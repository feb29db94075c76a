"""Total and subtotal rows are left out, and checked against the rows that they add up.

Rows of the same shape are judged together, by their sums: a customer may be called Total.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from itertools import dropwhile

from agentlab.data.parsing import vocabulary as v
from agentlab.data.parsing.roles import is_total
from agentlab.data.sources.notes import note
from agentlab.data.sources.suspects import (
    SUMMARY_LABEL,
    SUSPECT_LABEL,
    Suspect,
    Suspects,
    added_column,
    find_suspects,
    label_columns,
    sparse_sql,
    usual_columns,
)
from agentlab.data.sources.table import RawColumn, RawTable
from agentlab.errors import UserError
from agentlab.figures.text import fold

_MOST_GROUPS_PER_TOTAL = 60
_LAST_ROWS = 5
_BY_CHANCE = 4
"""A sale may happen to equal the sum of so few others."""


def without_totals(table: RawTable) -> RawTable:
    """A large table is searched only if its sample, or later any row, looks like a total."""
    workspace, added = table.workspace, added_column(table)
    if not workspace or not added or not (labels := label_columns(table, added)):
        return table
    view = workspace.new_name("sales_rows")

    def define(clause: str) -> None:
        workspace.fetch(f"CREATE OR REPLACE VIEW {view} AS FROM {table.relation} {clause}")

    def leave_out_totals() -> list[Suspect]:
        totals = _total_rows(table, added)
        ranks = ", ".join(str(total.rank) for total in totals)
        define(f"QUALIFY row_number() OVER () NOT IN ({ranks})" if totals else "")
        return totals

    usual = usual_columns(table, labels)
    if not table.complete and not _shows_a_suspect(labels, usual):
        tripwire = workspace.tripwire(view, leave_out_totals)
        define(f"WHERE CASE WHEN {sparse_sql(usual)} THEN {tripwire} ELSE true END")
        return replace(table, relation=view)
    totals = workspace.proving(leave_out_totals)
    if not totals:
        return table
    if table.complete:
        return replace(table, relation=view, sample=list(workspace.fetch(f"FROM {view}")))
    left_out = {total.cells for total in totals}
    sample = [row for row in table.sample if tuple(row) not in left_out]
    return replace(table, relation=view, sample=sample)


def _shows_a_suspect(labels: list[RawColumn], usual: list[RawColumn]) -> bool:
    """A word that only a few rows use, or a row with few labels."""
    suspect = re.compile(SUSPECT_LABEL, re.IGNORECASE)
    words = (value for column in labels if not column.holds_numbers for value in column.counts)
    rows = zip(*(column.cells for column in usual), strict=True)
    return any(2 * row.count(None) >= len(row) for row in rows) or any(
        map(suspect.fullmatch, words)
    )


def _total_rows(table: RawTable, added: RawColumn) -> list[Suspect]:
    suspects = find_suspects(table, added)
    if not suspects.found:
        return []
    judge = _Judge(suspects, whole=added.notation.whole)
    members = {fold(value) for column in label_columns(table, added) for value in column.counts}
    totals = {suspect for suspect in suspects.found if _is_certain(suspect, suspects, members)}
    for alike in _by_shape([suspect for suspect in suspects.found if suspect not in totals]):
        totals |= judge.totals_among(alike, totals)
    totals |= _footer(suspects, totals)
    if not totals or len(totals) == suspects.rows:
        return []

    kept = suspects.overall - sum(total.amount for total in totals)
    stating = {total for total in totals if total.amount and any(map(is_total, total.words))}
    agreeing = judge.spans(totals)
    failed = [total.amount for total in stating if total not in agreeing]
    claims = [*(total.amount for total in totals), sum(failed, Decimal(0))]
    if not failed or any(judge.equal(claim, kept, suspects.rows) for claim in claims):
        table.notes.append(note("totals_agree" if agreeing else "totals", count=len(totals)))
        return list(totals)
    stated = max(failed, key=abs)
    if any(judge.equal(levels * stated, kept, 1) for levels in (2, 3, 4)):
        raise UserError(
            f"{table.name}: its rows add up to a multiple of its total row, so groups"
            " and their details share a column.",
            hint="Export the pivot table in tabular form, or without its subtotals.",
        )
    table.notes.append(note("totals", count=len(totals)))
    table.warnings.append(note("total_differs", stated=stated, amount=kept, column=added.name))
    return list(totals)


class _Judge:
    def __init__(self, suspects: Suspects, *, whole: bool) -> None:
        self._suspects = suspects
        self._rounding = Decimal("0.5" if whole else "0.005")

    def totals_among(self, alike: list[Suspect], known: set[Suspect]) -> set[Suspect]:
        model, spans = alike[0], self.spans(known | set(alike))
        agreeing = {suspect for suspect in alike if suspect in spans}
        longest = max((spans[suspect] for suspect in agreeing), default=0)
        if not model.words:
            if not any(model.blanks):
                return set()
            several = len(agreeing) >= max(2, 0.8 * len(alike)) and longest > 1
            return agreeing if several else self._grand_total(alike, known)
        if self._repeats_the_rest(alike, known):
            return set(alike)
        if any(model.blanks):
            return set(alike) if 2 * len(agreeing) >= len(alike) else set()
        # With no blank it could be a sale to a company called Total, so it takes more.
        if not model.bare:
            spans = self.spans(known | set(alike), below=False)
            longest = max(spans.get(suspect, 0) for suspect in alike)
        labels_of_a_total = 1 if model.bare or longest > _BY_CHANCE else 0
        sale_like = model.plain_labels > labels_of_a_total
        enough = len(agreeing) >= max(len(alike) / 2, 2 if sale_like else 1)
        return set(alike) if enough and longest > 1 else set()

    def spans(self, totals: set[Suspect], *, below: bool = True) -> dict[Suspect, int]:
        """For each total that equals a run of sales beside it, the length of that run."""
        ordered = sorted(totals, key=lambda total: total.rank)
        rows, overall = self._suspects.rows, self._suspects.overall
        upwards = [(t, rows - t.rank, overall - t.running) for t in reversed(ordered) if below]
        downwards = [(t, t.rank - 1, t.running - t.amount) for t in ordered]
        return dict(self._scan(upwards)) | dict(self._scan(downwards))

    def equal(self, stated: Decimal, summed: Decimal, rows: int) -> bool:
        """Rounded rows may miss their rounded total a little."""
        return abs(stated - summed) <= min(self._rounding * rows, abs(stated) / 1000)

    def _scan(self, steps: list[tuple[Suspect, int, Decimal]]) -> Iterator[tuple[Suspect, int]]:
        """Each step gives the rows passed and their sum. A run starts at an end, or at a total."""
        starts, skipped = [(0, Decimal(0))], Decimal(0)
        for index, (total, rows, amount) in enumerate(steps):
            sales, sold = rows - index, amount - skipped
            for first, before in [starts[0], *starts[-_MOST_GROUPS_PER_TOTAL:]]:
                run = sales - first
                if total.amount and run > 0 and self.equal(total.amount, sold - before, run):
                    yield total, run
                    break
            starts.append((sales, sold))
            skipped += total.amount

    def _grand_total(self, alike: list[Suspect], known: set[Suspect]) -> set[Suspect]:
        """A row with no word, equal to all those on one side, with at most a footer beyond it."""
        rows = self._suspects.rows
        for suspect in alike:
            if suspect.rank == 1 or suspect.rank > rows - _LAST_ROWS:
                totals = {suspect} | _footer(self._suspects, {*known, suspect})
                sales = rows - len(known | totals)
                enough = sales > (_BY_CHANCE if suspect.plain_labels else 1)
                if enough and self.spans(known | totals).get(suspect) == sales:
                    return totals
        return set()

    def _repeats_the_rest(self, alike: list[Suspect], known: set[Suspect]) -> bool:
        """A member such as "All regions", wherever its rows stand."""
        model, own = alike[0], sum((suspect.amount for suspect in alike), Decimal(0))
        rest = self._suspects.overall - own - sum(total.amount for total in known)
        sales = self._suspects.rows - len(alike) - len(known)
        named = model.bare or not any(map(is_total, model.words))
        return named and sales >= 2 * len(alike) > 2 and self.equal(own, rest, sales)


def _is_certain(suspect: Suspect, suspects: Suspects, members: set[str]) -> bool:
    """A total even if its sum is off: it says so, and is not shaped like a sale."""
    blanks, alone = sum(suspect.blanks), not suspect.plain_labels
    words = list(filter(is_total, suspect.words))
    if not words:
        at_the_end = suspect.rank > suspects.rows - _LAST_ROWS
        summary = any(re.fullmatch(SUMMARY_LABEL, word) for word in suspect.words)
        return bool(summary and blanks and alone and at_the_end)
    if any(re.match(v.SURE_TOTAL, word) for word in words):
        return True
    large = 3 * abs(suspect.amount) >= abs(suspects.overall)
    if not blanks:
        return suspect.bare and alone and large and suspect.rank == suspects.rows
    if any(re.sub(rf"\W*\b{v.TOTAL}\b\W*", "", word) in members for word in words):
        return True
    if alone:
        return suspect.bare or large or blanks > 1 or not suspect.amount
    return suspect.bare and (large or blanks > suspect.plain_labels)


def _by_shape(suspects: list[Suspect]) -> list[list[Suspect]]:
    """The most numerous first, since subtotals must be known before the total above them."""
    groups = defaultdict(list)
    for suspect in suspects:
        worded = tuple(label in suspect.words for label in suspect.labels)
        name = "" if suspect.bare or any(suspect.blanks) else " ".join(suspect.words)
        groups[worded, suspect.blanks, name].append(suspect)
    return sorted(groups.values(), key=lambda group: (-len(group), group[0].rank))


def _footer(suspects: Suspects, totals: set[Suspect]) -> set[Suspect]:
    """Tax or average lines, between a total and the end of the table."""
    tail: list[Suspect] = []
    for suspect in reversed(suspects.found):
        if suspect.rank != suspects.rows - len(tail) or not (
            suspect in totals or any(suspect.blanks)
        ):
            break
        tail.append(suspect)
    return set(dropwhile(lambda suspect: suspect not in totals, reversed(tail)))
