"""Blocks gathered into passages, which are what the index stores and a search ranks."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from agentlab.dossier.corpus.blocks import TERM_LEVEL, Block, Document, Table
from agentlab.dossier.corpus.sentences import pieces

PASSAGE_CHARS = 700
HEADING_CHARS = 160
_ASIDES = re.compile(r"(?i)note|tip|warning|caution|important|astuce|attention|avertissement")
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode


@dataclass(slots=True)
class StoredPassage:
    file: str
    number: int
    heading: str
    blocks: list[Block]
    table: Table | None = None
    """That of its rows: a passage never holds rows of two tables."""

    @property
    def text(self) -> str:
        return "".join(b.text + ("\n" if b.cells else "\n\n") for b in self.blocks).rstrip()

    @property
    def labels(self) -> str:
        """Words that stand over its text, and that a search must find it by."""
        groups = dict.fromkeys(block.group for block in self.blocks)
        table = (self.table.caption, *self.table.columns) if self.table else ()
        return " ".join((*table, *groups))

    def packed(self) -> str:
        blocks = [(b.cells or b.text, b.place, b.group, b.span) for b in self.blocks]
        return _encode((self.table, blocks))

    @classmethod
    def unpacked(cls, file: str, number: int, heading: str, packed: str) -> Self:
        described, entries = json.loads(packed)
        table = Table(*described) if described else None
        blocks = [
            Block(content, place, group=group, span=span)
            if isinstance(content, str)
            else Block(" | ".join(content), place, 0, content, group, table)
            for content, place, group, span in entries
        ]
        return cls(file, number, heading, blocks, table)


def title_of(document: Document, file: str) -> str:
    """The declared title, else a heading that stands over the whole document, else its name."""
    title = document.title
    if not title and (first := document.blocks[0]).level:
        others = (block for block in document.blocks[1:] if block.text)
        if not any(0 < block.level <= first.level for block in others):
            title = first.text
    return _label(title) or file.rpartition("/")[2]


def cut(document: Document, file: str) -> list[StoredPassage]:
    """Neighbouring blocks of one section, gathered up to the size of a passage."""
    passages: list[StoredPassage] = []
    if not document.blocks:
        return passages
    room = 0
    for heading, opens_section, whole in _under_headings(document.blocks, title_of(document, file)):
        if opens_section:
            room = 0
        for block in _pieces(whole, counts_lines=document.kind == "line"):
            if len(block.text) > room or not _belongs(block, passages[-1], document):
                passages.append(StoredPassage(file, len(passages), heading, []))
                room = PASSAGE_CHARS
            passages[-1].blocks.append(block)
            passages[-1].table = passages[-1].table or block.table
            room -= len(block.text) + 2
    return passages


def _belongs(block: Block, passage: StoredPassage, document: Document) -> bool:
    if block.span or (document.kind == "page" and block.place != passage.blocks[0].place):
        return False
    return block.table is None or passage.table is None or block.table is passage.table


def _under_headings(blocks: Sequence[Block], title: str) -> Iterator[tuple[str, bool, Block]]:
    """Each block of text, with its headings and whether it is the first under them."""
    outline: dict[int, str] = {}
    heading, is_first = title, True
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        if block.level and not _ASIDES.fullmatch(block.text):
            outline = {level: name for level, name in outline.items() if level < block.level}
            if block.text:
                outline[block.level] = _label(block.text)
            heading = " > ".join(dict.fromkeys((title, *list(outline.values())[-3:])))
            is_first = True
            # A heading with nothing under it may be all that is said on its subject.
            has_body = following and not 0 < following.level <= block.level
            if not block.text or (has_body and block.level != TERM_LEVEL):
                continue
        yield heading, is_first, block
        is_first = False


def _pieces(block: Block, counts_lines: bool) -> Iterator[Block]:
    if len(block.text) <= PASSAGE_CHARS or block.cells or block.span:
        yield block
        return
    place, counted = block.place, 0
    for start, end in pieces(block.text, PASSAGE_CHARS):
        if counts_lines:
            place, counted = place + block.text.count("\n", counted, start), start
        yield Block(block.text[start:end], place)


def _label(heading: str) -> str:
    return " ".join(heading.split())[:HEADING_CHARS]
