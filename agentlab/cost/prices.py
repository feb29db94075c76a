"""Dated prices: the published table, under the user's PRIX_JSON."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from agentlab.config import first_problem
from agentlab.cost.rates import Price
from agentlab.cost.table import published
from agentlab.errors import UserError
from agentlab.resources import read_text
from agentlab.runs.events import Tariff, Usage

_FORM = 'Write {"MODEL": {"input": 1.5, "output": 7.5, "cached": 0.15}}, in USD per million tokens.'


class Prices:
    """A bare name stands for a model at an address that the table does not know."""

    def __init__(self, overrides: Mapping[str, Sequence[Price]] | None = None) -> None:
        self.overrides = {_bare(model): history for model, history in (overrides or {}).items()}

    @classmethod
    def from_environment(cls) -> "Prices":
        setting = os.environ.get("PRIX_JSON", "").strip()
        return cls(_read_overrides(setting) if setting else None)

    def history(self, model: Tariff | str) -> Sequence[Price]:
        """Oldest first. Published prices hold until the first of the user's own, in any tier."""
        name, vendor, tier = Tariff(model) if isinstance(model, str) else model
        tariff = Tariff(_bare(name), vendor, tier)
        own = self.overrides.get(tariff.model)
        if not own:
            return published(tariff)
        earlier = published(tariff) if own[0].since > date.min else ()
        return [*(price for price in earlier if price.since < own[0].since), *own]

    def on(self, model: Tariff | str, when: date) -> Price | None:
        """Where a price follows the clock, a day alone gives that of the peak hours."""
        day = when.date() if isinstance(when, datetime) else when
        for price in reversed(self.history(model)):
            if price.since <= day:
                return price.at(when.time()) if isinstance(when, datetime) else price
        return None

    def is_overridden(self, model: str) -> bool:
        return _bare(model) in self.overrides

    def overrides_unused_by(self, models: Iterable[str]) -> list[str]:
        return sorted(self.overrides.keys() - set(map(_bare, models)))

    def usd(self, calls: Iterable[tuple[Tariff | str, Usage]], when: date) -> float | None:
        """The cost of (model, usage) calls. One unknown price makes it unknown, never zero."""
        known: dict[Tariff | str, Price | None] = {}
        total = 0.0
        for model, usage in calls:
            if model not in known:
                known[model] = self.on(model, when)
            price = known[model]
            if price is None:
                return None
            total += price.usd(usage)
        return round(total, 10)


def today() -> date:
    """Prices change at midnight UTC."""
    return datetime.now(UTC).date()


def _bare(model: str) -> str:
    return model.strip().lower().removeprefix("models/")


_Rate = Annotated[float, Field(ge=0, le=1_000_000, allow_inf_nan=False)]


class _Override(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    input: _Rate
    output: _Rate
    cached: _Rate | None = None
    cache_write: _Rate | None = None
    since: date = Field(date.min, alias="from")

    def price(self) -> Price:
        cached = self.input if self.cached is None else self.cached
        if self.cache_write is None:
            return Price(self.input, self.output, cached, self.since)
        surcharge = ("cache_write_tokens", self.cache_write - self.input)
        return Price(self.input, self.output, cached, self.since, (surcharge,))


def _read_overrides(setting: str) -> dict[str, list[Price]]:
    is_text, path = setting.startswith(("{", "[")), os.path.expanduser(setting)  # noqa: PTH111
    if not is_text and not os.path.isfile(path):  # noqa: PTH113
        raise UserError(f"PRIX_JSON is neither JSON nor a file: {setting[:80]!r}.", hint=_FORM)
    text = setting if is_text else read_text(Path(path))
    try:
        document = json.loads(text, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise UserError(f"PRIX_JSON is not valid JSON: {error}.", hint=_FORM) from error
    if not isinstance(document, dict):
        raise UserError("PRIX_JSON must be an object with one key per model.", hint=_FORM)
    return {model: _history(model, entries) for model, entries in document.items()}


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    document: dict[str, Any] = {}
    for key, value in pairs:
        if _bare(key) in document:
            raise UserError(f"PRIX_JSON gives the key {key!r} twice.", hint="Keep one of them.")
        document[_bare(key)] = value
    return document


def _history(model: str, entries: object) -> list[Price]:
    try:
        parsed = [
            _Override.model_validate_json(json.dumps(entry))
            for entry in (entries if isinstance(entries, list) else [entries])
        ]
    except ValidationError as error:
        raise UserError(f"PRIX_JSON, {model!r}: {first_problem(error)}.", hint=_FORM) from error
    if not parsed or len({entry.since for entry in parsed}) < len(parsed):
        raise UserError(
            f"PRIX_JSON, {model!r}: the list needs at least one price, and one per 'from' date.",
            hint='Give each later price its own "from": "YYYY-MM-DD".',
        )
    return [entry.price() for entry in sorted(parsed, key=lambda entry: entry.since)]
