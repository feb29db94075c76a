"""What a database says of its table, each value as exact SQL, and a sample to guess on."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Literal, Self
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import sqlalchemy
from sqlalchemy.exc import NoSuchTableError
from sqlglot import exp

from agentlab.data.databases.copies import as_text, no_such_table
from agentlab.data.databases.server import Server
from agentlab.data.execution.plan import DECIMAL_PLACES
from agentlab.data.sources.header import unique_names
from agentlab.data.sources.limits import check_width
from agentlab.data.sources.table import SAMPLE_ROWS, Cells, RawTable
from agentlab.errors import UserError

Stored = Literal["integer", "decimal", "single", "money", "date", "timestamp", "instant", "text"]
NUMBERS = ("integer", "decimal", "single", "money")
DATES = ("date", "timestamp", "instant")

_MOST_STATUSES = 50
_MOST_WITNESSES = 2_000


def as_decimal(number: exp.Expr) -> exp.Expr:
    return exp.cast(number, f"DECIMAL(38, {DECIMAL_PLACES})")


@dataclass(frozen=True)
class StoredColumn:
    identifier: str
    stored: Stored


@dataclass(frozen=True)
class ServerTable:
    relation: exp.Table
    columns: Mapping[str, StoredColumn]
    dialect: str
    time_zone: str | None = None
    """Set only if some column holds instants."""

    @property
    def headers(self) -> list[str]:
        return list(self.columns)

    def in_zone(self, zone: str | None) -> Self:
        """UTC by default: the session's own zone would move sales between months."""
        if all(column.stored != "instant" for column in self.columns.values()):
            return self
        try:
            return replace(self, time_zone=ZoneInfo(zone).key if zone else "UTC")
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise UserError(
                f"The recipe's time_zone {zone!r} is unknown.", hint="Write it as Europe/Paris."
            ) from None

    def cell(self, header: str) -> exp.Column:
        return exp.column(self.columns[header].identifier, quoted=True)

    def value(self, header: str) -> exp.Expr:
        """As a decimal, a timestamp or a text, according to how it is stored."""
        cell, stored = self.cell(header), self.columns[header].stored
        if stored in ("integer", "money"):
            return as_decimal(cell)
        if stored in NUMBERS:
            number = _shortest(cell) if stored == "single" else cell
            return exp.case().when(self.is_finite(header), as_decimal(number))
        if stored == "instant":
            return exp.cast(self._wall_clock(cell), "timestamp")
        return exp.cast(cell, "timestamp" if stored in DATES else "text")

    def is_finite(self, header: str) -> exp.Expr:
        """False for NaN too, which would swallow every sum."""
        return exp.Abs(this=self.cell(header)) < exp.Literal.number("1e28")

    def _wall_clock(self, instant: exp.Expr) -> exp.Expr:
        zone = exp.convert(self.time_zone)
        if self.dialect != "mysql":
            return exp.AtTimeZone(this=instant, zone=zone)
        if self.time_zone == "UTC":
            return instant  # As the session is, and without the server's tables of zones.
        return exp.Anonymous(this="CONVERT_TZ", expressions=[instant, exp.convert("+00:00"), zone])


def _shortest(single: exp.Expr) -> exp.Expr:
    """A 32-bit 12345.67 is really 12345.6699, and a direct cast keeps only six digits of it."""
    double = exp.cast(single, "double")
    cents = exp.cast(double, "DECIMAL(38, 2)")
    return exp.case().when(exp.cast(cents, "float").eq(single), cents).else_(double)


def _stored_as(kind: sqlalchemy.types.TypeEngine[Any], dialect: str) -> Stored:
    name = type(kind).__name__
    if isinstance(kind, sqlalchemy.DateTime):
        is_instant = kind.timezone or (name == "TIMESTAMP" and dialect in ("mysql", "bigquery"))
        return "instant" if is_instant else "timestamp"
    if name in ("TIMESTAMP_TZ", "TIMESTAMP_LTZ", "DATETIMEOFFSET"):
        return "instant"
    if isinstance(kind, sqlalchemy.Date):
        return "date"
    if isinstance(kind, sqlalchemy.Integer):
        return "integer"
    if name == "REAL" or (name == "FLOAT" and dialect == "mysql"):
        return "single"
    if name in ("MONEY", "SMALLMONEY"):
        return "money"
    return "decimal" if isinstance(kind, sqlalchemy.Numeric | sqlalchemy.Float) else "text"


def describe(server: Server, name: str | None) -> ServerTable:
    inspector = sqlalchemy.inspect(server.connection)
    schema, _, bare = (name or "").rpartition(".")
    # A table's own name may hold a point.
    places: list[tuple[str | None, str]] = [(None, name)] if name else []
    if schema and bare:
        places.append((schema, bare))
    for within, table in places:
        with suppress(NoSuchTableError):
            if found := inspector.get_columns(table, within):
                return table_of(server.connection.dialect, server.dialect, within, table, found)
    known = inspector.get_table_names() + inspector.get_view_names()
    raise no_such_table(server.name, name, known)


def table_of(
    reflection: sqlalchemy.Dialect, dialect: str, schema: str | None, name: str, columns: list[Any]
) -> ServerTable:
    def stored_name(reflected: str) -> str:
        """SQLAlchemy writes Snowflake's names in lower case, which would not match once quoted."""
        if reflection.requires_name_normalize:
            return str(reflection.denormalize_name(reflected))
        return str(reflected)

    check_width(name, len(columns))
    headers = unique_names([column["name"] for column in columns])
    return ServerTable(
        relation=exp.table_(stored_name(name), db=schema and stored_name(schema), quoted=True),
        columns={
            header: StoredColumn(stored_name(column["name"]), _stored_as(column["type"], dialect))
            for header, column in zip(headers, columns, strict=True)
        },
        dialect=dialect,
    )


def read_sample(server: Server, table: ServerTable) -> RawTable:
    rows = _as_texts(server, _values(table).limit(SAMPLE_ROWS + 1))
    sample = _raw_table(server.name, table, rows, complete=len(rows) <= SAMPLE_ROWS)
    if sample.complete or (unseen := _rows_with_unseen_labels(table, sample)) is None:
        return sample
    return _raw_table(server.name, table, rows + _as_texts(server, unseen), complete=False)


def _values(table: ServerTable) -> exp.Select:
    values = []
    for position, (header, column) in enumerate(table.columns.items()):
        value = table.value(header)
        if column.stored in ("decimal", "single"):
            # An amount that is not finite is unreadable, which is more than blank.
            flag = exp.case().when(table.is_finite(header).not_(), exp.convert("NaN"))
            value = exp.Coalesce(this=exp.cast(value, "text"), expressions=[flag])
        if column.stored in ("integer", "date"):
            value = table.cell(header)
        values.append(exp.alias_(value, f"c{position}"))
    return exp.select(*values).from_(table.relation)


def _as_texts(server: Server, query: exp.Select) -> list[Cells]:
    return [tuple(map(as_text, row)) for row in server.fetch(query)]


def _raw_table(name: str, table: ServerTable, rows: list[Cells], complete: bool) -> RawTable:
    stored = [column.stored for column in table.columns.values()]
    rows = [
        tuple(
            cell.rstrip("0").rstrip(".") if cell and kind in NUMBERS and "." in cell else cell
            for cell, kind in zip(row, stored, strict=True)
        )
        for row in rows
    ]
    numbers = (header for header, column in table.columns.items() if column.stored in NUMBERS)
    return RawTable(
        name=name,
        headers=table.headers,
        sample=rows,
        complete=complete,
        typed_numbers=frozenset(numbers),
    )


def _rows_with_unseen_labels(table: ServerTable, sample: RawTable) -> exp.Select | None:
    """The first rows may show no cancelled order. This gives a row for each status they lack."""
    unseen = []
    for column in sample.columns:
        if table.columns[column.name].stored == "text" and column.distinct <= _MOST_STATUSES:
            label = table.value(column.name)
            seen = sorted({cell or "" for cell in column.cells})
            unseen.append(exp.case().when(label.isin(*seen).not_(), label))
    if not unseen:
        return None
    any_order = exp.Order(expressions=[unseen[0].copy()])
    rank = exp.Window(this=exp.RowNumber(), partition_by=unseen, order=any_order)
    is_new = exp.or_(*(label.is_(exp.null()).not_() for label in unseen))
    rows = _values(table).select(exp.alias_(rank, "place")).where(is_new)
    cells = [f"c{position}" for position in range(len(table.columns))]
    return exp.select(*cells).from_(rows.subquery("r")).where("place = 1").limit(_MOST_WITNESSES)
