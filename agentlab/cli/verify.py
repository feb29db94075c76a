"""`agentlab verify`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from agentlab.cli import options, reading_options


def verify(
    report: Annotated[
        Path, Argument(metavar="REPORT", help="A Markdown report, in French or English.")
    ],
    data: Annotated[
        str, Argument(metavar="DATA", help="A CSV, Excel or Parquet export, or a database URL.")
    ],
    show_all: Annotated[bool, Option("--all", help="List the verified claims too.")] = False,
    as_json: options.AsJson = False,
    measure: reading_options.Measure = None,
    date_column: reading_options.DateColumn = None,
    date_order: reading_options.DateOrder = None,
    sheet: reading_options.Sheet = None,
    encoding: reading_options.Encoding = None,
    table: reading_options.Table = None,
    decimal: reading_options.DecimalMark = None,
    currency: reading_options.Currency = None,
) -> None:
    """Check every figure of a report against a data file, with no model."""
    from agentlab.analyst.reading import ReadOptions
    from agentlab.api import verification
    from agentlab.render.claims import show_verification

    reading = ReadOptions(
        measure, date_column, date_order, sheet, encoding, table, decimal, currency
    )
    result = verification.verify(report, data, reading=reading)
    show_verification(result.claims, result.reading, show_all=show_all, as_json=as_json)
    raise Exit(result.exit_code)
