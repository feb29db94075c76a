"""Numbers spelt out: `twelve percent`, `quatre cent soixante-dix mille euros`."""

import re
from functools import cache

from agentlab.analyst.claims.vocabulary import any_of, entry_of


def numeral() -> str:
    """The pattern of a number in words. It takes as few as it can, to leave a last `thousand`."""
    word = any_of("counts")
    return rf"(?:{word})(?:[ -](?:and |et[ -])?(?:{word})){{0,9}}?"


def value_of(written: str) -> int:
    total = 0
    for word in re.findall(rf"\b(?:{any_of('counts')})\b", written):
        value = int(entry_of("counts")[word.replace("-", " ")])
        multiplied = total % (value * 10) if value >= 100 else 0
        total += multiplied * (value - 1) if multiplied else value
    return total


def in_digits(text: str, flat: str) -> str:
    """Those that have a unit are rewritten, padded with zeros so that offsets hold."""
    for match in _with_unit().finditer(flat):
        digits = str(value_of(match[0])).zfill(len(match[0]))
        text = text[: match.start()] + digits + text[match.end() :]
    return text


@cache
def _with_unit() -> re.Pattern[str]:
    return re.compile(rf"\b{numeral()}(?= (?:{any_of('units')})s?\b)")
