"""`agentlab compare`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option

from agentlab.cli.options import AsJson
from agentlab.errors import ExitCode


def compare(
    paths: Annotated[
        list[Path],
        Argument(
            metavar="PATH...",
            help="Bench folders, dossier folders, or CSV files with a `config` column.",
        ),
    ],
    gate: Annotated[
        bool, Option("--gate", help="On OLD NEW: exit 1 if NEW is shown to be worse.")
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
    """Say which differences recorded runs show, from a bench or from any harness."""
    from agentlab.api import benches
    from agentlab.render.comparison import show_report

    better: dict[str, Literal["lower", "higher"]] = dict.fromkeys(lower or (), "lower")
    better.update(dict.fromkeys(higher or (), "higher"))
    report = benches.compare(*paths, gate=gate, better=better, out=out)
    show_report(report, as_json=as_json)
    raise Exit(ExitCode.CHECK_FAILED if report.gate and report.gate.regressions else ExitCode.DONE)
