"""An export, read and aggregated: all that the report, the checker and the agent know of it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

MONTH = "@month"
"""The pseudo-column of `YYYY-MM` labels."""
DAY = "@day"
"""The pseudo-column of `YYYY-MM-DD` labels, where the file has days and they were kept."""

Key = tuple[str | None, ...]
"""One label per column; None where the cell was blank or unreadable."""


@dataclass(frozen=True, slots=True)
class Totals:
    amount: Decimal
    quantity: Decimal | None
    rows: int

    def __add__(self, other: "Totals") -> "Totals":
        quantity = (
            other.quantity if self.quantity is None else self.quantity + (other.quantity or 0)
        )
        return Totals(self.amount + other.amount, quantity, self.rows + other.rows)


@dataclass(frozen=True)
class Dimension:
    name: str
    """The column's header, as the file spells it."""
    members: int
    personal: bool = False
    """Its labels may name a person or hold free text, and must not reach a model."""


@dataclass(frozen=True)
class Note:
    """A choice made in reading the file, in both report languages."""

    fr: str
    en: str


@dataclass(frozen=True)
class Reading:
    source: str
    rows: int
    measure: str
    quantity: str | None = None
    date_column: str | None = None
    currency: str | None = None
    """An ISO code, only when the file says so."""
    first_day: str | None = None
    last_day: str | None = None
    """ISO dates; None when the file gives months only, or no date."""
    largest_row: Decimal | None = None
    notes: tuple[Note, ...] = ()
    warnings: tuple[Note, ...] = ()
    """What a reader must know before trusting the figures."""


@dataclass(frozen=True)
class Cuboid:
    """Totals of every row of the file, grouped by some columns."""

    columns: tuple[str, ...]
    cells: Mapping[Key, Totals]

    def grouped(self, by: Sequence[str], where: Mapping[str, Collection[str]]) -> dict[Key, Totals]:
        kept = [self.columns.index(column) for column in by]
        filters = [(self.columns.index(column), labels) for column, labels in where.items()]
        groups: dict[Key, Totals] = {}
        for key, cell in self.cells.items():
            if not filters or all(key[index] in labels for index, labels in filters):
                group = tuple([key[index] for index in kept])
                groups[group] = groups[group] + cell if group in groups else cell
        return groups


@dataclass(frozen=True)
class Ranking:
    """The largest members of a dimension that has too many to be in any cuboid."""

    leaders: Mapping[str, Totals]
    rest: Totals
    unlabelled: Totals | None


@dataclass(frozen=True)
class Query:
    """How the rows were read: what `analyse.py` runs again."""

    sql: str
    """One line per row kept, with `amount`, `dated` and a `label_N` for each of `labels`."""
    labels: tuple[str, ...]
    date_order: str


@dataclass(frozen=True)
class Sales:
    reading: Reading
    dimensions: tuple[Dimension, ...]
    """The most telling breakdown comes first."""
    cuboids: tuple[Cuboid, ...]
    rankings: Mapping[str, Ranking] = field(default_factory=dict)
    """For these dimensions `totals` gives None, and only `top` and `unlabelled` answer."""
    query: Query | None = field(default=None, repr=False, compare=False)
    _rollups: dict[tuple[str, ...], Cuboid] = field(
        default_factory=dict, init=False, repr=False, compare=False
    )

    def totals(
        self, by: Sequence[str] = (), where: Mapping[str, Collection[str]] | None = None
    ) -> dict[Key, Totals] | None:
        """Exact totals per group, or None if that much detail was not kept.

        `sales.totals(["region"], {MONTH: {"2025-01"}})` gives `{("Nord",): Totals(...), ...}`.
        """
        where = where or {}
        columns = (*by, *where)
        if columns not in self._rollups:
            known = (*self.cuboids, *self._rollups.values())
            able = [cuboid for cuboid in known if set(columns) <= set(cuboid.columns)]
            if not able:
                return None
            smallest = min(able, key=lambda cuboid: len(cuboid.cells))
            if DAY in smallest.columns and DAY not in columns:
                # Most questions ignore the day, so the days are added up once for all of them.
                undated = tuple(column for column in smallest.columns if column != DAY)
                smallest = self._rollups[undated] = Cuboid(undated, smallest.grouped(undated, {}))
            self._rollups[columns] = Cuboid(columns, smallest.grouped(columns, {}))
        rollup = self._rollups[columns]
        return rollup.grouped(by, where) if where else dict(rollup.cells)

    def top(self, column: str, n: int) -> tuple[dict[str, Totals], Totals | None]:
        """The `n` largest members, largest first, and the sum of all the other labelled rows.

        The unlabelled rows are in neither: `unlabelled` gives them.
        """
        if ranking := self.rankings.get(column):
            named, rest = list(ranking.leaders.items()), [ranking.rest]
        else:
            groups = (self.totals([column]) or {}).items()
            named, rest = [(label, cell) for (label,), cell in groups if label is not None], []
        named.sort(key=lambda member: (-member[1].amount, member[0]))
        rest += [cell for _, cell in named[n:]]
        return dict(named[:n]), sum(rest[1:], rest[0]) if rest else None

    def unlabelled(self, column: str) -> Totals | None:
        """The rows whose label in this column is blank or unreadable."""
        if ranking := self.rankings.get(column):
            return ranking.unlabelled
        return (self.totals([column]) or {}).get((None,))
