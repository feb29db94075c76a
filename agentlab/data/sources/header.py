"""Which of a file's first rows is the header, and what its columns are called."""

from collections.abc import Sequence
from dataclasses import dataclass

from agentlab.data.parsing.dates import possible_date, year_in
from agentlab.data.parsing.numbers import spelling_of
from agentlab.data.parsing.periods import period_in
from agentlab.data.parsing.roles import is_known
from agentlab.data.parsing.vocabulary import UNTIL

HEAD_ROWS = 100
"""The header is looked for this far."""
_MONTH_NUMBERS = [str(month) for month in range(1, 13)]


@dataclass(frozen=True)
class Header:
    index: int
    cells: list[str]
    """As they stand in the file."""
    names: list[str]
    title: list[str]
    """The rows of text above it."""
    score: int


def find_header(rows: Sequence[list[str]]) -> Header | None:
    """The earliest of the rows that name the most columns, and have figures below them."""
    figures = [i for i, row in enumerate(rows) if has_number(row)]
    scores = [_score(row) for row in rows[: figures[-1] if figures else 1]]
    if scores and _mostly_known(rows[0]):
        scores[0] = scores[0] or 2 * len(rows[0])  # Even with a product's code among its names.
    if not any(scores):
        return None
    index = scores.index(max(scores))
    above = rows[:index]
    # A title may give a date or a total; a full row of figures is data.
    if any(has_number(row) and len(filled(row)) >= max(3, len(rows[index])) for row in above):
        return None
    names = _with_upper_row(_numbered_months(rows[index]), above[-1] if above else [])
    title = [" ".join(filled(row)) for row in above if filled(row)]
    return Header(index, rows[index], unique_names(names), title, scores[index])


def filled(row: Sequence[str]) -> list[str]:
    return [cell for cell in row if cell.strip()]


def has_number(row: Sequence[str]) -> bool:
    return any(map(spelling_of, row))


def looks_like_header(row: list[str]) -> bool:
    return not has_number(row) and _mostly_known(row)


def unique_names(cells: Sequence[str]) -> list[str]:
    names: dict[str, str] = {}
    for position, cell in enumerate(cells, 1):
        printable = "".join(c if c.isprintable() else " " for c in cell)
        name = " ".join(printable.split()).lstrip("@") or f"column {position}"
        while name.casefold() in names:
            name = f"{name} ({position})"
        names[name.casefold()] = name
    return list(names.values())


def _mostly_known(row: list[str]) -> bool:
    cells = filled(row)
    return len(cells) > 1 and 2 * sum(map(is_known, cells)) > len(cells)


def _score(row: list[str]) -> int:
    cells = [cell for cell in filled(_numbered_months(row)) if len(cell) < 200]
    periods = [cell for cell in cells if period_in(cell)]
    values = [cell for cell in cells if spelling_of(cell) or possible_date(cell)]
    date_range = len(periods) == 2 and cells[-1] in periods and cells[-2] in UNTIL
    if values and (len(periods) < 2 or date_range or not set(values) <= set(periods)):
        return 0
    # Two dates on a row of data do not make it a header: periods count once.
    named = {cell for cell in cells if cell not in periods and is_known(cell)}
    return len(cells) + len(named) + 2 * (len(periods) > 1)


def _numbered_months(row: list[str]) -> list[str]:
    numbers = [cell.strip().lstrip("0") for cell in row]
    if [number for number in numbers if number.isdigit()] != _MONTH_NUMBERS:
        return row
    return [f"M{n}" if n.isdigit() else cell for n, cell in zip(numbers, row, strict=True)]


def _with_upper_row(row: list[str], upper: list[str]) -> list[str]:
    """A year or a month above the header spans the columns up to the next one."""
    upper = upper + [""] * (len(row) - len(upper))
    spans_columns = not period_in(upper[0]) and any(map(period_in, upper[1:]))
    repeats = len(set(filled(row))) < len(filled(row))
    years_over_months = sum(map(bool, map(period_in, row))) > 1 and any(map(year_in, upper[1:]))
    if not spans_columns or not (repeats or years_over_months):
        return row
    names, span = [row[0] or upper[0]], ""
    for over, cell in zip(upper[1:], row[1:], strict=False):
        span = over.strip() or span
        names.append(f"{cell} {span}")
    return names
