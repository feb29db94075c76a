"""The sentences and rows of a stored passage, worked out when it is retrieved."""

import threading
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from agentlab.dossier.corpus.blocks import Block, one_line
from agentlab.dossier.corpus.excerpts import Cell, Excerpt, Place, PlaceKind
from agentlab.dossier.corpus.passages import StoredPassage
from agentlab.dossier.corpus.sentences import sentences
from agentlab.dossier.corpus.tables import unit_in

if TYPE_CHECKING:
    from agentlab.dossier.corpus.pdf.pages import Pages

OPEN_PDFS = 8
PAGES_KEPT = 1024


class Excerpter:
    def __init__(
        self,
        root: Path,
        digest: Callable[[str], str],
        on_page: Callable[[str, int], Sequence[StoredPassage]],
    ) -> None:
        self._root = root
        self._digest = digest
        self._on_page = on_page
        self._pages = lru_cache(OPEN_PDFS)(self._open)
        self._pdfs_in_use = threading.Lock()
        self._page = lru_cache(PAGES_KEPT)(self._analyse_page)

    def excerpts(self, passage: StoredPassage, position: int, kind: PlaceKind) -> list[Excerpt]:
        first = passage.blocks[0]
        if first.span:
            with self._pdfs_in_use:
                blocks = self._page(passage.file, first.place).get(passage.number, [])
        else:
            blocks = [part for block in passage.blocks for part in _sentences(block, kind)]
        worded = (block for block in blocks if any(map(str.isalnum, block.text)))
        return [
            _excerpt(f"s{position + 1}.{rank}", block, passage, kind)
            for rank, block in enumerate(worded, 1)
        ]

    def _analyse_page(self, file: str, number: int) -> dict[int, list[Block]]:
        """Each sentence and row of a PDF's page, under the number of the passage that covers it."""
        passages = self._on_page(file, number)
        starts = [span[0] for passage in passages if (span := passage.blocks[0].span)]
        shares: dict[int, list[Block]] = {}
        for block in self._pages(file).blocks(number, "\n".join(p.text for p in passages)):
            passage = passages[max(bisect_right(starts, block.place) - 1, 0)]
            shares.setdefault(passage.number, []).append(block._replace(place=number))
        return shares

    def _open(self, file: str) -> "Pages":
        from agentlab.dossier.corpus.pdf.pages import Pages

        return Pages(self._root / file, self._digest(file))


def _sentences(block: Block, kind: PlaceKind) -> Iterator[Block]:
    if block.cells:
        yield block
        return
    for start, end in sentences(block.text):
        lines_before = block.text.count("\n", 0, start) if kind == "line" else 0
        yield Block(block.text[start:end], block.place + lines_before)


def _excerpt(excerpt_id: str, block: Block, passage: StoredPassage, kind: PlaceKind) -> Excerpt:
    located = (excerpt_id, passage.file, Place(kind, block.place), passage.heading)
    if block.table is None:
        return Excerpt(*located, one_line(block.text))
    columns, caption, unit = block.table
    titles = (title for title in (caption, block.group) if title and title not in passage.heading)
    return Excerpt(
        *located,
        one_line(block.text),
        tuple(map(Cell, block.cells, columns)),
        " > ".join(titles),
        unit or unit_in(passage.heading.rpartition(" > ")[2]),
    )
