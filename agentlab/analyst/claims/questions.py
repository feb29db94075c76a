"""What a claim asks of the data: a kind of figure, a measure, members and periods."""

from dataclasses import dataclass, field
from typing import Generic, Literal, NamedTuple, TypeVar

from agentlab.analyst.claims import periods
from agentlab.analyst.claims.scope import Scope

T = TypeVar("T")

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
    scope: Scope = field(default_factory=Scope)
    base: Scope | None = None
    """What the scope is compared with, or is a share of."""
    per: str | None = None
    """The column or grain of time that is averaged over, counted or ranked."""

    @property
    def members(self) -> Scope:
        return self.scope.members

    @property
    def period(self) -> tuple[str, ...]:
        """Labels such as `2025`, `2025-Q1` or `2025-03`; empty for all the data."""
        return tuple(period for period in self.scope.when if period != periods.ALL)
