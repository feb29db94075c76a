import pytest

from agentlab.testing.providers import ProviderContract


class TestSimulator(ProviderContract):
    name = "simulator"
    model = "gemini-3.5-flash-lite"


@pytest.mark.usefixtures("gemini")
class TestGemini(ProviderContract):
    name = "gemini"
    model = "gemini-3.8-flash"
