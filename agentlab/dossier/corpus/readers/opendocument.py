"""ODT. As in DOCX, each paragraph or table row with text is a line."""

import re
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from lxml import etree

from agentlab.dossier.corpus.blocks import Document, superscript
from agentlab.dossier.corpus.draft import Draft
from agentlab.dossier.corpus.readers.archives import office_archive
from agentlab.dossier.corpus.tables import MAX_COLUMNS, Merged, unmerged

_TEXT, _TABLE, _STYLE, _OFFICE = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("text", "table", "style", "office")
)
_PARAGRAPHS = (_TEXT + "p", _TEXT + "h")
_SPACES = {_TEXT + name for name in ("s", "tab", "line-break")}
_UNREAD = {_TEXT + "tracked-changes", _TEXT + "note-body", _OFFICE + "annotation"}
_RAISED = re.compile(r"super|[1-9]")


def read(path: Path) -> Document:
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True)
    with office_archive(path) as archive:
        parts = [name for name in ("styles.xml", "content.xml") if name in archive.namelist()]
        roots = [etree.fromstring(archive.read(name), parser) for name in parts]
        body = _Body(roots)
        body.write(next(roots[-1].iter(_OFFICE + "body")))
    return Document(body.draft.blocks, "line")


class _Body:
    def __init__(self, roots: list[etree._Element]) -> None:
        self.draft = Draft()
        self._lines = count(1)
        self._styles = {
            style.get(_STYLE + "name"): properties
            for root in roots
            for style in root.iter(_STYLE + "style")
            for properties in style.iter(_STYLE + "text-properties")
        }

    def write(self, parent: etree._Element) -> None:
        for element in parent:
            if element.tag == _TABLE + "table":
                self.draft.table(unmerged(self._rows(element)))
            elif element.tag in _PARAGRAPHS:
                self._paragraph(element)
            elif element.tag not in _UNREAD:
                self.write(element)

    def _paragraph(self, element: etree._Element) -> None:
        if text := " ".join(self._text(element).split("\n")).strip():
            is_heading = element.tag == _TEXT + "h"
            level = int(element.get(_TEXT + "outline-level", 1)) if is_heading else 0
            self.draft.paragraph(text, next(self._lines), level)
        for note in element.iter(_TEXT + "note-body"):
            self.write(note)

    def _rows(self, table: etree._Element) -> Iterator[tuple[int, list[Merged]]]:
        for row in table.iter(_TABLE + "table-row"):
            if next(row.iterancestors(_TABLE + "table")) is not table:
                continue
            cells = []
            for cell in row.iterchildren(_TABLE + "table-cell"):
                columns, rows, repeats = (
                    int(cell.get(f"{_TABLE}number-{name}", 1))
                    for name in ("columns-spanned", "rows-spanned", "columns-repeated")
                )
                cells += [Merged(self._text(cell), columns, rows)] * min(repeats, MAX_COLUMNS)
            yield next(self._lines), cells

    def _text(self, element: etree._Element) -> str:
        style = self._styles.get(element.get(_TEXT + "style-name"), etree.Element("none"))
        if (
            element.tag in _UNREAD
            or style.get(_STYLE + "text-line-through-style", "none") != "none"
        ):
            return ""
        if element.tag in _SPACES:
            return " "
        text = (element.text or "") + "".join(self._text(e) + (e.tail or "") for e in element)
        is_raised = _RAISED.match(style.get(_STYLE + "text-position", ""))
        if is_raised or element.tag == _TEXT + "note-citation":
            return superscript(text)
        return text + " " if element.tag in _PARAGRAPHS else text
