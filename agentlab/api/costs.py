"""What a number of dossiers would cost."""

import datetime
from collections.abc import Mapping
from pathlib import Path

from agentlab.config import Role, Settings, load_settings
from agentlab.cost.basis import latest_basis, named_basis
from agentlab.cost.prices import Prices, today
from agentlab.cost.projection import project
from agentlab.cost.results import Projection
from agentlab.errors import UserError
from agentlab.model.choice import DEFAULTS

MOST_DOSSIERS = 10**12
MOST_MONTHS = 120


def project_cost(
    dossiers: int,
    *,
    date: datetime.date | str | None = None,
    source: Path | str | None = None,
    config: str | None = None,
    models: Mapping[Role, str] | None = None,
    months: int = 6,
    settings: Settings | None = None,
) -> Projection:
    """Recorded tokens at the prices of `date`, today by default.

    `source` is a run, a bench or a folder of them; by default, the latest real runs in the output
    folder, or else the reference token profile. Among several configurations, `config` names the
    one to project. `models` prices the tokens of some roles on other models.
    """
    _check_between("--dossiers", dossiers, MOST_DOSSIERS)
    _check_between("--months", months, MOST_MONTHS)
    day = _day(date)
    settings = settings or load_settings()
    prices = Prices.from_environment()
    basis = latest_basis(settings.output_root) if source is None else named_basis(Path(source))
    return project(
        basis,
        basis.choose(config, _variables(settings)),
        prices,
        dossiers=dossiers,
        day=day,
        months=months,
        models={str(role): _model_of(name, prices) for role, name in (models or {}).items()},
    )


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


def _model_of(name: str, prices: Prices) -> str:
    """NAME or PROVIDER:NAME. A name with a price is kept whole: `qwen3:8b` names no provider."""
    return name if prices.history(name) else name.split(":", 1)[-1]
