"""Journals with chosen tokens and times, so that a test knows the exact answer."""

import json
from datetime import UTC, datetime
from pathlib import Path

from agentlab.runs import events
from agentlab.runs.events import ModelChoice, RunConfig, Usage

FLASH, LITE = "gemini-3.8-flash", "gemini-3.5-flash-lite"
MODELS = {"planner": (FLASH, "low"), "researcher": (LITE, None), "writer": (FLASH, "low")}
PHASES = {"planner": "plan", "researcher": "research", "writer": "synthesis", "judge": "judge"}


class Recording:
    def __init__(
        self, folder, *, day=1, simulated=False, corpus="c", prompts="p", models=None, **variables
    ):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True)
        self.models = MODELS | {role: (name, "low") for role, name in (models or {}).items()}
        self.calls = 0
        defaults = {"impl": "main", "parallel": 4, "synthesis": "sections", "prefetch": "on"}
        choices = {
            role: ModelChoice(provider="gemini", model=model, thinking=level)
            for role, (model, level) in self.models.items()
        }
        self.write(
            events.Started(
                command="dossier",
                started_at=datetime(2027, 1, day, tzinfo=UTC),
                simulated=simulated,
                config=RunConfig(**defaults | variables, max_turns=6, models=choices),
                fingerprints={"corpus": corpus, "prompts": prompts},
            )
        )

    def write(self, *lines):
        with (self.folder / "journal.jsonl").open("a", encoding="utf-8") as file:
            for line in lines:
                document = {"nom": line.nom} | line.model_dump(mode="json", exclude_none=True)
                file.write(json.dumps(document, separators=(",", ":")) + "\n")
        return self

    def send(self, role, task=None, at_s=0, **at_most):
        self.calls += 1
        about = {"call_id": self.calls, "task": task or role, "role": role}
        self.about = about | {"model": self.models[role][0]}
        return self.write(events.Sent(at_s=at_s, at_most=Usage(**at_most), **self.about))

    def call(self, role, task=None, times=(0, 1), *, outcome="ok", attempt=1, wait_s=0, **usage):
        self.send(role, task, times[0])
        return self.write(
            events.Call(
                start_s=times[0],
                at_s=times[1],
                wait_s=wait_s,
                provider="gemini",
                turn=0,
                attempt=attempt,
                outcome=outcome,
                usage=Usage(**usage) if usage else None,
                **self.about,
            )
        )

    def begin(self, role, task, at_s, needs=(), title=""):
        phase = PHASES[role]
        return self.write(
            events.TaskStarted(at_s=at_s, task=task, phase=phase, needs=needs, title=title)
        )

    def task(self, role, task, times, needs=(), *, answer=None, title="", **usage):
        self.begin(role, task, times[0], needs, title).call(role, task, times, **usage)
        if answer:
            content = {"parts": [{"text": json.dumps(answer)}]}
            self.write(events.Reply(task=task, turn=0, request_hash="h", content=content))
        return self.write(events.TaskEnded(at_s=times[1], task=task))

    def end(self, status="complete", at_s=0, **fields):
        return self.write(events.Ended(at_s=at_s, status=status, **fields)).folder


def run_costing(folder, usd, status="complete", **options):
    """A run of one writer call that costs this much from 2027 on."""
    recording = Recording(folder, **options).call("writer", output_tokens=round(usd / 7.5 * 1e6))
    return recording.end(status) if status else recording.folder


def bench(folder, costs, **options):
    """`costs` gives the dollars of each pass, by (name, impl, parallel)."""
    for (name, impl, parallel), passes in costs.items():
        for number, usd in enumerate(passes, start=1):
            trial = Path(folder, name, str(number))
            run_costing(trial, usd, impl=impl, parallel=parallel, **options)
    Path(folder, "bench.json").write_text("{}")
    return Path(folder)
