import json
from pathlib import Path

import pytest

from tests.support import journal_of, schema_of, text

QUESTION = "Quelle est la latence médiane d'Orvet ?"


@pytest.mark.parametrize("impl", ["main", "adk"])
@pytest.mark.parametrize("budget", [0.016, 0.025, 0.04, 0.07])
def test_the_cap_holds_against_a_model_that_talks_up_to_its_limit(cli, gemini, impl, budget):
    gemini.script = lambda request: (
        None if schema_of(request) == "Plan" else [text("word " * 99999)]
    )
    measures = cli("dossier", "--impl", impl, "--parallel", 8, "--budget", budget, "--json").json
    assert measures["status"] == "partial"
    assert 0 < measures["cost_usd"] <= budget


def test_a_lost_reply_stays_reserved_even_after_a_resume(cli, gemini):
    gemini.play(None, "dropped", "dropped", "daily_quota")
    cli("dossier", "--budget", 0.06, "--parallel", 1, "--out", "run")
    measures = cli("resume", "run", "--json").json
    assert measures["unconfirmed_usd"] > 0.01
    assert measures["cost_usd"] + measures["unconfirmed_usd"] <= 0.06


@pytest.mark.parametrize(
    "flags",
    [
        [],
        ["--parallel", 8, "--impl", "adk"],
        ["--synthesis", "single", "--prefetch", "off"],
        ["--prefetch", "off", "--parallel", 1],
    ],
)
def test_three_quarters_of_the_usual_cost_buy_a_partial_dossier_with_a_decision(cli, flags):
    usual = cli("dossier", *flags, "--json").json
    budget = 0.75 * usual["cost_usd"]
    result = cli("dossier", *flags, "--budget", budget, "--out", "run", "--json")
    dossier = Path("run/dossier.md").read_text()
    assert (result.code, result.json["status"]) == (1, "partial")
    assert result.json["cost_usd"] <= budget
    assert len(result.json["citations"]) >= len(usual["citations"]) / 3
    assert "Dossier partiel" in dossier
    assert "Aucune conclusion" not in dossier


def test_the_bare_cost_of_a_small_dossier_still_buys_the_answer(cli):
    budget = cli("dossier", QUESTION, "--json").json["cost_usd"]
    measures = cli("dossier", QUESTION, "--budget", budget, "--json").json
    assert measures["cost_usd"] <= budget
    assert any("340 ms" in citation["quote"] for citation in measures["citations"])


def test_half_as_much_again_as_the_usual_cost_takes_nothing_away(cli):
    usual = cli("dossier", "--json").json
    capped = cli("dossier", "--budget", 1.5 * usual["cost_usd"], "--json").json
    assert (capped["status"], capped["citations"]) == ("complete", usual["citations"])


def test_a_budget_that_buys_nothing_is_refused_before_spending(cli, gemini):
    assert "cannot buy a dossier" in cli("dossier", "--budget", 0.002).refusal()
    assert gemini.requests == []
    assert not Path("sorties").exists()


def test_a_paid_run_shows_its_default_cap_and_bounds_every_call(cli, gemini):
    assert "at most $2" in cli("dossier", QUESTION, "--out", "run").stderr
    assert all(request.config.max_output_tokens for request in gemini.requests)
    bounds = {line["call_id"]: line["at_most"] for line in journal_of("run", "envoi ")}
    for call in journal_of("run", "appel "):
        assert call["usage"]["input_tokens"] <= bounds[call["call_id"]]["input_tokens"]


def test_a_model_with_no_price_is_capped_in_tokens(cli, monkeypatch):
    monkeypatch.setenv("AGENTLAB_TOKEN_BUDGET", "14000")
    result = cli(
        "dossier", "--model", "all=simulator:nameless-lite", "--thinking", "all=minimal", "--json"
    )
    assert "14,000 tokens" in result.stderr
    assert (result.json["status"], result.json["cost_usd"]) == ("partial", None)
    assert 0 < result.json["input_tokens"] + result.json["output_tokens"] <= 14000


def test_a_free_model_is_not_stopped_by_a_tiny_cap(cli, monkeypatch):
    free = {"input": 0, "output": 0}
    monkeypatch.setenv(
        "PRIX_JSON", json.dumps({"gemini-3.8-flash": free, "gemini-3.5-flash-lite": free})
    )
    measures = cli("dossier", "--budget", 0.0001, "--json").json
    assert (measures["status"], measures["cost_usd"]) == ("complete", 0)
