"""DOCX. Word stores neither pages nor lines: each paragraph or table row with text is a line."""

import re
from collections.abc import Iterator
from itertools import count, groupby
from pathlib import Path

import docx
from docx.document import Document as WordDocument
from docx.oxml.ns import qn
from lxml import etree

from agentlab.dossier.corpus.blocks import Document, superscript
from agentlab.dossier.corpus.draft import Draft
from agentlab.dossier.corpus.readers.archives import office_archive
from agentlab.dossier.corpus.tables import Row

_PARAGRAPH, _TABLE, _ROW, _CELL, _RUN = map(qn, ("w:p", "w:tbl", "w:tr", "w:tc", "w:r"))
_SIGNS = {qn("w:tab"): " ", qn("w:br"): " ", qn("w:noBreakHyphen"): "-"}
_OFF = (None, "0", "false", "off")
_MAX_SPAN = 63  # Word's own limit on columns


def read(path: Path) -> Document:
    with office_archive(path):
        word = docx.Document(str(path))
        body = _Body(word)
        body.write(word.element.body)
        return Document(body.draft.blocks, "line", word.core_properties.title)


class _Body:
    """Read from the XML, as python-docx leaves out content controls and tracked insertions."""

    def __init__(self, word: WordDocument) -> None:
        self.draft = Draft()
        self._lines = count(1)
        self._styles = {style.style_id: style.element for style in word.styles}
        self._levels = {
            style.style_id: int(heading[1] or 0) + 1
            for style in word.styles
            if (heading := re.fullmatch(r"Title|Heading (\d)", style.name or ""))
        }

    def write(self, parent: etree._Element) -> None:
        for element in parent:
            if element.tag == _TABLE:
                self.draft.table(self._rows(element))
            elif element.tag != _PARAGRAPH:
                self.write(element)
            elif text := self._text(element):
                level = self._levels.get(_setting(element, "w:pPr", "w:pStyle"), 0)
                self.draft.paragraph(text, next(self._lines), level)

    def _rows(self, table: etree._Element) -> Iterator[Row]:
        above: list[str] = []
        for row in _own(table, _ROW):
            cells = [""] * min(int(_setting(row, "w:trPr", "w:gridBefore") or 0), _MAX_SPAN)
            for cell in _own(row, _CELL):
                text = " ".join(map(self._text, cell.iter(_PARAGRAPH)))
                if _setting(cell, "w:tcPr", "w:vMerge") in ("on", "continue"):
                    text = above[len(cells)] if len(cells) < len(above) else ""
                cells += [text] * min(int(_setting(cell, "w:tcPr", "w:gridSpan") or 1), _MAX_SPAN)
            above = cells
            if any(map(str.strip, cells)):
                yield Row(next(self._lines), cells)

    def _text(self, paragraph: etree._Element) -> str:
        runs = [run for run in paragraph.iter(_RUN) if not self._is_unread(run)]
        parts = []
        for alignment, group in groupby(runs, lambda run: self._format(run, "w:vertAlign")):
            text = "".join(
                part.text or "" if part.tag == qn("w:t") else _SIGNS.get(str(part.tag), "")
                for run in group
                for part in run
            )
            parts.append(superscript(text) if alignment == "superscript" else text)
        return "".join(parts).strip()

    def _is_unread(self, run: etree._Element) -> bool:
        if next(run.iterancestors(qn("w:del"), qn("w:moveFrom")), None) is not None:
            return True
        formats = ("w:strike", "w:dstrike", "w:vanish")
        return any(self._format(run, name) not in _OFF for name in formats)

    def _format(self, run: etree._Element, name: str) -> str | None:
        if run.find(qn("w:rPr")) is None:
            return None
        style = self._styles.get(_setting(run, "w:rPr", "w:rStyle"))
        inherited = None if style is None else _setting(style, "w:rPr", name)
        return _setting(run, "w:rPr", name) or inherited


def _own(parent: etree._Element, tag: str) -> Iterator[etree._Element]:
    """Its rows or cells, also inside content controls, but not those of a nested table."""
    for child in parent:
        if child.tag == tag:
            yield child
        else:
            yield from _own(child, tag)


def _setting(element: etree._Element, group: str, name: str) -> str | None:
    found = element.find(f"{qn(group)}/{qn(name)}")
    return None if found is None else found.get(qn("w:val"), "on")
