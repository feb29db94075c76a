"""What is compared: for each configuration, the trials recorded by a bench or by any harness."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING

from agentlab.bench.metrics import COST, INCOMPLETE, QUALITY, TIME, VOLUMES, is_timing
from agentlab.cost.measures import Measures
from agentlab.runs.events import RunConfig, Status

if TYPE_CHECKING:
    from agentlab.bench.manifest import Manifest


@dataclass(frozen=True)
class Trial:
    number: int | str
    case: str
    status: Status
    values: Mapping[str, float | None]
    measures: Measures | None = None
    """None for a row of a CSV."""

    def counted(self, metric: str) -> float | None:
        """The value for the statistics, which an unfinished trial does not have yet.

        The clock of a resumed trial stood still for a while, and some of its calls were replayed.
        """
        if self.status == "stopped":
            return None
        if self.measures and self.measures.resumed and is_timing(metric):
            return None
        return self.values.get(metric)


@dataclass(frozen=True, eq=False)
class Sample:
    name: str
    trials: list[Trial]
    variables: Mapping[str, str] = field(default_factory=dict)
    """Its settings, by the name of their flag. A CSV tells none."""
    paste: Sequence[str] = ()
    """The lines that give this configuration outside the bench."""

    @property
    def simulated(self) -> bool:
        return any(trial.measures and trial.measures.simulated for trial in self.trials)

    def values(self, metric: str) -> list[float]:
        return [value for values in self.by_case(metric).values() for value in values]

    def mean(self, metric: str) -> float | None:
        values = self.values(metric)
        return fmean(values) if values else None

    def by_case(self, metric: str) -> dict[str, list[float]]:
        return self._columns.get(metric, {})

    @cached_property
    def facts(self) -> dict[tuple[str, str], set[str]]:
        """What was really measured, by name and case."""
        facts: dict[tuple[str, str], set[str]] = {}
        for trial in self.trials:
            if m := trial.measures:
                answered = [
                    (f"the model {role} that answered", model)
                    for role, models in m.answered_by.items()
                    for model in models
                ]
                versions = [(f"the version of {name}", v) for name, v in m.versions.items()]
                changed = [(name, "changed") for name in m.changed]
                for name, value in (*m.fingerprints.items(), *changed, *versions, *answered):
                    facts.setdefault((name, trial.case), set()).add(value)
        return facts

    @cached_property
    def _columns(self) -> dict[str, dict[str, list[float]]]:
        columns: dict[str, dict[str, list[float]]] = {}
        for trial in self.trials:
            for metric in trial.values:
                if (value := trial.counted(metric)) is not None:
                    columns.setdefault(metric, {}).setdefault(trial.case, []).append(value)
        return columns


@dataclass(frozen=True)
class Source:
    """One argument of `compare`."""

    path: Path
    simulated: bool
    samples: list[Sample]
    conditions: Mapping[str, str] = field(default_factory=dict)
    """What bears on every trial, such as the number of jobs."""
    left: int = 0
    """Trials that have yet to finish. Under `--passes auto`, only those of the next round."""
    manifest: Manifest | None = None
    notes: tuple[str, ...] = ()

    @property
    def trials(self) -> list[Trial]:
        return [trial for sample in self.samples for trial in sample.trials]


def trial_of(measures: Measures, number: int, case: str) -> Trial:
    # A program's phases are its agents, which need not be the same in another program.
    phases = measures.phases if measures.command == "dossier" else {}
    values = {
        TIME: measures.duration_s,
        **{f"{phase}_s": seconds for phase, seconds in phases.items()},
        **{name: getattr(measures, name) for name in (*VOLUMES, COST, QUALITY)},
        INCOMPLETE: float(measures.status != "complete"),
    }
    # The quotes are most of its size, and stay in the trial's own mesures.json.
    light = measures.model_copy(update={"citations": []})
    return Trial(number, case, measures.status, values, light)


def variables_of(config: RunConfig) -> dict[str, str]:
    variables = {name: str(value) for name, value in config if name != "models"}
    for role, choice in config.models.items():
        provider = "" if choice.provider in ("gemini", "simulator") else f"{choice.provider}:"
        variables[f"model {role}"] = provider + choice.model
        variables[f"thinking {role}"] = choice.thinking or "default"
    return variables
