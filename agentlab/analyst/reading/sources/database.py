"""A table in the user's database, through SQLAlchemy. Only aggregates come back."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import sqlalchemy as sql
from sqlalchemy.exc import NoSuchModuleError, NoSuchTableError, SQLAlchemyError

from agentlab.analyst.reading.notes import listed
from agentlab.analyst.reading.sources.limits import check_width
from agentlab.analyst.reading.sources.table import SAMPLE_ROWS, SCALE, Row, Table
from agentlab.analyst.reading.sources.workspace import Workspace, literal
from agentlab.errors import UserError

_CONNECT_TIMEOUT_S = 10
_POSITION = {
    "sqlite": "instr({}, {})",
    "mysql": "instr({}, {})",
    "snowflake": "charindex({1}, {0})",
}


@dataclass(kw_only=True)
class DatabaseTable(Table):
    connection: sql.Connection

    def fetch(self, query: str) -> list[Row]:
        return [tuple(row) for row in self._run(query)]

    def store_groups(
        self, rows: str, parts: Sequence[Sequence[str]], aggregates: dict[str, str]
    ) -> None:
        keys = list(dict.fromkeys(key for part in parts for key in part))

        def groups() -> Iterator[Sequence[object]]:
            for index, part in enumerate(parts):
                selected = [key if key in part else "NULL" for key in keys]
                yield from self._run(
                    f"SELECT {index}, {', '.join([*selected, *aggregates.values()])}"
                    f" FROM ({rows}) r GROUP BY {', '.join(part)}"
                )

        types = dict.fromkeys(keys, "VARCHAR") | dict.fromkeys(aggregates, f"DECIMAL(38, {SCALE})")
        self.workspace.load("cells", {"part": "INTEGER"} | types, groups())

    def quote(self, header: str) -> str:
        return _quoted(self.connection, header)

    def text(self, header: str) -> str:
        return self._cast(self.quote(header), sql.String())

    def matches(self, text: str, pattern: str) -> str:
        condition = sql.literal_column("_text").regexp_match(sql.literal_column("_pattern"))
        template = str(condition.compile(self.connection))
        return f"({template.replace('_pattern', literal(f'^({pattern})$')).replace('_text', text)})"

    def position(self, text: str, character: str) -> str:
        template = _POSITION.get(self.connection.dialect.name, "strpos({}, {})")
        return template.format(text, literal(character))

    def decimal(self, value: str, *, wide: bool = False) -> str:
        # Through numeric, PostgreSQL's NaN would swallow every sum.
        cast = self._cast(value, sql.Numeric(35, SCALE))
        return f"nullif({cast}, 'NaN')" if self.connection.dialect.name == "postgresql" else cast

    def approximate(self, value: str) -> str:
        return self._cast(value, sql.Double())

    def row_number(self, tie_breakers: Sequence[str]) -> str:
        return f"row_number() OVER (ORDER BY {', '.join(tie_breakers)})"

    def _cast(self, value: str, kind: sql.types.TypeEngine[Any]) -> str:
        return f"CAST({value} AS {kind.compile(self.connection.dialect)})"

    def _run(self, query: str) -> sql.CursorResult[Any]:
        return self.connection.exec_driver_sql(query, execution_options={"no_parameters": True})


@contextmanager
def open_database(
    url: str, shown: str, name: str | None, workspace: Workspace
) -> Iterator[DatabaseTable]:
    """`shown` is the URL without its password."""
    try:
        with _engine(url, shown).connect() as connection:
            yield _describe(connection, shown, name, workspace)
    except SQLAlchemyError as error:
        reason = str(getattr(error, "orig", error)).splitlines()[0]
        # A driver may quote any piece of a password that holds an unescaped "@".
        for piece in set(re.findall(r"\w+", unquote(url))) - set(re.findall(r"\w+", shown)):
            reason = reason.replace(piece, "***")
        raise UserError(
            f"{shown}: {reason}",
            hint="Check the URL and the server. The password may be given in PGPASSWORD.",
        ) from None


def _engine(url: str, shown: str) -> sql.Engine:
    try:
        address = sql.make_url(re.sub("^postgres(ql)?://", "postgresql+psycopg://", url))
        settings: dict[str, Any] = {}
        if address.get_backend_name() == "postgresql":
            settings["execution_options"] = {"postgresql_readonly": True}
            if "connect_timeout" not in address.query:
                settings["connect_args"] = {"connect_timeout": _CONNECT_TIMEOUT_S}
        elif address.get_backend_name() == "sqlite" and not Path(address.database or "").is_file():
            raise UserError(f"{shown}: no such file.", hint="Check the path.")
        return sql.create_engine(address, poolclass=sql.NullPool, **settings)
    except (NoSuchModuleError, ImportError):
        raise UserError(
            f"No database driver is installed for {shown}.",
            hint="Pass a file, or install the SQLAlchemy dialect of that database.",
        ) from None
    except ValueError:
        raise UserError(
            f"{shown} is not a valid database URL.",
            hint="Write it as postgresql://USER@HOST:PORT/DATABASE.",
        ) from None


def _describe(
    connection: sql.Connection, shown: str, name: str | None, workspace: Workspace
) -> DatabaseTable:
    inspector = sql.inspect(connection)
    schema, _, bare = (name or "").rpartition(".")
    try:
        columns = inspector.get_columns(bare, schema or None) if bare else []
    except NoSuchTableError:
        columns = []
    if not columns:
        known = listed(sorted(inspector.get_table_names() + inspector.get_view_names()))
        raise UserError(
            f"{shown} has no table {name!r}." if name else f"{shown} needs a table's name.",
            hint=f"Pass --table NAME or SCHEMA.NAME. It has: {known}.",
        )
    check_width(bare, len(columns))
    relation = ".".join(_quoted(connection, part) for part in (schema, bare) if part)
    numbers = (sql.Integer, sql.Numeric, sql.Float)
    table = DatabaseTable(
        name=shown,
        workspace=workspace,
        connection=connection,
        headers=[column["name"] for column in columns],
        typed_numbers=frozenset(c["name"] for c in columns if isinstance(c["type"], numbers)),
        rows=0,
        relation=relation,
        in_file_order="ORDER BY file_row_rank",
        sample=f"(SELECT * FROM {relation} LIMIT {SAMPLE_ROWS}) s",
    )
    [(table.rows,)] = table.fetch(f"SELECT count(*) FROM {relation}")
    return table


def _quoted(connection: sql.Connection, name: str) -> str:
    # SQLAlchemy doubles "%" for a driver's parameters, and these queries have none.
    preparer = connection.dialect.identifier_preparer
    doubled = preparer.quote_identifier("%").count("%") == 2
    return preparer.quote_identifier(name).replace("%%" if doubled else "%", "%")
