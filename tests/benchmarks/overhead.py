"""What agentlab itself costs: CPU per model call, start-up, and memory under load."""

import asyncio
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from google import genai
from google.genai import types

from agentlab.config import load_settings
from agentlab.dossier.schemas import Draft
from agentlab.model.agent import Agent, json_schema
from agentlab.model.choice import run_config
from agentlab.model.lab import Lab
from agentlab.runs.journal import Journal
from tests.benchmarks.timing import AGENTLAB, run
from tests.support import environment_for

CALLS = 200
ROUNDS = 7
MESSAGE = "What does the contract say about the notice period? " * 100
MANY_DOSSIERS = """
import asyncio, resource, sys
from agentlab.api import run_dossier
from agentlab.config import load_settings

async def main():
    settings = load_settings(impl=sys.argv[1], output_root=sys.argv[2])
    results = await asyncio.gather(*(run_dossier(settings=settings) for _ in range(100)))
    assert {measures.status for measures in results} == {"complete"}
    print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024)

asyncio.run(main())
"""


async def bare_sdk(url, root):
    client = genai.Client(api_key="any", vertexai=False, http_options={"base_url": url})
    start = time.process_time()
    for _ in range(CALLS):
        config = types.GenerateContentConfig(
            system_instruction="Answer.",
            response_mime_type="application/json",
            response_json_schema=json_schema(Draft),
            thinking_config=types.ThinkingConfig(thinking_level="low"),
        )
        reply = await client.aio.models.generate_content(
            model="gemini-3.8-flash", contents=MESSAGE, config=config
        )
        Draft.model_validate_json(reply.text)
    return time.process_time() - start


async def through(impl, root):
    settings = load_settings(impl=impl)
    config = run_config(settings, ["writer"])
    agent = Agent("task", "writer", "Answer.", [types.Part(text=MESSAGE)], 200, Draft)
    async with Lab(settings, cap_usd=100) as lab:
        folder = Path(tempfile.mkdtemp(dir=root))
        with Journal.start(folder, "dossier", config, inputs={}, fingerprints={}) as journal:
            gateway, orchestrator = lab.gateway(journal), lab.registry.orchestrator(impl, settings)
            start = time.process_time()
            for number in range(CALLS):
                await orchestrator.run_agent(replace(agent, task=f"task-{number}"), gateway)
            return time.process_time() - start


def per_call(url, root):
    ways = {"bare SDK": (bare_sdk, url), "main": (through, "main"), "adk": (through, "adk")}
    rounds = [
        {name: asyncio.run(way(arg, root)) for name, (way, arg) in ways.items()}
        for _ in range(ROUNDS)
    ]
    for name in ways:
        cpu_ms = 1000 * statistics.median(times[name] for times in rounds) / CALLS
        ratio = statistics.median(times[name] / times["bare SDK"] for times in rounds)
        print(f"CPU per call, {name}: {cpu_ms:.2f} ms, {ratio:.2f}x (target for main: 1.25x)")


def start_up(root):
    sdk = ["-c", "import google.genai"]
    ratios = [run([*AGENTLAB, "--help"], root).cpu_s / run(sdk, root).cpu_s for _ in range(ROUNDS)]
    print(f"--help: {statistics.median(ratios):.2f}x the CPU of importing the SDK (target 0.6x)")


def main():
    command = [sys.executable, *AGENTLAB, "simulator", "--port", "0", "--speed", "100000"]
    with (
        tempfile.TemporaryDirectory() as root,
        subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        ) as server,
    ):
        try:
            url = server.stdout.readline().strip()
            os.environ.update(environment_for(url))
            start_up(root)
            for impl in ("main", "adk"):
                peak = subprocess.check_output([sys.executable, "-c", MANY_DOSSIERS, impl, root])
                print(f"100 dossiers at once on {impl}: {int(peak)} MB (target 400)")
            per_call(url, root)
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
