"""A recipe applied to its sources: typed rows that answer SQL for the length of a run."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any, Literal, Protocol

from sqlglot import exp

from agentlab.data.recipe import Recipe
from agentlab.errors import UserError
from agentlab.figures.text import fold

Kind = Literal["text", "number", "date"]
Grain = Literal["hour", "day", "month", "quarter", "year"]
Row = tuple[Any, ...]

SALES = "sales"
ALL_ROWS = "all_rows"
LEFT_OUT = "_left_out_"


@dataclass(frozen=True)
class Column:
    name: str
    """The header as the file spells it. For a computed role, its formula in plain words."""
    kind: Kind
    """Numbers are DECIMAL and dates TIMESTAMP. A blank or unreadable cell is NULL."""
    identifier: str
    """Its name in SQL."""

    @property
    def sql(self) -> exp.Column:
        return exp.column(self.identifier, quoted=True)


@dataclass(frozen=True)
class Note:
    """A sentence about the reading, in both report languages. It may quote the file."""

    fr: str
    en: str


@dataclass(frozen=True)
class LeftOut:
    reason: str
    rows: int
    amount: Decimal | None


@dataclass(frozen=True)
class BridgeStep:
    """The first step is the plain sum and the last the revenue. Those between are signed."""

    label: Note
    amount: Decimal
    rows: int | None = None


@dataclass(frozen=True)
class Reading:
    source: str
    """The files' names, or a URL without its password."""
    recipe: str
    rows: int
    """Those that count."""
    revenue: Decimal | None
    measure: str | None
    quantity: str | None
    date_column: str | None
    currency: str | None
    first_day: date | None
    last_day: date | None
    left_out: tuple[LeftOut, ...]
    unused: tuple[str, ...]
    bridge: tuple[BridgeStep, ...]
    notes: tuple[Note, ...]
    warnings: tuple[Note, ...]
    """What a reader must know before trusting the figures."""


class Engine(Protocol):
    dialect: str

    def sql(self, query: exp.Query) -> str: ...

    def fetch(self, query: exp.Query) -> list[Row]: ...


@dataclass(frozen=True)
class Dataset:
    engine: Engine
    recipe: Recipe
    """As executed, with the flags in it."""
    sources: tuple[str, ...]
    """Absolute paths, or a URL without its password."""
    reading: Reading
    columns: tuple[Column, ...]
    """Every column of the source, in its order."""
    roles: Mapping[str, Column]
    """Those that the data gives, among:

    - numbers: `revenue`, `units`, `cost` and `profit` (either gives the other), `discount` and
      `refund` (positive amounts, already off the revenue), `discount_rate` (a fraction);
    - `date`, and the labels `order`, `customer` and `product`;
    - `won`: 1 for a won deal, 0 for a lost one, NULL otherwise. Read it from `all_rows`.
    """
    grain: Grain | None
    """The finest unit of time that the dates tell."""
    breakdowns: tuple[Column, ...]
    shared: frozenset[str]
    """The names of the columns whose labels a model may see."""

    @property
    def currency(self) -> str | None:
        return self.reading.currency

    @property
    def sales(self) -> exp.Table:
        """The rows that count."""
        return exp.table_(SALES)

    @property
    def all_rows(self) -> exp.Table:
        """Those rows, and those left out for their status. `--where` and the period still hold."""
        return exp.table_(ALL_ROWS)

    @property
    def left_out(self) -> exp.Column:
        """In `all_rows`: why the recipe does not take the row for a sale, or NULL."""
        return exp.column(LEFT_OUT, quoted=True)

    def column(self, name: str) -> Column:
        """By its header, whatever the case, accents and spacing."""
        found = [column for column in self.columns if column.name == name]
        found = found or [column for column in self.columns if fold(column.name) == fold(name)]
        if not found:
            known = ", ".join(repr(column.name) for column in self.columns[:40])
            raise UserError(f"No column is named {name!r}.", hint=f"Choose among {known}.")
        return found[0]

    def fetch(self, query: exp.Query) -> list[Row]:
        """Runs a query on `sales` or `all_rows`. Build it as for DuckDB: it is translated."""
        return self.engine.fetch(query)

    def sql(self, query: exp.Query) -> str:
        """The query as the engine's own dialect writes it."""
        return self.engine.sql(query)
