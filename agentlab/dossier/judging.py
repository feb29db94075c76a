"""The `judge` model's reading of each sentence and table cell, for what code cannot see."""

import asyncio
from typing import Any

from agentlab.dossier import agents
from agentlab.dossier.case import Case
from agentlab.dossier.evidence.record import Evidence, spelled_out
from agentlab.dossier.notes import Notes
from agentlab.dossier.prose.parts import CITATION, Sentence
from agentlab.dossier.schedule import DECISION
from agentlab.dossier.schemas import Verdicts
from agentlab.model.agent import AgentFailed, Ask
from agentlab.model.gateway import Gateway

STATEMENTS_PER_CALL = 20


async def judge_statements(notes: Notes, case: Case, gateway: Gateway, ask: Ask) -> None:
    """Fills `notes.disowned`. A sentence that cites no finding already says so."""
    items: list[Sentence | Evidence] = [one for one in notes.sentences() if one.cited]
    if len(notes.plan.subjects) > 1:
        items += [found for found in notes.findings_of(DECISION) if found.criterion and found.value]
    starts = range(0, len(items), STATEMENTS_PER_CALL)

    async def judge(number: int, batch: list[Sentence | Evidence]) -> None:
        agent = agents.sentence_judge(f"reading-{number}", [_shown(one) for one in batch], case)
        verdicts: dict[int, bool] = {}
        try:
            async with gateway.task(agent.task, "judge"):
                answer = Verdicts.model_validate_json((await ask(agent)).text)
                verdicts = {verdict.item: verdict.yes for verdict in answer.verdicts}
        except AgentFailed:
            pass  # Its statements then have no verdict, which the dossier says.
        for item, statement in enumerate(batch, start=1):
            if item not in verdicts:
                notes.is_half_judged = True
            elif not verdicts[item]:
                notes.disowned.append(statement)

    async with asyncio.TaskGroup() as group:
        for number, start in enumerate(starts, start=1):
            group.create_task(judge(number, items[start : start + STATEMENTS_PER_CALL]))


def _shown(item: Sentence | Evidence) -> dict[str, Any]:
    if isinstance(item, Sentence):
        text, cited = CITATION.sub("", item.body).replace("\\", "").strip(), item.cited
    else:
        text, cited = f"{item.subject}, {item.criterion}: {item.value}", [item]
    excerpts = dict.fromkeys(excerpt for finding in cited for excerpt in finding.excerpts)
    sources = [f"{one.file}, {one.heading}: {spelled_out(one)}" for one in excerpts]
    return {"text": text, "sources": sources}
