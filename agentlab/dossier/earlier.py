"""What a resumed run keeps of its journal, beyond the replies that the gateway replays."""

from google.genai import types
from pydantic import ValidationError

from agentlab.dossier.schemas import Plan
from agentlab.model.replies import final_text
from agentlab.runs.run import Run


def paid_plan(run: Run) -> Plan | None:
    """A plan stands while its request does: a person may have read it, whatever its prompt was."""
    if not run.resumes or "request" in run.resumes[-1].changed:
        return None
    for reply in run.replies.values():
        if reply.task == "plan":
            try:
                return Plan.model_validate_json(final_text(types.Content(**reply.content)))
            except ValidationError:
                return None
    return None


def outdated_tasks(run: Run) -> list[str]:
    """The tasks that a journal of format 1 paid for in vain: their findings point at nothing."""
    if run.started.format > 1:
        return []
    until_s = run.resumes[0].at_s if run.resumes else run.last_s
    paid = (reply.task for reply in run.replies.values() if reply.at_s <= until_s)
    return sorted(set(paid) - {"plan"})
