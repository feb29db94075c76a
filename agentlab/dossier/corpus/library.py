"""An open corpus. Every answer comes from the index, so no name can lead to another file."""

import hashlib
import sqlite3
import threading
import weakref
from array import array
from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple, Self

from agentlab.dossier.corpus.files import list_files
from agentlab.dossier.corpus.passages import Located, Passage, Place, PlaceKind
from agentlab.dossier.corpus.quotes import find_quote
from agentlab.errors import UserError

_FORMATS = "Give a folder of Markdown, text, HTML, PDF, DOCX or CSV files."


class _Entry(NamedTuple):
    title: str
    kind: PlaceKind
    positions: range
    """Of its passages, among those of the whole corpus."""


class Corpus:
    """Safe to share between threads. A file that is not in `files` raises `KeyError`."""

    def __init__(self, index: sqlite3.Connection, refused: Mapping[str, str]) -> None:
        from agentlab.dossier.corpus.ranking import Ranker

        self._index = index
        self._index_in_use = threading.Lock()
        weakref.finalize(self, index.close)
        rows = self._select("file, digest, title, kind, passages FROM files ORDER BY rowid")
        counts = [row[-1] for row in rows]
        firsts = accumulate(counts, initial=0)
        self._ranker = Ranker(counts, self._shelf, self._passage)
        self._entries = {
            file: _Entry(title, kind, range(first, first + count))
            for (file, _, title, kind, count), first in zip(rows, firsts, strict=False)
        }
        self.files: Sequence[str] = tuple(self._entries)
        self.unreadable: Mapping[str, str] = dict(
            sorted([*refused.items(), *self._select("file, reason FROM unreadable")])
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
        corpus = cls(open_index(listing, progress), listing.refused)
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

    def search(self, query: str, limit: int) -> list[Passage]:
        """The best passages first. Any text is a query."""
        return self._ranker.best(query, limit)

    def read(self, file: str, start: int, count: int) -> list[Passage]:
        """The passages numbered from `start`; fewer than `count` at the end of the file."""
        positions = self._entries[file].positions[max(start, 0) :][: max(count, 0)]
        return [self._passage(position) for position in positions]

    def locate(self, file: str, quote: str) -> Located | None:
        """Where the quote first stands in the file, and in which exact words."""
        kind = self._entries[file].kind
        [(starts, text)] = self._select("starts, text FROM texts WHERE file = ?", file)
        if (span := find_quote(text, quote)) is None:
            return None
        return Located(Place(kind, bisect_right(array("I", starts), span[0])), text[slice(*span)])

    def _passage(self, position: int) -> Passage:
        [(file, heading, text, place, number)] = self._select(
            "file, heading, text, place, number FROM passages WHERE position = ?", position + 1
        )
        return Passage(file, heading, text, Place(self._entries[file].kind, place), number)

    def _shelf(self, shelf: int) -> bytes:
        rows = self._select("postings FROM shelves WHERE shelf = ?", shelf)
        return b"".join(postings for (postings,) in rows)

    def _select(self, statement: str, *values: object) -> list[Any]:
        with self._index_in_use:
            return self._index.execute(f"SELECT {statement}", values).fetchall()
