"""The work of a run that a passing fault of the service cost it, and that `resume` redoes."""

from agentlab.model.requests import TRANSIENT
from agentlab.runs.events import Call
from agentlab.runs.run import Run


def lost_tasks(run: Run) -> list[str]:
    """The agents that gave up, since the last resume, in a turn that met such a fault."""
    since_s = run.resumes[-1].at_s if run.resumes else 0
    last_turns: dict[str, list[Call]] = {}
    for call in run.calls:
        if call.at_s < since_s:
            continue
        if call.attempt == 1:
            last_turns[call.task] = []
        last_turns.setdefault(call.task, []).append(call)
    return [
        task
        for task, attempts in last_turns.items()
        if attempts[-1].outcome != "ok" and any(call.outcome in TRANSIENT for call in attempts)
    ]


def has_work_left(run: Run) -> bool:
    """Whether `resume` has anything to do: the run stopped, or an outage left it partial."""
    return not run.finished or (run.status == "partial" and bool(lost_tasks(run)))
