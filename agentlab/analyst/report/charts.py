"""The charts that suit the data, as labelled bars. `render.charts` draws them."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from typing import Literal

from agentlab.analyst.report.facts import NOTHING, Breakdown, Comparison, Facts
from agentlab.analyst.report.periods import months_between
from agentlab.analyst.report.wording import Wording
from agentlab.config import Language
from agentlab.figures.formatting import format_month

_MOST_COLUMNS = 120
_MOST_MONTHS_BY_DAY = 2
_MOST_CHANGES = 12


@dataclass(frozen=True)
class Bar:
    label: str
    value: Decimal
    written: str
    muted: bool = False
    group: str = ""
    """The year of a month, or the month of a day."""


@dataclass(frozen=True)
class Chart:
    file: str
    kind: Literal["timeline", "ranking"]
    title: str
    note: str
    bars: tuple[Bar, ...]
    lang: Language


def charts_of(facts: Facts, words: Wording) -> list[Chart]:
    """Always at least one: a file with neither dates nor labels gets its total."""
    charts = list(_timeline(facts, words))
    charts += [
        _ranking(breakdown, number, facts, words)
        for number, breakdown in enumerate(facts.breakdowns[:2], start=1)
        if number == 1 or len(breakdown.top) > 1
    ]
    if facts.comparisons and facts.comparisons[0].by:
        charts.append(_changes(facts.comparisons[0], words))
    bar = Bar(words.plain("total"), facts.total.amount, words.money(facts.total.amount))
    title = words.plain("chart_total")
    return charts or [Chart("graphique_total.png", "ranking", title, "", (bar,), words.lang)]


def _timeline(facts: Facts, words: Wording) -> Iterator[Chart]:
    def bar(when: str, label: str, group: str) -> Bar:
        amount = (facts.months.get(when) or facts.days.get(when, NOTHING)).amount
        return Bar(label, amount, words.money(amount), when in facts.partial_months, group)

    if not facts.months:
        return
    months = months_between(min(facts.months), max(facts.months))
    if len(months) <= _MOST_MONTHS_BY_DAY and len(facts.days) > len(months):
        first, last = date.fromisoformat(min(facts.days)), date.fromisoformat(max(facts.days))
        days = [first + timedelta(days=n) for n in range((last - first).days + 1)]
        title = words.plain("chart_days")
        bars = [bar(str(day), str(day.day), words.month(str(day)[:7])) for day in days]
    elif len(months) > 1:
        shown = months if len(months) <= _MOST_COLUMNS else list(facts.months)[-_MOST_COLUMNS:]
        title = words.plain("chart_months")
        bars = [bar(m, format_month(m, words.lang, short=True).split()[0], m[:4]) for m in shown]
    else:
        return
    partial = words.plain("chart_partial") if any(bar.muted for bar in bars) else None
    note = " · ".join(filter(None, [facts.reading.currency, partial]))
    yield Chart("graphique_evolution.png", "timeline", title, note, tuple(bars), words.lang)


def _ranking(breakdown: Breakdown, number: int, facts: Facts, words: Wording) -> Chart:
    def bar(label: str, amount: Decimal, *, muted: bool = False) -> Bar:
        share = facts.share(amount)
        beside = "" if share is None else f"  ({words.percent(share)})"
        return Bar(label, amount, words.money(amount) + beside, muted)

    bars = [bar(label, cell.amount) for label, cell in breakdown.top.items()]
    if breakdown.unlabelled:
        bars.append(bar(words.plain("unlabelled"), breakdown.unlabelled.amount, muted=True))
    # As a bar, the rest of a long list would flatten all the others.
    others = breakdown.others
    note = words.plain("chart_others", amount=words.money(others.amount)) if others else ""
    title = words.plain("by_column", column=breakdown.column)
    return Chart(
        f"graphique_repartition_{number}.png", "ranking", title, note, tuple(bars), words.lang
    )


def _changes(comparison: Comparison, words: Wording) -> Chart:
    column, changes = next(iter(comparison.by.items()))
    largest = sorted(changes, key=lambda label: -abs(changes[label].amount))[:_MOST_CHANGES]
    bars = [
        Bar(label or words.plain("unlabelled"), c.amount, words.money(c.amount, signed=True))
        for label, c in changes.items()
        if label in largest
    ]
    title = words.plain("change_by_column", column=column)
    note = words.plain("against", **words.periods(comparison.period))
    return Chart("graphique_ecarts.png", "ranking", title, note, tuple(bars), words.lang)
