"""HTML as a visitor reads it, with the line of the source that each word stands on."""

from pathlib import Path

from lxml import etree

from agentlab.dossier.corpus.draft import Draft
from agentlab.dossier.corpus.passages import TERM_LEVEL, Document, Unreadable
from agentlab.dossier.corpus.plain import source_text

_UNREAD = {"head", "script", "style", "template", "noscript", "nav", "svg", "select"}
_NAVIGATION = {"toc", "navheader", "navfooter", "headerlink", "navigation"}
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_LEVELS = {**_HEADINGS, "dt": TERM_LEVEL}
_BLOCKS = {
    *_LEVELS,
    *("address", "article", "aside", "blockquote", "caption", "dd", "details", "div", "dl"),
    *("figcaption", "figure", "footer", "form", "header", "hr", "li", "main", "ol", "p", "pre"),
    *("section", "summary", "table", "tr", "ul"),
}


def read(path: Path) -> Document:
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True)
    root = etree.fromstring(source_text(path).encode() + b"<p>", parser)  # never an empty tree
    if parser.error_log.filter_from_fatals():  # the parser gave up, and the rest is missing
        raise Unreadable("damaged HTML")
    page = _Page()
    walk = etree.iterwalk(root, events=("start", "end", "comment", "pi"))
    for event, element in walk:
        if event != "end":
            page.line = max(page.line, element.sourceline or 0)
        if event != "start":
            page.leave(element)
        elif _is_unread(element):
            walk.skip_subtree()
        else:
            page.enter(element)
    return page.draft.finish(root.findtext("head/title") or "")


class _Page:
    def __init__(self) -> None:
        self.draft = Draft("line")
        self.line = 1
        self._row: etree._Element | None = None
        self._columns = ""
        self._preformatted = False

    def enter(self, element: etree._Element) -> None:
        tag = element.tag
        if self._row is not None:
            if tag in ("td", "th") and element.getprevious() is not None:
                self.draft.write(" | ", self.line)
            elif tag == "br" or tag in _BLOCKS:
                self.draft.write(" ", self.line)
        elif tag in _BLOCKS or tag in ("td", "th"):
            self.draft.end_block()
            self._preformatted = tag == "pre"
            if tag == "table":
                self._columns = ""
            # A row that holds tables or headings only lays out the page.
            elif tag == "tr" and next(element.iter("table", *_HEADINGS), None) is None:
                self._row = element
                self._columns = self._columns or " | ".join(
                    " ".join("".join(cell.itertext()).split()) for cell in element.iter("td", "th")
                )
        elif tag == "br":
            self.draft.break_line()
        self._write(element.text)

    def leave(self, element: etree._Element) -> None:
        if element is self._row:
            self.draft.end_block(columns=self._columns)
            self._row = None
        elif self._row is None and element.tag in _BLOCKS:
            self.draft.end_block(_LEVELS.get(element.tag, 0))
            if element.tag == "dl":
                self.draft.end_section(TERM_LEVEL)
        self._write(element.tail)

    def _write(self, text: str | None) -> None:
        if not text:
            return
        first, *others = text.split("\n")
        self.draft.write(first, self.line)
        for words in others:
            self.line += 1
            if self._preformatted:
                self.draft.break_line()
            self.draft.write(" " + words, self.line)


def _is_unread(element: etree._Element) -> bool:
    return element.tag in _UNREAD or any(
        name == "hidden" or (name in ("class", "role") and value in _NAVIGATION)
        for name, value in element.items()
    )
