"""What the gateway relies on from a provider. Point it at a server that answers, then:

class TestMine(ProviderContract):
    name = "mine"
    model = "a-model-that-it-serves"
"""

import asyncio
import json
from typing import Any

from google.genai import types

from agentlab.config import Settings
from agentlab.model.provider import Request
from agentlab.model.replies import content_of, final_text, tool_calls, usage_of
from agentlab.registry import Registry

_CITY = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
_WEATHER = types.FunctionDeclaration(
    name="weather", description="The weather in a city.", parameters_json_schema=_CITY
)
_QUESTION = types.Content(role="user", parts=[types.Part(text="What is the weather in Lyon?")])


class ProviderContract:
    name: str
    model: str

    def generate(
        self, *later: types.Content, limit: int = 2000, **config: Any
    ) -> types.GenerateContentResponse:
        async def one_call() -> types.GenerateContentResponse:
            provider = Registry().provider(self.name, Settings())
            options = types.GenerateContentConfig(max_output_tokens=limit, **config)
            try:
                return await provider.generate(Request(self.model, [_QUESTION, *later], options))
            finally:
                await provider.aclose()

        return asyncio.run(one_call())

    def test_reports_its_tokens_and_the_model_that_answered(self) -> None:
        reply = self.generate()
        usage = usage_of(reply)
        assert final_text(content_of(reply))
        assert reply.model_version
        assert usage
        assert min(usage.input_tokens, usage.output_tokens) > 0

    def test_keeps_to_the_output_limit_on_which_the_budget_rests(self) -> None:
        reply = self.generate(limit=2)
        usage = usage_of(reply)
        assert usage
        assert usage.output_tokens <= 2
        assert (reply.candidates or [])[0].finish_reason == types.FinishReason.MAX_TOKENS

    def test_answers_in_the_schema(self) -> None:
        reply = self.generate(response_mime_type="application/json", response_json_schema=_CITY)
        assert isinstance(json.loads(final_text(content_of(reply)))["city"], str)

    def test_calls_a_tool_then_lands(self) -> None:
        tools = [types.Tool(function_declarations=[_WEATHER])]
        step = content_of(self.generate(tools=tools))
        assert {call.name for call in tool_calls(step)} == {"weather"}
        results = [
            types.Part(
                function_response=types.FunctionResponse(
                    id=call.id, name=call.name, response={"result": "Sunny."}
                )
            )
            for call in tool_calls(step)
        ]
        none = types.FunctionCallingConfig(mode=types.FunctionCallingConfigMode.NONE)
        reply = self.generate(
            step,
            types.Content(role="user", parts=results),
            tools=tools,
            tool_config=types.ToolConfig(function_calling_config=none),
        )
        assert final_text(content_of(reply))
        assert not tool_calls(content_of(reply))
