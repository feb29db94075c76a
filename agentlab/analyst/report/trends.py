"""What changed over time. Only like periods are compared."""

from collections.abc import Iterator, Mapping
from decimal import Decimal

from agentlab.analyst.report.facts import MEMBERS_SHOWN, NOTHING, Change, Comparison, Facts
from agentlab.analyst.report.overview import share_clause, totals_table
from agentlab.analyst.report.periods import AnyPeriod, Period, month_label, years_of
from agentlab.analyst.report.wording import Wording, table
from agentlab.analyst.sales import Totals
from agentlab.figures.escaping import escape
from agentlab.figures.formatting import format_day

_YEARS_PER_TABLE = 4
_EMPTY_MONTHS_NAMED = 6


def findings(facts: Facts, words: Wording) -> Iterator[str]:
    if not (facts.months or facts.comparisons):
        yield words("trend_undated")
        return
    for comparison in facts.comparisons:
        yield _overall(comparison, words)
        yield from _movers(comparison, words)
        if comparison is facts.comparisons[0]:
            yield from _price_and_volume(facts, words)
    yield from _highs_and_lows(facts, words)
    yield from _latest_year(facts, words)
    yield from _seasons(facts, words)


def limits(facts: Facts, words: Wording) -> Iterator[str]:
    """What the dates cannot support. These stay in the report whoever writes it."""
    if len(facts.days) == 1:
        yield words("limit_single_day")
    elif facts.months:
        if facts.seasons is None:
            yield words("limit_short" if facts.comparisons else "limit_no_year_before")
        if partial := sorted(facts.partial_months):
            yield words("limit_partial_months", months=words.enumeration(map(words.month, partial)))
    elif facts.comparisons:
        yield words("limit_no_months")
    if empty := facts.empty_months:
        named = words.enumeration(map(words.month, empty[:_EMPTY_MONTHS_NAMED]))
        many = len(empty) > _EMPTY_MONTHS_NAMED
        yield words("limit_many_empty_months" if many else "limit_empty_months", months=named)


def tables(facts: Facts, words: Wording) -> Iterator[str]:
    for comparison in facts.comparisons:
        for column in list(comparison.by)[:2]:
            heading = words("change_by_column", column=column)
            yield f"### {heading}\n\n{_change_table(comparison, column, words)}"
    if len(facts.months) > 1 or facts.undated:
        yield "\n\n".join([f"### {words('chart_months')}", *_month_tables(facts, words)])


def change_values(change: Change, period: AnyPeriod, words: Wording) -> dict[str, str]:
    """The blanks that every phrase about a change may use."""
    rate = change.rate
    return words.periods(period) | {
        "before": words.money(change.before.amount),
        "after": words.money(change.after.amount),
        "difference": words.money(abs(change.amount)),
        "rate": "" if rate is None else f" ({words.percent(rate, signed=True)})",
    }


def peak(cells: Mapping[str, Totals]) -> str:
    return max(cells, key=lambda when: cells[when].amount)


def _overall(comparison: Comparison, words: Wording) -> str:
    change = comparison.overall
    phrase = "trend_up" if change.amount > 0 else "trend_down" if change.amount else "trend_flat"
    return words(phrase, **change_values(change, comparison.period, words))


def _movers(comparison: Comparison, words: Wording) -> Iterator[str]:
    for column, changes in list(comparison.by.items())[:2]:
        named = [(label, change) for label, change in changes.items() if label is not None]
        gains = [("trend_gain", *item) for item in named[:1] if item[1].amount > 0]
        losses = [("trend_loss", *item) for item in named[-1:] if item[1].amount < 0]
        for phrase, member, change in gains + losses:
            values = change_values(change, comparison.period, words)
            yield words(phrase, column=column, member=member, **values)


def _price_and_volume(facts: Facts, words: Wording) -> Iterator[str]:
    split = facts.price_and_volume
    if split is None or not (split.price or split.volume):
        return
    volume, price, pure_price = (
        words.money(effect, signed=True) for effect in (split.volume, split.price, split.pure_price)
    )
    periods = words.periods(facts.comparisons[0].period)
    sentences = [words("trend_price_volume", volume=volume, price=price, **periods)]
    if split.column and pure_price != price:
        sentences.append(
            words("trend_pure_price", column=split.column, price=pure_price, **periods)
        )
    yield " ".join(sentences)


def _highs_and_lows(facts: Facts, words: Wording) -> Iterator[str]:
    whole = facts.whole_months
    if len({cell.amount for cell in whole.values()}) > 1:
        high, low = peak(whole), min(whole, key=lambda month: whole[month].amount)
        for phrase, month in (("trend_high", high), ("trend_low", low)):
            amount = whole[month].amount
            tied = sum(cell.amount == amount for cell in whole.values()) > 1
            among = "_whole" if tied or facts.partial_months or facts.empty_months else ""
            share = share_clause(amount, facts, words) if len(years_of(facts.months)) == 1 else ""
            yield words(
                phrase + among, month=words.month(month), amount=words.money(amount), share=share
            )
    elif len(whole) > 1:
        yield words("trend_level")
    elif len(facts.days) > 1:
        day = peak(facts.days)
        amount = facts.days[day].amount
        yield words("trend_high_day", day=format_day(day, words.lang), amount=words.money(amount))


def _latest_year(facts: Facts, words: Wording) -> Iterator[str]:
    for year in facts.whole_years[-1:]:
        amounts = {month: facts.months[month].amount for month in Period(year).months}
        total = sum(amounts.values(), Decimal(0))
        yield words("trend_average", year=str(year), amount=words.money(total / 12))
        ranked = sorted(amounts, key=amounts.__getitem__)
        if amounts[ranked[0]] <= 0 or amounts[ranked[-1]] < amounts[ranked[0]] * Decimal("1.2"):
            return
        for phrase, pair in (("trend_busy", ranked[-2:]), ("trend_quiet", ranked[:2])):
            first, second = sorted(pair)
            share = words.percent((amounts[first] + amounts[second]) / total)
            months = words.enumeration([words.month_name(first), words.month(second)])
            yield words(phrase, months=months, share=share, year=str(year))


def _seasons(facts: Facts, words: Wording) -> Iterator[str]:
    if (seasons := facts.seasons) is None:
        return
    for phrase, months in (("trend_season_high", seasons.high), ("trend_season_low", seasons.low)):
        if months:
            in_order = sorted(months, key=lambda month: month[5:])
            yield words(phrase, months=words.enumeration(map(words.month_name, in_order)))
    if not (seasons.high or seasons.low):
        yield words("trend_no_season")


def _change_table(comparison: Comparison, column: str, words: Wording) -> str:
    changes = comparison.by[column]
    named = [label for label in changes if label is not None]
    shown = set(sorted(named, key=lambda label: -abs(changes[label].amount))[:MEMBERS_SHOWN])
    lines = [(escape(label), changes[label]) for label in named if label in shown]
    if rest := [changes[label] for label in named if label not in shown]:
        before, after = (
            sum((c.before for c in rest), NOTHING),
            sum((c.after for c in rest), NOTHING),
        )
        lines.append((words("others"), Change(before, after)))
    if None in changes:
        lines.append((words("unlabelled"), changes[None]))
    lines.append((f"**{words('total')}**", comparison.overall))
    periods = [escape(words.period(p)) for p in (comparison.period.year_before, comparison.period)]
    rows = [
        [
            label,
            words.money(change.before.amount),
            words.money(change.after.amount),
            words.money(change.amount, signed=True),
            "" if change.rate is None else words.percent(change.rate, signed=True),
        ]
        for label, change in lines
    ]
    return table([words.column_title(column), *periods, words("difference"), words("rate")], rows)


def _month_tables(facts: Facts, words: Wording) -> Iterator[str]:
    """One year as a list; several side by side, so that a month faces the same month."""
    years = years_of(facts.months)
    if len(years) == 1 or len(facts.months) <= 12:
        lines = [(words.month(month), cell) for month, cell in facts.months.items()]
        lines += [(words("undated"), facts.undated)] if facts.undated else []
        yield totals_table(words("month"), lines, facts, words)
        return
    for start in range(0, len(years), _YEARS_PER_TABLE):
        shown = years[start : start + _YEARS_PER_TABLE]
        rows = []
        for number in range(1, 13):
            months = [month_label(year, number) for year in shown]
            cells = [
                words.money(facts.months[m].amount) if m in facts.months else "" for m in months
            ]
            rows += [[words.month_name(months[0]), *cells]] if any(cells) else []
        yield table([words("month"), *map(str, shown)], rows)
    if facts.undated:
        yield words("undated_amount", amount=words.money(facts.undated.amount))
