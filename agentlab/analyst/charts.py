"""What a chart shows. `render.charts` draws it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from agentlab.analyst.sentences import Figure

Tone = Literal["plain", "muted", "good", "bad"]


@dataclass(frozen=True)
class Tick:
    label: str
    group: str = ""
    """The year of a month, or the month of a day."""


@dataclass(frozen=True)
class Bar:
    tick: Tick
    figure: Figure
    """With the short text that is printed beside the bar."""
    tone: Tone = "plain"


@dataclass(frozen=True)
class Ranking:
    """Horizontal bars."""

    title: str
    bars: Sequence[Bar]
    note: str = ""


@dataclass(frozen=True)
class Columns:
    """Vertical bars, in an order that has a meaning, such as time."""

    title: str
    bars: Sequence[Bar]
    note: str = ""


@dataclass(frozen=True)
class Lines:
    title: str
    ticks: Sequence[Tick]
    lines: Mapping[str, Sequence[float]]
    """NaN leaves a gap."""
    note: str = ""
    fades: bool = False
    """Whether the first line matters most, and the others are only its background."""


Chart = Ranking | Columns | Lines
