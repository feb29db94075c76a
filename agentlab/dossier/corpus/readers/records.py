"""CSV and JSON."""

import csv
import io
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from agentlab.dossier.corpus.blocks import Document, Unreadable
from agentlab.dossier.corpus.draft import Draft
from agentlab.dossier.corpus.readers.plain import source_text
from agentlab.dossier.corpus.tables import MAX_COLUMNS, Row

_SAMPLE_LINES = 20
_SAMPLE_CHARS = 100_000


def read_csv(path: Path) -> Document:
    text = source_text(path)
    draft = Draft()
    try:
        draft.table(_csv_rows(text, _separator(text)))
    except csv.Error as error:
        raise Unreadable("damaged CSV") from error
    return Document(draft.blocks, "line")


def _separator(text: str) -> str:
    """The one that parts most lines. A comma comes last, since it also marks decimals."""
    lines = text[:_SAMPLE_CHARS].splitlines()[:_SAMPLE_LINES]

    def lines_parted(separator: str) -> int:
        return sum(len(cells) > 1 for cells in csv.reader(lines, delimiter=separator))

    return max("\t;|,", key=lines_parted)


def _csv_rows(text: str, separator: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=separator)
    line = 1
    for cells in reader:
        if len(cells) > MAX_COLUMNS:
            raise Unreadable(f"more than {MAX_COLUMNS:,} columns")
        yield Row(line, cells)
        line = reader.line_num + 1


def read_json(path: Path) -> Document:
    source = _Json(source_text(path))
    lines = source.text.split("\n") if path.suffix.lower() == ".jsonl" else [source.text]
    try:
        # Numbers keep the digits that they were written with.
        values = [
            json.loads(line, parse_float=str, parse_int=str) for line in lines if line.strip()
        ]
        source.write(values[0] if len(values) == 1 else values, ())
    except (ValueError, RecursionError) as error:
        raise Unreadable("damaged JSON") from error
    return Document(source.draft.blocks, "line", path.name)


class _Json:
    """A list of flat objects is a table. Any other value is a line that starts with its keys."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.draft = Draft()
        self._line, self._offset = 1, 0

    def write(self, value: Any, keys: tuple[str, ...], name: str = "") -> None:
        if isinstance(value, dict):
            # What an object is called goes with each of its values.
            names = (value.get(key) for key in ("name", "title", "nom"))
            called = next((found for found in names if isinstance(found, str)), "")
            for key, inner in value.items():
                self._find(key)
                self.write(inner, (*keys, key), " ".join(filter(None, (name, called))))
        elif _is_flat(value):
            label = ".".join(keys) + (f" ({name})" if name and name != value else "")
            if text := _flat_text(value):
                self.draft.paragraph(f"{label}: {text}" if label else text, self._line)
        elif _is_table(value):
            self._table(value, ".".join(keys) + (f" ({name})" if name else ""))
        else:
            for inner in value:
                self.write(inner, keys, name)

    def _table(self, records: list[dict[str, Any]], caption: str) -> None:
        columns = list(dict.fromkeys(key for record in records for key in record))
        self.draft.end_section(1)
        self.draft.paragraph(caption, self._line, 1)
        rows = [Row(self._line, columns)]
        for record in records:
            first, *_ = [self._find(key) for key in record]
            rows.append(Row(first, [_flat_text(record.get(column)) for column in columns]))
        self.draft.table(rows, header_rows=1)
        self.draft.end_section(1)

    def _find(self, key: str) -> int:
        """The parser gives no lines, so keys are looked up in the order in which they come."""
        spelling = json.dumps(key, ensure_ascii=False)
        found = self.text.find(spelling, self._offset, self._offset + _SAMPLE_CHARS)
        if found >= 0:
            self._line += self.text.count("\n", self._offset, found)
            self._offset = found + len(spelling)
        return self._line


def _is_flat(value: Any) -> bool:
    if isinstance(value, list):
        return not any(isinstance(inner, dict | list) for inner in value)
    return not isinstance(value, dict)


def _is_table(values: list[Any]) -> bool:
    if not all(isinstance(v, dict) and v and all(map(_is_flat, v.values())) for v in values):
        return False
    return 1 < len({key for value in values for key in value}) <= 4 * min(map(len, values))


def _flat_text(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_flat_text, value))
    if isinstance(value, bool):
        return json.dumps(value)
    # An escape may spell half a character, which could not be stored.
    return " ".join(str(value or "").encode(errors="replace").decode().split())
