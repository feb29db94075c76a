"""`agentlab verify`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from agentlab.cli import options, reading_options
from agentlab.data.options import ReadOptions


@reading_options.with_reading_flags
def verify(
    report: Annotated[
        Path, Argument(metavar="REPORT", help="A Markdown report, in French or English.")
    ],
    sources: reading_options.Sources,
    show_all: Annotated[bool, Option("--all", help="List the verified claims too.")] = False,
    as_json: options.AsJson = False,
    *,
    reading: ReadOptions,
) -> None:
    """Check the figures of a report against its data, with no model."""
    from agentlab.api import verification
    from agentlab.render.claims import show_verification

    result = verification.verify(report, sources, reading=reading)
    show_verification(
        result.claims, result.reading, result.other_reading, show_all=show_all, as_json=as_json
    )
    raise Exit(result.exit_code)
