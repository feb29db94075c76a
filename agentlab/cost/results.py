"""What `agentlab cost` answers: the document of `--json`."""

import datetime

from agentlab.runs.events import Record

Usd = float | None
"""None is unknown: a model has no price."""


class Share(Record):
    """What one role or one model uses and costs. Calls and tokens are means per dossier."""

    models: list[str]
    calls: float
    input_tokens: float
    cached_tokens: float
    output_tokens: float
    thinking_tokens: float
    per_dossier_usd: Usd
    total_usd: Usd


class Rates(Record):
    """USD per million tokens."""

    input: float
    cached: float
    output: float


class PriceChange(Record):
    """The totals are those of the day before and of the day itself."""

    date: datetime.date
    models: list[str]
    total_before_usd: Usd
    total_after_usd: Usd


class Month(Record):
    month: str
    total_usd: Usd
    cumulative_usd: Usd


class ConfigCost(Record):
    name: str
    lower_bound: bool
    runs_usd: list[Usd]
    per_dossier_usd: Usd
    total_usd: Usd


class Projection(Record):
    """The judge is left out of every figure but `judge_usd`."""

    runs: int
    dossiers: int
    """`runs`, under its first name."""
    unit: str
    """`dossier` or `run`."""
    date: datetime.date
    basis: str
    simulated: bool
    lower_bound: bool
    """The runs were unfinished or partial, so a whole dossier costs more."""
    per_run_usd: Usd
    per_dossier_usd: Usd
    total_usd: Usd
    runs_usd: list[Usd]
    range_usd: tuple[float, float] | None
    """The total, were every dossier like the cheapest run, or like the dearest."""
    unconfirmed_usd: Usd
    """The most that calls with no reply add to the total."""
    judge_usd: Usd
    by_model: dict[str, Share]
    by_role: dict[str, Share]
    prices: dict[str, Rates | None]
    tier: str | None
    """The tier asked for. None leaves each call in the tier that its reply reported."""
    price_table: str
    price_table_checked_on: datetime.date | None
    replaced: dict[str, str]
    as_recorded_usd: Usd
    """The total on the models, and in the tiers, that really ran."""
    price_changes: list[PriceChange]
    months: list[Month]
    config: str
    configs: list[ConfigCost]
    notes: list[str]
