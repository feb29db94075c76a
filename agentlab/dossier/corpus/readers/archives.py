"""Office files are zip archives of XML."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from agentlab.dossier.corpus.blocks import MAX_FILE_MB, Unreadable


@contextmanager
def office_archive(path: Path) -> Iterator[zipfile.ZipFile]:
    """Whatever goes wrong while the file is parsed makes it unreadable."""
    try:
        with zipfile.ZipFile(path) as archive:
            parts = (part for part in archive.infolist() if part.filename.endswith(".xml"))
            if sum(part.file_size for part in parts) > MAX_FILE_MB * 2**20:
                raise Unreadable(f"larger than {MAX_FILE_MB} MB once unpacked")
            yield archive
    except Unreadable:
        raise
    except Exception as error:  # zip, XML and package errors share no base class
        raise Unreadable(f"password-protected or damaged {path.suffix[1:].upper()}") from error
