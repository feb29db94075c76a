"""Tables that have one column of amounts per month, quarter or year."""

import re
from collections import defaultdict
from dataclasses import dataclass

from agentlab.analyst.reading.notes import listed
from agentlab.analyst.reading.parsing import vocabulary as v
from agentlab.analyst.reading.parsing.periods import period_in, span_in
from agentlab.analyst.reading.parsing.roles import Role, is_total, role_of
from agentlab.analyst.reading.parsing.words import words
from agentlab.analyst.reading.planning.arithmetic import Formula, best_fit
from agentlab.analyst.reading.planning.columns import Column, find_column, having, numeric
from agentlab.errors import UserError


@dataclass(frozen=True)
class Wide:
    periods: dict[str, Column]
    """By `Period.label`."""
    total: Column | None
    """A column that adds up each row."""

    @property
    def name(self) -> str:
        first, *_, last = self.periods.values()
        return f"{first.name} … {last.name}"


def find_wide(columns: list[Column], asked: str | None) -> Wide | None:
    """`asked` may be one column, a `Wide.name`, or the word that a set of period columns share."""
    if asked and find_column(columns, asked):
        return None
    sets = {
        figure: Wide(periods, _total_column(figure, columns))
        for figure, periods in _period_sets(columns).items()
    }
    if asked:
        named = (w for f, w in sets.items() if words(asked) in (words(f), words(w.name)))
        return next(named, None)
    others = [c for c in numeric(columns) if not period_in(c.name)]
    amounts = having(others, Role.REVENUE, Role.AMOUNT)
    chosen = _revenue_sets(list(sets))
    if chosen == [""]:
        # Periods that say nothing of their figure may hold units, or answers Q1 and Q2.
        summed = Formula.sum_of(sets[""].periods.values())
        explained = sets[""].total or any(best_fit(amount, [summed]) for amount in amounts)
        if amounts and not explained:
            return None
        if having(others, Role.PRICE):
            chosen, amounts = [], []
    if len(chosen) == 1:
        return sets[chosen[0]]
    if chosen or (sets and not amounts):
        choices = listed(figure or sets[figure].name for figure in chosen or sets)
        raise UserError(
            f"{columns[0].table.name} has periods as columns, and no set is clearly the revenue.",
            hint=f"Pass --measure with one of {choices}.",
        )
    return None


def _revenue_sets(figures: list[str]) -> list[str]:
    chosen = [figure for figure in figures if role_of(figure) is Role.REVENUE] or [
        f for f in figures if not f or role_of(f) is Role.AMOUNT or f in v.MONEY or f in v.ACTUAL
    ]
    chosen = [figure for figure in chosen if not is_total(figure)] or chosen
    return [f for f in chosen if f not in v.WITH_TAX and f not in v.GROSS] or chosen


def _total_column(figure: str, columns: list[Column]) -> Column | None:
    totals = [c for c in numeric(columns) if is_total(c.name)]
    totals = [total for total in totals if set(words(figure)) <= set(words(total.name))]
    return totals[0] if len(totals) == 1 else None


def _period_sets(columns: list[Column]) -> dict[str, dict[str, Column]]:
    """By the rest of their headers. Quarters or years beside months are their subtotals."""
    sets: dict[str, dict[int, dict[str, Column]]] = defaultdict(lambda: defaultdict(dict))
    spans = all(span_in(column.name) for column in columns if period_in(column.name))
    read = span_in if spans else period_in
    for column in columns:
        first_name = re.sub(r" \([0-9]+\)$", "", column.name)
        if first_name != column.name and period_in(first_name) and find_column(columns, first_name):
            raise UserError(
                f"{column.table.name} has two columns for the period {first_name!r}.",
                hint="Write the year in each period's header, as in 2025-01.",
            )
        if (period := read(column.name)) and (column.holds_numbers or not column.values):
            sets[period.figure][period.months][period.label] = column
    finest = {figure: grains[min(grains)] for figure, grains in sets.items()}
    return {figure: periods for figure, periods in finest.items() if len(periods) > 1}
