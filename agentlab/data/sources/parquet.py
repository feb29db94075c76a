"""Parquet files, queried in place."""

from pathlib import Path

import duckdb

from agentlab.data.recipe import quoted
from agentlab.data.sources.header import unique_names
from agentlab.data.sources.limits import check_width
from agentlab.data.sources.table import SAMPLE_ROWS, Cells, RawTable
from agentlab.data.sources.workspace import Workspace, damaged, path_sql
from agentlab.errors import UserError

_NUMBER_TYPES = ("INT", "INTEGER", "DECIMAL", "DOUBLE", "FLOAT")
_RUNS = 4


def open_parquet(path: Path, name: str, workspace: Workspace) -> RawTable:
    file = f"read_parquet({path_sql(path)}, hive_partitioning = false)"
    try:
        workspace.fetch("SET TimeZone = 'UTC'")
        columns = workspace.fetch(f"DESCRIBE FROM {file}")
        [(rows,)] = workspace.fetch(f"SELECT count(*) FROM {file}")
    except duckdb.Error as error:
        raise damaged(name, error) from error
    check_width(name, len(columns))
    if not rows:
        raise UserError(f"{name} has columns and no rows.", hint="Check the export.")
    headers = unique_names([column[0] for column in columns])
    texts = (f"#{i}::VARCHAR AS {quoted(header)}" for i, header in enumerate(headers, 1))
    view = workspace.new_name("parquet")
    workspace.fetch(f"CREATE VIEW {view} AS SELECT {', '.join(texts)} FROM {file}")

    runs = 1 if rows <= SAMPLE_ROWS else _RUNS
    length = min(rows, SAMPLE_ROWS) // runs
    sample: list[Cells] = []
    for run in range(runs):
        offset = (rows - length) * run // max(1, runs - 1)
        sample += workspace.fetch(f"FROM {view} LIMIT {length} OFFSET {offset}")
    return RawTable(
        name=name,
        headers=headers,
        sample=sample,
        complete=rows <= SAMPLE_ROWS,
        workspace=workspace,
        relation=view,
        typed_numbers=frozenset(
            header
            for header, column in zip(headers, columns, strict=True)
            if column[1].partition("(")[0].endswith(_NUMBER_TYPES)
        ),
    )
