"""One piece of writing: a writer call, the check of its figures, and one repair."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from agentlab.dossier import agents
from agentlab.dossier.agents import Sections, cited_by
from agentlab.dossier.case import Case
from agentlab.dossier.evidence import Unsupported, unsupported_figures
from agentlab.dossier.notes import Notes, Prose
from agentlab.dossier.schedule import DECISION, Piece, share_of
from agentlab.dossier.schemas import Draft
from agentlab.dossier.wording import language_of, wording
from agentlab.figures.escaping import escape
from agentlab.model.agent import AgentFailed, Ask
from agentlab.model.budget import OUT_OF_BUDGET
from agentlab.model.replies import TOO_LONG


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
        return agents.prose_tokens(self.sections)

    async def run(self) -> None:
        """Whatever happens to the writer, every finding reaches the dossier."""
        shown = self.sections
        texts: dict[int, str] = {}
        failure = "the writer left it out"
        try:
            while True:
                try:
                    texts = await self._checked(shown)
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
                text = texts.get(number, "")
                left = findings[len(shown[number]) :] if text else findings
                if left:
                    self.notes.writer_failures[number] = failure
                if not re.search(r"\[\d", text):  # Prose that cites nothing may use nothing.
                    left = findings
                self.notes.prose[number, self.piece.part] = Prose(
                    text, cited_by(shown), [] if number == DECISION else left
                )

    async def _checked(self, sections: Sections) -> dict[int, str]:
        texts = await self._draft(sections)
        problems = self._problems(texts, sections)
        if problems:
            self.notes.figures_rejected += sum(map(len, problems.values()))
            unsupported = [
                {"figure": figure.text, "given_to": figure.subject}
                for figures in problems.values()
                for figure in figures
            ]
            with suppress(AgentFailed):  # The first draft then stands, with its marks.
                texts |= await self._draft(sections, {"draft": texts, "unsupported": unsupported})
        mark = wording(self.notes.plan.language)["unsourced"]
        for number, figures in self._problems(texts, sections).items() if problems else ():
            self.notes.figures_marked += len(figures)
            for figure in sorted(figures, key=lambda figure: figure.end, reverse=True):
                text = texts[number]
                texts[number] = f"{text[: figure.end]} **({mark})**{text[figure.end :]}"
        return texts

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

    def _problems(
        self, texts: Mapping[int, str], sections: Sections
    ) -> dict[int, list[Unsupported]]:
        plan, problems = self.notes.plan, {}
        for number, text in texts.items():
            # A section's title may be all that names its subject.
            title = (
                "" if number == DECISION else f"## {escape(plan.sections[number - 1].title)}\n\n"
            )
            figures = unsupported_figures(
                title + text,
                cited_by(sections),
                request=self.case.request,
                lang=language_of(plan.language),
            )
            problems[number] = [
                replace(figure, start=figure.start - len(title), end=figure.end - len(title))
                for figure in figures
                if figure.start >= len(title)
            ]
        return {number: figures for number, figures in problems.items() if figures}
