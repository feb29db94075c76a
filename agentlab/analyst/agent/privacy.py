"""Stand-ins for the labels that may name a person. The agent only ever gets `StandIns.sales`."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from string import ascii_uppercase

from agentlab.analyst.sales import Cuboid, Key, Ranking, Sales
from agentlab.figures.escaping import escape
from agentlab.figures.text import fold

# Letters only: digits in a stand-in would be read as a figure.
_STAND_IN = re.compile(r"\bAnon-([A-Z]{3,})\b", re.IGNORECASE)
_WORD = re.compile(r"[\w+](?:[\w@.+-]*\w)?")
_MOST_WORDS_IN_A_LABEL = 12
_MOST_WORDS_IN_A_NAME = 4
_MOST_NAMESAKES = 5


class StandIns:
    def __init__(self, sales: Sales, columns: Iterable[str]) -> None:
        self._members: dict[str, tuple[str, str]] = {}
        self._stand_ins: dict[str, dict[str | None, str]] = {}
        for column in columns:
            self._stand_ins[column] = {}
            for label in sales.top(column, sys.maxsize)[0]:
                stand_in = f"Anon-{letters(len(self._members))}"
                self._stand_ins[column][label] = stand_in
                self._members[stand_in] = column, label
        self.sales = Sales(
            # The file's name and the reading notes may quote anything in the file.
            replace(sales.reading, source="", notes=()),
            sales.dimensions,
            tuple(map(self._masked, sales.cuboids)),
            {column: self._ranked(column, ranking) for column, ranking in sales.rankings.items()},
        )

    def restore(self, markdown: str) -> str:
        def name(match: re.Match[str]) -> str:
            column, label = self._members.get(f"Anon-{match[1].upper()}", ("", match[0]))
            # Alone, a customer number would be read as a figure.
            return escape(label if any(map(str.isalpha, label)) else f"{column} {label}")

        return _STAND_IN.sub(name, markdown)

    def hide(self, question: str) -> str:
        """Replace the personal labels that it spells in full, or by one capitalised word."""
        words = list(_WORD.finditer(question))
        whole, parts = self._mentioned({fold(word[0]) for word in words})
        pieces, done, index = [], 0, 0
        while index < len(words):
            first = words[index]
            runs = [words[index : index + n] for n in range(_MOST_WORDS_IN_A_LABEL, 0, -1)]
            run = next((run for run in runs if _spelling(run) in whole), [first])
            stand_ins = whole.get(_spelling(run))
            if stand_ins is None and first[0][0].isupper():
                stand_ins = parts.get(fold(first[0]))
            if stand_ins:
                pieces += [question[done : first.start()], " / ".join(stand_ins[:_MOST_NAMESAKES])]
                done = run[-1].end()
            index += len(run)
        return "".join(pieces) + question[done:]

    def _mentioned(self, asked: set[str]) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
        """Stand-ins by whole label, and by each word of a name that is no ordinary member's."""
        whole, parts = defaultdict(list), defaultdict(list)
        for stand_in, (_, label) in self._members.items():
            words = _WORD.findall(fold(label))
            # A short number in a question is a year or a rank, more often than a customer.
            if not words or (label.isdigit() and len(label) < 5):
                continue
            if asked.issuperset(words):
                whole[" ".join(words)].append(stand_in)
            if len(words) <= _MOST_WORDS_IN_A_NAME:
                for word in asked.intersection(words):
                    parts[word].append(stand_in)
        for dimension in self.sales.dimensions:
            members = [] if dimension.personal else self.sales.top(dimension.name, 1_000)[0]
            for word in _WORD.findall(fold(" ".join([dimension.name, *members]))):
                parts.pop(word, None)
        return whole, parts

    def _ranked(self, column: str, ranking: Ranking) -> Ranking:
        if (names := self._stand_ins.get(column)) is None:
            return ranking
        return replace(ranking, leaders={names[label]: t for label, t in ranking.leaders.items()})

    def _masked(self, cuboid: Cuboid) -> Cuboid:
        maps = [self._stand_ins.get(column) for column in cuboid.columns]
        if all(names is None for names in maps):
            return cuboid

        def masked(key: Key) -> Key:
            pairs = zip(maps, key, strict=True)
            return tuple(label if names is None else names.get(label) for names, label in pairs)

        return Cuboid(cuboid.columns, {masked(key): cell for key, cell in cuboid.cells.items()})


def _spelling(words: list[re.Match[str]]) -> str:
    return " ".join(fold(word[0]) for word in words)


def letters(number: int) -> str:
    """AAA, AAB, and so on."""
    spelt = ""
    while number or len(spelt) < 3:
        number, digit = divmod(number, 26)
        spelt = ascii_uppercase[digit] + spelt
    return spelt
