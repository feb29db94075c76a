"""In a terminal, a doubt about the data is put to the user, and the answer is kept as a recipe."""

import re
import sys
from itertools import count
from pathlib import Path

import typer
from rich.table import Table

from agentlab.data.execution.fitting import KEPT_RECIPES, kept_recipe, kept_recipes
from agentlab.data.options import ReadOptions
from agentlab.data.questions import Candidate, Question
from agentlab.figures.text import fold
from agentlab.render.console import err, notice, plain

_HEADERS_IN_A_NAME = 3


def is_interactive() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def ask(question: Question, options: ReadOptions) -> ReadOptions:
    """The options with the user's answer in them. With no answer, the question is the error."""
    notice(str(question), style="bold")
    table = Table(box=None, show_header=False)
    for justify in ("right", "right", "left", "left"):
        table.add_column(justify=justify, overflow="fold")
    for number, candidate in enumerate(question.candidates, 1):
        answer = candidate.answer
        total = plain(candidate.shown_total, "bold")
        table.add_row(str(number), total, plain(answer.label), plain(answer.flags, "dim"))
    table.add_row("0", "", "none of these")
    err.print(table)
    chosen = -1
    while not 0 <= chosen <= len(question.candidates):
        chosen = typer.prompt("Which is right?", type=int, err=True)
    if not chosen:
        raise question
    candidate = question.candidates[chosen - 1]
    if not options.recipe:
        _save(candidate, options)
    return candidate.answer.applied_to(options)


def _save(candidate: Candidate, options: ReadOptions) -> None:
    """Without the flags that were only for this run."""
    recipe = candidate.recipe
    recipe = recipe.edited(
        where=tuple(condition for condition in recipe.where if condition not in options.where),
        all_rows=recipe.all_rows and not options.all_rows,
        share=tuple(name for name in recipe.share if fold(name) not in map(fold, options.share)),
        start=None,
        end=None,
    )
    if existing := kept_recipe(kept_recipes(), recipe.headers):
        notice(f"To keep this answer, write it in {existing}: {candidate.answer.flags}.")
        return
    path = _free_path(recipe.headers)
    try:
        path.parent.mkdir(exist_ok=True)
        path.write_text(recipe.to_toml(), encoding="utf-8")
    except OSError as error:
        notice(f"The answer could not be saved in {path}: {error.strerror}.")
    else:
        notice(f"Saved in {path}: the next export with these columns needs no question.", "green")


def _free_path(headers: tuple[str, ...]) -> Path:
    words = re.findall("[a-z0-9]+", fold(" ".join(headers[:_HEADERS_IN_A_NAME])))
    stem = "-".join(words)[:60] or "export"
    names = (f"{stem}.toml" if number == 1 else f"{stem}-{number}.toml" for number in count(1))
    return next(KEPT_RECIPES / name for name in names if not (KEPT_RECIPES / name).exists())
