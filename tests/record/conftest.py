import json
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import pytest

from tests.record.vendor import SENDER, Vendor
from tests.support import KEY, journal_of


@pytest.fixture
def vendor(monkeypatch):
    """The three base URLs, and a key for each, lead to this server."""
    with Vendor() as server:
        for name, url in server.variables.items():
            monkeypatch.setenv(name, url)
        for name in ("GEMINI_API_KEY", "OPENAI_API_KEY", "ANTHROPIC_API_KEY"):
            monkeypatch.setenv(name, KEY)
        yield server


@dataclass
class Recording:
    code: int
    stderr: str
    measures: dict
    folder: Path

    @property
    def calls(self):
        return journal_of(self.folder, "appel")

    @property
    def output(self):
        return (self.folder / "output.txt").read_text("utf-8")

    @property
    def replies(self):
        return [json.loads(line) for line in self.output.splitlines()]

    @property
    def tokens(self):
        return tuple(self.measures[f"{kind}_tokens"] for kind in ("input", "cached", "output"))

    @property
    def stored(self):
        """All that agentlab wrote, apart from the program's own output."""
        files = [f for f in self.folder.rglob("*") if f.is_file() and f.name != "output.txt"]
        return "".join(file.read_text("utf-8") for file in files) + self.stderr


@pytest.fixture
def record(cli):
    numbers = count(1)

    def run(*command, flags=()):
        folder = Path(f"run-{next(numbers)}")
        outcome = cli("record", "--json", "--out", folder, *flags, "--", *command)
        return Recording(outcome.code, outcome.stderr, outcome.json, folder)

    return run


@pytest.fixture
def send(record):
    """Record a program that sends these requests."""

    def run(*requests, flags=()):
        Path("requests.json").write_text(json.dumps(requests))
        return record(*SENDER, "requests.json", flags=flags)

    return run
