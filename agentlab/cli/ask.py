"""`agentlab ask`."""

from typing import Annotated

from typer import Argument, Exit, Option

from agentlab.cli import options
from agentlab.cli.query import SourcesOrReport, TargetsFile
from agentlab.cli.reading_options import with_reading_flags
from agentlab.data.options import ReadOptions


@with_reading_flags
def ask(
    sources: SourcesOrReport,
    question: Annotated[str, Argument(metavar="QUESTION", help="In French or English, quoted.")],
    reading: ReadOptions,
    lang: Annotated[
        str | None, Option(metavar="fr|en", help="Language of the answer. Default: the question's.")
    ] = None,
    targets: TargetsFile = None,
    impl: options.Impl = None,
    executor: Annotated[
        str | None,
        Option(metavar="NAME", help="Let the model run code there: builtin, local, container..."),
    ] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Print what the model would be sent, and send nothing.")
    ] = False,
    model: options.Models = None,
    thinking: options.Thinking = None,
    budget: options.Budget = None,
    out: options.Out = None,
    as_json: options.AsJson = False,
) -> None:
    """Ask a model one question about the data. Code computes every figure of the answer."""
    import asyncio

    from agentlab.api import questions
    from agentlab.config import by_role, load_settings
    from agentlab.render.console import notice
    from agentlab.render.questions import show_answer, show_brief

    settings = load_settings(
        lang=lang,
        impl=impl,
        executor=executor,
        budget=budget,
        model=by_role("--model", model),
        thinking=by_role("--thinking", thinking),
    )
    if dry_run:
        preview = questions.preview_question(
            sources, question, reading=reading, targets=targets, settings=settings
        )
        show_brief(asyncio.run(preview), as_json=as_json)
        return
    asking = questions.ask(
        sources,
        question,
        reading=reading,
        targets=targets,
        settings=settings,
        out=out,
        notify=notice,
    )
    answer = asyncio.run(asking)
    show_answer(answer, as_json=as_json)
    raise Exit(answer.exit_code)
