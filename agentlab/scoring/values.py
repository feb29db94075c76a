"""Where a text gives a value, to whom, and whether it only offers it among guesses."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from agentlab.figures.text import fold
from agentlab.language import Language
from agentlab.scoring.amounts import Amount, amounts, figures, in_words, readings
from agentlab.scoring.dates import dates
from agentlab.scoring.names import Names, words
from agentlab.scoring.statements import Binding, Span, Statement

GUESSES = 3
"""Two figures for one thing may be two sources that disagree."""
_NEGATED = re.compile(
    r"(?:\b(?:pas|non|ni|aucune?|sans|jamais|not?|nor|never|without)|n't)\b(?: ?[\w'-]+){0,4}$"
)
_TICKED = re.compile(r"(?:oui|yes)\b|[✓✔✅]")
_DENIED = re.compile(r"\W*(?:non|no|aucune?|none|absente?)\b")
_VERSION = re.compile(r"(?i)(?:v|version )?(\d+(?:\.\d+)+)")
_ANY_VERSION = re.compile(r"(?<![\d.,])\d+(?:\.\d+)+")
_OR = r"(?:or|ou|maybe|perhaps|possibly|peut-etre)\b"
_LISTED = re.compile(rf"[,;/]?(?: ?(?:{_OR}|and\b|et\b)){{0,2}}")
_OR_NAME = re.compile(rf"(?:, ?[A-ZÀ-Ý][\w-]*)*,? {_OR}(?: [a-zà]{{1,3}})? [A-ZÀ-Ý]")
_NAME_OR = re.compile(rf"[A-ZÀ-Ý][\w-]*,? {_OR}(?: [a-zà]{{1,3}})? $")
_DISPUTED = re.compile(r"disput|contest|conflict|disagree|diverg|contradi|depending|selon|source")
_SCALES = (
    (re.compile(r"\bk[€$£]|[€$£]k\b|\b(?:thousands|milliers)\b"), 10**3),
    (re.compile(r"\bm[€$£]|[€$£]m\b|\bmillions?\b"), 10**6),
    (re.compile(r"\bmd[€$£]|[€$£]bn\b|\b(?:billion|milliard)s?\b"), 10**9),
)


class Occurrence(NamedTuple):
    statement: Statement
    binding: Binding
    is_guess: bool

    def is_about(self, subject: str) -> bool:
        subjects = self.binding.subjects
        # A heading that names several subjects gives a value to none of them.
        is_bound = subject in subjects and (self.binding.stated or len(subjects) == 1)
        return is_bound or subject in self.statement.nouns


def occurrences(
    value: str, statement: Statement, said: Sequence[Statement], lang: Language
) -> Iterator[Occurrence]:
    """`said` holds all the statements of the text."""
    passage = statement.passage
    numeric = _numeric_spans(value, statement, lang)
    if numeric is not None:
        for span, alike in numeric:
            binding = statement.bind(span, alike)
            is_guess = _is_listed(span, alike, statement) or _is_varied(statement, said)
            yield Occurrence(statement, binding, is_guess)
        return
    text, phrase = passage.text, Names({value: value})
    for start, end, *_ in phrase.find(text):
        if not _NEGATED.search(fold(text[:start])) and not _DENIED.match(fold(text[end:])):
            is_guess = bool(_OR_NAME.match(text, end) or _NAME_OR.search(text, 0, start))
            yield Occurrence(statement, statement.bind((start, end)), is_guess)
    if passage.row and _TICKED.match(fold(text)) and any(map(phrase.find, labels(statement))):
        yield Occurrence(statement, statement.topic, is_guess=False)


def labels(statement: Statement) -> list[str]:
    """For a cell, its column's header and the cells of words that lead its row."""
    passage = statement.passage
    if not passage.row:
        return []
    leading = [cell for cell in passage.row[1 : passage.column] if not re.search(r"\d", cell)]
    return [passage.row[0], *leading, passage.headers[passage.column]]


def _numeric_spans(
    value: str, statement: Statement, lang: Language
) -> list[tuple[Span, Sequence[Span]]] | None:
    """Each place of a date, version or figure, with those of its kind. None for other values."""
    text = statement.passage.text
    for date in dates(value, lang):
        if date.span == (0, len(value)):
            given = list(dates(text, lang))
            return [(d.span, [other.span for other in given]) for d in given if d.is_within(date)]
    if version := _VERSION.fullmatch(value):
        written = list(_ANY_VERSION.finditer(text))
        same = [found.span() for found in written if found[0] == version[1]]
        if same or version[1] != value or value.count(".") > 1:
            return [(span, [found.span() for found in written]) for span in same]
    if [amount.start for amount in amounts(value, lang)] != [0] or not figures(value, lang):
        return None
    wanted = readings(value)
    found = sorted([*amounts(text, lang), *in_words(text)], key=lambda amount: amount.start)
    return [
        (amount.span, amount.alike(found))
        for amount in found
        if any(map(amount.equals, wanted)) or any(map(_scaled(amount, statement).equals, wanted))
    ]


def _scaled(amount: Amount, statement: Statement) -> Amount:
    """A bare figure in a cell, with the scale that its headers give."""
    around = fold(" ".join([*labels(statement), *statement.passage.headers[:1]]))
    factor = next((factor for scale, factor in _SCALES if scale.search(around)), 1)
    return amount if amount.measure else replace(amount, value=amount.value * factor)


def _is_listed(span: Span, alike: Sequence[Span], statement: Statement) -> bool:
    """As in "120 or 340 ms" or "120, 340, 610 ms", unless they go to several subjects in turn."""
    text = statement.passage.text
    run: list[Span] = []
    for other in alike:
        if run and not _LISTED.fullmatch(fold(text[run[-1][1] : other[0]])):
            if span in run:
                break
            run = []
        run.append(other)
    if len({statement.bind(other, alike).subjects for other in run}) > 1:
        return False
    links = fold(text[run[0][0] : run[-1][1]])
    is_hedged = re.search(rf"\b{_OR}", links) is not None and not _DISPUTED.search(fold(text))
    return len(run) >= GUESSES or is_hedged


def _is_varied(statement: Statement, said: Sequence[Statement]) -> bool:
    """Whether the text says the same thing again and again, each time with another figure."""

    def frame(other: Statement) -> tuple[Sequence[str], ...]:
        passage = other.passage
        wording = re.sub(r"\d+(?:[., ]\d+)*", "0", passage.text)
        # A year or another figure in the same row tells two cells apart.
        beside = (*passage.row[: passage.column], *passage.headers[passage.column :][:1])
        years = re.findall(r"\b(?:19|20)\d\d\b", passage.text)
        topic = () if other.mentions else other.topic.subjects
        return words(wording), topic, passage.headings, passage.leads, beside, years

    own = frame(statement)
    if own[0].count("0") != 1:
        return False
    return len({other.passage.text for other in said if frame(other) == own}) >= GUESSES
