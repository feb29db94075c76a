"""An agentlab agent as a real ADK `LlmAgent`, whose model is the gateway."""

import re
from collections.abc import AsyncGenerator
from typing import Any

from google.adk.agents import LlmAgent
from google.adk.code_executors import BuiltInCodeExecutor
from google.adk.models import BaseLlm, LlmCapabilities
from google.adk.models.llm_request import LlmRequest
from google.adk.models.llm_response import LlmResponse
from google.adk.tools.base_tool import BaseTool
from google.adk.tools.tool_context import ToolContext
from google.genai import types
from pydantic import SkipValidation

from agentlab.model.agent import Agent, Tool
from agentlab.model.gateway import Gateway
from agentlab.model.replies import final_text, tool_calls
from agentlab.runs.events import Usage


class GatewayLlm(BaseLlm):
    agent: SkipValidation[Any]
    gateway: SkipValidation[Gateway]
    answer: str = ""
    """ADK's own output glues the answer to the model's asides and to artifact notices."""

    @property
    def capabilities(self) -> LlmCapabilities:
        # Otherwise ADK adds a `set_model_response` tool, and `main` would face an easier task.
        return LlmCapabilities(output_schema_and_tools=True)

    async def generate_content_async(
        self, llm_request: LlmRequest, stream: bool = False
    ) -> AsyncGenerator[LlmResponse, None]:
        step = await self.gateway.generate(self.agent, llm_request.contents, llm_request.config)
        self.answer = final_text(step)
        if self.agent.schema and not self.agent.code_execution and not tool_calls(step):
            # `adk web` renders text as Markdown, and would load an image that a draft names.
            step = types.Content(
                role="model", parts=[types.Part(text=f"```json\n{self.answer}\n```")]
            )
        calls = reversed(self.gateway.journal.run.calls)
        usage = next(call.usage for call in calls if call.task == self.agent.task) or Usage()
        counts = types.GenerateContentResponseUsageMetadata(
            prompt_token_count=usage.input_tokens, candidates_token_count=usage.output_tokens
        )
        yield LlmResponse(content=step, usage_metadata=counts)


class GatewayTool(BaseTool):
    def __init__(self, tool: Tool[Any], agent: Agent, gateway: Gateway) -> None:
        super().__init__(name=tool.name, description=tool.description)
        self._tool, self._agent, self._gateway = tool, agent, gateway

    def _get_declaration(self) -> types.FunctionDeclaration:
        return self._tool.declaration()

    async def run_async(self, *, args: dict[str, Any], tool_context: ToolContext) -> dict[str, str]:
        return await self._gateway.use_tool(self._agent, self.name, args)


def llm_agent(agent: Agent, gateway: Gateway) -> tuple[LlmAgent, GatewayLlm]:
    model = GatewayLlm(model=gateway.config.models[agent.role].model, agent=agent, gateway=gateway)
    return LlmAgent(
        name=re.sub(r"\W", "_", agent.task),
        model=model,
        # ADK would read a plain string's `{braces}` as state variables.
        instruction=lambda context: agent.instruction,
        tools=[GatewayTool(tool, agent, gateway) for tool in agent.tools],
        code_executor=BuiltInCodeExecutor() if agent.code_execution else None,
        # With code execution ADK would parse the asides too; the gateway checks the answer.
        output_schema=None if agent.code_execution else agent.schema,
    ), model
