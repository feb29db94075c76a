"""This side of `supervisor.py`: the job that it gets, and the outcome made of its report."""

import asyncio
import os
import pickle
import sys
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Base64Bytes, BaseModel, ConfigDict, Field, ValidationError

from agentlab.analyst.executor import Outcome

MB = 1024 * 1024
MAX_OUTPUT_BYTES = 20_000
MAX_FILES = 20
MAX_FILE_BYTES = 20 * MB
MAX_OPEN_FILES = 256
# Time for a sandbox to start or end, on top of the time allowed to the code.
GRACE_S = 30
SIGKILL = 9  # The signal module of Windows lacks it.
MARKER = "agentlab-report:"
SUPERVISOR = Path(__file__).with_name("supervisor.py").read_text(encoding="utf-8")
# Pickle goes only into a sandbox; what comes out is JSON.
FROM_STDIN = f"{SUPERVISOR}\nimport pickle\nsupervise(pickle.load(sys.stdin.buffer))"


class TimeLimit(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    timeout_s: Annotated[float, Field(gt=0, allow_inf_nan=False)] = 60

    def symptoms(self) -> dict[str, str]:
        """What Python prints when it meets a limit, and what to add so that it makes sense."""
        return {}


class Limits(TimeLimit):
    memory_mb: int = Field(2048, ge=256)
    processes: int = Field(64, ge=8)
    disk_mb: int = Field(256, ge=1)

    def symptoms(self) -> dict[str, str]:
        memory = f"The memory limit is {self.memory_mb} MB."
        processes = f"The limit is {self.processes} processes and threads."
        return {
            "MemoryError": memory,
            "Cannot allocate memory": memory,
            "No space left on device": f"The disk limit is {self.disk_mb} MB.",
            "Resource temporarily unavailable": processes,
            "can't start new thread": processes,
        }

    def disk_bytes(self, inputs: Mapping[str, bytes]) -> int:
        return self.disk_mb * MB + sum(map(len, inputs.values()))


class Report(BaseModel):
    status: int
    stopped: Literal["time", "memory", "cancelled"] | None
    output: str
    files: dict[str, Base64Bytes]
    left_out: int


def job(code: str, inputs: Mapping[str, bytes], limits: TimeLimit, **terms: object) -> bytes:
    if misnamed := [name for name in inputs if not is_plain_name(name)]:
        raise ValueError(f"An input needs a plain file name, not {misnamed[0]!r}.")
    defaults = {
        "code": code,
        "inputs": dict(inputs),
        "timeout_s": limits.timeout_s,
        "max_output_bytes": MAX_OUTPUT_BYTES,
        "max_files": MAX_FILES,
        "max_file_bytes": MAX_FILE_BYTES,
        "marker": MARKER,
        "confined": False,
        "lease": None,
        "rlimits": {},
    }
    return pickle.dumps(defaults | terms, protocol=4)


def confined_job(code: str, inputs: Mapping[str, bytes], limits: Limits, **rlimits: int) -> bytes:
    """For a supervisor that is the first process of a Linux sandbox."""
    memory_bytes = limits.memory_mb * MB
    rlimits |= {"RLIMIT_AS": memory_bytes, "RLIMIT_CORE": 0, "RLIMIT_NOFILE": MAX_OPEN_FILES}
    return job(code, inputs, limits, confined=True, memory_bytes=memory_bytes, rlimits=rlimits)


async def run_confined(
    command: Sequence[str], job: bytes, limits: Limits, **options: Any
) -> Outcome:
    """`command` starts a sandbox that runs `FROM_STDIN`, which ends when its input closes."""
    async with started(command, grace_s=GRACE_S, **options) as process:
        assert process.stdin is not None
        assert process.stdout is not None
        process.stdin.write(job)
        try:
            said = await asyncio.wait_for(process.stdout.read(), limits.timeout_s + GRACE_S)
        except TimeoutError:
            said = b"It did not answer in time."
    return outcome(said.decode(errors="replace") or f"Exit status {process.returncode}.", limits)


@asynccontextmanager
async def started(
    command: Sequence[str], *, grace_s: float, **options: Any
) -> AsyncIterator[asyncio.subprocess.Process]:
    """On the way out, close the program's input, and kill it if it outlasts `grace_s`."""
    starting = asyncio.create_task(
        asyncio.create_subprocess_exec(
            *command,
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
            # Ctrl-C must reach it through the closing below, which lets it clean up.
            start_new_session=True,
            **options,
        )
    )
    try:
        # Cancelled while it connects the pipes, asyncio can wait for them forever.
        yield await asyncio.shield(starting)
    finally:
        process = await starting
        assert process.stdin is not None
        process.stdin.close()
        try:
            await asyncio.wait_for(process.communicate(), grace_s)
        except TimeoutError:
            with suppress(ProcessLookupError):
                process.kill() if sys.platform == "win32" else os.killpg(process.pid, SIGKILL)


def outcome(said: str, limits: TimeLimit) -> Outcome:
    try:
        report = Report.model_validate_json(said.partition(MARKER)[2].partition("\n")[0])
    except ValidationError:
        return Outcome(False, f"The sandbox gave no result. {said.strip()[-MAX_OUTPUT_BYTES:]}")
    files = {name: content for name, content in report.files.items() if is_plain_name(name)}
    ok = report.status == 0 and not report.stopped
    notes = [] if ok else [_failure(report, limits)]
    if report.left_out or len(files) < len(report.files):
        notes.append(
            f"Some files were left out: at most {MAX_FILES} come back, with plain names "
            f"and {MAX_FILE_BYTES // MB} MB in all."
        )
    output = "\n".join([report.output.rstrip(), *notes]).lstrip("\n") if notes else report.output
    return Outcome(ok, output, files)


def is_plain_name(name: str) -> bool:
    return name.isprintable() and name.strip(".") != "" and not set(name) & set("/\\:")


def last_line(text: str) -> str:
    return text.strip().rpartition("\n")[2]


def _failure(report: Report, limits: TimeLimit) -> str:
    symptoms = limits.symptoms()
    if report.stopped == "time":
        return f"Stopped at the time limit of {limits.timeout_s:g} s."
    # Only the kernel, short of memory, sends SIGKILL unasked.
    if report.stopped == "memory" or report.status == -SIGKILL:
        return f"The code was killed. {symptoms.get('MemoryError', '')}".rstrip()
    met = (note for symptom, note in symptoms.items() if symptom in last_line(report.output))
    return next(met, f"The code ended with status {report.status}.")
