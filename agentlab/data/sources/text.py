"""CSV and TSV files. A large, regular one goes straight to DuckDB; any other is tidied first."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

from agentlab.data.parsing.roles import is_known
from agentlab.data.sources.header import HEAD_ROWS, Header, filled, find_header
from agentlab.data.sources.layout import Line, Surroundings, data_rows, filled_down
from agentlab.data.sources.limits import MAX_CELL_CHARACTERS, check_width
from agentlab.data.sources.loading import load_rows, read_in_place
from agentlab.data.sources.table import SAMPLE_ROWS, SAMPLE_RUNS, Cells, RawTable, sample_of
from agentlab.data.sources.unpacking import ENCODING_HINT, NotATable, in_utf8
from agentlab.data.sources.workspace import MAX_LINE_BYTES, Workspace
from agentlab.errors import UserError

LARGE_BYTES = 4 * 2**20
_SEPARATORS = ";\t|,"
_WORDS_OF_A_SENTENCE = 7


def open_text(path: Path, name: str, encoding: str | None, workspace: Workspace) -> RawTable:
    csv.field_size_limit(MAX_CELL_CHARACTERS)
    path = in_utf8(path, name, encoding, workspace)
    separator, header = _shape(path, name)
    view, around = workspace.new_name("text"), Surroundings(title=header.title)
    large = path.stat().st_size >= LARGE_BYTES

    def body() -> Iterator[Line]:
        return islice(_lines(path, name, separator), header.index + 1, None)

    def load_tidied() -> int:
        rows: Iterable[list[str]] = data_rows(body(), header, name, around)
        if not large:
            rows = filled_down(list(rows), header, around)
        return load_rows(workspace, view, header.names, rows)

    complete = False
    if large and (sample := _regular_sample(path, separator, header, body())):
        read_in_place(workspace, view, header.names, path, separator, skip=header.index + 1)
        workspace.remedies[str(path.absolute())] = load_tidied
    elif count := load_tidied():
        sample, complete = sample_of(workspace, view, count), count <= SAMPLE_ROWS
    else:
        raise UserError(f"{name} has a header and no rows.", hint="Check the export.")
    return RawTable(
        name=name,
        headers=header.names,
        sample=sample,
        complete=complete,
        workspace=workspace,
        relation=view,
        separator=separator,
        title=" ".join(around.title + around.units),
        footer=around.footer,
        notes=around.notes(),
    )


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
    if best is None or sum(map(is_known, best[2].cells)) < 2:
        _refuse_other_text(path, name)
    if errors and (best is None or len(best[2].cells) == 1):
        raise errors[-1]
    if best is None or (len(best[2].cells) == 1 and re.search("[,\t|][0-9]", best[2].cells[0])):
        raise UserError(
            f"{name} has no header row above its figures.",
            hint=f"Name the columns in one of the first {HEAD_ROWS} lines.",
        )
    return best[1], best[2]


def _refuse_other_text(path: Path, name: str) -> None:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        start = file.read(2**14).strip()
    if re.match(r'<[!?a-zA-Z]|\{\s*["\\]|\[\s*[\[{]', start):
        raise NotATable(name, "a web page, XML, JSON or the like")
    # In prose a comma is followed by a space, and there is no other separator.
    cells = [cell for cell in re.split(r"[;\t|\n]|,(?! )", start) if cell.strip()]
    if cells and len(start.split()) >= _WORDS_OF_A_SENTENCE * len(cells) and not _is_grid(start):
        raise NotATable(name, "prose")


def _is_grid(text: str) -> bool:
    commas = [line.count(",") for line in text.splitlines()[:-1] if line]
    return len(commas) > 2 and len(set(commas)) == 1 and commas[0] > 0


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
) -> list[Cells] | None:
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
            return [[cell or None for cell in row] for row in rows]
    return None
