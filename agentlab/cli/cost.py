"""`agentlab cost`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from agentlab.cli.options import AsJson


def cost(
    runs: Annotated[int | None, Option(metavar="N", help="How many runs.")] = None,
    dossiers: Annotated[
        int | None, Option(metavar="N", help="The same, for dossiers alone.")
    ] = None,
    date: Annotated[
        str | None, Option(metavar="YYYY-MM-DD", help="Use that day's prices. Default: today.")
    ] = None,
    source: Annotated[
        Path | None,
        Option(
            "--from",
            metavar="PATH",
            help="A run, a bench or a folder of them. Default: the latest real runs under "
            "sorties/, or else the reference token profile.",
        ),
    ] = None,
    config: Annotated[
        str | None,
        Option(metavar="NAME", help="Configuration to project. Default: nearest to the settings."),
    ] = None,
    model: Annotated[
        list[str] | None,
        Option(metavar="ROLE=NAME", help="Price the tokens of a role, or all, on another model."),
    ] = None,
    tier: Annotated[
        str | None,
        Option(metavar="standard|batch|flex", help="Default: the tier that each reply reported."),
    ] = None,
    months: Annotated[
        int, Option(metavar="N", help="Months shown, with that many runs in each.")
    ] = 6,
    as_json: AsJson = False,
) -> None:
    """Project the cost of N runs from recorded tokens and dated prices."""
    from agentlab.api.costs import project_cost, read_models
    from agentlab.render.cost import show_cost

    projection = project_cost(
        dossiers,
        runs=runs,
        date=date,
        source=source,
        config=config,
        models=read_models(model or ()),
        tier=tier,
        months=months,
    )
    show_cost(projection, as_json=as_json)
