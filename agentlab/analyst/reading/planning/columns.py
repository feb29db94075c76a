"""What each column looks like, judged on the sample."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

from agentlab.analyst.reading.notes import listed
from agentlab.analyst.reading.parsing import vocabulary
from agentlab.analyst.reading.parsing.dates import possible_date
from agentlab.analyst.reading.parsing.numbers import Notation, spelling_of
from agentlab.analyst.reading.parsing.roles import Role, is_time, is_total, role_of
from agentlab.analyst.reading.parsing.words import fold, words
from agentlab.analyst.reading.planning.number_sql import is_wide, number_sql
from agentlab.analyst.reading.sources.table import SAMPLE_ROWS, Table
from agentlab.errors import UserError

_COMMONEST = 300
_JUDGED = 100
_MOST_SHAPES = 2_000
_CALENDAR_NUMBER = re.compile(r"[0-5]?[0-9]|(19|20)[0-9]{2}([01][0-9])?|.*[^0-9.,\s€$£].*")


@dataclass(eq=False)
class Column:
    name: str
    table: Table = field(repr=False)
    counts: dict[str, int]
    """The commonest cells, with how often each occurs."""
    distinct: int
    filled: int

    @cached_property
    def role(self) -> Role:
        """The cells tell "Sales year" from "CA du mois"."""
        role = role_of(self.name)
        if role is Role.REVENUE and is_time(self.name):
            dated = "date" in words(self.name) or all(map(_CALENDAR_NUMBER.fullmatch, self.values))
            return Role.TIME if dated else role
        return role

    @cached_property
    def values(self) -> list[str]:
        """The commonest cells that say something."""
        cells = (cell.strip() for cell in self.counts)
        return [cell for cell in cells if cell.lower() not in vocabulary.PLACEHOLDERS]

    @property
    def may_be_filled(self) -> bool:
        return bool(self.values) or (self.table.rows > SAMPLE_ROWS and not _is_private(self.name))

    def share(self, test: Callable[[str], object]) -> float:
        """Of the rows behind the commonest values."""
        judged = set(self.values[:_JUDGED])
        rows = {c: n for c, n in self.counts.items() if c.strip() in judged and not is_total(c)}
        return sum(n for cell, n in rows.items() if test(cell.strip())) / max(1, sum(rows.values()))

    @cached_property
    def holds_numbers(self) -> bool:
        needed = 0.3 if self.role in (Role.REVENUE, Role.AMOUNT) else 0.7
        return self.share(spelling_of) >= needed

    @cached_property
    def holds_dates(self) -> bool:
        return self.share(possible_date) >= 0.6

    @cached_property
    def notation(self) -> Notation:
        complete = self.distinct == len(self.counts)
        return Notation.of(self.counts if complete else self._shapes(self.table.sample))

    @property
    def typed(self) -> bool:
        return self.name in self.table.typed_numbers

    @property
    def text(self) -> str:
        return self.table.text(self.name)

    @property
    def number(self) -> str:
        if self.typed:
            return self.table.decimal(self.table.quote(self.name), wide=is_wide(self.notation))
        number = number_sql(self.text, self.notation, self.table)
        if self.notation.whole and self.role is not Role.QUANTITY:
            # Among whole amounts, a stray "1.250" is left unread until its mark is settled.
            return f"CASE WHEN {self.text} NOT LIKE '%.___%' THEN {number} END"
        return number

    def _shapes(self, relation: str, where: str = "1 = 1") -> list[str]:
        """One cell for each way of writing a number: 12.50 stands for 37.25 too."""
        shape = "cell"
        for digit in "12345678":
            shape = f"replace({shape}, '{digit}', '9')"
        cells = f"SELECT DISTINCT {self.text} AS cell FROM {relation} WHERE {where}"
        query = (
            f"SELECT min(cell) FROM ({cells}) c WHERE cell IS NOT NULL"
            f" GROUP BY {shape} ORDER BY 1 LIMIT {_MOST_SHAPES}"
        )
        return [cell for (cell,) in self.table.fetch(query)]

    def learn_from_all_rows(self, *, unread_only: bool) -> bool:
        """Whether the rest of the table writes numbers in a way that the sample did not show."""
        where = f"{self.number} IS NULL" if unread_only else "1 = 1"
        before, found = self.number, Notation.of(self._shapes(self.table.relation, where))
        self.notation = replace(self.notation, spellings=self.notation.spellings + found.spellings)
        return self.number != before


def profile(table: Table) -> list[Column]:
    """Contact details and comments are never looked at."""
    return [_column(table, header) for header in table.headers]


def numeric(columns: list[Column]) -> list[Column]:
    return [column for column in columns if column.holds_numbers]


def having(columns: list[Column], *roles: Role) -> list[Column]:
    return [column for column in columns if column.role in roles]


def find_column(columns: list[Column], name: str) -> Column | None:
    for normal in (str, fold, words):
        if same := [column for column in columns if normal(column.name) == normal(name)]:
            return same[0]
    return None


def named_column(columns: list[Column], name: str, flag: str) -> Column:
    if column := find_column(columns, name):
        return column
    raise UserError(
        f"{columns[0].table.name} has no column {name!r}.",
        hint=f"Pass {flag} with one of {listed(column.name for column in columns)}.",
    )


def _is_private(header: str) -> bool:
    named = header in vocabulary.CONTACT or header in vocabulary.FREE_TEXT
    return named and role_of(header) not in (Role.REVENUE, Role.AMOUNT, Role.QUANTITY)


def _column(table: Table, header: str) -> Column:
    if _is_private(header):
        return Column(header, table, {}, 0, 0)
    cell = table.text(header)
    found = table.fetch(
        f"SELECT cell, n, count(*) OVER (), sum(n) OVER () FROM (SELECT {cell} AS cell,"
        f" count(*) AS n FROM {table.sample} WHERE {cell} <> '' GROUP BY 1) c"
        f" ORDER BY n DESC, cell LIMIT {_COMMONEST}"
    )
    distinct, filled = found[0][2:] if found else (0, 0)
    return Column(header, table, {row[0]: row[1] for row in found}, distinct, int(filled))
