"""DOCX. Word stores neither pages nor lines: each paragraph or table row with text is a line."""

import re
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import cast

import docx
from docx.oxml.ns import qn
from docx.oxml.text.paragraph import CT_P
from lxml import etree

from agentlab.dossier.corpus.draft import Draft
from agentlab.dossier.corpus.passages import MAX_FILE_MB, Document, Unreadable

_PARAGRAPH, _TABLE, _ROW, _CELL, _TEXT = map(qn, ("w:p", "w:tbl", "w:tr", "w:tc", "w:t"))
_SIGNS = {_PARAGRAPH: " ", qn("w:tab"): " ", qn("w:br"): "\n", qn("w:noBreakHyphen"): "-"}


def read(path: Path) -> Document:
    try:
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(i.file_size for i in archive.infolist() if i.filename.endswith(".xml"))
        word = docx.Document(str(path)) if unpacked <= MAX_FILE_MB * 2**20 else None
    except Exception as error:  # zip, XML and package errors share no base class
        raise Unreadable("password-protected or damaged DOCX") from error
    if word is None:
        raise Unreadable(f"larger than {MAX_FILE_MB} MB once unpacked")
    levels = {
        style.style_id: int(heading[1] or 1)
        for style in word.styles
        if (heading := re.fullmatch(r"Title|Heading (\d)", style.name or ""))
    }
    draft = Draft("line")
    lines = (line for line in _lines(word.element.body, levels) if line[0].strip(" |"))
    for number, (text, level, columns) in enumerate(lines, 1):
        draft.write(text, number)
        draft.end_block(level, columns)
    return draft.finish(word.core_properties.title)


def _lines(parent: etree._Element, levels: Mapping[str, int]) -> Iterator[tuple[str, int, str]]:
    """From the XML, as python-docx leaves out content controls and tracked insertions."""
    for element in parent:
        if element.tag == _PARAGRAPH:
            yield _text(element), levels.get(cast(CT_P, element).style or "", 0), ""
        elif element.tag == _TABLE:
            rows = [" | ".join(map(_text, row.findall(_CELL))) for row in element.findall(_ROW)]
            yield from ((row, 0, rows[0]) for row in rows)
        else:
            yield from _lines(element, levels)


def _text(element: etree._Element) -> str:
    parts = (_SIGNS.get(str(part.tag), part.text or "") for part in element.iter(_TEXT, *_SIGNS))
    return "".join(parts).strip()
