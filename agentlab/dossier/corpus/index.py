"""The index of a corpus: one SQLite file in the user's cache, never changed once written."""

import hashlib
import os
import shutil
import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from agentlab.dossier.corpus.blocks import Unreadable
from agentlab.dossier.corpus.files import Listing, read_document, reason
from agentlab.dossier.corpus.passages import cut, title_of
from agentlab.dossier.corpus.ranking import Postings
from agentlab.figures import terms, text

Progress = Callable[[int, int], None]

_SCHEMA = """
PRAGMA page_size = 16384;
PRAGMA journal_mode = OFF;
CREATE TABLE files (file TEXT PRIMARY KEY, title, digest, kind, passages);
CREATE TABLE sections (firsts);
CREATE TABLE unreadable (file, reason);
CREATE TABLE passages (position INTEGER PRIMARY KEY, file, number, heading, place, blocks);
CREATE TABLE shelves (shelf INTEGER PRIMARY KEY, postings);
"""


def open_index(listing: Listing, progress: Progress | None) -> sqlite3.Connection:
    """The index of these files as they are now, built first if need be."""
    try:
        return _cached(listing, progress)
    except (OSError, sqlite3.OperationalError):  # a read-only home, or a full disk
        database = sqlite3.connect(":memory:", check_same_thread=False)
        _build(database, listing, progress)
        return database


def _cached(listing: Listing, progress: Progress | None) -> sqlite3.Connection:
    root = os.fsencode(listing.root)
    folder = user_cache_path("agentlab") / "corpus" / _digest(root)
    # The code that writes an index is part of its name, so that no other version ever reads it.
    sources = [
        *sorted(Path(__file__).parent.rglob("*.py")),
        Path(terms.__file__),
        Path(text.__file__),
    ]
    code = b"".join(source.read_bytes() for source in sources)
    path = folder / f"{_digest(code + repr(listing.stamps).encode())}.sqlite"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        with suppress(sqlite3.DatabaseError):  # absent or damaged
            return _connect(path)
        _discard_outdated(folder)
        (folder / "root").write_bytes(root)
        draft = folder / "draft.sqlite"
        with closing(sqlite3.connect(draft)) as database:
            _build(database, listing, progress)
        return _connect(draft.replace(path))


def _connect(path: Path) -> sqlite3.Connection:
    uri = f"{path.absolute().as_uri()}?mode=ro&immutable=1"
    database = sqlite3.connect(uri, uri=True, check_same_thread=False)
    database.execute("SELECT count(*) FROM files")
    return database


def _discard_outdated(folder: Path) -> None:
    """An index holds a copy of the documents, so it should not outlive them."""
    for outdated in folder.glob("*.sqlite"):
        with suppress(OSError):  # Windows keeps a file that another process has open
            outdated.unlink()
    for marker in folder.parent.glob("*/root"):
        with suppress(OSError):
            if not Path(os.fsdecode(marker.read_bytes())).exists():
                shutil.rmtree(marker.parent)


def _build(database: sqlite3.Connection, listing: Listing, progress: Progress | None) -> None:
    database.executescript(_SCHEMA)
    postings = Postings()
    for done, file in enumerate(listing.stamps, 1):
        try:
            _add(database, postings, listing.root, file)
        except (OSError, Unreadable) as error:
            database.execute("INSERT INTO unreadable VALUES (?, ?)", (file, reason(error)))
        if progress:
            progress(done, len(listing.stamps))
    database.executemany("INSERT INTO shelves VALUES (?, ?)", postings.shelves())
    database.execute("INSERT INTO sections VALUES (?)", (postings.section_firsts,))
    database.commit()


def _add(database: sqlite3.Connection, postings: Postings, root: Path, file: str) -> None:
    digest = _digest((root / file).read_bytes())
    document = read_document(root / file)
    passages = cut(document, file)
    if not passages:
        raise Unreadable("no text")
    postings.add(passages, by_page=document.kind == "page")
    database.executemany(
        "INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?)",
        ((file, p.number, p.heading, p.blocks[0].place, p.packed()) for p in passages),
    )
    database.execute(
        "INSERT INTO files VALUES (?, ?, ?, ?, ?)",
        (file, title_of(document, file), digest, document.kind, len(passages)),
    )


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]
