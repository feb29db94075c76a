"""`agentlab analyse`."""

from dataclasses import replace
from typing import Annotated

from typer import Exit, Option

from agentlab.cli import options
from agentlab.cli.reading_options import Sources, with_reading_flags
from agentlab.data.options import ReadOptions


@with_reading_flags
def analyse(
    sources: Sources,
    reading: ReadOptions,
    by: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="A breakdown to show. Repeatable.")
    ] = None,
    targets: Annotated[
        str | None, Option(metavar="FILE", help="Targets, by period and member.")
    ] = None,
    question: Annotated[
        str | None, Option(metavar="TEXT", help="Ask anything of the data. Needs a model.")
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
) -> None:
    """Write a sales report with charts, in which code computes every figure."""
    import asyncio

    from agentlab.api import analyses
    from agentlab.config import by_role, load_settings
    from agentlab.render.analysis import show_analysis
    from agentlab.render.console import notice

    settings = load_settings(
        lang=lang,
        impl=impl,
        executor=executor,
        budget=budget,
        model=by_role("--model", model),
        thinking=by_role("--thinking", thinking),
    )
    reading = replace(reading, by=tuple(by or ()))
    if dry_run:
        from agentlab.render.questions import show_brief

        preview = analyses.preview_analysis(
            sources, question=question, reading=reading, targets=targets, settings=settings
        )
        show_brief(asyncio.run(preview), as_json=as_json)
        return
    writing = analyses.analyse(
        sources,
        question=question,
        reading=reading,
        targets=targets,
        settings=settings,
        out=out,
        notify=notice,
    )
    analysis = asyncio.run(writing)
    show_analysis(analysis, as_json=as_json)
    raise Exit(analysis.exit_code)
