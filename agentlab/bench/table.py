"""A CSV from any harness: `config`, perhaps `pass` and `case`, and one column per metric."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from agentlab.bench.delimited import Delimited, Row, read_small_text, split_table
from agentlab.bench.metrics import INCOMPLETE, KNOWN, better
from agentlab.bench.samples import Sample, Source, Trial
from agentlab.errors import UserError
from agentlab.figures.decimals import decimal_marks_of, parse_decimal
from agentlab.figures.text import fold
from agentlab.runs.events import Status

PASS = "pass"
_LABELS = ("config", PASS, "case", "status", "simulated")
_MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "none", "-", "–", "—")
_PASSES = "true vrai yes oui y pass passed ok success correct c ✓ ✔ ✅"
_FAILS = "false faux no non n fail failed ko failure error incorrect wrong i ✗ ✘ ❌"
_GRADES = dict.fromkeys(_PASSES.split(), 1.0) | dict.fromkeys(_FAILS.split(), 0.0)
_GRADES |= {"p": 0.5, "partial": 0.5}
_SUCCESS = re.compile(r"|ok|1|200|true|done|finished|pass(ed)?|succe\w+|complete?d?|termin\w+")
_UNITS = ("tokens", "ms", "s", "sec", "min", "usd", "eur")
_SUMMARIES = ("total", "totaux", "mean", "average", "moyenne")
_DECORATION = re.compile(r"[\s'’$€£%]")
_NUMERIC = re.compile(r"(?P<sign>[-+]?)(?P<digits>\d[\d.,]*|[.,]\d+)(?P<exponent>e[-+]?\d+)?")
_ZERO_OR_ONE = re.compile(r"[01]([.,]0+)?")
_FORM = "Give it a header with config, perhaps pass and case, then one column per metric."


def read_table(path: Path) -> Source:
    table = _split(path)
    rows, summaries = _without_summaries(table)
    lines = [row.line for row in rows]
    columns = {
        name: [row.cells[at] if at < len(row.cells) else "" for row in rows]
        for at, name in enumerate(table.header)
        if name
    }
    label_names = [n for n in _LABELS if not (n == PASS and _holds_results(columns))]
    labels = {name: [""] * len(lines) for name in _LABELS}
    labels |= {name: columns.pop(name) for name in label_names if name in columns}
    if "" in labels["config"]:
        line = lines[labels["config"].index("")]
        raise UserError(f"{path}, line {line}, has no config.", hint="Name one on every row.")
    labels |= {name: _spelt_alike(labels[name]) for name in ("config", "case")}
    metrics = _metrics(path, columns, lines, table.separator)
    statuses = [_status(cell) for cell in labels["status"]]
    if any(labels["status"]):
        metrics.setdefault(INCOMPLETE, [float(status != "complete") for status in statuses])
    if not metrics:
        raise UserError(f"{path} has no column of numbers, nor of passes and fails.", hint=_FORM)

    trials: dict[str, list[Trial]] = {}
    for at, name in enumerate(labels["config"]):
        earlier, number = trials.setdefault(name, []), labels[PASS][at]
        values = {metric: column[at] for metric, column in metrics.items()}
        whole = re.fullmatch(r"(\d{1,9})([.,]0+)?", number)
        label = int(whole[1]) if whole else number or len(earlier) + 1
        earlier.append(Trial(label, labels["case"][at], statuses[at], values))
    samples = [Sample(name, found) for name, found in trials.items()]
    unread = [f"column {name!r}" for name in columns if name not in metrics]
    notes = _notes(path, samples, unread + [f"row {name!r}" for name in summaries])
    return Source(path, _simulated(path, labels["simulated"]), samples, notes=tuple(notes))


def pass_or_fail(word: str) -> float | None:
    """1 or 0 for a result as people and Inspect write it, and 0.5 for a partial one."""
    return _GRADES.get(word.strip().lower().rstrip(".\ufe0f"))


def _split(path: Path) -> Delimited:
    table = split_table(path, read_small_text(path), "config")
    if table is None or len(table.header) < 2:
        raise UserError(
            f"{path} has no `config` column beside a metric.",
            hint=f"{_FORM} From promptfoo, name its JSON output.",
        )
    header = [_column_name(name) for name in table.header]
    table.refuse_twice(header)
    # A line with no separator is a remark.
    rows = [row for row in table.rows if len(row.cells) > 1]
    if "config" not in header or not rows:
        raise UserError(f"{path} has no row under a `config` header.", hint=_FORM)
    return replace(table, header=header, rows=rows)


def _without_summaries(table: Delimited) -> tuple[list[Row], list[str]]:
    """A lone row named Total or Mean is no configuration."""
    at = table.header.index("config")
    names = ["".join(row.cells[at : at + 1]) for row in table.rows]
    summaries = [n for n, count in Counter(names).items() if n.lower() in _SUMMARIES and count == 1]
    rows = [row for row, name in zip(table.rows, names, strict=True) if name not in summaries]
    if not rows:
        raise UserError(f"{table.path} has only a summary row, and no run.", hint=_FORM)
    return rows, summaries


def _holds_results(columns: dict[str, list[str]]) -> bool:
    """Whether `pass` says who passed, and is not the number of the repetition.

    Repetitions numbered 0 and 1 give each configuration and case one of each. A column of ones
    may be a single repetition, and is read as results unless another column scores the runs.
    """
    cells = [cell for cell in columns.get(PASS, []) if _bare(cell)]
    later_passes = any(re.fullmatch(r"0*([2-9]|[1-9]\d+)([.,]0+)?", cell) for cell in cells)
    # One odd cell among results is to be refused, and must not turn them all into labels.
    if later_passes or 2 * sum(map(_is_result, cells)) <= len(cells):
        return False
    if not all(map(_ZERO_OR_ONE.fullmatch, cells)):
        return True
    cases = columns.get("case", [""] * len(columns[PASS]))
    places = Counter(zip(columns["config"], cases, columns[PASS], strict=True))
    repeats = max(places.values()) > 1
    if len(set(cells)) == 2:
        groups = {(config, case) for config, case, _ in places}
        return repeats or len(places) < 2 * len(groups)
    has_other_score = any(name != PASS and better(name) == "higher" for name in columns)
    return repeats or not has_other_score


def _is_result(cell: str) -> bool:
    return pass_or_fail(cell) is not None or _ZERO_OR_ONE.fullmatch(cell) is not None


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
    path: Path, columns: dict[str, list[str]], lines: Sequence[int], separator: str
) -> dict[str, list[float | None]]:
    numeric = {}
    for name, cells in columns.items():
        bare = _without_unit([_bare(cell) for cell in cells])
        filled = [cell for cell in bare if cell]
        count = sum(_NUMERIC.fullmatch(cell) is not None for cell in filled)
        graded = sum(pass_or_fail(cell) is not None for cell in filled)
        # A column of remarks may hold a few "ok", and one of letters a C.
        is_graded = graded == len(filled) or better(name) == "higher"
        if filled and (name in KNOWN or 2 * (count + (graded if is_graded else 0)) >= len(filled)):
            numeric[name] = bare
    usual = _decimal_mark(cell for cells in numeric.values() for cell in cells)
    usual = usual or ("." if separator == "," else None)
    metrics: dict[str, list[float | None]] = {}
    for name, cells in numeric.items():
        mark, metrics[name] = _decimal_mark(cells) or usual, []
        for line, cell, written in zip(lines, cells, columns[name], strict=True):
            try:
                metrics[name].append(_value(name, cell, mark) if cell else None)
            except ValueError as error:
                raise UserError(
                    f"{path}, line {line}: {written[:40]!r} in column {name!r} {error}.",
                    hint="Write a plain number such as 1234.5, or leave the cell blank.",
                ) from error
    return metrics


def _bare(cell: str) -> str:
    cell = cell.lower().replace("−", "-")
    return "" if cell in _MISSING else _DECORATION.sub("", cell)


def _without_unit(cells: list[str]) -> list[str]:
    """Only a unit that every cell has: `900 ms` beside `1.2 s` must not read as the larger."""
    for unit in _UNITS:
        if all(re.search(rf"\d{unit}$", cell) for cell in cells if cell):
            return [cell.removesuffix(unit) for cell in cells]
    return cells


def _decimal_mark(cells: Iterable[str]) -> str | None:
    """As shown by a cell that cannot be read both ways, which `1,234` can."""
    for cell in cells:
        if (parts := _NUMERIC.fullmatch(cell)) and not parts["digits"].isdecimal():
            marks = decimal_marks_of(parts["digits"])
            if len(marks) == 1:
                return marks
    return None


def _value(metric: str, cell: str, mark: str | None) -> float:
    # "error" in a column of times or costs is not a run that took none.
    if (grade := pass_or_fail(cell)) is not None and (
        better(metric) != "lower" or cell in ("true", "false", "vrai", "faux", "yes", "no")
    ):
        return grade
    if (parts := _NUMERIC.fullmatch(cell)) is None:
        raise ValueError("is not a number")
    digits = parts["digits"]
    marks = decimal_marks_of(digits)
    if not marks:
        raise ValueError("is not a number")
    if mark is None and len(marks) == 2 and "," in digits:
        raise ValueError("may have a decimal comma or a thousands comma")
    number = parse_decimal(digits, mark if mark and mark in marks else marks[0])
    value = float(f"{parts['sign']}{number:f}{parts['exponent'] or ''}")
    if not abs(value) < 1e100:
        raise ValueError("is too large")
    return value


def _status(cell: str) -> Status:
    word = cell.lower()
    return "stopped" if word == "stopped" else "complete" if _SUCCESS.fullmatch(word) else "partial"


def _simulated(path: Path, cells: Iterable[str]) -> bool:
    kinds = {_bare(cell) == "1" or pass_or_fail(cell) == 1 for cell in cells}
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
