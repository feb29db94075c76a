"""The shapes in which a survey of the sales gives its sums."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from agentlab.data.dataset import Column

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Totals:
    rows: int
    revenue: Decimal
    units: Decimal | None = None
    profit: Decimal | None = None
    margin: float | None = None
    """A fraction."""
    squares: float = 0
    """The sum of each row's revenue squared: how lumpy the sales are."""
    off_margin: float = 0
    """The profit above what the overall margin would have given."""
    off_margin_squares: float = 0

    def without(self, parts: Sequence["Totals"]) -> "Totals":
        def rest(whole: Decimal | None, taken: Iterable[Decimal | None]) -> Decimal | None:
            return None if whole is None else whole - sum(each or 0 for each in taken)

        return Totals(
            self.rows - sum(part.rows for part in parts),
            self.revenue - sum(part.revenue for part in parts),
            rest(self.units, (part.units for part in parts)),
            rest(self.profit, (part.profit for part in parts)),
        )


@dataclass(frozen=True)
class Breakdown:
    column: Column
    members: Mapping[str, Totals]
    """Largest first, and no more than a few thousand."""
    count: int
    unlabelled: Totals | None

    @property
    def name(self) -> str:
        return self.column.name


@dataclass(frozen=True)
class Series:
    """Sums for each step of the timeline, which is the last axis."""

    rows: Floats
    revenue: Floats
    squares: Floats
    units: Floats
    profit: Floats

    def __getitem__(self, index: Any) -> "Series":
        return Series(*(values[index] for values in self._fields()))

    def __sub__(self, other: "Series") -> "Series":
        return Series(*(a - b for a, b in zip(self._fields(), other._fields(), strict=True)))

    def added_up(self) -> "Series":
        return Series(*(values.sum(axis=0) for values in self._fields()))

    def _fields(self) -> tuple[Floats, ...]:
        return self.rows, self.revenue, self.squares, self.units, self.profit


@dataclass(frozen=True)
class Panel:
    """The largest members of a column over time, one to a line."""

    labels: tuple[str, ...]
    members: Series
    unlabelled: Series
    everything: Series
    """With the smaller members and the unlabelled rows."""

    def of(self, label: str) -> Series:
        return self.members[self.labels.index(label)]
