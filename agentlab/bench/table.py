"""A CSV from any harness: `config`, perhaps `pass` and `case`, and one column per metric."""

import csv
import io
import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from agentlab.bench.metrics import INCOMPLETE, KNOWN
from agentlab.bench.samples import Sample, Source, Trial
from agentlab.errors import UserError
from agentlab.figures.text import fold
from agentlab.resources import read_text
from agentlab.runs.events import Status

MOST_BYTES = 50_000_000
_LABELS = ("config", "pass", "case", "status", "simulated")
_MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "none", "-", "–", "—")
_BOOLEANS = {"true": "1", "false": "0", "vrai": "1", "faux": "0"}
_SUCCESS = re.compile(r"|ok|1|200|true|done|finished|pass(ed)?|succe\w+|complete?d?|termin\w+")
_UNITS = ("tokens", "ms", "s", "sec", "min", "usd", "eur")
_SUMMARIES = ("total", "totaux", "mean", "average", "moyenne")
_DECORATION = re.compile(r"[\s'’$€£%]")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(?:(?:,\d{3})+(?:\.\d*)?|(?:\.\d{3})+(?:,\d*)?)")
_NUMERIC = re.compile(r"[-+]?(?:\d[\d.,]*|[.,]\d+)(?:e[-+]?\d+)?")
_FORM = "Give it a header with config, perhaps pass and case, then one column per metric."

Row = tuple[int, list[str]]


def read_table(path: Path) -> Source:
    if path.stat().st_size > MOST_BYTES:
        hint = "Keep one row per run, and only the metrics to compare."
        raise UserError(f"{path} is over {MOST_BYTES // 10**6} MB.", hint=hint)
    delimiter, header, rows = _split(path)
    lines = [line for line, _ in rows]
    columns = {name: [row[at] for _, row in rows] for at, name in enumerate(header) if name}
    labels = {name: columns.pop(name, [""] * len(rows)) for name in _LABELS}
    if "" in labels["config"]:
        line = lines[labels["config"].index("")]
        raise UserError(f"{path}, line {line}, has no config.", hint="Name one on every row.")
    labels |= {name: _spelt_alike(labels[name]) for name in ("config", "case")}
    metrics = _metrics(path, columns, lines, delimiter)
    statuses = [_status(cell) for cell in labels["status"]]
    if any(labels["status"]):
        metrics.setdefault(INCOMPLETE, [float(status != "complete") for status in statuses])

    trials: dict[str, list[Trial]] = {}
    for at, name in enumerate(labels["config"]):
        earlier, number = trials.setdefault(name, []), labels["pass"][at]
        values = {metric: column[at] for metric, column in metrics.items()}
        label = int(number) if number.isdecimal() else number or len(earlier) + 1
        earlier.append(Trial(label, labels["case"][at], statuses[at], values))
    summaries = [n for n, found in trials.items() if n.lower() in _SUMMARIES and len(found) == 1]
    samples = [Sample(name, found) for name, found in trials.items() if name not in summaries]
    if not samples:
        raise UserError(f"{path} has only a summary row, and no run.", hint=_FORM)
    unread = [f"column {name!r}" for name in columns if name not in metrics]
    notes = _notes(path, samples, unread + [f"row {name!r}" for name in summaries])
    return Source(path, _simulated(path, labels["simulated"]), samples, notes=tuple(notes))


def _split(path: Path) -> tuple[str, list[str], list[Row]]:
    """The header is the first line with a `config` cell, whichever separator gives it one."""
    text = read_text(path)
    heading = re.search(r'(?im)^(?:.*([,;\t|]))? *"? *config *"? *(?(1)(?:\1|$)|([,;\t|]))', text)
    if heading is None:
        raise UserError(f"{path} has no `config` column beside a metric.", hint=_FORM)
    delimiter, above = heading[1] or heading[2], text.count("\n", 0, heading.start())
    body = io.StringIO(text[heading.start() :])
    reader = csv.reader(body, delimiter=delimiter, skipinitialspace=True)
    try:
        rows = [(above + reader.line_num, [cell.strip() for cell in row]) for row in reader]
    except csv.Error as error:
        cause = f"{path}, line {above + reader.line_num}: {error}."
        raise UserError(cause, hint="Look for a quote that is not closed.") from error
    (_, written), *rows = rows
    header = [_column_name(name) for name in written]
    if twice := [name for name, count in Counter(header).items() if name and count > 1]:
        raise UserError(f"{path} has two columns named {twice[0]!r}.", hint="Rename one.")
    # A line with no separator is a remark, and files that were joined repeat their header.
    rows = [(line, row) for line, row in rows if any(row) and len(row) > 1 and row != written]
    if "config" not in header or not rows:
        raise UserError(f"{path} has no row under a `config` header.", hint=_FORM)
    for line, row in rows:
        if any(row[len(header) :]):
            raise UserError(
                f"{path}, line {line}, has {len(row)} cells for {len(header)} columns.",
                hint=f"Put quotes around any cell that holds {delimiter!r}.",
            )
        row += [""] * (len(header) - len(row))
    return delimiter, header, rows


def _column_name(written: str) -> str:
    """`Cost USD` is `cost_usd`; a name that means nothing here stays as it was written."""
    name = "_".join(re.findall(r"[^\W_]+", written.lower()))
    return name if name in (*_LABELS, *KNOWN) else written


def _spelt_alike(names: Sequence[str]) -> list[str]:
    """`GPT-4o` and `gpt-4o.` are one name, written as on most rows."""
    keys = {name: fold(name).rstrip(".") for name, _ in Counter(names).most_common()}
    usual = {key: name for name, key in reversed(keys.items())}
    return [usual[keys[name]] for name in names]


def _metrics(
    path: Path, columns: dict[str, list[str]], lines: Sequence[int], delimiter: str
) -> dict[str, list[float | None]]:
    numeric = {}
    for name, cells in columns.items():
        bare = _without_unit([_bare(cell) for cell in cells])
        filled = [cell for cell in bare if cell]
        count = sum(_NUMERIC.fullmatch(cell) is not None for cell in filled)
        if filled and (name in KNOWN or 2 * count >= len(filled)):
            numeric[name] = bare
    if not numeric:
        raise UserError(f"{path} has no column of numbers.", hint=_FORM)
    usual = _decimal_mark(cell for cells in numeric.values() for cell in cells)
    usual = usual or ("." if delimiter == "," else None)
    metrics: dict[str, list[float | None]] = {}
    for name, cells in numeric.items():
        mark, metrics[name] = _decimal_mark(cells) or usual, []
        for line, cell, written in zip(lines, cells, columns[name], strict=True):
            try:
                metrics[name].append(_number(cell, mark) if cell else None)
            except ValueError as error:
                raise UserError(
                    f"{path}, line {line}: {written[:40]!r} in column {name!r} {error}.",
                    hint="Write a plain number such as 1234.5, or leave the cell blank.",
                ) from error
    return metrics


def _bare(cell: str) -> str:
    cell = cell.lower().replace("−", "-")
    return "" if cell in _MISSING else _BOOLEANS.get(cell) or _DECORATION.sub("", cell)


def _without_unit(cells: list[str]) -> list[str]:
    """Only a unit that every cell has: `900 ms` beside `1.2 s` must not read as the larger."""
    shared = (unit for unit in _UNITS if all(cell.endswith(unit) for cell in cells if cell))
    unit = next(shared, "")
    return [cell.removesuffix(unit) or cell for cell in cells]


def _decimal_mark(cells: Iterable[str]) -> str | None:
    """As shown by a cell that cannot be read both ways, which `1,234` can."""
    for cell in cells:
        marks = re.findall("[.,]", cell)
        if len(set(marks)) == 2 or (len(marks) == 1 and not _GROUPED.fullmatch(cell)):
            return str(marks[-1])
    return None


def _number(cell: str, mark: str | None) -> float:
    if mark is None and cell.count(",") == 1:
        raise ValueError("may have a decimal comma or a thousands comma")
    thousands = "." if mark == "," else ","
    whole = cell.replace(thousands, "") if _GROUPED.fullmatch(cell) else cell
    plain = whole.replace(",", ".")
    if not _NUMERIC.fullmatch(plain) or plain.count(".") > 1:
        raise ValueError("is not a number")
    if not math.fabs(value := float(plain)) < 1e100:
        raise ValueError("is too large")
    return value


def _status(cell: str) -> Status:
    word = cell.lower()
    return "stopped" if word == "stopped" else "complete" if _SUCCESS.fullmatch(word) else "partial"


def _simulated(path: Path, cells: Iterable[str]) -> bool:
    kinds = {_bare(cell) in ("1", "yes", "oui") for cell in cells}
    if len(kinds) > 1:
        raise UserError(
            f"{path} mixes simulated and real runs, which cannot be compared.",
            hint="Keep the rows of one kind only.",
        )
    return kinds.pop()


def _notes(path: Path, samples: Sequence[Sample], unread: Sequence[str]) -> Iterable[str]:
    if unread:
        yield f"{path.name}: left aside, as holding no measure of a run: {', '.join(unread)}."
    places = Counter((s.name, trial.case, trial.number) for s in samples for trial in s.trials)
    (name, _, number), count = places.most_common(1)[0]
    if count > 1:
        yield (
            f"{path.name}: {name} has {count} rows for pass {number}. Each row counts as a run of "
            "its own; if they are different tasks, name them in a `case` column."
        )
