"""`agentlab analyse`."""

from typing import Annotated

from typer import Argument, Exit, Option

from agentlab.cli import options, reading_options


def analyse(
    file: Annotated[
        str, Argument(metavar="FILE", help="A CSV, Excel or Parquet export, or a database URL.")
    ],
    question: Annotated[
        str | None, Option(metavar="TEXT", help="Ask anything of the file. Needs a model.")
    ] = None,
    lang: Annotated[
        str | None, Option(metavar="fr|en", help="Language of the report. Default: fr.")
    ] = None,
    impl: options.Impl = None,
    executor: Annotated[
        str | None,
        Option(metavar="NAME", help="Where the model's code runs: builtin, local, container..."),
    ] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Print what a model would be sent, and send nothing.")
    ] = False,
    model: options.Models = None,
    thinking: options.Thinking = None,
    budget: options.Budget = None,
    out: options.Out = None,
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
    """Write a sales report with charts, in which every figure is computed and checked."""
    import asyncio

    from agentlab.analyst.reading import ReadOptions
    from agentlab.api import analyses
    from agentlab.config import by_role, load_settings
    from agentlab.render.analysis import show_analysis, show_brief
    from agentlab.render.console import notice

    settings = load_settings(
        lang=lang,
        impl=impl,
        executor=executor,
        budget=budget,
        model=by_role("--model", model),
        thinking=by_role("--thinking", thinking),
    )
    reading = ReadOptions(
        measure, date_column, date_order, sheet, encoding, table, decimal, currency
    )
    if dry_run:
        preview = analyses.preview_analysis(
            file, question=question, reading=reading, settings=settings
        )
        show_brief(asyncio.run(preview), as_json=as_json)
        return
    analysis = asyncio.run(
        analyses.analyse(
            file, question=question, reading=reading, settings=settings, out=out, notify=notice
        )
    )
    show_analysis(analysis, as_json=as_json)
    raise Exit(analysis.exit_code)
