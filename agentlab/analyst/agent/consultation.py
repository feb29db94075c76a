"""Ask a model about a draft, under stand-ins. The SDK is imported only once it is asked."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from agentlab.analyst.agent.brief import Brief, brief_for
from agentlab.analyst.agent.privacy import StandIns
from agentlab.analyst.executor import Executor, ModelSide
from agentlab.analyst.report.document import Commentary, Draft
from agentlab.analyst.writeup import Contribution
from agentlab.errors import UserError
from agentlab.runs.events import ModelChoice

if TYPE_CHECKING:
    from agentlab.config import Settings
    from agentlab.model.agent import AgentRunner
    from agentlab.model.gateway import Gateway
    from agentlab.registry import Registry
    from agentlab.runs.run import Run

_RUN_CODE_THEMSELVES = ("gemini", "simulator")


def choose_executor(
    settings: Settings, choice: ModelChoice, registry: Registry
) -> tuple[str, Executor]:
    runs_code = choice.provider in _RUN_CODE_THEMSELVES
    name = settings.executor or ("builtin" if runs_code else "local")
    executor = registry.executor(name, settings)
    if isinstance(executor, ModelSide) and not runs_code:
        raise UserError(
            f"The {name} executor is Gemini's own, and {choice.provider} models have none.",
            hint="Pass --executor local or --executor container.",
        )
    return name, executor


@dataclass(frozen=True)
class Consultation:
    stand_ins: StandIns
    masked: Draft
    brief: Brief
    executor_name: str
    executor: Executor

    @classmethod
    def about(cls, draft: Draft, executor_name: str, executor: Executor) -> Consultation:
        stand_ins = StandIns(draft.sales, (d.name for d in draft.sales.dimensions if d.personal))
        question = stand_ins.hide(draft.question) if draft.question else None
        masked = Draft.of(stand_ins.sales, draft.words.lang, question, draft.words.measure)
        brief = brief_for(masked, model_side=isinstance(executor, ModelSide))
        return cls(stand_ins, masked, brief, executor_name, executor)

    async def hold(self, runner: AgentRunner, gateway: Gateway) -> Contribution:
        from agentlab.analyst.agent.conversation import Conversation, PythonTool
        from agentlab.model.agent import AgentFailed

        journal, python = gateway.journal, None
        if not isinstance(self.executor, ModelSide):
            python = PythonTool(self.executor, self.executor_name, self.brief, journal)
        try:
            said, images = await Conversation(
                runner, gateway, self.brief, self.masked, python
            ).run()
        except AgentFailed as failure:
            return self.failed(journal.run, str(failure))
        restored = {name: self.stand_ins.restore(text) for name, text in said.sections().items()}
        return replace(
            self._contribution(journal.run),
            commentary=Commentary(**restored),
            charts={f"graphique_modele_{n}.png": png for n, png in enumerate(images, start=1)},
        )

    def failed(self, run: Run, cause: str) -> Contribution:
        return replace(self._contribution(run), failure=cause)

    def _contribution(self, run: Run) -> Contribution:
        model = run.started.config.models["analyst"].model
        return Contribution(model, run.simulated, self.brief.table, run.executions)
