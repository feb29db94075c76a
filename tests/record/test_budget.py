"""`--budget` on a program that knows nothing of it."""

import json

import pytest

from tests.record import shapes
from tests.record.shapes import chat, chat_reply, generate, message
from tests.record.vendor import Played, stream

# Each call costs 1 cent.
PRICES = {
    model: {"input": 0, "output": 100} for model in (shapes.GPT, shapes.CLAUDE, shapes.GEMINI)
}


@pytest.fixture(autouse=True)
def cents(vendor, monkeypatch):
    vendor.answer = shapes.usual_answer
    monkeypatch.setenv("PRIX_JSON", json.dumps(PRICES))


def test_the_call_that_would_pass_the_cap_is_refused_in_its_vendors_shape(vendor, send):
    limited = generate(generationConfig={"maxOutputTokens": 100})
    run = send(limited, message(), limited, message(), chat(), flags=["--budget", 0.025])
    assert (run.code, run.measures["status"], run.measures["cost_usd"]) == (3, "stopped", 0.02)
    assert len(vendor.received) == 2
    assert "100 out, $0.0100, and $0.0050 is left" in run.stderr
    assert [reply["status"] for reply in run.replies] == [200, 200, 402, 402, 402]
    gemini, anthropic, openai = (json.loads(reply["body"]) for reply in run.replies[2:])
    assert (gemini["error"]["code"], gemini["error"]["status"]) == (402, "RESOURCE_EXHAUSTED")
    assert (anthropic["type"], anthropic["error"]["type"]) == ("error", "billing_error")
    assert openai["error"]["code"] == "insufficient_quota"


def test_the_cap_holds_for_calls_sent_all_at_once(vendor, send):
    run = send([chat(max_tokens=100)] * 20, flags=["--budget", 0.055])
    assert (run.code, run.measures["cost_usd"], len(vendor.received)) == (3, 0.05, 5)


def test_calls_with_no_output_limit_sent_all_at_once_pass_it_by_one_reply_at_most(send):
    run = send([chat()] * 20, flags=["--budget", 0.055])
    assert run.code == 3
    assert run.measures["cost_usd"] in (0.05, 0.06)


def test_only_a_request_with_no_output_limit_can_pass_the_cap(send):
    assert send(chat(max_tokens=100), flags=["--budget", 0.005]).measures["cost_usd"] == 0
    assert send(chat(), chat(), flags=["--budget", 0.005]).measures["cost_usd"] == 0.01


def test_a_call_with_no_count_is_charged_its_worst_case(vendor, send):
    vendor.answer = lambda received: stream(*shapes.chat_events()[:3], "[DONE]")
    run = send(*[chat(stream=True, max_tokens=100)] * 4, flags=["--budget", 0.025])
    assert (run.code, len(vendor.received)) == (3, 2)


def test_published_prices_bind_too(vendor, send, monkeypatch):
    monkeypatch.delenv("PRIX_JSON")
    run = send(*[message()] * 9, flags=["--budget", 0.02])
    assert (run.code, len(vendor.received)) == (3, 5)
    assert run.measures["cost_usd"] <= 0.02


def test_input_is_bounded_by_its_kind(vendor, send, monkeypatch):
    monkeypatch.setenv("PRIX_JSON", json.dumps({shapes.GPT: {"input": 1, "output": 0}}))
    picture = [
        {"type": "image_url", "image_url": {"url": "data:image/png;base64," + "Ab1" * 10**5}}
    ]
    figures = "1234567," * 3000  # Some models take a token for each digit.
    run = send(chat(picture), chat(figures), flags=["--budget", 0.02])
    assert [reply["status"] for reply in run.replies] == [200, 402]


def test_a_model_with_no_price_is_capped_in_tokens_and_says_so(vendor, send, monkeypatch):
    vendor.answer = lambda received: Played(chat_reply(model="mine"))
    monkeypatch.setenv("AGENTLAB_TOKEN_BUDGET", "2500")
    requests = [chat(model="mine", max_tokens=100)] * 4
    assert send(*requests).code == 0
    run = send(*requests, flags=["--budget", 1])
    assert (run.code, run.measures["counted"]["output_tokens"]) == (3, 200)
    assert "no dollar cap can bind" in run.stderr
