"""Headers as words, whatever their case, accents, spacing or plural."""

import re
from collections.abc import Sequence
from functools import lru_cache

from agentlab.figures.text import fold

_SIGNS = str.maketrans(
    {"%": " percent ", "#": " no ", "°": "o ", "º": "o ", "€": " eur ", "$": " usd ", "£": " gbp "}
)
_CAMEL_HUMP = re.compile(r"(?<=[a-zà-ÿ])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_DOTTED_LETTER = re.compile(r"\b(\w)\.(?=\w\b)")
"""H.T., C.A."""
_LINKS = frozenset(
    ["of", "the", "in", "de", "du", "des", "d", "l", "la", "le", "en", "a", "del", "do", "da", "di"]
)
_COUNTED = frozenset({"orders", "items", "transactions", "commandes", "articles", "invoices"})
""""Total orders" is a count, and "Order total" an amount."""
_SHORT_ENDINGS = ("id", "no", "nr", "ht")
"""Of glued headers. Any other would split "weekly" into "week" and "ly", for last year."""
_LONGEST_GLUED = 30
_INNER_ACCENT = re.compile(r"[À-ÿ]\w")
"""An English export may well say "Café"."""
_HOMOGRAPHS = """
    an art boutique c cap chef civil cod com commercial con fine forma genre land media mile mt n
    par part pay payee payer phase place port position premier provision real s social tag
"""
_ALSO_ENGLISH = frozenset(_HOMOGRAPHS.split())

_known: set[str] = set()
_english: set[str] = set()


@lru_cache(maxsize=8192)
def words(text: str) -> tuple[str, ...]:
    """`UnitPrices`, `unit_price` and `UNITPRICE` all give `("unit", "price")`."""
    return tuple(part for word in _split(text) for part in _unglued(word) or [word])


def are_foreign(headers: Sequence[str]) -> bool:
    """Whether a fair share of them have a word that is known, though not in English."""
    only_abroad = _known - _english - _ALSO_ENGLISH
    foreign = [
        header
        for header in headers
        if only_abroad.intersection(words(header)) or _INNER_ACCENT.search(header)
    ]
    return 4 * len(foreign) >= len(headers)


class Terms:
    """Comma-separated words and phrases. `header in terms` is true if it holds one of them."""

    def __init__(self, english: str, *other_languages: str) -> None:
        _english.update(_split(english))
        phrases = [_split(phrase) for phrase in ",".join([english, *other_languages]).split(",")]
        _known.update(*phrases)
        spaced = {f" {' '.join(phrase)} " for phrase in phrases if phrase}
        self._phrases = sorted(spaced, key=lambda phrase: (-len(phrase), phrase))

    def __contains__(self, text: str) -> bool:
        spaced = f" {' '.join(words(text))} "
        return any(phrase in spaced for phrase in self._phrases)

    def removed_from(self, text: str) -> str:
        spaced = f" {' '.join(words(text))} "
        for phrase in self._phrases:
            spaced = spaced.replace(phrase, " ")
        return spaced.strip()

    def spell(self, text: str) -> bool:
        """Whether the text is made of these terms and nothing else."""
        return text in self and not self.removed_from(text)


def without(text: str, *vocabularies: Terms) -> str:
    for terms in vocabularies:
        text = terms.removed_from(text)
    return text


def mentions(text: str, *vocabularies: Terms) -> bool:
    return any(text in terms for terms in vocabularies)


def _split(text: str) -> list[str]:
    spaced = _CAMEL_HUMP.sub(" ", _DOTTED_LETTER.sub(r"\1", text)).translate(_SIGNS)
    found = re.findall(r"[0-9]+|[^\W\d_]+", fold(spaced))
    # At the start, "DES" or "D" is more likely an abbreviation than a link.
    return [_singular(word) for i, word in enumerate(found) if not i or word not in _LINKS]


def _singular(word: str) -> str:
    if len(word) < 4 or word in _COUNTED or word.endswith("ss"):
        return word
    return word[:-3] + "y" if word.endswith("ies") else word.removesuffix("s")


def _unglued(word: str) -> list[str] | None:
    """Splits `unitprice`, and German compounds such as `Rechnungsbetrag`."""
    if word in _known or len(word) > _LONGEST_GLUED:
        return [word]
    for cut in range(len(word) - 2, 2, -1):
        head = _singular(word[:cut])
        whole_word = len(word) - cut > 2 or word[cut:] in _SHORT_ENDINGS
        if head in _known and whole_word and (tail := _unglued(_singular(word[cut:]))):
            return [head, *tail]
    return None
