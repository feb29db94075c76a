"""Any program as a bench's workload. Its calls go through the recorder."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from agentlab.bench.commands import fill
from agentlab.bench.workload import Case, Job, Profile, Progress, Setup
from agentlab.config import Settings
from agentlab.errors import Stopped, UserError
from agentlab.record.program import OUTPUT, Program, record_program, variables_of
from agentlab.runs.folders import fingerprint, write_atomic

ERRORS = "stderr.txt"
_KEPT_ERROR_BYTES = 8192
_SECRET_WORDS = ("KEY", "TOKEN", "SECRET", "PASSWORD")
_SHORTEST_SECRET = 8


class Options(BaseModel):
    """`[plugins.program]` in the settings."""

    model_config = ConfigDict(extra="forbid")

    timeout_s: float = Field(default=1800, gt=0, allow_inf_nan=False)


class _Config(BaseModel):
    command: list[str]
    variables: dict[str, str]
    swaps: dict[str, str]
    cwd: Path
    timeout_s: float

    def program(self, case: Case) -> Program:
        return Program(
            fill(self.command, self.variables | {"input": case.input or ""}),
            stdin=case.input or "",
            environment=self.variables,
            cwd=self.cwd,
            swaps=self.swaps,
            timeout_s=self.timeout_s,
            must_call=False,
            variables=variables_of(" ".join(self.command), self.swaps) | self.variables,
        )


class ProgramWorkload:
    resumable = False

    def __init__(self, settings: Settings) -> None:
        self._options = settings.plugin_options("program", Options)

    def profile(self, setup: Setup, cases: Sequence[Case]) -> Profile:
        config = _Config(
            command=list(setup.command),
            variables=dict(setup.variables),
            swaps=dict(setup.swaps),
            cwd=Path.cwd(),
            timeout_s=self._options.timeout_s,
        )
        if "{input}" in config.command[0]:
            raise UserError(
                "{input} cannot name the program: a case's text is never run.",
                hint='Write --run "python my_agent.py {input}".',
            )
        config.program(Case(name="")).check()
        return Profile(config=config.model_dump(mode="json"))

    async def prepare(
        self, configs: Sequence[Mapping[str, Any]], cases: Sequence[Case], progress: Progress
    ) -> Mapping[str, Mapping[str, str]]:
        """A script edited before a resume would mix two programs in one configuration."""
        programs = (_Config.model_validate(config).program(Case(name="")) for config in configs)
        scripts = {
            script.name: fingerprint(script.read_text("latin-1"))
            for program in programs
            if (script := program.script)
        }
        return {case.name: scripts for case in cases}

    def estimate(self, config: Mapping[str, Any], case: Case) -> None:
        return None

    async def run(self, job: Job) -> None:
        program = _Config.model_validate(job.config).program(job.case)
        errors = bytearray()

        def keep_last(data: bytes) -> None:
            errors.extend(data)
            del errors[:-_KEPT_ERROR_BYTES]

        measures = await record_program(
            program,
            job.folder,
            budget=job.lab.budget,
            settings=job.lab.settings,
            stderr=keep_last,
            watch=job.watch,
        )
        if measures.status == "partial":
            write_atomic(job.folder / ERRORS, _without_secrets(bytes(errors), program))
        if measures.status == "stopped":
            raise Stopped(
                "The budget cannot pay for the program's next call.",
                hint="Run `agentlab resume` on the bench with a higher --budget.",
            )

    def output(self, folder: Path) -> str:
        return (folder / OUTPUT).read_text("utf-8", errors="replace")


def _without_secrets(errors: bytes, program: Program) -> bytes:
    """A traceback can quote a URL or a header that holds a key."""
    for name, value in program.full_environment.items():
        if len(value) >= _SHORTEST_SECRET and any(word in name.upper() for word in _SECRET_WORDS):
            errors = errors.replace(os.fsencode(value), b"***")
    return errors
