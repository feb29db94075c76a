"""What is compared: for each configuration, the trials recorded by a bench or by any harness."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from statistics import fmean

from agentlab.bench.metrics import TIMING
from agentlab.cost.measures import Measures
from agentlab.runs.events import RunConfig, Status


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
        if self.measures and self.measures.resumed and metric in TIMING:
            return None
        return self.values.get(metric)


@dataclass(frozen=True, eq=False)
class Sample:
    name: str
    trials: list[Trial]
    variables: Mapping[str, str] = field(default_factory=dict)
    """Its settings, by the name of their flag. A CSV tells none."""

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
    planned: int = 0
    notes: tuple[str, ...] = ()

    @property
    def trials(self) -> list[Trial]:
        return [trial for sample in self.samples for trial in sample.trials]


def variables_of(config: RunConfig) -> dict[str, str]:
    variables = {name: str(value) for name, value in config if name != "models"}
    for role, choice in config.models.items():
        provider = "" if choice.provider in ("gemini", "simulator") else f"{choice.provider}:"
        variables[f"model {role}"] = provider + choice.model
        variables[f"thinking {role}"] = choice.thinking or "default"
    return variables
