"""A rubric's score, item by item."""

from dataclasses import asdict

from rich.table import Column, Table

from agentlab.render.console import out, plain, print_json
from agentlab.scoring.rubric import Score


def show_score(score: Score, *, as_json: bool) -> None:
    if as_json:
        print_json(asdict(score))
        return
    passed = len(score.items) - len(score.missed)
    summary = f"Quality {score.quality:.1f} out of 100: {passed} of {len(score.items)} items pass."
    out.print(plain(summary, "bold"))
    table = Table("", "Item", Column("Weight", justify="right"), "Why", box=None, pad_edge=False)
    for item in sorted(score.items, key=lambda item: item.passed):
        verdict = plain("passed", "green") if item.passed else plain("missed", "red")
        table.add_row(verdict, plain(item.name), f"{item.weight:g}", plain(item.reason))
    out.print(table)
