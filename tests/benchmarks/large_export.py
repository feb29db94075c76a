"""The whole report on a large export, against a pandas script that computes its key figures.

Run it as `python -m tests.benchmarks.large_export [ROWS] [REPEATS]`, with pyarrow installed. With
0 repeats, agentlab runs once and pandas not at all, for a file that pandas could not hold.
"""

import compileall
import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import agentlab
from agentlab.resources import bundled
from tests.benchmarks.timing import AGENTLAB, run

# In a process of its own, since a child's peak memory starts from its parent's.
GENERATE = """
import sys, duckdb
duckdb.sql("SET enable_progress_bar = false")
rows = int(sys.argv[1])
duckdb.sql(f'''SELECT printf('SO%08d', o) AS order_id,
    DATE '2023-01-01' + (o * 3 * 1096 // {rows})::INT AS date,
    printf('C%06d', (hash(o, 1) % 200000)::INT) AS customer,
    ['North', 'South', 'East', 'West'][1 + (hash(o * 7 + 2) % 4)::INT] AS region,
    ['Audio', 'Photo', 'Games', 'TV', 'PC'][1 + (p % 5)::INT] AS category,
    printf('Product %03d', p::INT) AS product,
    quantity,
    (quantity * (500 + p * 37 % 9000) / 100)::DECIMAL(12, 2) AS revenue,
    (quantity * (300 + p * 23 % 5000) / 100)::DECIMAL(12, 2) AS cost
    FROM (SELECT i // 3 AS o, hash(i * 5 + 1) % 500 AS p,
        1 + (hash(i * 11 + 3) % 9)::INT AS quantity FROM range({rows}) t(i))
''').to_csv("sales.csv")
"""
KEY_FIGURES = """
import json, sys, pandas, pyarrow
sales = pandas.read_csv("sales.csv", engine=sys.argv[1])
revenue, orders = sales["revenue"].sum(), sales["order_id"].nunique()
profit = revenue - sales["cost"].sum()
months = sales.groupby(pandas.to_datetime(sales["date"]).dt.to_period("M"))["revenue"].sum()
print(json.dumps({
    "revenue": revenue, "units": int(sales["quantity"].sum()), "orders": orders,
    "customers": sales["customer"].nunique(), "average_order": revenue / orders,
    "profit": profit, "margin": 100 * profit / revenue,
}))
"""
FOLLOW_UP = """
import sys, pandas, pyarrow
sales = pandas.read_csv("sales.csv", engine=sys.argv[1])
print(sales.groupby(["region", "product"])["revenue"].sum().nlargest(5))
"""
QUERY = ["--get", "revenue", "--by", "region", "--by", "product", "--top", "5"]
ENGINES = ("c", "pyarrow")


def one_round(folder, number, with_pandas):
    # A cache of its own, so that each report starts from the file.
    cache, out = {"XDG_CACHE_HOME": f"{folder}/cache{number}"}, f"report{number}"
    commands = {
        "analyse": [*AGENTLAB, "analyse", "sales.csv", "--json", "--out", out],
        "query": [*AGENTLAB, "query", out, *QUERY],
    }
    runs = {name: run(command, folder, **cache) for name, command in commands.items()}
    for engine in ENGINES if with_pandas else ():
        runs[f"key figures, pandas {engine}"] = theirs = run(["-c", KEY_FIGURES, engine], folder)
        runs[f"follow-up, pandas {engine}"] = run(["-c", FOLLOW_UP, engine], folder)
        ours = json.loads(runs["analyse"].stdout)["kpis"]
        for name, value in json.loads(theirs.stdout).items():
            assert abs(ours[name] / value - 1) < 1e-6, (name, ours[name], value)
    return runs


def main():
    rows = int(sys.argv[1]) if len(sys.argv) > 1 else 10_000_000
    repeats = int(sys.argv[2]) if len(sys.argv) > 2 else 3
    # As pip did for pandas. A checkout may have no bytecode, and be forbidden to write it.
    compileall.compile_dir(Path(agentlab.__file__).parent, quiet=1)
    with TemporaryDirectory() as folder:
        sample = [*AGENTLAB, "analyse", bundled("samples") / "ventes.csv"]
        fastest = min(run(sample, folder) for _ in range(5))
        print(f"the sample: {fastest.wall_s:.2f} s wall (target: 1.5), {fastest.cpu_s:.2f} s CPU")
        run(["-c", GENERATE, rows], folder)
        print(f"{rows:,} rows, {Path(folder, 'sales.csv').stat().st_size / 1e6:.0f} MB")
        rounds = [one_round(folder, number, repeats > 0) for number in range(max(repeats, 1))]
    best = {name: min(runs[name] for runs in rounds) for name in rounds[0]}
    for name, fastest in best.items():
        print(
            f"{name:<28} {fastest.wall_s:6.2f} s wall {fastest.cpu_s:6.2f} s CPU"
            f" {fastest.peak_mb:6.0f} MB"
        )
    for engine in ENGINES if repeats else ():
        report = best[f"key figures, pandas {engine}"].wall_s / best["analyse"].wall_s
        query = best[f"follow-up, pandas {engine}"].wall_s / best["query"].wall_s
        print(
            f"pandas {engine} / analyse: {report:.2f} (target: 2); / query: {query:.2f} (target: 5)"
        )


if __name__ == "__main__":
    main()
