"""Code's own sentences, kept in parts so that nobody has to parse them back."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Figure:
    """A computed value, and how it is printed. A percentage's value is a fraction."""

    text: str
    value: float
    unit: Literal["money", "number", "percent"]


@dataclass(frozen=True)
class Sentence:
    """Plain text, which each format escapes in its own way."""

    parts: tuple[str | Figure, ...] = ()

    @classmethod
    def joined(cls, sentences: Iterable["Sentence"]) -> "Sentence":
        parts: list[str | Figure] = []
        for sentence in sentences:
            if parts and sentence.parts:
                parts.append(" ")
            parts += sentence.parts
        return cls(tuple(parts))

    def __bool__(self) -> bool:
        return bool(self.parts)

    def __str__(self) -> str:
        return "".join(part if isinstance(part, str) else part.text for part in self.parts)

    @property
    def figures(self) -> list[Figure]:
        return [part for part in self.parts if isinstance(part, Figure)]
