"""The simulator, which answers a Gemini program that has no key."""

import threading
from collections.abc import Mapping
from http.server import HTTPServer
from typing import Any
from urllib.parse import parse_qs, urlsplit

from agentlab.config import Settings
from agentlab.record.messages import HttpRequest
from agentlab.record.routes import HOST, Route
from agentlab.registry import Registry
from agentlab.runs.journal import Journal

PROVIDER = "simulator"
PLACEHOLDER_KEY = "agentlab-simulator"
_CREDENTIALS = ("GEMINI_API_KEY", "GOOGLE_API_KEY")
_SHORTEST_REAL_KEY = 20


def is_on_vertex(variables: Mapping[str, str]) -> bool:
    switches = ("GOOGLE_GENAI_USE_ENTERPRISE", "GOOGLE_GENAI_USE_VERTEXAI")
    switch = next(filter(None, map(variables.get, switches)), "")
    return switch.lower() in ("true", "1")


def is_keyless(variables: Mapping[str, str]) -> bool:
    has_key = any(variables.get(name, "").strip() for name in _CREDENTIALS)
    return not has_key and not is_on_vertex(variables)


class StandIn:
    """Started by the first request for it, since loading it takes a second."""

    def __init__(self, settings: Settings, journal: Journal, *, keyless: bool) -> None:
        self._settings, self._journal, self._keyless = settings, journal, keyless
        self._server: HTTPServer | None = None

    @property
    def variables(self) -> dict[str, str]:
        """The SDK refuses to start without a key."""
        return {"GEMINI_API_KEY": PLACEHOLDER_KEY} if self._keyless else {}

    def answers(self, route: Route, request: HttpRequest) -> bool:
        """A program that found a key of its own, in a vault say, is forwarded."""
        if not self._keyless or route.provider != "gemini":
            return False
        in_query = parse_qs(request.target.partition("?")[2]).get("key", [""])[0]
        key = request.header(b"x-goog-api-key") or in_query or request.header(b"authorization")
        return PLACEHOLDER_KEY in key or (route.is_default and len(key) < _SHORTEST_REAL_KEY)

    def reroute(self, route: Route, request: HttpRequest, target: str) -> tuple[Route, str]:
        if self._server is None:
            with self._journal.paused():
                simulator: Any = Registry().provider(PROVIDER, self._settings)
                self._server = simulator.server(0, script=None, faults=(), fault_rate=0, seed=0)
            threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        if not request.header(b"x-goog-api-key"):
            request.on_header(b"x-goog-api-key", PLACEHOLDER_KEY.encode())
        address = urlsplit(f"http://{HOST}:{self._server.server_port}")
        return Route(PROVIDER, address), target.removeprefix(route.upstream.path.rstrip("/"))

    def close(self) -> None:
        if self._server:
            self._server.shutdown()
            self._server.server_close()
