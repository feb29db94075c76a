"""`bench.json`: the experiment as it was designed, written before its first trial."""

import random
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from agentlab.bench.matrix import Configuration
from agentlab.errors import UserError
from agentlab.runs.events import Record
from agentlab.runs.finding import BENCH
from agentlab.runs.folders import write_json
from agentlab.runs.run import JOURNAL, Run, refuse_newer

FORMAT = 1


class CaseRecord(Record):
    name: str
    origin: dict[str, Any]
    fingerprints: dict[str, str]


@dataclass(frozen=True)
class Slot:
    """The place of one trial in the schedule."""

    configuration: Configuration
    case: str
    number: int
    path: Path
    """Relative to the bench, which can therefore be moved."""


class _Versioned(Record):
    format: int


class Manifest(Record):
    format: int = FORMAT
    started_at: datetime
    simulated: bool
    passes: int
    jobs: int
    seed: int
    budget: float | None
    configurations: list[Configuration]
    cases: list[CaseRecord]
    settings: dict[str, Any]
    prompts: dict[str, str]
    """With `settings`, what lets a resume from another folder go on with the same experiment."""

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        path = folder / BENCH
        if not path.is_file():
            raise UserError(
                f"{folder} is not a bench: it has no {BENCH}.",
                hint="Name a folder that `agentlab bench` wrote.",
            )
        text = path.read_bytes()
        try:
            refuse_newer(path, _Versioned.model_validate_json(text).format, known=FORMAT)
            return cls.model_validate_json(text)
        except ValidationError as error:
            raise UserError(
                f"{path} is not the manifest of a bench.",
                hint="Restore the file from a copy, or run the bench again.",
            ) from error

    def write(self, folder: Path) -> None:
        write_json(folder / BENCH, self.model_dump(mode="json"))

    @property
    def trials(self) -> int:
        return self.passes * len(self.cases) * len(self.configurations)

    def slots(self) -> list[Slot]:
        """Every trial, in order. Shuffling each pass keeps a drifting service from taking sides."""
        shuffler = random.Random(self.seed)
        slots = []
        for number in range(1, self.passes + 1):
            for case in self.cases:
                slots += [
                    Slot(each, case.name, number, self.level(each, case) / str(number))
                    for each in shuffler.sample(self.configurations, len(self.configurations))
                ]
        return slots

    def level(self, configuration: Configuration, case: CaseRecord) -> Path:
        """Where the passes of a configuration on a case are."""
        return Path(configuration.name, case.name if len(self.cases) > 1 else "")

    def is_finished(self, folder: Path) -> bool:
        runs = (recorded(folder / slot.path) for slot in reversed(self.slots()))
        return all(run and run.finished for run in runs)


def recorded(folder: Path) -> Run | None:
    """The run in a trial's folder; None if it was killed before its first line, or never began."""
    try:
        with (folder / JOURNAL).open("rb") as journal:
            began = journal.readline().endswith(b"\n")
    except FileNotFoundError:
        return None
    return Run.open(folder) if began else None
