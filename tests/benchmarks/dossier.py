"""The bundled dossier against the first release's, under three assumptions about thinking.

Everything here is simulated, and it needs the git history. A run's clock counts the simulator's
delays and agentlab's own CPU time, so other work on the machine does not change the result.
"""

import asyncio
import json
import os
import selectors
import subprocess
import sys
import tarfile
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from pathlib import Path

ROOT = Path(__file__).parents[2]
RELEASE = "c216339"
BASELINE = {"synthesis": "single", "prefetch": "off"}
REFERENCE = {
    "plan": 5.3,
    "research": 6.0,
    "synthesis": 27.9,
    "calls": 16,
    "input_tokens": 27_007,
    "output_tokens": 9_322,
}


def main():
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(2) as pool:
        release = Path(folder)
        archive = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
        with tarfile.open(fileobj=BytesIO(archive)) as files:
            files.extractall(release, filter="data")

        # Each assumption is fitted so that the baseline thinks as much as the reference did.
        fitted = measured(release, {}, **BASELINE)
        assumptions = {
            "follows the answer (the simulator's rule)": {},
            "follows the input": {"per_input_token": fitted["thinking_per_input_token"]},
            "in the decision is a single writer's": {"decision": fitted["writer_thinking"]},
        }
        baselines = {
            name: pool.submit(measured, release, thinking, **BASELINE)
            for name, thinking in assumptions.items()
        }
        prefetched = pool.submit(measured, release, {}, synthesis="single")
        runs = {
            (name, impl): pool.submit(measured, ROOT, thinking, impl=impl)
            for name, thinking in assumptions.items()
            for impl in ("main", "adk")
        }
        wider = {lanes: pool.submit(measured, ROOT, {}, parallel=lanes) for lanes in (8, 16)}

        rule = next(iter(assumptions))
        baseline = baselines[rule].result()
        print(f"SIMULATED baseline: {baseline['duration_s']:.1f} s, ${baseline['cost_usd']:.4f}")
        for name, real in REFERENCE.items():
            print(f"  {name}: {baseline[name]:g}, for {real:g} on Gemini")
        print("At --parallel 4 (targets: 2.5x faster, 0.85x cost, 0.5x research output)")
        ratios = []
        for (name, impl), run in runs.items():
            ratios.append(
                compare(f"{impl}, thinking {name}", run.result(), baselines[name].result())
            )
        speeds, costs = zip(*ratios, strict=True)
        print(
            f"Range: {min(speeds):.2f}x to {max(speeds):.2f}x faster, "
            f"for {min(costs):.2f}x to {max(costs):.2f}x the cost"
        )
        compare(
            "against a baseline that prefetches", runs[rule, "main"].result(), prefetched.result()
        )
        for lanes, run in wider.items():
            compare(f"--parallel {lanes}", run.result(), baseline)


def compare(label, run, baseline):
    speed, cost = baseline["duration_s"] / run["duration_s"], run["cost_usd"] / baseline["cost_usd"]
    print(
        f"  {label}: {run['duration_s']:.1f} s, {speed:.2f}x faster, cost {cost:.2f}x, "
        f"research output {run['research_output'] / baseline['research_output']:.2f}x, "
        f"length {run['length'] / baseline['length']:.0%}, "
        f"score {run['quality']:g} for {baseline['quality']:g}"
    )
    return speed, cost


def measured(tree, thinking, **variables):
    """One dossier by the code of this tree, in a process of its own."""
    kept = {
        k: v for k, v in os.environ.items() if not k.startswith(("GEMINI_", "GOOGLE_", "AGENTLAB_"))
    }
    with tempfile.TemporaryDirectory() as folder:
        paths = {
            "PYTHONPATH": os.pathsep.join(map(str, (tree, tree / "plugins"))),
            "XDG_CACHE_HOME": folder,
        }
        # Without -P, this folder's `statistics.py` would hide the standard module.
        command = [sys.executable, "-P", __file__, json.dumps([thinking, variables])]
        return json.loads(subprocess.check_output(command, cwd=folder, env=kept | paths))


def one_dossier(thinking, variables):
    from agentlab.api import run_dossier
    from agentlab.config import load_settings
    from agentlab.runs.run import Run

    assume(thinking)
    for _ in range(2):  # The first run pays for the imports.
        with asyncio.Runner(loop_factory=loop_that_never_waits) as runner:
            measures = runner.run(run_dossier(settings=load_settings(sim_speed=1, **variables)))
    calls = Run.open(Path(measures.folder)).calls
    thinkers = [call.usage for call in calls if call.usage.thinking_tokens]
    return {
        **measures.phases,
        **measures.model_dump(mode="json"),
        "length": len(Path(measures.folder, "dossier.md").read_text("utf-8")),
        "research_output": sum(c.usage.output_tokens for c in calls if c.role == "researcher"),
        "writer_thinking": sum(c.usage.thinking_tokens for c in calls if c.role == "writer"),
        "thinking_per_input_token": sum(usage.thinking_tokens for usage in thinkers)
        / sum(usage.input_tokens for usage in thinkers),
    }


def loop_that_never_waits():
    """It moves the clock on instead of sleeping, and runs a thread's work in line."""
    skipped_s = 0

    class Selector(selectors.DefaultSelector):
        def select(self, timeout=None):
            nonlocal skipped_s
            skipped_s += timeout or 0
            return super().select(timeout and 0)

    async def in_line(function, *arguments, **keywords):
        return function(*arguments, **keywords)

    time.monotonic = time.perf_counter = lambda: time.process_time() + skipped_s
    asyncio.to_thread = in_line
    return asyncio.SelectorEventLoop(Selector())


def assume(thinking):
    """Replace the simulator's rule for thinking, in this process only."""
    from agentlab_plugins.providers.simulator import engine, metering

    respond, usual = engine.Engine.respond, metering.thinking_tokens

    def respond_so(self, request):
        def thinking_tokens(model, level, answer_tokens):
            tokens = usual(model, level, answer_tokens)
            if tokens and "per_input_token" in thinking:
                return round(thinking["per_input_token"] * metering.input_tokens(request))
            if "decision" in thinking and '"decision":' in request.contents[0].parts[0].text:
                return thinking["decision"]
            return tokens

        metering.thinking_tokens = thinking_tokens
        return respond(self, request)

    engine.Engine.respond = respond_so


if __name__ == "__main__":
    if len(sys.argv) > 1:
        print(json.dumps(one_dossier(*json.loads(sys.argv[1]))))
    else:
        main()
