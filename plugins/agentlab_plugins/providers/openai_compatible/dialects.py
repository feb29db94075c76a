"""The parts of a request on which compatible services disagree."""

import re
from dataclasses import dataclass, replace
from typing import Any

_OPENAI_HOSTS = (".openai.com", ".azure.com")
_OPENAI_REASONING_MODEL = re.compile(r"o\d|gpt-(?:[5-9]|\d\d\b(?!-turbo))")


@dataclass(frozen=True)
class Dialect:
    limit_name: str = "max_tokens"
    """OpenAI's reasoning models want max_completion_tokens; Mistral and Ollama do not know it."""
    takes_json_schema: bool = True
    can_require_a_tool: bool = True
    is_local: bool = False

    @classmethod
    def expected(cls, host: str, model: str) -> "Dialect":
        if host.endswith(_OPENAI_HOSTS) or _OPENAI_REASONING_MODEL.match(model):
            return cls(limit_name="max_completion_tokens")
        if host.endswith(".deepseek.com"):
            return cls(takes_json_schema=False, can_require_a_tool=False)
        return cls(is_local=host in ("127.0.0.1", "localhost", "::1"))

    def after_reply(self, completion: dict[str, Any]) -> "Dialect":
        """Told to call a tool, llama.cpp lets a model answer in text, then forbids it to stop."""
        is_llama_cpp = "timings" in completion
        return replace(self, can_require_a_tool=False) if is_llama_cpp else self

    def after_refusal(self, message: str) -> "Dialect":
        """Behind a proxy or a deployment's name, only its refusal tells what a service is."""
        if re.search(r"(?i)use .?max_completion_tokens", message):
            return replace(self, limit_name="max_completion_tokens")
        if not re.search(r"(?i)support|unavailable|not allowed|incompatible", message):
            return self
        if "tool_choice" in message:
            return replace(self, can_require_a_tool=False)
        if "response_format" in message:
            return replace(self, takes_json_schema=False)
        return self
