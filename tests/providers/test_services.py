"""The habits of real compatible services, as their docs and recorded replies show them."""

import json
from pathlib import Path

import pytest
from google.genai import types

from agentlab.model import replies
from agentlab.model.agent import AgentFailed
from agentlab.model.provider import ProviderError
from agentlab_plugins.providers import reply_size
from agentlab_plugins.providers.openai_compatible.dialects import Dialect
from tests.providers.chat import completion
from tests.providers.test_openai_compatible import Price, generate, run_agent

ANSWER = '{"euros": 12}'


def refusal(message):
    return 400, {"error": {"message": message}}


@pytest.mark.parametrize(
    "counts",
    [
        {"completion_tokens": 50, "completion_tokens_details": {"reasoning_tokens": 20}},
        {"completion_tokens": 10, "completion_tokens_details": {"reasoning_tokens": 40}},
        {"completion_tokens": 30, "total_tokens": 150},
        {
            "completion_tokens": 30,
            "total_tokens": 150,
            "completion_tokens_details": {"reasoning_tokens": 20},
        },
    ],
)
async def test_reasoning_is_counted_once_wherever_it_is_reported(server, counts):
    server.answer = lambda _: completion("Oui", usage={"prompt_tokens": 100, **counts})
    usage = replies.usage_of(await generate())
    assert (usage.input_tokens, usage.output_tokens) == (100, 50)


@pytest.mark.parametrize(
    "content",
    [
        f"<think>Is it {{13}}?</think>\n\n{ANSWER}",
        f"Is it 13?\n</think>{ANSWER}",
        f'<think>\n<tool_call>{{"name": "search"}}</tool_call></think>{ANSWER}',
        [{"type": "thinking", "thinking": [{"text": "13?"}]}, {"type": "text", "text": ANSWER}],
    ],
)
async def test_thoughts_are_left_out_of_the_answer(server, content):
    server.answer = lambda _: completion(content)
    assert (await run_agent()).text == ANSWER
    assert len(server.requests) == 1


def test_unfinished_thoughts_are_no_answer_and_a_quoted_tag_is_no_thought():
    assert replies.without_written_thoughts("<think>Perhaps 13") == ""
    assert replies.without_written_thoughts('{"a": "</think>"}') == '{"a": "</think>"}'


@pytest.mark.parametrize("impl", ["main", "adk"])
async def test_reasoning_goes_back_with_the_calls_that_it_led_to(server, impl):
    def answer(request):
        if request["messages"][-1]["role"] == "tool":
            return completion(ANSWER)
        status, body = completion(None, ("search", '{"words": "prix"}'))
        body["choices"][0]["message"]["reasoning_content"] = "I should look."
        return status, body

    server.answer = answer
    await run_agent(impl=impl)
    assert server.requests[1]["messages"][2]["reasoning_content"] == "I should look."


@pytest.mark.parametrize(
    ("host", "model", "name"),
    [
        ("api.openai.com", "anything", "max_completion_tokens"),
        ("mine.openai.azure.com", "a-deployment", "max_completion_tokens"),
        ("127.0.0.1", "gpt-5-mini", "max_completion_tokens"),
        ("127.0.0.1", "o3", "max_completion_tokens"),
        ("127.0.0.1", "gpt-oss:20b", "max_tokens"),
        ("api.mistral.ai", "magistral-small", "max_tokens"),
    ],
)
def test_the_output_limit_has_the_name_that_the_service_knows(host, model, name):
    assert Dialect.expected(host, model).limit_name == name


async def test_a_service_behind_another_name_is_learnt_from_its_refusals(server):
    def answer(request):
        if "max_tokens" in request:
            return refusal("'max_tokens' is not supported. Use 'max_completion_tokens' instead.")
        if request.get("tool_choice") == "required":
            return refusal("This model does not support this tool_choice")
        if "tools" in request:
            return completion(None, ("search", '{"words": "prix"}'))
        if request["response_format"]["type"] == "json_schema":
            return refusal("This response_format type is unavailable now")
        return completion(ANSWER)

    server.answer = answer
    assert (await run_agent(max_turns=2)).text == ANSWER
    assert len(server.requests) == 5


async def test_a_model_that_thinks_unasked_has_room_on_its_first_call(server):
    server.answer = lambda request: (
        completion(ANSWER) if request["max_tokens"] > 6_000 else completion(finish="length")
    )
    await run_agent()
    assert len(server.requests) == 1


async def test_that_room_is_given_up_where_the_context_is_small(server):
    too_large = refusal("'max_tokens' is too large: the maximum context length is 4096 tokens")
    server.answer = lambda r: too_large if r["max_tokens"] > 4_000 else completion(ANSWER)
    assert (await run_agent()).text == ANSWER
    assert "tools" in server.requests[1]


async def test_thinking_can_be_turned_off(server):
    server.answer = lambda _: completion(ANSWER)
    await run_agent(thinking={"researcher": "none"})
    assert server.requests[0]["reasoning_effort"] == "none"


async def test_a_server_that_drops_the_task_is_not_believed(server):
    def answer(request):
        if "tools" in request and request["messages"][-1]["role"] == "user":
            status, body = completion(None, ("search", '{"words": "a"}'))
            body["usage"] = {"prompt_tokens": 4_000}
        else:
            status, body = completion(ANSWER, usage={"prompt_tokens": 9})
        return status, body | {"system_fingerprint": "fp_ollama"}

    server.answer = answer
    with pytest.raises(AgentFailed, match="OLLAMA_CONTEXT_LENGTH"):
        await run_agent()


async def test_a_long_first_message_that_was_cut_is_noticed_and_still_counted(server):
    server.answer = lambda _: completion("Oui", usage={"prompt_tokens": 4_096})
    with pytest.raises(ProviderError, match="context window") as failure:
        await generate(types.Content(role="user", parts=[types.Part(text="un mot " * 3_000)]))
    assert failure.value.usage.prompt_token_count == 4_096


@pytest.mark.parametrize(
    ("answer", "fault", "said"),
    [
        ((402, {"error": {"message": "Insufficient Balance"}}), "no_credit", "Balance"),
        ((200, {"error": {"code": 502, "message": "gone"}}), "server_error", "gone"),
        ((422, {"detail": [{"msg": "Extra inputs"}]}), "rejected", "Extra inputs"),
        ((429, {"error": {"message": "No", "metadata": {"raw": "busy"}}}), "rate_limit", "busy"),
    ],
)
async def test_a_refusal_keeps_the_words_of_the_service(server, answer, fault, said):
    server.answer = lambda _: answer
    with pytest.raises(ProviderError, match=said) as failure:
        await generate(response_json_schema=Price.model_json_schema())
    assert failure.value.fault == fault


async def test_an_endless_reply_is_cut_off(server, monkeypatch):
    monkeypatch.setattr(reply_size, "MAX_REPLY_MB", 1)
    server.answer = lambda _: completion("a" * 2_000_000)
    with pytest.raises(ProviderError, match="larger than 1 MB"):
        await generate()


def test_empty_credit_stops_a_dossier_so_that_it_can_be_resumed(cli, server):
    server.answer = lambda _: (402, {"error": {"message": "Insufficient Balance"}})
    result = cli("dossier", "--model", "all=openai:mine", "--out", "run")
    assert result.code == 3
    assert "agentlab resume" in result.stderr
    lines = map(json.loads, Path("run/journal.jsonl").read_text("utf-8").splitlines())
    assert [line["outcome"] for line in lines if line["kind"] == "call"] == ["no_credit"]


def test_a_service_that_keeps_failing_is_announced_while_it_is_retried(cli, server):
    server.answer = lambda _: (503, {"error": {"message": "Loading"}})
    result = cli("dossier", "--model", "all=openai:mine")
    assert "mine: 503 Loading. Trying again (attempt 3 of 8)." in result.stderr


async def test_on_llama_cpp_a_model_may_stop_and_its_prose_is_asked_again_as_json(server):
    def answer(request):
        if "response_format" in request:
            return completion(ANSWER)
        if request["messages"][-1]["role"] == "tool":
            return completion("Douze euros.")
        status, body = completion(None, ("search", '{"words": "prix"}'))
        return status, body | {"timings": {}}

    server.answer = answer
    assert (await run_agent()).text == ANSWER
    assert [request.get("tool_choice") for request in server.requests] == ["required", "auto", None]
