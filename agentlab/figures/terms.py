"""Text as the terms that search compares: no case, accents, endings or stop words."""

import re
import threading
from functools import lru_cache
from itertools import chain

import Stemmer  # type: ignore[import-not-found]

from agentlab.figures.text import fold

_STOP_WORDS = """
    a about am an and any are as at be been being but by can could did do does for from had has
    have he her his how i if in into is it its many may me most much my of on or our s shall she
    should so t than that the their them then there these they this those to us was we were
    what when where which who whom whose why will with would you your
    au aux avec c ce ceci cela ces cet cette chez combien comment d dans de des donc dont du elle
    elles en est et etaient etait ete etre eux il ils j je l la laquelle le lequel les lesquelles
    lesquels leur leurs lui m ma mais mes moi mon n ne nos notre nous ont ou par pas pour pourquoi
    qu quand que quel quelle quelles quels qui quoi sa se sera ses si soit son sont sur un une vos
    votre vous y
"""
_IGNORED = frozenset(_STOP_WORDS.split())
_WORD = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+")
_IDENTIFIER = re.compile(r"(?<![a-z0-9])[a-z0-9]+(?:_[a-z0-9]+)+")
_CAMEL_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z]{2})")
_ENGLISH, _FRENCH = Stemmer.Stemmer("english", 0), Stemmer.Stemmer("french", 0)
_stemmers_in_use = threading.Lock()


def terms(text: str) -> list[str]:
    return list(chain.from_iterable(map(_terms_of, text.split())))


@lru_cache(maxsize=2**16)
def _terms_of(token: str) -> tuple[str, ...]:
    is_csv_row = token.strip(",").count(",") > 1  # its commas part numbers, and mark no decimals
    words = _WORD.findall(fold(token.replace(",", " ") if is_csv_row else token))
    if len(parts := _CAMEL_HUMP.split(token)) > 1:
        words += [word for word in _WORD.findall(fold(" ".join(parts))) if word not in words]
    stems = [_stem(word) for word in words if word not in _IGNORED]
    return (*stems, *_IDENTIFIER.findall(token.lower())) if "_" in token else tuple(stems)


def _stem(word: str) -> str:
    """One stem whatever the language, since a question is too short to tell its own."""
    if word[0].isdigit():
        return word.replace(",", ".")
    with _stemmers_in_use:
        return str(_ENGLISH.stemWord(_FRENCH.stemWord(_ENGLISH.stemWord(word))))
