"""A dossier on each backend and an analysis, written by a real, weak model and then audited."""

import sys
from concurrent.futures import ThreadPoolExecutor

from tests.live import checks
from tests.live.local_model import local_model

COMMANDS = {
    "dossier-main": (*checks.DOSSIER, "--impl", "main"),
    "dossier-adk": (*checks.DOSSIER, "--impl", "adk"),
    "analysis": (*checks.ANALYSIS, "--executor", "local"),
}
PATIENCE = {"AGENTLAB_TIMEOUT_S": "1800", "AGENTLAB_MAX_TURNS": "3"}


def main():
    root = checks.new_root()
    with ThreadPoolExecutor() as pool, local_model() as base_url:
        environment = PATIENCE | {"OPENAI_BASE_URL": base_url, "OPENAI_API_KEY": ""}

        def check(name):
            arguments = (*COMMANDS[name], "--model", "all=openai:smollm2")
            return checks.check(root / name, *arguments, environment=environment)

        audits = list(pool.map(check, COMMANDS))
    return checks.report(audits)


if __name__ == "__main__":
    sys.exit(main())
