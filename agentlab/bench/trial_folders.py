"""What the folder of a trial holds, and the earlier attempts at it that were set aside."""

from itertools import count
from pathlib import Path

from agentlab.runs.run import JOURNAL, Run


def recorded(folder: Path) -> Run | None:
    """The run in a trial's folder; None if it was killed before its first line, or never began."""
    try:
        with (folder / JOURNAL).open("rb") as journal:
            began = journal.readline().endswith(b"\n")
    except FileNotFoundError:
        return None
    return Run.open(folder) if began else None


def set_aside(folder: Path) -> None:
    """A run that cannot go on is not deleted, since its calls were paid for."""
    names = (_set_aside_name(folder, number) for number in count(1))
    folder.rename(next(name for name in names if not name.exists()))


def _set_aside_name(folder: Path, number: int) -> Path:
    return folder.with_name(f"{folder.name}.cut-{number}")


def set_aside_runs(folder: Path) -> list[Run]:
    runs: list[Run] = []
    while run := recorded(_set_aside_name(folder, len(runs) + 1)):
        runs.append(run)
    return runs
