"""Places where model-written code runs."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from agentlab.hookspecs import Plugin, hookimpl

if TYPE_CHECKING:
    from agentlab.analyst.executor import Executor
    from agentlab.config import Settings


@hookimpl
def agentlab_executors() -> Iterable[Plugin[Executor]]:
    def builtin(settings: Settings) -> Executor:
        from agentlab.analyst.executor import ModelSide

        return ModelSide()

    def local(settings: Settings) -> Executor:
        from agentlab_plugins.executors.local import Bubblewrap
        from agentlab_plugins.executors.supervised import Limits

        return Bubblewrap(settings.plugin_options("local", Limits))

    def container(settings: Settings) -> Executor:
        from agentlab_plugins.executors.container import Container, ContainerOptions

        return Container(settings.plugin_options("container", ContainerOptions))

    def agent_engine(settings: Settings) -> Executor:
        from agentlab_plugins.executors import adk_bridge

        return adk_bridge.agent_engine(settings)

    def vertex(settings: Settings) -> Executor:
        from agentlab_plugins.executors import adk_bridge

        return adk_bridge.vertex(settings)

    def unsafe_local(settings: Settings) -> Executor:
        from agentlab_plugins.executors import adk_bridge

        return adk_bridge.unsafe_local(settings)

    return [
        Plugin("builtin", "Gemini's own code execution tool", builtin),
        Plugin("local", "This machine's Python, isolated by bubblewrap", local),
        Plugin("container", "A new Docker container for each run", container),
        Plugin("agent-engine", "An Agent Engine sandbox that you name, through ADK", agent_engine),
        Plugin("vertex", "A Vertex AI code interpreter that you name, through ADK", vertex),
        Plugin("unsafe-local", "No isolation at all, through ADK", unsafe_local),
    ]
