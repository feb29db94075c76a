"""How often `compare` is wrong, how often it finds a real gap, and how long it takes.

python -m tests.benchmarks.statistics [rates|speed]
"""

import json
import shutil
import sys
import tempfile
import time
from itertools import combinations
from pathlib import Path

import numpy as np
from scipy import stats

from agentlab.api import compare
from tests.benchmarks.cost import SIMULATOR
from tests.benchmarks.timing import AGENTLAB, run

EXPERIMENTS = 8_000
RUNS = 4_000
SHAPES = {
    "normal": lambda rng, size: rng.normal(50, 5, size),
    "skewed": lambda rng, size: rng.lognormal(0, 1.5, size),
    "tied": lambda rng, size: rng.choice([70, 85, 100], size, p=[0.1, 0.2, 0.7]),
    "rare failures": lambda rng, size: 1.0 * (rng.random(size) < 0.1),
}


def write_table(path, samples):
    """One array per configuration: a row per pass, a column per metric."""
    header = ",".join(["config", *(f"m{n}" for n in range(samples[0].shape[1]))])
    rows = [
        ",".join([f"c{number}", *map(str, row)])
        for number, sample in enumerate(samples)
        for row in sample
    ]
    path.write_text("\n".join([header, *rows]))
    return path


def verdict_rate(folder, samples):
    """Each metric is an experiment of its own: the share in which any verdict is given."""
    report = compare(write_table(folder / "rates.csv", samples))
    return len({c.metric for c in report.comparisons if c.shown}) / EXPERIMENTS


def rates(folder):
    rng = np.random.default_rng(2027)
    error = 1.96 * (0.05 * 0.95 / EXPERIMENTS) ** 0.5
    print(f"False verdicts in {EXPERIMENTS} experiments (target: at most 5%, within {error:.1%})")
    designs = [(5, 5), (10, 10), (5, 20), (60, 60), (10, 200), (5, 5, 5, 5), (10, 10, 10, 10)]
    for passes in designs:
        found = {
            name: verdict_rate(folder, [draw(rng, (n, EXPERIMENTS)) for n in passes])
            for name, draw in SHAPES.items()
        }
        print(f"  passes {passes}:", ", ".join(f"{k} {rate:.1%}" for k, rate in found.items()))
    for passes in ((10, 10), (5, 20)):
        samples = [
            rng.normal(0, sd, (n, EXPERIMENTS)) for sd, n in zip((3, 1), passes, strict=True)
        ]
        rate = verdict_rate(folder, samples)
        print(f"  passes {passes}, same mean but three times the spread: {rate:.1%}")

    print("A gap of 1.5 standard deviations, 10 passes (target: found in 80%)")
    for means in ((1.5, 0), (1.5, 0, 0, 0)):
        samples = [rng.normal(mean, 1, (10, EXPERIMENTS)) for mean in means]
        report = compare(write_table(folder / "power.csv", samples))
        real = [c for c in report.comparisons if c.pair.a.name == "c0"]
        found = np.mean([c.verdict == "a_higher" for c in real])
        covered = np.mean([c.ci[0] <= 1.5 <= c.ci[1] for c in real])
        somewhere = len({c.metric for c in real if c.shown}) / EXPERIMENTS
        print(
            f"  {len(means)} configurations: {found:.1%} per pair, {somewhere:.1%} in some pair; "
            f"the interval holds the gap in {covered:.1%}"
        )


def speed(folder):
    rng = np.random.default_rng(1)
    samples = [rng.normal(50, 5, (10, 300)) for _ in range(4)]
    table = write_table(folder / "wide.csv", samples)
    timed = run([*AGENTLAB, "compare", table, "--json"], folder)
    start = time.process_time()
    for pair in combinations(samples, 2):
        stats.permutation_test(pair, lambda a, b, axis: a.mean(axis) - b.mean(axis), batch=500)
    scipy_s = time.process_time() - start
    print(
        f"300 metrics, 4 configurations: {timed.wall_s:.2f} s (target: 20 s); "
        f"scipy.stats.permutation_test, with no start-up or interval: {scipy_s:.2f} s of CPU; "
        f"ratio {scipy_s / timed.cpu_s:.1f}"
    )

    for configs in (4, 40):
        long = [rng.lognormal(0, 1, (RUNS // configs, 9)) for _ in range(configs)]
        table = write_table(folder / "long.csv", long)
        timed = run([*AGENTLAB, "compare", table, "--json"], folder)
        print(f"{RUNS} rows, {configs} configurations: {timed.wall_s:.2f} s")

    variables = ["--impl", "main,adk", "--parallel", "4,1", *SIMULATOR]
    bench = [*AGENTLAB, "bench", *variables, "--passes", "1", "--out", "bench"]
    run(bench, folder, AGENTLAB_SIM_SPEED="1000")
    for journal in list(folder.glob("bench/*/1/journal.jsonl")):
        for number in range(2, RUNS // 4 + 1):
            (journal.parents[1] / str(number)).mkdir()
            shutil.copy(journal, journal.parents[1] / str(number))
    timed = run([*AGENTLAB, "compare", "bench", "--json"], folder)
    read = sum(len(config["runs"]) for config in json.loads(timed.stdout)["configs"])
    print(f"{read} recorded runs: {timed.wall_s:.2f} s (target: under 5 s)")


def main():
    for part in (rates, speed):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            with tempfile.TemporaryDirectory() as scratch:
                part(Path(scratch))


if __name__ == "__main__":
    main()
