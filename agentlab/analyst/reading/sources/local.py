"""Files, queried in place by DuckDB."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import duckdb

from agentlab.analyst.reading.sources.header import unique_names
from agentlab.analyst.reading.sources.limits import check_width
from agentlab.analyst.reading.sources.table import (
    NARROW_DIGITS,
    SAMPLE_ROWS,
    SCALE,
    WIDE_DIGITS,
    Row,
    Table,
)
from agentlab.analyst.reading.sources.workspace import Workspace, csv_sql, literal, path_sql
from agentlab.errors import UserError

SAMPLE_RUNS = 40
_NUMBER_TYPES = ("INT", "DECIMAL", "DOUBLE", "FLOAT")


@dataclass(kw_only=True)
class LocalTable(Table):
    safe_casts: bool = True
    repair: Callable[[], None] | None = None
    """Reads the file again, row by row, if DuckDB trips on it."""

    def fetch(self, query: str) -> list[Row]:
        try:
            return self.workspace.fetch(query)
        except (duckdb.InvalidInputException, duckdb.IOException) as error:
            repair, self.repair = self.repair, None
            if repair is None:
                raise _damaged(self.name, error) from error
            repair()
            return self.fetch(query)

    def store_groups(
        self, rows: str, parts: Sequence[Sequence[str]], aggregates: dict[str, str]
    ) -> None:
        keys = list(dict.fromkeys(key for part in parts for key in part))
        masks = ["".join("0" if key in part else "1" for key in keys) for part in parts]
        index = " ".join(f"WHEN {int(mask, 2)} THEN {i}" for i, mask in enumerate(masks))
        figures = [f"{sql} AS {name}" for name, sql in aggregates.items()]
        sets = ", ".join(f"({', '.join(part)})" for part in parts)
        self.fetch(
            f"CREATE OR REPLACE TABLE cells AS SELECT"
            f" CASE grouping({', '.join(keys)}) {index} END AS part,"
            f" {', '.join(keys + figures)} FROM ({rows}) GROUP BY GROUPING SETS ({sets})"
        )

    def quote(self, header: str) -> str:
        return '"' + header.replace('"', '""') + '"'

    def text(self, header: str) -> str:
        name = self.quote(header)
        return f"CAST({name} AS VARCHAR)" if header in self.typed_numbers else name

    def matches(self, text: str, pattern: str) -> str:
        return f"regexp_full_match({text}, {literal(pattern)})"

    def position(self, text: str, character: str) -> str:
        return f"strpos({text}, {literal(character)})"

    def decimal(self, value: str, *, wide: bool = False) -> str:
        digits = WIDE_DIGITS if wide else NARROW_DIGITS
        return f"TRY_CAST({value} AS DECIMAL({digits + SCALE}, {SCALE}))"

    def approximate(self, value: str) -> str:
        return f"CAST({value} AS DOUBLE)"

    def row_number(self, tie_breakers: Sequence[str]) -> str:
        return "row_number() OVER ()"

    def read_from(self, path: Path, separator: str = ",", skip: int = 1) -> None:
        rows = csv_sql(path, dict.fromkeys(self.headers, "VARCHAR"), separator, skip)
        # Empty rows and repeated headers that the sample did not show are dropped.
        not_header = " OR ".join(f"{self.quote(h)} <> {literal(h)}" for h in self.headers[:2])
        not_empty = f"coalesce({', '.join(map(self.quote, self.headers))}) NOT NULL"
        self.fetch(
            f"CREATE OR REPLACE VIEW sales AS FROM {rows} WHERE coalesce({not_header}, {not_empty})"
        )

    def fill(self, rows: Iterable[Sequence[str]]) -> None:
        """Takes tidy rows as the content of the table."""
        path, self.rows = self.workspace.save("rows", rows)
        if not self.rows:
            raise UserError(f"{self.name} has a header and no rows.", hint="Check the export.")
        self.read_from(path)
        self.fetch(
            "CREATE OR REPLACE TABLE sample AS FROM sales QUALIFY"
            f" (row_number() OVER () - 1) // {SAMPLE_ROWS // SAMPLE_RUNS}"
            f" % {-(-self.rows // SAMPLE_ROWS)} = 0"
        )
        if self.rows <= SAMPLE_ROWS:
            self.fetch("CREATE OR REPLACE VIEW sales AS FROM sample")


def open_parquet(path: Path, name: str, workspace: Workspace) -> LocalTable:
    file = f"read_parquet({path_sql(path)}, hive_partitioning = false)"
    try:
        workspace.fetch("SET TimeZone = 'UTC'")
        columns = workspace.fetch(f"DESCRIBE FROM {file}")
        [(rows,)] = workspace.fetch(f"SELECT count(*) FROM {file}")
    except duckdb.Error as error:
        raise _damaged(name, error) from error
    check_width(name, len(columns))
    headers = unique_names([column[0] for column in columns])
    kinds = {header: column[1] for header, column in zip(headers, columns, strict=True)}
    numbers = frozenset(
        header
        for header, kind in kinds.items()
        if kind.partition("(")[0].removesuffix("EGER").endswith(_NUMBER_TYPES)
    )
    table = LocalTable(
        name=name, workspace=workspace, headers=headers, rows=rows, typed_numbers=numbers
    )
    selected = []
    for position, header in enumerate(headers, 1):
        value = f"#{position}"
        if header not in numbers or kinds[header] == "FLOAT":
            value += "::VARCHAR"
        if kinds[header] == "FLOAT":
            value += "::DOUBLE"  # Through its text, 19.99 stays 19.99.
        selected.append(f"{value} AS {table.quote(header)}")
    table.fetch(f"CREATE VIEW sales AS SELECT {', '.join(selected)} FROM {file}")
    runs = 1 if rows <= SAMPLE_ROWS else 4
    spread = " UNION ALL ".join(
        f"(FROM sales LIMIT {SAMPLE_ROWS // runs} OFFSET {rows * run // runs})"
        for run in range(runs)
    )
    table.fetch(f"CREATE TABLE sample AS {spread}")
    return table


def _damaged(name: str, error: duckdb.Error) -> UserError:
    return UserError(
        f"{name} cannot be read: {str(error).splitlines()[0]}", hint="Export it again."
    )
