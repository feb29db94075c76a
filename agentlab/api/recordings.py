"""Record the model calls of any program."""

import math
import re
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from agentlab.config import Settings, load_settings
from agentlab.cost.measures import Measures
from agentlab.cost.prices import Prices
from agentlab.errors import UserError
from agentlab.model.budget import Budget
from agentlab.record.program import Program, record_program
from agentlab.runs.events import PROGRAM_COMMAND
from agentlab.runs.folders import new_folder


async def record(
    command: Sequence[str],
    *,
    swaps: Mapping[str, str] | None = None,
    timeout_s: float | None = None,
    keep_content: bool = False,
    stdin: str | None = None,
    out: Path | str | None = None,
    settings: Settings | None = None,
    echo: Callable[[bytes], object] | None = None,
) -> Measures:
    """Run `command` and journal its model calls. Only `settings.budget` caps them.

    `swaps` gives the model to ask in place of each that the program names. `echo` gets its stdout
    as it comes.
    """
    if not command:
        raise UserError("No program is named.", hint="Write: agentlab record -- python agent.py")
    if timeout_s is not None and not 0 < timeout_s < math.inf:
        raise UserError(f"--timeout {timeout_s:g} is no duration.", hint="Pass seconds, above 0.")
    settings = settings or load_settings()
    program = Program(
        command, stdin=stdin, swaps=swaps or {}, timeout_s=timeout_s, keep_content=keep_content
    )
    program.check()
    token_cap = sys.maxsize if settings.budget is None else settings.token_budget
    budget = Budget(settings.budget, token_cap, Prices.from_environment())
    out = None if out is None else Path(out)
    folder = new_folder(out, root=settings.output_root, command=PROGRAM_COMMAND)
    return await record_program(program, folder, budget=budget, settings=settings, echo=echo)


def read_swaps(assignments: Iterable[str]) -> dict[str, str]:
    """Read `FROM=TO` flags."""
    swaps: dict[str, str] = {}
    for assignment in assignments:
        old, _, new = (part.strip().removeprefix("models/") for part in assignment.partition("="))
        if not old or not re.fullmatch(r"[\w.:/@+-]+", new, re.ASCII) or old in swaps:
            raise UserError(
                f"--swap {assignment!r} does not give one model in place of another.",
                hint="Write --swap FROM=TO, once for each model that the program names.",
            )
        swaps[old] = new
    return swaps
