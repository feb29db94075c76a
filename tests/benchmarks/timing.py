"""One Python process, timed from outside, with no key."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path

AGENTLAB = ["-m", "agentlab"]


@dataclass(frozen=True, order=True)
class Run:
    wall_s: float
    cpu_s: float
    peak_mb: float
    stdout: str = field(repr=False)


def run(arguments, folder, **variables):
    kept = {k: v for k, v in os.environ.items() if not k.startswith(("GEMINI_", "GOOGLE_"))}
    paths = Path(folder, "stdout.txt"), Path(folder, "stderr.txt")
    start = time.perf_counter()
    with paths[0].open("wb") as stdout, paths[1].open("wb") as stderr:
        process = subprocess.Popen(
            [sys.executable, *map(str, arguments)],
            cwd=folder,
            env=kept | variables,
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=stderr,
        )
        _, status, usage = os.wait4(process.pid, 0)
    wall_s = time.perf_counter() - start
    if status:
        raise SystemExit(f"{arguments} failed:\n{paths[1].read_text()}")
    return Run(
        wall_s, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, paths[0].read_text()
    )
