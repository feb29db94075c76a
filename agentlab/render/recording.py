"""The end of `agentlab record`. Stdout is the program's, so the summary goes to stderr."""

import sys
from pathlib import Path

from agentlab.config import Settings
from agentlab.cost.measures import Measures
from agentlab.cost.prices import Prices
from agentlab.model.budget import describe_cap
from agentlab.render.console import SIMULATED, err, notice, out, print_json
from agentlab.render.measures import summary
from agentlab.runs.run import Run


def pass_through(data: bytes) -> None:
    try:
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        out.on_broken_pipe()


def show_recording(measures: Measures, settings: Settings, *, as_json: bool) -> None:
    if as_json:
        print_json(measures.model_dump(mode="json"))
        for note in filter(None, [measures.reason, *measures.notes]):
            notice(note)
        if measures.simulated:
            notice(SIMULATED)
    else:
        err.print()
        err.print(summary(measures))
    if settings.budget is not None and measures.unpriced:
        tariffs = {call.tariff for call in Run.open(Path(measures.folder)).calls}
        prices = Prices.from_environment()
        notice(describe_cap(settings.budget, settings.token_budget, prices, tariffs))
    if measures.calls and not as_json:
        notice(f"`agentlab show {measures.folder}` draws its timeline.", style="dim")
