"""Whole numbers that a French or English text spells out, as in "nine hundred"."""

import re
from typing import NamedTuple

from agentlab.figures.text import fold
from agentlab.language import Language

_FROM_ZERO: dict[Language, str] = {
    "en": "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen",
    "fr": "zero un deux trois quatre cinq six sept huit neuf dix onze douze treize quatorze "
    "quinze seize",
}
_TENS_FROM_TWENTY: dict[Language, str] = {
    "en": "twenty thirty forty fifty sixty seventy eighty ninety",
    "fr": "vingt trente quarante cinquante soixante",
}
_OTHERS: dict[Language, dict[str, int]] = {
    "en": {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9},
    "fr": {"une": 1, "vingts": 20, "cent": 100, "cents": 100, "mille": 10**3}
    | {"million": 10**6, "millions": 10**6, "milliard": 10**9, "milliards": 10**9},
}
_VALUES = {
    lang: {word: value for value, word in enumerate(_FROM_ZERO[lang].split())}
    | {word: 10 * tens for tens, word in enumerate(_TENS_FROM_TWENTY[lang].split(), start=2)}
    | others
    for lang, others in _OTHERS.items()
}
_WORD = re.compile(r"[^\W\d_]+")
_JOINT = re.compile(r"[ -](?:et[ -])?")


class Spelled(NamedTuple):
    start: int
    end: int
    value: int


def find_spelled(text: str, lang: Language) -> list[Spelled]:
    """A scale alone, as in "in millions" or "pour cent", is no number."""
    values = _VALUES[lang]
    runs: list[list[re.Match[str]]] = []
    for word in _WORD.finditer(text):
        if fold(word[0]) not in values:
            continue
        if runs and _JOINT.fullmatch(text, runs[-1][-1].end(), word.start()):
            runs[-1].append(word)
        else:
            runs.append([word])
    return [
        Spelled(run[0].start(), run[-1].end(), _total(parts))
        for run in runs
        if len(parts := [values[fold(word[0])] for word in run]) > 1 or parts[0] < 100
    ]


def _total(parts: list[int]) -> int:
    total = group = 0
    for part in parts:
        if part >= 1000:
            total, group = total + (group or 1) * part, 0
        elif part == 100:
            group = (group or 1) * 100
        elif part == 20 and group % 10 == 4:  # quatre-vingts
            group += 76
        else:
            group += part
    return total + group
