"""Files as a typed table in DuckDB."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from threading import Lock
from typing import TYPE_CHECKING

from sqlglot import exp

from agentlab.data.dataset import Grain, Kind, Row
from agentlab.data.execution.cache import STORED
from agentlab.data.execution.plan import DECIMAL_PLACES
from agentlab.data.execution.scope import ROWS
from agentlab.data.sources.workspace import Workspace

if TYPE_CHECKING:
    from agentlab.data.cells import Cells
    from agentlab.data.sources.table import RawTable


@dataclass
class LocalEngine:
    workspace: Workspace
    dialect: str = "duckdb"
    _lock: Lock = field(default_factory=Lock)
    """A model's tool calls may come from several threads."""

    def sql(self, query: exp.Query) -> str:
        return query.sql(self.dialect)

    def fetch(self, query: exp.Query) -> list[Row]:
        with self._lock:
            return self.workspace.fetch(self.sql(query))

    def define(self, name: str, query: exp.Query) -> None:
        self.workspace.fetch(f"CREATE OR REPLACE TEMP VIEW {name} AS {self.sql(query)}")


def stored_rows(workspace: Workspace) -> LocalEngine:
    engine = LocalEngine(workspace)
    engine.define(ROWS, exp.select("*").from_(STORED))
    return engine


def _trusted(sql: str) -> exp.Expr:
    """SQL that this package wrote for DuckDB, and that needs no translation."""
    return exp.Var(this=sql)


@dataclass(frozen=True)
class FileSource:
    table: "RawTable"
    cells: "Cells"
    wide: bool
    """Whether an amount needs more than 64 bits, which is several times slower."""

    @property
    def headers(self) -> Sequence[str]:
        return self.table.headers

    def kind(self, header: str) -> Kind:
        return self.cells.kind(header)

    def typed(self, header: str, kind: Kind, *, essential: bool) -> exp.Expr:
        if kind == "number":
            return _trusted(self.cells.number(header, strict=essential))
        if kind == "date":
            return _trusted(self.cells.date(header, strict=essential))
        return exp.column(header, quoted=True)

    def written(self, header: str) -> exp.Expr:
        return exp.column(header, quoted=True)

    def date_of(self, year: str, month: str, day: str | None) -> exp.Expr:
        return _trusted(self.cells.date_of(year, month, day))

    def grain(self, header: str) -> Grain:
        return self.cells.grain(header)

    def decimal(self, number: exp.Expr) -> exp.Expr:
        return exp.cast(number, f"DECIMAL({38 if self.wide else 18}, {DECIMAL_PLACES})")

    def relation(self) -> exp.Expr:
        return _trusted(self.table.relation)
