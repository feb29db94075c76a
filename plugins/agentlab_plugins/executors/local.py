"""The `local` executor: this installation's Python and libraries, under bubblewrap."""

import asyncio
import os
import platform
import shutil
import socket
import sys
import tempfile
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from agentlab.analyst.executor import Outcome
from agentlab.errors import UserError
from agentlab_plugins.executors import seccomp
from agentlab_plugins.executors.supervised import (
    FROM_STDIN,
    MB,
    Limits,
    confined_job,
    last_line,
    run_confined,
)

NOBODY = "65534"
SYSTEM_PATHS = (
    *("/bin", "/lib", "/lib64", "/usr/bin", "/usr/lib", "/usr/lib64", "/usr/local/lib"),
    *("/etc/ld.so.cache", "/usr/share/zoneinfo"),
)
OTHERWISE = "or pass --executor container"
SELF_TEST = """
import importlib.util, os, resource, socket

def refused(action):
    try:
        action()
    except OSError:
        return True

def fork_past_the_limit():
    resource.setrlimit(resource.RLIMIT_NPROC, (1, 1))
    os.fork() or os._exit(0)

checks = {
    "the code can see this machine's files": not os.path.exists(CANARY),
    "the code can use the network": refused(lambda: socket.create_connection(LISTENER, 5)),
    "the limit on processes does not hold": refused(fork_past_the_limit),
    "pandas cannot be read from it": importlib.util.find_spec("pandas"),
}
print(*(fault for fault, passed in checks.items() if not passed), sep="; ")
"""


class Bubblewrap:
    """Constructing it proves the isolation, or raises."""

    def __init__(self, limits: Limits) -> None:
        if sys.platform != "linux" or platform.machine() not in seccomp.ARCHITECTURES:
            raise UserError(
                "The local executor needs Linux on x86-64 or ARM64.",
                hint="Pass --executor container.",
            )
        self._limits = limits
        self._bwrap = _program("bwrap", package="bubblewrap")
        # On a thread, since the caller may already be inside an event loop.
        with ThreadPoolExecutor(1) as thread:
            thread.submit(asyncio.run, self._test_isolation()).result()

    async def run(self, code: str, inputs: Mapping[str, bytes]) -> Outcome:
        job = confined_job(code, inputs, self._limits, RLIMIT_NPROC=self._limits.processes)
        with tempfile.TemporaryFile() as rules:
            rules.write(seccomp.program(platform.machine()))
            rules.seek(0)
            command = self._command(self._limits.disk_bytes(inputs), rules.fileno())
            return await run_confined(command, job, self._limits, env={}, pass_fds=[rules.fileno()])

    def _command(self, disk_bytes: int, rules: int) -> list[str]:
        # Not the whole of a virtual environment: it may share its folder with a project.
        python = os.path.realpath(getattr(sys, "_base_executable", sys.executable))
        standard = [os.path.realpath(Path(sys.base_prefix, name)) for name in ("lib", "lib64")]
        packages = [p for p in sys.path if Path(p).name in ("site-packages", "dist-packages")]
        visible = _read_only([*SYSTEM_PATHS, python, *standard, *packages])
        return [
            *(self._as_nobody(visible) if os.geteuid() == 0 else ()),
            *(self._bwrap, "--unshare-all", "--unshare-user", "--disable-userns"),
            *("--uid", NOBODY, "--gid", NOBODY, "--hostname", "sandbox", "--seccomp", str(rules)),
            *("--as-pid-1", "--die-with-parent", "--new-session", "--proc", "/proc"),
            *("--dev", "/dev", "--size", str(MB), "--tmpfs", "/dev/shm", "--remount-ro", "/dev"),
            *("--size", str(disk_bytes), "--tmpfs", "/tmp", *visible, "--remount-ro", "/"),
            *("--chdir", "/", "--setenv", "PYTHONPATH", os.pathsep.join(packages)),
            *(python, "-I", "-S", "-X", "utf8", "-c", FROM_STDIN),
        ]

    def _as_nobody(self, visible: list[str]) -> list[str]:
        """The kernel exempts root from the limit on processes, even in a user namespace.

        This outer layer lets `nobody` reach a Python that is installed under /root.
        """
        setpriv = _program("setpriv", package="util-linux")
        return [
            *(self._bwrap, "--dir", "/tmp", *visible, *_read_only([self._bwrap, setpriv])),
            *("--bind", "/proc", "/proc", "--dev", "/dev", "--chdir", "/"),
            *("--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"),
            *(setpriv, "--reuid", NOBODY, "--regid", NOBODY, "--clear-groups", "--inh-caps=-all"),
        ]

    async def _test_isolation(self) -> None:
        with (
            tempfile.NamedTemporaryFile() as canary,
            socket.create_server(("127.0.0.1", 0)) as listener,
        ):
            targets = f"CANARY, LISTENER = {canary.name!r}, {listener.getsockname()!r}"
            result = await self.run(targets + SELF_TEST, {})
        if not result.ok or result.output.strip():
            raise UserError(
                f"The local sandbox failed its own test: {last_line(result.output)}",
                hint="It needs bubblewrap 0.8 or later, Linux 5.14 or later, and user namespaces "
                f"allowed for bwrap; mend that, {OTHERWISE}.",
            )


def _program(name: str, *, package: str) -> str:
    if path := shutil.which(name):
        return os.path.realpath(path)
    raise UserError(
        f"The local executor needs the {name} program.",
        hint=f"Install your system's {package} package, {OTHERWISE}.",
    )


def _read_only(paths: Iterable[str]) -> list[str]:
    words = []
    for path in filter(Path.exists, map(Path, dict.fromkeys(paths))):
        # The parents that a bind makes by itself are closed to other users.
        words += ["--dir", str(path.parent), "--ro-bind", str(path), str(path)]
    return words
