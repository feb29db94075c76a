"""The plan as ADK's request for input, and a person's answer to it."""

import re

from google.adk.events import RequestInput
from pydantic import ValidationError

from agentlab.dossier.job import DossierJob
from agentlab.dossier.schemas import Decision
from agentlab.figures.escaping import escape
from agentlab.figures.text import fold

_YES = {"yes", "y", "yep", "yeah", "sure", "ok", "okay", "approve", "approved", "accept", "true"}
_YES |= {"go", "continue", "proceed", "oui", "accord", "vas", "allez"}
_NO = {"no", "n", "nope", "non", "reject", "cancel", "stop", "false", "annuler"}
_POLITE = {"please", "thanks", "thank", "you", "ahead", "do", "it", "merci", "svp", "stp", "d"}
_POLITE |= {"s", "il", "vous", "te", "plait"}


def approval_request(job: DossierJob, invocation: str, *, misunderstood: int) -> RequestInput:
    """It has no schema: ADK would store an answer that fails one, then refuse every later one."""
    plan, usd = job.notes.plan, job.expected_usd()
    tasks = (f"{number}. {escape(task.question)}" for number, task in enumerate(plan.tasks, 1))
    cost = "unknown" if usd is None else f"about ${usd:.3f}"
    label = " (simulated: nothing is paid)" if job.gateway.journal.run.simulated else ""
    question = "Approve this plan? (yes or no)"
    if misunderstood:
        question = f"That answer was not understood. {question}"
    paragraphs = (
        f"**{escape(plan.title)}**",
        "\n".join(tasks),
        f"Expected cost of the research and the writing: {cost}{label}.",
        question,
    )
    return RequestInput(
        # ADK matches an answer by this id alone, and a conversation may hold several plans.
        interrupt_id=f"approve-{invocation}-{misunderstood}",
        message="\n\n".join(paragraphs),
        payload=plan.model_dump(),
        response_schema=None,
    )


def opens_with_an_answer(message: str) -> bool:
    """As "yes, but leave out the prices" does: it is neither a decision nor a new question."""
    return not (_YES | _NO).isdisjoint(re.findall(r"\w+", fold(message))[:1])


def decision_in(answer: object) -> Decision | None:
    """From a yes, a no, or a `Decision` as JSON data; None for anything else."""
    if not isinstance(answer, dict):
        said = set(re.findall(r"\w+|\?", fold(str(answer)))) - _POLITE
        if not said or not (said <= _YES or said <= _NO):
            return None
        answer = {"approved": said <= _YES}
    try:
        return Decision.model_validate(answer)
    except ValidationError:
        return None
