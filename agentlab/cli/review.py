"""`agentlab review`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from agentlab.cli.options import AsJson


def review(
    bench: Annotated[Path, Argument(help="The folder of a bench.")],
    sample: Annotated[
        int, Option(metavar="N", min=1, help="Trials to score, those already scored included.")
    ] = 8,
    as_json: AsJson = False,
) -> None:
    """Score sampled outputs blind, and see how well the rubric agrees with you."""
    from agentlab.api import benches
    from agentlab.render.review import ask_scores, show_review

    with benches.review(bench) as reading:
        ask_scores(reading, sample)
    show_review(reading, as_json=as_json)
