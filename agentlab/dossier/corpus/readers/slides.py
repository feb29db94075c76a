"""PPTX. Each slide is a page under its own title, and ends with its speaker's notes."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pptx
from pptx.oxml.ns import qn
from pptx.shapes.group import GroupShape

from agentlab.dossier.corpus.blocks import Document, superscript
from agentlab.dossier.corpus.draft import Draft
from agentlab.dossier.corpus.readers.archives import office_archive
from agentlab.dossier.corpus.tables import Merged, Row, unmerged

_SLIDE_LEVEL = 2
_DEFAULT_TITLE = "PowerPoint Presentation"


def read(path: Path) -> Document:
    draft = Draft()
    with office_archive(path):
        presentation = pptx.Presentation(str(path))
        for number, slide in enumerate(presentation.slides, 1):
            draft.end_section(_SLIDE_LEVEL)
            title = slide.shapes.title
            if title is not None:
                draft.paragraph(" ".join(_paragraphs(title.text_frame)), number, _SLIDE_LEVEL)
            _write_shapes(draft, (shape for shape in slide.shapes if shape != title), number)
            if slide.has_notes_slide and (notes := slide.notes_slide.notes_text_frame):
                draft.paragraph(" ".join(_paragraphs(notes)), number)
        declared = presentation.core_properties.title
    return Document(draft.blocks, "page", "" if declared == _DEFAULT_TITLE else declared)


def _write_shapes(draft: Draft, shapes: Iterable[Any], number: int) -> None:
    for shape in sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0)):
        if isinstance(shape, GroupShape):
            _write_shapes(draft, shape.shapes, number)
        elif shape.has_text_frame:
            for paragraph in _paragraphs(shape.text_frame):
                draft.paragraph(paragraph, number)
        elif getattr(shape, "has_table", False):
            draft.table(_rows(shape.table, number))


def _rows(table: Any, number: int) -> list[Row]:
    def merged(cell: Any) -> Merged:
        return Merged(" ".join(_paragraphs(cell.text_frame)), cell.span_width, cell.span_height)

    return unmerged(
        (number, [merged(cell) for cell in row.cells if not cell.is_spanned]) for row in table.rows
    )


def _paragraphs(frame: Any) -> list[str]:
    """From the XML, as python-pptx tells neither struck nor raised text."""
    return ["".join(map(_shown, paragraph._element)) for paragraph in frame.paragraphs]


def _shown(run: Any) -> str:
    if run.tag == qn("a:br"):
        return " "
    text: str = run.findtext(qn("a:t")) or ""
    style = run.find(qn("a:rPr"))
    if style is None:
        return text
    if style.get("strike", "noStrike") != "noStrike":
        return ""
    return superscript(text) if float(style.get("baseline", "0").rstrip("%")) > 0 else text
