"""`agentlab query`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from agentlab.cli import options
from agentlab.cli.reading_options import with_reading_flags
from agentlab.data.options import ReadOptions

SourcesOrReport = Annotated[
    list[str],
    Argument(
        metavar="SOURCE...", help="Files, a folder, a zip, a database URL, or a report's folder."
    ),
]
TargetsFile = Annotated[
    Path | None, Option(metavar="FILE", help="Targets by period and member, for `attainment`.")
]


@with_reading_flags
def query(
    sources: SourcesOrReport,
    get: Annotated[
        list[str],
        Option(
            metavar="WHAT",
            help="`revenue`, `units`, `rows`, `orders`, `customers`, `average_order`, `profit`, "
            "`margin`..., or `sum`, `mean`, `median`, `min`, `max`, `distinct` of a column, as in "
            "`median(Discount)`. Repeatable.",
        ),
    ],
    reading: ReadOptions,
    by: Annotated[
        list[str] | None,
        Option(
            metavar="KEY",
            help="A column, or hour, weekday, day, week, month, quarter, year. Repeatable.",
        ),
    ] = None,
    top: Annotated[int | None, Option(metavar="N", help="Keep the N largest rows.")] = None,
    order: Annotated[
        str | None,
        Option(metavar="HOW", help="Sort by `largest`, `smallest`, `rise` or `fall`."),
    ] = None,
    against: Annotated[
        str | None,
        Option(metavar="PERIOD", help="Compare with the `previous` one, or the `year_before`."),
    ] = None,
    targets: TargetsFile = None,
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="Also save the table in this folder, new or empty."),
    ] = None,
    budget: Annotated[float | None, Option(hidden=True)] = None,
    as_json: options.AsJson = False,
) -> None:
    """Compute one table from the data, with no model."""
    from agentlab.api import queries
    from agentlab.render.queries import show_table

    table = queries.query(
        sources,
        get,
        by=by or (),
        top=top,
        order=order,
        against=against,
        targets=targets,
        reading=reading,
        out=out,
    )
    show_table(table, as_json=as_json)
