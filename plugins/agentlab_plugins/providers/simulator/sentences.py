"""The sentences of the passages that a sub-agent was shown."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from agentlab.figures.numbers import Number, find_numbers
from agentlab.figures.terms import terms
from agentlab.language import Language

_YEAR = re.compile(r"(?:19|20)\d\d")
_UNIT = re.compile(r"\s?[\w/]+")
_CLAUSE_END = re.compile(r"[,;]\s|\s(?:and|but|et|mais)\s")


@dataclass(frozen=True)
class Sentence:
    id: str
    file: str
    heading: str
    passage: str
    """The text of all the sentences that came with it."""
    text: str
    columns: str
    lang: Language

    @cached_property
    def cells(self) -> list[tuple[str, str]]:
        """For a row under headers, each cell that holds something, after its column's name."""
        named = zip(self.columns.split("|"), self.text.split("|"), strict=False)
        pairs = [(name.strip(), cell.strip()) for name, cell in named if cell.strip()]
        return pairs if self.columns else []

    @cached_property
    def said(self) -> str:
        return "; ".join(f"{name}: {cell}" for name, cell in self.cells) or self.text

    @cached_property
    def terms(self) -> frozenset[str]:
        return term_set(self.said)

    def figure(self, criterion: str) -> Number | None:
        return figure_on(criterion, self.said, self.lang)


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
    sentences: dict[str, Sentence] = {}
    for shown in passages:
        file, columns = shown["file"], shown.get("columns", "")
        heading = f"{shown['heading']} {shown.get('table', '')}"
        passage = " ".join([columns, *shown["text"].values()])
        for id_, text in shown["text"].items():
            sentences.setdefault(id_, Sentence(id_, file, heading, passage, text, columns, lang))
    return [sentence for sentence in sentences.values() if sentence.terms]
