"""Which columns are worth a breakdown, and which of those may name a person."""

import re
from collections.abc import Collection

from agentlab.analyst.reading import vocabulary as v
from agentlab.analyst.reading.columns import Column
from agentlab.analyst.reading.roles import Role, is_document, is_identifier, is_time
from agentlab.analyst.reading.words import fold, words

MOST_DIMENSIONS = 16
CONTACT_PATTERN = (
    r"[^ @]@[^ @]+[.][a-z]|https?://|^[+][0-9][0-9 ().-]{7,}$|(^|[^0-9a-z-])0[0-9]([ .-]?[0-9]{2}){4}$"
    r"|[(]?[0-9]{3}[)]?[ .-][0-9]{3}[ .-][0-9]{4}|[0-9][a-z]*,? (rue|avenue|av|bd|boulevard|chemin"
    r"|impasse|all[eé]e|place|quai|route)[ .]|[0-9] [a-z0-9 .]+ (street|st|avenue|ave|road|rd|lane|ln"
    r"|drive|blvd|way|court)([ .,]|$)"
)
"""An e-mail or web address, a phone number or a street address, in lower case."""
_CODE = re.compile(r"[A-Za-z]{0,6}[ _#-]?[0-9]{1,5}(\.0)?|(?i:[a-z]|yes|no|oui|non|true|false)")
_LONGEST_LABEL_WORDS = 12
_SUBJECTS = (v.PLACE, v.OFFER, v.PROSE, v.TRAIT, v.PERSON, v.CUSTOMER)


def choose_dimensions(columns: list[Column], *, dated: bool) -> list[Column]:
    """The most telling first."""
    found = [column for column in columns if _is_dimension(column, dated)]
    return sorted(found, key=_dullness)[:MOST_DIMENSIONS]


def is_personal(header: str, labels: Collection[str]) -> bool:
    """Personal unless both the header and the labels show otherwise."""
    if header in v.PERSON or header in v.PROSE:
        return True
    if header in v.CUSTOMER and (header not in v.CUSTOMER_TRAIT or header in v.NAME):
        return True
    if any(len(label.split()) > _LONGEST_LABEL_WORDS for label in labels):
        return True
    if sum(map(_is_name, labels)) > 0.25 * len(labels) and not is_time(header):
        return True
    harmless = any(header in terms for terms in (v.PLACE, v.OFFER, v.TRAIT)) or is_time(header)
    return not harmless and not (len(labels) <= 50 and all(map(_CODE.fullmatch, labels)))


def _is_name(label: str) -> bool:
    parts = re.findall(r"[^\W\d_]+", fold(label))
    if not 0 < len(parts) < 5 or parts[0] in ("saint", "st", "sainte", "san") or parts == ["m"]:
        return False
    return parts[0] in v.GIVEN_NAMES or (len(parts[-1]) > 2 and parts[-1] in v.GIVEN_NAMES)


def _is_dimension(column: Column, dated: bool) -> bool:
    name = column.name
    if not column.values or (
        is_document(name) and column.share(lambda c: re.search("[0-9]", c)) > 0.5
    ):
        return False
    if column.share(lambda cell: re.search(CONTACT_PATTERN, cell.lower())) > 0.3:
        return False
    if (
        column.share(lambda cell: re.fullmatch(r"[0-9]{1,2}:[0-9:]+( ?[AaPp][Mm])?|#[0-9]+", cell))
        > 0.5
    ):
        return False
    subject = _subject(name) < len(_SUBJECTS)
    if is_time(name) and not subject and column.role in (Role.TIME, Role.IDENTIFIER):
        return not dated and column.distinct <= 60
    if column.holds_numbers:
        coded = column.role is Role.IDENTIFIER or (column.role is Role.UNKNOWN and _is_noun(name))
        whole = column.share(lambda cell: re.fullmatch(r"[0-9]+(\.0+)?", cell)) > 0.7
        if not (coded and whole) or not (subject or column.distinct < column.filled / 2):
            return False
    elif column.holds_dates:
        return False
    if name in v.LINE and is_identifier(name) and not subject:
        return False
    if column.distinct < column.filled * (1 if subject else 0.99):
        return True
    # No label comes twice: a short table of totals, or one identifier per row.
    return (
        (subject or column.filled <= 200)
        if not is_identifier(name)
        else subject and column.filled <= 200
    )


def _subject(name: str) -> int:
    """Its rank in `_SUBJECTS`. "Customer country" is a place, and "Store manager" a person."""
    if name in v.PERSON:
        return _SUBJECTS.index(v.PERSON)
    return next((i for i, terms in enumerate(_SUBJECTS) if name in terms), len(_SUBJECTS))


def _is_noun(name: str) -> bool:
    """A bare "Store" or "Client" holds codes, where "Store area" holds a figure."""
    return len(words(name)) == 1 and _subject(name) < len(_SUBJECTS)


def _dullness(column: Column) -> tuple[bool, bool, int, bool]:
    """Columns that tie keep the order of the file."""
    name = column.name
    where_or_what = _subject(name) <= _SUBJECTS.index(v.PROSE)
    return (
        column.distinct < 2 or name in v.CURRENCY,
        not where_or_what,
        (column.distinct > 30) + (column.distinct > 500),
        is_identifier(name),
    )
