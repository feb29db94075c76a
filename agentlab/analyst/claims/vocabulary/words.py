"""Text as a row of words, in the one form under which labels and vocabulary are looked up."""

import re
from functools import cache
from typing import NamedTuple

from agentlab.figures.text import fold

Phrase = tuple[str, ...]

# Apostrophes, underscores and hyphens inside a word only separate.
_WORD = re.compile(r"[^\W_]+|(?<!\w)-|-(?!\w)|[^\w\s'\"\x00-\x1f-]")


class Word(NamedTuple):
    key: str
    start: int
    end: int


def flatten(text: str) -> str:
    """`fold`, one character for one, so that offsets hold."""
    return text.lower() if text.isascii() else "".join(map(_flat, text))


def split_words(flat: str) -> list[Word]:
    return [Word(_singular(word[0]), *word.span()) for word in _WORD.finditer(flat)]


def phrase(text: str) -> Phrase:
    return tuple(map(_singular, _WORD.findall(flatten(text))))


@cache
def _flat(character: str) -> str:
    if character in "àÀ":  # Its accent tells a preposition from a verb or an English article.
        return "à"
    return character if character == "—" else (fold(character) or " ")[0]


def _singular(word: str) -> str:
    return word[:-1] if len(word) > 3 and word[-1] == "s" and word[-2] != "s" else word
