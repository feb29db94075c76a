"""A dossier on each backend and an analysis, written by a real, weak model and then audited."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx2

from tests.live import checks
from tests.live.local_model import local_model
from tests.providers.chat import chat_server

COMMANDS = {
    "dossier-main": (*checks.DOSSIER, "--impl", "main"),
    "dossier-adk": (*checks.DOSSIER, "--impl", "adk"),
    "analysis": (*checks.ANALYSIS, "--executor", "local"),
}
PATIENCE = {"AGENTLAB_TIMEOUT_S": "1800", "AGENTLAB_MAX_TURNS": "3"}
# Twice what this case needs. At agentlab's own limits, one loop would take ten minutes.
MOST_OUTPUT_TOKENS = 600


@contextmanager
def relayed(base_url, transcript):
    """Yield a URL in front of the model. Unlike a journal, the transcript keeps useless replies."""

    def forward(request):
        capped = request | {"max_tokens": min(request["max_tokens"], MOST_OUTPUT_TOKENS)}
        url = f"{base_url}/chat/completions"
        response = httpx2.post(url, json=capped, timeout=None, trust_env=False)
        with transcript.open("a") as file:
            file.write(json.dumps({"request": capped, "reply": response.json()}) + "\n")
        return response.status_code, response.json()

    with chat_server(forward) as relay:
        yield relay.url


def main():
    root = checks.new_root()
    with (
        ThreadPoolExecutor() as pool,
        local_model() as model_url,
        relayed(model_url, root / "transcript.jsonl") as base_url,
    ):
        environment = PATIENCE | {"OPENAI_BASE_URL": base_url, "OPENAI_API_KEY": ""}

        def check(name):
            arguments = (*COMMANDS[name], "--model", "all=openai:smollm3")
            return checks.check(root / name, *arguments, environment=environment)

        audits = list(pool.map(check, COMMANDS))
    return checks.report(audits)


if __name__ == "__main__":
    sys.exit(main())
