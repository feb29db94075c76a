"""Every command, and the API function behind it, on a small and a large input.

The simulator answers at once, so these are agentlab's own times. An API function is timed on its
second call, without the imports and the indexing that the command pays for.
"""

import shlex
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.large_export import GENERATE
from tests.benchmarks.timing import AGENTLAB, run

ROOT = Path(__file__).parents[2]
DOCUMENTS = """
from pathlib import Path
from tests.benchmarks.corpus import generate
print(generate(Path("documents"), 2000)[0])
"""
TWICE = """
import asyncio, inspect, sys, time
from agentlab.api import *
for _ in range(2):
    start = time.perf_counter()
    result = eval(sys.argv[1])
    if inspect.iscoroutine(result):
        asyncio.run(result)
print(time.perf_counter() - start)
"""
# The input, the command, and the same through the API. Later lines read what earlier ones wrote.
STEPS = [
    ("", "init", None),
    ("", "doctor", None),
    ("17 documents", "dossier --out small", "run_dossier()"),
    ("2,000 documents", "dossier {q} --corpus documents", "run_dossier({q}, corpus='documents')"),
    ("2 trials", "bench --impl main --passes 2 --out b2", "bench(impl='main', passes=2)"),
    ("200 trials", "bench --passes 50 --out b200", None),
    ("8 rows", "compare reference-bench.csv", "compare('reference-bench.csv')"),
    ("200 trials", "compare b200", "compare('b200')"),
    ("the reference", "cost --dossiers 400", "project_cost(400)"),
    ("200 trials", "cost --dossiers 400 --from b200", "project_cost(400, source='b200')"),
    ("1 run", "show small --tasks 12", None),
    ("200 trials", "show b200", None),
    ("1 finished run", "resume small", "resume_dossier('small')"),
    ("200 finished trials", "resume b200", "resume_bench('b200')"),
    ("200 trials", "review b200", None),
    ("144 rows", "analyse ventes.csv --out a1", "analyse('ventes.csv')"),
    ("1,000,000 rows", "analyse sales.csv --out a2", "analyse('sales.csv')"),
    (
        "144 rows",
        "query ventes.csv --get revenue --by region",
        "query('ventes.csv', 'revenue', by='region')",
    ),
    ("1,000,000 rows", "query a2 --get margin --by product", "query('a2', 'margin', by='product')"),
    ("144 rows", "ask ventes.csv Best? --dry-run", None),
    (
        "1 dossier",
        "score vendors/rubric.toml small/dossier.md",
        "score('vendors/rubric.toml', 'small/dossier.md')",
    ),
    ("9 calls", "record -- {python} programs/by_hand.py Orvet?", None),
    ("144 rows", "verify a1/rapport.md ventes.csv", "verify('a1/rapport.md', 'ventes.csv')"),
    ("1,000,000 rows", "verify a2/rapport.md a2", "verify('a2/rapport.md', 'a2')"),
]


def main():
    with tempfile.TemporaryDirectory() as folder:
        variables = {
            "AGENTLAB_SIM_SPEED": "1e6",
            "XDG_CACHE_HOME": f"{folder}/cache",
            "DOCKER_HOST": "tcp://127.0.0.1:9",
        }
        run(["-c", GENERATE, 1_000_000], folder)
        question = repr(run(["-c", DOCUMENTS], folder, PYTHONPATH=str(ROOT)).stdout.strip())
        print("| Command | Input | Command, s | Peak, MB | API, s |\n|---|---|---:|---:|---:|")
        for size, command, call in STEPS:
            words = shlex.split(command.format(q=question, python=shlex.quote(sys.executable)))
            timed = run([*AGENTLAB, *words], folder, **variables)
            api = call and run(["-c", TWICE, call.format(q=question)], folder, **variables).stdout
            api_s = f"{float(api):.3f}" if api else ""
            print(f"| `{words[0]}` | {size} | {timed.wall_s:.2f} | {timed.peak_mb:.0f} | {api_s} |")


if __name__ == "__main__":
    main()
