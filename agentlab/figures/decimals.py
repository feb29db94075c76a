"""Digits with their group and decimal marks, such as `1 234,5` or `12,34,567.80`."""

import re
from decimal import Decimal

GROUP_SPACES = " \t\u00a0\u202f\u2009'’"
"""What may separate thousands, besides the point or comma that is not the decimal mark."""


def digits_pattern(decimal_mark: str) -> str:
    """A regular expression, valid in SQL engines too, for digits with this decimal mark."""
    group = f"[{GROUP_SPACES}{',' if decimal_mark == '.' else '.'}]"
    in_thousands = f"[1-9][0-9]{{0,2}}(?:{group}[0-9]{{3}})+"
    in_lakhs = f"[1-9][0-9]?(?:{group}[0-9]{{2}})+{group}[0-9]{{3}}"
    fraction = f"[{decimal_mark}][0-9]+"
    return f"(?:(?:{in_thousands}|{in_lakhs}|[0-9]+)(?:{fraction})?|{fraction})"


_PATTERNS = {mark: re.compile(digits_pattern(mark)) for mark in ".,"}


def decimal_marks_of(digits: str) -> str:
    """The decimal marks under which these digits are a number: both, for `1,234` or `12`."""
    return "".join(mark for mark, pattern in _PATTERNS.items() if pattern.fullmatch(digits))


def parse_decimal(digits: str, decimal_mark: str) -> Decimal | None:
    """The value of unsigned digits, with the precision written. None if they are no number."""
    if not _PATTERNS[decimal_mark].fullmatch(digits):
        return None
    return Decimal(re.sub(f"[^0-9{decimal_mark}]", "", digits).replace(",", "."))
