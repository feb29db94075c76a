"""A table of text, with a sample to guess on and tripwires for what the sample did not show."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from agentlab.data.dataset import Note
from agentlab.data.parsing.dates import YEARS, possible_date
from agentlab.data.parsing.numbers import Notation, estimate, shape_of, spelling_of
from agentlab.data.parsing.roles import SPAN, Figure, figure_of, is_time
from agentlab.data.parsing.vocabulary import PLACEHOLDERS
from agentlab.data.questions import listed
from agentlab.data.sources.workspace import Workspace
from agentlab.errors import UserError
from agentlab.figures.text import fold

SAMPLE_ROWS = 10_000
SAMPLE_RUNS = 40
"""A sample is runs of neighbours, so that the lines of an order stay together."""
SHEET = "sheet"
"""The column added to a workbook's rows, to say which sheet each came from."""
_MOST_LOOKED_AT = 200
_WHOLE = re.compile(r"([0-9]{1,18})(?:\.0)?")
_WEEKS = 53
_SERIAL_NUMBERS = 10
_MOST_WITNESSES = 2_000
_PLACEHOLDERS = frozenset(PLACEHOLDERS)

Cells = Sequence[str | None]


class RawColumn:
    """What a sample shows of one column."""

    def __init__(self, name: str, cells: Cells) -> None:
        self.name = name
        self.cells = cells
        self._estimates: dict[str, list[float | None]] = {}

    @cached_property
    def counts(self) -> Counter[str]:
        """Of each cell as written, but for blanks and placeholders."""
        return Counter(
            {
                cell: count
                for cell, count in Counter(self.cells).items()
                if cell and cell.strip().lower() not in _PLACEHOLDERS
            }
        )

    @cached_property
    def figure(self) -> Figure:
        """By the header, unless the cells show "Sale" to be a number, or "Sales month" a month."""
        figure = figure_of(self.name)
        if figure is not Figure.REVENUE or SPAN in self.name or self.share(_WHOLE.fullmatch) < 1:
            return figure
        values = sorted(int(found[1]) for found in map(_WHOLE.search, self.counts) if found)
        low, high = values[0], values[-1]
        if is_time(self.name) and (high <= _WEEKS or (low in YEARS and high in YEARS)):
            return Figure.TIME
        consecutive = high - low < len(values) > _SERIAL_NUMBERS
        return Figure.IDENTIFIER if consecutive and self.distinct == self.filled else figure

    @cached_property
    def filled(self) -> int:
        return self.counts.total()

    @property
    def distinct(self) -> int:
        return len(self.counts)

    def share(self, test: Callable[[str], object]) -> float:
        """Of the filled cells, judged on values spread through the column."""
        values = list(self.counts.items())[:: self.distinct // _MOST_LOOKED_AT + 1]
        passing = sum(count for value, count in values if test(value.strip()))
        return passing / max(1, sum(count for _, count in values))

    @cached_property
    def holds_numbers(self) -> bool:
        return self.share(spelling_of) >= 0.5

    @cached_property
    def holds_dates(self) -> bool:
        """Bare numbers, such as 45700, are dates only under a header that says so."""
        if self.holds_numbers and (not is_time(self.name) or self.figure in MONEY):
            return False
        if not is_time(self.name) and self.share(re.compile(r"[0-9]{4}|[/a-zA-Z]").search) < 0.5:
            return False
        return self.share(possible_date) > 0.5

    @cached_property
    def notation(self) -> Notation:
        return Notation.of({shape_of(cell): cell for cell in set(self.cells) if cell}.values())

    def estimates(self, mark: str) -> list[float | None]:
        """Each cell's number, row by row."""
        if mark not in self._estimates:
            values = {cell: estimate(cell, mark) for cell in self.counts}
            self._estimates[mark] = [values.get(cell or "") for cell in self.cells]
        return self._estimates[mark]


MONEY = (Figure.REVENUE, Figure.AMOUNT, Figure.PRICE)


@dataclass(kw_only=True, eq=False)
class RawTable:
    name: str
    headers: list[str]
    sample: list[Cells]
    complete: bool
    """Whether the sample is every row."""
    workspace: Workspace | None = None
    """None for a table that stays in a database."""
    relation: str = ""
    """A view in the workspace: every column is text, and a blank is NULL."""
    optional: bool = False
    """A sheet beside the sales, to be joined if its keys fit and ignored otherwise."""
    separator: str | None = None
    title: str = ""
    """What stood above the header, and any row of units below it."""
    footer: list[tuple[str, str]] = field(default_factory=list)
    """The label and the figure of each total that the file states."""
    typed_numbers: frozenset[str] = frozenset()
    """Columns that were numbers at the source, so that their point is a decimal mark."""
    unpivoted: str | None = None
    """The column made of the periods' cells, when their headers named no figure."""
    notes: list[Note] = field(default_factory=list)
    warnings: list[Note] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._unguarded = self.relation
        self._watched: dict[str, str] = {}
        self._guards: list[str] = []
        self._proven: set[str] = set()
        if self.workspace:
            self.relation = self.workspace.new_name("guarded")
            self._define()

    @cached_property
    def columns(self) -> list[RawColumn]:
        cells = list(zip(*self.sample, strict=True)) or [()] * len(self.headers)
        return [RawColumn(*pair) for pair in zip(self.headers, cells, strict=True)]

    def find(self, name: str) -> RawColumn | None:
        """By its header, whatever the case, accents and punctuation."""
        for key in (str, fold, lambda text: re.sub(r"[\W_]", "", fold(text))):
            for column in self.columns:
                if key(column.name) == key(name):
                    return column
        return None

    def column(self, name: str) -> RawColumn:
        if (column := self.find(name)) is None:
            raise UserError(
                f"{self.name} has no column {name!r}.", hint=f"Choose among {listed(self.headers)}."
            )
        return column

    def is_proven(self, surprise: str) -> bool:
        """Whether the sample shows every kind of row that meets this condition."""
        return self.complete or not self.workspace or surprise in self._proven

    def tripwire(self, surprise: str, kind: str) -> str:
        """SQL to evaluate on a row that meets `surprise`. It is NULL once such rows are known.

        Until then it stops the query, and one row of each `kind` joins the sample.
        """
        if self.is_proven(surprise) or not self.workspace:
            return "NULL"
        self._watched[surprise] = kind
        return self.workspace.tripwire(self.relation, self._learn)

    def watch_for(self, surprise: str, kind: str) -> None:
        """Sets a tripwire on the table itself."""
        if not self.is_proven(surprise):
            self._guards.append(f"WHEN {surprise} THEN {self.tripwire(surprise, kind)}")
            self._define()

    def distinct(self, expression: str) -> list[str]:
        """Over all the rows."""
        assert self.workspace
        query = f"SELECT DISTINCT {expression} AS value FROM {self._unguarded}"
        return [value for (value,) in self.workspace.fetch(query) if value]

    def _define(self) -> None:
        assert self.workspace
        guard = f" WHERE CASE {' '.join(self._guards)} ELSE true END" if self._guards else ""
        self.workspace.fetch(
            f"CREATE OR REPLACE VIEW {self.relation} AS FROM {self._unguarded}{guard}"
        )

    def _learn(self) -> None:
        assert self.workspace
        kinds = (
            f"CASE WHEN {surprise} THEN {kind} END" for surprise, kind in self._watched.items()
        )
        self.sample += self.workspace.fetch(
            f"SELECT DISTINCT ON ({', '.join(kinds)}) * FROM {self._unguarded}"
            f" WHERE {' OR '.join(f'({surprise})' for surprise in self._watched)}"
            f" LIMIT {_MOST_WITNESSES}"
        )
        self._proven.update(self._watched)
        self._watched, self._guards = {}, []
        self.__dict__.pop("columns", None)
        self._define()


def sample_of(workspace: Workspace, relation: str, rows: int) -> list[Cells]:
    """Runs from end to end of a view that has about so many rows, or all of them."""
    if rows <= SAMPLE_ROWS:
        return list(workspace.fetch(f"FROM {relation}"))
    length = SAMPLE_ROWS // SAMPLE_RUNS
    return list(
        workspace.fetch(
            f"FROM {relation} QUALIFY (row_number() OVER () - 1) % {rows // SAMPLE_RUNS} < {length}"
            f" OR row_number() OVER () > {rows - length}"
        )
    )


def resampled(table: RawTable, view: str, headers: list[str]) -> RawTable:
    """The table as a view reshapes it."""
    workspace = table.workspace
    assert workspace
    [(rows,)] = workspace.proving(lambda: workspace.fetch(f"SELECT count(*) FROM {view}"))
    sample = sample_of(workspace, view, rows)
    return replace(
        table, headers=headers, sample=sample, complete=rows <= SAMPLE_ROWS, relation=view
    )
