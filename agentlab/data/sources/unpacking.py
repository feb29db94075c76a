"""From the bytes on disk to plain files in UTF-8, in constant memory."""

import codecs
import gzip
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from functools import partial
from io import BufferedIOBase
from pathlib import Path
from typing import IO

from agentlab.data.sources.limits import check_unpacked
from agentlab.data.sources.workspace import Workspace
from agentlab.errors import UserError

ENCODING_HINT = "Pass --encoding (utf-8, utf-16, cp1252...), or save it as CSV, xlsx or Parquet."
_CHUNK_BYTES = 2**18
_DAMAGE = (gzip.BadGzipFile, zipfile.BadZipFile, EOFError, zlib.error)


class NotATable(UserError):
    """A file of another kind. In a folder or a zip it is skipped."""

    def __init__(self, name: str, kind: str) -> None:
        super().__init__(
            f"{name} is {kind}, not a table of sales.",
            hint="Export the sales as CSV, Excel or Parquet, with a row for each.",
        )


def gunzipped(path: Path, name: str, workspace: Workspace) -> Path:
    try:
        with gzip.open(path) as source:
            return _unpacked(source, name, path.stat().st_size, workspace)
    except _DAMAGE as error:
        raise _damaged(name, "gzip", error) from error


def unzipped(
    path: Path, name: str, members: list[str], workspace: Workspace
) -> Iterator[tuple[Path, str]]:
    """Members are written under names of ours, so that none can land outside the workspace."""
    try:
        with zipfile.ZipFile(path) as archive:
            sizes = (archive.getinfo(member).file_size for member in members)
            check_unpacked(name, path.stat().st_size, sum(sizes))
            for member in members:
                with archive.open(member) as source:
                    yield _unpacked(source, name, path.stat().st_size, workspace), member
    except _DAMAGE as error:
        raise _damaged(name, "zip", error) from error
    except (RuntimeError, NotImplementedError) as error:
        raise UserError(
            f"{name} is locked or packed in an unusual way.", hint="Unzip it, and pass the folder."
        ) from error


def _unpacked(
    source: IO[bytes] | BufferedIOBase, name: str, packed: int, workspace: Workspace
) -> Path:
    target = workspace.folder / workspace.new_name("unpacked")
    with target.open("wb") as file:
        while chunk := source.read(_CHUNK_BYTES):
            file.write(chunk)
            check_unpacked(name, packed, file.tell())
    return target


def _damaged(name: str, kind: str, error: Exception) -> UserError:
    return UserError(
        f"{name} is a damaged {kind} file: {error}.", hint="Export or download it again."
    )


def in_utf8(path: Path, name: str, encoding: str | None, workspace: Workspace) -> Path:
    encoding = encoding or _encoding_of(path, name)
    if codecs.lookup(encoding).name == "utf-8":
        return path
    target = workspace.folder / workspace.new_name("utf8")
    try:
        with (
            path.open(encoding=encoding, newline="") as source,
            target.open("w", encoding="utf-8", newline="") as file,
        ):
            shutil.copyfileobj(source, file, _CHUNK_BYTES)
    except UnicodeError as error:
        raise UserError(f"{name} is not {encoding} text.", hint=ENCODING_HINT) from error
    return target


def _encoding_of(path: Path, name: str) -> str:
    """Judged on the first stretch that is not plain ASCII, which may lie far into the file."""
    with path.open("rb") as file:
        chunks = iter(partial(file.read, _CHUNK_BYTES), b"")
        telling = next((chunk for chunk in chunks if not chunk.isascii() or b"\0" in chunk), b"")
        two_bytes_each = 10 * telling.count(0) > len(telling)
        if not two_bytes_each:
            telling += file.readline(_CHUNK_BYTES)  # Not to cut a character in two.
    if not telling:
        return "utf_8"
    from charset_normalizer import from_bytes

    # Unrestricted, the library takes cp1252 files for cp1250.
    likely = ["utf_16", "utf_16_le", "utf_16_be"] if two_bytes_each else ["utf_8", "cp1252"]
    matches = from_bytes(telling, cp_isolation=likely, threshold=10, preemptive_behaviour=False)
    if (best := matches.best()) is None:
        raise UserError(f"{name} is not text in a usual encoding.", hint=ENCODING_HINT)
    return "utf_8" if any("utf_8" in m.could_be_from_charset for m in matches) else best.encoding
