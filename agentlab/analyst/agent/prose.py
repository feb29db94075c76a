"""A model's text once code has written its figures, as Markdown, HTML or plain text."""

import html
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from agentlab.data.facts import Fact
from agentlab.figures.escaping import escape, one_line

Source = Literal["typed", "fact", "label", "struck", "remark"]


@dataclass(frozen=True)
class Piece:
    text: str
    source: Source = "typed"
    """The model typed it; or code wrote a fact, put a label back, or added a remark."""
    fact: Fact | None = None


@dataclass(frozen=True)
class Prose:
    """Whatever a model typed stays text: it can load, link and format nothing."""

    pieces: Sequence[Piece]
    note_numbers: Mapping[str, int]
    """By the id of each fact."""

    @property
    def facts(self) -> list[Fact]:
        return [piece.fact for piece in self.pieces if piece.fact]

    @property
    def text(self) -> str:
        """Plain text has no line to draw through a wrong figure, so it keeps the tildes."""
        written = (f"~~{p.text}~~" if p.source == "struck" else p.text for p in self.pieces)
        return "".join(written)

    @property
    def markdown(self) -> str:
        """Each fact has a mark such as `[^1]`, for a note that gives its label."""
        parts: list[str] = []
        for piece in self.pieces:
            text = "  \n".join(map(escape, piece.text.split("\n")))
            # Right after a note's mark, these would make a link or a definition of it.
            if parts and parts[-1].endswith("]") and text.startswith(("(", ":")):
                text = "\\" + text
            if piece.fact:
                text += f"[^{self.note_numbers[piece.fact.id]}]"
            parts.append(f"~~{text}~~" if piece.source == "struck" else text)
        return "".join(parts)

    @property
    def html(self) -> str:
        parts = []
        for piece in self.pieces:
            text = "<br>".join(html.escape(one_line(line)) for line in piece.text.split("\n"))
            if piece.fact:
                text = f'<abbr title="{html.escape(one_line(piece.fact.label))}">{text}</abbr>'
            parts.append(f"<del>{text}</del>" if piece.source == "struck" else text)
        return "".join(parts)
