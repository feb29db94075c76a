import pytest

from tests.bench.programs import says
from tests.record.vendor import Vendor


@pytest.fixture
def vendor(monkeypatch):
    """Set `reply` to a function from the model and the program's message to the answer's text."""

    def answer(received):
        model = received.json["model"]
        return says(server.reply(model, received.json["messages"][0]["content"]), model)

    with Vendor(answer) as server:
        server.reply = lambda model, message: "Paris"
        for name, url in server.variables.items():
            monkeypatch.setenv(name, url)
        yield server
