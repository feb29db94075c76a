"""CSV and TSV files. A large, regular one goes straight to DuckDB; any other is tidied first."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

from agentlab.analyst.reading.sources.header import HEAD_ROWS, Header, filled, find_header
from agentlab.analyst.reading.sources.layout import Line, data_rows, filled_down
from agentlab.analyst.reading.sources.limits import MAX_CELL_CHARACTERS, check_width
from agentlab.analyst.reading.sources.local import SAMPLE_RUNS, LocalTable
from agentlab.analyst.reading.sources.table import SAMPLE_ROWS
from agentlab.analyst.reading.sources.unpacking import ENCODING_HINT, in_utf8
from agentlab.analyst.reading.sources.workspace import MAX_LINE_BYTES, Workspace
from agentlab.errors import UserError

LARGE_BYTES = 4 * 2**20
_SEPARATORS = ";\t|,"


def open_text(path: Path, name: str, encoding: str | None, workspace: Workspace) -> LocalTable:
    csv.field_size_limit(MAX_CELL_CHARACTERS)
    path = in_utf8(path, name, encoding, workspace.folder)
    separator, header = _shape(path, name)
    table = LocalTable(
        name=name,
        workspace=workspace,
        headers=header.names,
        rows=0,
        separator=separator,
        title=" ".join(header.title),
    )
    if header.title:
        table.notes.add("title", count=len(header.title))

    def body() -> Iterator[Line]:
        return islice(_lines(path, name, separator), header.index + 1, None)

    def tidy() -> Iterator[list[str]]:
        return data_rows(body(), header, name, table.notes)

    if path.stat().st_size < LARGE_BYTES:
        table.fill(filled_down(list(tidy()), header, table.notes))
    elif sample := _regular_sample(path, separator, header, body()):
        workspace.load("sample", dict.fromkeys(header.names, "VARCHAR"), sample)
        table.rows = path.stat().st_size * len(sample) // sum(len(",".join(r)) for r in sample)
        table.read_from(path, separator, skip=header.index + 1)
        table.repair = lambda: table.fill(tidy())
    else:
        table.fill(tidy())
    return table


def _shape(path: Path, name: str) -> tuple[str, Header]:
    """The separator under which a header appears, and most rows are at least as wide."""
    shapes, errors = [], []
    for separator in _SEPARATORS:
        try:
            head = [row for _, row in islice(_lines(path, name, separator), HEAD_ROWS)]
        except UserError as error:
            errors.append(error)
            continue
        check_width(name, max(map(len, head), default=0))
        if header := find_header(head):
            width, below = len(header.cells), [row for row in head[header.index + 1 :] if row]
            fits = width > 1 and 2 * sum(len(row) > 1 for row in below) >= len(below)
            shapes.append(((fits, header.score), separator, header))
    best = max(shapes, key=lambda shape: shape[0], default=None)
    if errors and (best is None or len(best[2].cells) == 1):
        raise errors[-1]
    if best is None or (len(best[2].cells) == 1 and re.search("[,\t|][0-9]", best[2].cells[0])):
        raise UserError(
            f"{name} has no header row above its figures.",
            hint=f"Name the columns in one of the first {HEAD_ROWS} lines.",
        )
    return best[1], best[2]


def _lines(path: Path, name: str, separator: str) -> Iterator[Line]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        text = iter(lambda: file.readline(MAX_LINE_BYTES), "")
        reader, start = csv.reader(text, delimiter=separator, skipinitialspace=True), 1
        try:
            for row in reader:
                if reader.line_num > start and _swallows_rows(row, separator):
                    raise csv.Error("a double quote is never closed")
                yield start, row
                start = reader.line_num + 1
        except csv.Error as error:
            raise UserError(
                f"{name}, line {start}: {error}.",
                hint=f"Check its quotes. A cell holds at most {MAX_CELL_CHARACTERS:,} characters.",
            ) from error
        except UnicodeError as error:
            raise UserError(f"{name} is not UTF-8 throughout.", hint=ENCODING_HINT) from error


def _swallows_rows(row: list[str], separator: str) -> bool:
    """A cell may span lines, but not lines that are as many whole rows."""
    for position, cell in enumerate(row):
        first, *others = cell.splitlines() or [""]
        width = position + first.count(separator)
        whole_rows = others[:-1] if position < len(row) - 1 else others
        if width and whole_rows and all(line.count(separator) == width for line in whole_rows):
            return width >= len(row) - 1
    return False


def _regular_sample(
    path: Path, separator: str, header: Header, body: Iterator[Line]
) -> list[list[str]] | None:
    """Runs of rows from end to end, or None if some need tidying."""
    length, size = SAMPLE_ROWS // SAMPLE_RUNS, path.stat().st_size
    runs = [[row for _, row in islice(body, length)]]
    run_bytes = min(sum(len(",".join(row)) + 1 for row in runs[0]), size // (SAMPLE_RUNS + 1))
    with path.open("rb") as file, suppress(csv.Error, UnicodeError):
        for run in range(1, SAMPLE_RUNS + 1):
            file.seek(size * run // SAMPLE_RUNS - run_bytes)
            file.readline()
            lines = map(bytes.decode, file.readlines(run_bytes))
            runs.append(list(csv.reader(lines, delimiter=separator)))
        rows = [row for row in chain(*runs) if any(row) and row != header.cells]
        width = len(header.cells)
        if all(len(r) == width and len(filled(r)) > 1 for r in rows):
            return rows
    return None
