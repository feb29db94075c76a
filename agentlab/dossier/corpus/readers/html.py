"""HTML as a visitor reads it, with the line of the source that each word stands on."""

import re
from pathlib import Path

from lxml import etree

from agentlab.dossier.corpus.blocks import TERM_LEVEL, Document, Unreadable, superscript
from agentlab.dossier.corpus.draft import Draft
from agentlab.dossier.corpus.readers.plain import source_text
from agentlab.dossier.corpus.tables import Merged, unmerged

_UNREAD = {"head", "script", "style", "template", "noscript", "nav", "svg", "select"}
_STRUCK = {"del", "s", "strike"}
_NAVIGATION = {"toc", "navheader", "navfooter", "headerlink", "navigation"}
_UNREAD_STYLE = re.compile(r"(?i)line-through|display\s*:\s*none")
_RAISED_STYLE = re.compile(r"(?i)vertical-align\s*:\s*super|relative\s*;\s*top\s*:\s*-")
_CLASS_RULE = re.compile(r"(?:^|(?<=[},]))\s*\w*\.([\w-]+)\s*(?=(?:,[^{}]{0,200})?\{([^{}]*)\})")
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_LEVELS = {**_HEADINGS, "dt": TERM_LEVEL}
_BLOCKS = {
    *_LEVELS,
    *("address", "article", "aside", "blockquote", "caption", "dd", "details", "div", "dl"),
    *("figcaption", "figure", "footer", "form", "header", "hr", "li", "main", "ol", "p", "pre"),
    *("section", "summary", "table", "td", "th", "tr", "ul"),
}


def read(path: Path) -> Document:
    draft = Draft()
    title = write_html(draft, source_text(path))
    return Document(draft.blocks, "line", title)


def write_html(draft: Draft, source: str, first_line: int = 1) -> str:
    """Returns the title of the page."""
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True)
    root = etree.fromstring(source.encode() + b"<p>", parser)  # never an empty tree
    if parser.error_log.filter_from_fatals():  # the parser gave up, and the rest is missing
        raise Unreadable("damaged HTML")
    _Page(root, draft, first_line - 1).write(root)
    return root.findtext("head/title") or ""


class _Page:
    def __init__(self, root: etree._Element, draft: Draft, lines_before: int) -> None:
        self._draft = draft
        self._lines_before = lines_before
        self._line = self._start_line = self._written_line = 1
        self._words: list[str] = []
        self._class_styles = {
            name: rule
            for sheet in root.iter("style")
            for name, rule in _CLASS_RULE.findall(sheet.text or "")
            if "line-through" in rule or _RAISED_STYLE.search(rule)
        }

    def write(self, root: etree._Element, in_cell: bool = False) -> None:
        walk = etree.iterwalk(root, events=("start", "end", "comment", "pi"))
        for event, element in walk:
            if event != "end":
                self._line = max(self._line, element.sourceline or 0)
            if event == "start" and self._is_unread(element):
                walk.skip_subtree()
                continue
            if element.tag == "br" or (in_cell and element.tag in _BLOCKS):
                self._add(" ")
            elif element.tag in _BLOCKS:
                self._end_block(element, is_closing=event == "end")
            if event != "start":
                self._add(None if element is root else element.tail)
            elif element.tag == "sup" or _RAISED_STYLE.search(self._style(element)):
                self._add(superscript("".join(element.itertext())))
                walk.skip_subtree()
            elif element.tag == "table" and _holds_data(element):
                self._table(element)
                walk.skip_subtree()
            else:
                self._add(element.text)

    def _table(self, table: etree._Element) -> None:
        for caption in table.findall("caption"):
            self.write(caption)
        rows = [row for row in table.iter("tr") if not self._is_unread(row)]
        merged = [
            (self._lines_before + (row.sourceline or self._line), self._cells(row)) for row in rows
        ]
        header_rows = next((at for at, row in enumerate(rows) if not _is_header(row)), 0)
        self._draft.table(unmerged(merged), header_rows or None)

    def _cells(self, row: etree._Element) -> list[Merged]:
        cells = []
        for cell in row.iterchildren("td", "th"):
            self.write(cell, in_cell=True)
            cells.append(Merged(self._take(), _span(cell, "colspan"), _span(cell, "rowspan")))
        return cells

    def _end_block(self, element: etree._Element, is_closing: bool) -> None:
        level = _LEVELS.get(str(element.tag), 0) if is_closing else 0
        self._draft.paragraph(self._take(), self._lines_before + self._start_line, level)
        if is_closing and element.tag == "dl":
            self._draft.end_section(TERM_LEVEL)

    def _add(self, text: str | None) -> None:
        if not text:
            return
        if not self._words:
            words = text.lstrip()
            self._line += text.count("\n", 0, len(text) - len(words))
            self._start_line = self._written_line = self._line
            text = words
        if text[:1].isspace() or (self._words and self._words[-1][-1].isspace()):
            # Tags and comments may span lines too.
            text = "\n" * (self._line - self._written_line) + text
            self._line = self._written_line
        if text:
            self._words.append(text)
            self._written_line += text.count("\n")
            self._line = max(self._line, self._written_line)

    def _take(self) -> str:
        text, self._words = "".join(self._words), []
        return text

    def _style(self, element: etree._Element) -> str:
        style = element.get("style", "")
        if self._class_styles:
            for name in element.get("class", "").split():
                style += self._class_styles.get(name, "")
        return style

    def _is_unread(self, element: etree._Element) -> bool:
        if element.tag in _UNREAD or element.tag in _STRUCK:
            return True
        return bool(_UNREAD_STYLE.search(self._style(element))) or any(
            name == "hidden" or (name in ("class", "role") and value in _NAVIGATION)
            for name, value in element.items()
        )


def _holds_data(table: etree._Element) -> bool:
    """A table that holds tables or top headings only lays out the page."""
    return next(table.iterdescendants("table", "h1", "h2"), None) is None


def _is_header(row: etree._Element) -> bool:
    parent = row.getparent()
    if parent is not None and parent.tag == "thead":
        return True
    filled = [cell for cell in row.iterchildren("td") if "".join(cell.itertext()).strip()]
    return not filled and len(row.findall("th")) > 1


def _span(cell: etree._Element, name: str) -> int:
    given = re.match(r"\s*(\d{1,5})", cell.get(name, ""))
    return max(int(given[1]), 1) if given else 1
