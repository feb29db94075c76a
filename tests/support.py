"""The simulator over HTTP, so that a test goes through the real SDK and fakes only the model."""

import json
import threading
from pathlib import Path

from google.genai import types

from agentlab_plugins.providers.simulator.engine import Engine
from agentlab_plugins.providers.simulator.server import Server

KEY = "test-key-never-to-be-stored"


def environment_for(url):
    """The variables that send the SDK to this server, whatever the user's own say."""
    return {
        "GEMINI_API_KEY": KEY,
        "GOOGLE_API_KEY": "",
        "GOOGLE_GEMINI_BASE_URL": url,
        "GOOGLE_GENAI_USE_VERTEXAI": "false",
        "GOOGLE_GENAI_USE_ENTERPRISE": "false",
    }


class FakeGemini(Server):
    """Set `script` to a function of the request. It returns a fault's name (see `scripts.py`),
    the parts of the reply, or None to let the simulator answer."""

    def __init__(self, speed=1000):
        super().__init__(Engine(speed, [self._consult]))
        self.script = lambda request: None
        self.requests = []
        self.delivered = []
        self.url = f"http://127.0.0.1:{self.server_port}"

    def _consult(self, request):
        self.requests.append(request)
        return self.script(request)

    def delivering(self, request, exchange):
        self.delivered.append(exchange.reply)

    def play(self, *replies):
        """Answer the next requests with these, in order; for one agent at a time."""
        queue = iter(replies)
        self.script = lambda request: next(queue, None)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()


def text(value):
    """A text part; anything but a string is sent as JSON."""
    return types.Part(text=value if isinstance(value, str) else json.dumps(value))


def call(name, **arguments):
    return types.Part.from_function_call(name=name, args=arguments)


def code(source, output, outcome="OUTCOME_OK"):
    """The two parts of a model-side execution."""
    return [
        types.Part.from_executable_code(code=source, language="PYTHON"),
        types.Part.from_code_execution_result(outcome=outcome, output=output),
    ]


def image(data):
    return types.Part.from_bytes(data=data, mime_type="image/png")


def schema_of(request):
    """`Plan`, `Research`, `Draft`...: the step of a run that a request belongs to."""
    return (request.config.response_json_schema or {}).get("title")


def message_of(request):
    return json.loads(request.contents[0].parts[0].text)


def journal_of(folder, prefix=""):
    lines = map(json.loads, Path(folder, "journal.jsonl").read_text("utf-8").splitlines())
    return [line for line in lines if line["nom"].startswith(prefix)]
