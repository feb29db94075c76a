"""A table that answers SQL, whether it came from a file or lives in a database."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from agentlab.analyst.reading.notes import Notes
from agentlab.analyst.reading.sources.workspace import Workspace

SAMPLE_ROWS = 20_000
SCALE = 6
NARROW_DIGITS = 12
"""With `SCALE` decimals, what fits in 64 bits. Wider decimals are several times slower."""
WIDE_DIGITS = 18

Row = tuple[Any, ...]


def exact(value: Decimal | float) -> Decimal:
    """A figure from an engine, without the zeros of its scale."""
    return Decimal(f"{value:.{SCALE}f}".rstrip("0").rstrip(".")) + 0


@dataclass(kw_only=True)
class Table(ABC):
    name: str
    workspace: Workspace
    headers: list[str]
    rows: int
    """An estimate, to plan with."""
    relation: str = "sales"
    sample: str = "sample"
    """Up to `SAMPLE_ROWS` rows, in runs of neighbours. What they suggest is checked on all."""
    safe_casts: bool = False
    """Whether `decimal` gives NULL for a text that is no number, instead of failing."""
    in_file_order: str = ""
    """What a window needs to follow `file_row_rank`. A file's rows already come in order."""
    typed_numbers: frozenset[str] = frozenset()
    separator: str | None = None
    title: str = ""
    """What stood above the header."""
    notes: Notes = field(default_factory=Notes)

    @abstractmethod
    def fetch(self, query: str) -> list[Row]: ...

    @abstractmethod
    def store_groups(
        self, rows: str, parts: Sequence[Sequence[str]], aggregates: dict[str, str]
    ) -> None:
        """Groups the query `rows` by the keys of each part, into the workspace's table `cells`.

        Its columns are `part` (an index), every key (NULL outside its part), and the aggregates.
        """

    @abstractmethod
    def quote(self, header: str) -> str: ...

    @abstractmethod
    def text(self, header: str) -> str: ...

    @abstractmethod
    def matches(self, text: str, pattern: str) -> str:
        """A condition: the whole text fits the regular expression."""

    @abstractmethod
    def position(self, text: str, character: str) -> str: ...

    @abstractmethod
    def decimal(self, value: str, *, wide: bool = False) -> str: ...

    @abstractmethod
    def approximate(self, value: str) -> str: ...

    @abstractmethod
    def row_number(self, tie_breakers: Sequence[str]) -> str:
        """Each row's rank in the file. Rows that have no order are sorted by `tie_breakers`."""
