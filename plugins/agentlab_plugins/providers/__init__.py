"""Services that turn one request into one reply."""

from __future__ import annotations

from collections.abc import Iterable
from importlib.util import find_spec
from typing import TYPE_CHECKING

from agentlab.errors import UserError
from agentlab.hookspecs import Plugin, hookimpl

if TYPE_CHECKING:
    from agentlab.config import Settings
    from agentlab.model.provider import Provider


@hookimpl
def agentlab_providers() -> Iterable[Plugin[Provider]]:
    def gemini(settings: Settings) -> Provider:
        from agentlab_plugins.providers.gemini import Gemini

        return Gemini(settings)

    def openai(settings: Settings) -> Provider:
        if not find_spec("openai"):
            raise UserError(
                "The openai provider needs the openai package.", hint="Run: pip install openai"
            )
        from agentlab_plugins.providers.openai_compatible.provider import OpenAICompatible

        return OpenAICompatible(settings)

    def simulator(settings: Settings) -> Provider:
        from agentlab_plugins.providers.simulator.provider import Simulator

        return Simulator(speed=settings.sim_speed)

    return [
        Plugin("gemini", "Gemini API or Vertex, through google-genai", gemini),
        Plugin("openai", "OpenAI, or a compatible service such as Ollama or vLLM", openai),
        Plugin("simulator", "Offline stand-in with Gemini's timing", simulator),
    ]
