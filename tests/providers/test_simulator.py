"""The simulator over HTTP, as the bare SDK sees it."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from google import genai
from google.genai import errors, types
from pydantic import BaseModel

from tests.support import KEY

FLASH = "gemini-3.8-flash"
CITY = {"type": "object", "properties": {"city": {"type": "string"}}}
TOOLS = [{"function_declarations": [{"name": "weather", "parameters_json_schema": CITY}]}]
QUESTION = types.UserContent("Weather in Lyon?")


def client_of(url):
    return genai.Client(api_key=KEY, vertexai=False, http_options={"base_url": url})


@pytest.fixture
def models(gemini):
    with client_of(gemini.url) as client:
        yield client.models


@pytest.fixture
def step(models):
    reply = models.generate_content(model=FLASH, contents=QUESTION, config={"tools": TOOLS})
    return reply.candidates[0].content


def response_to(step, **changes):
    call = step.parts[0].function_call
    fields = {"id": call.id, "name": call.name, "response": {"sky": "sunny"}} | changes
    return types.Part(function_response=types.FunctionResponse(**fields))


def follow(models, step, *responses):
    contents = [QUESTION, step, types.UserContent(list(responses))]
    return models.generate_content(model=FLASH, contents=contents, config={"tools": TOOLS})


def test_a_step_sent_back_untouched_is_answered(models, step):
    assert "sunny" in follow(models, step, response_to(step)).text


@pytest.mark.parametrize("signature", [None, b"forged"])
def test_a_lost_or_altered_signature_is_a_400(models, step, signature):
    step.parts[0].thought_signature = signature
    with pytest.raises(errors.ClientError, match=r"400.*signature"):
        follow(models, step, response_to(step))


def test_two_responses_to_one_call_are_a_400(models, step):
    with pytest.raises(errors.ClientError, match="exactly one function response"):
        follow(models, step, response_to(step), response_to(step))


def test_a_response_under_another_id_gets_an_empty_reply(models, step):
    reply = follow(models, step, response_to(step, id="other"))
    assert (reply.text, reply.candidates[0].finish_reason) == (None, "STOP")


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ({"model": "gemini-3.8-flash-lite"}, "404"),
        ({"contents": [QUESTION, types.ModelContent("It is")]}, "ending with a model turn"),
        ({"config": {"thinking_config": {"thinking_level": "minimal"}}}, "not supported"),
        (
            {"config": {"thinking_config": {"thinking_level": "low", "thinking_budget": 9}}},
            "one of",
        ),
        ({"config": {"response_json_schema": CITY}}, "response_mime_type"),
        (
            {
                "config": {
                    "response_json_schema": {"type": "town"},
                    "response_mime_type": "application/json",
                }
            },
            "Invalid JSON schema",
        ),
        ({"config": {"tools": [*TOOLS, {"code_execution": {}}]}}, "include_server_side"),
        ({"config": {"http_options": {"extra_body": {"stickers": {"a": "b"}}}}}, "stickers"),
    ],
)
def test_what_google_refuses_is_refused(models, request_, message):
    with pytest.raises(errors.ClientError, match=message):
        models.generate_content(**({"model": FLASH, "contents": QUESTION} | request_))


def test_any_schema_is_honoured(models):
    class Stop(BaseModel):
        name: str
        minutes: int

    class Trip(BaseModel):
        stops: list[Stop]
        direct: bool | None

    config = {"response_mime_type": "application/json", "response_schema": Trip}
    assert models.generate_content(model=FLASH, contents=QUESTION, config=config).parsed.stops


def test_thinking_grows_with_the_level_and_counts_against_the_limit(models):
    def ask(level, **config):
        config["thinking_config"] = {"thinking_level": level}
        return models.generate_content(model=FLASH, contents=QUESTION, config=config)

    low, high = (ask(level).usage_metadata.thoughts_token_count for level in ("low", "high"))
    cut = ask("high", max_output_tokens=5)
    assert 0 < 3 * low < high
    assert (cut.text, cut.candidates[0].finish_reason) == (None, "MAX_TOKENS")
    assert cut.usage_metadata.thoughts_token_count == 5


def test_a_stream_ends_with_its_usage(models):
    *_, last = models.generate_content_stream(model=FLASH, contents=QUESTION)
    assert last.usage_metadata.total_token_count > 0
    assert last.model_version == "gemini-3.8-flash-simulated"


def test_the_command_prints_its_url_and_plays_back_code_and_images():
    parts = [
        {"executableCode": {"language": "PYTHON", "code": "print(2)"}},
        {"codeExecutionResult": {"outcome": "OUTCOME_OK", "output": "2"}},
        {"inlineData": {"mimeType": "image/png", "data": "UE5H"}},
    ]
    Path("script.json").write_text(json.dumps([{"when": "Lyon", "parts": parts}]))
    command = [
        sys.executable,
        "-m",
        "agentlab",
        "simulator",
        "--port",
        "0",
        "--script",
        "script.json",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().strip()
            assert url.startswith("http://127.0.0.1:")
            with client_of(url) as client:
                first, second = (
                    client.models.generate_content(model=FLASH, contents=QUESTION) for _ in range(2)
                )
        finally:
            server.terminate()
    assert (first.executable_code, first.code_execution_result) == ("print(2)", "2")
    assert first.parts[2].inline_data.data == b"PNG"
    assert second.executable_code is None


def test_a_port_in_use_is_a_clear_error(cli, gemini):
    assert "Cannot listen" in cli("simulator", "--port", gemini.server_port).refusal()
