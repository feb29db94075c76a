"""What a reader makes of a file, and how that is cut into passages."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from agentlab.dossier.corpus.excerpts import Passage as Passage
from agentlab.dossier.corpus.excerpts import Place as Place
from agentlab.dossier.corpus.excerpts import PlaceKind as PlaceKind

MAX_FILE_MB = 100
PASSAGE_CHARS = 700
HEADING_CHARS = 160
TERM_LEVEL = 99
"""The level of a term in a list of definitions: it heads its definition, and is text as well."""
_ASIDES = re.compile(r"(?i)note|tip|warning|caution|important|astuce|attention|avertissement")
# From the best place to cut a long block to the worst.
_CUTS = tuple(map(re.compile, (r"(?<=[.!?…])[\"”’»)]*\s+(?![a-zà-ÿ»])", r"\n", r"\s+")))


class Unreadable(Exception):
    """Why a file is left out, in a few words."""


@dataclass(frozen=True)
class Located:
    place: Place
    text: str


class Block(NamedTuple):
    """A paragraph, a table row or a heading, as offsets in the text of its document."""

    start: int
    end: int
    level: int = 0
    """From 1 for a heading. An empty heading only ends the section before it."""
    columns: str = ""
    """For a row, the header of its table."""


@dataclass(frozen=True)
class Document:
    text: str
    blocks: Sequence[Block]
    kind: PlaceKind
    starts: Sequence[int]
    """The offset in `text` at which each line or page of the source begins."""
    title: str = ""


def title_of(document: Document, file: str) -> str:
    """The declared title, else a heading that opens the document, else the name of the file."""
    opening = (document.text[b.start : b.end] for b in document.blocks[:1] if b.level)
    return _label(document.title or next(opening, "")) or file.rpartition("/")[2]


def cut(document: Document, file: str) -> Iterator[Passage]:
    """Neighbouring blocks of one section, gathered up to the size of a passage."""
    title = title_of(document, file)
    for number, (start, end, headings) in enumerate(_spans(document)):
        heading = " > ".join(dict.fromkeys(filter(None, (title, *headings))))
        place = Place(document.kind, bisect_right(document.starts, start))
        yield Passage(file, heading, document.text[start:end], place, number)


def _spans(document: Document) -> list[tuple[int, int, tuple[str, ...]]]:
    spans: list[tuple[int, int, tuple[str, ...]]] = []
    outline: dict[int, str] = {}
    extensible = False
    for block, following in zip(document.blocks, [*document.blocks[1:], None], strict=False):
        if block.level and not _ASIDES.fullmatch(document.text, block.start, block.end):
            outline = {level: name for level, name in outline.items() if level < block.level}
            if block.end > block.start:
                outline[block.level] = _label(document.text[block.start : block.end])
            extensible = False
            # A heading with nothing under it may be all that is said on its subject.
            has_body = following and not 0 < following.level <= block.level
            if has_body and block.level != TERM_LEVEL:
                continue
        headings = (*list(outline.values())[-3:], block.columns[:PASSAGE_CHARS])
        for start, end in _pieces(document.text, block.start, block.end):
            if extensible and end - spans[-1][0] <= PASSAGE_CHARS:
                spans[-1] = (spans[-1][0], end, spans[-1][2])
            else:
                spans.append((start, end, headings))
            extensible = True
    return spans


def _pieces(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    while end - start > PASSAGE_CHARS:
        limit = start + PASSAGE_CHARS
        stop = resume = limit
        for pattern in _CUTS:
            if cuts := list(pattern.finditer(text, start + PASSAGE_CHARS // 8, limit + 1)):
                stop, resume = cuts[-1].start() + len(cuts[-1][0].rstrip()), cuts[-1].end()
                break
        if text[start:stop].strip():
            yield start, stop
        start = resume
    if text[start:end].strip():
        yield start, end


def _label(heading: str) -> str:
    return " ".join(heading.split())[:HEADING_CHARS]
