"""The blocks that a reader extracts from a file, in the order in which it meets them."""

from collections.abc import Iterable
from itertools import takewhile

from agentlab.dossier.corpus.blocks import Block, as_typed, one_line
from agentlab.dossier.corpus.sentences import sentences
from agentlab.dossier.corpus.tables import Row, table_blocks

LINES_ABOVE = 4


class Draft:
    def __init__(self) -> None:
        self.blocks: list[Block] = []

    def paragraph(self, text: str, place: int, level: int = 0) -> None:
        if text := as_typed(text).strip():
            self.blocks.append(Block(text, place, level))

    def end_section(self, level: int) -> None:
        if self.blocks:
            self.blocks.append(Block("", self.blocks[-1].place, level))

    def table(self, rows: Iterable[Row], header_rows: int | None = None) -> None:
        self.blocks += table_blocks(rows, self._lines_above(), header_rows)

    def _lines_above(self) -> list[str]:
        """The titles that lead to a table, back to the sentence that introduces it."""
        lines: list[str] = []
        for block in takewhile(lambda b: not b.cells, reversed(self.blocks[-LINES_ABOVE:])):
            if not block.text or (lines and _ends_a_sentence(block.text)):
                break
            *_, (start, end) = sentences(block.text)
            if not block.text.isdigit():  # a page number
                lines.append(one_line(block.text[start:end]))
            if block.level or start or _ends_a_sentence(block.text):
                break
        return lines[::-1]


def _ends_a_sentence(text: str) -> bool:
    return text.endswith(".") and text.count(" ") > 5
