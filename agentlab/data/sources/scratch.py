"""Temporary folders. They hold the user's rows, so they go even when the process is told to end."""

import errno
import os
import shutil
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

from agentlab.errors import UserError

_ENDINGS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
_NO_ROOM = (errno.ENOSPC, errno.EFBIG, errno.EDQUOT)
_in_use: set[Path] = set()


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with _removed_on_signal(), TemporaryDirectory(prefix="agentlab-") as name:
        folder = Path(name)
        _in_use.add(folder)
        try:
            yield folder
        finally:
            _in_use.discard(folder)


@contextmanager
def _removed_on_signal() -> Iterator[None]:
    """For programs that use the API. One with its own handler, such as the CLI, unwinds."""
    in_main_thread = threading.current_thread() is threading.main_thread()
    taken = [n for n in _ENDINGS if in_main_thread and signal.getsignal(n) == signal.SIG_DFL]
    for number in taken:
        signal.signal(number, _remove_and_end)
    try:
        yield
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)


def is_out_of_room(error: OSError) -> bool:
    return error.errno in _NO_ROOM


def no_room() -> UserError:
    return UserError(
        f"The temporary folder {gettempdir()} is full.",
        hint="Free some space, or set TMPDIR to a folder with room for a copy of the data.",
    )


def _remove_and_end(number: int, _frame: object) -> None:
    for folder in list(_in_use):
        shutil.rmtree(folder, ignore_errors=True)
    signal.signal(number, signal.SIG_DFL)
    os.kill(os.getpid(), number)
