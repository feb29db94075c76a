"""What leaves through the real SDK."""

import json

import pytest
from google.genai import errors, types

from agentlab_plugins.providers.simulator import server
from tests.support import journal_of

QUESTION = "Quelle est la latence médiane d'Orvet ?"


@pytest.fixture
def wire(monkeypatch):
    """The path and the JSON body of each request."""
    paths, bodies = [], []
    handle, parse = server._Handler.do_POST, server._Body.model_validate_json
    monkeypatch.setattr(server._Handler, "do_POST", lambda h: (paths.append(h.path), handle(h)))
    monkeypatch.setattr(
        server._Body,
        "model_validate_json",
        lambda data: bodies.append(json.loads(data)) or parse(data),
    )
    return paths, bodies


@pytest.mark.parametrize("impl", ["main", "adk"])
def test_the_version_is_pinned_and_no_sampling_setting_is_sent(cli, gemini, wire, impl):
    assert cli("dossier", QUESTION, "--impl", impl, "--prefetch", "off").code == 0
    paths, bodies = wire
    assert all(path.startswith("/v1beta/models/") for path in paths)
    assert {key for body in bodies for key in body["generationConfig"]} == {
        "maxOutputTokens",
        "responseMimeType",
        "responseJsonSchema",
        "thinkingConfig",
    }


def test_the_sdk_does_not_continue_a_reply_by_itself(cli, gemini):
    def continued(request, exchange):
        if len(gemini.requests) == 1:
            exchange.reply.candidates[0].finish_reason = types.FinishReason.CONTINUATION
            exchange.reply.candidates[0].continuation_token = b"more"

    gemini.delivering = continued
    cli("dossier", QUESTION, "--out", "run")
    calls = journal_of("run", "appel ")
    assert len(calls) == len(gemini.requests)
    assert calls[0]["outcome"] == "cut_short"


def test_cached_and_reread_tokens_are_billed_at_their_own_rates(cli, gemini, monkeypatch):
    rates = {"input": 2, "output": 10, "cached": 0.5}
    monkeypatch.setenv("PRIX_JSON", json.dumps({"gemini-3.8-flash": rates}))

    def counted(request, exchange):
        usage = exchange.reply.usage_metadata
        usage.prompt_token_count, usage.cached_content_token_count = 1000, 600
        usage.tool_use_prompt_token_count = 100
        usage.candidates_token_count, usage.thoughts_token_count = 50, 150

    gemini.delivering = counted
    measures = cli("dossier", QUESTION, "--model", "all=gemini-3.8-flash", "--json").json
    per_call = (500 * 2 + 600 * 0.5 + 200 * 10) / 1e6
    assert measures["cost_usd"] == pytest.approx(measures["calls"] * per_call)


def test_vertex_is_reached_through_the_sdk_s_own_variables(cli, gemini, wire, monkeypatch):
    # With a key and no project, the SDK looks up no default credentials.
    monkeypatch.setenv("GOOGLE_GENAI_USE_VERTEXAI", "true")
    monkeypatch.setenv("GOOGLE_VERTEX_BASE_URL", gemini.url)
    assert cli("dossier", QUESTION).code == 0
    assert all("/publishers/google/models/" in path for path in wire[0])


def test_a_server_that_cannot_be_reached_costs_nothing(cli, monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", "any")
    monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", "http://user:hunter2@127.0.0.1:9")
    result = cli("dossier", QUESTION, "--out", "run", "--json")
    assert (result.code, result.json["cost_usd"], result.json["unconfirmed_usd"]) == (3, 0, 0)
    assert "hunter2" not in result.stderr + str(journal_of("run"))


@pytest.mark.parametrize(
    "details",
    ["slow down", ["slow down"], [{"violations": None}], [{"retryDelay": {"seconds": 1}}]],
)
def test_a_refusal_of_any_shape_is_retried(cli, gemini, details):
    def refuse_once(request):
        if len(gemini.requests) == 1:
            raise errors.ClientError(429, {"error": {"code": 429, "details": details}})

    gemini.script = refuse_once
    result = cli("dossier", QUESTION, "--json")
    assert (result.code, result.json["failed_calls"]) == (0, 1)
