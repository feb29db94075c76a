"""Code's own sentences, kept in parts so that nobody has to parse them back."""

from collections.abc import Iterable
from dataclasses import dataclass

from agentlab.figures.escaping import escape


@dataclass(frozen=True)
class Label:
    """Text from a cell of the user's data."""

    column: str
    text: str


@dataclass(frozen=True)
class Figure:
    """A computed value, and how it is printed. A percentage's value is in percent."""

    text: str
    value: float


Part = str | Label | Figure
"""A plain string is ours: a phrase, a period or a column's name."""


@dataclass(frozen=True)
class Sentence:
    parts: tuple[Part, ...] = ()

    @classmethod
    def joined(cls, sentences: Iterable["Sentence"]) -> "Sentence":
        parts: list[Part] = []
        for sentence in sentences:
            if parts and sentence.parts:
                parts.append(" ")
            parts += sentence.parts
        return cls(tuple(parts))

    def __bool__(self) -> bool:
        return bool(self.parts)

    @property
    def text(self) -> str:
        return "".join(part if isinstance(part, str) else part.text for part in self.parts)

    @property
    def markdown(self) -> str:
        return escape(self.text)

    @property
    def figures(self) -> list[Figure]:
        return [part for part in self.parts if isinstance(part, Figure)]
