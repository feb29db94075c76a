"""BM25 over all passages with numpy, then a closer look at the best of them."""

import re
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from agentlab.dossier.corpus.passages import StoredPassage
from agentlab.dossier.corpus.queries import Query
from agentlab.figures.terms import terms

Scores = NDArray[np.float64]
Mask = NDArray[np.bool_]

K1, B = 1.2, 0.75
SHORTLIST = 60
# What is added to a passage's BM25 score, in units of a term's rarity.
IN_FILE, IN_SENTENCE, IN_PHRASE, IN_HEADING = 0.3, 0.5, 0.4, 0.35
IN_SECTION = 0.6
WITH_FIGURE = 1.5
FROM_NEIGHBOUR = 0.25
# What a score is multiplied by.
OF_THE_YEAR = 1.3
"""For a file whose name or title gives the year that is asked about."""
SAME_PAGE = 0.8
"""For each better passage of the same page."""

# A term is known by its hash: a vocabulary would outgrow memory on a CSV of identifiers.
_POSTING = np.dtype([("term", "<u4"), ("passage", "<u4"), ("weight", "<f4")])
_SHELF_SHIFT = 20
_MOST_TOKENS_KEPT = 500_000
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n\n|\n(?=.*\|)")
_SECTION_NUMBER = re.compile(r"(?m)^\s*\d+\.\d+\S*\s+[A-Z]")


class _Hashes(dict[str, bytes]):
    """The packed terms of each token met. Looking them up is the inner loop of indexing."""

    def __missing__(self, token: str) -> bytes:
        if len(self) > _MOST_TOKENS_KEPT:
            self.clear()
        self[token] = packed = array("I", map(_hash, terms(token))).tobytes()
        return packed


class Postings:
    """The terms of each passage added, in order."""

    def __init__(self) -> None:
        self._hashes = _Hashes()
        self._terms = array("I")
        self._lengths = array("I")
        self.section_firsts = array("I")
        """The position of the first passage of each page, or of each stretch under a heading."""

    def add(self, passages: Sequence[StoredPassage], by_page: bool) -> None:
        """Those of one file."""
        name = passages[0].file.rsplit(".", 1)[0]
        section = None
        for passage in passages:
            own = passage.blocks[0].place if by_page else (passage.heading, passage.number // 8)
            if own != section:
                section = own
                self.section_firsts.append(len(self._lengths))
            tokens = f"{name} {passage.heading} {passage.labels} {passage.text}".split()
            before = len(self._terms)
            self._terms.frombytes(b"".join(map(self._hashes.__getitem__, tokens)))
            self._lengths.append(len(self._terms) - before)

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


class Ranker:
    """A passage is known by its position among those of the whole corpus."""

    def __init__(
        self,
        passages_per_file: Sequence[int],
        file_labels: Sequence[str],
        section_firsts: bytes,
        shelf: Callable[[int], bytes],
        passage: Callable[[int], StoredPassage],
    ) -> None:
        self._files = len(passages_per_file)
        self.file_of = np.repeat(np.arange(self._files), passages_per_file)
        firsts = np.frombuffer(section_firsts, np.uint32)
        self._section_of = firsts.searchsorted(np.arange(len(self.file_of)), side="right") - 1
        self._sections = len(firsts)
        self._file_labels = file_labels
        self._shelf = shelf
        self._passage = passage

    def holders(self, wanted: Iterable[str]) -> Mask:
        """The passages that hold every one of these terms."""
        holds_all = np.ones(len(self.file_of), bool)
        for term in wanted:
            holds = np.zeros_like(holds_all)
            holds[self._postings(term)["passage"]] = True
            holds_all &= holds
        return holds_all

    def within(self, ranges: Iterable[range]) -> Scores:
        """Weights that keep these positions only."""
        weights = np.zeros(len(self.file_of))
        for positions in ranges:
            weights[positions.start : positions.stop] = 1
        return weights

    def best(self, query: Query, limit: int, weights: Scores | None = None) -> list[StoredPassage]:
        """`weights` scale each passage's score."""
        scores, rarity = self._bm25(query.weights)
        scale = np.ones(len(scores)) if weights is None else weights
        if query.year:
            is_dated = np.array([query.year in label for label in self._file_labels])
            scale = scale * np.where(is_dated, OF_THE_YEAR, 1)[self.file_of]
        question = _Question(rarity, query.phrases, query.asks_for_figure)
        shortlist = []
        for position in _top(scores * scale, max(limit, SHORTLIST)):
            passage = self._passage(position)
            score = float(scale[position]) * question.score(float(scores[position]), passage)
            shortlist.append((score, passage))
        return _varied(shortlist)[: max(limit, 0)]

    def _postings(self, term: str) -> NDArray[np.void]:
        key = _hash(term)
        shelf = np.frombuffer(self._shelf(key >> _SHELF_SHIFT), _POSTING)
        return shelf[slice(*shelf["term"].searchsorted([key, key + 1]))]

    def _bm25(self, wanted: Mapping[str, float]) -> tuple[Scores, dict[str, float]]:
        total = len(self.file_of)
        scores, file_scores = np.zeros(total), np.zeros(self._files)
        section_scores = np.zeros(self._sections)
        rarity = {}
        for term, weight in wanted.items():
            postings = self._postings(term)
            passages = postings["passage"].astype(np.intp)
            rarity[term] = weight * _rarity(len(passages), total)
            scores[passages] += rarity[term] * postings["weight"]
            # A document may name its subject once, far from the passage that answers.
            files = np.bincount(self.file_of[passages], minlength=self._files) > 0
            file_scores += files * weight * _rarity(int(files.sum()), self._files)
            section_scores[self._section_of[passages]] += rarity[term]
        context = (
            IN_FILE * file_scores[self.file_of]
            + IN_SECTION * section_scores[self._section_of]
            + FROM_NEIGHBOUR * self._neighbours(scores)
        )
        return scores + context * (scores > 0), rarity

    def _neighbours(self, scores: Scores) -> Scores:
        """The better score of the passages on either side: an answer often follows its question."""
        same_file = self.file_of[1:] == self.file_of[:-1]
        before, after = np.append(0, scores[:-1] * same_file), np.append(scores[1:] * same_file, 0)
        return np.where(before > after, before, after)


@dataclass(frozen=True)
class _Question:
    rarity: Mapping[str, float]
    phrases: set[tuple[str, str]]
    asks_for_figure: bool

    def score(self, bm25: float, passage: StoredPassage) -> float:
        """Adds what BM25 cannot see: the terms in one sentence, side by side, or in the heading."""
        if len(_SECTION_NUMBER.findall(passage.text)) > 4:  # a table of contents answers nothing
            return bm25
        heading = terms(f"{passage.heading.rpartition(' > ')[2]} {passage.labels}")
        sentences = [terms(sentence) for sentence in _SENTENCE_END.split(passage.text)]
        pairs = {pair for found in (heading, *sentences) for pair in pairwise(found)}
        together = max(
            self._weight({*found, *heading}) * (WITH_FIGURE if self._answers(found) else 1)
            for found in sentences
        )
        return (
            bm25
            + IN_SENTENCE * together
            + IN_PHRASE * self._weight({term for pair in pairs & self.phrases for term in pair})
            + IN_HEADING * self._weight(set(heading))
        )

    def _answers(self, sentence: Sequence[str]) -> bool:
        return self.asks_for_figure and any(term[0].isdigit() for term in sentence)

    def _weight(self, found: set[str]) -> float:
        return sum(rarity for term, rarity in self.rarity.items() if term in found)


def _varied(scored: Iterable[tuple[float, StoredPassage]]) -> list[StoredPassage]:
    """The best first, but so that neither one page nor copies of one text crowd the others out."""
    pages: Counter[tuple[str, int]] = Counter()
    seen: set[tuple[str, str]] = set()
    ranks = []
    for score, passage in sorted(scored, key=lambda pair: -pair[0]):
        page, content = (passage.file, passage.blocks[0].place), (passage.heading, passage.text)
        ranks.append(((content in seen, -score * SAME_PAGE ** pages[page]), passage))
        pages[page] += 1
        seen.add(content)
    return [passage for _, passage in sorted(ranks, key=lambda pair: pair[0])]


def _hash(term: str) -> int:
    return crc32(term.encode())


def _rarity(holders: int, total: int) -> float:
    return float(np.log(1 + (total - holders + 0.5) / (holders + 0.5)))


def _top(scores: Scores, count: int) -> list[int]:
    """The positions of the highest positive scores; of equal ones, the first."""
    matching = np.flatnonzero(scores)
    if len(matching) > count:
        matching = matching[scores[matching] >= np.partition(scores[matching], -count)[-count]]
    return [int(p) for p in matching[np.argsort(-scores[matching], kind="stable")[:count]]]
