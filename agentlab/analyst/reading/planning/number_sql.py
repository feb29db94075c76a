"""The SQL that reads a column's numbers. It pays only for what that column was seen to use."""

import re

from agentlab.analyst.reading.parsing.numbers import (
    DASHES,
    GROUPERS,
    PADDING,
    Notation,
    digits_pattern,
)
from agentlab.analyst.reading.sources.table import NARROW_DIGITS, Table
from agentlab.analyst.reading.sources.workspace import literal


def number_sql(cell: str, notation: Notation, table: Table) -> str:
    """The exact value of a text cell, or NULL if it is spelled in any other way."""
    marks = notation.proven_marks or notation.presumed_mark
    plain = all(re.fullmatch(r"-?[0-9]*\.?[0-9]+", s.text) for s in notation.spellings)
    if plain and marks == "." and table.safe_casts:
        # A cast refuses any other spelling by itself, twice as fast as a pattern.
        return table.decimal(cell, wide=is_wide(notation))
    branches = [
        _branch(cell, notation, mark, table)
        for mark in sorted(marks, key=lambda mark: mark != notation.presumed_mark)
    ]
    if zeros := sorted(s.text for s in notation.spellings if not s.digits):
        branches.append(f"WHEN {cell} IN ({', '.join(map(literal, zeros))}) THEN 0")
    return f"CASE {' '.join(branches)} END"


def _branch(cell: str, notation: Notation, mark: str, table: Table) -> str:
    seen = [s for s in notation.spellings if s.digits and mark in s.marks]
    written = {text for s in seen for text in (s.unit, s.tag) if text}
    units = sorted(written, key=lambda unit: (-len(unit), unit))
    # A leading minus is the one sign that a cast understands.
    padding = {c for s in seen for c in s.text.removeprefix("-").replace(s.digits, "", 1)}
    affixes = [*units, *sorted(padding & set(PADDING))]
    groupers = {c for s in seen for c in s.digits if c in GROUPERS + ".," and c != mark}

    value = cell
    has_other_sign = not padding.isdisjoint(DASHES + "(")
    for noise in dict.fromkeys([*affixes, *sorted(groupers), *"-" * has_other_sign]):
        value = f"replace({value}, {literal(noise)}, '')"
    if mark == ",":
        value = f"replace({value}, ',', '.')"
    value = table.decimal(value, wide=is_wide(notation))
    if has_other_sign:
        value += f" * CASE WHEN {table.matches(cell, f'.*[{DASHES}(].*')} THEN -1 ELSE 1 END"

    digits = digits_pattern(mark) if groupers else f"[0-9]*[{mark}]?[0-9]+"
    digits += "([eE][+]?[0-9]+)?" if has_other_sign else "([eE][+-]?[0-9]+)?"
    around = f"({any_of(affixes)})*" if affixes else ""
    return f"WHEN {table.matches(cell, f'-?{around}{digits}{around}')} THEN {value}"


def is_wide(notation: Notation) -> bool:
    wholes = (s.digits.partition(s.marks[0])[0] for s in notation.spellings)
    large = any(re.search("[eE][+0-9]", s.digits) for s in notation.spellings)
    return large or any(sum(map(str.isdigit, whole)) > NARROW_DIGITS for whole in wholes)


def any_of(texts: list[str]) -> str:
    """A pattern. Brackets escape, since engines disagree on backslashes."""
    return "|".join("".join(f"[{character}]" for character in text) for text in texts)
