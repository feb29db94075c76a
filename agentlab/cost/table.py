"""Published prices, from the table that ships in genai-prices. Nothing is downloaded."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, date, datetime, time
from functools import cache
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

from agentlab.cost.rates import OffPeak, Price
from agentlab.runs.events import STANDARD_TIER, Tariff

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo, ModelPrice, Provider

VERTEX = "vertex"
"""A vendor of its own in a journal, though the table lists it with the Gemini API."""
SELF_HOSTED = "self-hosted"
"""The vendor of a server that shows itself to be the user's own, whatever name it answers to."""

# Nobody can host these models: at any address, such as a company's gateway, their maker bills.
_CLOSED_MODELS = {
    "google": r"gemini-",
    "anthropic": r"claude-",
    "openai": r"gpt-(?!oss)|chatgpt-|o\d|text-embedding-(3|ada)-",
    "x-ai": r"grok-[3-9]",
    "deepseek": r"deepseek-(chat|reasoner)$",
    "mistral": r"[a-z]+tral-([a-z0-9]+-)?latest$",
}
_RELEASE_SUFFIX = re.compile(
    r"([-@](preview|exp|latest|\d{4}-\d\d-\d\d|\d\d-\d{4}|\d\d-\d\d|\d{3,}))*-?$"
)
# The field of `Usage`, its rate in the table, and the rate at which it was already counted.
_SURCHARGES = (
    ("cache_write_tokens", "cache_write_mtok", "input_mtok"),
    ("hour_cache_write_tokens", "cache_write_1h_mtok", "cache_write_mtok"),
    ("audio_input_tokens", "input_audio_mtok", "input_mtok"),
    ("cached_audio_tokens", "cache_audio_read_mtok", "cache_read_mtok"),
    ("audio_output_tokens", "output_audio_mtok", "output_mtok"),
    ("image_output_tokens", "output_image_mtok", "output_mtok"),
)


@cache
def vendor_at(url: str) -> str | None:
    """Who bills the calls sent to this address; None for a server that the table lacks."""
    if re.match(r"https://[\w.-]*aiplatform\.[\w.]*googleapis\.com([:/]|$)", url):
        return VERTEX
    for provider in _providers().values():
        if re.match(provider.api_pattern, url):
            return provider.id
    return None


def is_vendor(name: str) -> bool:
    return name in _providers()


def maker_of(model: str) -> str | None:
    """The vendor whose own service goes by such a name, open weights included."""
    for provider in _providers().values():
        if provider.model_match and provider.model_match.is_match(model.lower()):
            return provider.id
    return None


@cache
def published(tariff: Tariff) -> tuple[Price, ...]:
    """Oldest first. Empty where the table has no price for this very model, vendor and tier."""
    model = _find(tariff.model, tariff.vendor)
    if model is None:
        return ()
    variants = [
        variant
        for variant in model.price_variants or ()
        if list(variant.when.values()) == [tariff.tier]
    ]
    if tariff.tier != STANDARD_TIER and not variants:
        return ()
    dated = model.prices if isinstance(model.prices, list) else []
    days = {_start(entry) for entry in [*dated, *variants]} | {date.min}
    if variants:
        days = {day for day in days if day >= min(map(_start, variants))}
    context = {key: tariff.tier for variant in variants for key in variant.when}
    prices = (_price_on(model, day, context) for day in sorted(days))
    return tuple(price for price in prices if price)


@cache
def table_version() -> str:
    return f"genai-prices {version('genai-prices')}"


@cache
def table_checked_on() -> date | None:
    """The table bears no date: this is the last day on which its notes say a price was checked."""
    notes = " ".join(
        model.price_comments or "" for vendor in _providers().values() for model in vendor.models
    )
    days = re.findall(r"(?:verified|checked)(?: on)? (\d{4}-\d\d-\d\d)", notes, re.IGNORECASE)
    return date.fromisoformat(max(days)) if days else None


@cache
def _providers() -> dict[str, Provider]:
    from genai_prices.data_snapshot import get_snapshot

    return {provider.id: provider for provider in get_snapshot().providers}


def _find(name: str, vendor: str | None) -> ModelInfo | None:
    providers = _providers()
    if vendor is None:
        vendor = next((v for v, names in _CLOSED_MODELS.items() if re.match(names, name)), "")
    provider = providers.get("google" if vendor == VERTEX else vendor)
    model = provider.find_model(name, all_providers=list(providers.values())) if provider else None
    return model if model and _is_named(model, name) else None


def _is_named(model: ModelInfo, name: str) -> bool:
    """The table matches by prefix, and would price an invented "…-flash-lite" as "…-flash"."""
    stem = _RELEASE_SUFFIX.sub("", name)
    if stem == _RELEASE_SUFFIX.sub("", model.id.lower()):
        return True
    for kind, text in _clauses(model.match):
        if kind == "regex":
            if re.fullmatch(text, name):
                return True
        elif stem == _RELEASE_SUFFIX.sub("", text.lower()):
            return True
    return False


def _clauses(clause: object) -> Iterator[tuple[str, str]]:
    for kind, value in vars(clause).items():
        if isinstance(value, str):
            yield kind, value
        elif isinstance(value, list):
            for inner in value:
                yield from _clauses(inner)


def _start(entry: Any) -> date:
    return getattr(entry.constraint, "start_date", date.min)


def _price_on(model: ModelInfo, day: date, context: dict[str, str]) -> Price | None:
    def price_at(utc: time) -> Price | None:
        return _convert(model.get_prices(datetime.combine(day, utc, UTC), context), day)

    dated = model.prices if isinstance(model.prices, list) else []
    constraints: list[Any] = [entry.constraint for entry in dated]
    peaks = tuple(
        (hours.start_time.replace(tzinfo=None), hours.end_time.replace(tzinfo=None))
        for hours in constraints
        if hasattr(hours, "start_time")
    )
    if not peaks:
        return price_at(time.min)
    peak_start, peak_end = peaks[-1]
    peak, cheaper = price_at(peak_start), price_at(peak_end)
    if peak and cheaper and cheaper != peak:
        return replace(peak, off_peak=OffPeak(cheaper, peaks))
    return peak


def _convert(listed: ModelPrice, since: date, past_tokens: int = 0) -> Price | None:
    """The price of a call whose input is above `past_tokens`, and of those longer still."""
    rates: dict[str, float] = {}
    thresholds: list[int] = []
    for key, rate in vars(listed).items():
        tiers = getattr(rate, "tiers", ())
        thresholds += [tier.start for tier in tiers if tier.start > past_tokens]
        reached = [tier.price for tier in tiers if tier.start <= past_tokens]
        if rate is not None:
            rates[key] = float(reached[-1] if reached else getattr(rate, "base", rate))
    if "input_mtok" not in rates:
        return None
    rates.setdefault("output_mtok", 0)  # An embedding model writes nothing.
    rates.setdefault("cache_read_mtok", rates["input_mtok"])
    rates.setdefault("cache_write_mtok", rates["input_mtok"])
    surcharges = {
        count: rates[key] - rates[counted_at]
        for count, key, counted_at in _SURCHARGES
        if key in rates
    }
    surcharges["web_searches"] = rates.get("web_searches_kcount", 0) * 1000
    longer = _convert(listed, since, min(thresholds)) if thresholds else None
    return Price(
        input=rates["input_mtok"],
        output=rates["output_mtok"],
        cached=rates["cache_read_mtok"],
        since=since,
        surcharges=tuple((count, rate) for count, rate in surcharges.items() if rate),
        long_prompt=(min(thresholds), longer) if longer else None,
    )
