"""Real services' recorded replies, played to our two providers from loopback.

    python -m tests.benchmarks.real_replies FILE

Each line of FILE has `api`, `status`, `content_type`, `body` and the right `usage`.
"""

import asyncio
import json
import os
import sys
from collections import Counter
from pathlib import Path

from google.genai import types

from agentlab.config import load_settings
from agentlab.model import replies
from agentlab.model.provider import ProviderError, Request
from agentlab.registry import Registry
from tests.providers.chat import chat_server
from tests.support import environment_for

PROVIDERS = {"gemini": "gemini", "chat": "openai"}
QUESTION = [types.Content(role="user", parts=[types.Part(text="?")])]


async def play(exchange):
    body = exchange["body"]
    answer = exchange["status"], json.loads(body) if isinstance(body, str) else body
    with chat_server(lambda request: answer) as server:
        os.environ.update(environment_for(server.url), OPENAI_BASE_URL=server.url)
        provider = Registry().provider(PROVIDERS[exchange["api"]], load_settings())
        try:
            reply = await provider.generate(Request("any", QUESTION, types.GenerateContentConfig()))
        except ProviderError as error:
            return f"refusal read as {error.fault}" if exchange["status"] != 200 else "MISREAD"
        finally:
            await provider.aclose()
    usage, content = replies.usage_of(reply), replies.content_of(reply)
    if any(getattr(usage, name) != count for name, count in exchange["usage"].items()):
        return "MISCOUNTED"
    if any(replies.executions(content)):
        return "code execution, counted exactly"
    if replies.tool_calls(content):
        return "tool call, counted exactly"
    return "text, counted exactly" if replies.final_text(content) else "empty, counted exactly"


def replay(path):
    exchanges = map(json.loads, Path(path).read_text("utf-8").splitlines())
    # Our own agents never stream.
    whole = [
        each for each in exchanges if each["api"] in PROVIDERS and "json" in each["content_type"]
    ]
    outcomes = Counter((each["api"], asyncio.run(play(each))) for each in whole)
    for (api, outcome), count in sorted(outcomes.items()):
        print(f"{api}: {count} {outcome}")


if __name__ == "__main__":
    replay(sys.argv[1])
