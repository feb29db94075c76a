"""Faults injected by the simulator, through the real SDK, on both backends."""

import itertools
import json
from pathlib import Path

import pytest

from agentlab_plugins.providers.simulator import server
from agentlab_plugins.providers.simulator.scripts import random_faults
from tests.support import KEY, journal_of, message_of, schema_of

pytestmark = pytest.mark.parametrize("impl", ["main", "adk"])
QUESTION = "Quelle est la latence médiane d'Orvet ?"


def delivered_tokens(gemini):
    counts = [reply.usage_metadata for reply in gemini.delivered]
    prompt = sum(count.prompt_token_count for count in counts)
    return prompt, sum(count.total_token_count for count in counts) - prompt


@pytest.mark.parametrize(
    ("fault", "outcome", "maybe_billed"),
    [
        ("rate_limit", "rate_limit", False),
        ("server_error", "server_error", False),
        ("timeout", "no_reply", True),
        ("dropped", "no_reply", True),
        ("html", "no_reply", True),
        ("empty", "empty", False),
        ("blocked", "blocked", False),
        ("cut_short", "cut_short", False),
        ("malformed_call", "malformed_call", False),
        ("invalid_json", "invalid_json", False),
        ("unknown_tool", "unknown_tool", False),
    ],
)
def test_a_fault_is_one_journal_line_and_one_retry(
    cli, gemini, monkeypatch, impl, fault, outcome, maybe_billed
):
    if fault == "timeout":
        monkeypatch.setenv("AGENTLAB_TIMEOUT_S", "1.5")
    gemini.play(None, fault)
    result = cli("dossier", QUESTION, "--impl", impl, "--out", "run", "--json")
    calls = journal_of("run", "appel ")
    assert result.code == 0
    assert len(calls) == len(gemini.requests) == result.json["calls"]
    assert [(c["outcome"], c["attempt"]) for c in calls[1:3]] == [(outcome, 1), ("ok", 2)]
    assert (result.json["input_tokens"], result.json["output_tokens"]) == delivered_tokens(gemini)
    assert (result.json["unconfirmed_usd"] > 0) == maybe_billed


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_dossier_completes_when_one_request_in_four_fails(cli, gemini, impl, seed):
    kinds = ["rate_limit", "server_error", "dropped", "html", "empty", "cut_short", "invalid_json"]
    gemini.script = random_faults(0.25, kinds, seed)
    measures = cli("dossier", "--impl", impl, "--prefetch", "off", "--json").json
    assert measures["status"] == "complete"
    assert measures["failed_calls"] > 0
    assert (measures["input_tokens"], measures["output_tokens"]) == delivered_tokens(gemini)


def test_a_rate_limit_holds_back_every_call_to_that_model(cli, gemini, impl, monkeypatch):
    monkeypatch.setattr("agentlab_plugins.providers.simulator.engine.RETRY_DELAY_S", 400)
    gemini.play(None, "rate_limit")
    cli("dossier", "--impl", impl, "--prefetch", "off", "--out", "run")
    calls = journal_of("run", "appel gemini-3.5-flash-lite")
    refused_s = next(call["at_s"] for call in calls if call["outcome"] == "rate_limit")
    later = [call for call in calls if call["start_s"] > refused_s]
    assert len({call["task"] for call in later}) > 1
    assert min(call["start_s"] for call in later) >= refused_s + 0.39
    assert max(call["wait_s"] for call in later) > 0.3


def test_a_bad_key_fails_at_once(cli, gemini, impl):
    gemini.script = lambda request: "bad_key"
    assert "API key not valid" in cli("dossier", "--impl", impl).refusal()
    assert len(gemini.requests) == 1


def test_an_unknown_model_fails_at_once(cli, gemini, impl):
    result = cli("dossier", "--impl", impl, "--model", "planner=gemini-9", "--out", "run")
    assert "no model 'gemini-9'" in result.refusal()
    assert len(journal_of("run", "appel ")) == 1


def test_a_daily_quota_lets_the_calls_in_flight_finish(cli, gemini, impl):
    gemini.engine.clock.speed = 20
    gemini.play(None, None, None, "daily_quota")
    result = cli("dossier", "--impl", impl, "--out", "run", "--json")
    assert (result.code, result.json["status"]) == (3, "stopped")
    assert "agentlab resume run" in result.stderr
    assert result.json["unconfirmed_usd"] == 0
    assert result.json["calls"] == len(gemini.requests)
    assert (result.json["input_tokens"], result.json["output_tokens"]) == delivered_tokens(gemini)

    gemini.engine.clock.speed = 1000
    assert cli("resume", "run", "--json").json["status"] == "complete"
    paid = [json.dumps(line["content"]) for line in journal_of("run", "reponse")]
    assert len(set(paid)) == len(paid) == len(gemini.delivered)


def test_a_service_that_is_down_stops_the_run_for_later(cli, gemini, impl):
    gemini.script = lambda request: "server_error"
    assert cli("dossier", "--impl", impl, "--out", "run").code == 3
    gemini.script = lambda request: None
    assert cli("resume", "run").code == 0


def test_without_a_usable_plan_the_request_is_researched_whole(cli, gemini, impl):
    gemini.script = lambda request: "invalid_json" if schema_of(request) == "Plan" else None
    result = cli("dossier", QUESTION, "--impl", impl, "--json")
    assert (result.code, result.json["status"]) == (1, "partial")
    assert any("340 ms" in citation["quote"] for citation in result.json["citations"])


def test_the_findings_of_a_failed_section_are_still_in_the_dossier(cli, gemini, impl):
    def block_costs(request):
        writing = schema_of(request) == "Draft" and message_of(request)["write"][0]
        return "blocked" if writing and writing.get("title") == "Coût" else None

    gemini.script = block_costs
    assert cli("dossier", "--impl", impl, "--out", "run").code == 1
    section = Path("run/dossier.md").read_text().split("## Coût")[1].split("##")[0]
    assert all(price in section for price in ("0,019 €", "0,027 €", "9 000 €"))


def test_the_key_is_in_no_file_and_no_message(cli, gemini, impl):
    from agentlab_plugins.providers.simulator.rules import refusal

    attempts = itertools.count()

    def echo_the_key(request):
        raise refusal(503 if next(attempts) < 2 else 400, f"API key {KEY} is suspended.")

    gemini.script = echo_the_key
    result = cli("dossier", "--impl", impl, "--out", "run")
    assert "API key *** is suspended" in result.refusal()
    assert not any(KEY in path.read_text() for path in Path("run").iterdir())


@pytest.mark.parametrize("served", [1, 4, 7, 10])
def test_an_outage_in_mid_run_keeps_the_paid_work_for_later(cli, gemini, impl, served):
    gemini.script = lambda request: "server_error" if len(gemini.requests) > served else None
    assert cli("dossier", "--impl", impl, "--out", "run").code == 3
    gemini.script = lambda request: None
    resumed = cli("resume", "run", "--json").json
    assert resumed["status"] == "complete"
    assert resumed["cost_usd"] == pytest.approx(cli("dossier", "--json").json["cost_usd"])


def test_json_in_a_code_fence_is_an_answer(cli, gemini, impl):
    def fence(request, exchange):
        part = exchange.reply.candidates[0].content.parts[0]
        part.text = f"```json\n{part.text}\n```\n"

    gemini.delivering = fence
    measures = cli("dossier", QUESTION, "--impl", impl, "--json").json
    assert (measures["status"], measures["failed_calls"]) == ("complete", 0)


def test_half_a_character_in_a_reply_is_retried(cli, gemini, impl, monkeypatch):
    send = server._Handler._send

    def garble_the_first(handler, code, content_type, body):
        first = len(gemini.requests) == 1
        send(handler, code, content_type, body.replace("Orvet", r"\ud83d") if first else body)

    monkeypatch.setattr(server._Handler, "_send", garble_the_first)
    assert cli("dossier", QUESTION, "--impl", impl, "--out", "run").code == 0
    assert journal_of("run", "appel ")[0]["outcome"] == "garbled"


def test_replies_with_no_token_count_have_an_unknown_cost_and_draw_on_the_cap(cli, gemini, impl):
    gemini.delivering = lambda request, exchange: setattr(
        exchange.reply.usage_metadata, "prompt_token_count", None
    )
    measures = cli("dossier", QUESTION, "--impl", impl, "--out", "run", "--json").json
    assert (measures["cost_usd"], measures["unconfirmed_usd"] > 0) == (None, True)
    assert "were not counted" in cli("cost", "--dossiers", 1, "--from", "run").refusal()
