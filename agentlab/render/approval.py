"""Show a plan, and let a person accept, edit or reject it."""

import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path

from pydantic import ValidationError
from rich.prompt import Prompt
from rich.table import Table

from agentlab.config import first_problem
from agentlab.dossier.schemas import Decision, Plan
from agentlab.errors import Stopped, UserError
from agentlab.render.console import err, notice, plain
from agentlab.resources import read_text
from agentlab.runs.folders import write_atomic
from agentlab.runs.run import Run

PLAN = "plan.json"


def ask_approval(plan: Plan, expected_usd: float | None, run: Run) -> Decision:
    """The plan waits in `plan.json`, where it can be edited now or before `resume --approve`."""
    path = run.folder / PLAN
    if not path.exists():
        write_atomic(path, plan.model_dump_json(indent=2) + "\n")
    usd_per_task = None if expected_usd is None else expected_usd / len(plan.tasks)
    later = Stopped(
        f"The plan awaits approval, in {path}.",
        hint=f"You may edit it. Then run `agentlab resume {run.folder} --approve` or `--reject`.",
    )
    while True:
        try:
            plan = read_plan(run.folder) or plan
        except UserError as error:
            notice(f"{error} The last valid plan stands.")
        _show(plan, usd_per_task, simulated=run.simulated)
        if not sys.stdin.isatty():
            raise later
        try:
            answer = _ask()
        except EOFError:
            raise later from None
        if answer != "e":
            return Decision(approved=answer == "a", plan=plan)
        _edit(path)


def read_plan(folder: Path) -> Plan | None:
    path = folder / PLAN
    try:
        return Plan.model_validate_json(read_text(path)) if path.is_file() else None
    except ValidationError as error:
        raise UserError(
            f"{path}: {first_problem(error)}.",
            hint="Correct it, or delete it to keep the first plan.",
        ) from error


def _ask() -> str:
    # asyncio's own handler would only note a Ctrl-C, and leave the prompt waiting.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        question = plain("Accept, edit or reject?")
        return Prompt.ask(question, choices=["a", "e", "r"], case_sensitive=False, console=err)
    finally:
        signal.signal(signal.SIGINT, handler)


def _edit(path: Path) -> None:
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR")
    if editor:
        subprocess.run([*shlex.split(editor), path], check=False)
    else:
        err.input(plain(f"Edit {path}, save it, then press Enter. "))


def _show(plan: Plan, usd_per_task: float | None, *, simulated: bool) -> None:
    table = Table("#", "Research task", "Section", title=plain(plan.title), box=None)
    sections = {task: section.title for section in plan.sections for task in section.tasks}
    for number, task in enumerate(plan.tasks, start=1):
        table.add_row(str(number), plain(task.question), plain(sections.get(number, "")))
    err.print(table)
    cost = "unknown" if usd_per_task is None else f"about ${usd_per_task * len(plan.tasks):.3f}"
    label = " (simulated: nothing is paid)" if simulated else ""
    notice(f"Expected cost of the research and the writing: {cost}{label}.", style="")
