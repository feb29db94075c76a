"""Text as the terms that search compares: no case, accents, endings or stop words."""

import re
import threading
import unicodedata
from functools import lru_cache
from itertools import chain, pairwise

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
# Thai, Lao, Burmese, Khmer, kana and Chinese characters, and Hangul, whose particles are attached.
_UNSPACED = re.compile(
    "([\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff"
    "\uac00-\ud7a3\uf900-\ufaff\uff66-\uff9f]+)"
)
_IDENTIFIER = re.compile(r"(?<![a-z0-9])[a-z0-9]+(?:_[a-z0-9]+)+")
_CAMEL_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z]{2})")
_ENGLISH, _FRENCH = Stemmer.Stemmer("english", 0), Stemmer.Stemmer("french", 0)
_stemmers_in_use = threading.Lock()


def terms(text: str) -> list[str]:
    return list(chain.from_iterable(map(_terms_of, text.split())))


@lru_cache(maxsize=2**16)
def _terms_of(token: str) -> tuple[str, ...]:
    if not token.isascii() and len(runs := _UNSPACED.split(token)) > 1:
        found = (_pairs(run) if index % 2 else _terms_of(run) for index, run in enumerate(runs))
        return tuple(chain.from_iterable(found))
    is_csv_row = token.strip(",").count(",") > 1  # its commas part numbers, and mark no decimals
    words = _WORD.findall(fold(token.replace(",", " ") if is_csv_row else token))
    if len(parts := _CAMEL_HUMP.split(token)) > 1:
        words += [word for word in _WORD.findall(fold(" ".join(parts))) if word not in words]
    stems = [_stem(word) for word in words if word not in _IGNORED]
    return (*stems, *_IDENTIFIER.findall(token.lower())) if "_" in token else tuple(stems)


def _pairs(run: str) -> tuple[str, ...]:
    """With no spaces, a word may be any two neighbouring characters, or one Chinese one."""
    letters = unicodedata.normalize("NFKC", run)
    alone = [letter for letter in letters if len(letters) == 1 or "\u3400" <= letter <= "\u9fff"]
    return (*map("".join, pairwise(letters)), *alone)


def _stem(word: str) -> str:
    """One stem whatever the language, since a question is too short to tell its own."""
    if word[0].isdigit():
        return word.replace(",", ".")
    with _stemmers_in_use:
        return str(_ENGLISH.stemWord(_FRENCH.stemWord(_ENGLISH.stemWord(word))))
