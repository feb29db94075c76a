"""Which files of a folder belong to the corpus, and which reader each one gets."""

import os
import stat
from dataclasses import dataclass, field
from pathlib import Path
from pkgutil import resolve_name

from agentlab.dossier.corpus.blocks import MAX_FILE_MB, Document, Unreadable

# By name, so that a library is only imported for a corpus that needs it.
_READERS = {
    **dict.fromkeys((".md", ".markdown", ".mdx"), "readers.plain:read"),
    **dict.fromkeys((".txt", ".text", ".rst", ""), "readers.plain:read"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "readers.html:read"),
    **dict.fromkeys((".csv", ".tsv"), "readers.records:read_csv"),
    **dict.fromkeys((".json", ".jsonl"), "readers.records:read_json"),
    **dict.fromkeys((".xlsx", ".xlsm"), "readers.sheets:read"),
    ".docx": "readers.word:read",
    ".eml": "readers.mail:read",
    ".odt": "readers.opendocument:read",
    ".pdf": "pdf.text:read",
    ".pptx": "readers.slides:read",
}


@dataclass
class Listing:
    root: Path
    stamps: dict[str, tuple[int, int, int]] = field(default_factory=dict)
    """For each file to read, values that change whenever its content does."""
    refused: dict[str, str] = field(default_factory=dict)


def list_files(root: Path) -> Listing:
    """Walk the folder in a fixed order. Hidden files and Word's lock files are no documents."""
    listing = Listing(root.resolve())
    pending = [(str(listing.root), "")]
    while pending:
        folder, prefix = pending.pop()
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError as error:
            listing.refused[prefix or "."] = reason(error)
            continue
        for entry in entries:
            name = prefix + entry.name
            if entry.name.startswith((".", "~$")):
                continue
            if not _is_utf8(name):
                listing.refused[os.fsencode(name).decode(errors="replace")] = "name is not UTF-8"
            elif entry.is_dir(follow_symlinks=False):
                # An earlier dossier saved under the corpus must not become a source.
                if not Path(entry.path, "journal.jsonl").is_file():
                    pending.append((entry.path, name + "/"))
            else:
                _add(listing, name, entry)
    listing.stamps = dict(sorted(listing.stamps.items()))
    return listing


def read_document(path: Path) -> Document:
    document: Document = resolve_name(f"{__package__}.{_READERS[path.suffix.lower()]}")(path)
    return document


def reason(error: OSError | Unreadable) -> str:
    return (error.strerror or "").lower() if isinstance(error, OSError) else str(error)


def _add(listing: Listing, name: str, entry: os.DirEntry[str]) -> None:
    try:
        if entry.is_symlink() and not Path(os.path.realpath(entry)).is_relative_to(listing.root):
            raise Unreadable("link leading out of the corpus")
        status = entry.stat()
        if stat.S_ISDIR(status.st_mode):
            return  # a link to a folder that is read under its own name
        if not stat.S_ISREG(status.st_mode) or Path(name).suffix.lower() not in _READERS:
            raise Unreadable("unsupported format")
        if status.st_size > MAX_FILE_MB * 2**20:
            raise Unreadable(f"larger than {MAX_FILE_MB} MB")
        listing.stamps[name] = (status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    except (OSError, Unreadable) as error:
        listing.refused[name] = reason(error)


def _is_utf8(name: str) -> bool:
    return not any("\ud800" <= letter <= "\udfff" for letter in name)
