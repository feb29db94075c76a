"""What a claim asks of the data: a kind of figure, a measure, members and periods."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Generic, Literal, NamedTuple, TypeVar

from agentlab.analyst.claims import periods

T = TypeVar("T")

TIME = "@time"
BLANK = ""
"""The member that stands for the rows with no label."""

Scope = Mapping[str, tuple[str, ...]]
"""The members meant in each column, and the periods under `TIME`. What is absent is not limited."""
Pair = tuple[Scope, Scope]
Measure = Literal["amount", "quantity", "rows", "price", "basket", "largest_row"]
Kind = Literal[
    "level", "share", "count", "difference", "growth", "ratio", "points", "contribution",
    "price_effect", "volume_effect", "rank", "direction",
]  # fmt: skip
EFFECTS = ("price_effect", "volume_effect")


class Option(NamedTuple, Generic[T]):
    """One way to read a text. Lists of them start with the likeliest."""

    value: T
    fair: bool = True
    """A fair reading can verify a figure. A strained one only spares it from being called wrong."""


@dataclass(frozen=True)
class Question:
    kind: Kind
    measure: Measure = "amount"
    scope: Scope = field(default_factory=dict)
    base: Scope | None = None
    """What the scope is compared with, or is a share of."""
    per: str | None = None
    """The column or grain of time that is averaged over, counted or ranked."""

    @property
    def members(self) -> Scope:
        return without(self.scope, TIME)

    @property
    def period(self) -> tuple[str, ...]:
        """Labels such as `2025`, `2025-Q1` or `2025-03`; empty for all the data."""
        return tuple(period for period in self.scope.get(TIME, ()) if period != periods.ALL)


def without(scope: Scope, *axes: str) -> Scope:
    return {axis: items for axis, items in scope.items() if axis not in axes}


def only(scope: Scope, *axes: str) -> Scope:
    return {axis: items for axis, items in scope.items() if axis in axes}


def during(scope: Scope, *named: str) -> Scope:
    return {**scope, TIME: named}


def merged(outer: Scope, inner: Scope, *, keep_narrow: bool = False) -> Scope:
    """`inner` on top. With `keep_narrow`, `December 2025 ... of the period` stays December."""
    scope = {**outer, **inner}
    if TIME in outer and TIME in inner:
        stays = keep_narrow and periods.holds(inner[TIME], outer[TIME])
        scope[TIME] = outer[TIME] if stays else periods.narrowed(outer[TIME], inner[TIME])
    return scope


def gathered(scopes: Iterable[Scope]) -> Scope:
    """All that any of them names."""
    items: dict[str, dict[str, None]] = {}
    for scope in scopes:
        for axis, named in scope.items():
            items.setdefault(axis, {}).update(dict.fromkeys(named))
    return {axis: tuple(named) for axis, named in items.items()}


def is_within_year(scope: Scope) -> bool:
    return any(map(periods.is_within_year, scope.get(TIME, ())))


def is_undated(scope: Scope) -> bool:
    return any(map(periods.is_undated, scope.get(TIME, ())))


def widened(scope: Scope, axis: str = TIME) -> Scope:
    """One step up: from a member to all members, from a month to its year, from a year to all."""
    year = periods.common_year(scope.get(TIME, ()))
    if axis == TIME and year and is_within_year(scope):
        return during(scope, year)
    return without(scope, axis)
