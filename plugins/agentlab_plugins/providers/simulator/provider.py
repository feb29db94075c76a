"""The simulator as a provider: in process, or served over HTTP."""

import asyncio
import time
from collections.abc import Sequence
from http.server import HTTPServer
from pathlib import Path

from google.genai import types

from agentlab.model.provider import Request
from agentlab_plugins.providers.simulator.engine import Engine
from agentlab_plugins.providers.simulator.scripts import playback, random_faults


class Simulator:
    def __init__(self, speed: float) -> None:
        self._engine = Engine(speed)

    async def generate(self, request: Request) -> types.GenerateContentResponse:
        start = time.perf_counter()
        exchange = self._engine.respond(request)
        # Composing the reply is part of its latency, not on top of it.
        await asyncio.sleep(exchange.delay_s - (time.perf_counter() - start))
        return exchange.reply

    async def aclose(self) -> None:
        pass

    def server(
        self, port: int, *, script: Path | None, faults: Sequence[str], fault_rate: float, seed: int
    ) -> HTTPServer:
        from agentlab_plugins.providers.simulator.server import Server

        scripts = [random_faults(fault_rate, faults, seed), *([playback(script)] if script else [])]
        return Server(Engine(self._engine.clock.speed, scripts), port)
