"""Run a program, keep its output, and leave none of its processes behind."""

import asyncio
import ctypes
import os
import secrets
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

GRACE_S = 2
"""Time given to a process to end by itself, and then to its pipes to empty."""
_MARK = "RECORDED_PROGRAM_ID"
_PR_SET_CHILD_SUBREAPER = 36

Sink = Callable[[bytes], object]


class NotStarted(Exception):
    """As for a script with no `#!` line, or an argument that is too long."""


class _Pipes(asyncio.SubprocessProtocol):
    """`asyncio.subprocess` would wait for a stray child that still holds the program's stdout."""

    def __init__(self, sinks: Mapping[int, Sink | None]) -> None:
        self._sinks = sinks
        self.exited = asyncio.Event()
        self.drained = asyncio.Event()
        self.failure: OSError | None = None

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        try:
            if sink := self._sinks[fd]:
                sink(data)
        except OSError as error:
            self.failure = error
            self.exited.set()

    def process_exited(self) -> None:
        self.exited.set()

    def connection_lost(self, exc: Exception | None) -> None:
        self.drained.set()


async def run_process(
    command: Sequence[str],
    *,
    environment: Mapping[str, str],
    cwd: Path | None,
    stdin: bytes | None,
    stdout: Sink,
    stderr: Sink | None,
    timeout_s: float | None,
    on_exit: Callable[[], None],
) -> int | None:
    """The exit code, or None after a timeout. With no `stdin` or `stderr`, it shares ours.

    `on_exit` is called as the program ends, before the time that its children take to follow.
    """
    mark = secrets.token_hex(8)
    pipes = _Pipes({1: stdout, 2: stderr})
    with _adopting_orphans():
        starting = asyncio.ensure_future(
            asyncio.get_running_loop().subprocess_exec(
                lambda: pipes,
                *command,
                env={**environment, _MARK: mark},
                cwd=cwd,
                stdin=None if stdin is None else subprocess.PIPE,
                stderr=None if stderr is None else subprocess.PIPE,
                start_new_session=True,
            )
        )
        interruption = None
        try:
            try:
                await asyncio.shield(starting)
            except asyncio.CancelledError as cancelled:
                # Cut short, the start would end the program and leave its children running.
                interruption = cancelled
            transport, _ = await starting
        except (OSError, ValueError) as error:
            raise NotStarted(getattr(error, "strerror", None) or str(error)) from error
        try:
            if interruption:
                raise interruption
            feed = transport.get_pipe_transport(0)
            if stdin is not None and isinstance(feed, asyncio.WriteTransport):
                feed.write(stdin)
                feed.write_eof()
            with suppress(TimeoutError):
                await asyncio.wait_for(pipes.exited.wait(), timeout_s)
            exit_code = transport.get_returncode()
        finally:
            on_exit()
            try:
                await _end_family(transport.get_pid(), mark)
                with suppress(TimeoutError):
                    await asyncio.wait_for(pipes.drained.wait(), GRACE_S)
            finally:
                transport.close()
    if pipes.failure:
        raise pipes.failure
    return exit_code


async def _end_family(leader: int, mark: str) -> None:
    """Ask, wait, then kill. A second Ctrl-C skips the wait."""
    family = _family(leader, mark)
    try:
        for process in family:
            with suppress(psutil.Error):
                process.terminate()
        deadline = time.monotonic() + GRACE_S
        while any(map(_is_alive, family)) and time.monotonic() < deadline:  # noqa: ASYNC110
            await asyncio.sleep(0.01)
    finally:
        if family:
            family |= _family(leader, mark)
        for process in family:
            with suppress(psutil.Error):
                process.kill()
        if sys.platform != "win32":
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(leader, signal.SIGKILL)
        # The event loop collects the leader itself.
        psutil.wait_procs([process for process in family if process.pid != leader], GRACE_S)


def _family(leader: int, mark: str) -> set[psutil.Process]:
    """Those of our descendants that come from this program: other trials may be running."""
    family: set[psutil.Process] = set()
    for child in psutil.Process().children():
        with suppress(psutil.Error, ProcessLookupError):
            in_session = sys.platform != "win32" and os.getsid(child.pid) == leader
            if child.pid == leader or in_session or child.environ().get(_MARK) == mark:
                family |= {child, *child.children(recursive=True)}
    return family


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


_programs_running = 0


@contextmanager
def _adopting_orphans() -> Iterator[None]:
    """On Linux, a daemon that the program leaves becomes our child, and so can be found."""
    global _programs_running
    _programs_running += 1
    _set_subreaper(True)
    try:
        yield
    finally:
        _programs_running -= 1
        _set_subreaper(_programs_running > 0)


def _set_subreaper(on: bool) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(on), 0, 0, 0)
