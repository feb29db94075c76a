"""Lines of fragments as a grid: which column each cell is in, and which headers stand over it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement, pairwise

from agentlab.dossier.corpus.pdf.fragments import Fragment, Rule
from agentlab.dossier.corpus.pdf.hyphens import BREAK
from agentlab.dossier.corpus.tables import YEAR, Row, holds_values, is_figure, unit_in

Line = list[Fragment]

HEADER_PITCH = 2.6
_PERIOD = re.compile(
    r"(?i)\b(?:end(?:ed|ing)|as (?:of|at)|years?|quarter|months|fiscal|exercices?|clos)\b"
    r"|^(?:at )?[a-z]+\.? \d\d?,?$"
)
_BETWEEN_FIGURES = re.compile(r"(?<=[\d)%]) (?=[$€£(\d])")
_UNFINISHED = re.compile(r"(?:[,/&-]|\b(?:and|or|of|to|for|from|in|on|by|at|the|net|de|des|et))$")


@dataclass
class Column:
    left: float
    right: float

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2

    def distance(self, other: "Fragment | Column | Rule") -> float:
        """Negative where they overlap."""
        return max(self.left, other.left) - min(self.right, other.right)


@dataclass(frozen=True)
class Grid:
    columns: Sequence[Column]
    header: Sequence[Row]
    body: Sequence[Row]
    """The place of a row is the offset of its first character on the page."""
    fragments: Sequence[Fragment]

    @property
    def offset(self) -> int:
        return min(fragment.offset for fragment in self.fragments)


def has_figures(line: Line) -> bool:
    return any(is_figure(fragment.text) for fragment in line[1:])


def joined(lines: Iterable[str]) -> str:
    """Wrapped lines as one, with a mark where a hyphen ended a line."""
    return re.sub(r"(?<=\w)-\n(?=\w)", BREAK, "\n".join(filter(None, lines))).replace("\n", " ")


def grid_of(region: Sequence[Line], rules: Sequence[Rule]) -> Grid | None:
    """None if the lines make no table."""
    parted = [index for index, line in enumerate(region) if len(line) > 1]
    if not parted or (len(parted) == 1 and not has_figures(region[parted[0]])):
        return None
    rows = [region[index] for index in parted]
    numeric = [line for line in rows if has_figures(line)]
    columns = _columns(numeric if 2 * len(numeric) >= len(rows) else rows[1:])
    if len(columns) < 2:
        return None
    start, body_start = _header_range(region, columns)
    header = region[start:body_start]
    body = region[body_start : _end(region, parted[-1], columns)]
    if not any(len(line) > 1 for line in body):
        return None
    columns = _fitted(_columns([line for line in body if len(line) > 1]), header, body)
    if len(columns) < 2 or (not numeric and not _is_aligned(body, columns)):
        return None
    header_rows = [_header_row(line, header, columns, rules) for line in header]
    body_rows = _body_rows(body, columns)
    if len(header) == 1 and holds_values(header_rows[0], body_rows[:1]):
        header_rows, body_rows = [], _body_rows([*header, *body], columns)
    fragments = [fragment for line in (*header, *body) for fragment in line]
    return Grid(columns, header_rows, body_rows, fragments)


def _columns(rows: Sequence[Line]) -> list[Column]:
    """From the fullest rows first, so that a merged cell does not fuse two columns."""
    columns: list[Column] = []
    for line in sorted(rows, key=len, reverse=True):
        for cell in line:
            touched = [column for column in columns if column.distance(cell) < 0]
            if not touched:
                columns.append(Column(cell.left, cell.right))
            elif len(touched) == 1 and sum(touched[0].distance(other) < 0 for other in line) == 1:
                touched[0].left = min(touched[0].left, cell.left)
                touched[0].right = max(touched[0].right, cell.right)
    return sorted(columns, key=lambda column: column.left)


def _is_label(cell: Fragment, columns: Sequence[Column]) -> bool:
    return cell.left < columns[0].centre or cell.right < columns[0].right + cell.height


def _is_title(line: Line, columns: Sequence[Column]) -> bool:
    """A line that heads no column: it stands over the labels, or in the middle of the table."""
    cell = line[0]
    if len(line) > 1:
        return False
    width = columns[-1].right - columns[0].left
    is_centred = abs(cell.centre - columns[0].left - width / 2) < 0.035 * width
    if _is_label(cell, columns) or cell.right < columns[1].left - 3 * cell.height:
        return True
    return is_centred and not (_PERIOD.search(cell.text) and cell.left > columns[0].right)


def _pitch(above: Line, line: Line) -> float:
    return (line[0].baseline - above[0].baseline) / line[0].height


def _header_range(region: Sequence[Line], columns: Sequence[Column]) -> tuple[int, int]:
    """Where the header starts and ends. The titles above it belong to no table."""
    end = 0
    for index, line in enumerate(region):
        if has_figures(line):
            break
        if _is_title(line, columns):
            continue
        if end and _is_first_row(region, index, region[end - 1], columns):
            break
        end = index + 1
    if not end:
        first_row = next(index for index, line in enumerate(region) if len(line) > 1)
        return first_row, first_row
    start = end - 1
    for index in reversed(range(end - 1)):
        if _pitch(region[index], region[start]) > HEADER_PITCH:
            break
        if not _is_title(region[index], columns):
            start = index
    return start, end


def _is_first_row(
    region: Sequence[Line], index: int, above: Line, columns: Sequence[Column]
) -> bool:
    """Whether a line of words is a row under the header `above`, and not more of that header."""
    line = region[index]
    if not _is_label(line[0], columns) or unit_in(line[0].text):
        return False
    names = [cell for cell in above if not _is_label(cell, columns)]
    if len(names) < len(line) - 1 or len(above) == 1:
        return False
    following = next((other for other in region[index + 1 :] if len(other) > 1), None)
    if following is None:
        return True
    is_tight = _pitch(region[index - 1], line) < 0.9 * _pitch(line, region[index + 1])
    return not (is_tight or (YEAR.search(line[1].text) and has_figures(following)))


def _end(region: Sequence[Line], last: int, columns: Sequence[Column]) -> int:
    """After the last row, and the lines that finish its cells."""
    end = last + 1
    while end < len(region):
        cell = region[end][0]
        is_close = cell.baseline - region[end - 1][0].baseline < 1.5 * cell.height
        if not is_close or (_is_label(cell, columns) and not cell.text[0].islower()):
            break
        end += 1
    return end


def _nearest(cell: Fragment | Column, candidates: Sequence[Column]) -> int:
    return min(range(len(candidates)), key=lambda at: candidates[at].distance(cell))


def _fitted(columns: list[Column], header: Sequence[Line], body: Sequence[Line]) -> list[Column]:
    """With a column for a header that has no cells, and one column for cells aligned apart."""
    names = [Column(cell.left, cell.right) for cell in max(reversed(header), key=len, default=[])]
    if len(names) < 2:
        return columns
    fitted = columns[:1]
    for column in columns[1:]:
        last = fitted[-1]
        share_a_row = any(
            all(any(one.distance(cell) < 0 for cell in line) for one in (last, column))
            for line in body
        )
        if len(fitted) > 1 and not share_a_row and _nearest(last, names) == _nearest(column, names):
            last.right = column.right
        else:
            fitted.append(column)
    named = {_nearest(column, names) for column in fitted[1:]}
    for at, name in enumerate(names):
        if at not in named and all(column.distance(name) > 0 for column in fitted):
            fitted.append(name)
    return sorted(fitted, key=lambda column: column.left)


def _is_aligned(body: Sequence[Line], columns: Sequence[Column]) -> bool:
    """Wide spaces in justified prose fall anywhere."""
    cells = [cell for line in body for cell in line]
    crossing = sum(sum(column.distance(cell) < 0 for column in columns) > 1 for cell in cells)
    return crossing <= 0.25 * len(cells)


def _header_row(
    line: Line, header: Sequence[Line], columns: Sequence[Column], rules: Sequence[Rule]
) -> Row:
    cells = [""] * len(columns)
    names = list(line)
    if _is_label(names[0], columns) or _is_title(line, columns):
        cells[0] = names.pop(0).text
    for name in names:
        for at in _covered(name, names, header, columns[1:], rules):
            cells[at + 1] = f"{cells[at + 1]} {name.text}".strip()
    return Row(min(cell.offset for cell in line), cells)


def _covered(
    name: Fragment,
    names: Sequence[Fragment],
    header: Sequence[Line],
    values: Sequence[Column],
    rules: Sequence[Rule],
) -> Sequence[int]:
    """The columns under a header, which is one of the `names` on its line."""
    rank = names.index(name)
    if len(names) == len(values):
        return [rank]
    fullest = max(reversed(header), key=len)
    touched = [at for at, column in enumerate(values) if column.distance(name) < 0]
    touched = touched or [_nearest(name, values)]
    if len(names) == 1 and unit_in(name.text) == name.text:
        is_dated = any(YEAR.search(cell.text) for cell in fullest)
        if is_dated or len(touched) > 1 or name in header[0]:
            return range(len(values))
    underline = _underline(name, rules)
    if underline and sum(underline.distance(other) < 0 for other in names) == 1:
        ruled = [at for at, column in enumerate(values) if column.distance(underline) < 0]
        if ruled and abs(underline.centre - name.centre) < 0.12 * (
            underline.right - underline.left
        ):
            return ruled
    # Headers that repeat, such as years, are told apart by one above each group of them.
    lower = [cell.text for cell in fullest if name not in fullest]
    size, left_over = divmod(len(values), len(names))
    heads_a_group = len(set(lower)) < len(lower) and (name in header[0] or YEAR.search(name.text))
    if heads_a_group and not left_over and touched[0] // size == rank:
        return range(rank * size, (rank + 1) * size)
    if name in fullest and len(header) > 1 and len(names) > 1:
        return touched
    if len(touched) == 1 and not (heads_a_group or _PERIOD.search(name.text)):
        return touched
    return _centred(name, names, values) or touched


def _centred(name: Fragment, names: Sequence[Fragment], values: Sequence[Column]) -> Sequence[int]:
    """The widest range of columns that a header is in the middle of, and nearest to."""
    own = [
        at
        for at, column in enumerate(values)
        if name is min(names, key=lambda other: abs(other.centre - column.centre))
    ]
    tolerance = max(2.5 * name.height, 0.4 * (values[-1].centre - values[0].centre) / len(values))
    ranges = (
        range(first, last + 1)
        for first, last in combinations_with_replacement(own, 2)
        if abs((values[first].left + values[last].right) / 2 - name.centre) < tolerance
    )
    return max(ranges, key=len, default=())


def _underline(name: Fragment, rules: Sequence[Rule]) -> Column | None:
    """It is often drawn one column at a time."""
    stretches: list[Column] = []
    for rule in sorted(r for r in rules if 0 < r.y - name.baseline < 0.9 * name.height):
        if stretches and rule.left < stretches[-1].right + 1:
            stretches[-1].right = max(stretches[-1].right, rule.right)
        else:
            stretches.append(Column(rule.left, rule.right))
    return next((stretch for stretch in stretches if stretch.distance(name) < 0), None)


def _body_rows(body: Sequence[Line], columns: Sequence[Column]) -> list[Row]:
    interleaved = [min(c.offset for c in b) < max(c.offset for c in a) for a, b in pairwise(body)]
    drawn_by_row = sum(interleaved) < 0.9 * len(interleaved) or len(body) < 3
    rows: list[Row] = []
    for index, line in enumerate(body):
        cells = _cells(line, columns)
        offset = min(cell.offset for cell in line)
        if rows and _wraps(
            rows[-1].cells, cells, body[index - 1], line, drawn_by_row and interleaved[index - 1]
        ):
            above = rows.pop()
            cells = [joined(parts) for parts in zip(above.cells, cells, strict=True)]
            offset = min(offset, above.place)
        rows.append(Row(offset, cells))
    return rows


def _cells(line: Line, columns: Sequence[Column]) -> list[str]:
    cells = [""] * len(columns)
    for cell in line:
        touched = [at for at, column in enumerate(columns) if column.distance(cell) < 0]
        figures = _BETWEEN_FIGURES.split(cell.text)
        texts = [cell.text] * len(columns)
        if len(touched) == len(figures) > 1 and all(map(is_figure, figures)):
            texts = figures
        elif cell is not line[0] and is_figure(cell.text):
            touched = [1 + _nearest(cell, columns[1:])]
        elif touched[:1] == [0] or (_is_title(line, columns) and not touched):
            touched = [0]
        elif len(touched) < 2 or is_figure(cell.text):
            touched = [_nearest(cell, columns)]
        for at, text in zip(touched, texts, strict=False):
            cells[at] = f"{cells[at]} {text}".strip()
    return cells


def _wraps(
    above: Sequence[str], cells: Sequence[str], previous: Line, line: Line, interleaved: bool
) -> bool:
    """Whether a line goes on with the row above it. Two figures never share a cell."""
    pitch = (line[0].baseline - previous[0].baseline) / line[0].height
    if pitch > 1.6 or any(is_figure(a) and b for a, b in zip(above[1:], cells[1:], strict=True)):
        return False
    if any(map(is_figure, above[1:])) and any(map(is_figure, cells[1:])) and cells[0]:
        return False
    if interleaved or pitch < 0.75:
        return True
    label = cells[0]
    if not any(above[1:]):
        is_cut = label[:1].islower() or _UNFINISHED.search(above[0]) or not label
        return bool(is_cut) and not above[0].endswith(":")
    if not label:
        return not any(map(is_figure, cells))
    return not any(cells[1:]) and label[0].islower()
