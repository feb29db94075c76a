"""An open corpus. Every answer comes from the index, so no name can lead to another file."""

import hashlib
import re
import sqlite3
import threading
import weakref
from array import array
from bisect import bisect_right
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple, Self

from agentlab.dossier.corpus.excerpts import Cell, Excerpt
from agentlab.dossier.corpus.files import list_files
from agentlab.dossier.corpus.passages import Located, Passage, Place, PlaceKind
from agentlab.dossier.corpus.quotes import find_quote
from agentlab.errors import UserError
from agentlab.figures.terms import terms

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

    def search(
        self, query: str, limit: int, *, files: Collection[str] = (), subject: str = ""
    ) -> list[Passage]:
        """The best passages first, of these files and about this subject if they are given."""
        among = [p for file in files for p in self._entries[file].positions] if files else None
        if subject:
            about = self._ranker.holders(subject)
            among = about if among is None else sorted({*among} & {*about})
        return [self._with_excerpts(found) for found in self._ranker.best(query, limit, among)]

    def mentions(self, subject: str) -> bool:
        """Whether any document names the subject, in its text, its title or its file's name."""
        return bool(self._ranker.holders(subject))

    def files_about(self, subject: str) -> list[str]:
        """The files that are about the subject as a whole, not those that name it in passing."""
        name = set(terms(subject))
        return [f for f in self.files if name and name <= set(terms(f"{f} {self.title(f)}"))]

    def excerpt(self, excerpt_id: str) -> Excerpt:
        """Raises `KeyError` for an id that the corpus does not hold."""
        if found := re.fullmatch(r"s(\d{1,9})\.\d+", excerpt_id):
            with suppress(ValueError):
                for excerpt in self._with_excerpts(self._passage(int(found[1]) - 1)).excerpts:
                    if excerpt.id == excerpt_id:
                        return excerpt
        raise KeyError(excerpt_id)

    def around(self, excerpt_id: str, count: int = 2) -> list[Excerpt]:
        """An excerpt among up to `count` neighbours on each side, in the order of its file."""
        excerpt = self.excerpt(excerpt_id)
        number = self._passage(int(excerpt_id[1:].partition(".")[0]) - 1).number
        near = [e for passage in self.read(excerpt.file, number - 1, 3) for e in passage.excerpts]
        at = near.index(excerpt)
        return near[max(at - count, 0) : at + count + 1]

    def _with_excerpts(self, passage: Passage) -> Passage:
        position = self._entries[passage.file].positions[passage.number]
        heading, _, last = passage.heading.rpartition(" > ")
        headers = [header.strip() for header in last.strip("|").split("|")] if "|" in last else []
        excerpts: list[Excerpt] = []
        for part in re.split(r"(?<=[.!?])\s+(?=[A-ZÀ-Ý])|\n\n|\n(?=.*\||[-*] )", passage.text):
            texts = [text.strip() for text in part.strip("|").split("|")] if "|" in part else []
            if not any(map(str.isalnum, part)):
                continue
            if texts and (not headers or texts == headers):
                headers = texts
                continue
            cells = tuple(map(Cell, texts, [*headers, *[""] * len(texts)]))
            excerpts.append(
                Excerpt(
                    f"s{position + 1}.{len(excerpts) + 1}",
                    passage.file,
                    passage.place,
                    heading if "|" in last else passage.heading,
                    " | ".join(texts) or " ".join(part.split()),
                    cells,
                )
            )
        return replace(passage, excerpts=tuple(excerpts))

    def read(self, file: str, start: int, count: int) -> list[Passage]:
        """The passages numbered from `start`; fewer than `count` at the end of the file."""
        positions = self._entries[file].positions[max(start, 0) :][: max(count, 0)]
        return [self._with_excerpts(self._passage(position)) for position in positions]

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
