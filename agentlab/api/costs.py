"""What a number of runs would cost."""

import datetime
import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from agentlab.config import ROLES, Settings, load_settings
from agentlab.cost.basis import latest_basis, named_basis
from agentlab.cost.prices import Prices, today
from agentlab.cost.projection import WhatIf, project
from agentlab.cost.results import Projection
from agentlab.cost.table import is_vendor, maker_of, vendor_at
from agentlab.errors import UserError
from agentlab.model.choice import DEFAULTS
from agentlab.runs.events import PROGRAM_COMMAND, Tariff

TIERS = ("standard", "batch", "flex", "priority")
MOST_RUNS = 10**12
MOST_MONTHS = 120


def project_cost(
    dossiers: int | None = None,
    *,
    runs: int | None = None,
    date: datetime.date | str | None = None,
    source: Path | str | None = None,
    config: str | None = None,
    models: Mapping[str, str] | None = None,
    tier: str | None = None,
    months: int = 6,
    settings: Settings | None = None,
) -> Projection:
    """Recorded tokens at the prices of `date`, today by default.

    `source` is a run, a bench or a folder of them; by default, the latest real runs in the output
    folder, or else the reference token profile. Among several configurations, `config` names the
    one to project. `models` prices the tokens of some roles on other models, and `tier` in another
    tier. `runs` is `dossiers` under a general name, and also looks at recorded programs.
    """
    count = dossiers if runs is None else runs
    if count is None or (runs is not None and dossiers is not None):
        raise UserError("Say once how many runs to price.", hint="Pass --runs N, or --dossiers N.")
    _check_between("--dossiers" if runs is None else "--runs", count, MOST_RUNS)
    commands = ["dossier"] if runs is None else ["dossier", PROGRAM_COMMAND]
    _check_between("--months", months, MOST_MONTHS)
    day = _day(date)
    settings = settings or load_settings()
    prices = Prices.from_environment()
    replacements = {role: _tariff_of(name, prices) for role, name in (models or {}).items()}
    what_if = WhatIf(replacements, _tier(tier))
    if source is None:
        basis = latest_basis(settings.output_root, commands)
    else:
        basis = named_basis(Path(source), commands)
    return project(
        basis,
        basis.choose(config, _variables(settings)),
        prices,
        count=count,
        day=day,
        months=months,
        what_if=what_if,
    )


def read_models(assignments: Iterable[str]) -> dict[str, str]:
    """Read `ROLE=NAME` flags. A program's agents are roles too, so any name is taken."""
    models: dict[str, str] = {}
    for assignment in assignments:
        role, _, name = (part.strip() for part in assignment.partition("="))
        if not role or not name or "," in name:
            raise UserError(
                f"--model {assignment!r} is not one ROLE=VALUE.",
                hint="Name a role, a recorded agent or all; repeat --model for each.",
            )
        if role.lower() == "all":
            models.clear()
        models[role.lower() if role.lower() in (*ROLES, "all") else role] = name
    return models


def _tier(name: str | None) -> str | None:
    tier = None if name is None else name.strip().lower()
    if tier not in (*TIERS, None):
        raise UserError(
            f"There is no tier {name!r}.", hint=f"Pass --tier one of: {', '.join(TIERS)}."
        )
    return tier


def _check_between(flag: str, value: int, most: int) -> None:
    if not 1 <= value <= most:
        raise UserError(
            f"{flag} {value} is out of range.", hint=f"Pass a whole number from 1 to {most:,}."
        )


def _day(date: datetime.date | str | None) -> datetime.date:
    if isinstance(date, datetime.datetime):
        return date.date()
    if not isinstance(date, str):
        return date or today()
    try:
        return datetime.datetime.strptime(date.strip(), "%Y-%m-%d").date()
    except ValueError as error:
        raise UserError(
            f"--date {date!r} is not a day of the calendar, written YYYY-MM-DD.",
            hint=f"Write it as in --date {today()}.",
        ) from error


def _variables(settings: Settings) -> dict[str, str]:
    """What `agentlab dossier` would run with. Unlike `run_config`, this needs no key."""
    names = ("impl", "parallel", "synthesis", "prefetch", "max_turns")
    variables = {name: str(getattr(settings, name)) for name in names}
    for role, (model, level) in DEFAULTS.items():
        variables[role] = settings.model.get(role, model).split(":", 1)[-1]
        variables[f"{role}-thinking"] = settings.thinking.get(role, level or "default")
    return variables


def _tariff_of(name: str, prices: Prices) -> Tariff:
    """NAME, at its maker's price; VENDOR:NAME; or `openai:NAME`, at OPENAI_BASE_URL's price."""
    provider, _, model = name.partition(":")
    if not model or prices.history(name):  # `qwen3:8b` in PRIX_JSON names no provider.
        return Tariff(name, maker_of(name))
    if provider == "openai":
        return Tariff(
            model, vendor_at(os.environ.get("OPENAI_BASE_URL") or "https://api.openai.com")
        )
    return Tariff(model, provider if is_vendor(provider) else None)
