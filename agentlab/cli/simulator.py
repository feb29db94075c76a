"""`agentlab simulator`."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from agentlab.errors import UserError


def simulator(
    port: Annotated[int, Option(min=0, max=65535, help="0 picks a free port.")] = 8765,
    speed: Annotated[
        float | None,
        Option(metavar="X", help="1 is real time. Default: AGENTLAB_SIM_SPEED, or 10."),
    ] = None,
    script: Annotated[
        Path | None, Option(metavar="FILE", help="JSON list of replies or faults to play back.")
    ] = None,
    fault_rate: Annotated[
        float | None,
        Option(min=0, max=1, help="Share of requests that fail. Default with --faults: 0.25."),
    ] = None,
    faults: Annotated[
        str, Option(metavar="NAMES", help="Faults to draw from, such as rate_limit,empty.")
    ] = "",
    seed: Annotated[int, Option(help="Seed of the random faults.")] = 0,
) -> None:
    """Serve a simulated Gemini REST API on 127.0.0.1. The first line on stdout is its URL."""
    from agentlab.config import load_settings
    from agentlab.registry import Registry
    from agentlab.render.console import notice

    if speed is not None and not 0 < speed < float("inf"):
        raise UserError(f"--speed {speed:g} is not a speed.", hint="Pass a number above 0.")
    names = [name.strip().lower() for name in faults.split(",") if name.strip()]
    rate = (0.25 if names else 0) if fault_rate is None else fault_rate
    provider: Any = Registry().provider("simulator", load_settings(sim_speed=speed))
    try:
        server = provider.server(port, script=script, faults=names, fault_rate=rate, seed=seed)
    except OSError as error:
        hint = "Pass another --port, or 0 for a free one."
        raise UserError(f"Cannot listen on port {port}: {error.strerror}.", hint=hint) from error
    url = f"http://127.0.0.1:{server.server_port}"
    print(url, flush=True)
    notice(f"Simulated Gemini. Use it with GOOGLE_GEMINI_BASE_URL={url} GEMINI_API_KEY=any")
    with server, suppress(KeyboardInterrupt):
        server.serve_forever()
