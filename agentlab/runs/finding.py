"""The runs that a path holds: one run, the trials of a bench, or a whole output folder."""

import os
from collections.abc import Iterator
from pathlib import Path

from agentlab.errors import UserError
from agentlab.runs.run import JOURNAL, Run

BENCH = "bench.json"
# From an output folder: bench, configuration, case, pass.
_DEEPEST = 4


def owner(path: Path) -> Path:
    """A result file stands for the run or the bench that wrote it."""
    is_result = path.is_file() and path.suffix != ".jsonl"
    beside = (path.parent / name for name in (JOURNAL, BENCH))
    return path.parent if is_result and any(map(Path.is_file, beside)) else path


def is_one_run(path: Path) -> bool:
    return path.is_file() or (path / JOURNAL).is_file()


def runs_under(root: Path) -> Iterator[tuple[Run | UserError, Path | None]]:
    """Each run, or why it cannot be read, with the bench that it is a trial of."""
    for folder, bench in _folders(root, None, _DEEPEST):
        try:
            yield Run.open(folder), bench
        except UserError as error:
            yield error, bench


def _folders(folder: Path, bench: Path | None, depth: int) -> Iterator[tuple[Path, Path | None]]:
    if is_one_run(folder):
        yield folder, bench
    elif depth and os.access(folder, os.R_OK | os.X_OK):
        bench = folder if (folder / BENCH).is_file() else bench
        inside = [entry.name for entry in os.scandir(folder) if entry.is_dir()]
        # Pass 10 comes after pass 9.
        for name in sorted(inside, key=lambda name: name.zfill(9) if name.isdigit() else name):
            yield from _folders(folder / name, bench, depth - 1)
