"""Every test runs in an empty folder, with no key, and cannot leave this machine."""

import ipaddress
import json
import os
import socket
from dataclasses import dataclass

import pytest
from hypothesis import settings
from typer.testing import CliRunner

from agentlab.cli.app import app

pytest.register_assert_rewrite("agentlab.testing")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

SCRUBBED = ("GEMINI_", "GOOGLE_", "OPENAI_", "ANTHROPIC_", "AGENTLAB_", "PRIX_JSON", "FORCE_COLOR")
# Nothing listens on the discard port: an SDK that a test forgot to redirect fails here.
DEAD_END = "http://127.0.0.1:9"


@pytest.fixture(autouse=True)
def isolated(tmp_path, tmp_path_factory, monkeypatch):
    for name in list(os.environ):
        if name.startswith(SCRUBBED) or name.upper().endswith("_PROXY"):
            monkeypatch.delenv(name)
    for vendor in ("GOOGLE_GEMINI", "GOOGLE_VERTEX", "OPENAI", "ANTHROPIC"):
        monkeypatch.setenv(f"{vendor}_BASE_URL", DEAD_END)
    # Only an engine that was started for the tests is used, never the machine's own.
    monkeypatch.setenv("DOCKER_HOST", os.environ.get("DOCKER_HOST", "tcp://127.0.0.1:9"))
    monkeypatch.setenv("AGENTLAB_SIM_SPEED", "1000")
    monkeypatch.setenv("AGENTLAB_RETRY_WAIT_S", "0.001")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "cache"))
    monkeypatch.chdir(tmp_path)

    resolve = socket.getaddrinfo
    connect = socket.socket.connect

    def guarded_resolve(host, *args, **kwargs):
        refuse_remote(host)
        return resolve(host, *args, **kwargs)

    def guarded_connect(self, address):
        if self.family != socket.AF_UNIX:
            refuse_remote(address[0])
        return connect(self, address)

    monkeypatch.setattr(socket, "getaddrinfo", guarded_resolve)
    monkeypatch.setattr(socket.socket, "connect", guarded_connect)


def refuse_remote(host):
    name = host.decode() if isinstance(host, bytes) else host
    try:
        local = name in (None, "localhost") or ipaddress.ip_address(name).is_loopback
    except ValueError:
        local = False
    if not local:
        pytest.fail(f"A test tried to reach {name}.")


@dataclass
class Outcome:
    code: int
    stdout: str
    stderr: str

    @property
    def json(self):
        return json.loads(self.stdout)

    def refusal(self):
        """The two lines of a bad-input error, once its exit code and shape are checked."""
        assert self.code == 2, self.stdout + self.stderr
        assert self.stdout == ""
        cause, remedy = self.stderr.splitlines()[-2:]
        assert cause.startswith("Error: ")
        return f"{cause}\n{remedy}"


@pytest.fixture
def cli():
    """The real command, in process. A bug raises here instead of becoming an exit code."""

    def run(*arguments, input=None):
        words = [str(argument) for argument in arguments]
        result = CliRunner().invoke(app, words, input=input, catch_exceptions=False)
        return Outcome(result.exit_code, result.stdout, result.stderr)

    return run


@pytest.fixture(scope="session")
def missing_service():
    """Call it with the reason: the test skips on a laptop, and fails in CI."""
    return pytest.fail if os.environ.get("CI") else pytest.skip


@pytest.fixture
def gemini(monkeypatch):
    """A key, and the simulator at the SDK's base URL."""
    from tests.support import KEY, FakeGemini

    with FakeGemini() as server:
        monkeypatch.setenv("GEMINI_API_KEY", KEY)
        monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", server.url)
        yield server
