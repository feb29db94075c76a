"""`agentlab cost`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from agentlab.cli.options import AsJson


def cost(
    dossiers: Annotated[int, Option(metavar="N", help="How many dossiers.")],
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
        Option(metavar="ROLE=NAME", help="Price a role's tokens on another model."),
    ] = None,
    months: Annotated[
        int, Option(metavar="N", help="Months shown, with that many dossiers in each.")
    ] = 6,
    as_json: AsJson = False,
) -> None:
    """Project the cost of N dossiers from recorded tokens and dated prices."""
    from agentlab.api.costs import project_cost
    from agentlab.config import by_role
    from agentlab.render.cost import show_cost

    projection = project_cost(
        dossiers,
        date=date,
        source=source,
        config=config,
        models=by_role("--model", model),
        months=months,
    )
    show_cost(projection, as_json=as_json)
