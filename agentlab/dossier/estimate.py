"""What a dossier should cost and take before it runs, from the sizes of the reference runs."""

import math
from dataclasses import dataclass

from agentlab.config import Role
from agentlab.cost.prices import Prices, today
from agentlab.model.requests import usual_output
from agentlab.model.speeds import latency_s
from agentlab.runs.events import RunConfig, Usage

USUAL_TASKS = 5


@dataclass(frozen=True)
class Estimate:
    """Rough: it knows the number of tasks and the models, and nothing of the corpus."""

    config: RunConfig
    usage: dict[Role, Usage]
    duration_s: float

    def usd(self, prices: Prices, *roles: Role) -> float | None:
        """The cost of these roles, or of all; None if a price is unknown."""
        calls = [(self.config.models[role].model, self.usage[role]) for role in roles or self.usage]
        return prices.usd(calls, today())


def estimate(config: RunConfig, tasks: int = USUAL_TASKS) -> Estimate:
    turns = 1 if config.prefetch == "on" else 3
    pieces = 1 if config.synthesis == "single" else tasks + 1
    # Per role: jobs that can run side by side, calls in each, input tokens, answer tokens.
    shapes: dict[Role, tuple[int, int, int, int]] = {
        "planner": (1, 1, 1_000, 50 * tasks),
        "researcher": (tasks, turns, (1_600 if turns == 1 else 4_200) * tasks, 900 * tasks),
        "writer": (pieces, 1, 1_200 * tasks + 330 * pieces, 350 * tasks),
    }
    usage: dict[Role, Usage] = {}
    duration_s = 0.0
    for role, (jobs, calls, input_tokens, answer_tokens) in shapes.items():
        choice = config.models[role]
        output = usual_output(answer_tokens, choice)
        usage[role] = Usage(input_tokens=input_tokens, output_tokens=output)
        job_s = calls * latency_s(choice.model, output // (jobs * calls))
        duration_s += job_s * math.ceil(jobs / config.parallel)
    return Estimate(config, usage, duration_s)
