"""Files with the same columns are one table, whatever the order or spelling of their headers."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath

from agentlab.data.execution.fitting import header_key
from agentlab.data.execution.plan import FILE
from agentlab.data.parsing import vocabulary as v
from agentlab.data.parsing.roles import is_identifier
from agentlab.data.parsing.words import mentions
from agentlab.data.recipe import literal, quoted
from agentlab.data.sources.table import MONEY, SAMPLE_ROWS, Cells, RawTable
from agentlab.data.sources.workspace import Workspace

_LEAST_COLUMNS_IN_COMMON = 0.7
"""Of those in either file: a system adds a column now and then."""
_LEAST_SAMPLE_ROWS_PER_FILE = 200


@dataclass(frozen=True)
class Stack:
    table: RawTable
    parts: Sequence[RawTable]
    files: Sequence[str]
    """The label of each part in the column `FILE`."""
    lacking: dict[str, str] = field(default_factory=dict)
    """For each column that some file lacks, that file."""

    @property
    def stem(self) -> str:
        """What a recipe calls this table: its first file's name, or its sheet's."""
        name = self.parts[0].name
        return name if self.table.optional else PurePath(name.removesuffix(".gz")).stem


def stack_alike(tables: Sequence[RawTable], workspace: Workspace) -> list[Stack]:
    groups: list[list[RawTable]] = []
    for table in tables:
        group = next((group for group in groups if _are_alike(group[0], table)), None)
        if group is None:
            groups.append([table])
        else:
            group.append(table)
    return [_stacked(group, workspace) for group in groups]


def _keyed(table: RawTable) -> dict[str, int]:
    """The position of each header, under a key that is unique in its table."""
    positions: dict[str, int] = {}
    for position, header in enumerate(table.headers):
        key = header_key(header)
        while key in positions:
            key += "'"
        positions[key] = position
    return positions


def _are_alike(first: RawTable, second: RawTable) -> bool:
    ours, theirs = _keyed(first).keys(), _keyed(second).keys()
    if len(ours & theirs) < _LEAST_COLUMNS_IN_COMMON * len(ours | theirs):
        return False
    # Customers and suppliers have the same columns, but each its own key.
    if _has_own_key(first, theirs) and _has_own_key(second, ours):
        return False
    return (first.optional, is_beside_sales(first)) == (second.optional, is_beside_sales(second))


def _has_own_key(table: RawTable, others: Collection[str]) -> bool:
    return is_identifier(table.headers[0]) and header_key(table.headers[0]) not in others


def is_beside_sales(table: RawTable) -> bool:
    """By its name: a budget, purchases, or returns that no minus sign would take off."""
    name = PurePath(table.name).stem
    if name in v.REVENUE:
        return False
    if name in v.REFUND:
        amounts = (column for column in table.columns if column.figure in MONEY)
        return not any("-" in cell or "(" in cell for column in amounts for cell in column.counts)
    return mentions(name, v.PLANNED, v.EXPENSE, v.PURCHASE, v.COST)


def _labels(parts: Sequence[RawTable]) -> list[str]:
    labels: dict[str, str] = {}
    for number, part in enumerate(parts, 1):
        label = " ".join(part.name.split())
        if label.lower() in labels:
            label = f"{label} ({number})"
        labels[label.lower()] = label
    return list(labels.values())


def _stacked(parts: Sequence[RawTable], workspace: Workspace) -> Stack:
    files = _labels(parts)
    if len(parts) == 1:
        return Stack(parts[0], parts, files)
    headers: dict[str, str] = {}
    for part in parts:
        for key, position in _keyed(part).items():
            headers.setdefault(key, part.headers[position])
    headers.pop(header_key(FILE), None)

    selects = []
    lacking: dict[str, str] = {}
    sample: list[Cells] = []
    kept_rows = max(2 * SAMPLE_ROWS // len(parts), _LEAST_SAMPLE_ROWS_PER_FILE)
    for part, file in zip(parts, files, strict=True):
        keyed = _keyed(part)
        positions = [keyed.get(key) for key in headers]
        cells = []
        for header, place in zip(headers.values(), positions, strict=True):
            cell = "NULL::VARCHAR" if place is None else quoted(part.headers[place])
            cells.append(f"{cell} AS {quoted(header)}")
            if place is None:
                lacking.setdefault(header, file)
        cells.append(f"{literal(file)} AS {quoted(FILE)}")
        selects.append(f"SELECT {', '.join(cells)} FROM {part.relation}")
        sample += [
            (*(None if place is None else row[place] for place in positions), file)
            for row in _runs(part.sample, kept_rows)
        ]

    relation = workspace.new_name("stacked")
    workspace.fetch(f"CREATE VIEW {relation} AS {_union(selects)}")
    typed_numbers = [{header_key(header) for header in part.typed_numbers} for part in parts]
    table = RawTable(
        name=f"{files[0]} + {len(files) - 1}" if len(files) > 3 else ", ".join(files),
        headers=[*headers.values(), FILE],
        sample=sample,
        complete=all(part.complete and len(part.sample) <= kept_rows for part in parts),
        workspace=workspace,
        relation=relation,
        optional=parts[0].optional,
        separator=parts[0].separator,
        title=parts[0].title,
        typed_numbers=frozenset(
            header for key, header in headers.items() if all(key in keys for keys in typed_numbers)
        ),
    )
    return Stack(table, parts, files, lacking)


def _runs(rows: Sequence[Cells], wanted: int, length: int = 50) -> Sequence[Cells]:
    """Neighbours stay together, so that an order keeps its lines."""
    every = -(-len(rows) // wanted)
    return [row for index, row in enumerate(rows) if index // length % every == 0]


def _union(selects: Sequence[str]) -> str:
    """As a balanced tree, since a chain of a thousand files is deeper than DuckDB allows."""
    if len(selects) == 1:
        return selects[0]
    half = len(selects) // 2
    return f"({_union(selects[:half])}) UNION ALL ({_union(selects[half:])})"
