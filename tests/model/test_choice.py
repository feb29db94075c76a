import json
from pathlib import Path

import pytest

from tests.support import journal_of


def test_with_no_key_every_output_says_simulated(cli):
    result = cli("dossier", "--out", "run")
    assert result.code == 0
    assert "SIMULATED" in result.stdout
    assert "Dossier simulé" in Path("run/dossier.md").read_text()
    assert json.loads(Path("run/mesures.json").read_text())["simulated"] is True
    assert all(line["simulated"] for line in journal_of("run", ("debut", "appel")))


def test_the_simulator_behind_a_key_is_known_by_its_mark(cli, gemini):
    assert cli("dossier", "--out", "run", "--json").json["simulated"] is True
    assert "Dossier simulé" in Path("run/dossier.md").read_text()


def test_replies_without_the_mark_are_real(cli, gemini, monkeypatch):
    monkeypatch.setattr("agentlab_plugins.providers.simulator.engine.SIMULATED_MARK", "")
    result = cli("dossier", "--model", "writer=gemini-3.7-flash", "--out", "run", "--json")
    assert result.json["simulated"] is False
    assert result.json["answered_by"]["writer"] == ["gemini-3.8-flash"]
    assert "simul" not in result.stderr.lower()


@pytest.mark.parametrize("name", ["writer=gemini-3.8-flash", "writer=openai:local"])
def test_a_named_model_never_falls_back_on_the_simulator(cli, name):
    assert "GEMINI_API_KEY" in cli("dossier", "--model", name).refusal()
    assert not Path("sorties").exists()


def test_a_model_named_in_the_settings_file_needs_its_key_too(cli):
    Path("agentlab.toml").write_text('[model]\nwriter = "gemini-3.8-flash"\n')
    assert "GEMINI_API_KEY" in cli("dossier").refusal()


def test_each_role_gets_the_reference_model_and_level(cli, gemini):
    cli("dossier", "--impl", "adk", "--thinking", "writer=HIGH")
    seen = {
        (
            r.config.response_json_schema["title"],
            r.model,
            thinking and thinking.thinking_level.value,
        )
        for r in gemini.requests
        for thinking in [r.config.thinking_config]
    }
    assert seen == {
        ("Plan", "gemini-3.8-flash", "LOW"),
        ("Research", "gemini-3.5-flash-lite", None),
        ("Draft", "gemini-3.8-flash", "HIGH"),
    }


def test_a_level_that_the_model_lacks_is_refused_before_any_call(cli, gemini):
    assert "low, medium, high" in cli("dossier", "--thinking", "writer=minimal").refusal()
    assert gemini.requests == []
