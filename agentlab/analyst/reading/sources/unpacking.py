"""From the bytes on disk to a UTF-8 file, in constant memory."""

import codecs
import gzip
import shutil
import zlib
from functools import partial
from pathlib import Path

from charset_normalizer import from_bytes

from agentlab.analyst.reading.sources.limits import check_unpacked
from agentlab.errors import UserError

_CHUNK_BYTES = 2**18
ENCODING_HINT = "Pass --encoding (utf-8, utf-16, cp1252...), or save it as CSV, xlsx or Parquet."


def gunzipped(path: Path, folder: Path) -> Path:
    target, packed = folder / "unpacked", path.stat().st_size
    try:
        with gzip.open(path) as source, target.open("wb") as file:
            while chunk := source.read(_CHUNK_BYTES):
                file.write(chunk)
                check_unpacked(path.name, packed, file.tell())
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise UserError(
            f"{path.name} is a damaged gzip file: {error}.", hint="Export or download it again."
        ) from error
    return target


def in_utf8(path: Path, name: str, encoding: str | None, folder: Path) -> Path:
    encoding = encoding or _encoding_of(path, name)
    if codecs.lookup(encoding).name == "utf-8":
        return path
    target = folder / "utf8"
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
    # Unrestricted, the library takes cp1252 files for cp1250.
    likely = ["utf_16", "utf_16_le", "utf_16_be"] if two_bytes_each else ["utf_8", "cp1252"]
    matches = from_bytes(telling, cp_isolation=likely, threshold=10, preemptive_behaviour=False)
    if (best := matches.best()) is None:
        raise UserError(f"{name} is not a text file.", hint=ENCODING_HINT)
    return "utf_8" if any("utf_8" in m.could_be_from_charset for m in matches) else best.encoding
