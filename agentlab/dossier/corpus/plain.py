"""Markdown, plain text and CSV: the text of the document is the file itself."""

import re
from array import array
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from agentlab.dossier.corpus.passages import TERM_LEVEL, Block, Document, Unreadable
from agentlab.errors import UserError
from agentlab.resources import read_text

_PARAGRAPH = re.compile(r"\S.*(?:\n[^\S\n]*\S.*)*")
_LINE = re.compile(r"\S.*")
_FRONT_MATTER_TITLE = re.compile(r"---\n(?:\w.*\n){0,30}?title: *[\"']?(.*?)[\"']?\n")
_FENCE = r"(?P<fence>```|~~~)[^`~\n]*\n(?s:.*?)(?:^(?P=fence)|\Z)"
_HASHED = r"(?P<hashes>#{1,6})[ \t]+(?P<heading>\S.*)"
_TABLE = r"(?P<columns>(?=.*\|).*+)\n[ |:]*+-[- |:]*+(?:\n(?=.*\|).*+)++"
_AFTER_BLANK = r"(?<![^\n]\n)"
_UNDERLINED = r"(?:[=*~^-]{3,}\n)? *(?P<underlined>[\w`].{0,120}+)\n(?P<rule>[=*~^-])(?P=rule){2,}$"
_NUMBERED = r"(?P<number>\d+(?:\.\d+)+)\.?\s+[A-ZÀ-Ý].{0,100}(?:\n\S.{0,80})?(?<![.,;])(?=\n\n)"
_DEFINITION = r"(?P<term>(?:\S.{0,80}+(?<![.,;])\n){1,3})(?:\t| {4})\s*\w.*(?:\n+[ \t].*)*+"
_MARKDOWN = re.compile(rf"(?m)^(?:{_FENCE}|{_HASHED}|{_TABLE}|{_AFTER_BLANK}{_UNDERLINED})")
# In plain text, a line that opens with # is more often a comment or a prompt than a heading.
_TEXT = re.compile(rf"(?m)^(?:{_TABLE}|{_AFTER_BLANK}(?:{_UNDERLINED}|{_NUMBERED}|{_DEFINITION}))")
_CSV_ROW = re.compile(r'(?:(?<![^,;\t\n])"(?:[^"]|""){0,5000}+"|[^\n])+')


def source_text(path: Path) -> str:
    try:
        text = read_text(path)
    except UserError as error:
        raise Unreadable("not a text file") from error
    if "\0" in text:
        raise Unreadable("not a text file")
    return text


def read_prose(path: Path) -> Document:
    text = source_text(path)
    is_markdown = path.suffix.lower() in (".md", ".markdown", ".mdx") or text.startswith("# ")
    title = _FRONT_MATTER_TITLE.match(text)
    blocks = list(_prose_blocks(text, _MARKDOWN if is_markdown else _TEXT))
    return Document(text, blocks, "line", _line_starts(text), title[1] if title else "")


def read_csv(path: Path) -> Document:
    text = source_text(path)
    # A title or export details may stand above the header, which is the first well-filled row.
    top = [row[0] for row in islice(_CSV_ROW.finditer(text), 20)]
    full = 0.7 * max(map(_filled_cells, top), default=0)
    header = next((row for row in top if _filled_cells(row) > full), "")
    rows = (row.span() for row in _CSV_ROW.finditer(text) if row[0].strip(",;\t "))
    blocks = [Block(*span, columns=header) for span in rows]
    return Document(text, blocks, "line", _line_starts(text))


def _filled_cells(row: str) -> int:
    bare = re.sub(r'"[^"]+"', "x", row)
    separator = next((mark for mark in "\t;" if mark in bare), ",")
    return sum(1 for cell in bare.split(separator) if cell.strip('" '))


def _prose_blocks(text: str, structure: re.Pattern[str]) -> Iterator[Block]:
    done = 0
    for found in structure.finditer(text):
        parts = found.groupdict()
        if parts.get("fence"):
            continue
        yield from _paragraphs(text, done, found.start())
        done = found.end()
        if parts.get("hashes"):
            yield Block(*found.span("heading"), level=len(found["hashes"]))
        elif parts.get("number"):
            yield Block(*found.span(), level=found["number"].count(".") + 1)
        elif parts.get("term"):
            yield Block(found.start(), found.end("term") - 1, level=TERM_LEVEL)
            yield from _paragraphs(text, found.end("term"), done)
            yield Block(done, done, level=TERM_LEVEL)
        elif found["rule"]:
            yield Block(*found.span("underlined"), level="*=-~^".index(found["rule"]) or 1)
        else:
            for row in _LINE.finditer(text, *found.span()):
                yield Block(*row.span(), columns=found["columns"].strip())
    yield from _paragraphs(text, done, len(text))


def _paragraphs(text: str, start: int, end: int) -> Iterator[Block]:
    return (Block(*paragraph.span()) for paragraph in _PARAGRAPH.finditer(text, start, end))


def _line_starts(text: str) -> Sequence[int]:
    return array("I", chain([0], (end.end() for end in re.finditer("\n", text))))
