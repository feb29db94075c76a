"""The closed lists of `words.toml`, and the shapes of words and of personal identifiers."""

import re
import tomllib
from functools import cache
from pathlib import Path

from babel import Locale

from agentlab.figures.text import fold

# Combining accents belong to their letter: a Mac saves "é" as two characters.
WORD = re.compile(r"(?:[^\W_]|[\u0300-\u036f])+")
IDENTIFIER = re.compile(
    r"""
      [\w.+-]+@[\w-]+(?:\.[\w-]+)+                          # an e-mail address
    | \w+://\S+
    | \b[A-Za-z]{2}\d\d(?:[ \u00a0]?(?=[A-Za-z]{0,3}\d|[A-Z]{4})[A-Za-z\d]{4}){3,7}  # an IBAN
      (?:[ \u00a0]?\d[A-Za-z\d]{0,2}\b)?
    | (?<![\w-])(?!\d{4}-\d\d)\+?\d(?:[ .-]?\d){8,}         # a telephone, a card or an account
    """,
    re.VERBOSE,
)
_LANGUAGES = ("en", "fr", "es", "pt", "de", "it")
_SHORTEST_PLURAL = 4


def stem(word: str) -> str:
    """Folded and in the singular, so that "chairs" finds "Chair"."""
    folded = fold(word)
    return folded[:-1] if len(folded) >= _SHORTEST_PLURAL and folded[-1] in "sx" else folded


def stems(text: str) -> tuple[str, ...]:
    return tuple(map(stem, WORD.findall(text)))


def is_public(label: str) -> bool:
    """Whether the whole label is a compass point, a country, a month, a weekday or a status."""
    return " ".join(WORD.findall(fold(label))) in _public_labels()


def is_calendar_word(word: str) -> bool:
    return fold(word) in _calendar_words(("en", "fr"), ("wide",))


def is_ordinary(word: str) -> bool:
    return stem(word) in _ordinary_words() or is_calendar_word(word)


@cache
def _public_labels() -> frozenset[str]:
    lists = _lists()
    names = [*lists["compass"].split(","), *lists["statuses"].split(",")]
    names.extend(_calendar_words(_LANGUAGES, ("wide", "abbreviated")))
    for language in _LANGUAGES:
        names.extend(Locale(language).territories.values())
    return frozenset(" ".join(WORD.findall(fold(name))) for name in names)


@cache
def _calendar_words(languages: tuple[str, ...], widths: tuple[str, ...]) -> frozenset[str]:
    return frozenset(
        fold(name)
        for locale in map(Locale, languages)
        for names in (locale.months, locale.days)
        for width in widths
        for name in names["format"][width].values()
    )


@cache
def _ordinary_words() -> frozenset[str]:
    return frozenset(stems(_lists()["ordinary"]))


@cache
def _lists() -> dict[str, str]:
    return tomllib.loads(Path(__file__).with_name("words.toml").read_text(encoding="utf-8"))
