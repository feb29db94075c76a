"""The program that runs inside every sandbox: it starts the code, watches it and reports.

Its text is sent to another Python, so it uses the standard library only and is never imported.
`supervised.py` writes the job and reads the report.
"""

import base64
import ctypes
import json
import os
import re
import resource
import select
import signal
import stat
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

POLL_S = 0.02
PR_SET_DUMPABLE = 4
KERNEL_BYTES_PER_FILE = 1024
LONGEST_NUMBER = 40


class Transcript:
    """Keeps both ends of what a pipe says, since a traceback comes last."""

    def __init__(self, pipe: int, limit: int) -> None:
        self.pipe, self.half = pipe, limit // 2
        self.kept = bytearray()
        self.cut = False
        os.set_blocking(pipe, False)

    def read(self, wait_s: float) -> None:
        select.select([self.pipe], [], [], wait_s)
        with suppress(BlockingIOError):
            self.kept += os.read(self.pipe, 1 << 20)
        if len(self.kept) > 2 * self.half:
            del self.kept[self.half : -self.half]
            self.cut = True

    def text(self) -> str:
        if not self.cut:
            return self.kept.decode(errors="replace")
        # The word at each cut goes too: part of a number would read as another number.
        head = re.sub(rb"\S{1,%d}\Z" % LONGEST_NUMBER, b"", self.kept[: self.half])
        tail = re.sub(rb"\A\S{1,%d}" % LONGEST_NUMBER, b"", self.kept[self.half :])
        return (head + b"\n[... output cut ...]\n" + tail).decode(errors="replace")


def supervise(job: dict[str, Any]) -> None:
    confined = job["confined"]
    if confined:
        if os.getpid() != 1:
            sys.exit("The sandbox has no process namespace of its own.")
        # The code has the same user: this keeps it from tracing us or writing our report.
        ctypes.CDLL(None).prctl(PR_SET_DUMPABLE, 0, 0, 0, 0)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        home = Path(scratch).resolve()
        work = home / "work"
        work.mkdir()
        for name, content in job["inputs"].items():
            (work / name).write_bytes(content)
        # Our end of the pipe stays open, so that it never reads as finished.
        reader, writer = os.pipe()
        transcript = Transcript(reader, job["max_output_bytes"])
        child = start(job, work, writer)
        try:
            stopped = watch(job, child, transcript)
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.kill(-1 if confined else -child.pid, signal.SIGKILL)
        transcript.read(0)
        files, left_out = ({}, 0) if stopped else new_files(job, work)
        report = {
            "status": child.wait(),
            "stopped": stopped,
            "output": transcript.text().replace(f"{home}/", ""),
            "files": files,
            "left_out": left_out,
        }
        print(job["marker"] + json.dumps(report), flush=True)


def start(job: dict[str, Any], work: Path, output: int) -> "subprocess.Popen[bytes]":
    def apply_limits() -> None:
        for name, value in job["rlimits"].items():
            resource.setrlimit(getattr(resource, name), (value, value))

    script = work.with_name("script.py")
    script.write_bytes(job["code"].encode(errors="replace"))
    environment = {
        "PATH": os.defpath,
        "PYTHONPATH": os.environ.get("PYTHONPATH", ""),
        **dict.fromkeys(("HOME", "TMPDIR", "MPLCONFIGDIR"), str(work.parent)),
        "MPLBACKEND": "Agg",
        "MPL_IGNORE_SYSTEM_FONTS": "1",
        # Each thread reserves address space, and counts as a process.
        **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MALLOC_ARENA_MAX"), "1"),
    }
    return subprocess.Popen(
        [sys.executable, "-u", "-B", "-X", "utf8", script],
        cwd=work,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=output,
        stderr=output,
        start_new_session=True,
        preexec_fn=apply_limits,
    )


def watch(job: dict[str, Any], child: "subprocess.Popen[bytes]", output: Transcript) -> str | None:
    """Wait for the code to end, or return the reason to stop it."""
    deadline = time.monotonic() + job["timeout_s"]
    while child.poll() is None:
        output.read(POLL_S)
        if time.monotonic() > deadline:
            return "time"
        if job["confined"]:
            if memory_in_use() > job["memory_bytes"]:
                return "memory"
            # Our input closes when the caller gives up or dies, even by SIGKILL.
            if select.select([sys.stdin], [], [], 0)[0]:
                return "cancelled"
        elif job["lease"] and not Path(job["lease"]).exists():
            return "cancelled"
    return None


def memory_in_use() -> int:
    """Of all the code's processes together, which no rlimit bounds, and of its empty files."""
    pages = 0
    for process in Path("/proc").iterdir():
        if process.name.isdigit() and process.name != "1":
            with suppress(OSError):
                pages += int((process / "statm").read_bytes().split()[1])
    disk = os.statvfs(tempfile.gettempdir())
    return pages * resource.getpagesize() + (disk.f_files - disk.f_ffree) * KERNEL_BYTES_PER_FILE


def new_files(job: dict[str, Any], work: Path) -> tuple[dict[str, str], int]:
    """The regular files that fit, smallest first, and how many others there were."""
    found = []
    with suppress(OSError):
        for path in work.iterdir():
            status = path.lstat()
            if stat.S_ISREG(status.st_mode) and path.name not in job["inputs"]:
                found.append((status.st_size, path))
    files: dict[str, str] = {}
    room = job["max_file_bytes"]
    for size, path in sorted(found)[: job["max_files"]]:
        if size <= room:
            with suppress(OSError):
                name = os.fsencode(path.name).decode(errors="replace")
                files[name] = base64.b64encode(path.read_bytes()).decode()
                room -= size
    return files, len(found) - len(files)
