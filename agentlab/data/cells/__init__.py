"""Text into numbers and dates, in SQL. A format is read off the cells, or else asked for."""

import re

from agentlab.data.cells.date_columns import DateColumn
from agentlab.data.cells.date_order import settle_order
from agentlab.data.cells.date_sql import date_of_parts_sql, date_sql, strptime_formats
from agentlab.data.cells.decimal_marks import (
    likely_mark,
    require_mark,
    require_one_basis,
    require_readable,
)
from agentlab.data.dataset import Grain, Kind
from agentlab.data.options import DECIMAL_MARKS
from agentlab.data.parsing import vocabulary as v
from agentlab.data.parsing.number_sql import number_sql
from agentlab.data.parsing.roles import SUBJECTS, Figure, is_document
from agentlab.data.parsing.vocabulary import PLACEHOLDERS
from agentlab.data.parsing.words import mentions, words
from agentlab.data.recipe import quoted
from agentlab.data.sources.table import RawColumn, RawTable
from agentlab.errors import UserError
from agentlab.figures.text import fold

__all__ = ["PLACEHOLDERS", "Cells", "kind_of"]


def kind_of(column: RawColumn) -> Kind:
    if column.holds_dates:
        return "date"
    return "number" if column.holds_numbers and not _holds_codes(column) else "text"


def _holds_codes(column: RawColumn) -> bool:
    """A bare "Store" or "Client" holds codes, where "Store area" or "Clients" holds a figure."""
    name = column.name
    if column.share(re.compile(r"[0-9]+([.,]0+)?").fullmatch) < 0.7:
        return False
    if column.figure in (Figure.IDENTIFIER, Figure.TIME):
        return name not in v.MULTIPLIER or name in v.IDENTIFIER
    if column.figure is not Figure.UNKNOWN:
        return False
    is_bare_subject = mentions(name, *SUBJECTS) and fold(name) in words(name)
    padded = column.share(re.compile("0[0-9]").match) > 0
    return is_bare_subject or padded or is_document(name) or name in v.CONTACT


class Cells:
    """`strict` is for a column that the figures depend on: there, a doubt is raised."""

    def __init__(
        self, table: RawTable, *, decimal: str | None = None, date_order: str | None = None
    ) -> None:
        self._table = table
        self._given_mark = DECIMAL_MARKS[decimal] if decimal else None
        self._given_order = date_order
        self.decimal = decimal
        """As given, or as settled for a column whose own cells did not tell."""
        self.date_order = date_order

    def kind(self, header: str) -> Kind:
        return kind_of(self._table.column(header))

    def mark(self, header: str, *, strict: bool = True) -> str:
        column = self._table.column(header)
        if not strict:
            return likely_mark(column, self._table, self._given_mark) or "."
        mark = require_mark(column, self._table, self._given_mark)
        if column.notation.doubt and header not in self._table.typed_numbers:
            self.decimal = self.decimal or ("point" if mark == "." else "comma")
        return mark

    def number(self, header: str, *, strict: bool = True) -> str:
        column, cell = self._table.column(header), quoted(header)
        if strict:
            require_readable(column, self._table)
            require_one_basis(column, self._table)
        value = number_sql(cell, column.notation, self.mark(header, strict=strict))
        has_digits = f"regexp_matches({cell}, '[0-9]')"
        surprise = f"{value} IS NULL AND {has_digits}"
        if self._table.is_proven(surprise):
            return value
        tripwire = self._table.tripwire(surprise, f"translate({cell}, '12345678', '99999999')")
        return f"coalesce({value}, CASE WHEN {has_digits} THEN {tripwire} END)"

    def date(self, header: str, *, strict: bool = True) -> str:
        return date_sql(*self._dates(header, strict), with_time_column=strict)

    def date_of(self, year: str, month: str, day: str | None = None) -> str:
        """From columns of years, of months (by number or by name) and of days."""
        return date_of_parts_sql(self._table, year, month, day)

    def date_format(self, header: str) -> str | None:
        """The one `strptime` pattern that reads the column, for an engine other than DuckDB."""
        formats = strptime_formats(*self._dates(header, strict=True))
        return formats[0] if len(formats) == 1 else None

    def grain(self, header: str) -> Grain:
        dates, order = self._dates(header, strict=False)
        return dates.grain(order)

    def _dates(self, header: str, strict: bool) -> tuple[DateColumn, str]:
        dates = DateColumn(self._table.column(header), self._table)
        if strict and dates.column.filled and not dates.readable_share:
            raise UserError(
                f"{self._table.name}: column {header!r} holds no dates.",
                hint="Name the column of dates with --date-column.",
            )
        try:
            order = settle_order(dates, self._given_order if strict else self.date_order)
        except UserError:
            if strict:
                raise
            return dates, max(("dmy", "mdy"), key=lambda order: len(dates.read(order)))
        if strict and order:
            self.date_order = order
        return dates, order or "dmy"
