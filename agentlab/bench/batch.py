"""What a batch has written so far, and its index."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from agentlab.bench.manifest import Manifest
from agentlab.bench.metrics import COST, amount, figure
from agentlab.bench.sources import read_sources
from agentlab.bench.trial_folders import set_aside_runs
from agentlab.bench.workload import Case
from agentlab.cost.measures import Measures, measure
from agentlab.cost.prices import Prices
from agentlab.errors import Stopped
from agentlab.figures.escaping import escape
from agentlab.runs.events import Status
from agentlab.runs.folders import write_atomic, write_json

INDEX = "index.md"
INDEX_JSON = "index.json"
NOT_STARTED = "not started"
MOST_QUESTION_CHARS = 160


@dataclass(frozen=True)
class Entry:
    case: Case
    measures: Measures | None
    file: Path | None
    """Its result, from the batch's folder."""

    @property
    def status(self) -> str:
        return self.measures.status if self.measures else NOT_STARTED


@dataclass(frozen=True)
class Batch:
    folder: Path
    simulated: bool
    entries: list[Entry]
    """In the order of the file of cases."""
    set_aside: list[Measures]
    """Attempts that were paid for, and started again."""
    stop: Stopped | None = None

    @classmethod
    def read(cls, folder: Path, result_file: str, stop: Stopped | None) -> "Batch":
        (source,), _ = read_sources([folder])
        measures = {trial.case: trial.measures for trial in source.trials}
        entries = []
        for case in Manifest.read(folder).cases:
            file = Path(case.name, result_file)
            entries.append(
                Entry(case, measures.get(case.name), file if (folder / file).is_file() else None)
            )
        prices = Prices.from_environment()
        attempts = [run for entry in entries for run in set_aside_runs(folder / entry.case.name)]
        set_aside = [measure(run, prices) for run in attempts]
        return cls(folder, source.simulated, entries, set_aside, stop)

    @property
    def counts(self) -> Counter[str]:
        return Counter(entry.status for entry in self.entries)

    @property
    def status(self) -> Status:
        if self.counts["stopped"] or self.counts[NOT_STARTED]:
            return "stopped"
        return "partial" if self.counts["partial"] else "complete"

    @property
    def cost_usd(self) -> float | None:
        """All that was spent, the judge's calls included. None if a price is unknown."""
        runs = [entry.measures for entry in self.entries if entry.measures] + self.set_aside
        costs = [cost for run in runs for cost in (run.cost_usd, run.judge_cost_usd)]
        return None if None in costs else sum(cost or 0 for cost in costs)

    def summary(self) -> str:
        counts = ", ".join(f"{count:,} {status}" for status, count in sorted(self.counts.items()))
        cost = "an unknown cost" if self.cost_usd is None else amount(COST, self.cost_usd)
        notional = " (notional: these dossiers are SIMULATED)" if self.simulated else ""
        return f"Dossiers: {counts}, for {cost}{notional}."

    def document(self) -> dict[str, Any]:
        return {
            "status": self.status,
            "reason": self.stop and str(self.stop),
            "simulated": self.simulated,
            "folder": str(self.folder),
            "cost_usd": self.cost_usd,
            "dossiers": [
                {
                    "id": entry.case.name,
                    "input": entry.case.input,
                    "status": entry.status,
                    "file": entry.file and entry.file.as_posix(),
                    **{
                        name: getattr(entry.measures, name, None)
                        for name in ("reason", "duration_s", "cost_usd", "quality")
                    },
                }
                for entry in self.entries
            ],
        }


def write_index(batch: Batch) -> None:
    write_atomic(batch.folder / INDEX, "\n".join(_index_lines(batch)) + "\n")
    write_json(batch.folder / INDEX_JSON, batch.document())


def _index_lines(batch: Batch) -> Iterator[str]:
    yield from ("# Dossiers", "", batch.summary(), "")
    yield "| Dossier | Question | Status | Cost | Quality |"
    yield "|---|---|---|--:|--:|"
    for entry in batch.entries:
        name, question, run = escape(entry.case.name), entry.case.input or "", entry.measures
        if len(question) > MOST_QUESTION_CHARS:
            question = question[:MOST_QUESTION_CHARS] + "…"
        cells = [
            f"[{name}]({quote(entry.file.as_posix())})" if entry.file else name,
            escape(question),
            escape(f"{entry.status}: {run.reason}" if run and run.reason else entry.status),
            amount(COST, run.cost_usd) if run and run.cost_usd is not None else "–",
            figure(run.quality if run else None),
        ]
        yield f"| {' | '.join(cells)} |"
