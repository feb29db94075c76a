"""The tokens of one run, from a journal or from a token profile."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, PositiveInt, ValidationError

from agentlab.config import Role, first_problem
from agentlab.cost.table import maker_of
from agentlab.errors import UserError
from agentlab.resources import read_text
from agentlab.runs.events import RunConfig, Status, Tariff, Usage
from agentlab.runs.run import Run

Tokens = dict[tuple[str, Tariff], list[Usage]]
"""By role and model. Calls stay apart, because a long prompt can change the price of a call."""


@dataclass(frozen=True)
class Sample:
    path: Path
    tokens: Tokens
    unanswered: Tokens = field(default_factory=dict)
    """The most that the calls whose reply never came can have used."""
    status: Status = "complete"
    simulated: bool = False
    command: str = "dossier"
    timestamp: float = 0
    variables: dict[str, str] = field(default_factory=dict)
    """What makes a configuration. Runs that differ here are never averaged."""
    corpus: str = ""
    bench: Path | None = None

    @classmethod
    def of(cls, run: Run, bench: Path | None) -> "Sample":
        tokens: Tokens = defaultdict(list)
        unanswered: Tokens = defaultdict(list)
        for call in run.calls:
            for tariff, usage in call.billed():
                tokens[call.role, tariff].append(usage)
        for sent in run.unanswered.values():
            unanswered[sent.role, sent.tariff].append(sent.at_most)
        started = run.started
        variables = dict(started.variables)
        if started.config:
            variables |= variables_of(started.config)
            variables["prompts"] = started.fingerprints.get("prompts", "")[:6]
        elif bench is None:
            # A program's arguments are not stored, and may have chosen its models.
            variables["models"] = "+".join(sorted({call.model for call in run.calls}))
        return cls(
            run.folder,
            dict(tokens),
            dict(unanswered),
            run.status,
            run.simulated,
            started.command,
            started.started_at.timestamp(),
            variables,
            started.fingerprints.get("corpus", ""),
            bench,
        )


def variables_of(config: RunConfig) -> dict[str, str]:
    variables = {name: str(value) for name, value in config if name != "models"}
    for role, choice in config.models.items():
        if role != "judge":
            variables |= {role: choice.model, f"{role}-thinking": choice.thinking or "default"}
    return variables


class _RoleTotals(BaseModel):
    model_config = ConfigDict(extra="forbid")

    model: str = Field(min_length=1)
    calls: int = Field(ge=1, le=10_000)
    input_tokens: PositiveInt
    output_tokens: PositiveInt

    def spread(self) -> list[Usage]:
        """Calls of even size that add up to the totals."""
        return [
            Usage(
                input_tokens=(self.input_tokens + call) // self.calls,
                output_tokens=(self.output_tokens + call) // self.calls,
            )
            for call in range(self.calls)
        ]


class Profile(BaseModel):
    """The totals of a dossier that has no journal."""

    description: str = ""
    note: str = ""
    roles: dict[Role, _RoleTotals] = Field(min_length=1)

    @classmethod
    def read(cls, path: Path) -> "Profile":
        try:
            return cls.model_validate_json(read_text(path))
        except ValidationError as error:
            raise UserError(
                f"{path} is not a token profile: {first_problem(error)}.",
                hint="Pass --from a run, a bench, or a file like samples/reference-tokens.json.",
            ) from error

    def sample(self, path: Path) -> Sample:
        tokens: Tokens = {
            (role, Tariff(totals.model, maker_of(totals.model))): totals.spread()
            for role, totals in self.roles.items()
        }
        return Sample(path, tokens)
