"""`agentlab record`."""

from typing import Annotated

from typer import Argument, Exit, Option

from agentlab.cli.options import AsJson, Budget, Out
from agentlab.errors import ExitCode


def record(
    command: Annotated[
        list[str], Argument(metavar="-- COMMAND...", help="The program and its arguments.")
    ],
    swap: Annotated[
        list[str] | None,
        Option(metavar="FROM=TO", help="Ask the model TO wherever the program names FROM."),
    ] = None,
    timeout: Annotated[
        float | None, Option(metavar="SECONDS", help="End the program after this long.")
    ] = None,
    keep_content: Annotated[
        bool, Option("--keep-content", help="Also store each prompt and reply, under calls/.")
    ] = False,
    budget: Budget = None,
    out: Out = None,
    as_json: AsJson = False,
) -> None:
    """Run any program, unchanged, and journal its calls to Gemini, OpenAI or Anthropic."""
    import asyncio

    from agentlab.api import recordings
    from agentlab.config import load_settings
    from agentlab.render.console import print_error
    from agentlab.render.recording import pass_through, show_recording

    settings = load_settings(budget=budget)
    work = recordings.record(
        command,
        swaps=recordings.read_swaps(swap or ()),
        timeout_s=timeout,
        keep_content=keep_content,
        out=out,
        settings=settings,
        echo=None if as_json else pass_through,
    )
    try:
        measures = asyncio.run(work)
    except KeyboardInterrupt as error:
        hint = "The program was ended. `agentlab show` opens what was recorded."
        print_error("Interrupted.", hint, label="Stopped")
        raise Exit(ExitCode.INTERRUPTED) from error
    show_recording(measures, settings, as_json=as_json)
    codes = {"complete": ExitCode.DONE, "stopped": ExitCode.STOPPED}
    raise Exit(codes.get(measures.status, ExitCode.CHECK_FAILED))
