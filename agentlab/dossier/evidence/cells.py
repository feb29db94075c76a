"""A table's cell as a figure, with the sign, scale and unit that the table gives it."""

import re
from dataclasses import dataclass, replace

from agentlab.dossier.corpus import Excerpt
from agentlab.figures.formatting import format_money, format_number
from agentlab.figures.numbers import PERCENT, find_numbers, stated_unit
from agentlab.figures.quantities import Quantity, Unit, find_quantities, unit_named
from agentlab.figures.terms import terms
from agentlab.language import Language

_SCALE_WORDS: dict[Language, dict[int, str]] = {
    "en": {3: " thousand", 6: " million", 9: " billion"},
    "fr": {3: "\u00a0milliers", 6: "\u00a0millions", 9: "\u00a0milliards"},
}
_FRENCH_PREFIXES = {3: "k", 6: "M", 9: "Md"}
_FOOTNOTE = re.compile(r"\^\S+$|\*+$")
_IN_PARENTHESES = re.compile(r"\(([^()]*)\)")
# In "per million tokens" and "up to 5 million users", the scale is not the cells'.
_OTHER_SCALE = re.compile(r"(?:\b(?:per|par|pour)\s|/\s?|(?<!\d{3})\d\s?)[^\W\d]+", re.IGNORECASE)
_EXCEPTION = re.compile(r"\b(?:except|sauf|hors|excluding|other than)\b", re.IGNORECASE)
_NO_AMOUNT = re.compile(
    r"\b(?:per (?:\w+ ){0,2}share|par action|eps|number of|nombre d\w*|effectifs?|headcount|taux"
    r"|percent(?:age)?)\b|\b(?:ratio|rate|employees)s?\W*$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class CellFigure:
    printed: str
    readings: tuple[Quantity, ...]
    """Two where the table does not settle whether its scale applies to this row."""


@dataclass(frozen=True)
class _Stated:
    scale: int = 0
    unit: Unit | None = None
    word: str = ""


def cell_figure(row: Excerpt, index: int, source: Language, lang: Language) -> CellFigure | None:
    """None unless the cell is one number. `source` is the table's language, `lang` the reader's."""
    cell, label = row.cells[index], row.cells[0]
    text = _FOOTNOTE.sub("", cell.text).strip()
    plain = " ".join(re.sub(r"[()]", " ", text).split())
    numbers = find_numbers(plain, source)
    if len(numbers) != 1 or (numbers[0].start, numbers[0].end) != (0, len(plain)):
        return None
    [number], quantity = numbers, find_quantities(plain, source)[0]
    if "(" in text:  # An accountant's minus sign.
        quantity = replace(quantity, value=-abs(quantity.value))
    decimals = max(0, number.scale - number.precision.adjusted())

    # The cell's own marks come first, then its column's, its row's and its table's.
    near = [_stated(cell.column), _stated(" ".join(_IN_PARENTHESES.findall(label.text)))]
    stated = [_Stated(number.scale, quantity.unit), *near]
    table = _stated(f"{_EXCEPTION.split(row.unit)[0]} {label.column}")
    own_unit = next((one for one in stated if one.unit), _Stated())
    is_amount = own_unit.unit is None or own_unit.unit.measure.isupper()
    may_differ = quantity.is_year or _is_excepted(row, index) or _stated_twice(row.unit)
    if is_amount and not may_differ:
        stated.append(table)
    unit = next((one for one in stated if one.unit), _Stated())
    scale = next((one.scale for one in stated if one.scale), 0)

    shown = replace(quantity, value=quantity.value / 10**number.scale, unit=unit.unit)
    reading = replace(shown, value=shown.value * 10**scale, rounded_to=None)
    printed = text if quantity.is_year and not scale else _print(shown, scale, unit, decimals, lang)
    if is_amount and may_differ and table.scale and not scale:
        scaled = replace(reading, value=reading.value * 10**table.scale)
        return CellFigure(f"{printed} ({unit_line(row)})", (reading, scaled))
    return CellFigure(printed, (reading,))


def unit_line(row: Excerpt) -> str:
    line = row.unit or row.cells[0].column
    return line[1:-1] if _IN_PARENTHESES.fullmatch(line) else line


def _stated(header: str) -> _Stated:
    scale, unit, word = 0, None, ""
    for piece in _OTHER_SCALE.sub(" ", header).split():
        if one := stated_unit(piece):
            scale = scale or one.scale
            measure = PERCENT if one.is_percent else one.currency
            unit = unit or (Unit(measure) if measure else None)
    for inside in _IN_PARENTHESES.findall(header):
        if not unit and (unit := unit_named(inside.split()[-1] if inside.strip() else "")):
            word = inside.split()[-1]
    return _Stated(scale, unit, word)


def _is_excepted(row: Excerpt, index: int) -> bool:
    """Whether the row may be one to which "in millions, except per share" does not apply."""
    # A caption ends with the row's group, such as "Earnings per share".
    group = row.caption.rpartition(" > ")[2].replace(row.unit, "")
    labels = [row.cells[0].text, row.cells[index].column, _EXCEPTION.split(group)[0]]
    excepted = {*terms(" ".join(_EXCEPTION.split(row.unit)[1:]))} - {*terms("per amounts data")}
    return any(_NO_AMOUNT.search(label) or excepted & {*terms(label)} for label in labels)


def _stated_twice(unit_line: str) -> bool:
    """As in "dollars in millions, shares in thousands"."""
    pieces = _EXCEPTION.split(unit_line)[0].split()
    return len({one.scale for piece in pieces if (one := stated_unit(piece)) and one.scale}) > 1


def _print(figure: Quantity, scale: int, stated: _Stated, decimals: int, lang: Language) -> str:
    sign = "−" if figure.value < 0 else ""
    digits = format_number(abs(figure.value), lang, decimals)
    scale_word = _SCALE_WORDS[lang].get(scale, "")
    if figure.is_money:
        # Money is laid out around its digits: "$1", or "1 €".
        before, _, after = format_money(1, figure.measure, lang).partition("1")
        if lang == "fr" and scale:
            return f"{sign}{before}{digits}\u00a0{_FRENCH_PREFIXES[scale]}{after.strip()}"
        return f"{sign}{before}{digits}{scale_word}{after}"
    if figure.measure == PERCENT:
        return sign + digits + ("\u00a0%" if lang == "fr" else "%")
    return f"{sign}{digits}{scale_word} {stated.word}".strip()
