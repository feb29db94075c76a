"""The sentences of the passages that a sub-agent was shown."""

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
_BREAK = re.compile(r"(?<=[.!?…])\s+(?![a-zà-ÿ»])|\n\s*\n|\n(?=\s*(?:[-*•|]|\d+[.)]\s))")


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
    def terms(self) -> frozenset[str]:
        return term_set(self.text)

    @cached_property
    def figure(self) -> Number | None:
        return first_figure(self.text, self.lang)


def first_figure(text: str, lang: Language) -> Number | None:
    """The first number that has a unit and is no year."""
    numbers = (number for number in find_numbers(text, lang) if number.unit)
    return next((n for n in numbers if not _YEAR.fullmatch(text, n.start, n.end)), None)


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
    for end, resume in [*(cut.span() for cut in _BREAK.finditer(text)), (len(text), len(text))]:
        while end - start > QUOTE_CHARS:
            limit = start + QUOTE_CHARS
            cut = max(text.rfind(mark, start + QUOTE_CHARS // 2, limit) for mark in " \n")
            cut = cut if cut > start else limit
            sentences.append(Sentence(file, heading, text, start, cut, lang))
            start = cut
        sentences.append(Sentence(file, heading, text, start, end, lang))
        start = resume
    return [sentence for sentence in sentences if sentence.terms]
