"""Which files and passages are about a subject, so that none is answered with another's figure."""

import re
from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import accumulate

import numpy as np

from agentlab.dossier.corpus.ranking import Mask, Ranker, Scores
from agentlab.figures.terms import terms
from agentlab.figures.text import fold

OPENING_PASSAGES = 3
IN_PASSING = 0.5
"""The weight of a mention in another file, for a subject that has files of its own."""
_WORD = re.compile(r"[^\W\d_]+|\d+")
_LEGAL_FORM = re.compile(
    r"(?i)^the |[’']s$|,? (?:inc|corp|corporation|co|company|ltd|llc|plc|sas?|sarl|gmbh)\.?$"
)


class Subjects:
    def __init__(self, ranker: Ranker, labels: Sequence[str]) -> None:
        """`labels` holds the name and the title of each file."""
        self._ranker = ranker
        self._labels = [_WORD.findall(fold(label)) for label in labels]
        firsts = ranker.file_of.searchsorted(ranker.file_of)
        self._is_opening = np.arange(len(firsts)) - firsts < OPENING_PASSAGES
        self.files = lru_cache(64)(self._files)

    def is_named(self, subject: str) -> bool:
        return bool(self._passages(subject).any() or self.files(subject).any())

    def weights(self, subject: str, rivals: Collection[str]) -> Scores:
        """For each passage, how much it can be taken to speak of the subject, from 0 to 1."""
        file_of = self._ranker.file_of
        own, named = self.files(subject)[file_of], self._passages(subject)
        # A file with a name that says nothing may open with its subject, and then say "we" or "it".
        implied = self._in_files(named & self._is_opening)[file_of]
        if own.any():
            implied &= self._in_files(named, share=0.2)[file_of]
        implied[1:] |= named[:-1] & (file_of[1:] == file_of[:-1]) & ~own.any()
        for rival in rivals:
            if terms(rival) and not set(terms(rival)) <= set(terms(subject)):
                implied &= ~(self.files(rival)[file_of] | self._passages(rival))
        return np.where(own, 1, (named | implied) * (IN_PASSING if own.any() else 1.0))

    def _passages(self, subject: str) -> Mask:
        return self._ranker.holders(terms(_LEGAL_FORM.sub("", subject)))

    def _in_files(self, passages: Mask, share: float = 0) -> Mask:
        """The files of which more than this share of the passages are among those given."""
        file_of = self._ranker.file_of
        return np.bincount(file_of, passages) > share * np.bincount(file_of)

    def _files(self, subject: str) -> Mask:
        """Those whose name or title spells it, with or without its spaces."""
        name = _LEGAL_FORM.sub("", subject).strip()
        words = [word for word in _WORD.findall(fold(name)) if word not in ("and", "et")]
        spellings = {"".join(words), "".join(_WORD.findall(fold(name)))} - {""}
        is_acronym = name.isupper() and name.isalpha() and len(name) > 2
        return np.array([_spells(label, spellings, is_acronym) for label in self._labels], bool)


def _spells(label: Sequence[str], spellings: Collection[str], is_acronym: bool) -> bool:
    whole = "".join(label)
    if not any(spelling in whole for spelling in spellings):
        return False
    edges = {0, *accumulate(map(len, label))}
    return any(
        whole.startswith(spelling, start) and (is_acronym or start + len(spelling) in edges)
        for spelling in spellings
        for start in edges
    )
