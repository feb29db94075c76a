"""The text layer of a PDF, page by page, with its bookmarks as headings."""

import re
import threading
from collections import defaultdict
from pathlib import Path

import pypdfium2  # type: ignore[import-untyped]

from agentlab.dossier.corpus.draft import Draft
from agentlab.dossier.corpus.passages import TERM_LEVEL, Document, Unreadable

_pdfium_in_use = threading.Lock()  # PDFium is not thread-safe, even across documents
# PDFium joins a word that a line end had split, and leaves a mark there.
_MARKS = re.compile("[\r\x02\ufffe]")
_CONTENTS_LINE = re.compile(r"(?: ?\.){8} ?\d+$")
_NUMBERING = re.compile(r"^(?:(?:Chap\w+ )?(?:[A-Z]\.)?\d[\d.]*)?\W*")


def read(path: Path) -> Document:
    draft = Draft("page")
    try:
        with _pdfium_in_use, pypdfium2.PdfDocument(path) as pdf:
            title = pdf.get_metadata_value("Title")
            bookmarks = _bookmarks(pdf)
            for index, page in enumerate(pdf):
                text = _MARKS.sub("", page.get_textpage().get_text_range())
                page.close()
                _write_page(draft, text, index + 1, bookmarks[index])
    except pypdfium2.PdfiumError as error:
        raise Unreadable("password-protected or damaged PDF") from error
    document = draft.finish(title)
    if not document.blocks:
        raise Unreadable("PDF with no text, probably scanned")
    return document


def _bookmarks(pdf: pypdfium2.PdfDocument) -> defaultdict[int, dict[str, int]]:
    """For each page, the level of each heading."""
    pages: defaultdict[int, dict[str, int]] = defaultdict(dict)
    for bookmark in pdf.get_toc():
        if target := bookmark.get_dest():
            pages[target.get_index()][_bare(bookmark.get_title())] = bookmark.level + 1
    return pages


def _write_page(draft: Draft, text: str, number: int, headings: dict[str, int]) -> None:
    for line in text.split("\n"):
        if _CONTENTS_LINE.search(line[-30:]):
            continue
        if headings and not line.endswith(".") and (level := headings.pop(_bare(line), 0)):
            draft.end_block()
            draft.write(line, number)
            draft.end_block(level)
        else:
            draft.break_line()
            draft.write(line, number)
    draft.end_block()
    draft.end_section(TERM_LEVEL)  # a passage stays on the page that it is cited by


def _bare(heading: str) -> str:
    return "".join(filter(str.isalnum, _NUMBERING.sub("", heading))).casefold()
