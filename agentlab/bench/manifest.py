"""`bench.json`: the experiment as it was designed, written before its first trial."""

import json
import random
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from pydantic import Field

from agentlab.bench.commands import ScoreCommand
from agentlab.bench.samples import variables_of
from agentlab.bench.workload import Case, Profile
from agentlab.errors import UserError
from agentlab.resources import bundled
from agentlab.runs.events import Record, RunConfig
from agentlab.runs.finding import BENCH
from agentlab.runs.folders import write_json
from agentlab.runs.run import refuse_newer

FORMAT = 2
FIRST_SAMPLE = 16
"""The cases on which a first forecast rests, where there are many."""


class Configuration(Record):
    name: str
    profile: Profile
    variables: dict[str, str]
    """All that tells it from the others. Two are compared if they differ in one of these."""
    settings: dict[str, Any] = Field(default_factory=dict)
    """Those that the bench's variables set."""
    prompts: dict[str, str] = Field(default_factory=dict)
    """The texts of its `--prompts` folder."""
    paste: list[str] = Field(default_factory=list)
    """The lines that give this configuration outside the bench."""


class Question(Record):
    """What the user wants decided."""

    choose: str | None = None
    tolerances: dict[str, str] = Field(default_factory=dict)


@dataclass(frozen=True)
class Slot:
    """The place of one trial in the schedule."""

    configuration: Configuration
    case: Case
    number: int
    path: Path
    """Relative to the bench, which can therefore be moved."""


class Manifest(Record):
    format: int = FORMAT
    started_at: datetime
    workload: str
    batch: bool = False
    """Each case is run once for its result, and nothing is compared."""
    simulated: bool
    passes: int
    """With `auto`, the most that may run."""
    auto: bool = False
    question: Question = Question()
    jobs: int
    seed: int
    budget: float | None
    configurations: list[Configuration]
    cases: list[Case]
    fingerprints: dict[str, dict[str, str]]
    """Of the inputs of each case."""
    score: ScoreCommand | None = None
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
        try:
            document = json.loads(path.read_bytes())
            refuse_newer(path, document["format"], known=FORMAT)
            if document["format"] == 1:
                document = _from_format_1(document)
            return cls.model_validate(document)
        except (ValueError, KeyError, TypeError) as error:
            raise UserError(
                f"{path} is not the manifest of a bench.",
                hint="Restore the file from a copy, or run the bench again.",
            ) from error

    def write(self, folder: Path) -> None:
        write_json(folder / BENCH, self.model_dump(mode="json"))

    @property
    def most_runs(self) -> int:
        """Of one configuration."""
        return self.passes * len(self.cases)

    @property
    def most_trials(self) -> int:
        return self.most_runs * len(self.configurations)

    @property
    def trials(self) -> int:
        """Those fixed in advance: none, if their number depends on the results."""
        return 0 if self.auto else self.most_trials

    def unread_prompts(self) -> str | None:
        """A warning, if a `--prompts` folder has a file whose edits can change nothing."""
        given = {name for each in self.configurations for name in each.prompts}
        unread = sorted(given - {"readme", *prompt_names()}) if given else []
        files = ", ".join(f"{name}.md" for name in unread)
        return f"In --prompts, no agent reads {files}." if unread else None

    def sequence(self) -> list[tuple[Case, int]]:
        """The cases and passes that each configuration goes through, in order.

        A bench draws the cases at random, so that wherever it stops, it has a fair sample of them.
        A batch keeps the order of its file, after a few from all through it that tell its cost.
        """
        if self.batch:
            sample = self.cases[:: max(len(self.cases) // FIRST_SAMPLE, 1)]
            drawn = {case.name for case in sample}
            rest = [case for case in self.cases if case.name not in drawn]
            return [(case, 1) for case in (*sample, *rest)]
        shuffler = random.Random(self.seed)
        return [
            (case, number)
            for number in range(1, self.passes + 1)
            for case in shuffler.sample(self.cases, len(self.cases))
        ]

    def slot(self, configuration: Configuration, case: Case, number: int) -> Slot:
        level = self.level(configuration, case)
        return Slot(configuration, case, number, level if self.batch else level / str(number))

    def level(self, configuration: Configuration, case: Case) -> Path:
        """Where the passes of a configuration on a case are. In a batch, its only run."""
        if self.batch:
            return Path(case.name)
        return Path(configuration.name, case.name if len(self.cases) > 1 else "")


def prompt_names() -> list[str]:
    return sorted(path.stem for path in bundled("prompts").glob("*.md"))


def _from_format_1(old: dict[str, Any]) -> dict[str, Any]:
    """It could only be a bench of dossiers. Its prompts ask for replies of another shape."""
    configurations = []
    for each in old["configurations"]:
        variables = variables_of(RunConfig.model_validate(each["config"]))
        profile = Profile(
            config=each["config"],
            variables=variables,
            simulated=old["simulated"],
            paid=not old["simulated"],
            judges=True,
        )
        configurations.append(
            Configuration(name=each["name"], profile=profile, variables=variables)
        )
    return old | {
        "format": FORMAT,
        "workload": "dossier",
        "configurations": configurations,
        "cases": [Case(name=case["name"], path=case["origin"]["case"]) for case in old["cases"]],
        "fingerprints": {case["name"]: case["fingerprints"] for case in old["cases"]},
        "prompts": {},
    }
