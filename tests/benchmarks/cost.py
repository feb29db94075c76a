"""`agentlab cost` against `import google.genai`, and over 4,000 recorded runs.

python -m tests.benchmarks.cost
"""

import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

RUNS = 4000
CONFIGS = [(impl, parallel) for impl in ("main", "adk") for parallel in ("4", "1")]
AGENTLAB = [sys.executable, "-m", "agentlab"]
COST = [*AGENTLAB, "cost", "--dossiers", "400"]
SIMULATOR = ["--model", "all=simulator:gemini-3.8-flash"]


def timed(command, folder):
    """CPU and wall seconds, and the command's output."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    environment = os.environ | {"AGENTLAB_SIM_SPEED": "1000"}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu_s = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return cpu_s, time.perf_counter() - start, done.stdout


def record_bench(folder):
    """One run per configuration, of the kind with the longest journal, copied for each pass."""
    for impl, parallel in CONFIGS:
        trials = folder / "bench" / f"{impl}-{parallel}"
        variables = ["--impl", impl, "--parallel", parallel, "--prefetch", "off"]
        timed([*AGENTLAB, "dossier", *SIMULATOR, *variables, "--out", trials / "1"], folder)
        for number in range(2, RUNS // len(CONFIGS) + 1):
            (trials / str(number)).mkdir()
            shutil.copy(trials / "1" / "journal.jsonl", trials / str(number))


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        sdk = [sys.executable, "-c", "import google.genai"]
        pairs = [(timed(COST, folder)[0], timed(sdk, folder)[0]) for _ in range(7)]
        ours, theirs = map(min, zip(*pairs, strict=True))
        print(
            f"cost: {ours:.2f} s of CPU; import google.genai: {theirs:.2f} s; "
            f"ratio {ours / theirs:.2f} (target: at most 1)"
        )
        record_bench(folder)
        cpu_s, wall_s, output = timed([*COST, "--from", "bench", "--json"], folder)
        read = sum(len(config["runs_usd"]) for config in json.loads(output)["configs"])
        print(f"cost over {read} runs: {wall_s:.2f} s, {cpu_s:.2f} s of CPU (target: under 5 s)")
        cpu_s, wall_s, _ = timed([*AGENTLAB, "show", "bench"], folder)
        print(f"show listing them: {wall_s:.2f} s, {cpu_s:.2f} s of CPU")


if __name__ == "__main__":
    main()
