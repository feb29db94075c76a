"""Labels that differ only by case or spaces are one, and a placeholder is no label."""

from collections.abc import Sequence

from agentlab.data.execution.plan import Layout
from agentlab.data.parsing.vocabulary import PLACEHOLDERS
from agentlab.data.recipe import literal, quoted
from agentlab.data.sources.table import RawTable
from agentlab.data.sources.workspace import Workspace

_MOST_MEMBERS_PER_ROW = 0.9
"""A column with more distinct values in the sample holds identifiers or free text."""
_ROWS_PER_UPDATE = 2_000_000
"""An update is held in memory until it ends."""
_ODD_SPACE = r"^ | $|  |[\t\n\r\x{a0}\x{2000}-\x{200a}\x{202f}]"


def _tidy(label: str) -> str:
    return " ".join(label.split())


def merge_labels(workspace: Workspace, stored: str, table: RawTable, layout: Layout) -> None:
    """Rewrites only the untidy cells, so that a clean column costs one grouping."""
    members = [layout.roles[role] for role in ("customer", "product") if role in layout.roles]
    for index, column in enumerate(layout.columns):
        if column.kind != "text":
            continue
        cells = [cell for row in table.sample if (cell := row[index]) is not None]
        distinct = set(cells)
        is_order = column == layout.roles.get("order")
        is_identifier = is_order or len(distinct) > _MOST_MEMBERS_PER_ROW * len(cells)
        sample_tells = table.complete or (is_identifier and column not in members)
        if not sample_tells or _is_untidy(list(distinct)):
            # Some systems tell two orders apart by case alone.
            _merge(workspace, stored, column.identifier, fold_case=not is_order)


def _is_untidy(labels: Sequence[str]) -> bool:
    keys = {label.lower() for label in labels}
    if len(keys) < len(labels) or not keys.isdisjoint(PLACEHOLDERS):
        return True
    return any(label != _tidy(label) for label in labels)


def _merge(workspace: Workspace, stored: str, identifier: str, fold_case: bool) -> None:
    column = quoted(identifier)
    key = "lower({})" if fold_case else "{}"
    placeholders = ", ".join(map(literal, PLACEHOLDERS))
    workspace.fetch(
        f"CREATE OR REPLACE TEMP TABLE written AS SELECT {column} AS cell, count(*) AS uses"
        f" FROM {stored} WHERE {column} IS NOT NULL GROUP BY {column}"
    )
    [(is_untidy,)] = workspace.fetch(f"""
        SELECT count(DISTINCT {key.format("cell")}) < count(*)
            OR bool_or(lower(cell) IN ({placeholders}) OR regexp_matches(cell, '{_ODD_SPACE}'))
        FROM written
    """)
    if not is_untidy:
        return
    workspace.fetch(f"""
        CREATE OR REPLACE TEMP TABLE merged AS
        WITH tidied AS (
            SELECT *, trim(regexp_replace(cell, '[\\s\\pZ]+', ' ', 'g')) AS label FROM written
        ), counted AS (
            SELECT *, sum(uses) OVER (PARTITION BY label) AS label_uses FROM tidied
        )
        SELECT cell, CASE WHEN lower(label) NOT IN ({placeholders}) THEN first_value(label)
            OVER (PARTITION BY {key.format("label")} ORDER BY label_uses DESC, label)
            END AS spelling
        FROM counted QUALIFY spelling IS DISTINCT FROM cell
    """)
    [(last_row,)] = workspace.fetch(f"SELECT max(rowid) FROM {stored}")
    for start in range(0, last_row + 1, _ROWS_PER_UPDATE):
        workspace.fetch(
            f"UPDATE {stored} AS stored SET {column} = merged.spelling FROM merged"
            f" WHERE stored.{column} = merged.cell"
            f" AND stored.rowid BETWEEN {start} AND {start + _ROWS_PER_UPDATE - 1}"
        )
