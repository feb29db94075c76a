"""The writing end of a run's journal."""

import json
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from pathlib import Path
from platform import python_version
from typing import Any

from agentlab.errors import UserError
from agentlab.runs.events import Event, Resumed, RunConfig, Started
from agentlab.runs.folders import exclusive, stop_when_full
from agentlab.runs.run import JOURNAL, Run


class Journal:
    """Each event is on disk before `write` returns, so a killed process loses none."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self._file = (run.folder / JOURNAL).open("ab", buffering=0)
        self._origin = time.perf_counter() - run.last_s

    @classmethod
    @contextmanager
    def start(
        cls,
        folder: Path,
        command: str,
        config: RunConfig | None,
        *,
        inputs: Mapping[str, Any],
        fingerprints: Mapping[str, str],
        budget: float | None = None,
        variables: Mapping[str, str] | None = None,
    ) -> Iterator["Journal"]:
        choices = config.models.values() if config else ()
        started = Started(
            command=command,
            started_at=datetime.now(UTC),
            simulated=any(choice.provider == "simulator" for choice in choices),
            config=config,
            variables=dict(variables or {}),
            budget=budget,
            inputs=dict(inputs),
            fingerprints=dict(fingerprints),
            versions=versions(),
        )
        with exclusive(folder):
            (folder / JOURNAL).touch(exist_ok=False)
            journal = cls(Run(folder, started))
            with journal._file:
                journal.write(started)
                yield journal

    @classmethod
    @contextmanager
    def resume(
        cls, folder: Path, *, fingerprints: Mapping[str, str], budget: float | None = None
    ) -> Iterator["Journal"]:
        """Go on with a journal. `run.resumes[-1].changed` names the inputs that differ."""
        with exclusive(folder):
            journal = cls(Run.open(folder, with_replies=True))
            with journal._file:
                if journal.run.status == "complete":
                    raise UserError(
                        f"Another process has just finished {folder}.", hint="Read its result."
                    )
                journal._drop_torn_line()
                before = journal.run.started.fingerprints
                changed = [name for name in before if fingerprints.get(name) != before[name]]
                journal.write(Resumed(at_s=journal.now(), changed=changed, budget=budget))
                yield journal

    @classmethod
    def append(cls, folder: Path, event: Event) -> Run:
        """Add a line, such as a score, to a run that has ended."""
        with exclusive(folder):
            journal = cls(Run.open(folder))
            with journal._file:
                journal._drop_torn_line()
                journal.write(event)
        return journal.run

    def _drop_torn_line(self) -> None:
        whole = (self.run.folder / JOURNAL).read_bytes().rfind(b"\n") + 1
        self._file.truncate(whole)
        self._file.seek(whole)

    def now(self) -> float:
        return round(time.perf_counter() - self._origin, 4)

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Keep a person's thinking time out of the run's duration."""
        since = time.perf_counter()
        try:
            yield
        finally:
            self._origin += time.perf_counter() - since

    def write(self, *events: Event) -> None:
        data = "".join(
            f'{{"nom":{json.dumps(event.nom)},{event.model_dump_json(exclude_none=True)[1:]}\n'
            for event in events
        ).encode()
        size = self._file.tell()
        with stop_when_full(self.run.folder):
            try:
                while data:
                    data = data[self._file.write(data) :]
            except OSError:
                # Space may come back, and the next line must not follow half of this one.
                self._file.truncate(size)
                self._file.seek(size)
                raise
        for event in events:
            self.run.add(event)


@cache
def versions() -> dict[str, str]:
    packages = ("agentlab-cli", "google-genai", "google-adk")
    return {"python": python_version()} | {name: version(name) for name in packages}
