"""A grid of cells as rows that stand alone: each with its headers, its caption and its scale."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from agentlab.dossier.corpus.blocks import Block, Table, Unreadable, as_typed, one_line

MAX_COLUMNS = 1000
MAX_MERGED_CELLS = 2_000_000
CAPTION_CHARS = 200
YEAR = re.compile(r"(?<![\d,.$€£])(?:19|20)\d\d(?![\d%]|[.,]\d)")
CURRENCY_SIGN = re.compile(r"(?:[A-Z]{0,2}\$|[€£¥])")
CLOSING_SIGN = re.compile(r"[)%]+")

_FIGURE = re.compile(
    r"[(+\-−–]?(?:[A-Z]{0,2}\$|[€£¥])?\s?[(\-−–]?\s?(?:\.?\d[\d\s,.']*|[—–-])\s?\)?\s?"
    r"(?:[%€$£x]|pts?|bps)?\)?(?:\s?\^.*|\*+)?"
)
_SCALES = r"(?:thousand|million|billion|millier|milliard)s?"
_CURRENCIES = r"(?:[$€£¥]|USD|EUR|GBP|CHF)"
_UNIT = re.compile(
    rf"""(?i:\b(?:in|en)\s+(?:(?:US|U\.S\.)?\s?{_CURRENCIES}\s?)?{_SCALES}\b
            (?!\s+(?:of\ |de\ |d['’])(?!.{{0,12}}(?:dollar|euro|pound|share|unit|{_CURRENCIES})))
          | (?:^|\()(?:dollars\ )?{_SCALES}(?=[),]|$|\ of\ dollars|\ d['’]euros|\ except)
        )
      | (?<!\d)(?<!\d\s)
        (?: {_CURRENCIES}\s?(?:(?i:{_SCALES})|[mMkK]|bn|['’]?000s?)\b | \b(?:[kKM]|Md)(?:[€$]|EUR) )
      | \((?:in\ )?['’]?000['’]?s?\)
    """,
    re.VERBOSE,
)
_QUANTITY = re.compile(r"[$€£¥]?\d")
_DIGITS = re.compile(r"[\d.,\s]")
_TOTAL = re.compile(r"(?i)(?:sub|sous-)?total\b|net cash\b")


class Row(NamedTuple):
    place: int
    cells: Sequence[str]


class Merged(NamedTuple):
    """A cell as HTML and office files give it."""

    text: str
    columns: int = 1
    rows: int = 1


def is_figure(cell: str) -> bool:
    """A year is a header far more often than a value."""
    return bool(_FIGURE.fullmatch(cell)) and not YEAR.match(cell.lstrip("("))


def unit_in(text: str) -> str:
    """The words that give a scale, such as "(in millions, except per share data)"."""
    found = _UNIT.search(text)
    if found is None:
        return ""
    opening, closing = text.rfind("(", 0, found.start() + 1), text.find(")", found.end() - 1)
    if opening >= 0 and closing >= 0 and ")" not in text[opening : found.start()]:
        return text[opening : closing + 1]
    return text if len(text) <= CAPTION_CHARS // 2 else text[found.start() :][:CAPTION_CHARS]


def unmerged(rows: Iterable[tuple[int, Sequence[Merged]]]) -> list[Row]:
    """Each merged cell, repeated in every row and column that it covers."""
    grid: list[Row] = []
    from_above: dict[int, tuple[str, int]] = {}
    repeated = 0
    for number, (place, cells) in enumerate(rows):
        row = {column: text for column, (text, end) in from_above.items() if number < end}
        repeated += len(row)
        column = 0
        for cell in cells:
            while column in row:
                column += 1
            for covered in range(column, min(column + max(cell.columns, 1), MAX_COLUMNS)):
                row[covered] = cell.text
                from_above[covered] = (cell.text, number + cell.rows)
                repeated += covered > column
        if repeated > MAX_MERGED_CELLS:
            raise Unreadable(f"a table with over {MAX_MERGED_CELLS:,} merged cells")
        grid.append(Row(place, [row.get(at, "") for at in range(max(row, default=-1) + 1)]))
    return grid


def table_blocks(
    given: Iterable[Row], above: Sequence[str] = (), header_rows: int | None = None
) -> Iterator[Block]:
    """`above` holds the lines just before the table. Headers are guessed unless counted."""
    rows = _tidied(given)
    if header_rows is not None:
        header_rows = sum(any(row.cells) for row in rows[:header_rows])
    rows = [row for row in rows if any(row.cells)]
    if not rows or len(rows[0].cells) == 1:
        yield from (Block(row.cells[0], row.place) for row in rows)
        return
    start = 0
    while start < len(rows):
        body = start + header_rows if header_rows is not None else _body_start(rows, start)
        end = _next_header(rows, body)
        table = _describe(rows[start:body], len(rows[0].cells), above)
        for row in rows[start:body]:
            # Without a body, or in a list of names and values, the first row may be all there is.
            if body == end or _is_title(row) or (header_rows is None and _is_pair(row)):
                yield Block(" | ".join(_distinct(row.cells)), row.place)
        yield from _body(rows[body:end], table)
        start, header_rows, above = end, None, [table.unit]


def _tidied(given: Iterable[Row]) -> list[Row]:
    """Rows of one width, without the columns that only space the table or hold a lone sign."""
    rows = [Row(row.place, [one_line(as_typed(cell)) for cell in row.cells]) for row in given]
    width = max((len(row.cells) for row in rows), default=0)
    columns: list[Sequence[str]] = []
    padded = ([*row.cells, *[""] * (width - len(row.cells))] for row in rows)
    for column in zip(*padded, strict=True):
        if columns and all(map(_are_one_cell, columns[-1], column)):
            columns[-1] = [a if a == b else a + b for a, b in zip(columns[-1], column, strict=True)]
        else:
            columns.append(column)
    return [Row(row.place, cells) for row, *cells in zip(rows, *columns, strict=True)]


def _are_one_cell(left: str, right: str) -> bool:
    if left == right or not left or not right:
        return True
    return bool(CURRENCY_SIGN.fullmatch(left) or CLOSING_SIGN.fullmatch(right))


def _distinct(cells: Iterable[str]) -> list[str]:
    return [cell for cell, _ in groupby(filter(None, cells))]


def _is_title(row: Row) -> bool:
    return bool(row.cells[0]) and len(_distinct(row.cells)) == 1


def _is_pair(row: Row) -> bool:
    return sum(map(bool, row.cells)) == 2 and bool(row.cells[0]) and not _names_years(row)


def _names_years(row: Row) -> bool:
    values = [cell for cell in row.cells[1:] if cell]
    return bool(values) and all(YEAR.search(cell) and len(cell) < 40 for cell in values)


def holds_values(row: Row, below: Sequence[Row]) -> bool:
    """Whether a first row is data, as "Range | 95 km" is, and no header."""
    values = row.cells[1:]
    if any(map(is_figure, values)):
        return True
    quantities = [bool(_QUANTITY.match(cell)) and not YEAR.search(cell) for cell in values]
    if len(values) == 1:
        return quantities[0]
    return any(
        is_quantity and _DIGITS.sub("", cell) == _DIGITS.sub("", lower)
        for other in below
        for is_quantity, cell, lower in zip(quantities, values, other.cells[1:], strict=True)
    )


def _body_start(rows: Sequence[Row], start: int) -> int:
    """After any titles, the first row of words, and the rows that subdivide it."""
    end = start
    while end < len(rows) - 1 and _is_preamble(rows[end], rows[end + 1 : end + 20]):
        end += 1
    if holds_values(rows[end], rows[end + 1 : end + 2]):
        return end
    end += 1
    while end < len(rows) and _subdivides(rows[end], rows[end - 1]):
        end += 1
    return end


def _is_preamble(row: Row, following: Sequence[Row]) -> bool:
    """A title, or a detail of an export such as "Date, 2031" above a wider table."""
    if _is_title(row):
        return not all(map(_is_title, following))
    fullest = max(sum(map(bool, other.cells)) for other in following)
    return all(row.cells[:2]) and not any(row.cells[2:]) and fullest > 2


def _subdivides(row: Row, above: Row) -> bool:
    if any(map(is_figure, row.cells)):
        return False
    if len(_distinct(row.cells)) == 1 and unit_in(" ".join(_distinct(row.cells))):
        return True
    is_spanned = len(_distinct(above.cells[1:])) < len(_distinct(row.cells[1:]))
    return is_spanned and (row.cells[0] in ("", above.cells[0]) or _names_years(row))


def _next_header(rows: Sequence[Row], body: int) -> int:
    """Where other years head the columns, as when a sheet stacks two tables."""
    for index in range(body + 1, len(rows) - 1):
        cells = rows[index].cells
        if not YEAR.search(cells[-1]) or not _names_years(rows[index]):
            continue
        follows_figures = any(
            is_figure(row.cells[-1]) for row in rows[max(index - 3, body) : index]
        )
        if follows_figures and (not cells[0] or unit_in(cells[0]) or are_running_years(cells[1:])):
            while _is_title(rows[index - 1]) and index - 1 > body:
                index -= 1
            return index
    return len(rows)


def are_running_years(cells: Iterable[str]) -> bool:
    years = sorted({int(year) for cell in cells for year in YEAR.findall(cell)})
    return len(years) > 1 and years[-1] - years[0] == len(years) - 1


def _describe(header: Sequence[Row], width: int, above: Sequence[str]) -> Table:
    titles = [row.cells[0] for row in header if _is_title(row)]
    named = [row for row in header if not _is_title(row)]
    # Of several pairs, such as "Date, 2031", only the last can be a header.
    named = [row for row in named[:-1] if not _is_preamble(row, named[-1:])] + named[-1:]
    corner = " ".join(_distinct(row.cells[0] for row in named))
    # A scale that stands over some columns only is theirs, and stays in their headers.
    shared = [row.cells[-1] for row in named if len(set(row.cells[1:])) == 1]
    lines = [*above, *titles]
    candidates = [corner, *shared, *reversed(lines)]
    unit = next(filter(None, map(unit_in, candidates)), "")
    captions = [line for line in lines if line != unit and len(line) <= CAPTION_CHARS]
    columns = [" ".join(_distinct(row.cells[at] for row in named)) for at in range(width)]
    return Table(columns, " ".join(captions[-3:]), unit)


def _body(rows: Sequence[Row], table: Table) -> Iterator[Block]:
    is_statement = any(map(YEAR.search, table.columns))
    group = ""
    for row in rows:
        label = row.cells[0]
        is_marked = label.endswith(":") or label.isupper() or label == row.cells[-1]
        if _is_title(row) and (is_statement or is_marked) and not _is_repeated_value(row):
            if unit := unit_in(label):
                table = table._replace(unit=unit)
            group = label.rstrip(": ")[:CAPTION_CHARS]
            yield Block(label, row.place)
        else:
            yield Block(" | ".join(row.cells), row.place, 0, row.cells, group, table)
            if _TOTAL.match(label):
                group = ""


def _is_repeated_value(row: Row) -> bool:
    return is_figure(row.cells[0]) and row.cells[0] == row.cells[-1]
