"""The SQL that reads a column's numbers. It pays only for what that column was seen to use."""

import re

from agentlab.data.parsing.numbers import DASHES, PADDING, Notation
from agentlab.data.recipe import literal
from agentlab.figures.decimals import GROUP_SPACES, digits_pattern

SCALE = 6
_NARROW_DIGITS = 12
"""With `SCALE` decimals, what fits in 64 bits. Wider decimals are several times slower."""
_WIDE_DIGITS = 18


def number_sql(cell: str, notation: Notation, mark: str) -> str:
    """The exact value of a text cell, or NULL if it is spelled in a way that was not seen.

    `mark` decides only where the cell itself does not, as in "1.234".
    """
    digits = _WIDE_DIGITS if _is_wide(notation) else _NARROW_DIGITS
    decimal = f"DECIMAL({digits + SCALE}, {SCALE})"
    marks = sorted({mark, *notation.proven_marks}, key=lambda other: other != mark)
    plain = re.compile(f" *-?[0-9]*[{mark}]?[0-9]+ *")
    if all(plain.fullmatch(spelling.text) for spelling in notation.spellings):
        # A cast refuses any other spelling by itself, twice as fast as a pattern.
        if mark == "." and not notation.whole:
            return f"TRY_CAST({cell} AS {decimal})"
        value = cell if notation.whole else f"replace({cell}, ',', '.')"
        return f"CASE WHEN NOT contains({cell}, '.') THEN TRY_CAST({value} AS {decimal}) END"
    branches = [_branch(cell, notation, each, decimal) for each in marks]
    if zeros := sorted(s.text for s in notation.spellings if not s.digits):
        branches.append(f"WHEN {cell} IN ({', '.join(map(literal, zeros))}) THEN 0")
    return f"CASE {' '.join(branches)} END"


def _branch(cell: str, notation: Notation, mark: str, decimal: str) -> str:
    seen = [s for s in notation.spellings if s.digits and mark in s.marks]
    written = {text for s in seen for text in (s.unit, s.tag) if text}
    # A leading minus is the one sign that a cast understands.
    padding = {c for s in seen for c in s.text.removeprefix("-").replace(s.digits, "", 1)}
    affixes = sorted(written, key=lambda unit: (-len(unit), unit)) + sorted(padding & set(PADDING))
    groupers = {c for s in seen for c in s.digits if c in GROUP_SPACES + ".," and c != mark}
    has_other_sign = not padding.isdisjoint(DASHES + "(")

    noises = [*affixes, *sorted(groupers)]
    if has_other_sign:
        noises.append("-")
    value = cell
    for noise in dict.fromkeys(noises):
        value = f"replace({value}, {literal(noise)}, '')"
    if mark == ",":
        value = f"replace({value}, ',', '.')"
    value = f"TRY_CAST({value} AS {decimal})"
    if has_other_sign:
        value = f"CASE WHEN regexp_matches({cell}, '[{DASHES}(]') THEN -{value} ELSE {value} END"

    digits = digits_pattern(mark) if groupers else f"[0-9]*[{mark}]?[0-9]+"
    digits += "([eE][+]?[0-9]+)?" if has_other_sign else "([eE][+-]?[0-9]+)?"
    escaped = ("".join(f"[{character}]" for character in affix) for affix in affixes)
    around = f"({'|'.join(escaped)})*" if affixes else ""
    return f"WHEN regexp_full_match({cell}, {literal(f'-?{around}{digits}{around}')}) THEN {value}"


def _is_wide(notation: Notation) -> bool:
    return any(abs(s.estimate(s.marks[0])) >= 10**_NARROW_DIGITS for s in notation.spellings)
