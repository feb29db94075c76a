"""A blind reading in the terminal: the outputs and the questions on stderr, then the result."""

import re
from collections.abc import Iterator

from rich.markdown import Markdown
from rich.table import Table

from agentlab.bench.metrics import figure
from agentlab.bench.review import FEWEST_TO_CORRELATE, SCORES, TOP_SCORE, Review
from agentlab.figures.escaping import printable
from agentlab.render.comparison import counted
from agentlab.render.console import SIMULATED, err, notice, out, plain, print_json

_QUESTION = f"Your score from 0 to {TOP_SCORE} (s to skip, q to stop): "


def ask_scores(review: Review, size: int) -> None:
    waiting = review.waiting(size)
    for number, entry in enumerate(waiting, start=1):
        err.rule(f"{number} of {len(waiting)}")
        if entry.input:
            notice(entry.input, "bold")
        err.print(Markdown(printable(review.text(entry)), hyperlinks=False))
        answer = _ask()
        if answer == "q":
            return
        if isinstance(answer, float):
            review.record(entry, answer)


def show_review(review: Review, *, as_json: bool) -> None:
    if as_json:
        print_json(review.document())
        return
    if not (scored := list(review.scored())):
        out.print("No trial has a score yet.")
        return
    if review.simulated:
        out.print(plain(SIMULATED, "yellow"))
    table = Table(box=None, pad_edge=False, header_style="dim")
    table.add_column("trial", overflow="fold")
    table.add_column("you", justify="right")
    table.add_column("rubric", justify="right")
    for entry, score in scored:
        table.add_row(plain(entry.trial), figure(score), figure(entry.rubric))
    out.print(table, "\n" + " ".join(_agreement(review)))
    out.print(plain(f"Scores: {review.folder / SCORES}", "bold"), soft_wrap=True)


def _ask() -> float | str:
    while True:
        try:
            answer = err.input(_QUESTION).strip().lower().replace(",", ".")
        except EOFError:
            err.print()
            return "q"
        if answer in ("s", "q"):
            return answer
        if re.fullmatch(r"\d+(\.\d+)?", answer) and float(answer) <= TOP_SCORE:
            return float(answer)
        notice(f"Type a number from 0 to {TOP_SCORE}, s or q.")


def _agreement(review: Review) -> Iterator[str]:
    found = review.agreement()
    if found is None:
        yield "These trials have no rubric score to agree with."
        return
    yield (
        f"Over {counted(found.dossiers, 'trial')}, you and the rubric are "
        f"{found.mean_gap:.1f} points apart on average."
    )
    if round(found.bias, 1):
        yield f"The rubric scores {abs(found.bias):.1f} {'lower' if found.bias > 0 else 'higher'}."
    if found.spearman is not None:
        yield f"The rank correlation is {found.spearman:.2f} (1 is the same order, 0 no relation)."
    elif found.dossiers < FEWEST_TO_CORRELATE:
        yield f"It takes {FEWEST_TO_CORRELATE} scores to compare your ranking with the rubric's."
    else:
        yield "The rankings cannot be compared: one of you gave every trial the same score."
