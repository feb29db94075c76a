import pytest

from tests.executors.services import bubblewrap
from tests.providers.chat import chat_server, completion

__all__ = ["bubblewrap"]


@pytest.fixture
def server(monkeypatch):
    with chat_server(lambda _: completion("Bonjour")) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        yield server
