"""The whole `analyse` command on a large export, against a pandas script that groups and plots.

Run it as `python -m tests.benchmarks.large_export [ROWS]`.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.benchmarks.timing import AGENTLAB, run

REPEATS = 3
# In a process of its own, since a child's peak memory starts from its parent's.
GENERATE = """
import sys, duckdb
rows, folder = int(sys.argv[1]), sys.argv[2]
duckdb.sql("SET enable_progress_bar = false")
duckdb.sql(f'''CREATE VIEW sales AS SELECT *, quantite * prix_unitaire AS montant FROM (SELECT
    DATE '2023-01-01' + (hash(i, 1) % 1000)::INT AS date,
    ['Nord', 'Sud', 'Est', 'Ouest'][1 + (hash(i * 3) % 4)::INT] AS region,
    ['Audio', 'Photo', 'Jeux', 'TV', 'PC'][1 + (hash(i * 5 + 1) % 5)::INT] AS categorie,
    printf('C%06d', (hash(i * 7 + 2) % 200000)::INT) AS client,
    1 + (hash(i * 11 + 3) % 9)::INT AS quantite,
    ((100 + hash(i * 13 + 4) % 30000) / 100)::DECIMAL(9, 2) AS prix_unitaire
    FROM range({rows}) t(i))''')
duckdb.sql("FROM sales").to_csv(f"{folder}/plain.csv")
duckdb.sql('''SELECT * REPLACE (strftime(date, '%d/%m/%Y') AS date,
    replace(prix_unitaire::VARCHAR, '.', ',') AS prix_unitaire,
    translate(format('{:,.2f}', montant::DOUBLE), ',.', ' ,') || ' €' AS montant)
    FROM sales''').to_csv(f"{folder}/french.csv", sep=";")
"""
PANDAS = """
import matplotlib, pandas
matplotlib.use("agg")
import matplotlib.pyplot as plt
sales = pandas.read_csv("plain.csv")
sales["month"] = pandas.to_datetime(sales["date"]).dt.to_period("M")
_, axes = plt.subplots(4)
for column, ax in zip(["month", "region", "categorie", "client"], axes):
    sales.groupby(column)["montant"].sum().nlargest(36).plot.bar(ax=ax)
plt.savefig("pandas.png")
"""


def main():
    rows = sys.argv[1] if len(sys.argv) > 1 else "10000000"
    commands = {
        "pandas": ["-c", PANDAS],
        "agentlab": [*AGENTLAB, "analyse", "plain.csv"],
        "agentlab, French": [*AGENTLAB, "analyse", "french.csv"],
    }
    with TemporaryDirectory() as folder:
        run(["-c", GENERATE, rows, folder], folder)
        print(f"{int(rows):,} rows, {Path(folder, 'plain.csv').stat().st_size / 1e6:.0f} MB")
        rounds = [[run(command, folder) for command in commands.values()] for _ in range(REPEATS)]
    pandas, plain, french = best = [min(runs) for runs in zip(*rounds, strict=True)]
    for name, fastest in zip(commands, best, strict=True):
        print(
            f"{name:<17} {fastest.wall_s:5.2f} s wall {fastest.cpu_s:6.2f} s CPU"
            f" {fastest.peak_mb:6.0f} MB"
        )
    print(f"pandas / agentlab: {pandas.wall_s / plain.wall_s:.2f} (target: at least 2)")
    print(f"French / plain:    {french.wall_s / plain.wall_s:.2f} (target: at most 1.5)")
    print(f"peak memory:       {max(plain.peak_mb, french.peak_mb):.0f} MB (target: under 700)")


if __name__ == "__main__":
    main()
