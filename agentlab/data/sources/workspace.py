"""A private DuckDB and its scratch folder, for as long as the data is open."""

import csv
import glob
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

import duckdb

from agentlab.data.recipe import literal
from agentlab.data.sources.scratch import no_room, scratch_folder
from agentlab.errors import UserError

MAX_LINE_BYTES = 8 * 2**20
MEMORY_LIMIT = "450MiB"
"""Past this, DuckDB spills to the scratch folder."""
MAX_THREADS = 4
"""Each has its own buffers."""

Result = TypeVar("Result")


@dataclass
class Workspace:
    engine: duckdb.DuckDBPyConnection
    folder: Path
    remedies: dict[str, Callable[[], object]] = field(default_factory=dict)
    """What mends a query that tripped on a row, by the words that its error then holds."""
    _numbers: Iterator[int] = field(default_factory=count)

    def fetch(self, query: str) -> list[tuple[Any, ...]]:
        return self.engine.execute(query).fetchall()

    def new_name(self, prefix: str) -> str:
        return f"{prefix}_{next(self._numbers)}"

    def save(self, rows: Iterable[Sequence[object]]) -> tuple[Path, int]:
        """Writes a CSV file, DuckDB's fastest way in, and counts its rows."""
        path, written = self.folder / f"{self.new_name('rows')}.csv", 0
        with path.open("w", encoding="utf-8", newline="") as file:
            # DuckDB takes the first line break that it meets, even quoted, for the file's own.
            file.write("\r\n")
            writer = csv.writer(file)
            for row in rows:
                writer.writerow(row)
                written += 1
        return path, written

    def tripwire(self, name: str, remedy: Callable[[], object]) -> str:
        """SQL that stops a query at a row which the sample did not foresee."""
        message = f"unforeseen row in {name}."
        self.remedies[message] = remedy
        return f"error({literal(message)})"

    def proving(self, read: Callable[[], Result]) -> Result:
        """Runs what was planned on a sample. If a row belies it, mends that and starts again."""
        while True:
            try:
                return read()
            except (duckdb.InvalidInputException, duckdb.IOException) as error:
                cause = next((words for words in self.remedies if words in str(error)), None)
                if cause is None:
                    raise
            self.proving(self.remedies.pop(cause))


@contextmanager
def open_workspace() -> Iterator[Workspace]:
    with scratch_folder() as folder:
        settings: dict[str, str | bool | int | float | list[str]] = {
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
            "temp_directory": str(folder),
            "threads": min(os.cpu_count() or 1, MAX_THREADS),
            "memory_limit": MEMORY_LIMIT,
        }
        with duckdb.connect(config=settings) as engine:
            engine.execute("SET enable_progress_bar = false")
            try:
                yield Workspace(engine, folder)
            except (duckdb.OutOfRangeException, duckdb.OutOfMemoryException) as error:
                raise UserError(
                    f"The data is too large to add up: {str(error).splitlines()[0][:100]}",
                    hint="Check that --measure names amounts, or export fewer columns.",
                ) from error
            except (duckdb.InvalidInputException, duckdb.IOException) as error:
                if str(folder) in str(error) and "write" in str(error):
                    raise no_room() from error
                raise damaged("The data", error) from error


def damaged(name: str, error: duckdb.Error) -> UserError:
    return UserError(
        f"{name} cannot be read: {str(error).splitlines()[0]}", hint="Export it again."
    )


def path_sql(path: Path) -> str:
    """DuckDB would expand `*`, `?` and `[` in a file's name."""
    return literal(glob.escape(str(path.absolute())))


def csv_sql(path: Path, headers: Sequence[str], separator: str = ",", skip: int = 1) -> str:
    """The defaults read a file written by `Workspace.save`."""
    columns = ", ".join(f"{literal(header)}: 'VARCHAR'" for header in headers)
    return (
        f"read_csv({path_sql(path)}, columns = {{{columns}}}, delim = {literal(separator)},"
        f" skip = {skip}, header = false, auto_detect = false, quote = '\"', escape = '\"',"
        f" compression = 'none', hive_partitioning = false, max_line_size = {MAX_LINE_BYTES},"
        f" buffer_size = {MAX_LINE_BYTES})"
    )
