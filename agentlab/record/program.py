"""Run one program under the recorder, and leave its journal, its measures and its output."""

import asyncio
import os
import shutil
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from agentlab.config import Settings
from agentlab.cost.measures import MEASURES, Measures, measure
from agentlab.cost.table import vendor_at
from agentlab.errors import UserError
from agentlab.model.budget import Budget
from agentlab.record.meter import Meter
from agentlab.record.notes import NO_CALL, notes_on
from agentlab.record.process import NotStarted, Sink, run_process
from agentlab.record.proxy import serve
from agentlab.record.routes import HOST, Routes, refuse_hidden_addresses, saved_variables
from agentlab.record.stand_in import StandIn, is_keyless
from agentlab.record.upstream import tls_context
from agentlab.runs.events import PROGRAM_COMMAND, Ended, Status
from agentlab.runs.folders import fingerprint, write_json
from agentlab.runs.journal import Journal

OUTPUT = "output.txt"
CONTENT = "calls"
_SCRIPT_SUFFIXES = (".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".php", ".sh", ".jar", ".go")
AT_CAP = "the budget was reached"


@dataclass(frozen=True)
class Program:
    command: Sequence[str]
    stdin: str | None = None
    """None leaves it our own."""
    environment: Mapping[str, str] = field(default_factory=dict)
    """Added to our own."""
    cwd: Path | None = None
    swaps: Mapping[str, str] = field(default_factory=dict)
    timeout_s: float | None = None
    keep_content: bool = False
    must_call: bool = True
    """Whether a run that calls no model is a failure."""
    variables: Mapping[str, str] | None = None
    """What names its configuration. By default, its command without the arguments' text."""

    @property
    def full_environment(self) -> dict[str, str]:
        return {**os.environ, **self.environment}

    @property
    def script(self) -> Path | None:
        """The source file that an interpreter is given."""
        for word in self.command[1:]:
            path = (self.cwd or Path()) / word
            if word.endswith(_SCRIPT_SUFFIXES) and os.path.isfile(path):  # noqa: PTH113
                return path
        return None

    @property
    def label(self) -> str:
        """An argument can be a prompt or a key, so only the program and its script are named."""
        name, *arguments = self.command
        if arguments[:1] == ["-m"]:
            return " ".join([Path(name).name, *arguments[:2]])
        return " ".join(path.name for path in (Path(name), self.script) if path)

    def check(self) -> None:
        """Refuse what cannot run, before it has a folder."""
        self.executable()
        environment = self.full_environment
        Routes(environment)
        refuse_hidden_addresses(environment, saved_variables(self.cwd or Path(), self.script))

    def executable(self) -> str:
        name = self.command[0]
        path = str((self.cwd or Path.cwd()) / name) if os.path.dirname(name) else name  # noqa: PTH120
        if found := shutil.which(path, path=self.full_environment.get("PATH")):
            return found
        if " " in name:
            hint = "Give each word apart, with no quotes around the whole line."
        else:
            hint = "Name a program on the PATH, or put its interpreter first: python my_agent.py."
        raise UserError(f"{name[:80]!r} is not a program that can be run.", hint=hint)


async def record_program(
    program: Program,
    folder: Path,
    *,
    budget: Budget,
    settings: Settings,
    echo: Sink | None = None,
    stderr: Sink | None = None,
    watch: Callable[[Journal], None] = lambda journal: None,
) -> Measures:
    """`echo` gets the program's stdout as it comes. At the cap, the status is `stopped`."""
    executable, environment = program.executable(), program.full_environment
    routes = Routes(environment)
    keyless = is_keyless(saved_variables(program.cwd or Path(), program.script) | environment)
    # Both are slow the first time, which must not count as the program's own.
    vendor_at(HOST)
    tls_context()
    with (
        Journal.start(
            folder,
            PROGRAM_COMMAND,
            None,
            inputs={},
            fingerprints={"command": fingerprint(*map(ascii, program.command))},
            budget=budget.cap_usd,
            variables=program.variables or variables_of(program.label, program.swaps),
        ) as journal,
        closing(StandIn(settings, journal, keyless=keyless)) as stand_in,
        (folder / OUTPUT).open("wb", buffering=0) as output,
    ):
        watch(journal)
        content = folder / CONTENT if program.keep_content else None
        meter = Meter(journal, budget, program.swaps, content)
        exits_s: list[float] = []

        def keep(data: bytes) -> None:
            output.write(data)
            if echo:
                echo(data)

        def end(status: Status, reason: str | None, exit_code: int | None) -> Measures:
            notes = list(notes_on(journal.run, meter, budget, environment))
            results = {"exit_code": exit_code, "notes": notes}
            at_s = min(exits_s, default=journal.now())
            journal.write(Ended(at_s=at_s, status=status, reason=reason, results=results))
            measures = measure(journal.run, budget.prices)
            write_json(folder / MEASURES, measures.model_dump(mode="json"))
            return measures

        try:
            async with serve(routes, meter, stand_in) as port:
                redirected = routes.variables(port) | stand_in.variables | _no_proxy(environment)
                exit_code = await run_process(
                    [executable, *program.command[1:]],
                    # Python would hold its output back, now that it writes to a pipe.
                    environment={"PYTHONUNBUFFERED": "1"} | environment | redirected,
                    cwd=program.cwd,
                    stdin=None if program.stdin is None else program.stdin.encode(errors="replace"),
                    stdout=keep,
                    stderr=stderr,
                    timeout_s=program.timeout_s,
                    on_exit=lambda: exits_s.append(journal.now()),
                )
        except NotStarted as error:
            return end("partial", f"the program could not start: {error}", None)
        except asyncio.CancelledError:
            end("stopped", "interrupted", None)
            raise
        if meter.at_cap:
            return end("stopped", AT_CAP, exit_code)
        failure = _failure(program, exit_code, has_called=bool(journal.run.calls))
        return end("partial" if failure else "complete", failure, exit_code)


def _failure(program: Program, exit_code: int | None, *, has_called: bool) -> str | None:
    if exit_code is None:
        return f"the program was ended after {program.timeout_s:g} s"
    if exit_code < 0:
        return f"the program was killed by signal {-exit_code}"
    if exit_code:
        return f"the program exited with code {exit_code}"
    return NO_CALL if program.must_call and not has_called else None


def variables_of(command: str, swaps: Mapping[str, str]) -> dict[str, str]:
    variables = {"command": command.encode(errors="replace").decode()}
    if swaps:
        variables["swap"] = ",".join(f"{old}={new}" for old, new in swaps.items())
    return variables


def _no_proxy(environment: Mapping[str, str]) -> dict[str, str]:
    """A company's proxy cannot reach this machine's loopback."""
    listed = environment.get("no_proxy") or environment.get("NO_PROXY") or ""
    hosts = listed if listed == "*" else ",".join(filter(None, [listed, HOST]))
    return {"no_proxy": hosts, "NO_PROXY": hosts}
