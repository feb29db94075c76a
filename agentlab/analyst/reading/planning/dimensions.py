"""Which columns are worth a breakdown."""

import re

from agentlab.analyst.reading.parsing import vocabulary as v
from agentlab.analyst.reading.parsing.personal import CONTACT_PATTERN
from agentlab.analyst.reading.parsing.roles import Role, is_document, is_identifier, is_time
from agentlab.analyst.reading.parsing.words import fold, words
from agentlab.analyst.reading.planning.columns import Column

MOST_DIMENSIONS = 16
_SHORT_TABLE_ROWS = 200
_MOST_PERIODS = 60
_WHERE_OR_WHAT = (v.PLACE, v.OFFER, v.PROSE)
_SUBJECTS = (*_WHERE_OR_WHAT, v.TRAIT, v.PERSON, v.CUSTOMER)
_TIME_OR_ORDER_NUMBER = re.compile(r"[0-9]{1,2}:[0-9:]+( ?[AaPp][Mm])?|#[0-9]+")


def choose_dimensions(columns: list[Column], *, dated: bool) -> list[Column]:
    """The most telling first. Columns that tie keep the order of the file."""
    found = [c for c in columns if c.values and _holds_labels(c, dated) and _groups_rows(c)]
    # Of a column that is blank throughout the sample, only the header speaks.
    unseen = [c for c in columns if c.may_be_filled and not c.values and c.role is Role.UNKNOWN]
    found = sorted(found, key=_dullness) + [c for c in unseen if _has_subject(c.name)]
    return found[:MOST_DIMENSIONS]


def _holds_labels(column: Column, dated: bool) -> bool:
    name = column.name
    if is_document(name) and column.share(re.compile("[0-9]").search) > 0.5:
        return False
    if column.share(lambda cell: re.search(CONTACT_PATTERN, cell.lower())) > 0.5:
        return False
    if column.share(_TIME_OR_ORDER_NUMBER.fullmatch) > 0.5:
        return False
    if is_time(name) and not _has_subject(name) and column.role in (Role.TIME, Role.IDENTIFIER):
        return not dated and column.distinct <= _MOST_PERIODS
    if column.holds_numbers:
        return _holds_codes(column)
    return not column.holds_dates


def _holds_codes(column: Column) -> bool:
    """A bare "Store" or "Client" holds codes, where "Store area" or "Clients" holds a figure."""
    name = column.name
    if column.share(re.compile(r"[0-9]+(\.0+)?").fullmatch) < 0.7:
        return False
    if _has_subject(name):
        return column.role is Role.IDENTIFIER or (
            column.role is Role.UNKNOWN and fold(name) in words(name)
        )
    return is_identifier(name) and name not in v.LINE and 2 * column.distinct < column.filled


def _groups_rows(column: Column) -> bool:
    """Labels that never come twice are a short table of totals, or identify each row."""
    subject = _has_subject(column.name)
    if column.distinct < column.filled * (1 if subject else 0.99):
        return True
    short = column.filled <= _SHORT_TABLE_ROWS
    return subject and short if is_identifier(column.name) else subject or short


def _has_subject(name: str) -> bool:
    return any(name in terms for terms in _SUBJECTS)


def _dullness(column: Column) -> tuple[bool, bool, int, bool]:
    name = column.name
    where_or_what = any(name in terms for terms in _WHERE_OR_WHAT) and name not in v.PERSON
    return (
        column.distinct < 2 or name in v.CURRENCY,
        not where_or_what,
        (column.distinct > 30) + (column.distinct > 500),
        is_identifier(name) or name in v.DETAIL,
    )
