"""One answer from the model, and one repair if it typed a figure or misplaced one."""

from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal

from google.genai import types

from agentlab.analyst.agent.briefing import Brief, tagged
from agentlab.analyst.agent.checking import problems
from agentlab.analyst.agent.printed import computed_figures
from agentlab.analyst.agent.references import References
from agentlab.analyst.agent.tools import TASK, Tools
from agentlab.analyst.executor import ModelSide
from agentlab.model.agent import Agent, AgentFailed
from agentlab.model.gateway import Gateway
from agentlab.model.runner import AgentRunner
from agentlab.resources import prompt

_MOST_IMAGES = 6
_PNG = b"\x89PNG\r\n\x1a\n"

Texts = dict[str, list[str]]
"""By field of the schema, with references and stand-ins still in them."""


@dataclass
class Dialogue:
    runner: AgentRunner
    gateway: Gateway
    brief: Brief
    tools: Tools
    references: References
    answer_tokens: int
    _images: list[bytes] = field(default_factory=list)

    @property
    def charts(self) -> dict[str, bytes]:
        files = (*self._images, *self.tools.files.values())
        images = [file for file in files if file.startswith(_PNG)][:_MOST_IMAGES]
        return {f"graphique_modele_{n}.png": image for n, image in enumerate(images, start=1)}

    @property
    def computed(self) -> set[Decimal]:
        return computed_figures(self.gateway.journal.run.executions, self.tools.queries.shown)

    async def run(self) -> Texts:
        """Raises `AgentFailed` if the model gives no text."""
        async with self.gateway.task(TASK, "analysis", title="Analysis"):
            said = await self._ask(TASK, self.brief.message)
            faults = self._problems(said)
            if not faults:
                return said
            results = (shown.listing for shown in self.tools.queries.asked)
            parts = {
                "results": "\n\n".join(results),
                "your_text": "\n".join(f"{name}: {text}" for name in said for text in said[name]),
                "problems": "\n".join(faults),
            }
            message = "\n".join([self.brief.message, tagged(parts), prompt("analyst_correction")])
            # Without a repair, the first answer stands, and its faults get marked.
            with suppress(AgentFailed):
                repaired = await self._ask(f"{TASK}/repair", message)
                # A reply such as "Sorry" has no fault, and must not replace an answer.
                is_whole = repaired.keys() >= said.keys() and self._cites_a_fact(repaired)
                if is_whole and len(self._problems(repaired)) <= len(faults):
                    return repaired
            return said

    async def _ask(self, task: str, message: str) -> Texts:
        agent = Agent(
            task,
            "analyst",
            self.brief.instruction,
            [types.Part(text=message)],
            self.answer_tokens,
            schema=self.brief.schema,
            tools=self.tools.offered_in(self.brief),
            code_execution=isinstance(self.tools.executor, ModelSide),
        )
        answer = await self.runner.run_agent(agent, self.gateway)
        self._images.extend(answer.images)
        written = self.brief.schema.model_validate_json(answer.text).texts()
        tidied = {
            name: [*filter(None, map(self.references.tidied, written[name]))] for name in written
        }
        if not any(tidied.values()):
            raise AgentFailed("empty", "the reply holds no text")
        return {name: texts for name, texts in tidied.items() if texts}

    def _problems(self, said: Texts) -> list[str]:
        computed = self.computed
        texts = (text for texts in said.values() for text in texts)
        faults = [fault for text in texts for fault in problems(self.references, text, computed)]
        for answer in said.get("answer", ()):
            ignored = self.references.ignored_by(answer)
            faults += [f"No figure of the answer is about {each.written}." for each in ignored]
        return list(dict.fromkeys(faults))

    def _cites_a_fact(self, said: Texts) -> bool:
        return any(self.references.cited(text) for texts in said.values() for text in texts)
