"""A page as fragments: runs of text on one line, parted wherever a table could part cells."""

import ctypes
import math
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pypdfium2  # type: ignore[import-untyped]
import pypdfium2.raw as pdfium  # type: ignore[import-untyped]

from agentlab.dossier.corpus.blocks import superscript
from agentlab.dossier.corpus.tables import CLOSING_SIGN, CURRENCY_SIGN, is_figure

# Gaps, in heights of the text. A space is about 0.25 wide.
SPACE, NARROW_GAP, WIDE_GAP = 0.15, 0.42, 0.9
RULE_THICKNESS = 2.5
LIST_MARK = re.compile(r"[•▪●◦■·o\uf000-\uf0ff]|\(?(?:\d{1,2}|[a-z]|[ivx]{1,4})\)|\d{1,2}\.|\^\w+")
_NOTE_MARK = re.compile(r"(?:\([a-z]\))+")
_LEADER_DOTS = re.compile(r"(?: ?\.){4,} ?$")


class Glyph(NamedTuple):
    """Positions are in points, from left to right and from top to bottom as the text reads."""

    text: str
    left: float
    right: float
    baseline: float
    height: float
    offset: int
    """Its rank on the page."""
    space: str
    """What precedes it: a "typed" space, a "guessed" one, or nothing."""


class Rule(NamedTuple):
    left: float
    right: float
    y: float


@dataclass(eq=False)
class Fragment:
    text: str
    left: float
    right: float
    baseline: float
    height: float
    offset: int

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2

    def absorb(self, following: "Fragment", gap: str) -> None:
        self.text += gap + following.text
        self.right = following.right
        self.offset = min(self.offset, following.offset)


def read_page(page: pypdfium2.PdfPage) -> tuple[list[Fragment], list[Rule]]:
    """The fragments in the order in which they are drawn, and the horizontal rules."""
    text = page.get_textpage()
    turns = _quarter_turns(text)
    rules = sorted(_rules(page, turns), key=lambda rule: rule.y)
    heights = [rule.y for rule in rules]
    glyphs = [g for g in _glyphs(text, turns) if not _is_struck(g, rules, heights)]
    types_spaces = 2 * sum(g.space == "typed" for g in glyphs) > sum(bool(g.space) for g in glyphs)
    runs = _with_late_superscripts(list(_runs(glyphs, types_spaces)))
    fragments = [fragment for fragment in map(_fragment, runs) if fragment.text]
    return _with_signs_attached(fragments), rules


def _quarter_turns(text: pypdfium2.PdfTextPage) -> int:
    """A wide table is often printed sideways."""
    sample = range(0, text.count_chars(), 25)
    angles = (pdfium.FPDFText_GetCharAngle(text, index) for index in sample)
    turns = Counter(round(2 * angle / math.pi) % 4 for angle in angles)
    return max(turns, key=turns.__getitem__, default=0)


def _upright(x: float, y: float, turns: int) -> tuple[float, float]:
    return ((x, -y), (-y, -x), (-x, y), (y, x))[turns]


def _glyphs(text: pypdfium2.PdfTextPage, turns: int) -> Iterator[Glyph]:
    handle, box = text.raw, pdfium.FS_RECTF()
    x, y = ctypes.c_double(), ctypes.c_double()
    space = ""
    for offset in range(text.count_chars()):
        code = pdfium.FPDFText_GetUnicode(handle, offset)
        # PDFium gives 2 for a hyphen that ends a line.
        letter = "-" if code in (2, 0xAD, 0xFFFE) else chr(min(code, 0x10FFFF))
        if letter.isspace() or code < 2 or 0xD800 <= code <= 0xDFFF:
            is_guessed = pdfium.FPDFText_IsGenerated(handle, offset)
            space = space or "guessed" if is_guessed else "typed"
            continue
        pdfium.FPDFText_GetLooseCharBox(handle, offset, box)
        pdfium.FPDFText_GetCharOrigin(handle, offset, x, y)
        (x0, y0), (x1, y1) = (
            _upright(box.left, box.top, turns),
            _upright(box.right, box.bottom, turns),
        )
        baseline = _upright(x.value, y.value, turns)[1]
        yield Glyph(letter, min(x0, x1), max(x0, x1), baseline, abs(y1 - y0) or 1, offset, space)
        space = ""


def _rules(page: pypdfium2.PdfPage, turns: int) -> Iterator[Rule]:
    for shape in page.get_objects([pdfium.FPDF_PAGEOBJ_PATH], max_depth=1):
        left, bottom, right, top = shape.get_bounds()
        (x0, y0), (x1, y1) = _upright(left, top, turns), _upright(right, bottom, turns)
        if abs(y1 - y0) <= RULE_THICKNESS < abs(x1 - x0):
            yield Rule(min(x0, x1), max(x0, x1), (y0 + y1) / 2)


def _is_struck(glyph: Glyph, rules: Sequence[Rule], heights: Sequence[float]) -> bool:
    """Crossed at the height of its small letters, by a rule that is not a border or a grid."""
    first = bisect_right(heights, glyph.baseline - 0.4 * glyph.height)
    last = bisect_right(heights, glyph.baseline - 0.15 * glyph.height)
    centre = (glyph.left + glyph.right) / 2
    return any(rule.left < centre < rule.right for rule in rules[first:last])


def _runs(glyphs: Sequence[Glyph], types_spaces: bool) -> Iterator[list[Glyph]]:
    run: list[Glyph] = []
    for glyph in glyphs:
        if run and not _continues(run[-1], glyph, types_spaces):
            yield run
            run = []
        run.append(glyph)
    if run:
        yield run


def _continues(last: Glyph, glyph: Glyph, types_spaces: bool) -> bool:
    height = max(last.height, glyph.height)
    gap = (glyph.left - last.right) / height
    if abs(glyph.baseline - last.baseline) > 0.6 * height or glyph.left < last.left - height:
        return False
    parts_figures = last.text in "0123456789)%—" and glyph.text in "0123456789($—"
    # Justified text stretches its spaces, but a gap that holds none is no part of a sentence.
    lacks_space = types_spaces and glyph.space != "typed"
    return gap < (NARROW_GAP if lacks_space or (parts_figures and gap > 0.56) else WIDE_GAP)


def _is_raised(glyph: Glyph, base: Glyph) -> bool:
    rise = (base.baseline - glyph.baseline) / base.height
    return rise < 0.7 and rise > (0.12 if glyph.height < 0.9 * base.height else 0.25)


def _with_late_superscripts(runs: list[list[Glyph]]) -> list[list[Glyph]]:
    """Browsers draw raised text after the rest of the page."""

    def carries(run: list[Glyph], mark: Glyph) -> bool:
        base = run[0]
        is_near = base.left < mark.left < run[-1].right + NARROW_GAP * base.height
        return is_near and mark.height < 0.9 * base.height and _is_raised(mark, base)

    usual = sorted(run[0].height for run in runs)[len(runs) // 2] if runs else 0
    kept = []
    for run in runs:
        is_mark = len(run) <= 10 and run[0].height < 0.9 * usual
        carrier = (
            next((other for other in runs if carries(other, run[0])), None) if is_mark else None
        )
        if carrier is None:
            kept.append(run)
        else:
            at = bisect_right([glyph.left for glyph in carrier], run[0].left)
            carrier[at:at] = [run[0]._replace(space=""), *run[1:]]
    return kept


def _fragment(run: Sequence[Glyph]) -> Fragment:
    base = sorted(run, key=lambda glyph: glyph.baseline)[len(run) // 2]
    tallest = max(run, key=lambda glyph: glyph.height)
    if _is_raised(base, tallest):
        base = tallest
    text = raised = ""
    for last, glyph in zip([run[0], *run], run, strict=False):
        is_raised = _is_raised(glyph, base)
        gap = (glyph.left - last.right) / base.height
        # PDFium takes any change of baseline for the end of a line.
        is_spaced = gap > SPACE or (
            glyph.space == "typed" or (glyph.space and glyph.baseline == last.baseline)
        )
        if raised and (is_spaced or not is_raised):
            text, raised = text + superscript(raised), ""
            is_spaced = is_spaced or glyph.text.isalnum()
        if is_spaced and text:
            text += " "
        if is_raised:
            raised += glyph.text
        else:
            text += glyph.text
    text = (text + superscript(raised)).replace(" ^", "^")
    kept = _LEADER_DOTS.sub("", text)
    return Fragment(kept, run[0].left, run[-1].right, base.baseline, base.height, run[0].offset)


def _with_signs_attached(fragments: Sequence[Fragment]) -> list[Fragment]:
    """A bullet goes with its item, and a currency sign or a parenthesis with its figure."""
    kept: list[Fragment] = []
    for fragment in fragments:
        last = kept[-1] if kept else None
        if last is None or not is_beside(last, fragment):
            kept.append(fragment)
        elif CURRENCY_SIGN.fullmatch(last.text) and re.match(r"[\d(.—–−-]", fragment.text):
            last.absorb(fragment, "")
            last.left = fragment.left
        elif CLOSING_SIGN.fullmatch(fragment.text) and re.search(r"[\d)—]$", last.text):
            last.text += fragment.text
        elif _NOTE_MARK.fullmatch(fragment.text) and is_figure(last.text):
            last.text += superscript(fragment.text)
        elif _opens_item(kept, fragment):
            last.absorb(fragment, " ")
            last.baseline, last.height = fragment.baseline, fragment.height
        else:
            kept.append(fragment)
    return kept


def _opens_item(before: Sequence[Fragment], fragment: Fragment) -> bool:
    opens_line = len(before) < 2 or not is_beside(before[-2], before[-1])
    is_near = fragment.left - before[-1].right < 4 * fragment.height
    return opens_line and is_near and bool(LIST_MARK.fullmatch(before[-1].text))


def is_beside(left: Fragment, right: Fragment) -> bool:
    height = max(left.height, right.height)
    return abs(left.baseline - right.baseline) < 0.5 * height and right.left > left.left
