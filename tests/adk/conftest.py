"""The folders that `init` writes, loaded and run by ADK itself."""

import sys

import pytest


@pytest.fixture(autouse=True)
def workspace(isolated, cli, monkeypatch):
    assert cli("init").code == 0
    monkeypatch.setenv("ADK_DISABLE_LOAD_DOTENV", "1")
    # ADK's loader imports each folder under its own name.
    monkeypatch.setattr(sys, "path", sys.path.copy())
    yield
    for name in list(sys.modules):
        if name.partition(".")[0] in ("dossier", "analyst", "agent"):
            del sys.modules[name]
