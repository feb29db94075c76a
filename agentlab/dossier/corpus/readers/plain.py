"""Markdown and plain text."""

import re
from pathlib import Path

from agentlab.dossier.corpus.blocks import TERM_LEVEL, Document, Unreadable, superscript
from agentlab.dossier.corpus.draft import Draft
from agentlab.dossier.corpus.tables import Row
from agentlab.errors import UserError
from agentlab.resources import read_text

_PARAGRAPH = re.compile(r"\S.*(?:\n[^\S\n]*\S.*)*")
_FRONT_MATTER_TITLE = re.compile(r"---\n(?:\w.*\n){0,30}?title: *[\"']?(.*?)[\"']?\n")
_FENCE = r"(?P<fence>```|~~~)[^`~\n]*\n(?s:.*?)(?:^(?P=fence)|\Z)"
_HASHED = r"(?P<hashes>#{1,6})[ \t]+(?P<heading>\S.*)"
_TABLE = r"(?P<columns>(?=.*\|).*+)\n[ |:]*+-[- |:]*+(?:\n(?=.*\|).*+)++"
_HTML_TABLE = r"(?P<html><table\b(?:(?!<table\b)(?s:.))*?</table>)"
_AFTER_BLANK = r"(?<![^\n]\n)"
_UNDERLINED = r"(?:[=*~^-]{3,}\n)? *(?P<underlined>[\w`].{0,120}+)\n(?P<rule>[=*~^-])(?P=rule){2,}$"
_NUMBERED = r"(?P<number>\d+(?:\.\d+)+)\.?\s+[A-ZÀ-Ý].{0,100}(?:\n\S.{0,80})?(?<![.,;])(?=\n\n)"
_DEFINITION = r"(?P<term>(?:\S.{0,80}+(?<![.,;])\n){1,3})(?:\t| {4})\s*\w.*(?:\n+[ \t].*)*+"
_MARKDOWN = re.compile(
    rf"(?m)^(?:{_FENCE}|{_HASHED}|{_HTML_TABLE}|{_TABLE}|{_AFTER_BLANK}{_UNDERLINED})"
)
# In plain text, a line that opens with # is more often a comment or a prompt than a heading.
_TEXT = re.compile(rf"(?m)^(?:{_TABLE}|{_AFTER_BLANK}(?:{_UNDERLINED}|{_NUMBERED}|{_DEFINITION}))")
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_INLINE = re.compile(
    r"""(?P<code>`[^`\n]+`) | <sup>(?P<raised>[^<>]{1,40})</sup>
      | (?<!~)~~(?=[^\s~])(?:[^~\n]|\n(?!\n)){1,2000}~~\ ?
      | <(?P<tag>del|s|strike)>(?s:.{0,2000}?)</(?P=tag)>\ ?""",
    re.VERBOSE,
)


def source_text(path: Path) -> str:
    try:
        return read_text(path)
    except UserError as error:
        raise Unreadable("not a text file") from error


def read(path: Path) -> Document:
    text = source_text(path)
    is_markdown = path.suffix.lower() in (".md", ".markdown", ".mdx") or text.startswith("# ")
    title = _FRONT_MATTER_TITLE.match(text)
    draft = Draft()
    write_text(draft, text, is_markdown=is_markdown)
    return Document(draft.blocks, "line", title[1] if title else "")


def write_text(draft: Draft, text: str, *, is_markdown: bool) -> None:
    if is_markdown and ("~~" in text or "</" in text):
        text = _INLINE.sub(_as_shown, text)
    source = _Source(text, draft)
    done = 0
    for found in (_MARKDOWN if is_markdown else _TEXT).finditer(text):
        if found.lastgroup != "fence":
            source.paragraphs(done, found.start())
            source.structure(found)
            done = found.end()
    source.paragraphs(done, len(text))


def _as_shown(found: re.Match[str]) -> str:
    if found["raised"]:
        return superscript(found["raised"])
    return found["code"] or "\n" * found[0].count("\n")


class _Source:
    def __init__(self, text: str, draft: Draft) -> None:
        self._text = text
        self._draft = draft
        self._line, self._counted = 1, 0

    def paragraphs(self, start: int, end: int) -> None:
        for found in _PARAGRAPH.finditer(self._text, start, end):
            self._draft.paragraph(found[0], self._line_at(found.start()))

    def structure(self, found: re.Match[str]) -> None:
        parts, line = found.groupdict(), self._line_at(found.start())
        if parts.get("hashes"):
            self._draft.paragraph(found["heading"], line, len(found["hashes"]))
        elif parts.get("html"):
            from agentlab.dossier.corpus.readers.html import write_html

            write_html(self._draft, found[0], first_line=line)
        elif parts.get("number"):
            self._draft.paragraph(found[0], line, found["number"].count(".") + 1)
        elif parts.get("term"):
            self._draft.paragraph(found["term"], line, TERM_LEVEL)
            self.paragraphs(found.end("term"), found.end())
            self._draft.end_section(TERM_LEVEL)
        elif found["rule"]:
            line = self._line_at(found.start("underlined"))
            self._draft.paragraph(found["underlined"], line, "*=-~^".index(found["rule"]) or 1)
        else:
            header, _, *body = enumerate(found[0].split("\n"), line)
            self._draft.table([Row(at, _cells(row)) for at, row in (header, *body)], header_rows=1)

    def _line_at(self, offset: int) -> int:
        self._line += self._text.count("\n", self._counted, offset)
        self._counted = offset
        return self._line


def _cells(row: str) -> list[str]:
    cells = _CELL_BORDER.split(row.strip().removeprefix("|").removesuffix("|"))
    return [cell.replace("\\|", "|").replace("**", "").replace("<br>", " ") for cell in cells]
