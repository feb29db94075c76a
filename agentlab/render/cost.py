"""A cost projection in the terminal."""

from collections.abc import Iterable, Iterator, Sequence

from rich.table import Table

from agentlab.cost.prices import today
from agentlab.cost.results import ConfigCost, PriceChange, Projection, Share, Usd
from agentlab.render.console import out, plain, print_json
from agentlab.render.measures import dollars, figures_table

MOST_VALUES = 10


def show_cost(projection: Projection, *, as_json: bool) -> None:
    if as_json:
        print_json(projection.model_dump(mode="json"))
        return
    _say(_headline(projection))
    for table in _tables(projection):
        if table.row_count:
            out.print()
            out.print(table)
    if notes := list(_notes(projection)):
        out.print()
        _say((note, "dim") for note in notes)


def _say(lines: Iterable[tuple[str, str]]) -> None:
    for text, style in lines:
        out.print(plain(text, style), soft_wrap=not out.is_terminal)


def _headline(p: Projection) -> Iterator[tuple[str, str]]:
    floor = "at least " * (p.lower_bound and p.total_usd is not None)
    each = "" if p.total_usd is None else f" ({floor}{dollars(p.per_dossier_usd)} each)"
    prices = f"{p.tier} prices" if p.tier else "prices"
    yield f"{_runs(p)} at the {prices} of {p.date}: {floor}{dollars(p.total_usd)}{each}", "bold"
    yield f"Basis: {p.basis}.", "yellow" if p.lower_bound else ""
    if p.simulated:
        yield "SIMULATED: these are the simulator's tokens; a real model's will differ.", "yellow"
    if unpriced := [model for model, rates in p.prices.items() if rates is None]:
        yield f"No price is known for {', '.join(unpriced)}; PRIX_JSON gives one.", "yellow"
    if p.tier and not p.replaced:
        yield f"Same tokens in the {p.tier} tier: {_effect(p.as_recorded_usd, p.total_usd)}.", ""
    if p.replaced:
        models = ", ".join(f"{role} on {model}" for role, model in p.replaced.items())
        effect = _effect(p.as_recorded_usd, p.total_usd)
        yield f"Same tokens, {models}: {effect}. Another model may use more or fewer.", ""
    if p.range_usd:
        low, high = map(dollars, p.range_usd)
        each = ""
        if 0 < len(p.runs_usd) <= MOST_VALUES:
            each = f" (each: {', '.join(map(dollars, p.runs_usd))})"
        yield f"Range across runs: {low} to {high}{each}.", ""
    if p.unconfirmed_usd != 0:
        yield f"Apart, the most that calls with no reply may add: {dollars(p.unconfirmed_usd)}.", ""
    if p.judge_usd != 0:
        yield f"Apart, scoring by the judge: {dollars(p.judge_usd)}.", ""


def _tables(p: Projection) -> Iterator[Table]:
    if len(p.configs) > 1:
        headers = ("Configuration", "Runs", "Each", "Lowest", "Highest", "Total")
        yield figures_table(headers, (_config_row(config, p.config) for config in p.configs))
    yield figures_table(
        ("Role", "Calls", "Input", "cached", "Output", "thinking", "Each", "Total"),
        ((role, *_usage(share), *_cost(share)) for role, share in p.by_role.items()),
    )
    yield figures_table(
        ("Model", "$/M input", "cached", "output", "Each", "Total"),
        (
            (
                model,
                *([f"{rate:g}" for _, rate in rates] if (rates := p.prices[model]) else ["?"] * 3),
                *_cost(share),
            )
            for model, share in p.by_model.items()
        ),
    )
    yield figures_table(
        ("Price change", f"Effect on {_runs(p)}"), map(_change_row, _nearest_changes(p))
    )
    yield figures_table(
        ("Month", f"{_runs(p)} a month", "Cumulative"),
        ((m.month, dollars(m.total_usd), dollars(m.cumulative_usd)) for m in p.months),
    )


def _notes(p: Projection) -> Iterator[str]:
    if len(p.configs) > 1:
        yield "* is the configuration projected; --config NAME chooses another."
    yield from p.notes
    yield _price_table(p)


def _price_table(p: Projection) -> str:
    checked_on = p.price_table_checked_on
    age = ""
    if checked_on:
        age = f", last checked on {checked_on}, {max((today() - checked_on).days, 0)} days ago"
    return (
        f"Prices come from {p.price_table}{age}; `pip install -U genai-prices` renews them. "
        "Later months use the prices known today."
    )


def _nearest_changes(p: Projection) -> Sequence[PriceChange]:
    """The last one up to the date, and all those to come."""
    past = sum(change.date <= p.date for change in p.price_changes)
    return p.price_changes[max(past - 1, 0) :]


def _change_row(change: PriceChange) -> tuple[str, str]:
    effect = _effect(change.total_before_usd, change.total_after_usd)
    return f"{change.date} {', '.join(change.models)}", effect


def _config_row(config: ConfigCost, chosen: str) -> tuple[str, ...]:
    known = [usd for usd in config.runs_usd if usd is not None]
    spread = [dollars(pick(known)) if len(known) > 1 else "" for pick in (min, max)]
    floor = ">" * (config.lower_bound and config.total_usd is not None)
    return (
        f"{'*' if config.name == chosen else ' '} {config.name}",
        str(len(config.runs_usd)),
        floor + dollars(config.per_dossier_usd),
        *spread,
        floor + dollars(config.total_usd),
    )


def _usage(share: Share) -> list[str]:
    tokens = (share.input_tokens, share.cached_tokens, share.output_tokens, share.thinking_tokens)
    return [f"{round(share.calls, 1):g}", *(f"{n:,.0f}" if n else "-" for n in tokens)]


def _cost(share: Share) -> tuple[str, str]:
    return dollars(share.per_dossier_usd), dollars(share.total_usd)


def _effect(before: Usd, after: Usd) -> str:
    percent = f" ({after / before - 1:+.0%})" if before and after is not None else ""
    return f"{dollars(before)} to {dollars(after)}{percent}"


def _runs(p: Projection) -> str:
    return f"{p.runs:,} {p.unit}s" if p.runs > 1 else f"1 {p.unit}"
