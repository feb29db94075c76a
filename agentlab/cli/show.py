"""`agentlab show`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from agentlab.cli.options import AsJson


def show(
    run: Annotated[Path, Argument(help="A run's folder. A bench or a folder of runs is listed.")],
    parallel: Annotated[
        int | None, Option(metavar="N", help="Predict the run with N model calls in flight.")
    ] = None,
    tasks: Annotated[
        int | None, Option(metavar="N", help="Predict the run with N research tasks.")
    ] = None,
    otlp: Annotated[
        str | None, Option(metavar="URL", help="Also send the spans to this OTLP/HTTP collector.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show a run's timeline, critical path, failures and code, or predict another schedule."""
    from agentlab.api.runs import Listing, inspect_run, send_traces
    from agentlab.render import runs as view
    from agentlab.render.console import notice, print_json

    shown = inspect_run(run, parallel=parallel, tasks=tasks)
    traces = [] if otlp is None else send_traces(shown, otlp)
    if as_json:
        print_json(shown.as_json() | {"trace_ids": traces})
    elif isinstance(shown, Listing):
        view.show_listing(shown.folder, shown.runs, shown.not_started, shown.unreadable)
    else:
        view.show_run(shown.run, shown.measures, shown.critical_path, shown.agents)
        if shown.prediction:
            view.show_prediction(shown.prediction, shown.measures)
    if traces:
        sent = f"trace {traces[0]}" if len(traces) == 1 else f"{len(traces)} traces"
        notice(f"Sent {sent}.", style="")
