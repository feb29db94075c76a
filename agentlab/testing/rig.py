"""Real runs, through the real gateway, with only the model scripted."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

from google.genai import types

from agentlab.config import ROLES, Settings
from agentlab.cost.measures import Measures
from agentlab.dossier.case import open_case
from agentlab.dossier.job import Approver
from agentlab.dossier.runner import DOSSIER, continue_dossier, start_dossier
from agentlab.hookspecs import Plugin, hookimpl
from agentlab.model.agent import Agent, Answer
from agentlab.model.choice import run_config
from agentlab.model.lab import Lab
from agentlab.model.provider import Provider, Request
from agentlab.runs.events import RunConfig
from agentlab.runs.journal import Journal

T = TypeVar("T")
Script = Callable[[Request], list[types.Part] | None]


class Rig:
    """Real runs in a folder. The simulator answers, unless `script` gives parts or raises."""

    def __init__(
        self, impl: str, folder: Path, script: Script = lambda request: None, **flags: Any
    ) -> None:
        folder.mkdir(exist_ok=True)
        self.folder, self.script = folder, script
        models = dict.fromkeys(ROLES, "rig:gemini-3.8-flash")
        defaults: dict[str, Any] = {"sim_speed": 1000, "retry_wait_s": 0.001}
        self.settings = Settings(impl=impl, model=models, **(defaults | flags))
        self.requests: list[Request] = []
        self.in_flight = self.peak = 0

    @hookimpl
    def agentlab_providers(self) -> Iterable[Plugin[Provider]]:
        return [Plugin("rig", "Scripted replies", lambda settings: self)]

    async def generate(self, request: Request) -> types.GenerateContentResponse:
        self.requests.append(request)
        parts = self.script(request)
        self.in_flight += 1
        self.peak = max(self.peak, self.in_flight)
        try:
            reply = await self._simulator.generate(request)
        finally:
            self.in_flight -= 1
        if parts is not None:
            reply.candidates = [types.Candidate(content=types.Content(role="model", parts=parts))]
        return reply

    async def aclose(self) -> None:
        pass

    def dossier(self, approver: Approver | None = None) -> Measures:
        """Start the sample dossier, or resume it."""
        case = open_case()
        if any(self.folder.glob("*.jsonl")):
            return self._run(
                lambda lab, _: continue_dossier(lab, case, self.folder, approver=approver)
            )
        return self._run(
            lambda lab, config: start_dossier(lab, config, case, self.folder, approver=approver)
        )

    def ask(self, **fields: Any) -> Answer:
        defaults: dict[str, Any] = {
            "instruction": "Answer.",
            "message": [types.Part(text="Question?")],
        }
        agent = Agent("task", "analyst", answer_tokens=100, **(defaults | fields))

        async def run(lab: Lab, config: RunConfig) -> Answer:
            with Journal.start(
                self.folder, "analyse", config, inputs={}, fingerprints={}
            ) as journal:
                orchestrator = lab.registry.orchestrator(config.impl, lab.settings)
                return await orchestrator.run_agent(agent, lab.gateway(journal))

        return self._run(run)

    @property
    def text(self) -> str:
        return (self.folder / DOSSIER).read_text("utf-8")

    def _run(self, work: Callable[[Lab, RunConfig], Awaitable[T]]) -> T:
        async def in_lab() -> T:
            async with Lab(self.settings, cap_usd=None) as lab:
                lab.registry.register(self)
                self._simulator = lab.registry.provider("simulator", self.settings)
                return await work(lab, run_config(self.settings, ROLES))

        return asyncio.run(in_lab())
