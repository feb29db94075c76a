"""`agentlab cost` against `import google.genai`, and over 4,000 recorded runs.

python -m tests.benchmarks.cost
"""

import json
import shutil
import tempfile
from pathlib import Path

from tests.benchmarks.timing import AGENTLAB, run

RUNS = 4000
CONFIGS = [(impl, parallel) for impl in ("main", "adk") for parallel in ("4", "1")]
COST = [*AGENTLAB, "cost", "--dossiers", "400"]
SIMULATOR = ["--model", "all=simulator:gemini-3.8-flash"]


def record_bench(folder):
    """One run per configuration, of the kind with the longest journal, copied for each pass."""
    for impl, parallel in CONFIGS:
        trials = folder / "bench" / f"{impl}-{parallel}"
        variables = ["--impl", impl, "--parallel", parallel, "--prefetch", "off"]
        dossier = [*AGENTLAB, "dossier", *SIMULATOR, *variables, "--out", trials / "1"]
        run(dossier, folder, AGENTLAB_SIM_SPEED="1000")
        for number in range(2, RUNS // len(CONFIGS) + 1):
            (trials / str(number)).mkdir()
            shutil.copy(trials / "1" / "journal.jsonl", trials / str(number))


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        sdk = ["-c", "import google.genai"]
        pairs = [(run(COST, folder).cpu_s, run(sdk, folder).cpu_s) for _ in range(7)]
        ours, theirs = map(min, zip(*pairs, strict=True))
        print(
            f"cost: {ours:.2f} s of CPU; import google.genai: {theirs:.2f} s; "
            f"ratio {ours / theirs:.2f} (target: at most 1)"
        )
        record_bench(folder)
        cost = run([*COST, "--from", "bench", "--json"], folder)
        read = sum(len(config["runs_usd"]) for config in json.loads(cost.stdout)["configs"])
        print(f"cost over {read} runs: {cost.wall_s:.2f} s (target: under 5 s)")


if __name__ == "__main__":
    main()
