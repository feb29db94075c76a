"""The provider, through the real SDK, against a chat completions server on loopback."""

import json
from pathlib import Path

import pytest
from google.genai import types
from pydantic import BaseModel

from agentlab.config import Settings, load_settings
from agentlab.errors import UserError
from agentlab.model import replies
from agentlab.model.agent import Agent, Tool
from agentlab.model.choice import run_config
from agentlab.model.lab import Lab
from agentlab.model.provider import ProviderError, Request
from agentlab.registry import Registry
from agentlab.runs.events import Usage
from agentlab.runs.journal import Journal
from tests.providers.chat import HANG_UP, completion

QUESTION = types.Content(role="user", parts=[types.Part(text="Prix ?")])


class Query(BaseModel):
    words: str


class Price(BaseModel):
    euros: int


async def generate(*contents, **config):
    provider = Registry().provider("openai", load_settings())
    try:
        request = Request("smol", [QUESTION, *contents], types.GenerateContentConfig(**config))
        return await provider.generate(request)
    finally:
        await provider.aclose()


async def run_agent(**settings):
    async def search(query):
        return f'"{query.words}" :\n12 €'

    tool = Tool("search", "Find passages.", Query, search)
    agent = Agent("t", "researcher", "Cherche.", QUESTION.parts, 50, Price, [tool])
    chosen = Settings(model={"researcher": "openai:smol:1.7b"}, **settings)
    config = run_config(chosen, ["researcher"])
    async with Lab(chosen, cap_usd=None) as lab:
        with Journal.start(Path.cwd(), "dossier", config, inputs={}, fingerprints={}) as journal:
            orchestrator = lab.registry.orchestrator(chosen.impl, chosen)
            return await orchestrator.run_agent(agent, lab.gateway(journal))


@pytest.mark.parametrize("impl", ["main", "adk"])
async def test_an_agent_uses_tools_then_answers_without_a_response_format(server, impl):
    def answer(request):
        if request["messages"][-1]["role"] == "tool":
            return completion("Voici.", ("final_answer", '{"euros": 12}'), finish="tool_calls")
        return completion(None, ("search", '{"words": "é"}'), ("search", "{}"), finish="tool_calls")

    server.answer = answer
    assert (await run_agent(impl=impl)).text == '{"euros": 12}'
    first, second = server.requests
    assert (first["model"], first["tool_choice"]) == ("smol:1.7b", "required")
    assert "response_format" not in first
    assert {t["function"]["name"]: t["function"]["parameters"] for t in first["tools"]} == {
        "search": Query.model_json_schema(),
        "final_answer": Price.model_json_schema(),
    }
    system, user, step, found, refused = second["messages"]
    assert system["content"].startswith("Cherche.")
    assert (user["role"], user["content"].splitlines()[0]) == ("user", "Prix ?")
    assert [call["id"] for call in step["tool_calls"]] == ["id0", "id1"]
    assert found == {"role": "tool", "tool_call_id": "id0", "content": '"é" :\n12 €'}
    assert json.loads(refused["content"]) == {"error": "words: field required"}


async def test_a_model_that_calls_any_tool_it_sees_is_made_to_land(server):
    server.answer = lambda request: (
        completion(None, ("search", '{"words": "encore"}'))
        if "tools" in request
        else completion('{"euros": 12}')
    )
    assert (await run_agent(max_turns=3)).text == '{"euros": 12}'
    *_, last = server.requests
    assert len(server.requests) == 3
    assert "tool_choice" not in last
    assert last["response_format"]["json_schema"]["schema"] == Price.model_json_schema()
    system, user = last["messages"]
    assert '"euros"' in system["content"]
    assert user["content"].startswith('Prix ?\n\nsearch({"words": "encore"}) →\n"encore" :\n12 €')


async def test_calls_without_ids_are_paired_with_their_results(server):
    calls = [types.Part.from_function_call(name="search", args={}) for _ in range(2)]
    result = types.Part.from_function_response(name="search", response={"result": "x"})
    step = types.Content(role="model", parts=calls), types.Content(role="user", parts=[result] * 2)
    tool = types.Tool(function_declarations=[types.FunctionDeclaration(name="search")])
    await generate(*step, *step, tools=[tool])
    messages = server.requests[0]["messages"]
    asked = [call["id"] for message in messages for call in message.get("tool_calls", [])]
    assert asked == [message["tool_call_id"] for message in messages if message["role"] == "tool"]
    assert len(set(asked)) == 4


async def test_the_output_cap_the_thinking_level_and_a_text_file_are_sent(server):
    table = types.Part.from_bytes(data="région;total".encode(), mime_type="text/csv")
    await generate(
        types.Content(role="user", parts=[table]),
        max_output_tokens=99,
        thinking_config=types.ThinkingConfig(thinking_level="LOW"),
    )
    (request,) = server.requests
    assert (request["max_tokens"], request["reasoning_effort"]) == (99, "low")
    assert request["messages"][-1]["content"] == "région;total"


async def test_what_only_gemini_takes_is_refused_unsent(server):
    image = types.Part.from_bytes(data=b"", mime_type="image/png")
    with pytest.raises(ProviderError, match="image/png"):
        await generate(types.Content(role="user", parts=[image]))
    with pytest.raises(ProviderError, match="--executor local"):
        await generate(tools=[types.Tool(code_execution=types.ToolCodeExecution())])
    assert server.requests == []


async def test_thinking_and_cached_tokens_are_counted_once(server):
    assert replies.usage_of(await generate()) is None
    usage = {
        "prompt_tokens": 100,
        "completion_tokens": 30,
        "prompt_tokens_details": {"cached_tokens": 60},
        "completion_tokens_details": {"reasoning_tokens": 20},
    }
    server.answer = lambda _: completion("Oui", usage=usage)
    reply = await generate()
    assert reply.model_version == "served"
    assert replies.usage_of(reply) == Usage(
        input_tokens=100, cached_tokens=60, output_tokens=30, thinking_tokens=20
    )


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (completion("Il", finish="length"), "MAX_TOKENS"),
        (completion(None, ("search", '{"wor'), finish="length"), "MAX_TOKENS"),
        (completion(None, ("search", '{"wor')), "MALFORMED_FUNCTION_CALL"),
        (completion(None, ("search", "[1]")), "MALFORMED_FUNCTION_CALL"),
        (completion(None, ("search", ""), finish="tool_calls"), "STOP"),
        (completion(None, finish="content_filter"), "SAFETY"),
        (completion("Oui", finish=None), "STOP"),
        (completion(None), "STOP"),
    ],
)
async def test_finish_reasons(server, answer, reason):
    server.answer = lambda _: answer
    assert (await generate()).candidates[0].finish_reason == reason


@pytest.mark.parametrize(
    ("answer", "fault", "said"),
    [
        ((400, {"error": {"message": "context\nexceeded"}}), "rejected", "400 context exceeded"),
        ((401, {"error": {"message": "bad sk-secret-1"}}), "bad_key", "401 bad ***"),
        ((404, {"error": "no model"}), "unknown_model", "404 at /v1/chat/completions no model"),
        ((429, {"error": {"message": "slow down"}}), "rate_limit", "429 slow down"),
        ((429, {"error": {"code": "insufficient_quota"}}), "no_credit", "insufficient_quota"),
        ((503, "<h1>Loading</h1>"), "server_error", "Loading"),
        ((307, "", ("Location", "/elsewhere")), "rejected", "307"),
        ((200, "<h1>Sign in</h1>"), "no_reply", "not a chat completion"),
        ((200, {"choices": []}), "no_reply", "not a chat completion"),
        ((200, {"error": "late"}), "no_reply", "not a chat completion"),
        (HANG_UP, "no_reply", "disconnected"),
    ],
)
async def test_each_failure_is_one_request_and_one_fault(server, monkeypatch, answer, fault, said):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret-1")
    server.answer = lambda _: answer
    with pytest.raises(ProviderError) as failure:
        await generate()
    assert failure.value.fault == fault
    assert said in str(failure.value)
    assert server.keys == ["Bearer sk-secret-1"]


@pytest.mark.parametrize(("header", "delay_s"), [("7", 7), ("Sat, 02 Jan 2027 12:00:00 GMT", None)])
async def test_the_servers_delay_is_passed_on(server, header, delay_s):
    server.answer = lambda _: (429, {}, ("Retry-After", header))
    with pytest.raises(ProviderError) as failure:
        await generate()
    assert failure.value.retry_after_s == delay_s


async def test_a_server_that_is_down_is_unreachable(server):
    server.shutdown()
    server.server_close()
    with pytest.raises(ProviderError) as failure:
        await generate()
    assert failure.value.fault == "unreachable"


@pytest.mark.parametrize("address", ["", " ", "localhost:8080", "127.0.0.1:8080/v1", "ftp://x"])
def test_there_is_no_default_server_even_with_a_key(monkeypatch, address):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret-1")
    monkeypatch.setenv("OPENAI_BASE_URL", address)
    with pytest.raises(UserError, match="server's address"):
        Registry().provider("openai", Settings())


async def test_the_settings_file_names_the_server_unless_the_environment_does(server, monkeypatch):
    Path("agentlab.toml").write_text(f'[plugins.openai]\nbase_url = "{server.url}/wrong"')
    server.answer = lambda _: (404, {})
    with pytest.raises(ProviderError, match="at /v1/chat"):
        await generate()
    monkeypatch.delenv("OPENAI_BASE_URL")
    with pytest.raises(ProviderError, match="at /v1/wrong/chat"):
        await generate()
