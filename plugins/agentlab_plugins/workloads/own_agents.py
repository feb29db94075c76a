"""What the dossier and the analyst have in common as workloads: settings, roles and models."""

from collections.abc import Mapping, Sequence

from agentlab.bench.samples import variables_of
from agentlab.bench.variables import refuse_own
from agentlab.bench.workload import Profile, Setup
from agentlab.config import Role, Settings
from agentlab.errors import UserError
from agentlab.model.choice import is_paid, run_config
from agentlab.runs.events import RunConfig

UNHURRIED: dict[str, object] = {
    "sim_speed": 1e9,
    "requests_per_minute": None,
    "tokens_per_minute": None,
}
"""The settings of a throwaway run, made so that no trial is charged with a first import."""
WARM_UP_MODEL = "simulator:gemini-3.5-flash-lite"


def config_of(setup: Setup, roles: Sequence[Role]) -> RunConfig:
    refuse_own(setup.variables)
    config = run_config(setup.settings, roles)
    asked = {choice.model for choice in config.models.values()}
    for model in setup.swaps.keys() - asked:
        raise UserError(
            f"--swap names {model}, which this agent never asks.",
            hint=f"Its models are {', '.join(sorted(asked))}.",
        )
    swapped = {
        role: f"{choice.provider}:{setup.swaps[choice.model]}"
        for role, choice in config.models.items()
        if choice.model in setup.swaps
    }
    return run_config(with_models(setup.settings, swapped), roles) if swapped else config


def profile_of(config: RunConfig, *, judges: bool) -> Profile:
    return Profile(
        config=config.model_dump(mode="json"),
        variables=variables_of(config),
        simulated=any(choice.provider == "simulator" for choice in config.models.values()),
        paid=is_paid(config),
        judges=judges,
    )


def with_models(settings: Settings, models: Mapping[Role, str]) -> Settings:
    return settings.model_copy(update={"model": {**settings.model, **models}})
