"""What a figure may be the answer to, and how sure the words make us of it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Generic, Literal, TypeVar

from agentlab.data.query import Key, Measure, Period

T = TypeVar("T")
Kind = Literal["level", "share", "difference", "growth", "ratio", "points", "rank", "direction"]
Statistic = Literal["mean", "median", "min", "max"]


class Fit(IntEnum):
    """How well a reading fits the words."""

    STRAINED = 0
    """If it makes the figure true, the figure is spared, and no more."""
    PLAUSIBLE = 1
    """It can verify a figure, but not accuse one."""
    PLAIN = 2


@dataclass(frozen=True)
class Option(Generic[T]):
    value: T
    fit: Fit = Fit.PLAIN


@dataclass(frozen=True)
class Scope:
    """Some rows of the data: one of the labels for each key, in one of the periods."""

    members: frozenset[tuple[Key, tuple[str, ...]]] = frozenset()
    periods: tuple[Period, ...] = ()

    @property
    def labels(self) -> dict[Key, tuple[str, ...]]:
        return dict(sorted(self.members, key=str))

    def with_members(self, labels: dict[Key, tuple[str, ...]]) -> Scope:
        return replace(self, members=frozenset((self.labels | labels).items()))

    def without(self, *keys: Key) -> Scope:
        kept = frozenset(member for member in self.members if member[0] not in keys)
        return replace(self, members=kept)

    def during(self, *periods: Period) -> Scope:
        return replace(self, periods=periods)


@dataclass(frozen=True)
class Quantity:
    """A measure, or a statistic of its totals: the best month is the `max` over `MONTH`.

    A mean over nothing is over the rows.
    """

    measure: Measure
    statistic: Statistic | None = None
    over: Key | None = None
    with_empty: bool = False
    """Whether the months, say, in which only other members sold count as zeros."""


@dataclass(frozen=True)
class Question:
    kind: Kind
    quantity: Quantity
    scope: Scope
    base: Scope | None = None
    """What the scope is compared with, or is a share of."""

    @property
    def members(self) -> dict[str, tuple[str, ...]]:
        labels = self.scope.labels.items()
        return {key if isinstance(key, str) else key.value: names for key, names in labels}

    @property
    def period(self) -> tuple[str, ...]:
        """Labels such as `2025-Q1` or `2025-03`, or two days; empty for all the data."""
        return tuple(
            each.unit.label_of(each.first) if each.unit else f"{each.first}..{each.last}"
            for each in self.scope.periods
        )


class NotUnderstood(Exception):
    """The reason, in words for the user, why a figure gets no verdict."""
