"""The user's question with stand-ins for whatever in it comes from the data."""

import re
from collections import defaultdict
from difflib import get_close_matches

from agentlab.analyst.agent.stand_ins import Meaning, StandIns
from agentlab.analyst.agent.words import (
    IDENTIFIER,
    WORD,
    is_calendar_word,
    is_ordinary,
    is_public,
    stem,
    stems,
)
from agentlab.data.dataset import Column
from agentlab.data.query.labels import labels_of
from agentlab.figures.text import fold

_MOST_WORDS_IN_A_LABEL = 25
# A shorter number in a question is a year, a rank or a threshold.
_SHORTEST_CODE = 5
_CODE_IN_PARTS = re.compile(r"(?!(?:19|20)\d\d-)\d+(?:[-/:]\d+)+")
_SHORTEST_MISSPELLING = 5
_LIKENESS = 0.82

_Member = tuple[Column, str]


def hide_labels(question: str, stand_ins: StandIns) -> str:
    """Whole labels go first, then any uncommon word that is part of one, or that is a name."""
    index = _Index(question, stand_ins)
    words = list(WORD.finditer(question))
    identifiers = [match.span() for match in IDENTIFIER.finditer(question)]
    pieces, done = [], 0
    for position, word in enumerate(words):
        if word.start() < done:
            continue
        start, (end, meaning) = word.start(), index.read(question, words[position:])
        for first, last in identifiers:
            if first <= word.start() < last and (meaning is None or end < last):
                start, end, meaning = max(first, done), last, Meaning(question[first:last])
        pieces += [
            question[done:start],
            stand_ins.name(meaning) if meaning else question[start:end],
        ]
        done = end
    return "".join(pieces) + question[done:]


class _Index:
    """The labels that share a word with the question."""

    def __init__(self, question: str, stand_ins: StandIns) -> None:
        self.stand_ins = stand_ins
        dataset = stand_ins.dataset
        self.header_words = {word for column in dataset.columns for word in stems(column.name)}
        self.whole: dict[tuple[str, ...], list[_Member]] = defaultdict(list)
        self.parts: dict[str, list[_Member]] = defaultdict(list)
        rare = [
            word for word in WORD.findall(question) if word.istitle() or not self.is_plain(word)
        ]
        fragments = [*rare, *map(stem, rare)]
        # Where two columns hold the same words, the likelier subject of a question comes first.
        likely = [*dataset.breakdowns, *dataset.roles.values(), *dataset.columns]
        for column in dict.fromkeys(likely):
            if column.kind == "text" and column in dataset.columns:
                for label in labels_of(dataset, column, fragments):
                    spelling = stems(label)
                    self.whole[spelling].append((column, label))
                    for word in dict.fromkeys(spelling):
                        self.parts[word].append((column, label))

    def is_plain(self, word: str) -> bool:
        if word.isdigit():
            return len(word) < _SHORTEST_CODE
        return len(word) == 1 or is_ordinary(word) or stem(word) in self.header_words

    def read(self, question: str, words: list[re.Match[str]]) -> tuple[int, Meaning | None]:
        """Where the name that starts at the first word ends, and its meaning if it is private."""
        first = words[0]
        opens_a_sentence = question[: first.start()].rstrip()[-1:] in ("", *".?!:")
        is_name = first[0][0].isupper() and not opens_a_sentence and not self._is_term(first[0])
        for length in range(min(len(words), _MOST_WORDS_IN_A_LABEL), 0, -1):
            typed = question[first.start() : words[length - 1].end()]
            members = self.whole.get(stems(typed))
            is_plain = all(self.is_plain(word[0]) for word in words[:length])
            has_capital = is_name or any(word[0][0].isupper() for word in words[1:length])
            if members and (has_capital or not is_plain or _CODE_IN_PARTS.fullmatch(typed)):
                # Andreas is no plural of Andrea, if the data has both.
                exact = [member for member in members if fold(member[1]) == fold(typed)]
                return words[length - 1].end(), self._meaning(typed, exact or members, whole=True)
        return first.end(), self._word(first[0], is_name=is_name)

    def _is_term(self, word: str) -> bool:
        """Such words take a capital without being anyone's name."""
        if is_calendar_word(word) or stem(word) in self.header_words or word == "I":
            return True
        return word.isupper() and len(word) > 1 and is_ordinary(word)

    def _word(self, word: str, *, is_name: bool) -> Meaning | None:
        if len(word) == 1 or (self.is_plain(word) and not is_name):
            return None
        if members := self.parts.get(stem(word)):
            return self._meaning(word, members, whole=False)
        if self.is_plain(word) or is_public(word) or word.isdigit():
            return None
        is_long = len(word) >= _SHORTEST_MISSPELLING
        for near in get_close_matches(stem(word), self.parts, 1, _LIKENESS) if is_long else ():
            if not self.is_plain(near):
                return self._meaning(word, self.whole.get((near,)) or self.parts[near], whole=False)
        return Meaning(word) if is_name else None

    def _meaning(self, typed: str, members: list[_Member], *, whole: bool) -> Meaning | None:
        for column, label in members:
            is_shared = column.name in self.stand_ins.dataset.shared
            if (whole or is_shared) and self.stand_ins.may_leave(column, label):
                self.stand_ins.show(column.name, label)
                return None
        column = members[0][0]
        labels = tuple(label for own, label in members if own == column)
        return Meaning(labels[0] if len(labels) == 1 else typed, column.name, labels)
