"""A small table, or a SQLite file, is copied and then read exactly as an export would be."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from decimal import Decimal
from pathlib import Path
from urllib.parse import unquote

from agentlab.data.questions import listed
from agentlab.data.recipe import quoted
from agentlab.data.sources.limits import check_width
from agentlab.data.sources.table import SAMPLE_ROWS, RawTable, sample_of
from agentlab.data.sources.totals import without_totals
from agentlab.data.sources.wide import unpivoted
from agentlab.data.sources.workspace import Workspace, csv_sql
from agentlab.errors import UserError


def as_text(value: object) -> str | None:
    """A value as an export would write it."""
    if isinstance(value, float | Decimal):
        digits = f"{Decimal(str(value)):f}"
        return digits.rstrip("0").rstrip(".") if "." in digits else digits
    if value is None or isinstance(value, bytes | memoryview):
        return None
    return str(value).replace("\0", "") or None


def local_table(
    name: str,
    headers: Sequence[str],
    rows: Iterable[Sequence[str | None]],
    workspace: Workspace,
    typed_numbers: frozenset[str] = frozenset(),
) -> RawTable:
    path, count = workspace.save(rows)
    if not count:
        raise UserError(f"{name}: the table has no rows.", hint="Check --table.")
    view = workspace.new_name("copy")
    workspace.fetch(f"CREATE VIEW {view} AS FROM {csv_sql(path, headers)}")
    return RawTable(
        name=name,
        headers=list(headers),
        sample=sample_of(workspace, view, count),
        complete=count <= SAMPLE_ROWS,
        workspace=workspace,
        relation=view,
        typed_numbers=typed_numbers,
    )


def copy_of(whole: RawTable, workspace: Workspace) -> RawTable:
    table = local_table(whole.name, whole.headers, whole.sample, workspace, whole.typed_numbers)
    return unpivoted(without_totals(table))


def no_such_table(database: str, name: str | None, known: Iterable[str]) -> UserError:
    return UserError(
        f"{database} has no table {name!r}." if name else f"{database} needs a table's name.",
        hint=f"Pass --table NAME or SCHEMA.NAME. It has: {listed(sorted(known))}.",
    )


def copy_of_sqlite(url: str, name: str | None, workspace: Workspace) -> RawTable:
    path = Path(unquote(url.partition(":///")[2].partition("?")[0]))
    if not path.is_file():
        raise UserError(f"{url}: no such file.", hint="Check the path.")
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
            listing = "SELECT name FROM sqlite_master WHERE type IN ('table', 'view')"
            known = {table.lower(): table for (table,) in database.execute(listing)}
            wanted = (name or "").lower()
            table = known.get(wanted) or known.get(wanted.removeprefix("main."))
            if table is None:
                raise no_such_table(url, name, known.values())
            copy = _copied(url, database.execute(f"SELECT * FROM {quoted(table)}"), workspace)
    except sqlite3.Error as error:
        raise UserError(f"{url}: {error}.", hint="Check that it is a SQLite file.") from None
    return unpivoted(without_totals(copy))


def _copied(url: str, cursor: sqlite3.Cursor, workspace: Workspace) -> RawTable:
    headers = [column[0] for column in cursor.description]
    check_width(url, len(headers))
    with_text: set[str] = set()

    def rows() -> Iterator[list[str | None]]:
        for row in cursor:
            # In SQLite each cell has its own type.
            with_text.update(h for h, v in zip(headers, row, strict=True) if isinstance(v, str))
            yield [as_text(value) for value in row]

    table = local_table(url, headers, rows(), workspace)
    table.typed_numbers = frozenset(headers) - with_text
    return table
