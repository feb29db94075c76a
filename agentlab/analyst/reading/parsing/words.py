"""Headers as words, whatever their case, accents, spacing or plural."""

import re
import unicodedata
from functools import lru_cache

_SIGNS = str.maketrans(
    {"%": " percent ", "#": " no ", "°": "o ", "€": " eur ", "$": " usd ", "£": " gbp "}
)
_WORD = re.compile(r"[A-Z]+s?(?![a-z])|[A-Z]?[a-z]+|[0-9]+|[^\W\d_]+")
_LINKS = frozenset({"of", "the", "in", "de", "du", "des", "d", "l", "la", "le", "en", "a"})
# "Total orders" is a count, and "Order total" an amount.
_COUNTED = frozenset({"orders", "items", "transactions", "commandes", "articles", "invoices"})
_SHORT_ENDINGS = ("id", "no", "ht")
"""Of glued headers. Any other would split "weekly" into "week" and "ly", for last year."""
_known: set[str] = set()


def fold(text: str) -> str:
    """Without case, accents or extra spaces."""
    return " ".join(_unaccented(text).casefold().split())


@lru_cache(maxsize=4096)
def words(text: str) -> tuple[str, ...]:
    """`UnitPrices`, `unit_price` and `UNITPRICE` all give `("unit", "price")`."""
    return tuple(part for word in _split(text) for part in _unglued(word) or [word])


class Terms:
    """Comma-separated words and phrases. `header in terms` is true if it holds one of them."""

    def __init__(self, listing: str) -> None:
        phrases = [_split(phrase) for phrase in listing.split(",")]
        _known.update(*phrases)
        longest_first = sorted(map(" ".join, phrases), key=len, reverse=True)
        self._phrases = [f" {phrase} " for phrase in longest_first]

    def __contains__(self, text: str) -> bool:
        spaced = f" {' '.join(words(text))} "
        return any(phrase in spaced for phrase in self._phrases)

    def removed_from(self, text: str) -> str:
        spaced = f" {' '.join(words(text))} "
        for phrase in self._phrases:
            spaced = spaced.replace(phrase, " ")
        return spaced.strip()


def _unaccented(text: str) -> str:
    if text.isascii():
        return text
    return "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))


def _split(text: str) -> list[str]:
    plain = re.sub(r"\b(\w)\.(?=\w\b)", r"\1", _unaccented(text))  # H.T., C.A.
    found = (word.casefold() for word in _WORD.findall(plain.translate(_SIGNS)))
    return [_singular(word) for word in found if word not in _LINKS]


def _singular(word: str) -> str:
    if len(word) < 4 or word in _COUNTED or word.endswith("ss"):
        return word
    return word[:-3] + "y" if word.endswith("ies") else word.removesuffix("s")


def _unglued(word: str) -> list[str] | None:
    if word in _known or len(word) > 30:
        return [word]
    for cut in range(len(word) - 2, 2, -1):
        head = _singular(word[:cut])
        whole_word = len(word) - cut > 2 or word[cut:] in _SHORT_ENDINGS
        if head in _known and whole_word and (tail := _unglued(_singular(word[cut:]))):
            return [head, *tail]
    return None
