"""The sentences and rows of a PDF's page, with what carries over from the pages around it."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import pypdfium2  # type: ignore[import-untyped]

from agentlab.dossier.corpus.blocks import Block, as_typed
from agentlab.dossier.corpus.draft import Draft
from agentlab.dossier.corpus.pdf.fragments import read_page
from agentlab.dossier.corpus.pdf.grid import Grid
from agentlab.dossier.corpus.pdf.hyphens import BREAK, BROKEN_WORD
from agentlab.dossier.corpus.pdf.layout import Paragraph, lay_out
from agentlab.dossier.corpus.pdf.text import pdfium_in_use
from agentlab.dossier.corpus.sentences import sentences
from agentlab.dossier.corpus.tables import YEAR, Row, is_figure, unit_in
from agentlab.errors import UserError

PAGES_KEPT = 512
MARGIN_PARTS = 4
"""How many headers, footers or page numbers may part a table or a sentence from its rest."""
MARGIN_CHARS = 120

Part = Paragraph | Grid


class Pages:
    """Not for several threads at once."""

    def __init__(self, path: Path, digest: str) -> None:
        try:
            data = path.read_bytes()
        except OSError:
            data = b""
        if not hashlib.sha256(data).hexdigest().startswith(digest):
            raise UserError(f"{path} changed while it was in use.", hint="Run the command again.")
        self._data = data
        self._parts = lru_cache(PAGES_KEPT)(self._lay_out)
        self._last_tables: dict[int, tuple[Grid, str] | None] = {}

    def blocks(self, number: int, spelled: str) -> list[Block]:
        """One for each sentence and row. Its place is an offset among the page's characters.

        `spelled` is the page's indexed text, where the whole document has settled the hyphens.
        """

        def mended(text: str) -> str:
            def word(found: re.Match[str]) -> str:
                whole = found[1] + found[2]
                is_whole = whole.isalpha() and as_typed(whole) in spelled
                return whole if is_whole else f"{found[1]}-{found[2]}"

            return BROKEN_WORD.sub(word, text) if BREAK in text else text

        def rows(given: Sequence[Row]) -> list[Row]:
            return [Row(row.place, [mended(cell) for cell in row.cells]) for row in given]

        draft = Draft()
        for part, unit in self._completed(number):
            if isinstance(part, Paragraph):
                text = mended(self._whole(part, number))
                for start, end in sentences(text):
                    middle = min((start + end) // 2, len(part.text))
                    draft.paragraph(text[start:end], part.offset + middle)
                continue
            first = len(draft.blocks)
            draft.table([*rows(part.header), *rows(part.body)], len(part.header))
            for at, block in enumerate(draft.blocks[first:], first):
                if block.table and not block.table.unit:
                    draft.blocks[at] = block._replace(table=block.table._replace(unit=unit))
        return draft.blocks

    def _lay_out(self, number: int) -> list[Part]:
        # Closed at once: left to the garbage collector, it could be closed from any thread.
        with pdfium_in_use, pypdfium2.PdfDocument(self._data) as pdf:
            if not 1 <= number <= len(pdf):
                return []
            fragments, rules = read_page(pdf[number - 1])
        return lay_out(fragments, rules)

    def _whole(self, paragraph: Paragraph, number: int) -> str:
        """Its text, with the rest of a sentence that the end of a page has cut."""
        text = paragraph.text
        if paragraph is _opening(self._parts(number)) and (
            cut := _closing(self._parts(number - 1))
        ):
            *_, (start, _) = sentences(cut.text)
            text = f"{cut.text[start:]} {text}"
        if paragraph is _closing(self._parts(number)) and (
            rest := _opening(self._parts(number + 1))
        ):
            text = f"{text} {rest.text[: next(sentences(rest.text))[1]]}"
        return text

    def _completed(self, number: int) -> list[tuple[Part, str]]:
        """Each part, a table with the header that it inherits and the scale that stands above."""
        completed: list[tuple[Part, str]] = []
        parts = self._parts(number)
        page_unit = _page_unit(parts)
        before = self._last_table(number - 1) if _first_grid(parts) else None
        between = 0
        for part in parts:
            if isinstance(part, Paragraph):
                between += 1
                completed.append((part, ""))
                continue
            turns_page = part is _first_grid(parts)
            unit = page_unit
            if before and (turns_page or between <= 2) and _is_aligned(part, before[0]):
                continued = _continued(part, before[0], turns_page)
                if continued or _texts(part.header) == _texts(before[0].header):
                    part, unit = continued or part, before[1] or unit
            above = [p.text for p, _ in completed[-3:] if isinstance(p, Paragraph)][-between or 3 :]
            corners = [row.cells[0] for row in part.header]
            stated = [*corners, *(row.cells[-1] for row in part.header), *reversed(above)]
            before = (part, next(filter(None, map(unit_in, stated)), unit))
            completed.append((part, unit))
            between = 0
        ends_with_table = before and _first_grid(parts[::-1])
        self._last_tables[number] = before if ends_with_table else None
        return completed

    def _last_table(self, number: int) -> tuple[Grid, str] | None:
        """The table that ends a page, and its scale. It may have started many pages earlier."""
        first = number
        while first not in self._last_tables and _is_one_table(self._parts(first)):
            first -= 1
        if first not in self._last_tables and not _first_grid(self._parts(first)[::-1]):
            self._last_tables[first] = None
        for earlier in range(first, number + 1):
            if earlier not in self._last_tables:
                self._completed(earlier)
        return self._last_tables[number]


def _first_grid(parts: Sequence[Part]) -> Grid | None:
    """The table that comes first, after nothing but what a margin holds."""
    for part in parts[: MARGIN_PARTS + 1]:
        if isinstance(part, Grid):
            if part.header or len(part.body) > 1 or len(parts) == 1:
                return part
        elif len(part.text) > MARGIN_CHARS:
            break
    return None


def _is_one_table(parts: Sequence[Part]) -> bool:
    return _first_grid(parts) is not None and _first_grid(parts[::-1]) is not None


def _page_unit(parts: Sequence[Part]) -> str:
    """A scale on a line of its own at the top of a page holds for all of its tables."""
    lines = [part.text for part in parts[: MARGIN_PARTS + 2] if isinstance(part, Paragraph)]
    return next((line for line in lines if line.startswith("(") and unit_in(line) == line), "")


def _texts(rows: Sequence[Row]) -> list[Sequence[str]]:
    return [row.cells for row in rows]


def _is_aligned(grid: Grid, earlier: Grid) -> bool:
    places = _places(grid, earlier)
    return len(set(places)) == len(places) and all(
        earlier.columns[at].distance(column) < 0
        for at, column in zip(places, grid.columns, strict=True)
    )


def _places(grid: Grid, earlier: Grid) -> list[int]:
    """For each column, the one that it continues."""
    ranks = range(len(earlier.columns))
    return [min(ranks, key=lambda at: earlier.columns[at].distance(own)) for own in grid.columns]


def _continued(grid: Grid, earlier: Grid, turns_page: bool) -> Grid | None:
    """The table under the earlier header, if it has none of its own."""
    if _texts(grid.header) == _texts(earlier.header):
        return None
    if grid.header:
        # In a table of words, the first row of a page passes for a header.
        has_figures = any(is_figure(cell) for row in grid.body[:3] for cell in row.cells[1:])
        is_dated = any(YEAR.search(cell) for row in grid.header for cell in row.cells)
        if has_figures or is_dated or not turns_page or len(grid.columns) != len(earlier.columns):
            return None
    places = _places(grid, earlier)
    body = []
    for row in (*grid.header, *grid.body):
        cells = dict(zip(places, row.cells, strict=True))
        body.append(Row(row.place, [cells.get(at, "") for at in range(len(earlier.columns))]))
    return replace(grid, columns=earlier.columns, header=earlier.header, body=body)


def _opening(parts: Sequence[Part]) -> Paragraph | None:
    """The paragraph that starts a page in the middle of a sentence."""
    for part in parts[: MARGIN_PARTS + 1]:
        if isinstance(part, Paragraph) and part.text[0].islower() and " " in part.text:
            return part
        if isinstance(part, Paragraph) and len(part.text) > MARGIN_CHARS:
            break
    return None


def _closing(parts: Sequence[Part]) -> Paragraph | None:
    """The paragraph that ends a page in the middle of a sentence."""
    for part in parts[: -MARGIN_PARTS - 2 : -1]:
        if isinstance(part, Paragraph) and len(part.text) > MARGIN_CHARS // 2:
            return None if re.search(r"[.!?:]\W*$", part.text) else part
    return None
