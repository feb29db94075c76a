"""What a writer typed itself, against the findings that the same sentence cites."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from babel.dates import get_month_names

from agentlab.dossier.corpus import Excerpt
from agentlab.dossier.evidence.cells import cell_figure
from agentlab.dossier.evidence.record import Evidence, language_in, years_in
from agentlab.figures.quantities import Quantity, Unit, find_quantities, periods_in
from agentlab.figures.terms import terms
from agentlab.figures.text import fold
from agentlab.language import Language

_CODE = re.compile(r"[^\W\d_][\w.-]*\d\w*|\d+(?:\.\d+){2,}")
_NUMERIC_DATE = re.compile(r"\b(\d\d?)[/.](\d\d?)[/.]\d{2,4}\b|\b\d{4}-(\d\d)\b")
_LANGUAGES: tuple[Language, ...] = ("en", "fr")


def holders(
    figure: Quantity, sentence: str, cited: Sequence[Evidence], lang: Language
) -> list[Evidence]:
    """The findings whose excerpts hold the figure, each narrowed to the cell that does."""
    written = sentence[figure.start : figure.end]
    in_cell = figure
    if sentence.endswith("(", 0, figure.start) and sentence.startswith(")", figure.end):
        in_cell = replace(figure, value=-figure.value)  # It may be an accountant's minus sign.
    found = []
    for finding in cited:
        for excerpt in finding.excerpts:
            if not excerpt.cells:
                if _is_in_text(figure, written, excerpt.text, excerpt, lang):
                    found.append(finding)
                continue
            others = tuple(other for other in finding.excerpts if other != excerpt)
            for index, cell in enumerate(excerpt.cells):
                is_pointed = excerpt == finding.excerpt and index == finding.cell
                is_named = not terms(cell.column) or {*terms(cell.column)} & {*terms(sentence)}
                # A year's column needs no naming: its figure will be labelled or marked.
                is_dated = years_in(cell.column)
                if not (is_pointed or is_named or is_dated or index == 0):
                    continue
                if any(
                    _is_in_cell(one, written, excerpt, index, lang) for one in (figure, in_cell)
                ):
                    found.append(replace(finding, excerpts=(excerpt, *others), cell=index))
    return found


def is_background(
    figure: Quantity, cited: Sequence[Evidence], request: str, lang: Language
) -> bool:
    """A year of the request, or a figure in the title or the headers of what is cited."""
    frames = [f"{one.context} · {one.file}" for finding in cited for one in finding.excerpts]
    if figure.is_year:
        texts = [one.text for finding in cited for one in finding.excerpts]
        return figure.digits in years_in(" ".join([request, *frames, *texts]))
    return any(figure.restates(held) for frame in frames for held in find_quantities(frame, lang))


def states_period(period: Unit, excerpt: Excerpt, cell: int | None) -> bool:
    own = excerpt.text
    if cell is not None:
        own = f"{excerpt.cells[0].text} {excerpt.cells[cell].column} {excerpt.cells[cell].text}"
    return period in periods_in(f"{own} {excerpt.heading} {excerpt.caption} {excerpt.unit}")


def unknown_names(sentence: str, known: str) -> Iterator[re.Match[str]]:
    """The versions, codes and months of a sentence that the known text does not hold."""
    folded = fold(known)
    for code in _CODE.finditer(sentence):
        name = re.escape(fold(code[0]).removeprefix("fy"))
        if not re.search(rf"{name}(?!\.?\d)", folded):
            yield code
    months = {_months()[word] for word in re.findall(r"[a-z]{3,}", folded) if word in _months()}
    for date in _NUMERIC_DATE.finditer(known):
        months |= {int(part) for part in date.groups() if part}
    for word in re.finditer(r"[^\W\d_]{3,}", sentence):
        month = _months(abbreviated=False).get(fold(word[0]))
        is_verb = word[0] in ("may", "march")
        if month and month not in months and not is_verb:
            yield word


@cache
def _months(*, abbreviated: bool = True) -> dict[str, int]:
    names = [get_month_names("wide", locale=lang) for lang in _LANGUAGES]
    if abbreviated:
        names += [get_month_names("abbreviated", locale=lang) for lang in _LANGUAGES]
    return {fold(name).strip("."): number for one in names for number, name in one.items()}


def _is_in_text(
    figure: Quantity, written: str, text: str, row: Excerpt, lang: Language, cell: int | None = None
) -> bool:
    for held in find_quantities(text, language_in(row, lang)):
        is_copy = fold(text[held.start : held.end]) == fold(written)
        if is_copy or _agrees(figure, held, row, cell):
            return True
    return False


def _is_in_cell(figure: Quantity, written: str, row: Excerpt, index: int, lang: Language) -> bool:
    cell = cell_figure(row, index, language_in(row, lang), lang)
    if cell is None:
        return _is_in_text(figure, written, row.cells[index].text, row, lang, index)
    for held in cell.readings:
        # Digits alone claim no scale; and accounts print the currency on their first row only.
        if written == held.digits and (held.value < 0) == (figure.value < 0):
            return True
        if held.unit is None and figure.is_money:
            held = replace(held, unit=figure.unit)
        if _agrees(figure, held, row, index):
            return True
    return False


def _agrees(figure: Quantity, held: Quantity, excerpt: Excerpt, cell: int | None) -> bool:
    if figure.per and not held.per and not states_period(figure.per, excerpt, cell):
        return False
    return figure.restates(held)
