"""The columns of labels: who bought, what was sold, and which are worth a breakdown."""

import re

from agentlab.data.cells import kind_of
from agentlab.data.parsing import vocabulary as v
from agentlab.data.parsing.roles import SUBJECTS, Figure, is_document, is_identifier, is_time
from agentlab.data.parsing.words import mentions, without
from agentlab.data.sources.table import RawColumn, RawTable

MOST_BREAKDOWNS = 16
_SHORT_TABLE_ROWS = 200
_MOST_PERIODS = 60
_TIME_OR_ORDER_NUMBER = re.compile(r"[0-9]{1,2}:[0-9:]+( ?[AaPp][Mm])?|#\S*[0-9]+")
_CONTACT = re.compile(
    r"(?i)\S@\S+\.[a-z]|https?://|^\+[0-9 ().-]{9,}$"
    r"|^[0-9]+\w*,? .*\b(rue|avenue|ave|boulevard|blvd|chemin|street|st|road|rd|lane)\b"
)
"""An e-mail or web address, a phone number or a street address."""
_NAMING = (v.IDENTIFIER, v.NAME, v.PROSE, v.QUALIFIER)


def choose_customer(table: RawTable) -> RawColumn | None:
    named = [
        column
        for column in _labels(table)
        if column.name in v.CUSTOMER
        if not without(column.name, v.CUSTOMER, v.ORDER, v.EMAIL, v.DISPLAY, *_NAMING)
    ]
    emails = [c for c in _labels(table) if not without(c.name, v.EMAIL, v.QUALIFIER)]
    return _most_readable(named or emails)


def choose_product(table: RawTable) -> RawColumn | None:
    named = [
        column
        for column in _labels(table)
        if not without(column.name, v.PRODUCT, v.SOLD, *_NAMING)
        if column.name in v.PRODUCT or v.PROSE.spell(column.name)
    ]
    return _most_readable(named) if any(c.name in v.PRODUCT for c in named) else None


def _labels(table: RawTable) -> list[RawColumn]:
    return [column for column in table.columns if column.filled and kind_of(column) == "text"]


def _most_readable(columns: list[RawColumn]) -> RawColumn | None:
    """A name rather than a code, if it tells nearly as many members apart."""
    fullest = max((column.filled for column in columns), default=0)
    columns = [column for column in columns if column.filled >= 0.9 * fullest]
    finest = max((column.distinct for column in columns), default=0)
    columns = [column for column in columns if column.distinct >= 0.95 * finest]
    return min(columns, key=lambda c: (is_identifier(c.name), c.name in v.EMAIL), default=None)


def choose_breakdowns(table: RawTable, *, dated: bool) -> list[RawColumn]:
    """The most telling first. Columns that tie keep the order of the file."""
    found = [c for c in _labels(table) if _describes_sales(c, dated) and _groups_rows(c)]
    return sorted(found, key=_dullness)[:MOST_BREAKDOWNS]


def _describes_sales(column: RawColumn, dated: bool) -> bool:
    name = column.name
    if mentions(name, v.CONTACT, v.FREE_TEXT) or column.share(_CONTACT.search) > 0.5:
        return False
    if is_document(name) and column.share(re.compile("[0-9]").search) > 0.5:
        return False
    if column.share(_TIME_OR_ORDER_NUMBER.fullmatch) > 0.5:
        return False
    if is_time(name) and not mentions(name, *SUBJECTS) and column.figure is not Figure.UNKNOWN:
        return not dated and column.distinct <= _MOST_PERIODS
    if column.holds_numbers and not mentions(name, *SUBJECTS):
        return name not in v.LINE and 2 * column.distinct < column.filled
    return True


def _groups_rows(column: RawColumn) -> bool:
    """Labels that never come twice are a short table of totals, or identify each row."""
    subject = mentions(column.name, *SUBJECTS)
    if column.distinct < column.filled * (1 if subject else 0.99):
        return True
    short = column.filled <= _SHORT_TABLE_ROWS
    return subject and short if is_identifier(column.name) else subject or short


def _dullness(column: RawColumn) -> tuple[bool, bool, int, bool]:
    name = column.name
    where_or_what = mentions(name, v.PLACE, v.PRODUCT, v.RANGE, v.PROSE) and name not in v.PERSON
    return (
        column.distinct < 2 or name in v.CURRENCY or 2 * column.filled < len(column.cells),
        not where_or_what or (name in v.STATUS and name not in v.PLACE),
        (column.distinct > 30) + (column.distinct > 500),
        is_identifier(name) or name in v.DETAIL,
    )
