"""Stand-ins for the labels that may name a person. The agent only ever gets `StandIns.sales`."""

import re
from collections import defaultdict
from dataclasses import replace
from string import ascii_uppercase

from agentlab.analyst.report.wording import escape
from agentlab.analyst.sales import Cuboid, Key, Sales
from agentlab.figures.text import fold

# Letters only: digits in a stand-in would be read as a figure.
_STAND_IN = re.compile(r"\bAnon-([A-Z]{3,})\b", re.IGNORECASE)
_WORD = re.compile(r"[\w+](?:[\w@.+-]*\w)?")
_LONGEST_NAME_IN_WORDS = 12
_MOST_NAMESAKES = 5


class StandIns:
    def __init__(self, sales: Sales) -> None:
        self.columns = [dimension.name for dimension in sales.dimensions if dimension.personal]
        self._labels: dict[str, str] = {}
        self._stand_ins: dict[str, dict[str | None, str]] = {}
        for column in self.columns:
            self._stand_ins[column] = {}
            # Ties are broken by label, so that a resumed run gives the same stand-ins.
            members = (sales.totals([column]) or {}).items()
            for _, label in sorted((-cell.amount, key[0]) for key, cell in members if key[0]):
                stand_in = _stand_in(len(self._labels))
                self._stand_ins[column][label], self._labels[stand_in] = stand_in, label
        # The file's name and the reading notes may quote anything in the file.
        reading = replace(sales.reading, source="", notes=())
        self.sales = Sales(reading, sales.dimensions, tuple(map(self._masked, sales.cuboids)))

    def restore(self, markdown: str) -> str:
        def label(match: re.Match[str]) -> str:
            return escape(self._labels.get(f"Anon-{match[1].upper()}", match[0]))

        return _STAND_IN.sub(label, markdown)

    def hide(self, question: str) -> str:
        """Replace the personal labels that it spells in full, or by one capitalised word."""
        words = list(_WORD.finditer(question))
        whole, parts = self._mentioned({fold(word[0]) for word in words})
        pieces, done, index = [], 0, 0
        while index < len(words):
            first = words[index]
            runs = [words[index : index + n] for n in range(_LONGEST_NAME_IN_WORDS, 0, -1)]
            run = next((run for run in runs if _spelling(run) in whole), [first])
            stand_ins = whole.get(_spelling(run))
            if stand_ins is None and index and first[0][0].isupper():
                stand_ins = parts.get(fold(first[0]))
            if stand_ins:
                pieces += [question[done : first.start()], " / ".join(stand_ins[:_MOST_NAMESAKES])]
                done = run[-1].end()
            index += len(run)
        return "".join(pieces) + question[done:]

    def _mentioned(self, asked: set[str]) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
        """Stand-ins by whole label, and by each word of a label that is no ordinary member's."""
        whole, parts = defaultdict(list), defaultdict(list)
        for stand_in, label in self._labels.items():
            words = _WORD.findall(fold(label))
            # A short number in a question is a year or a rank, more often than a customer.
            if not (label.isdigit() and len(label) < 5):
                for word in asked.intersection(words):
                    parts[word].append(stand_in)
                if words and asked.issuperset(words):
                    whole[" ".join(words)].append(stand_in)
        for dimension in self.sales.dimensions:
            members = [] if dimension.personal else self.sales.top(dimension.name, 1_000)[0]
            for word in _WORD.findall(fold(" ".join([dimension.name, *members]))):
                parts.pop(word, None)
        return whole, parts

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


def _stand_in(number: int) -> str:
    letters = ""
    while number or len(letters) < 3:
        number, digit = divmod(number, 26)
        letters = ascii_uppercase[digit] + letters
    return f"Anon-{letters}"
