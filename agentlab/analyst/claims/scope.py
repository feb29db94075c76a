"""The part of the data that a claim is about."""

from collections.abc import Iterable
from itertools import chain

from agentlab.analyst.claims import periods

TIME = "@time"
BLANK = ""
"""The member that stands for the rows with no label."""


class Scope(dict[str, tuple[str, ...]]):
    """The members meant in each column, and the periods under `TIME`. What is absent is all."""

    @property
    def members(self) -> "Scope":
        return self.without(TIME)

    @property
    def time(self) -> "Scope":
        return self.without(*self.members)

    @property
    def when(self) -> tuple[str, ...]:
        return self.get(TIME, ())

    @property
    def year(self) -> str | None:
        return periods.common_year(self.when)

    @property
    def is_all_time(self) -> bool:
        return self.when in ((), (periods.ALL,))

    @property
    def is_within_year(self) -> bool:
        return any(map(periods.is_within_year, self.when))

    @property
    def is_undated(self) -> bool:
        return any(map(periods.is_undated, self.when))

    def without(self, *axes: str) -> "Scope":
        return Scope({axis: items for axis, items in self.items() if axis not in axes})

    def limited(self, axis: str, *items: str) -> "Scope":
        return Scope({**self, axis: items})

    def during(self, *named: str) -> "Scope":
        return self.limited(TIME, *named)

    def plus(self, other: "Scope") -> "Scope":
        """`other` on top."""
        return Scope(self | other)

    def merged(self, inner: "Scope", *, keep_narrow: bool = False) -> "Scope":
        """Like `plus`, but periods complete each other: March and 2025 make March 2025.

        With `keep_narrow`, `December 2025 ... of the period` stays December.
        """
        if not (self.when and inner.when):
            return self.plus(inner)
        stays = keep_narrow and periods.holds(inner.when, self.when)
        when = self.when if stays else periods.narrowed(self.when, inner.when)
        return self.plus(inner).during(*when)

    def widened(self, axis: str = TIME) -> "Scope":
        """One step up: from a member to all, from a month to its year, from a year to all."""
        if axis == TIME and self.year and self.is_within_year:
            return self.during(self.year)
        return self.without(axis)


def only(axis: str, *items: str) -> Scope:
    return Scope({axis: items})


def during(*named: str) -> Scope:
    return only(TIME, *named)


def gathered(scopes: Iterable[Scope]) -> Scope:
    """All that any of them names."""
    items: dict[str, dict[str, None]] = {}
    for axis, named in chain.from_iterable(scope.items() for scope in scopes):
        items.setdefault(axis, {}).update(dict.fromkeys(named))
    return Scope({axis: tuple(named) for axis, named in items.items()})
