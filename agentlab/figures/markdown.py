"""Markdown cut into headings, sentences and table cells, each with its place and surroundings."""

import html
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.token import Token

_MARKUP = re.compile(
    r"""\\(?P<escaped>[^\w\s]|_) | (?P<entity>&\#?\w{1,10};) | (?P<newline><br\s*/?>)
    | !\[[^\[\]]*\]\([^()]*\) | \[\^\w+\]:? | \[(?=[^\[\]]*\]\() | \]\([^()]*\)
    | <!--[^<>]*--> | </?[a-z][a-z0-9]*(?:\s[^<>]*)?/?> | <?https?://[^\s)]+
    | ~~[^~]+~~ | \*+ | `+ | (?<!\w)_+ | _+(?!\w)""",
    re.VERBOSE,
)
_ABBREVIATIONS = (
    "vs env approx cf ex etc resp no p art e.g i.e m mme mr mrs dr st avg moy "
    "jan janv feb fév févr apr avr jun jul juil aug sep sept oct nov dec déc"
)
_NOT_ABBREVIATED = "".join(rf"(?<!\b{re.escape(word)})" for word in _ABBREVIATIONS.split())
_SENTENCE_END = re.compile(
    rf"(?=[.!?…])(?i:{_NOT_ABBREVIATED})[.!?…]+[»”\")]*\s+(?![a-zà-ÿ»])"
    # A new line ends a sentence only where it starts a labelled figure or a typed bullet.
    r"|\n(?=[A-ZÀ-Ý][^.:\n]{0,50}:|[•·▪])"
)


@dataclass(frozen=True, slots=True)
class Passage:
    kind: Literal["heading", "sentence", "cell"]
    text: str
    """Without markup, images, addresses and struck text."""
    offsets: Sequence[int] = field(repr=False)
    """Where each character of the text stands in the Markdown."""
    line: int
    """From 1."""
    block: int
    """The same for the sentences of a paragraph, and for the cells of a table."""
    section: int
    """Changes at each heading and horizontal rule."""
    headings: tuple[str, ...]
    """Outermost first; a horizontal rule clears them."""
    leads: tuple[str, ...] = ()
    """What introduces it: a line in bold or ending with a colon, then the enclosing list items."""
    item: int | None = None
    """The position, from 1, of its item in a numbered list or of its row in a table."""
    headers: tuple[str, ...] = ()
    row: tuple[str, ...] = ()
    column: int = 0
    """For a cell: the table's headers, the cells of its row, and its index in both."""

    line_starts: Sequence[int] = field(default=(0,), repr=False, compare=False)

    def line_at(self, index: int) -> int:
        """The line of one character, since a sentence may be wrapped."""
        return bisect_right(self.line_starts, self.offsets[index])

    def span(self, start: int, end: int) -> tuple[int, int]:
        """Where `text[start:end]` stands in the Markdown."""
        return self.offsets[start], self.offsets[end - 1] + 1


def split_passages(markdown: str) -> list[Passage]:
    """In reading order. Code blocks, empty cells and header cells give no passage."""
    parser = MarkdownIt("commonmark", {"html": False}).enable("table").disable("inline")
    # Text pasted from a web page may have a no-break space after the mark of a heading or an item.
    tokens = parser.parse(re.sub(r"(?m)^( *(?:#+|[*+-]|\d+\.))\u00a0", r"\1 ", markdown))
    return list(_Splitter(markdown).walk(tokens))


class _Splitter:
    def __init__(self, markdown: str) -> None:
        self.markdown = markdown
        self.line_starts = [0, *(end.end() for end in re.finditer(r"\r\n?|\n", markdown))]
        self.cursor = 0
        self.block = self.section = 0
        self.headings: dict[str, str] = {}
        self.lead = ""
        self.items: list[tuple[int | None, str]] = []
        self.rows: list[list[Passage]] = []

    def walk(self, tokens: Sequence[Token]) -> Iterator[Passage]:
        for index, token in enumerate(tokens):
            match token.type:
                case "inline":
                    yield from self._inline(token, parent=tokens[index - 1])
                case "hr":
                    self.headings, self.lead = {}, ""
                    self.section += 1
                case "list_item_open":
                    self.items.append((int(token.info) if token.info else None, ""))
                case "list_item_close":
                    self.items.pop()
                case "tr_open":
                    self.rows.append([])
                case "table_close":
                    yield from self._cells()
            if token.level == 0 and token.type.endswith(("list_close", "table_close")):
                self.lead = ""

    def _inline(self, token: Token, parent: Token) -> Iterator[Passage]:
        if parent.tag in ("th", "td"):
            self.rows[-1].append(self._passage("cell", token))
            return
        self.block += 1
        if parent.type == "heading_open":
            self.headings = {tag: text for tag, text in self.headings.items() if tag < parent.tag}
            self.lead = ""
            self.section += 1
            heading = self._passage("heading", token)
            self.headings[parent.tag] = heading.text
            yield heading
            return
        is_title = re.fullmatch(r"(\*\*|__)[^*]+\1\s?:?", token.content) is not None
        if is_title and not self.items:
            self.lead = ""
        sentences = list(self._sentences(self._passage("sentence", token)))
        yield from sentences
        if not sentences:
            return
        if self.items:
            self.items[-1] = (self.items[-1][0], self.items[-1][1] or sentences[0].text)
        else:
            self.lead = sentences[-1].text if is_title or sentences[-1].text.endswith(":") else ""

    def _passage(self, kind: Literal["heading", "sentence", "cell"], token: Token) -> Passage:
        first_line = token.map[0] if token.map else 0
        self.cursor = max(self.cursor, self.line_starts[first_line])
        text, offsets = _without_markup(token.content, self._locate(token.content))
        leads = tuple(filter(None, [self.lead, *(text for _, text in self.items)]))
        item = self.items[-1][0] if self.items else None
        headings = tuple(self.headings.values())
        place = first_line + 1, self.block, self.section
        return Passage(
            kind, text, offsets, *place, headings, leads, item, line_starts=self.line_starts
        )

    def _locate(self, content: str) -> list[int]:
        """The parser gives lines only, and drops indents and the backslash before a pipe."""
        offsets: list[int] = []
        for piece in re.findall(r"[^\s|\ufffd][^\n|\ufffd]*|.|\n", content):
            found = self.markdown.find(piece, self.cursor) if piece.strip("\n \ufffd") else -1
            if found < 0:
                offsets += [self.cursor] * len(piece)
            else:
                self.cursor = found + len(piece)
                offsets += range(found, self.cursor)
        return offsets

    def _sentences(self, paragraph: Passage) -> Iterator[Passage]:
        cuts = [0, *(end.end() for end in _SENTENCE_END.finditer(paragraph.text))]
        for start, end in zip(cuts, [*cuts[1:], None], strict=True):
            text = paragraph.text[start:end].rstrip().replace("\n", " ")
            if text:
                offsets = paragraph.offsets[start : start + len(text)]
                line = bisect_right(self.line_starts, offsets[0])
                yield replace(paragraph, text=text, offsets=offsets, line=line)

    def _cells(self) -> Iterator[Passage]:
        self.block += 1
        (header, *body), self.rows = self.rows, []
        headers = tuple(cell.text for cell in header)
        for item, cells in enumerate(body, 1):
            row = tuple(cell.text for cell in cells)
            for column, cell in enumerate(cells):
                if cell.text:
                    yield replace(
                        cell, block=self.block, item=item, headers=headers, row=row, column=column
                    )


def _without_markup(source: str, offsets: list[int]) -> tuple[str, list[int]]:
    pieces: list[str] = []
    kept: list[int] = []
    done = 0
    for markup in _MARKUP.finditer(source):
        shown = markup["escaped"] or html.unescape(markup["entity"] or "")
        shown = "\n" if markup["newline"] else shown
        pieces += [source[done : markup.start()], shown]
        kept += offsets[done : markup.start()] + [offsets[markup.end() - 1]] * len(shown)
        done = markup.end()
    return "".join(pieces) + source[done:], kept + offsets[done:]
