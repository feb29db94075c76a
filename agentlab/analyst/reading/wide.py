"""Tables that have one column of amounts per month, quarter or year."""

import re
from collections import defaultdict
from dataclasses import dataclass

from agentlab.analyst.reading import vocabulary as v
from agentlab.analyst.reading.columns import Column, find_column
from agentlab.analyst.reading.notes import listed
from agentlab.analyst.reading.periods import period_in
from agentlab.analyst.reading.roles import Role, is_total, role_of
from agentlab.analyst.reading.words import words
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
    """`asked` may be one column, or the word that a set of period columns share."""
    if asked and find_column(columns, asked):
        return None
    sets = _period_sets(columns)
    if asked:
        chosen = [figure for figure in sets if figure and words(figure) == words(asked)]
    else:
        chosen = [f for f in sets if role_of(f) is Role.REVENUE] or [
            f for f in sets if not f or role_of(f) is Role.AMOUNT or f in v.MONEY or f in v.ACTUAL
        ]
        chosen = [f for f in chosen if f not in v.WITH_TAX and f not in v.GROSS] or chosen
    if len(chosen) > 1 or (sets and not chosen and not asked and not _has_own_amount(columns)):
        raise UserError(
            f"{columns[0].table.name} has periods as columns, and no set is clearly the revenue.",
            hint=f"Pass --measure with one of {listed(filter(None, chosen or sets))}.",
        )
    if not chosen:
        return None
    periods = sets[chosen[0]]
    totals = [c for c in columns if c.holds_numbers and is_total(c.name)]
    totals = [c for c in totals if not chosen[0] or set(words(chosen[0])) <= set(words(c.name))]
    return Wide(periods, totals[0] if len(totals) == 1 else None)


def _period_sets(columns: list[Column]) -> dict[str, dict[str, Column]]:
    """By the rest of their headers. Quarters or years beside months are their subtotals."""
    sets: dict[str, dict[int, dict[str, Column]]] = defaultdict(lambda: defaultdict(dict))
    for column in columns:
        first_name = re.sub(r" \([0-9]+\)$", "", column.name)
        if first_name != column.name and period_in(first_name) and find_column(columns, first_name):
            raise UserError(
                f"{column.table.name} has two columns for the period {first_name!r}.",
                hint="Write the year in each period's header, as in 2025-01.",
            )
        if (period := period_in(column.name)) and (column.holds_numbers or not column.values):
            coarseness = (
                2 if len(period.label) == 4 and period.label.isdigit() else "Q" in period.label
            )
            sets[period.figure][coarseness][period.label] = column
    finest = {figure: grains[min(grains)] for figure, grains in sets.items()}
    return {figure: periods for figure, periods in finest.items() if len(periods) > 1}


def _has_own_amount(columns: list[Column]) -> bool:
    roles = (Role.REVENUE, Role.AMOUNT, Role.PRICE)
    return any(c.holds_numbers and c.role in roles and not period_in(c.name) for c in columns)
