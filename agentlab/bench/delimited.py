"""A CSV file as people save it: any usual separator, a title above the header, empty rows."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from agentlab.errors import UserError
from agentlab.resources import read_text

MOST_BYTES = 50_000_000
# In a file of one column, a comma belongs to the text.
_NO_SEPARATOR = "\x1f"


@dataclass(frozen=True)
class Row:
    line: int
    cells: list[str]


@dataclass(frozen=True)
class Delimited:
    path: Path
    separator: str
    header: list[str]
    rows: list[Row]
    """None is empty. One may be shorter than the header, but not longer."""

    def refuse_twice(self, names: list[str]) -> None:
        for name, count in Counter(filter(None, names)).items():
            if count > 1:
                raise UserError(f"{self.path} has two columns named {name!r}.", hint="Rename one.")


def read_small_text(path: Path) -> str:
    if path.is_file() and path.stat().st_size > MOST_BYTES:
        raise UserError(f"{path} is over {MOST_BYTES // 10**6} MB.", hint="Keep fewer rows in it.")
    return read_text(path)


def split_table(path: Path, text: str, key: str) -> Delimited | None:
    """The header is the first line with a cell named `key`, whichever separator gives it one."""
    heading = re.search(
        rf'(?im)^(?:.*([,;\t|]))? *"? *{key} *"? *(?(1)(?:\1|$)|(?:([,;\t|])|$))', text
    )
    if heading is None:
        return None
    separator = heading[1] or heading[2] or _NO_SEPARATOR
    above = text.count("\n", 0, heading.start())
    body = text[heading.start() :]
    try:
        rows = _rows(path, body, separator, above)
    except UserError:
        # The library takes spaces after a closing quote for a fault.
        trimmed = re.sub(rf'(?m)(?<=") +(?={re.escape(separator)}|$)', "", body)
        rows = _rows(path, trimmed, separator, above)
    header = rows[0].cells
    # Files that were joined repeat their header.
    rows = [row for row in rows[1:] if any(row.cells) and row.cells != header]
    for row in rows:
        if any(row.cells[len(header) :]):
            raise UserError(
                f"{path}, line {row.line}, has {len(row.cells)} cells for {len(header)} columns.",
                hint=f"Put quotes around any cell that holds {separator!r}.",
            )
    return Delimited(path, separator, header, [Row(r.line, r.cells[: len(header)]) for r in rows])


def _rows(path: Path, body: str, separator: str, lines_above: int) -> list[Row]:
    csv.field_size_limit(MOST_BYTES)
    reader = csv.reader(io.StringIO(body), delimiter=separator, skipinitialspace=True, strict=True)
    rows = []
    line = lines_above + 1
    try:
        for cells in reader:
            rows.append(Row(line, [cell.strip() for cell in cells]))
            line = lines_above + reader.line_num + 1
    except csv.Error as error:
        raise UserError(
            f"{path}, line {line}, has a quote that is not closed, or text after one.",
            hint='Put the whole cell in quotes, and double those inside it: "say ""yes"" now".',
        ) from error
    return rows
