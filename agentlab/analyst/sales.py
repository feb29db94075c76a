"""An export, read and aggregated: all that the report, the checker and the agent know of it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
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
        quantities = [q for q in (self.quantity, other.quantity) if q is not None]
        quantity = sum(quantities, Decimal(0)) if quantities else None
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


@dataclass(frozen=True)
class Cuboid:
    """Totals of every row of the file, grouped by some columns."""

    columns: tuple[str, ...]
    cells: Mapping[Key, Totals]


@dataclass(frozen=True)
class Sales:
    reading: Reading
    dimensions: tuple[Dimension, ...]
    """The most telling breakdown comes first."""
    cuboids: tuple[Cuboid, ...]

    def totals(
        self, by: Sequence[str] = (), where: Mapping[str, Collection[str]] | None = None
    ) -> dict[Key, Totals] | None:
        """Exact totals per group, or None if that much detail was not kept.

        `sales.totals(["region"], {MONTH: {"2025-01"}})` gives `{("Nord",): Totals(...), ...}`.
        """
        where = where or {}
        able = [cuboid for cuboid in self.cuboids if {*by, *where} <= set(cuboid.columns)]
        if not able:
            return None
        cuboid = min(able, key=lambda cuboid: len(cuboid.cells))
        kept = [cuboid.columns.index(column) for column in by]
        filters = [(cuboid.columns.index(column), labels) for column, labels in where.items()]
        groups: dict[Key, Totals] = {}
        for key, cell in cuboid.cells.items():
            if all(key[index] in labels for index, labels in filters):
                group = tuple(key[index] for index in kept)
                groups[group] = groups[group] + cell if group in groups else cell
        return groups

    def top(self, column: str, n: int) -> tuple[dict[str, Totals], Totals | None]:
        """The `n` largest members, largest first, and the sum of all the other labelled rows.

        Prefer it to `totals([column])`, which builds every member of a column of 200,000.
        The unlabelled rows are in neither: `unlabelled` gives them.
        """
        groups = self.totals([column]) or {}
        ranked = sorted(groups.items(), key=lambda item: -item[1].amount)
        named = [(label, cell) for (label,), cell in ranked if label is not None]
        rest = [cell for _, cell in named[n:]]
        return dict(named[:n]), sum(rest[1:], rest[0]) if rest else None

    def unlabelled(self, column: str) -> Totals | None:
        """The rows whose label in this column is blank or unreadable."""
        return (self.totals([column]) or {}).get((None,))
