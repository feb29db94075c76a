"""What a dossier should cost and take before it runs, from the number of facts that it seeks."""

import math
from dataclasses import dataclass

from agentlab.config import Role
from agentlab.cost.prices import Prices, today
from agentlab.dossier.schemas import Plan
from agentlab.model.requests import usual_output
from agentlab.model.speeds import latency_s
from agentlab.runs.events import RunConfig, Usage

USUAL_TASKS = 5
USUAL_FINDINGS = 8
# A task with no criteria reads more passages, and its findings are longer: it counts for this many.
OPEN_FINDINGS = 24


@dataclass(frozen=True)
class Estimate:
    """Rough: it knows the models and perhaps the plan, and nothing of the corpus."""

    config: RunConfig
    usage: dict[Role, Usage]
    duration_s: float

    def usd(self, prices: Prices, *roles: Role) -> float | None:
        """The cost of these roles, or of all; None if a price is unknown."""
        wanted = [role for role in roles or self.usage if role in self.usage]
        return prices.usd([(self.config.models[r].tariff, self.usage[r]) for r in wanted], today())


def estimate(
    config: RunConfig, tasks: int = USUAL_TASKS, *, plan: Plan | None = None, judged: bool = False
) -> Estimate:
    facts = USUAL_FINDINGS * tasks
    if plan:
        tasks = len(plan.tasks)
        facts = sum(len(plan.subjects) * len(t.criteria) or OPEN_FINDINGS for t in plan.tasks)
    turns = 1 if config.prefetch == "on" else 3
    pieces = 1 if config.synthesis == "single" else tasks + 1
    read = (700 * tasks + 120 * facts) * turns
    shown = 55 * facts * min(pieces, 2) + 350 * pieces
    # Per role: jobs that can run side by side, calls in each, input tokens, answer tokens.
    shapes: dict[Role, tuple[int, int, int, int]] = {
        "planner": (1, 1, 1_000, 50 * tasks),
        "researcher": (tasks, turns, read, 25 * facts),
        "writer": (pieces, 1, shown, 38 * facts + 150),
    }
    if judged:
        shapes["judge"] = (math.ceil(facts / 10), 1, 200 * facts, 15 * facts)
    usage: dict[Role, Usage] = {}
    duration_s = 0.0
    for role, (jobs, calls, input_tokens, answer_tokens) in shapes.items():
        choice = config.models[role]
        output = usual_output(answer_tokens, choice)
        usage[role] = Usage(input_tokens=input_tokens, output_tokens=output)
        job_s = calls * latency_s(choice.model, output // (jobs * calls))
        duration_s += job_s * math.ceil(jobs / config.parallel)
    return Estimate(config, usage, duration_s)
