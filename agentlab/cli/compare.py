"""`agentlab compare`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option

from agentlab.cli.options import AsJson
from agentlab.cli.question_options import Choose, Tolerances
from agentlab.errors import ExitCode


def compare(
    paths: Annotated[
        list[Path],
        Argument(
            metavar="PATH...",
            help="Benches, runs, CSV files with a `config` column, Inspect or promptfoo results.",
        ),
    ],
    choose: Choose = None,
    tolerance: Tolerances = None,
    gate: Annotated[
        bool, Option("--gate", help="On OLD NEW: exit 1 if NEW is worse, or the runs cannot tell.")
    ] = False,
    lower: Annotated[
        list[str] | None, Option(metavar="METRIC", help="Also gate this metric: lower is better.")
    ] = None,
    higher: Annotated[
        list[str] | None, Option(metavar="METRIC", help="Also gate this metric: higher is better.")
    ] = None,
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="Write comparatif.json and .html to this new or empty folder."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Say what recorded runs show and which to keep, from a bench or from any harness."""
    from agentlab.api import benches
    from agentlab.bench.tolerances import parse_flags
    from agentlab.render.comparison import show_report

    better: dict[str, Literal["lower", "higher"]] = dict.fromkeys(lower or (), "lower")
    better.update(dict.fromkeys(higher or (), "higher"))
    report = benches.compare(
        *paths,
        gate=gate,
        better=better,
        choose=choose,
        tolerance=parse_flags(tolerance or ()),
        out=out,
    )
    show_report(report, as_json=as_json)
    raise Exit(ExitCode.CHECK_FAILED if report.gate and not report.gate.passed else ExitCode.DONE)
