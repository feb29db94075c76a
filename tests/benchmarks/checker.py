"""The checker's scores on labelled claims, and its speed on long reports and wide columns."""

import time
from dataclasses import replace
from decimal import Decimal

from agentlab.analyst.claims import check_report
from tests.analyst.claims.tables import Table, table
from tests.analyst.claims.wordings import BATCHES, batch, labelled, score


def print_scores(name, examples):
    counts = score(examples)
    true, false = (sum(n for (ok, _), n in counts.items() if ok is side) for side in (True, False))
    print(
        f"{name:<10} false verified {counts[False, 'verified']}/{false} (target 0)"
        f" · false called wrong {counts[False, 'wrong'] / false:.1%} (90%)"
        f" · true verified {counts[True, 'verified'] / true:.1%} of {true} (90%)"
        f" · true accused {counts[True, 'wrong'] / true:.1%} (2.5% at most)"
    )


def print_time(name, report, sales):
    start = time.process_time()
    claims = check_report(report, replace(sales))
    seconds = time.process_time() - start
    print(f"{name:<32} {len(claims):>6} claims  {seconds:6.2f} s of CPU")
    return seconds


def main():
    print_scores("labelled", labelled())
    for name in BATCHES:
        print_scores(f"batch {name}", list(batch(name)))

    page = "\n\n---\n\n".join(example.text for example in labelled()) + "\n\n---\n\n"
    short, long = (print_time(f"report x{n}", page * n, table("audio").sales) for n in (10, 100))
    print(f"Ten times the text takes {long / short:.1f} times as long (target: about 10).")

    rows = [("2025-01", (f"Client C{n}",), 1, Decimal(n)) for n in range(200_000)]
    report = "Client C199999 leads. " + " ".join(f"Client C{n} made €{n}." for n in range(200))
    print_time("200,000 members", report, Table(("Customer",), rows).sales)


if __name__ == "__main__":
    main()
