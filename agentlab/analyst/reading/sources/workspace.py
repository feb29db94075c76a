"""A private DuckDB and its scratch folder, for the length of one reading."""

import csv
import glob
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb

from agentlab.errors import UserError

MAX_LINE_BYTES = 8 * 2**20
_MEMORY = "450MiB"
"""Past this, groups spill to the scratch folder."""
_MAX_THREADS = 4
"""Each has its own copy of the groups."""


@dataclass(frozen=True)
class Workspace:
    engine: duckdb.DuckDBPyConnection
    folder: Path

    def fetch(self, query: str) -> list[tuple[Any, ...]]:
        return self.engine.execute(query).fetchall()

    def save(self, name: str, rows: Iterable[Sequence[object]]) -> tuple[Path, int]:
        """Writes a CSV file, DuckDB's fastest way in, and counts its rows."""
        path, count = self.folder / f"{name}.csv", 0
        with path.open("w", encoding="utf-8", newline="") as file:
            # DuckDB takes the first line break that it meets, even quoted, for the file's own.
            file.write("\r\n")
            writer = csv.writer(file)
            for row in rows:
                writer.writerow(row)
                count += 1
        return path, count

    def load(self, name: str, types: dict[str, str], rows: Iterable[Sequence[object]]) -> None:
        path, _ = self.save(name, rows)
        self.fetch(f"CREATE OR REPLACE TABLE {name} AS FROM {csv_sql(path, types)}")


@contextmanager
def open_workspace() -> Iterator[Workspace]:
    with TemporaryDirectory(prefix="agentlab-") as folder:
        settings: dict[str, str | bool | int | float | list[str]] = {
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
            "temp_directory": folder,
            "threads": min(os.cpu_count() or 1, _MAX_THREADS),
            "memory_limit": _MEMORY,
        }
        with duckdb.connect(config=settings) as engine:
            engine.execute("SET enable_progress_bar = false")
            try:
                yield Workspace(engine, Path(folder))
            except (duckdb.OutOfRangeException, duckdb.OutOfMemoryException) as error:
                raise UserError(
                    f"The data is too large to add up: {str(error).splitlines()[0][:100]}",
                    hint="Check that --measure names amounts, or export fewer columns of labels.",
                ) from error


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def path_sql(path: Path) -> str:
    """DuckDB would expand `*`, `?` and `[` in a file's name."""
    return literal(glob.escape(str(path.absolute())))


def csv_sql(path: Path, types: dict[str, str], separator: str = ",", skip: int = 1) -> str:
    """The defaults read a file written by `Workspace.save`."""
    columns = ", ".join(f"{literal(name)}: {literal(kind)}" for name, kind in types.items())
    return (
        f"read_csv({path_sql(path)}, columns = {{{columns}}}, delim = {literal(separator)},"
        f" skip = {skip}, header = false, auto_detect = false, quote = '\"', escape = '\"',"
        f" compression = 'none', hive_partitioning = false, max_line_size = {MAX_LINE_BYTES},"
        f" buffer_size = {MAX_LINE_BYTES})"
    )
