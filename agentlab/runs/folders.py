"""Run folders: never reused, never written by two processes, never left half-written."""

import errno
import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from itertools import count
from pathlib import Path

from agentlab.errors import Stopped, UserError


def check_unused(out: Path | None) -> None:
    """Refuse `--out` early, before any slow or paid work."""
    if out is not None and out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise UserError(
            f"{out} already exists and is not an empty folder.",
            hint="Pass a new or empty folder to --out; results are never overwritten.",
        )


def new_folder(out: Path | None, *, root: Path, command: str) -> Path:
    """`out` if it is new or empty; by default, a dated folder under `root`."""
    if out is not None:
        check_unused(out)
        out.mkdir(parents=True, exist_ok=True)
        return out
    root.mkdir(parents=True, exist_ok=True)
    stem = f"{command}-{datetime.now():%Y%m%d-%H%M%S}"
    for number in count(1):
        folder = root / (stem if number == 1 else f"{stem}-{number}")
        try:
            folder.mkdir()
        except FileExistsError:
            continue
        break
    return folder


@contextmanager
def exclusive(folder: Path) -> Iterator[None]:
    """Hold a folder against other writers. The system frees it if this process dies."""
    from filelock import FileLock, Timeout

    lock = FileLock(folder / ".lock", blocking=False, thread_local=False)
    try:
        lock.acquire()
    except Timeout as error:
        raise UserError(
            f"Another agentlab process is writing {folder}.", hint="Wait for it to end, or stop it."
        ) from error
    try:
        yield
    finally:
        lock.release()


@contextmanager
def stop_when_full(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise Stopped(
            f"No room left to write in {folder}: {error.strerror}.",
            hint="Free some space, then run `agentlab resume` on the folder.",
        ) from error


def write_atomic(path: Path, content: str | bytes) -> None:
    """Readers see the whole file or none of it."""
    draft = path.with_name(f".{path.name}.part")
    with stop_when_full(path.parent):
        try:
            draft.write_bytes(content.encode() if isinstance(content, str) else content)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def write_json(path: Path, document: object) -> None:
    write_atomic(path, json.dumps(document, indent=2, ensure_ascii=False, allow_nan=False) + "\n")


def fingerprint(*texts: str) -> str:
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:16]
