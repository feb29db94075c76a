"""The fragments of a page, sorted into paragraphs and the regions that may be tables."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import median

from agentlab.dossier.corpus.pdf.fragments import LIST_MARK, Fragment, Rule, is_beside
from agentlab.dossier.corpus.pdf.grid import Grid, Line, grid_of, has_figures, joined
from agentlab.dossier.corpus.tables import YEAR, are_running_years, unit_in

PROSE_CHARS, PROSE_LINES, CELL_LINES = 30, 3, 8
# Distances between baselines, in heights of the text.
LINE_PITCH, ROW_PITCH = 1.75, 4.5


@dataclass(frozen=True)
class Paragraph:
    text: str
    offset: int


def lay_out(fragments: Sequence[Fragment], rules: Sequence[Rule]) -> list[Paragraph | Grid]:
    """In the order in which the page is drawn, which keeps columns of prose apart."""
    prose = _prose(fragments)
    lines = _lines([fragment for fragment in fragments if fragment not in prose])
    grids = [
        grid
        for run in _runs(lines, prose)
        for region in _regions(run)
        if (grid := grid_of(region, rules))
    ]
    in_grids = {fragment for grid in grids for fragment in grid.fragments}
    rest = [fragment for line in lines for fragment in line if fragment not in in_grids]
    loose = sorted([*prose, *rest], key=lambda fragment: fragment.offset)
    parts: list[Paragraph | Grid] = [*_paragraphs(loose), *grids]
    return sorted(parts, key=lambda part: part.offset)


def _prose(fragments: Sequence[Fragment]) -> set[Fragment]:
    """Lines that flow into one another, whatever stands beside them."""
    prose: set[Fragment] = set()
    start = 0
    for end in range(1, len(fragments) + 1):
        if end < len(fragments) and _flows_into(fragments[end - 1], fragments[end]):
            continue
        flow = fragments[start:end]
        neighbours = [*fragments[max(start - 1, 0) : start], *fragments[end : end + 1]]
        if len(flow) >= PROSE_LINES and not _is_cell(flow, neighbours) and _is_filled(flow):
            prose.update(flow)
        start = end
    return prose


def _flows_into(line: Fragment, following: Fragment) -> bool:
    return (
        len(line.text) >= PROSE_CHARS
        and 0.5 < (following.baseline - line.baseline) / line.height < LINE_PITCH
        and abs(following.left - line.left) < 4 * line.height
    )


def _is_cell(flow: Sequence[Fragment], neighbours: Sequence[Fragment]) -> bool:
    """The next cell of a row is drawn right after a cell, and at its height."""
    if any(line.text[0].islower() for line in (flow[0], *neighbours[-1:])):
        return False  # a sentence goes on from one column to the next
    top, bottom = flow[0].baseline - flow[0].height / 2, flow[-1].baseline + flow[0].height / 2
    return len(flow) <= CELL_LINES and any(top < other.baseline < bottom for other in neighbours)


def _is_filled(flow: Sequence[Fragment]) -> bool:
    """The labels of a table are ragged."""
    left, right = min(line.left for line in flow), max(line.right for line in flow)
    full = [line for line in flow[:-1] if line.right > right - 0.2 * (right - left)]
    return len(full) >= 0.6 * (len(flow) - 1)


def _lines(fragments: Sequence[Fragment]) -> list[Line]:
    lines: list[Line] = []
    for fragment in sorted(fragments, key=lambda fragment: fragment.baseline):
        if lines and fragment.baseline - lines[-1][0].baseline < 0.4 * fragment.height:
            lines[-1].append(fragment)
        else:
            lines.append([fragment])
    return [_without_false_gaps(line) for line in lines]


def _without_false_gaps(line: Line) -> Line:
    kept: Line = []
    for fragment in sorted(line, key=lambda fragment: fragment.left):
        gap = (fragment.left - kept[-1].right) / fragment.height if kept else 1
        if kept and fragment.text == kept[-1].text and gap < 0:  # drawn twice, to look bold
            continue
        if gap < 0.3:
            kept[-1].absorb(fragment, " " if abs(gap) > 0.1 else "")
        else:
            kept.append(fragment)
    return kept


def _runs(lines: Sequence[Line], prose: set[Fragment]) -> Iterator[list[Line]]:
    """Lines with neither prose nor much blank space between them."""
    run: list[Line] = []
    for line in lines:
        if run:
            top, bottom = run[-1][0].baseline, line[0].baseline
            left, right = min(line[0].left, run[-1][0].left), max(line[-1].right, run[-1][-1].right)
            is_far = bottom - top > ROW_PITCH * line[0].height
            if is_far or any(top < f.baseline < bottom and left < f.centre < right for f in prose):
                yield run
                run = []
        run.append(line)
    if run:
        yield run


def _regions(run: Sequence[Line]) -> Iterator[list[Line]]:
    """A run, cut at each sentence that crosses the columns and at each new header."""
    seconds = [line[1].left for line in run if len(line) > 1]
    if not seconds:
        return
    values_left = median(seconds)
    label_left = min(line[0].left for line in run if len(line) > 1)
    region: list[Line] = []
    for line in run:
        first = line[0]
        is_left = first.left < label_left + 0.3 * (values_left - label_left)
        crosses = is_left and first.right > values_left + 2 * first.height
        if len(line) == 1 and crosses and len(first.text.split()) > 7 and not _is_unit(first.text):
            yield region
            region = []
            continue
        if _is_new_header(line, region, is_left):
            last_row = max(at for at, other in enumerate(region) if has_figures(other))
            yield region[: last_row + 1]
            region = region[last_row + 1 :]
        region.append(line)
    yield region


def _is_unit(text: str) -> bool:
    return unit_in(text) == text and not text.endswith((":", "."))


def _is_new_header(line: Line, region: Sequence[Line], has_label: bool) -> bool:
    if has_figures(line) or not any(map(has_figures, region[-6:])):
        return False
    values = [fragment.text for fragment in (line[1:] if has_label else line)]
    if has_label and not unit_in(line[0].text):
        return are_running_years(values) and len(values) > 1
    rows = [other for other in region if has_figures(other)]
    holds_words = any(re.search(r"[^\W\d]{4}", cell.text) for cell in rows[-1][1:])
    return not holds_words and (len(values) > 1 or any(map(YEAR.search, values)))


def _paragraphs(fragments: Sequence[Fragment]) -> Iterator[Paragraph]:
    lines: list[Fragment] = []
    for fragment in fragments:
        if lines and is_beside(lines[-1], fragment):
            lines[-1].absorb(fragment, " ")
        else:
            lines.append(fragment)
    start = 0
    for end in range(1, len(lines) + 1):
        if end == len(lines) or not _is_same_paragraph(lines, end):
            yield Paragraph(joined(line.text for line in lines[start:end]), lines[start].offset)
            start = end


def _is_same_paragraph(lines: Sequence[Fragment], index: int) -> bool:
    line, following = lines[index - 1], lines[index]
    pitch = (following.baseline - line.baseline) / line.height
    if LIST_MARK.fullmatch(following.text.split()[0]) and line.text.endswith((".", ":", ";")):
        return False
    if following.text[0].islower() or line.text.endswith(("-", ",")):
        return pitch < ROW_PITCH and not line.text.endswith(":")
    if not 0 < pitch < 2.3 or not 0.87 < following.height / line.height < 1.15:
        return False
    if following.text[0] in "•▪●◦■":
        return False
    # A line was wrapped if the next word would not have fitted on it.
    near = lines[max(index - 3, 0) : index + 2]
    right = max(other.right for other in near if abs(other.left - line.left) < 4 * line.height)
    next_word = (len(following.text.split()[0]) + 4) * 0.5 * line.height
    is_wrapped = len(line.text) >= PROSE_CHARS and line.right + next_word > right
    return is_wrapped and not line.text.isupper() > following.text.isupper()
