"""Find in an excerpt the words that a finding names, and widen them so that none is clipped."""

import re
from dataclasses import dataclass

from agentlab.dossier.corpus import Excerpt
from agentlab.dossier.evidence.cells import cell_figure
from agentlab.dossier.evidence.record import language_in
from agentlab.figures.formatting import format_number
from agentlab.figures.numbers import find_numbers
from agentlab.figures.quantities import Quantity, find_quantities
from agentlab.figures.terms import terms
from agentlab.figures.text import fold
from agentlab.language import Language

Span = tuple[int, int]

# Scripts without spaces have a word at each character.
_TOKEN = re.compile(r"\d+(?:[.,]\d+)*|[\u2e80-\ud7ff]|[^\W\d_\u2e80-\ud7ff]+")
_GLUED = re.compile(r"[A-Za-zÀ-ÿ\d]+(?:(?:[-–_/^:]|(?<=\d)[.,](?=\d))[A-Za-zÀ-ÿ\d]+)*")
_CLAUSE_END = re.compile(r"[,;:]\s|\s\|\s|[.!?]$")
_NEGATION = re.compile(
    r"\b(?:not|no|never|neither|nor|cannot|without|except|ne|pas|non|ni|aucune?|jamais|sans|sauf)\b"
    r"|n['’]t\b|\bn['’]",
    re.IGNORECASE,
)
_BOUND = re.compile(
    r"\b(?:up to|at (?:least|most)|(?:less|more|fewer) than|under|over|about|around|approximately"
    r"|nearly|jusqu['’]à|au (?:moins|plus)|(?:moins|plus|près|à partir) de|environ)\s$|[<>≤≥~]\s?$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Value:
    printed: str
    figure: Quantity | None
    cell: int | None = None


def find_value(wanted: str, excerpt: Excerpt, asked: str, lang: Language) -> Value | None:
    """`asked` chooses between the cells of a row that hold the same value."""
    source = language_in(excerpt, lang)
    if not excerpt.cells:
        span = _locate(wanted, excerpt.text, source)
        return span and _widened(excerpt.text, span, source, lang)
    values = []
    for index, cell in enumerate(excerpt.cells):
        span = _locate(wanted, cell.text, source)
        if span and (figure := cell_figure(excerpt, index, source, lang)):
            is_settled = len(figure.readings) == 1
            values.append(Value(figure.printed, figure.readings[0] if is_settled else None, index))
        elif span:
            words = _widened(cell.text, span, source, lang)
            values.append(Value(words.printed, words.figure, index))

    def fit(value: Value) -> tuple[bool, int]:
        cell = excerpt.cells[value.cell or 0]
        return _tokens(cell.text) == _tokens(wanted), len({*terms(cell.column)} & {*terms(asked)})

    return max(values, key=fit, default=None)


def _tokens(text: str) -> list[str]:
    return [fold(token) for token in _TOKEN.findall(text)]


def _locate(wanted: str, text: str, source: Language) -> Span | None:
    """By its words or, failing that, by its numbers: a model may reword a unit."""
    places, tokens, sought = list(_TOKEN.finditer(text)), _tokens(text), _tokens(wanted)
    for first in range(len(tokens) - len(sought) + 1 if sought else 0):
        if tokens[first : first + len(sought)] == sought:
            return places[first].start(), places[first + len(sought) - 1].end()
    readings = [find_quantities(wanted, "en"), find_quantities(wanted, "fr")]
    for figures in readings if source == "en" else reversed(readings):
        # A year beside a figure only dates it, and the document will do that.
        figures = tuple(figure for figure in figures if not figure.is_year) or figures
        matches = [_matching(figure, find_quantities(text, source)) for figure in figures]
        if matches and None not in matches:
            spans = [(match.start, match.end) for match in matches if match]
            return min(spans)[0], max(spans)[1]
    return None


def _matching(figure: Quantity, held: tuple[Quantity, ...]) -> Quantity | None:
    same_digits = [one for one in held if one.digits and one.digits == figure.digits]
    return next((one for one in held if figure.restates(one)), next(iter(same_digits), None))


def _widened(text: str, span: Span, source: Language, lang: Language) -> Value:
    start, end = span
    for glued in _GLUED.finditer(text):
        if glued.start() < end and start < glued.end():
            start, end = min(start, glued.start()), max(end, glued.end())
    figures = [q for q in find_quantities(text, source) if q.start < end and start < q.end]
    for figure in figures:
        start, end = min(start, figure.start), max(end, figure.end)
    if text.count("(", start, end) < text.count(")", start, end) and "(" in text[:start]:
        start = text.rindex("(", 0, start)
    if bound := figures and _BOUND.search(text, 0, start):
        start = bound.start()

    opening = max((cut.end() for cut in _CLAUSE_END.finditer(text[: start + 1])), default=0)
    opening = min(opening, start)
    closing = cut.start() if (cut := _CLAUSE_END.search(text, end)) else len(text)
    # What follows a figure seldom denies it, whereas "X is not offered" denies X.
    if _NEGATION.search(text[opening:start] + ("" if figures else text[end:closing])):
        start, end, figures = opening, closing, []
    measured = {(q.value, q.unit): q for q in figures if not q.is_year or len(figures) == 1}
    only = next(iter(measured.values())) if len(measured) == 1 else None
    return Value(_localised(text[start:end], source, lang), only)


def _localised(text: str, source: Language, lang: Language) -> str:
    """A French reader would take "2,500 kg" for two and a half."""
    for number in reversed(find_numbers(text, source) if source != lang else []):
        start, end = number.digits
        if "," in text[start:end]:
            decimals = max(0, number.scale - number.precision.adjusted())
            digits = format_number(abs(number.value) / 10**number.scale, lang, decimals)
            text = text[:start] + digits + text[end:]
    return text
