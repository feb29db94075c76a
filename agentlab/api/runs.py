"""Look into a recorded run, or list the runs of a folder."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any

from agentlab.bench.manifest import Manifest
from agentlab.bench.whatif import Prediction, critical_path, predict
from agentlab.config import load_settings
from agentlab.cost.measures import Measures, measure
from agentlab.cost.prices import Prices
from agentlab.errors import UserError
from agentlab.record.analysis import AgentTotals, agent_totals, critical_calls
from agentlab.runs.finding import BENCH, is_one_run, owner, runs_under
from agentlab.runs.run import Run

MOST_TASKS = 1000


@dataclass(frozen=True)
class RunReport:
    run: Run
    measures: Measures
    critical_path: list[str]
    prediction: Prediction | None
    agents: list[AgentTotals] = field(default_factory=list)
    """Those of a recorded program."""

    def as_json(self) -> dict[str, Any]:
        attempts = [call.model_dump(mode="json", exclude={"kind"}) for call in self.run.calls]
        return self.measures.model_dump(mode="json") | {
            "agents": [asdict(agent) for agent in self.agents],
            "forwarded": [line.model_dump(exclude={"kind"}) for line in self.run.forwarded],
            "tasks": [asdict(span) for span in self.run.spans.values()],
            "attempts": attempts,
            "executions": [done.model_dump(exclude={"kind"}) for done in self.run.executions],
            "critical_path": self.critical_path,
            "prediction": self.prediction and self.prediction.model_dump(mode="json"),
        }


@dataclass(frozen=True)
class Listing:
    """The trials of a bench, or the runs of an output folder."""

    folder: Path
    runs: list[Measures]
    not_started: int
    unreadable: list[str]

    def as_json(self) -> dict[str, Any]:
        return {
            "folder": str(self.folder),
            "simulated": any(run.simulated for run in self.runs),
            "runs": [run.model_dump(mode="json", exclude={"citations"}) for run in self.runs],
            "not_started": self.not_started,
            "unreadable": self.unreadable,
        }


def inspect_run(
    path: Path | str, *, parallel: int | None = None, tasks: int | None = None
) -> RunReport | Listing:
    """`parallel` and `tasks` ask how long the run would take on another schedule."""
    path = owner(Path(path))
    if parallel is not None:
        load_settings(parallel=parallel)
    if tasks is not None and not 1 <= tasks <= MOST_TASKS:
        raise UserError(f"--tasks {tasks} is out of range.", hint=f"Pass 1 to {MOST_TASKS}.")
    what_if = parallel is not None or tasks is not None
    if not path.exists():
        raise UserError(f"{path} does not exist.", hint="Name the folder of a run or of a bench.")
    if not is_one_run(path):
        listing = _listing(path)
        if what_if:
            example = f", such as {listing.runs[0].folder}" if listing.runs else ""
            raise UserError(
                f"--parallel and --tasks need one run, and {path} is a folder of runs.",
                hint=f"Name one of them{example}.",
            )
        return listing
    run = Run.open(path, with_replies=what_if)
    prediction = predict(run, parallel=parallel, tasks=tasks) if what_if else None
    prices = Prices.from_environment()
    measures = measure(run, prices)
    if run.is_program:
        steps = [task for task, _ in groupby(call.task for call in critical_calls(run))]
        return RunReport(run, measures, steps, prediction, agent_totals(run, prices))
    lanes = measures.parallel or len(run.spans)
    chain = critical_path(run.spans.values(), lanes) if run.status != "stopped" else []
    return RunReport(run, measures, [span.task for span in chain], prediction)


def send_traces(shown: RunReport | Listing, url: str) -> list[str]:
    """Send each run to an OTLP/HTTP collector as one trace. Returns the traces' ids."""
    try:
        from agentlab.render.otlp import export
    except ModuleNotFoundError as error:
        raise UserError(
            "--otlp needs the OpenTelemetry exporter, which is not installed.",
            hint="Install agentlab with its `otlp` extra: pip install '.[otlp]' in its checkout.",
        ) from error
    runs: Iterable[Run] = (
        [shown.run]
        if isinstance(shown, RunReport)
        else (Run.open(Path(measures.folder)) for measures in shown.runs)
    )
    return export(runs, url)


def _listing(folder: Path) -> Listing:
    planned = Manifest.read(folder).trials if (folder / BENCH).is_file() else 0
    prices, runs, errors = Prices.from_environment(), [], []
    for run, _ in runs_under(folder):
        if isinstance(run, UserError):
            errors.append(run)
        else:
            runs.append(measure(run, prices))
    if not runs and not planned:
        hint = "Name a folder that an agentlab command wrote."
        raise errors[0] if errors else UserError(f"{folder} holds no run.", hint=hint)
    not_started = max(planned - len(runs) - len(errors), 0)
    return Listing(folder, runs, not_started, [str(error) for error in errors])
