"""What a dossier should cost and take before it runs, from the number of facts that it seeks."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from agentlab.config import Role
from agentlab.cost.prices import Prices, today
from agentlab.dossier.schemas import Plan, Task
from agentlab.model.requests import usual_output
from agentlab.model.speeds import latency_s
from agentlab.runs.events import RunConfig, Usage

USUAL_TASKS = 5
USUAL_FINDINGS = 8
OPEN_FINDINGS = 24
"""The most to expect of a task that has no criteria."""
_PASSAGE_CHARS_PER_FINDING = 300


@dataclass(frozen=True)
class Estimate:
    """Rough: how much a model will find, and write about it, cannot be known before."""

    config: RunConfig
    usage: dict[Role, Usage]
    duration_s: float

    def usd(self, prices: Prices, *roles: Role) -> float | None:
        """The cost of these roles, or of all; None if a price is unknown."""
        wanted = [role for role in roles or self.usage if role in self.usage]
        return prices.usd([(self.config.models[r].tariff, self.usage[r]) for r in wanted], today())


def expected_findings(task: Task, plan: Plan, passage_chars: int | None = None) -> int:
    """One for each cell of the table; or else in proportion to what a first search returns."""
    if cells := len(plan.subjects) * len(task.criteria):
        return cells
    if passage_chars is None:
        return OPEN_FINDINGS
    return min(2 + passage_chars // _PASSAGE_CHARS_PER_FINDING, OPEN_FINDINGS)


def estimate(
    config: RunConfig,
    tasks: int = USUAL_TASKS,
    *,
    plan: Plan | None = None,
    passage_chars: Mapping[str, int] | None = None,
    judged: bool = False,
) -> Estimate:
    """`passage_chars` gives, by a task's question, the length of its best passages."""
    facts = USUAL_FINDINGS * tasks
    if plan:
        tasks, lengths = len(plan.tasks), passage_chars or {}
        facts = sum(expected_findings(t, plan, lengths.get(t.question)) for t in plan.tasks)
    turns = 1 if config.prefetch == "on" else 3
    pieces = 1 if config.synthesis == "single" else max(tasks + 1, min(config.parallel, 4))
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
