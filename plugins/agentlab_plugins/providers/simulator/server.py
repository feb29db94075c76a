"""Gemini's REST API on the loopback interface."""

import json
import re
import select
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from google.genai import errors, types
from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel

from agentlab.config import first_problem
from agentlab.model.provider import Request
from agentlab_plugins.providers.simulator import rules
from agentlab_plugins.providers.simulator.engine import Engine, Exchange

MAX_BODY_BYTES = 20_000_000
_ROUTE = re.compile(
    r"/v1\w*/(?:.+/)?models/(?P<model>[^/:]+):(?P<method>generateContent|streamGenerateContent)"
    r"(?:\?(?P<query>.*))?"
)


class _Body(BaseModel):
    """Both spellings of a key are read, and an unknown key is refused, as at Google's."""

    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True, extra="forbid")

    contents: list[types.Content]
    system_instruction: types.Content | None = None
    tools: list[types.Tool] | None = None
    tool_config: types.ToolConfig | None = None
    generation_config: types.GenerationConfig = types.GenerationConfig()
    safety_settings: list[types.SafetySetting] | None = None
    service_tier: str | None = None
    cached_content: str | None = None
    labels: dict[str, str] | None = None

    def request(self, model: str) -> Request:
        generation, instruction = self.generation_config, self.system_instruction
        config = types.GenerateContentConfig(
            system_instruction=instruction
            and "".join(p.text or "" for p in instruction.parts or ()),
            tools=list(self.tools or ()),
            tool_config=self.tool_config,
            max_output_tokens=generation.max_output_tokens,
            thinking_config=generation.thinking_config,
            response_mime_type=generation.response_mime_type,
            response_schema=generation.response_schema,
            response_json_schema=generation.response_json_schema,
        )
        return Request(model, self.contents, config)


class Server(ThreadingHTTPServer):
    request_queue_size = 512

    def __init__(self, engine: Engine, port: int = 0) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.engine = engine
        self.one_at_a_time = threading.Lock()

    def delivering(self, request: Request, exchange: Exchange) -> None:
        """Called just before a reply leaves; a test can count what was delivered."""

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # A client may hang up.
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Server

    def do_POST(self) -> None:
        start = time.perf_counter()
        try:
            request, streamed = self._read()
            rules.check(request)
            with self.server.one_at_a_time:
                exchange = self.server.engine.respond(request)
        except errors.APIError as error:
            self._send(error.code, "application/json", json.dumps(error.details))
            return
        time.sleep(max(0, exchange.delay_s - (time.perf_counter() - start)))
        if exchange.fault == "html":
            self._send(200, "text/html", "<html><body>Please sign in to the proxy.</body></html>")
        elif exchange.fault in ("timeout", "dropped"):
            if exchange.fault == "timeout":
                select.select([self.connection], [], [], 3600)  # Until the client gives up.
            self.close_connection = True
        else:
            self.server.delivering(request, exchange)
            body = exchange.reply.model_dump_json(by_alias=True, exclude_none=True)
            if streamed:
                self._send(200, "text/event-stream", f"data: {body}\n\n")
            else:
                self._send(200, "application/json", body)

    def _read(self) -> tuple[Request, bool]:
        length = self.headers.get("Content-Length", "")
        if not length.isdecimal() or int(length) > MAX_BODY_BYTES:
            self.close_connection = True
            raise rules.refusal(400, f"Send a Content-Length of at most {MAX_BODY_BYTES} bytes.")
        data = self.rfile.read(int(length))
        if (route := _ROUTE.fullmatch(self.path)) is None:
            raise rules.refusal(404, "Only generateContent and streamGenerateContent are served.")
        in_query = "key=" in (route["query"] or "")
        if not (self.headers["x-goog-api-key"] or self.headers["Authorization"] or in_query):
            raise rules.refusal(403, "The request carries no API key; any key will do here.")
        try:
            request = _Body.model_validate_json(data).request(route["model"])
        except ValidationError as error:
            raise rules.refusal(400, f"Invalid JSON payload: {first_problem(error)}") from error
        return request, route["method"] == "streamGenerateContent"

    def _send(self, code: int, content_type: str, body: str) -> None:
        data = body.encode()
        self.send_response(code)
        self.send_header("Content-Type", f"{content_type}; charset=UTF-8")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, format: str, *args: Any) -> None:
        pass
