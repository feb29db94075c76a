"""The text layer of a PDF as it comes, with its bookmarks as headings: enough to search it."""

import re
import threading
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import pypdfium2  # type: ignore[import-untyped]

from agentlab.dossier.corpus.blocks import Block, Document, Unreadable, as_typed
from agentlab.dossier.corpus.passages import PASSAGE_CHARS
from agentlab.dossier.corpus.pdf.hyphens import BREAK, Spelling
from agentlab.dossier.corpus.sentences import pieces

pdfium_in_use = threading.Lock()  # PDFium is not thread-safe, even across documents
CONTENTS_LINE = re.compile(r"(?: ?\.){8} ?\d{1,3}$")

_LINE = re.compile(r"\S.*")
_NUMBERING = re.compile(r"^(?:(?:Chap\w+ )?(?:[A-Z]\.)?\d[\d.]*)?\W*")
_NO_TITLE = re.compile(r"(?i)[\W\d]*|untitled|\(anonymous\)|.*\.(?:docx?|pdf|indd|dvi)")
_TITLE_LINES, _TITLE_CHARS = 6, 70


def read(path: Path) -> Document:
    try:
        with pdfium_in_use, pypdfium2.PdfDocument(path) as pdf:
            title = pdf.get_metadata_value("Title")
            bookmarks = _bookmarks(pdf)
            pages = [_text(page) for page in pdf]
    except pypdfium2.PdfiumError as error:
        raise Unreadable("password-protected or damaged PDF") from error
    spelling = Spelling(pages)
    blocks = [
        block
        for index, text in enumerate(pages)
        for block in _page_blocks(text, index + 1, bookmarks[index], spelling)
    ]
    if not blocks:
        raise Unreadable("PDF with no text, probably scanned")
    return Document(blocks, "page", "" if _NO_TITLE.fullmatch(title) else title)


def _text(page: pypdfium2.PdfPage) -> str:
    """Its length is kept, so that an offset in it is the rank of a character on the page."""
    text: str = page.get_textpage().get_text_range()
    page.close()
    return text.replace("\r", " ").replace("\x02", BREAK)


def _bookmarks(pdf: pypdfium2.PdfDocument) -> defaultdict[int, dict[str, int]]:
    """For each page, the level of each heading."""
    pages: defaultdict[int, dict[str, int]] = defaultdict(dict)
    for bookmark in pdf.get_toc():
        if target := bookmark.get_dest():
            pages[target.get_index()][_bare(bookmark.get_title())] = bookmark.level + 1
    return pages


def _page_blocks(
    text: str, number: int, headings: dict[str, int], spelling: Spelling
) -> Iterator[Block]:
    title = as_typed(spelling.mend(_page_title(text)))

    def chunks(start: int, end: int) -> Iterator[Block]:
        for first, last in pieces(text[start:end], PASSAGE_CHARS, longest=PASSAGE_CHARS):
            span = (start + first, start + last)
            lines = (line.strip() for line in text[slice(*span)].split("\n"))
            kept = "\n".join(line for line in lines if not CONTENTS_LINE.search(line[-30:]))
            if kept.strip():
                yield Block(as_typed(spelling.mend(kept)), number, group=title, span=span)

    done = 0
    for line in _LINE.finditer(text) if headings else ():
        words = line[0].strip()
        if not words.endswith(".") and (level := headings.pop(_bare(words), 0)):
            yield from chunks(done, line.start())
            yield Block(as_typed(spelling.mend(words)), number, level, span=line.span())
            done = line.end()
    yield from chunks(done, len(text))


def _page_title(text: str) -> str:
    """The short lines that open a page, such as the name of a statement."""
    lines = []
    for line in text.split("\n", _TITLE_LINES)[:_TITLE_LINES]:
        if len(line) > _TITLE_CHARS or line.rstrip().endswith("."):
            break
        lines.append(line.strip())
    return " ".join(lines)


def _bare(heading: str) -> str:
    return "".join(filter(str.isalnum, _NUMBERING.sub("", heading))).casefold()
