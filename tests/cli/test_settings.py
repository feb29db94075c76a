"""A setting is obeyed or refused. It is never dropped."""

from pathlib import Path

import pytest

from agentlab.config import ROLES, load_settings
from tests.providers.chat import chat_server


@pytest.fixture(params=["file", "table", "environment"])
def one_model_for_all(request, monkeypatch):
    if request.param == "environment":
        monkeypatch.setenv("AGENTLAB_MODEL", "openai:mine")
        monkeypatch.setenv("AGENTLAB_THINKING", "high")
    else:
        role = ".all" if request.param == "table" else ""
        Path("agentlab.toml").write_text(f'model{role} = "openai:mine"\nthinking{role} = "high"')


@pytest.mark.usefixtures("one_model_for_all")
def test_one_model_for_all_roles_keeps_everything_from_gemini(cli, gemini, monkeypatch):
    with chat_server(lambda request: (401, {})) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        cli("dossier")
    assert gemini.requests == []
    assert [(r["model"], r["reasoning_effort"]) for r in server.requests] == [("mine", "high")]


@pytest.mark.usefixtures("one_model_for_all")
def test_a_flag_for_one_role_leaves_the_others_their_model():
    settings = load_settings(model={"writer": "other"})
    assert settings.model == dict.fromkeys(ROLES, "openai:mine") | {"writer": "other"}


def test_a_variable_for_one_role_wins_over_the_variable_for_all(monkeypatch):
    monkeypatch.setenv("AGENTLAB_MODEL", "openai:mine")
    monkeypatch.setenv("AGENTLAB_MODEL__WRITER", "other")
    assert load_settings().model == dict.fromkeys(ROLES, "openai:mine") | {"writer": "other"}


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("bugdet = 1", "nearest is budget"),
        ("[plugins.locall]", "nearest is plugins.local;"),
        ('model.writter = "x"', "nearest is model.writer"),
        ('model = ["a", "b"]', "model"),
        ('plugins = "local"', "plugins"),
    ],
)
def test_a_wrong_line_is_refused(cli, line, named):
    Path("agentlab.toml").write_text(line)
    assert named in cli("dossier").refusal()


def test_a_misspelt_variable_is_refused_with_the_nearest_name(cli, monkeypatch):
    monkeypatch.setenv("AGENTLAB_BUGDET", "1")
    assert "nearest is AGENTLAB_BUDGET" in cli("dossier").refusal()


def test_a_tilde_is_the_home_folder():
    Path("agentlab.toml").write_text('output_root = "~/outs"')
    assert load_settings().output_root == Path.home() / "outs"
