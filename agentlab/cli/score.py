"""`agentlab score`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from agentlab.cli import options


def score(
    rubric: Annotated[Path, Argument(metavar="RUBRIC", help="A rubric, in TOML.")],
    file: Annotated[Path, Argument(metavar="FILE", help="Any text or Markdown.")],
    as_json: options.AsJson = False,
) -> None:
    """Try a rubric on a text, and show why each item passed or failed."""
    from agentlab.api import scores
    from agentlab.render.scores import show_score

    show_score(scores.score(rubric, file), as_json=as_json)
