"""The rows under a header, without what people add around a table."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate, compress, dropwhile, pairwise
from operator import not_

from agentlab.data.dataset import Note
from agentlab.data.parsing.dates import possible_date
from agentlab.data.parsing.numbers import spelling_of
from agentlab.data.parsing.roles import Figure, figure_of, is_document, is_known, is_total
from agentlab.data.parsing.vocabulary import ORDER, UNIT_NAMES
from agentlab.data.sources.header import Header, filled, has_number, looks_like_header
from agentlab.data.sources.notes import note
from agentlab.errors import UserError
from agentlab.figures.currencies import currency_of

Line = tuple[int, list[str]]
"""A row, and the number of the line where it starts."""


@dataclass
class Surroundings:
    """What was set aside."""

    title: list[str] = field(default_factory=list)
    units: list[str] = field(default_factory=list)
    remarks: int = 0
    footer: list[tuple[str, str]] = field(default_factory=list)
    filled_down: list[str] = field(default_factory=list)

    def notes(self) -> list[Note]:
        notes = [note("filled_down", column=name) for name in dict.fromkeys(self.filled_down)]
        for key, count in (("title", len(self.title)), ("remarks", self.remarks)):
            if count:
                notes.append(note(key, count=count))
        return notes


def data_rows(
    lines: Iterable[Line], header: Header, name: str, around: Surroundings
) -> Iterator[list[str]]:
    """Rows as wide as the header. One whose cells may have shifted stops the reading."""
    width, titles = len(header.cells), filled(header.cells)
    model: list[str] = []
    after_gap = False
    for number, row in lines:
        full = len(row) == width and row[0] and row[-1]
        if full and model and not after_gap and row != header.cells:
            model = row
            yield row
            continue
        cells = filled(row)
        if not cells:
            after_gap = True
        elif not model and _gives_units(cells):
            around.units += cells
        elif _is_footer(row, width):
            around.footer.append((cells[0], cells[-1]))
        elif cells == titles or _is_remark(row, width, after_gap):
            around.remarks += 1
        elif after_gap and looks_like_header(row):
            raise UserError(
                f"{name}, line {number}: a second table starts here, with other columns.",
                hint="Keep one table in the file or sheet.",
            )
        elif len(row) == width:
            model, after_gap = row, False
            yield row
        elif _lines_up(row, model, width):
            after_gap = False
            yield (row + [""] * width)[:width]
        else:
            raise UserError(
                f"{name}, line {number}: {len(row)} cells, where the header has {width}.",
                hint="Correct that line: a cell that holds the separator needs double quotes.",
            )


def _gives_units(cells: list[str]) -> bool:
    """A second line of header, such as "pcs, EUR, EUR"."""
    bare = [cell.strip(" ()[]") for cell in cells]
    named = all(currency_of(cell) or cell.lower() in UNIT_NAMES or len(cell) < 4 for cell in bare)
    has_unit = any(currency_of(cell) or cell.lower() in UNIT_NAMES for cell in bare)
    return named and (has_unit or set(bare) == {"-"}) and not re.search("[0-9]", "".join(cells))


def _is_footer(row: list[str], width: int) -> bool:
    """A total that does not stand under its column, such as "Total_Amount, 115.50"."""
    cells = filled(row)
    labelled = re.match(r"(?i)total_[a-z]", cells[0]) and len(cells) == 2 < width
    return bool(labelled or (len(row) < width and is_total(cells[0]))) and has_number(cells[-1:])


def _is_remark(row: list[str], width: int, after_gap: bool) -> bool:
    """A footnote or a section's title."""
    cells = filled(row)
    if has_number(cells) or any(map(possible_date, cells[:1])):
        return after_gap and len(row) < width and cells[0].rstrip().endswith(":")
    if len(cells) == 1:
        return width > 2 or len(row) < width or after_gap or len(cells[0].split()) > 3
    # A sentence, cut at its commas.
    opens_as_a_note = re.match(r"(?i)[*#](?!\w*[0-9])|(source|note|nb)s? ?:", cells[0]) is not None
    return opens_as_a_note or (after_gap and len(row) != width and not looks_like_header(row))


def _lines_up(row: list[str], model: list[str], width: int) -> bool:
    """Some tools add or drop empty cells at the end of a row, which shifts nothing."""
    if filled(row[width:]) or has_number(model[len(row) :]):
        return False
    if not model:
        return len(row) > width or has_number(row)
    pairs = [(cell, other) for cell, other in zip(row, model, strict=False) if cell]
    return all(bool(spelling_of(cell)) == bool(spelling_of(other)) for cell, other in pairs)


def filled_down(rows: list[list[str]], header: Header, around: Surroundings) -> list[list[str]]:
    """A pivot table names each group on its first row only. Changes the rows in place."""
    _number_continued_orders(rows, header, around)
    if all(row[0] for row in rows):
        return rows
    body = [row for row in rows if not _is_total_row(row)]
    # Under the last group, "Total HT" and "Total TTC" are a footer and no subtotals.
    has_subtotals = any(_is_total_row(row) and below[0] for row, below in pairwise(rows))
    least = 1 if has_subtotals and len(rows) - len(body) > 1 else max(2, len(body) / 3)
    starts = [False] * len(body)
    for column, name in enumerate(header.names[:-2]):
        if not any(row[column] for row in body):
            continue
        if _holds_figures(name, body[0][column]) or not _is_outline(body, column, starts, least):
            break
        starts = [bool(row[column]) for row in body]
        for previous, row in pairwise(body):
            row[column] = row[column] or previous[column]
        around.filled_down.append(name)
    return rows


def _number_continued_orders(rows: list[list[str]], header: Header, around: Surroundings) -> None:
    """Some systems give an order's number and total on its first line only."""
    orders = [i for i, name in enumerate(header.names) if name in ORDER and is_document(name)]
    if not orders or not rows or not rows[0][order := orders[0]]:
        return
    continued = [row for row in rows if not row[order] and not _is_total_row(row)]
    once = (
        figure_of(name) in (Figure.REVENUE, Figure.AMOUNT) and not any(row[i] for row in continued)
        for i, name in enumerate(header.names)
        if spelling_of(rows[0][i])
    )
    if continued and any(once):
        for previous, row in pairwise(row for row in rows if not _is_total_row(row)):
            row[order] = row[order] or previous[order]
        around.filled_down.append(header.names[order])


def _holds_figures(header: str, cell: str) -> bool:
    """A group may be a year or a code. Under a blank tax or discount, the row has none."""
    is_code = cell.strip().isdigit() and figure_of(header) in (Figure.IDENTIFIER, Figure.TIME)
    is_subject = cell.strip().isdigit() and figure_of(header) is Figure.UNKNOWN and is_known(header)
    return spelling_of(cell) is not None and not is_code and not is_subject


def _is_total_row(row: list[str]) -> bool:
    """A sale to a customer called Total leaves no cell empty."""
    return not all(row) and any(map(is_total, filled(row[:3])))


def _is_outline(
    rows: list[list[str]], column: int, parent_starts: list[bool], least: float
) -> bool:
    """At least so many blanks, and no label comes back within its parent group."""
    groups = accumulate(map(int, parent_starts))
    labels = [(group, row[column]) for group, row in zip(groups, rows, strict=True) if row[column]]
    continued = [row for row in rows if not row[column]]
    return (
        bool(rows[0][column])
        and len(continued) >= least
        and len(set(labels)) == len(labels)
        and all(any(not spelling_of(c) for c in filled(row[column:])) for row in continued)
        and not all(_skips_a_cell(row, rows[0]) for row in continued)
    )


def _skips_a_cell(row: list[str], model: list[str]) -> bool:
    """A subtotal names its group and leaves the details blank; a detail does the opposite."""
    return not all(dropwhile(not_, compress(row, model)))
