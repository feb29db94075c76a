"""What only Gemini can tell about itself. Each probe is a journalled run, through the gateway."""

import asyncio
import hashlib
import os
import re
import secrets
from collections import Counter
from dataclasses import dataclass
from unittest.mock import patch

from google.genai import types
from pydantic import BaseModel

from agentlab.config import Settings
from agentlab.errors import AgentlabError
from agentlab.model.agent import Agent, AgentFailed, Tool
from agentlab.model.choice import run_config
from agentlab.model.lab import Lab
from agentlab.runs.journal import Journal
from agentlab.runs.run import Run

FLASH, LITE, NEXT = "gemini-3.8-flash", "gemini-3.5-flash-lite", "gemini-4-hydrogen"
UNSETTLED = "Not settled"
LIST_FILES = """import hashlib, pathlib
for path in pathlib.Path().iterdir():
    if path.is_file():
        print(hashlib.sha256(path.read_bytes()).hexdigest(), path.name)"""


class Item(BaseModel):
    item: str


class Price(BaseModel):
    euros: int


async def _price(arguments):
    return "42 euros"


LOOK_UP = {
    "text": "Look up the price of a pump, then give it.",
    "schema": Price,
    "tools": [Tool("price", "The price of an item.", Item, _price)],
}


@dataclass
class Trial:
    run: Run
    failure: str | None


class Prober:
    def __init__(self, root, purse):
        self.root, self.purse = root, purse

    def answers(self):
        yield "Does /v1 accept every field that agentlab sends?", self.v1()
        yield "Does a CSV sent as a file part reach the sandbox, and under which name?", self.csv()
        yield f"Does {LITE} end by itself with a schema and tools?", self.schema_with_tools()
        for model in (FLASH, NEXT):
            yield f"Asked for code, with no tool, does {model} try to run it?", self.code(model)
        for model in ("gemini-3.5-flash", "gemini-3.6-flash"):
            yield f"Which model answers to {model}?", self.served(model)
        yield (
            "At which rate is a rerouted model billed?",
            "Cannot be settled from outside: a reply holds tokens, not prices. See the invoice.",
        )
        yield (
            "Has a retirement been announced?",
            "Cannot be settled from outside: see the Gemini API's deprecations page.",
        )

    def v1(self):
        with patch.dict(os.environ, GOOGLE_GENAI_API_VERSION="v1"):
            # The second turn lands, which sends the tool mode too.
            tools = self.ask(FLASH, max_turns=2, **LOOK_UP)
            code = self.ask(FLASH, "Count the rows.", file=b"a\n1\n", code_execution=True)
        for trial in (tools, code):
            refused = any(c.outcome in ("rejected", "unknown_model") for c in trial.run.calls)
            if trial.failure:
                return f"{'No' if refused else UNSETTLED}: {trial.failure}"
        if not any(call.landed for call in tools.run.calls):
            return f"{UNSETTLED}: the model called no tool, so the tool mode was never sent."
        return "Yes: schema, tools, tool mode, thinking level, code execution and a file."

    def csv(self):
        secret = secrets.token_hex(8)
        table = f"key,amount\n{secret},1\n".encode()
        text = f"Run exactly this code, and no other:\n{LIST_FILES}"
        trial = self.ask(FLASH, text, file=table, code_execution=True)
        ran = trial.run.executions
        listings = [each.output for each in ran if each.ok and "iterdir" in each.code]
        if not listings or any(secret in each.code for each in ran):
            return f"{UNSETTLED}: {trial.failure or 'the model did not run the code as given.'}"
        found = re.search(rf"{hashlib.sha256(table).hexdigest()} (.+)", "\n".join(listings))
        return f"Yes, as {found[1]!r}." if found else "No: it is not in the working folder."

    def schema_with_tools(self, trials=10):
        def ending(trial):
            if trial.failure:
                return f"failed ({trial.failure})"
            if any(call.landed for call in trial.run.calls):
                return "had to be stopped"
            if any(call.outcome != "ok" for call in trial.run.calls):
                return "needed a retry"
            return "ended by itself" if trial.run.tool_uses else "used no tool"

        return _tally(ending(self.ask(LITE, **LOOK_UP)) for _ in range(trials))

    def code(self, model, trials=3):
        """What breaks ADK's own executors on Gemini 2: github.com/google/adk-python/issues/5315."""

        def ending(trial):
            outcomes = {call.outcome for call in trial.run.calls}
            if trial.run.executions or outcomes & {"malformed_call", "unknown_tool"}:
                return "tried to run it"
            return f"failed ({trial.failure})" if trial.failure else "answered in text"

        text = "Code in a ```python block is run for you. Use it to sum the primes under 1000."
        return _tally(ending(self.ask(model, text)) for _ in range(trials))

    def served(self, model):
        trial = self.ask(model, "Say yes.")
        return trial.failure or trial.run.calls[-1].model_version

    def ask(self, model, text, *, file=None, max_turns=4, **abilities):
        message = [types.Part(text=text)]
        if file:
            message.append(types.Part.from_bytes(data=file, mime_type="text/csv"))
        agent = Agent("probe", "analyst", "Be brief.", message, 100, **abilities)
        thinking = "default" if model == LITE else "low"
        settings = Settings(
            impl="main",
            max_turns=max_turns,
            model={"analyst": model},
            thinking={"analyst": thinking},
        )
        folder = self.root / f"probe-{len(self.purse.runs)}"
        folder.mkdir()
        config = run_config(settings, ["analyst"])

        async def converse(journal):
            async with Lab(settings, cap_usd=self.purse.left_usd) as lab:
                orchestrator = lab.registry.orchestrator(config.impl, settings)
                await orchestrator.run_agent(agent, lab.gateway(journal))

        failure = None
        with Journal.start(folder, "analyse", config, inputs={}, fingerprints={}) as journal:
            try:
                asyncio.run(converse(journal))
            except (AgentFailed, AgentlabError) as error:
                failure = str(error)
        self.purse.runs.append(journal.run)
        return Trial(journal.run, failure)


def _tally(endings):
    counts = Counter(endings)
    return "; ".join(f"{n} of {counts.total()} {ending}" for ending, n in counts.most_common())
