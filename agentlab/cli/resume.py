"""`agentlab resume`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from agentlab.cli.bench import finish_bench
from agentlab.cli.options import AsJson
from agentlab.errors import ExitCode, UserError

if TYPE_CHECKING:
    from agentlab.runs.run import Run


def resume(
    run: Annotated[Path, Argument(help="Folder of a stopped dossier, analysis, bench or batch.")],
    approve: Annotated[
        bool, Option("--approve", help="Accept the plan that waits in plan.json.")
    ] = False,
    reject: Annotated[bool, Option("--reject", help="Reject it, and end the run.")] = False,
    budget: Annotated[
        float | None, Option(metavar="USD", help="New cap, what was already spent included.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Finish a stopped run or bench. Only the calls that were in flight are paid again."""
    from agentlab.dossier.outages import has_work_left
    from agentlab.render.console import notice
    from agentlab.runs.finding import BENCH
    from agentlab.runs.run import Run

    if approve and reject:
        raise UserError("--approve and --reject contradict each other.", hint="Pass one of them.")
    single = None if (run / BENCH).is_file() else Run.open(run)
    if (approve or reject) and not (single and _awaits_approval(single)):
        raise UserError(f"{run} awaits no approval.", hint=f"Run `agentlab resume {run}` alone.")
    if single is None:
        raise Exit(finish_bench(run, budget=budget, as_json=as_json))
    if single.started.command not in ("dossier", "analyse"):
        raise UserError(
            f"{run} is a run of `{single.started.command}`, which cannot be taken up midway.",
            hint="Run the command again. If it is a trial, resume the folder of its bench.",
        )
    if single.started.command == "analyse":
        raise Exit(_analysis(single.folder, budget, as_json))
    if not has_work_left(single):
        notice(f"{run} had already ended: nothing is run again.")
    answer = approve if approve or reject else None
    raise Exit(_dossier(single.folder, budget, answer, as_json))


def _awaits_approval(run: "Run") -> bool:
    return bool(run.started.inputs.get("approve")) and run.approval is None


def _analysis(folder: Path, budget: float | None, as_json: bool) -> ExitCode:
    import asyncio

    from agentlab.api.analyses import resume_analysis
    from agentlab.render.analysis import show_analysis
    from agentlab.render.console import notice

    analysis = asyncio.run(resume_analysis(folder, budget=budget, notify=notice))
    show_analysis(analysis, as_json=as_json)
    return analysis.exit_code


def _dossier(folder: Path, budget: float | None, answer: bool | None, as_json: bool) -> ExitCode:
    from agentlab.api.dossiers import resume_dossier
    from agentlab.dossier.schemas import Decision, Plan
    from agentlab.render.approval import read_plan
    from agentlab.render.dossier import DossierView

    edited = read_plan(folder) if answer else None

    async def as_flagged(plan: Plan, expected_usd: float | None) -> Decision:
        return Decision(approved=bool(answer), plan=edited)

    view = DossierView(as_json=as_json)
    approver = view.ask_approval if answer is None else as_flagged
    work = resume_dossier(
        folder, budget=budget, approver=approver, progress=view.progress, watch=view.watch
    )
    return view.follow(work)
