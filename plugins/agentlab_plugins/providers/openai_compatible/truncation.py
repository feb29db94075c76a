"""Notice a server that drops part of a request and answers all the same, as Ollama does."""

import json
import re
from typing import Any

# No tokenizer puts two of these in one token.
_AT_LEAST_A_TOKEN = re.compile(r"[^\W\d_]+|\d{1,3}|[^\w\s]+(?=\s)")
# Ollama's default context of 4,096 tokens, at three characters each.
_CHARS_THAT_ALWAYS_FIT = 12_000
_MOST_CONVERSATIONS = 1_000


class TokenCounts:
    """What the server counted in each conversation, which its next turn must exceed."""

    def __init__(self) -> None:
        self._counted: dict[int, int] = {}

    def missing_tokens(self, body: dict[str, Any], completion: dict[str, Any]) -> int:
        """How many tokens of the request, at least, the server says that it did not read."""
        counted: int | None = (completion.get("usage") or {}).get("prompt_tokens")
        if not counted:
            return 0
        messages = body["messages"]
        steps = [at for at, message in enumerate(messages) if message["role"] == "assistant"]
        least = _least_tokens(messages)
        if steps:
            earlier = self._counted.get(_key(body, messages[: steps[-1]]), 0)
            least = max(least, earlier + _least_tokens(messages[steps[-1] :]))
        is_ollama = completion.get("system_fingerprint") == "fp_ollama"
        may_overflow = is_ollama or len(json.dumps(body)) > _CHARS_THAT_ALWAYS_FIT
        if may_overflow and counted < least:
            return least - counted
        if len(self._counted) >= _MOST_CONVERSATIONS:
            del self._counted[next(iter(self._counted))]
        self._counted[_key(body, messages)] = counted
        return 0


def _least_tokens(messages: list[dict[str, Any]]) -> int:
    return sum(len(_AT_LEAST_A_TOKEN.findall(message["content"])) for message in messages)


def _key(body: dict[str, Any], messages: list[dict[str, Any]]) -> int:
    return hash(json.dumps([body["model"], body.get("tools"), messages]))
