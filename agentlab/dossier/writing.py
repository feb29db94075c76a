"""One piece of writing: a writer call, the check of its sentences, and one repair."""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from agentlab.dossier import agents
from agentlab.dossier.agents import Sections
from agentlab.dossier.case import Case
from agentlab.dossier.notes import Notes, Prose
from agentlab.dossier.prose.checking import check_draft
from agentlab.dossier.prose.parts import Briefing, Sentence
from agentlab.dossier.schedule import DECISION, Piece, share_of
from agentlab.dossier.schemas import Draft
from agentlab.dossier.wording import language_of
from agentlab.model.agent import AgentFailed, Ask
from agentlab.model.budget import OUT_OF_BUDGET
from agentlab.model.replies import TOO_LONG

_CHARS_PER_TOKEN = 4


@dataclass
class Writing:
    piece: Piece
    notes: Notes
    case: Case
    ask: Ask
    leave_usd: Callable[[], float]

    def __post_init__(self) -> None:
        """A section with no finding is not written: a model could only invent it."""
        shares = {n: share_of(self.piece, self.notes.findings_of(n)) for n in self.piece.sections}
        self.sections = {number: findings for number, findings in shares.items() if findings}

    @property
    def length(self) -> int:
        """Its expected tokens, for the queue: prose runs to about the length of its sources."""
        if DECISION in self.sections:
            return agents.prose_tokens(self.sections)
        findings = agents.shown_to(self.sections)
        return (
            sum(len(one.text) for found in findings for one in found.excerpts) // _CHARS_PER_TOKEN
        )

    async def run(self) -> None:
        """Whatever happens to the writer, every finding reaches the dossier."""
        shown = self.sections
        written: dict[int, list[Sentence]] = {}
        failure = "the writer left it out"
        try:
            while True:
                try:
                    written = await self._checked(shown)
                    break
                except AgentFailed as error:
                    failure = error.outcome
                    too_big = failure in (OUT_OF_BUDGET, TOO_LONG)
                    if not too_big or max(map(len, shown.values())) < 4:
                        raise
                    # Half the findings make a smaller call.
                    shown = {n: facts[: (len(facts) + 1) // 2] for n, facts in shown.items()}
        finally:
            for number, findings in self.sections.items():
                sentences = written.get(number, [])
                if not sentences or len(shown[number]) < len(findings):
                    self.notes.writer_failures[number] = failure
                cited = {finding for sentence in sentences for finding in sentence.cited}
                left = [finding for finding in findings if finding not in cited]
                prose = Prose(sentences, [] if number == DECISION else left)
                self.notes.prose[number, self.piece.part] = prose

    async def _checked(self, sections: Sections) -> dict[int, list[Sentence]]:
        texts = await self._draft(sections)
        written = await asyncio.to_thread(self._check, texts, sections)
        faulty = {n: texts[n] for n in written if any(one.faults for one in written[n])}
        if not faulty:
            return written
        problems = []
        for sentence in (one for number in faulty for one in written[number] if one.faults):
            self.notes.sent_back += sentence.faults
            advice = "; ".join(fault.advice for fault in sentence.faults)
            problems.append({"sentence": sentence.draft, "problem": advice})
        with suppress(AgentFailed):  # The first draft then stands, with its marks.
            again = await self._draft(sections, {"draft": faulty, "problems": problems})
            repaired = await asyncio.to_thread(self._check, again, sections)
            for number in faulty.keys() & repaired.keys():
                # A weak model's second try may be worse than its first.
                if _fault_count(repaired[number]) <= _fault_count(written[number]):
                    written[number] = repaired[number]
        return written

    async def _draft(
        self, sections: Sections, repair: Mapping[str, Any] | None = None
    ) -> dict[int, str]:
        agent = agents.writer(
            self.piece.name,
            sections,
            self.notes,
            self.case,
            leave_usd=self.leave_usd,
            repair=repair,
        )
        draft = Draft.model_validate_json((await self.ask(agent)).text)
        numbers = {part.section for part in draft.sections} & set(sections)
        texts: dict[int, list[str]] = {}
        for part in draft.sections:
            # Asked for one section, a model may well call it 1.
            number = part.section if numbers or len(sections) > 1 else next(iter(sections))
            if number in sections and part.text.strip():
                texts.setdefault(number, []).append(part.text.strip())
        return {number: "\n\n".join(parts) for number, parts in texts.items()}

    def _check(self, texts: Mapping[int, str], sections: Sections) -> dict[int, list[Sentence]]:
        plan, findings = self.notes.plan, agents.shown_to(sections)
        criteria = [criterion for task in plan.tasks for criterion in task.criteria]
        criteria += [finding.criterion for finding in findings]
        briefing = Briefing(
            findings, self.case.request, plan.subjects, criteria, language_of(plan.language)
        )
        titles = {number: section.title for number, section in enumerate(plan.sections, start=1)}
        return {n: check_draft(text, briefing, titles.get(n, "")) for n, text in texts.items()}


def _fault_count(sentences: list[Sentence]) -> int:
    return sum(len(sentence.faults) for sentence in sentences)
