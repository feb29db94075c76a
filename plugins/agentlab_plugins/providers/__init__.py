"""Services that turn one request into one reply."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from agentlab.hookspecs import Plugin, hookimpl

if TYPE_CHECKING:
    from agentlab.config import Settings
    from agentlab.model.provider import Provider


@hookimpl
def agentlab_providers() -> Iterable[Plugin[Provider]]:
    def gemini(settings: Settings) -> Provider:
        from agentlab_plugins.providers.gemini import Gemini

        return Gemini(settings)

    def simulator(settings: Settings) -> Provider:
        from agentlab_plugins.providers.simulator.provider import Simulator

        return Simulator(speed=settings.sim_speed)

    return [
        Plugin("gemini", "Gemini API or Vertex, through google-genai", gemini),
        Plugin("simulator", "Offline stand-in with Gemini's timing", simulator),
    ]
