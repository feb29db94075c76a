"""The cases of a bench or a batch: the rows of `--cases`, and what `--case` names."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from itertools import zip_longest
from pathlib import Path

from agentlab.bench.delimited import read_small_text, split_table
from agentlab.bench.workload import Case
from agentlab.errors import UserError
from agentlab.figures.text import fold
from agentlab.runs.folders import fingerprint

FIELDS = ("input", "id", "expect", "rubric")
MOST_NAME_CHARS = 40
_FORM = "Give it an `input` column or key, and if you wish `id`, `expect` and `rubric`."
_RESERVED_ON_WINDOWS = re.compile(r"(?i)con|prn|aux|nul|com\d|lpt\d")

_Fields = tuple[int, Mapping[str, object]]
"""A case's line in the file, and its fields under the names that the user wrote."""


def gather_cases(
    file: Path | None, paths: Sequence[Path], corpus: Path | None, default_name: str = "default"
) -> list[Case]:
    """Each row of the file on each path. With neither, the workload's own case."""
    places = list(dict.fromkeys(path.resolve() for path in paths))
    rows = read_cases(file) if file else []
    if not rows:
        cases = [Case(name=_safe(place.name), path=place) for place in places]
    elif len(places) > 1:
        cases = [
            row.model_copy(update={"name": f"{_safe(place.name)}-{row.name}", "path": place})
            for place in places
            for row in rows
        ]
    else:
        cases = [row.model_copy(update={"path": next(iter(places), None)}) for row in rows]
    cases = cases or [Case(name=default_name)]
    return [
        case.model_copy(update={"name": name, "corpus": corpus and corpus.resolve()})
        for case, name in zip(cases, unique_names(case.name for case in cases), strict=True)
    ]


def unique_names(names: Iterable[str]) -> Iterator[str]:
    """Number those that repeat. On some systems, folders that differ only by case are one."""
    taken: set[str] = set()
    last_number: dict[str, int] = {}
    for name in names:
        unique = name
        while unique.lower() in taken:
            number = last_number[name.lower()] = last_number.get(name.lower(), 1) + 1
            unique = f"{name}-{number}"
        taken.add(unique.lower())
        yield unique


def read_cases(path: Path) -> list[Case]:
    text = read_small_text(path)
    cases = []
    lines_by_id: dict[str, int] = {}
    for line, written in _records(path, text):
        fields = _known_fields(path, line, written)
        if not fields["input"]:
            raise UserError(f"{path}, line {line}, has no input.", hint=_FORM)
        if fields["id"] and lines_by_id.setdefault(fields["id"], line) != line:
            raise UserError(
                f"{path}, lines {lines_by_id[fields['id']]} and {line}, have the same id.",
                hint="Give each case its own; --passes repeats a case.",
            )
        folder = path.resolve().parent
        cases.append(
            Case(
                name=_safe(fields["id"]) if fields["id"] else _name_from(fields["input"]),
                input=fields["input"],
                expect=fields["expect"] or None,
                rubric=_rubric(path, line, fields["rubric"]) if fields["rubric"] else None,
                listed_in=folder,
            )
        )
    if not cases:
        raise UserError(f"{path} holds no case.", hint=_FORM)
    return cases


def _records(path: Path, text: str) -> Iterable[_Fields]:
    if path.suffix.lower() in (".jsonl", ".ndjson", ".json") or text.lstrip().startswith("{"):
        return _json_records(path, text)
    if table := split_table(path, text, "input"):
        table.refuse_twice([fold(name) for name in table.header])
        return [
            (row.line, dict(zip_longest(table.header, row.cells, fillvalue="")))
            for row in table.rows
        ]
    lines = [(n, line) for n, line in enumerate(text.split("\n"), start=1) if line.strip()]
    if path.suffix.lower() == ".txt" and not any("\t" in line for _, line in lines):
        return [(number, {"input": line.strip()}) for number, line in lines]
    raise UserError(f"{path} has no `input` column.", hint=_FORM)


def _json_records(path: Path, text: str) -> Iterator[_Fields]:
    """One object a line, or spread over several, or a list of them."""
    # A number is kept as it was written: an answer of 1.50 is not looked for as 1.5.
    decoder = json.JSONDecoder(parse_float=str, parse_int=str)
    between = re.compile(r"[\s,\[\]]*")
    line, counted, position = 1, 0, 0
    while (gap := between.match(text, position)) and gap.end() < len(text):
        line += text.count("\n", counted, gap.end())
        counted = gap.end()
        try:
            record, position = decoder.raw_decode(text, gap.end())
        except (json.JSONDecodeError, RecursionError) as error:
            raise UserError(
                f"{path}, line {line}, is not JSON.", hint='Write {"input": "..."} on each line.'
            ) from error
        if not isinstance(record, dict):
            raise UserError(f"{path}, line {line}, is not a JSON object.", hint=_FORM)
        yield line, record


def _known_fields(path: Path, line: int, written: Mapping[str, object]) -> dict[str, str]:
    by_name = {fold(name): value for name, value in written.items()}
    others = [name for name in by_name if name not in FIELDS]
    fields = {}
    for name in FIELDS:
        # Left aside like any other column, a misspelt one would leave every trial unscored.
        if name not in by_name and (near := _misspelling(name, others)):
            raise UserError(f"{path} has {near!r} but no {name!r}.", hint=f"Rename it {name}.")
        value = by_name.get(name)
        if isinstance(value, dict | list):
            raise UserError(
                f"{path}, line {line}: {name} is not text.", hint="Write it as one JSON string."
            )
        text = "" if value is None else value if isinstance(value, str) else json.dumps(value)
        if "\0" in text or text != text.encode(errors="replace").decode():
            raise UserError(
                f"{path}, line {line}: {name} holds a character that is not text.",
                hint="Remove the \\u0000, or the half of a surrogate pair.",
            )
        fields[name] = text if text.strip() else ""
    return fields


def _misspelling(name: str, others: Sequence[str]) -> str | None:
    if name == "id":
        return None
    near = get_close_matches(name, others, n=1, cutoff=0.8)
    return next(iter(near or [other for other in others if other.startswith(name)]), None)


def _rubric(path: Path, line: int, written: str) -> Path:
    """Beside the file of cases, or else from the current folder."""
    given = Path(written).expanduser()
    for candidate in (path.parent / given, given):
        if candidate.is_file():
            return candidate.resolve()
    raise UserError(
        f"{path}, line {line}: no rubric file {written!r}.",
        hint=f"Name a TOML file, from the folder of {path.name}.",
    )


def _name_from(text: str) -> str:
    """It depends on the text alone, so that a case keeps its name when rows are moved or added."""
    words = "-".join(re.findall(r"\w+", fold(text[:200])))[:MOST_NAME_CHARS].rstrip("-")
    return f"{words}-{fingerprint(text)[:4]}".lstrip("-")


def _safe(name: str) -> str:
    safe = re.sub(r"[^\w+-]+", "_", name.strip()).lstrip("-")
    if len(safe) > MOST_NAME_CHARS or not safe or _RESERVED_ON_WINDOWS.fullmatch(safe):
        return _name_from(name)
    return safe
