"""What a bench asks of the agent that it measures. Workloads come from `agentlab_workloads`."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from pydantic import Field

from agentlab.config import Settings
from agentlab.runs.events import Record, Tariff, Usage

if TYPE_CHECKING:
    from agentlab.model.lab import Lab
    from agentlab.runs.journal import Journal

Progress = Callable[[int, int], None]
"""Told how many files are read, and of how many."""


class Case(Record):
    """One question put to every configuration. The bench scores the answer, not the workload."""

    name: str
    """Unique in its bench, and safe as a folder's name."""
    input: str | None = None
    """None if the case has no text of its own: a `--case` folder, or no case at all."""
    expect: str | None = None
    rubric: Path | None = None
    path: Path | None = None
    """What `--case` named, as an absolute path."""
    corpus: Path | None = None
    listed_in: Path | None = None
    """The folder of the file of cases, for an input that is a path."""


@dataclass(frozen=True)
class Setup:
    """One combination of the bench's variables, as the user gave them."""

    settings: Settings
    command: tuple[str, ...] = ()
    """The words of `--run`, with their `{placeholders}` still in them."""
    variables: Mapping[str, str] = field(default_factory=dict)
    """The values of `--vary` that are not settings. For a command, all of them."""
    swaps: Mapping[str, str] = field(default_factory=dict)
    """The model to ask in place of each model that the agent names."""


class Profile(Record):
    """A setup as its workload understood it. It is kept in `bench.json` for `resume`."""

    config: dict[str, Any]
    """Whatever the workload needs to run this setup again from any folder. JSON, and no secret."""
    variables: dict[str, str] = Field(default_factory=dict)
    """What else tells it apart from other setups, such as the model of each role."""
    simulated: bool = False
    """Known to be simulated before it runs. A trial's journal may also say so."""
    paid: bool = True
    judges: bool = False
    """Whether its runs score themselves by the case's rubric, a judge's items included."""


@dataclass(frozen=True)
class Estimate:
    """A guess at one trial, used until real trials have run."""

    calls: Sequence[tuple[Tariff, Usage]]
    """The tokens expected of each model."""
    duration_s: float


@dataclass(frozen=True)
class Job:
    """One trial to run."""

    config: Mapping[str, Any]
    case: Case
    folder: Path
    """It exists, and is empty unless `resumed`."""
    lab: Lab
    """Charge every call to `lab.budget`, which the whole bench shares."""
    watch: Callable[[Journal], None]
    """Call it with the journal as the run begins, for the progress line."""
    resumed: bool = False
    """The folder holds a run that was cut off, and its spend is already counted."""


class Workload(Protocol):
    resumable: bool
    """Whether `run` can go on with a trial that was cut off. If not, that trial starts again."""

    def profile(self, setup: Setup, cases: Sequence[Case]) -> Profile:
        """Check a setup before anything is spent. Raise `UserError` for what it cannot honour."""
        ...

    async def prepare(
        self, configs: Sequence[Mapping[str, Any]], cases: Sequence[Case], progress: Progress
    ) -> Mapping[str, Mapping[str, str]]:
        """Read the cases and warm up, so that no trial is timed for it.

        Returns, by the name of each case, a hash of each input that could change before a resume.
        """
        ...

    def estimate(self, config: Mapping[str, Any], case: Case) -> Estimate | None:
        """None if only running it can tell."""
        ...

    async def run(self, job: Job) -> None:
        """Leave a journal in the folder. A failure of the agent ends it as `partial`.

        At the cap or a quota, end it as `stopped` and raise `Stopped`.
        """
        ...

    def output(self, folder: Path) -> str:
        """The text that a finished trial gave, for scoring and for `review`."""
        ...
