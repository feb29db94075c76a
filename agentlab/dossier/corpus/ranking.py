"""BM25 over passages. Postings are sorted arrays, so a query is a few numpy operations."""

from array import array
from collections.abc import Callable, Iterator
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from agentlab.dossier.corpus.passages import Passage
from agentlab.dossier.corpus.terms import terms

K1, B = 1.2, 0.6
# A term is known by its hash: a vocabulary would outgrow memory on a CSV of identifiers.
_POSTING = np.dtype([("term", "<u4"), ("passage", "<u4"), ("weight", "<f4")])
_SHELF_SHIFT = 20


class Postings:
    """The terms of each passage added, in order."""

    def __init__(self) -> None:
        self._terms = array("I")
        self._lengths = array("I")

    def add(self, passage: Passage) -> None:
        found = terms(f"{passage.file} {passage.heading} {passage.text}")
        self._terms.extend(map(crc32, map(str.encode, found)))
        self._lengths.append(len(found))

    def shelves(self) -> Iterator[tuple[int, bytes]]:
        """The postings, in groups of terms that are stored and fetched together."""
        if not self._terms:
            return
        lengths = np.asarray(self._lengths)
        keys = np.asarray(self._terms).astype(np.uint64)
        keys <<= 32
        keys |= np.repeat(np.arange(len(lengths), dtype=np.uint32), lengths)
        keys.sort()
        damping = K1 * (1 - B + B * lengths / lengths.mean())
        firsts = np.arange(1, 2 ** (32 - _SHELF_SHIFT), dtype=np.uint64) << (32 + _SHELF_SHIFT)
        for shelf, part in enumerate(np.split(keys, keys.searchsorted(firsts))):
            if len(part):
                pairs, counts = np.unique(part, return_counts=True)
                postings = np.empty(len(pairs), _POSTING)
                postings["term"], postings["passage"] = pairs >> 32, pairs & 0xFFFFFFFF
                postings["weight"] = counts * (K1 + 1) / (counts + damping[postings["passage"]])
                yield shelf, postings.tobytes()


def rank(
    query: str, limit: int, shelf: Callable[[int], bytes], firsts: NDArray[np.int64]
) -> list[int]:
    total = int(firsts[-1])
    scores = np.zeros(total)
    for term in dict.fromkeys(terms(query)):
        key = crc32(term.encode())
        postings = np.frombuffer(shelf(key >> _SHELF_SHIFT), _POSTING)
        postings = postings[postings["term"] == key]
        idf = np.log(1 + (total - len(postings) + 0.5) / (len(postings) + 0.5))
        scores[postings["passage"]] += idf * postings["weight"]
    matching = np.flatnonzero(scores)
    best = matching[np.argsort(-scores[matching], kind="stable")[: max(limit, 0)]]
    return [int(position) for position in best]
