"""One call for the commentary, and one more if a figure in it is wrong."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from google.genai import types
from pydantic import BaseModel

from agentlab.analyst.agent.brief import Brief, tagged
from agentlab.analyst.agent.commentary import commentary_of, without_echo
from agentlab.analyst.agent.table import FILE_NAME
from agentlab.analyst.executor import Sandbox
from agentlab.analyst.report.document import Commentary, Draft
from agentlab.analyst.review import wrong_figures
from agentlab.model.agent import Agent, AgentFailed, AgentRunner, Tool, ToolError
from agentlab.model.gateway import Gateway
from agentlab.resources import prompt
from agentlab.runs.events import Execution
from agentlab.runs.journal import Journal

TASK = "analysis"
_ANSWER_TOKENS = 1_500
_MOST_IMAGES = 6
_PNG = b"\x89PNG\r\n\x1a\n"


class Script(BaseModel):
    code: str


@dataclass
class PythonTool:
    """A sandbox as the `run_python` tool, which journals each run and keeps its charts."""

    sandbox: Sandbox
    executor: str
    brief: Brief
    journal: Journal
    files: dict[str, bytes] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._before_resume = list(self.journal.run.executions)

    def as_tool(self) -> Tool[Script]:
        return Tool("run_python", self.brief.tool or "", Script, self._run)

    async def _run(self, script: Script) -> str:
        outcome = await self.sandbox.run(script.code, {FILE_NAME: self.brief.table.csv.encode()})
        self.files |= outcome.files if outcome.ok else {}
        # On resume, only the very same output lets the replies that followed it be replayed.
        execution = next((e for e in self._before_resume if e.code == script.code), None)
        if execution:
            self._before_resume.remove(execution)
        else:
            execution = Execution(
                at_s=self.journal.now(),
                task=TASK,
                executor=self.executor,
                code=script.code,
                output=outcome.output,
                ok=outcome.ok,
            )
            self.journal.write(execution)
        if not execution.ok:
            raise ToolError(execution.output)
        return execution.output


@dataclass(frozen=True)
class Conversation:
    runner: AgentRunner
    gateway: Gateway
    brief: Brief
    draft: Draft
    """With stand-ins, so that a repair request cannot name anyone either."""
    python: PythonTool | None

    async def run(self) -> tuple[Commentary, list[bytes]]:
        """The commentary and the model's own charts. Raises `AgentFailed` if there is none."""
        async with self.gateway.task(TASK, "analysis", title="Commentary"):
            answer = await self.runner.run_agent(self._analyst(), self.gateway)
            said = self._read(answer.text)
            if wrong := self._wrong(said):
                # Without a repair, the first answer stands, and its wrong figures get struck.
                with suppress(AgentFailed):
                    again = await self.runner.run_agent(self._repair(said, wrong), self.gateway)
                    repaired = self._read(again.text)
                    if _is_whole(repaired, said) and len(self._wrong(repaired)) <= len(wrong):
                        said = repaired
        files = [*answer.images, *(self.python.files.values() if self.python else ())]
        return said, [file for file in files if file.startswith(_PNG)][:_MOST_IMAGES]

    def _analyst(self) -> Agent:
        message = [types.Part(text=self.brief.message)]
        if self.python is None:
            table = self.brief.table.csv.encode()
            message.append(types.Part.from_bytes(data=table, mime_type="text/csv"))
        return Agent(
            TASK,
            "analyst",
            self.brief.instruction,
            message,
            _ANSWER_TOKENS,
            tools=[self.python.as_tool()] if self.python else [],
            code_execution=self.python is None,
        )

    def _repair(self, said: Commentary, wrong: Sequence[str]) -> Agent:
        parts = {
            "facts": self.brief.facts,
            "commentary": said.as_markdown(self.draft.words),
            "wrong": "\n".join(wrong),
        }
        message = [types.Part(text=tagged(parts))]
        return Agent(f"{TASK}/repair", "analyst", prompt("analyst_repair"), message, _ANSWER_TOKENS)

    def _read(self, markdown: str) -> Commentary:
        own = without_echo(markdown, self.brief.facts)
        said = commentary_of(own, has_question=bool(self.draft.question))
        if not said.sections():
            raise AgentFailed("empty", "the reply holds no commentary")
        return said

    def _wrong(self, said: Commentary) -> list[str]:
        return wrong_figures(self.draft.body(said), self.draft.sales)


def _is_whole(repaired: Commentary, first: Commentary) -> bool:
    """A reply such as "Sorry, here it is" has no wrong figure, and must not replace a report."""
    return repaired.sections().keys() >= first.sections().keys()
