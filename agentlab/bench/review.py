"""A person scores sampled outputs without knowing their configuration or their rubric score."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import zip_longest
from pathlib import Path
from statistics import fmean
from typing import Any

from pydantic import Field, TypeAdapter, ValidationError

from agentlab.bench.manifest import Manifest
from agentlab.bench.sources import read_sources
from agentlab.bench.workload import Workload
from agentlab.errors import UserError
from agentlab.runs.events import Record
from agentlab.runs.folders import write_json

SCORES = "review.json"
TOP_SCORE = 100
FEWEST_TO_CORRELATE = 4


class Score(Record):
    trial: str
    score: float = Field(ge=0, le=TOP_SCORE)
    given_at: datetime


@dataclass(frozen=True)
class Entry:
    trial: str
    """Its folder within the bench."""
    config: str
    rubric: float | None
    input: str | None


@dataclass(frozen=True)
class Agreement:
    """Between the reader and the rubric, on the dossiers that both scored."""

    dossiers: int
    mean_gap: float
    """In points, whichever scored higher."""
    bias: float
    """The reader's score minus the rubric's, on average."""
    spearman: float | None
    """None with too few dossiers, or if either gave them all the same score."""


class Review:
    """Each score is on disk as soon as it is given, and a later sitting goes on from there."""

    def __init__(self, folder: Path, workload: Workload) -> None:
        manifest = Manifest.read(folder)
        (source,), _ = read_sources([folder])
        self.folder = folder
        self._workload = workload
        inputs = {case.name: case.input for case in manifest.cases}
        self.simulated = source.simulated
        shuffler = random.Random(manifest.started_at.isoformat())
        by_config = [
            [
                Entry(
                    Path(m.folder).relative_to(folder).as_posix(),
                    sample.name,
                    m.quality,
                    inputs[trial.case],
                )
                for trial in shuffler.sample(sample.trials, len(sample.trials))
                if (m := trial.measures) and trial.status != "stopped"
            ]
            for sample in source.samples
        ]
        # One of each configuration in turn, so that a sample of any size is balanced.
        turns = (shuffler.sample(turn, len(turn)) for turn in zip_longest(*by_config))
        self._entries: list[Entry] = [entry for turn in turns for entry in turn if entry]
        if not self._entries:
            raise UserError(
                f"{folder} has no finished trial.", hint=f"Run `agentlab resume {folder}` first."
            )
        self._scores = {score.trial: score for score in _saved(folder / SCORES)}

    def waiting(self, size: int) -> list[Entry]:
        """What is left to read for this many dossiers to have a score."""
        unread = [entry for entry in self._entries if entry.trial not in self._scores]
        sample = unread[: max(size - len(self._scores), 0)]
        # In turns, the last dossier of each could be told by elimination.
        return random.sample(sample, len(sample))

    def text(self, entry: Entry) -> str:
        return self._workload.output(self.folder / entry.trial)

    def record(self, entry: Entry, score: float) -> None:
        self._scores[entry.trial] = Score(
            trial=entry.trial, score=score, given_at=datetime.now(UTC)
        )
        write_json(self.folder / SCORES, [s.model_dump(mode="json") for s in self._scores.values()])

    def scored(self) -> Iterator[tuple[Entry, float]]:
        for entry in sorted(self._entries, key=lambda entry: entry.trial):
            if given := self._scores.get(entry.trial):
                yield entry, given.score

    def agreement(self) -> Agreement | None:
        pairs = [(score, e.rubric) for e, score in self.scored() if e.rubric is not None]
        if not pairs:
            return None
        readers, rubrics = zip(*pairs, strict=True)
        spearman = None
        if len(pairs) >= FEWEST_TO_CORRELATE and min(len(set(readers)), len(set(rubrics))) > 1:
            from scipy.stats import spearmanr

            spearman = float(spearmanr(readers, rubrics).statistic)
        gaps = [reader - rubric for reader, rubric in pairs]
        return Agreement(len(pairs), fmean(map(abs, gaps)), fmean(gaps), spearman)

    def document(self) -> dict[str, Any]:
        agreement = self.agreement()
        return {
            "simulated": self.simulated,
            "scores": [{**vars(entry), "score": score} for entry, score in self.scored()],
            "agreement": agreement and vars(agreement),
        }


def _saved(path: Path) -> list[Score]:
    try:
        return TypeAdapter(list[Score]).validate_json(path.read_bytes()) if path.exists() else []
    except ValidationError as error:
        raise UserError(
            f"{path} is not a list of scores.", hint="Restore it, or move it away to start afresh."
        ) from error
