"""Two ways to run the same agents."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from agentlab.hookspecs import Plugin, hookimpl

if TYPE_CHECKING:
    from agentlab.config import Settings
    from agentlab.dossier.job import Orchestrator


@hookimpl
def agentlab_orchestrators() -> Iterable[Plugin[Orchestrator]]:
    def main(settings: Settings) -> Orchestrator:
        from agentlab_plugins.orchestrators.main import HandWritten

        return HandWritten()

    def adk(settings: Settings) -> Orchestrator:
        from agentlab_plugins.orchestrators.adk import AdkWorkflow

        return AdkWorkflow()

    return [
        Plugin("main", "Hand-written asyncio", main),
        Plugin("adk", "Google ADK workflow", adk),
    ]
