"""Two exports of one system that cover the same days hold the same rows twice."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from datetime import date
from itertools import combinations

from agentlab.data.dataset import LEFT_OUT
from agentlab.data.execution.plan import FILE, Layout
from agentlab.data.execution.remarks import Remarks
from agentlab.data.recipe import literal, quoted
from agentlab.data.sources.workspace import Workspace

_LEAST_SHARE_REPEATED = 0.5
"""Of the rows on the days that two files share. Fewer are alike by chance, as in two shops."""
_LEAST_SHARE_REPEATED_UNDATED = 0.9

RowsByDay = Mapping[date | None, int]


def mark_overlaps(
    workspace: Workspace,
    stored: str,
    layout: Layout,
    files: Sequence[str],
    partial: Collection[str],
) -> Remarks:
    """Leaves out the older file's copy, since the newer has the later status and refunds."""
    dated = "date" in layout.roles
    day = f"CAST({quoted(layout.roles['date'].identifier)} AS DATE)" if dated else "NULL::DATE"
    days: dict[str, dict[date | None, int]] = defaultdict(dict)
    for file, when, rows in workspace.fetch(
        f"SELECT {quoted(FILE)}, {day}, count(*) FROM {stored} GROUP BY ALL"
    ):
        days[file][when] = rows
    last_day = {file: max(filter(None, days[file]), default=date.min) for file in days}
    by_age = sorted((file for file in files if file in days), key=last_day.__getitem__)
    remarks = Remarks()
    if all(days[a].keys().isdisjoint(days[b]) for a, b in combinations(days, 2)):
        return remarks

    workspace.fetch(f"""
        CREATE OR REPLACE TEMP TABLE copies AS
        WITH on_shared_days AS (
            SELECT rowid AS position, {quoted(FILE)} AS file,
                md5_number(CAST(row({_identity(layout, partial)}) AS VARCHAR)) AS identity
            FROM {stored} AS stored SEMI JOIN (
                SELECT {day} AS day FROM {stored} GROUP BY ALL
                HAVING count(DISTINCT {quoted(FILE)}) > 1
            ) AS shared ON {day} IS NOT DISTINCT FROM shared.day
        )
        SELECT *, row_number() OVER (PARTITION BY identity, file) AS occurrence
        FROM on_shared_days SEMI JOIN (
            SELECT identity FROM on_shared_days GROUP BY ALL HAVING min(file) < max(file)
        ) USING (identity)
    """)
    pairs = "copies AS older JOIN copies AS newer USING (identity, occurrence)"
    by_chance = 0
    for older, newer, repeated in workspace.fetch(
        f"SELECT older.file, newer.file, count(*) FROM {pairs} GROUP BY ALL ORDER BY ALL"
    ):
        if by_age.index(older) >= by_age.index(newer):
            continue
        is_identified = dated or "order" in layout.roles
        least = _LEAST_SHARE_REPEATED if is_identified else _LEAST_SHARE_REPEATED_UNDATED
        if repeated < least * _rows_on_shared_days(days[older], days[newer]):
            by_chance += repeated
            continue
        remarks.add("overlap", older=older, newer=newer, count=repeated)
        workspace.fetch(
            f"UPDATE {stored} SET {LEFT_OUT} = 'overlap' WHERE rowid IN (SELECT older.position"
            f" FROM {pairs} WHERE older.file = {literal(older)} AND newer.file = {literal(newer)})"
        )
    if by_chance:
        remarks.add("alike", count=by_chance)
    return remarks


def _identity(layout: Layout, partial: Collection[str]) -> str:
    """An order's line is the same line after its status changes. Other rows must match whole."""
    columns = list(layout.columns)
    if "order" in layout.roles and layout.plain:
        roles = ("order", "date", "customer", "product")
        columns = [layout.plain, *(layout.roles[role] for role in roles if role in layout.roles)]
    return ", ".join(quoted(c.identifier) for c in columns if c.name not in (FILE, *partial))


def _rows_on_shared_days(first: RowsByDay, second: RowsByDay) -> int:
    return min(_rows_within(first, second), _rows_within(second, first))


def _rows_within(counted: RowsByDay, other: RowsByDay) -> int:
    known = [day for day in other if day]
    start, end = min(known, default=date.max), max(known, default=date.min)
    return sum(
        rows for day, rows in counted.items() if (start <= day <= end if day else None in other)
    )
