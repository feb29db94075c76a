"""Dated prices: genai-prices' table for Google's models, under the user's PRIX_JSON."""

import json
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime
from functools import cache
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from agentlab.config import first_problem
from agentlab.errors import UserError
from agentlab.resources import read_text
from agentlab.runs.events import Usage

_FORM = 'Write {"MODEL": {"input": 1.5, "output": 7.5, "cached": 0.15}}, in USD per million tokens.'


@dataclass(frozen=True)
class Price:
    """USD per million tokens, from the day `since`."""

    input: float
    output: float
    cached: float
    since: date = date.min
    long_prompt: "tuple[int, Price] | None" = None
    """Some models bill a whole call at another price once its input passes a threshold."""

    def for_input(self, tokens: int) -> "Price":
        return self.long_prompt[1] if self.long_prompt and tokens > self.long_prompt[0] else self

    def usd(self, call: Usage) -> float:
        price = self.for_input(call.input_tokens)
        return (
            (call.input_tokens - call.cached_tokens) * price.input
            + call.cached_tokens * price.cached
            + call.output_tokens * price.output
        ) / 1e6


class Prices:
    def __init__(self, overrides: Mapping[str, Sequence[Price]] | None = None) -> None:
        self.overrides = {_bare(model): history for model, history in (overrides or {}).items()}

    @classmethod
    def from_environment(cls) -> "Prices":
        setting = os.environ.get("PRIX_JSON", "").strip()
        return cls(_read_overrides(setting) if setting else None)

    def history(self, model: str) -> Sequence[Price]:
        """Oldest first. Published prices hold until the first of the user's own."""
        name = _bare(model)
        own = self.overrides.get(name)
        if not own:
            return _published(name)
        earlier = _published(name) if own[0].since > date.min else ()
        return [*(price for price in earlier if price.since < own[0].since), *own]

    def on(self, model: str, day: date) -> Price | None:
        return next((price for price in reversed(self.history(model)) if price.since <= day), None)

    def overrides_unused_by(self, models: Iterable[str]) -> list[str]:
        return sorted(self.overrides.keys() - set(map(_bare, models)))

    def usd(self, calls: Iterable[tuple[str, Usage]], day: date) -> float | None:
        """The cost of (model, usage) calls. One unknown price makes it unknown, never zero."""
        known: dict[str, Price | None] = {}
        total = 0.0
        for model, usage in calls:
            price = known.get(model) or known.setdefault(model, self.on(model, day))
            if price is None:
                return None
            total += price.usd(usage)
        return round(total, 10)


def today() -> date:
    """Google's prices change at midnight UTC."""
    return datetime.now(UTC).date()


def _bare(model: str) -> str:
    return model.strip().lower().removeprefix("models/")


@cache
def _published(name: str) -> tuple[Price, ...]:
    from genai_prices.data_snapshot import get_snapshot
    from genai_prices.types import ModelPrice

    google = next(provider for provider in get_snapshot().providers if provider.id == "google")
    found = next((model for model in google.models if model.is_match(name)), None)
    if found is None or not name.startswith("gemini"):
        return ()
    # The table matches by prefix, and would price an invented "…-flash-lite" as "…-flash".
    version = r"(-(preview|exp|latest|\d+))*$"
    if re.sub(version, "", name) != re.sub(version, "", found.id) and not name.endswith("-latest"):
        return ()
    if isinstance(found.prices, ModelPrice):
        dated = [(date.min, found.prices)]
    else:
        dated = [(getattr(p.constraint, "start_date", date.min), p.prices) for p in found.prices]
    return tuple(
        _convert(since, (p.input_mtok, p.output_mtok, p.cache_read_mtok or p.input_mtok))
        for since, p in dated
        if p.input_mtok and p.output_mtok
    )


def _convert(since: date, rates: tuple[Any, Any, Any]) -> Price:
    def build(values: Iterable[Any], long_prompt: tuple[int, Price] | None = None) -> Price:
        input_rate, output_rate, cached_rate = map(float, values)
        return Price(input_rate, output_rate, cached_rate, since, long_prompt)

    tiers = [rate.tiers[-1] if hasattr(rate, "tiers") else None for rate in rates]
    base = [getattr(rate, "base", rate) for rate in rates]
    if tiers[0] is None:
        return build(base)
    long_rates = (tier.price if tier else rate for tier, rate in zip(tiers, base, strict=True))
    return build(base, (tiers[0].start, build(long_rates)))


_Rate = Annotated[float, Field(ge=0, le=1_000_000, allow_inf_nan=False)]


class _Override(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    input: _Rate
    output: _Rate
    cached: _Rate | None = None
    since: date = Field(date.min, alias="from")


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
    return [
        Price(e.input, e.output, e.input if e.cached is None else e.cached, e.since)
        for e in sorted(parsed, key=lambda entry: entry.since)
    ]
