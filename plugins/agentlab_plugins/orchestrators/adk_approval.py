"""The plan as ADK's request for input, and a person's answer to it."""

from google.adk.events import RequestInput
from pydantic import ValidationError

from agentlab.dossier.job import DossierJob
from agentlab.dossier.schemas import Decision
from agentlab.figures.escaping import escape

_WORDS = {
    **dict.fromkeys(("yes", "y", "oui", "ok", "approve", "accept", "true"), True),
    **dict.fromkeys(("no", "n", "non", "reject", "false"), False),
}


def approval_request(job: DossierJob, invocation: str, *, misunderstood: int) -> RequestInput:
    """It has no schema: ADK would store an answer that fails one, then refuse every later one."""
    plan, usd = job.notes.plan, job.expected_usd()
    tasks = (f"{number}. {escape(task.question)}" for number, task in enumerate(plan.tasks, 1))
    cost = "unknown" if usd is None else f"about ${usd:.3f}"
    label = " (simulated: nothing is paid)" if job.gateway.journal.run.simulated else ""
    paragraphs = (
        f"**{escape(plan.title)}**",
        "\n".join(tasks),
        f"Expected cost of the research and the writing: {cost}{label}.",
        "That answer was not understood. " * bool(misunderstood) + "Approve this plan? (yes or no)",
    )
    return RequestInput(
        # ADK matches an answer by this id alone, and a conversation may hold several plans.
        interrupt_id=f"approve-{invocation}-{misunderstood}",
        message="\n\n".join(paragraphs),
        payload=plan.model_dump(),
        response_schema=None,
    )


def decision_in(answer: object) -> Decision | None:
    """From a yes, a no, or a `Decision` as JSON data; None for anything else."""
    if not isinstance(answer, dict):
        answer = {"approved": _WORDS.get(str(answer).strip(" \n.!\u00a0").lower())}
    try:
        return Decision.model_validate(answer)
    except ValidationError:
        return None
