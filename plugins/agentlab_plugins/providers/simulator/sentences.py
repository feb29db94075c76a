"""The sentences of the passages that a sub-agent was shown."""

import csv
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from agentlab.config import Language
from agentlab.dossier.corpus.terms import terms
from agentlab.figures.numbers import Number, find_numbers

QUOTE_CHARS = 420
_YEAR = re.compile(r"(?:19|20)\d\d")
_UNIT = re.compile(r"\s?[\w/]+")
_BREAK = re.compile(r"(?<=[.!?…])\s+(?![a-zà-ÿ»])|\n\s*\n|\n(?=\s*(?:[-*•|]|\d+[.)]\s)|.* \| )")
_LINE_END = re.compile("\n")
_CLAUSE_END = re.compile(r"[,;]\s|\s(?:and|but|et|mais)\s")
_SHEETS = (".csv", ".tsv")


@dataclass(frozen=True)
class Sentence:
    file: str
    heading: str
    passage: str
    start: int
    end: int
    lang: Language

    @cached_property
    def text(self) -> str:
        return " ".join(self.passage[self.start : self.end].split())

    @cached_property
    def said(self) -> str:
        """Its text; a row of a wide table gives each cell its column's name."""
        row = self._cells(self.passage[self.start : self.end])
        above = (self.heading.rpartition(" > ")[2], *self.passage[: self.start].splitlines())
        headers = (cells for cells in map(self._cells, above) if len(cells) == len(row))
        header = next(headers, row) if len(row) > 2 else row
        # A figure in a column's name would be in the claim, and not in the quote.
        if header == row or re.search(r"\d", "".join(header)):
            return self.text
        return "; ".join(f"{name}: {cell}" for name, cell in zip(header, row, strict=True) if cell)

    @cached_property
    def terms(self) -> frozenset[str]:
        return term_set(self.said)

    def figure(self, criterion: str) -> Number | None:
        return figure_on(criterion, self.said, self.lang)

    def _cells(self, line: str) -> list[str]:
        cells = line.strip(" |").split(" | ")
        if self.file.lower().endswith(_SHEETS):
            delimiter = next((mark for mark in "\t;" if mark in self.heading), ",")
            cells = next(csv.reader([" ".join(line.splitlines())], delimiter=delimiter), [])
        return [" ".join(cell.split()) for cell in cells]


def figure_on(criterion: str, text: str, lang: Language) -> Number | None:
    """Of the numbers that have a unit and are no year, the first in the clause that fits best."""

    def fit(number: Number) -> int:
        before, after = (_CLAUSE_END.split(s) for s in (text[: number.start], text[number.end :]))
        return len(term_set(criterion) & term_set(f"{before[-1]} {after[0]}"))

    numbers = (number for number in find_numbers(text, lang) if number.unit)
    figures = (n for n in numbers if not _YEAR.fullmatch(text, n.start, n.end))
    return max(figures, key=fit, default=None)


def with_unit(text: str, figure: Number) -> str:
    """The figure as the text writes it."""
    written = text[figure.start : figure.end]
    unit = None if figure.currency or figure.unit == "%" else _UNIT.match(text, figure.end)
    return written + (unit[0] if unit else "")


@lru_cache(maxsize=4096)
def term_set(text: str) -> frozenset[str]:
    return frozenset(terms(text))


def sentences_of(passages: Iterable[Mapping[str, Any]], lang: Language) -> list[Sentence]:
    distinct = dict.fromkeys((p["file"], p["heading"], p["text"]) for p in passages)
    return [sentence for passage in distinct for sentence in _split(*passage, lang)]


@lru_cache(maxsize=1024)
def _split(file: str, heading: str, text: str, lang: Language) -> list[Sentence]:
    sentences = []
    start = 0
    breaks = _LINE_END if file.lower().endswith(_SHEETS) else _BREAK
    for end, resume in [*(cut.span() for cut in breaks.finditer(text)), (len(text), len(text))]:
        while end - start > QUOTE_CHARS:
            limit = start + QUOTE_CHARS
            cut = max(text.rfind(mark, start + QUOTE_CHARS // 2, limit) for mark in " \n")
            cut = cut if cut > start else limit
            sentences.append(Sentence(file, heading, text, start, cut, lang))
            start = cut
        sentences.append(Sentence(file, heading, text, start, end, lang))
        start = resume
    return [sentence for sentence in sentences if sentence.terms]
