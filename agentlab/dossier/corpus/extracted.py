"""HTML, PDF and DOCX: the text of the document is what a library extracts from the file."""

import re
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from agentlab.dossier.corpus.passages import Block, Document, PlaceKind, Unreadable
from agentlab.dossier.corpus.plain import source_text

_HIDDEN = {"head", "script", "style", "template", "noscript", "nav", "svg", "select"}
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = {
    *_HEADINGS,
    *("address", "article", "aside", "blockquote", "caption", "dd", "details", "div", "dl", "dt"),
    *("figcaption", "figure", "footer", "form", "header", "hr", "li", "main", "ol", "p", "pre"),
    *("section", "summary", "table", "tr", "ul"),
}
_pdfium_in_use = threading.Lock()  # PDFium is not thread-safe, even across documents


class _Draft:
    """A document being written block by block, which remembers where its words came from."""

    def __init__(self, kind: PlaceKind) -> None:
        self._kind = kind
        self._parts: list[str] = []
        self._blocks: list[Block] = []
        self._starts: list[int] = []
        self._block_start = self._length = 0
        self._gap = ""

    def write(self, words: str, place: int) -> None:
        """Add words from this line or page, with single spaces around them."""
        if words[:1].isspace():
            self.separate(" ")
        if stripped := words.strip():
            self._append(self._gap)
            self._starts += [self._length] * (place - len(self._starts))
            self._append(stripped)
            self._gap = " " if words[-1].isspace() else ""

    def separate(self, gap: str) -> None:
        if self._length > self._block_start and len(gap.strip(" ")) >= len(self._gap.strip(" ")):
            self._gap = gap

    def end_block(self, level: int = 0, columns: str = "") -> None:
        if self._length > self._block_start:
            self._blocks.append(Block(self._block_start, self._length, level, columns))
            self._append("\n" if columns else "\n\n")
        self._block_start, self._gap = self._length, ""

    def finish(self, title: str) -> Document:
        self.end_block()
        return Document("".join(self._parts), self._blocks, self._kind, self._starts, title)

    def _append(self, text: str) -> None:
        self._parts.append(text)
        self._length += len(text)


def read_html(path: Path) -> Document:
    from lxml import etree

    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True)
    root = etree.fromstring(source_text(path).encode(), parser)
    if root is None:
        raise Unreadable("no text")
    draft = _Draft("line")
    line = 1
    row = None
    columns = ""

    def write(text: str | None) -> None:
        nonlocal line
        first, *others = (text or "").split("\n")
        draft.write(first, line)
        for words in others:
            line += 1
            draft.write(" " + words, line)

    walk = etree.iterwalk(root, events=("start", "end", "comment", "pi"))
    for event, element in walk:
        tag = element.tag
        if event == "start":
            line = max(line, element.sourceline or 0)
            if tag in _HIDDEN or element.get("role") == "navigation" or "hidden" in element.attrib:
                walk.skip_subtree()
                continue
            if tag in _BLOCKS and row is None:
                draft.end_block()
            if tag == "table":
                columns = ""
            elif tag == "tr" and row is None and _is_data_row(element):
                row = element
                columns = columns or " | ".join(_words(cell) for cell in row.iter("td", "th"))
            elif tag in ("td", "th"):
                draft.separate(" | ")
            elif tag == "br" or tag in _BLOCKS:
                draft.separate("\n" if row is None else " ")
            write(element.text)
            continue
        if element is row:
            draft.end_block(columns=columns)
            row = None
        elif tag in _BLOCKS and row is None:
            draft.end_block(_HEADINGS.get(tag, 0))
        write(element.tail)
    return draft.finish(root.findtext("head/title") or "")


def _is_data_row(row: Any) -> bool:
    """False for a row that only lays out the page."""
    return next(row.iter("table", *_HEADINGS), None) is None


def _words(element: Any) -> str:
    return " ".join("".join(element.itertext()).split())


def read_pdf(path: Path) -> Document:
    import pypdfium2

    draft = _Draft("page")
    try:
        with _pdfium_in_use, pypdfium2.PdfDocument(path) as pdf:
            title = pdf.get_metadata_value("Title")
            for number, page in enumerate(pdf, 1):
                text = page.get_textpage().get_text_range()
                page.close()
                # PDFium joins a word that a line end had split, and leaves a mark there.
                draft.write(re.sub("[\r\x02\ufffe]", "", text), number)
                draft.end_block()
    except pypdfium2.PdfiumError as error:
        raise Unreadable("password-protected or damaged PDF") from error
    document = draft.finish(title)
    if not document.blocks:
        raise Unreadable("PDF with no text, probably scanned")
    return document


def read_docx(path: Path) -> Document:
    """Word stores neither pages nor lines, so each paragraph or table row counts as a line."""
    import docx

    try:
        word = docx.Document(str(path))
    except Exception as error:  # zip, XML and package errors share no base class
        raise Unreadable("password-protected or damaged DOCX") from error
    draft = _Draft("line")
    for number, (text, level, columns) in enumerate(_docx_lines(word), 1):
        draft.write(text, number)
        draft.end_block(level, columns)
    return draft.finish(word.core_properties.title)


def _docx_lines(word: Any) -> Iterator[tuple[str, int, str]]:
    for item in word.iter_inner_content():
        if hasattr(item, "rows"):
            rows = [" | ".join(cell.text for cell in row.cells) for row in item.rows]
            yield from ((row, 0, rows[0]) for row in rows)
        else:
            style = re.fullmatch(r"Title|Heading (\d)", item.style.name or "")
            yield item.text, int(style[1] or 1) if style else 0, ""
