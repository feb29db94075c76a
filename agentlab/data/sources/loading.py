"""Rows into DuckDB, as the view behind a `RawTable`."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from agentlab.data.recipe import literal, quoted
from agentlab.data.sources.table import SAMPLE_ROWS
from agentlab.data.sources.workspace import Workspace, csv_sql


def load_rows(
    workspace: Workspace, view: str, headers: Sequence[str], rows: Iterable[Sequence[str]]
) -> int:
    """Counts them. A few rows are kept in memory, and leave nothing on disk."""
    path, count = workspace.save(rows)
    source = csv_sql(path, headers)
    if count <= SAMPLE_ROWS:
        table = workspace.new_name("rows")
        workspace.fetch(f"CREATE TABLE {table} AS FROM {source}")
        path.unlink()
        source = table
    workspace.fetch(f"CREATE OR REPLACE VIEW {view} AS FROM {source}")
    return count


def read_in_place(
    workspace: Workspace, view: str, headers: Sequence[str], path: Path, separator: str, skip: int
) -> None:
    """Empty rows and repeated headers that the sample did not show are dropped."""
    not_header = " OR ".join(f"{quoted(header)} <> {literal(header)}" for header in headers[:2])
    not_empty = f"coalesce({', '.join(map(quoted, headers))}) NOT NULL"
    workspace.fetch(
        f"CREATE VIEW {view} AS FROM {csv_sql(path, headers, separator, skip)}"
        f" WHERE coalesce({not_header}, {not_empty})"
    )
