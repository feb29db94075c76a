"""Real clients and frameworks, unchanged, under the recorder."""

import json
import sys

import pytest

from agentlab.resources import bundled
from tests.record import shapes
from tests.record.vendor import PROGRAMS, Played
from tests.support import KEY

SAMPLES = bundled("samples") / "programs"


def test_the_three_sdks_are_counted_and_each_raises_its_own_error_at_the_cap(
    vendor, record, monkeypatch
):
    vendor.answer = shapes.usual_answer
    models = (shapes.GPT, "claude-sonnet-4-6", shapes.GEMINI)
    monkeypatch.setenv("PRIX_JSON", json.dumps({m: {"input": 0, "output": 100} for m in models}))
    run = record(sys.executable, PROGRAMS / "clients.py", flags=["--budget", 0.085])
    refused = ["openai True", "openai True", "anthropic True", "google True"]
    assert run.output.splitlines() == ["Bonjour"] * 8 + refused
    assert run.tokens == tuple(8 * count for count in shapes.TOKENS)
    assert (run.code, run.measures["calls"]) == (3, 12)  # No client tried again.
    assert all(KEY in str(received.headers) for received in vendor.received)
    assert KEY not in run.stored


def test_a_tool_loop_on_pydantic_ai_is_one_conversation(vendor, record, monkeypatch):
    monkeypatch.setenv("PYDANTIC_AI_NO_VERSION_CHECK", "1")  # It would leave this machine.
    asked = {"id": "t1", "type": "function", "function": {"name": "language", "arguments": "{}"}}
    step = {"index": 0, "finish_reason": "tool_calls"}
    step["message"] = {"role": "assistant", "tool_calls": [asked]}
    vendor.play(Played(shapes.chat_reply(choices=[step])), Played(shapes.chat_reply()))
    run = record(sys.executable, PROGRAMS / "on_pydantic_ai.py")
    assert (run.code, run.output.split()[-1]) == (0, "Bonjour")
    assert [(call["task"], call["turn"]) for call in run.calls] == [("agent-1", 0), ("agent-1", 1)]


@pytest.mark.parametrize("sample", ["by_hand.py", "on_adk.py"])
def test_with_no_key_the_simulator_answers_each_sample_and_says_so(record, sample):
    run = record(sys.executable, SAMPLES / sample, "Which vendor?")
    assert (run.code, run.measures["simulated"], run.measures["failed_calls"]) == (0, True, 0)
    assert "SIMULATED" in run.stderr
    assert "Which vendor?" in run.output
    assert len({call["task"] for call in run.calls}) == 5  # Four researchers and a writer.
    assert len(run.measures["phases"]) == 2


def test_a_program_with_a_key_of_its_own_is_never_simulated(vendor, send, monkeypatch):
    monkeypatch.delenv("GEMINI_API_KEY")
    vendor.answer = shapes.usual_answer
    run = send(shapes.generate() | {"headers": {"x-goog-api-key": KEY}})
    assert (run.measures["simulated"], run.tokens) == (False, shapes.TOKENS)
