"""The subjects of a plan: which ones are real, and where a text names them."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from agentlab.figures.terms import terms
from agentlab.figures.text import fold
from agentlab.scoring.names import Mention, Names, words

if TYPE_CHECKING:
    from agentlab.dossier.corpus import Corpus

_PROPER_NAME = re.compile(r"(?<=[\w,] )[A-ZÀ-Ý][\w-]+(?: [A-ZÀ-Ý\d][\w-]*)*")


def unknown(subjects: Sequence[str], request: str, corpus: "Corpus") -> list[str]:
    """One that the request names stays: the dossier must say that nothing was found on it."""
    names = dict.fromkeys(filter(None, map(str.strip, subjects)))
    return [n for n in names if fold(n) not in fold(request) and not corpus.mentions(n)]


def filed_in(request: str, corpus: "Corpus") -> list[str]:
    """The proper names of the request that have documents of their own."""
    names = dict.fromkeys(_PROPER_NAME.findall(request))
    return [name for name in names if 0 < len(corpus.files_about(name)) < len(corpus.files)]


def mentions(text: str, subjects: Sequence[str]) -> list[Mention]:
    return _names(tuple(filter(str.strip, subjects))).find(text) if subjects else []


def named_in(text: str, subjects: Sequence[str]) -> list[str]:
    """Each once, in reading order."""
    return list(dict.fromkeys(mention.subject for mention in mentions(text, subjects)))


@lru_cache(maxsize=256)
def _names(subjects: tuple[str, ...]) -> Names:
    """A proper name also goes by its first word, if no other subject has it: Acme Cloud is Acme."""
    spellings = {subject: subject for subject in subjects}
    for subject in subjects:
        first, *others = subject.split()
        sharing = [name for name in subjects if {*words(first)} & {*words(name)}]
        is_proper = others and first[0].isupper() and others[0][0].isupper()
        if is_proper and terms(first) and len(sharing) == 1:
            spellings.setdefault(first, subject)
    return Names(spellings)
