"""Recorded tokens, priced on a day and multiplied by a number of runs."""

import calendar
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cache
from math import fsum

from agentlab.config import ROLES
from agentlab.cost.basis import Basis, Group
from agentlab.cost.prices import Prices
from agentlab.cost.rates import Price
from agentlab.cost.results import ConfigCost, Month, PriceChange, Projection, Rates, Share, Usd
from agentlab.cost.samples import Tokens
from agentlab.cost.table import table_checked_on, table_version
from agentlab.errors import UserError
from agentlab.runs.events import STANDARD_TIER, Tariff, Usage

_Key = tuple[str, Tariff]
_ALL_ROLES = "all"
_SHARED_COUNTS = ("input_tokens", "cached_tokens", "output_tokens", "thinking_tokens")


@dataclass(frozen=True)
class WhatIf:
    """Prices the recorded tokens as if other models had used them, or in another tier."""

    models: Mapping[str, Tariff] = field(default_factory=dict)
    """By role, or for `all`."""
    tier: str | None = None

    def model_for(self, role: str) -> Tariff | None:
        return self.models.get(role) or self.models.get(_ALL_ROLES)

    def tariff(self, role: str, recorded: Tariff) -> Tariff:
        tariff = self.model_for(role) or recorded
        return tariff._replace(tier=self.tier) if self.tier else tariff


class _Bill:
    """The calls of some runs by role and model, priced once for each price that they meet."""

    def __init__(self, runs: Sequence[Tokens], prices: Prices, what_if: WhatIf) -> None:
        self._runs, self._prices = runs, prices
        recorded = dict.fromkeys(key for tokens in runs for key in tokens)
        self.model_of = {key: what_if.tariff(*key) for key in recorded}
        self.making = [key for key in recorded if key[0] != "judge"]
        self.judging = [key for key in recorded if key[0] == "judge"]
        self._priced = cache(self._price_each_run)

    def each_run(self, day: date, keys: Iterable[_Key] | None = None) -> list[Usd]:
        columns = [
            self._priced(key, self._prices.on(self.model_of[key], day))
            for key in (self.making if keys is None else keys)
        ]
        return [_sum(column[run] for column in columns) for run in range(len(self._runs))]

    def usd(self, day: date, count: float, keys: Iterable[_Key] | None = None) -> Usd:
        return _times(_sum(self.each_run(day, keys)), count / len(self._runs))

    def share(self, day: date, count: int, keys: Sequence[_Key]) -> Share:
        calls = [usage for tokens in self._runs for key in keys for usage in tokens.get(key, ())]
        tokens = Usage.total(calls)
        totals = {"calls": len(calls)} | {name: getattr(tokens, name) for name in _SHARED_COUNTS}
        return Share(
            models=list(dict.fromkeys(str(self.model_of[key]) for key in keys)),
            **{name: round(total / len(self._runs), 2) for name, total in totals.items()},
            per_dossier_usd=self.usd(day, 1, keys),
            total_usd=self.usd(day, count, keys),
        )

    def _price_each_run(self, key: _Key, price: Price | None) -> list[Usd]:
        if price is None:
            return [None if key in tokens else 0 for tokens in self._runs]
        return [fsum(map(price.usd, tokens.get(key, ()))) for tokens in self._runs]


def project(
    basis: Basis,
    group: Group,
    prices: Prices,
    *,
    count: int,
    day: date,
    months: int,
    what_if: WhatIf,
) -> Projection:
    runs = [sample.tokens for sample in group.samples]
    bill = _Bill(runs, prices, what_if)
    replaced = {role: new.model for role, _ in bill.model_of if (new := what_if.model_for(role))}
    strangers = what_if.models.keys() - {*replaced, *ROLES, _ALL_ROLES}
    if strangers or (what_if.models and not replaced):
        roles = ", ".join(dict.fromkeys(role for role, _ in bill.model_of)) or "none"
        raise UserError(
            f"No tokens were recorded for the {' or the '.join(strangers or what_if.models)}.",
            hint=f"Pass --model one of the roles that ran: {roles}.",
        )
    by_model: dict[str, list[_Key]] = {}
    by_role: dict[str, list[_Key]] = {}
    for key in bill.making:
        by_model.setdefault(str(bill.model_of[key]), []).append(key)
        by_role.setdefault(key[0], []).append(key)
    configs = [_config_cost(other, prices, what_if, day, count) for other in basis.groups]
    chosen = next(config for config in configs if config.name == group.name)
    tariffs = list(dict.fromkeys(bill.model_of[key] for key in bill.making))
    changes = list(_price_changes(bill, prices, tariffs, count))
    unanswered = _Bill([sample.unanswered for sample in group.samples], prices, what_if)
    return Projection(
        runs=count,
        unit=group.unit,
        per_run_usd=chosen.per_dossier_usd,
        dossiers=count,
        date=day,
        basis=basis.describe(group),
        simulated=group.samples[0].simulated,
        **chosen.model_dump(exclude={"name"}),
        range_usd=_range(chosen.runs_usd, count),
        unconfirmed_usd=unanswered.usd(day, count),
        judge_usd=bill.usd(day, count, bill.judging),
        by_model={model: bill.share(day, count, keys) for model, keys in by_model.items()},
        by_role={role: bill.share(day, count, keys) for role, keys in by_role.items()},
        prices={str(tariff): _rates(prices.on(tariff, day)) for tariff in tariffs},
        tier=what_if.tier,
        price_table=table_version(),
        price_table_checked_on=table_checked_on(),
        replaced=replaced,
        as_recorded_usd=_Bill(runs, prices, WhatIf()).usd(day, count),
        price_changes=changes,
        months=list(_months(bill, changes, day, months, count)),
        config=group.name,
        configs=configs,
        notes=[*basis.notes, *_idle_overrides(prices, bill), *_caveats(prices, tariffs, day)],
    )


def _config_cost(
    group: Group, prices: Prices, what_if: WhatIf, day: date, count: int
) -> ConfigCost:
    bill = _Bill([sample.tokens for sample in group.samples], prices, what_if)
    return ConfigCost(
        name=group.name,
        lower_bound=group.lower_bound,
        runs_usd=[_times(usd, 1) for usd in bill.each_run(day)],
        per_dossier_usd=bill.usd(day, 1),
        total_usd=bill.usd(day, count),
    )


def _price_changes(
    bill: _Bill, prices: Prices, models: Sequence[Tariff], count: int
) -> Iterator[PriceChange]:
    for day in sorted({price.since for m in models for price in prices.history(m)} - {date.min}):
        before, after = bill.usd(day - timedelta(days=1), count), bill.usd(day, count)
        changed = [str(m) for m in models if any(price.since == day for price in prices.history(m))]
        if before != after:
            yield PriceChange(
                date=day, models=changed, total_before_usd=before, total_after_usd=after
            )


def _months(
    bill: _Bill, changes: Sequence[PriceChange], start: date, months: int, count: int
) -> Iterator[Month]:
    """As many runs in each calendar month, spread evenly over its days."""
    total_from = cache(lambda day: bill.usd(day, count))
    cumulative: Usd = 0
    first = start.year * 12 + start.month - 1
    for index in range(first, min(first + months, (date.max.year + 1) * 12)):
        year, month = index // 12, index % 12 + 1
        length = calendar.monthrange(year, month)[1]
        days_since = Counter(
            max((c.date for c in changes if c.date <= date(year, month, day)), default=date.min)
            for day in range(1, length + 1)
        )
        total = _sum(_times(total_from(since), n / length) for since, n in days_since.items())
        cumulative = _sum([cumulative, total])
        yield Month(
            month=f"{year:04}-{month:02}",
            total_usd=_times(total, 1),
            cumulative_usd=_times(cumulative, 1),
        )


def _idle_overrides(prices: Prices, bill: _Bill) -> Iterator[str]:
    """A misspelt model in PRIX_JSON would otherwise go unnoticed."""
    if idle := prices.overrides_unused_by(tariff.model for tariff in bill.model_of.values()):
        yield f"PRIX_JSON prices {', '.join(idle)}, which these tokens did not use."


def _caveats(prices: Prices, tariffs: Sequence[Tariff], day: date) -> Iterator[str]:
    for tariff in tariffs:
        price = prices.on(tariff, day)
        if price and price.off_peak:
            yield f"{tariff} is priced at its peak hours; it costs less at others."
        if tariff.tier != STANDARD_TIER and prices.is_overridden(tariff.model):
            yield f"{tariff.model} is at its PRIX_JSON price, which no tier changes."


def _range(runs_usd: Sequence[Usd], count: int) -> tuple[float, float] | None:
    totals = [round(usd * count, 10) for usd in runs_usd if usd is not None]
    return (min(totals), max(totals)) if len(totals) == len(runs_usd) > 1 else None


def _rates(price: Price | None) -> Rates | None:
    return Rates(input=price.input, output=price.output, cached=price.cached) if price else None


def _sum(amounts: Iterable[Usd]) -> Usd:
    total = 0.0
    for amount in amounts:
        if amount is None:
            return None
        total += amount
    return total


def _times(usd: Usd, factor: float) -> Usd:
    return None if usd is None else round(usd * factor, 10)
