"""An open corpus. Only the files of its index are ever read, so no name can lead to another."""

import hashlib
import re
import sqlite3
import threading
import weakref
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from agentlab.dossier.corpus.excerpting import Excerpter
from agentlab.dossier.corpus.excerpts import Excerpt, Located, Passage, Place, PlaceKind
from agentlab.dossier.corpus.files import Listing, list_files
from agentlab.dossier.corpus.passages import StoredPassage
from agentlab.dossier.corpus.queries import Query
from agentlab.dossier.corpus.quotes import find_quote
from agentlab.errors import UserError
from agentlab.figures.terms import terms

if TYPE_CHECKING:
    from agentlab.dossier.corpus.subjects import Subjects

_FORMATS = "Give a folder of PDF, Office, ODT, HTML, Markdown, text, CSV, JSON or e-mail files."
_EXCERPT_ID = re.compile(r"s([1-9]\d{0,8})\.[1-9]\d{0,5}")
_PASSAGES = "file, number, heading, blocks FROM passages"


class _Entry(NamedTuple):
    title: str
    digest: str
    kind: PlaceKind
    positions: range
    """Of its passages, among those of the whole corpus."""


class Corpus:
    """Safe to share between threads. A file that is not in `files` raises `KeyError`."""

    def __init__(self, index: sqlite3.Connection, listing: Listing) -> None:
        from agentlab.dossier.corpus.ranking import Ranker

        self._index = index
        self._index_in_use = threading.Lock()
        weakref.finalize(self, index.close)
        rows = self._select("file, digest, title, kind, passages FROM files ORDER BY rowid")
        counts = [row[-1] for row in rows]
        firsts = accumulate(counts, initial=0)
        [(section_firsts,)] = self._select("firsts FROM sections")
        self._labels = [f"{file} {title}" for file, _, title, *_ in rows]
        self._ranker = Ranker(counts, self._labels, section_firsts, self._shelf, self._stored)
        self._entries = {
            file: _Entry(title, digest, kind, range(first, first + count))
            for (file, digest, title, kind, count), first in zip(rows, firsts, strict=False)
        }
        self._excerpter = Excerpter(listing.root, self._digest, self._on_page)
        self.files: Sequence[str] = tuple(self._entries)
        self.unreadable: Mapping[str, str] = dict(
            sorted([*listing.refused.items(), *self._select("file, reason FROM unreadable")])
        )
        self.fingerprint = hashlib.sha256(ascii([row[:2] for row in rows]).encode()).hexdigest()

    @classmethod
    def open(cls, root: Path, progress: Callable[[int, int], None] | None = None) -> Self:
        """Blocks while the folder is indexed, telling `progress` the files done and the total."""
        from agentlab.dossier.corpus.index import open_index

        if not root.is_dir():
            problem = "is not a folder" if root.exists() else "does not exist"
            raise UserError(f"The corpus {root} {problem}.", hint=_FORMATS)
        listing = list_files(root)
        corpus = cls(open_index(listing, progress), listing)
        if corpus.files:
            return corpus
        if not corpus.unreadable:
            raise UserError(f"The corpus {root} is empty.", hint=_FORMATS)
        named = [f"{file} ({why})" for file, why in corpus.unreadable.items()]
        more = f" and {len(named) - 3} more" if len(named) > 3 else ""
        raise UserError(
            f"No file of the corpus {root} can be read: {', '.join(named[:3])}{more}.",
            hint=_FORMATS,
        )

    def title(self, file: str) -> str:
        return self._entries[file].title

    def search(
        self,
        query: str,
        limit: int,
        *,
        files: Collection[str] = (),
        subject: str = "",
        rivals: Collection[str] = (),
    ) -> list[Passage]:
        """The best passages first, of these files and about this subject if they are given.

        A passage that does not name the subject is left out if it is about one of its `rivals`.
        """
        weights = self._subjects.weights(subject, rivals) if subject else None
        if files:
            chosen = self._ranker.within(self._entries[file].positions for file in files)
            weights = chosen if weights is None else chosen * weights
        best = self._ranker.best(Query.parse(query, known=terms(subject)), limit, weights)
        return [self._passage(stored) for stored in best]

    def mentions(self, subject: str) -> bool:
        """Whether any document names the subject, in its text, its title or its file's name."""
        return self._subjects.is_named(subject)

    def files_about(self, subject: str) -> list[str]:
        """The files whose name or title gives the subject."""
        chosen = self._subjects.files(subject)
        return [file for file, is_about in zip(self.files, chosen, strict=True) if is_about]

    def read(self, file: str, start: int, count: int) -> list[Passage]:
        """The passages numbered from `start`; fewer than `count` at the end of the file."""
        positions = self._entries[file].positions[max(start, 0) :][: max(count, 0)]
        return [self._passage(self._stored(position)) for position in positions]

    def page(self, file: str, number: int) -> list[Excerpt]:
        """The sentences and rows of a page or a slide."""
        passages = map(self._passage, self._on_page(file, number))
        return [excerpt for passage in passages for excerpt in passage.excerpts]

    def excerpt(self, excerpt_id: str) -> Excerpt:
        """Raises `KeyError` for an id that the corpus does not hold."""
        excerpts = self._passage(self._holder(excerpt_id)).excerpts
        return {excerpt.id: excerpt for excerpt in excerpts}[excerpt_id]

    def around(self, excerpt_id: str, count: int = 2) -> list[Excerpt]:
        """An excerpt among up to `count` neighbours on each side, in the order of its file."""
        excerpt, number = self.excerpt(excerpt_id), self._holder(excerpt_id).number
        passages = self.read(excerpt.file, number - 1, 3 if number else 2)
        near = [neighbour for passage in passages for neighbour in passage.excerpts]
        at = near.index(excerpt)
        return near[max(at - count, 0) : at + count + 1]

    def locate(self, file: str, quote: str) -> Located | None:
        """Where the quote first stands in the file, and in which exact words."""
        entry = self._entries[file]
        blocks = [block for at in entry.positions for block in self._stored(at).blocks]
        text = "\n".join(block.text for block in blocks)
        if (span := find_quote(text, quote)) is None:
            return None
        starts = accumulate((len(block.text) + 1 for block in blocks), initial=0)
        *_, (start, block) = (p for p in zip(starts, blocks, strict=False) if p[0] <= span[0])
        lines = text.count("\n", start, span[0]) if entry.kind == "line" else 0
        return Located(Place(entry.kind, block.place + lines), text[slice(*span)])

    @cached_property
    def _subjects(self) -> "Subjects":
        from agentlab.dossier.corpus.subjects import Subjects

        return Subjects(self._ranker, self._labels)

    def _passage(self, stored: StoredPassage) -> Passage:
        entry = self._entries[stored.file]
        excerpts = self._excerpter.excerpts(stored, entry.positions[stored.number], entry.kind)
        place = Place(entry.kind, stored.blocks[0].place)
        return Passage(stored.file, stored.heading, stored.text, place, stored.number, (*excerpts,))

    def _holder(self, excerpt_id: str) -> StoredPassage:
        found = _EXCERPT_ID.fullmatch(excerpt_id)
        if found is None or int(found[1]) > len(self._ranker.file_of):
            raise KeyError(excerpt_id)
        return self._stored(int(found[1]) - 1)

    def _stored(self, position: int) -> StoredPassage:
        [row] = self._select(f"{_PASSAGES} WHERE position = ?", position + 1)
        return StoredPassage.unpacked(*row)

    def _on_page(self, file: str, number: int) -> list[StoredPassage]:
        positions = self._entries[file].positions
        condition = "position > ? AND position <= ? AND place = ? ORDER BY position"
        rows = self._select(
            f"{_PASSAGES} WHERE {condition}", positions.start, positions.stop, number
        )
        return [StoredPassage.unpacked(*row) for row in rows]

    def _digest(self, file: str) -> str:
        return self._entries[file].digest

    def _shelf(self, shelf: int) -> bytes:
        rows = self._select("postings FROM shelves WHERE shelf = ?", shelf)
        return b"".join(postings for (postings,) in rows)

    def _select(self, statement: str, *values: object) -> list[Any]:
        with self._index_in_use:
            return self._index.execute(f"SELECT {statement}", values).fetchall()
