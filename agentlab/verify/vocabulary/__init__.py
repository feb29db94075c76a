"""The words that the checker knows. Any other word beside a figure leaves it unchecked."""

import re
import tomllib
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path
from typing import NamedTuple

from Stemmer import Stemmer  # type: ignore[import-not-found]

from agentlab.figures.text import detect_language, fold
from agentlab.language import Language

# `AVGRating` and `SalesCount` are two words each.
_WORD = re.compile(r"[A-Z]{2,}(?=[A-Z][a-z]{2})|[A-ZÀ-Ý]*[^\W\d_A-ZÀ-Ý]+|[^\W\d_]+|\d+|[^\w\s]")
_SILENT_SIGNS = set("'’\"“”«»*_-.!?…`°")
_ALTERNATIVES = re.compile(r"\(([^()]*)\)")


class Word(NamedTuple):
    start: int
    end: int
    key: str
    """Whatever its case, accents and plural."""


def split_words(text: str) -> list[Word]:
    words = []
    for match in _WORD.finditer(text):
        stands_alone = text[max(match.start() - 1, 0) : match.end() + 1] == " - "
        if stands_alone or match[0] not in _SILENT_SIGNS:
            words.append(Word(match.start(), match.end(), _singular(fold(match[0]))))
    return words


def keys_of(text: str) -> tuple[str, ...]:
    return tuple(word.key for word in split_words(text))


def _singular(word: str) -> str:
    if word == "&":
        return "and"
    if len(word) <= 3:
        return word
    return word[:-3] + "y" if word.endswith("ies") else word.removesuffix("s")


@dataclass(frozen=True)
class Vocabulary:
    lang: Language
    cues: dict[tuple[str, ...], frozenset[str]]
    """What each phrase signals. en.toml explains the cues."""
    synonyms: tuple[tuple[str, ...], ...]
    """Ways to write one label."""
    grammar: frozenset[str]
    """Words so common that a label spelt like one needs its capital."""
    _neutral_stems: frozenset[str]
    _stemmer: Stemmer

    def is_neutral(self, key: str) -> bool:
        """Whether this word, in any of its forms, changes nothing in what a figure measures."""
        is_adverb = self.lang == "en" and key.endswith("ly") and len(key) > 6
        forms = [key, key.removesuffix("d")] if key.endswith("ed") else [key]
        return is_adverb or not self._neutral_stems.isdisjoint(self._stemmer.stemWords(forms))

    def count_known(self, keys: tuple[str, ...]) -> int:
        return sum((key,) in self.cues or self.is_neutral(key) for key in keys)


@cache
def vocabulary(lang: Language) -> Vocabulary:
    cues: defaultdict[tuple[str, ...], set[str]] = defaultdict(set)
    for cue, phrases in _lists(lang)["cues"].items():
        for phrase in _expand(phrases):
            cues[keys_of(phrase)].add(cue)
    # French reports quote English headers, and the reverse.
    terms = {cue: [_lists("en")["terms"][cue], text] for cue, text in _lists("fr")["terms"].items()}
    for cue, lists in terms.items():
        for phrase in _expand(",".join(lists)):
            cues[keys_of(phrase)].add(cue)
    stemmer = Stemmer(lang)
    neutral = keys_of(" ".join(_lists(lang)["neutral"].values()))
    synonyms = tuple(tuple(_expand(names)) for names in _lists("en")["labels"].values())
    frozen = {keys: frozenset(names) for keys, names in cues.items()}
    grammar = frozenset(keys_of(_lists(lang)["neutral"]["grammar"]))
    stems = frozenset(stemmer.stemWords(neutral))
    return Vocabulary(lang, frozen, synonyms, grammar, stems, stemmer)


def language_of(text: str, default: Language) -> Language:
    keys = keys_of(text[:5_000])
    french, english = (vocabulary(lang).count_known(keys) for lang in ("fr", "en"))
    if abs(french - english) < 2:
        return detect_language(text, "en" if english > french else default)
    return "fr" if french > english else "en"


@cache
def _lists(lang: Language) -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_name(f"{lang}.toml").read_text(encoding="utf-8"))


def _expand(phrases: str) -> list[str]:
    expanded = []
    for phrase in phrases.split(","):
        pieces = [piece.split("|") for piece in _ALTERNATIVES.split(phrase)]
        expanded += ["".join(choice).strip() for choice in product(*pieces)]
    return [phrase for phrase in expanded if phrase]
