"""From the groups of one pass to `Sales`."""

from calendar import monthrange
from dataclasses import replace

from agentlab.analyst.reading.assembly.account import account_for
from agentlab.analyst.reading.assembly.cuboids import Cells
from agentlab.analyst.reading.assembly.date_order import read_dates
from agentlab.analyst.reading.assembly.labels import unify
from agentlab.analyst.reading.grouping.aggregate import Groups
from agentlab.analyst.reading.grouping.query import kept_rows, rows_sql
from agentlab.analyst.reading.parsing.dates import When
from agentlab.analyst.reading.planning.currency import (
    require_named_currency,
    require_one_basis,
    settle_currency,
)
from agentlab.analyst.reading.planning.plan import Plan
from agentlab.analyst.sales import Cuboid, Query, Ranking, Reading, Sales
from agentlab.errors import UserError


def assemble(plan: Plan, groups: Groups) -> Sales:
    table = plan.table
    if groups.largest is None:
        asked = plan.options.currency
        wanted = f"amount in {asked}" if asked else "readable amount"
        raise UserError(
            f"{table.name}: {plan.name!r} holds no {wanted}.",
            hint="Check --currency." if asked else "Pass --measure with another column.",
        )
    require_one_basis(plan.money)
    order, dates = _dates(plan)
    days = sorted({when.day for when in dates.values() if when.day})
    if any(when.day is None for when in dates.values()) or _stand_for_months(days):
        days = []
    rows = ((cell, when.month, when.day) for cell, when in dates.items())
    table.workspace.load("dates", dict.fromkeys(("dated", "month", "day"), "VARCHAR"), rows)
    time = ["month", "day"][: bool(dates) + bool(days)]

    part_of = {key: index for index, part in enumerate(groups.parts) for key in part}
    names = {f"label_{i}": label.name for i, label in enumerate(plan.labels)}
    dimensions = {k: unify(table.workspace, k, part_of[k], name) for k, name in names.items()}
    quantity = plan.measure.quantity
    cells = Cells(table.workspace, dimensions, quantities=quantity is not None)
    cuboids: list[Cuboid] = []
    rankings: dict[str, Ranking] = {}
    for index, part in enumerate(groups.parts):
        keys = [key for key in part if key != "dated"]
        cuboids += cells.cuboids(index, keys, time if "dated" in part else [])
        rankings |= cells.rankings(index, keys)

    reading = Reading(
        source=table.name,
        rows=_source_rows(plan, groups),
        measure=plan.name,
        quantity=quantity.name if quantity else None,
        date_column=plan.timeline.name if plan.timeline and dates else None,
        first_day=days[0] if days else None,
        last_day=days[-1] if days else None,
        largest_row=groups.largest,
    )
    query = Query(rows_sql(plan, groups.left_out, checks=False), tuple(names.values()), order)
    filled = tuple(dimension for dimension in dimensions.values() if dimension.members)
    sales = Sales(reading, filled, tuple(cuboids), rankings, query)
    currencies = sales.top(plan.currency.name, 100)[0] if plan.currency else {}
    currency = settle_currency(plan.money, currencies, plan.options.currency)
    if not (currency or currencies or plan.options.currency):
        require_named_currency(plan.money[0], plan.columns)
    account_for(plan, groups, sales)
    notes, warnings = table.notes.written(currency), table.notes.warnings()
    reading = replace(reading, currency=currency, notes=notes, warnings=warnings)
    return replace(sales, reading=reading)


def _dates(plan: Plan) -> tuple[str, dict[str, When]]:
    if plan.timeline is None:
        return "dmy", {}
    asked = plan.options.date_order
    cells = plan.table.workspace.fetch("SELECT DISTINCT dated FROM cells WHERE dated NOT NULL")
    texts = [cell for (cell,) in cells]
    if plan.wide and not plan.timeline.columns:
        # A period with no sales still tells how the others are written.
        asked, _ = read_dates(plan.wide.periods, plan.timeline, plan.columns, asked)
    return read_dates(texts, plan.timeline, plan.columns, asked)


def _stand_for_months(days: list[str]) -> bool:
    """Dates that are all the 1st, or all the last, are months: none of them is partial."""
    numbers = [tuple(map(int, day.split("-"))) for day in days]
    firsts = all(day == 1 for _, _, day in numbers)
    lasts = all(day == monthrange(year, month)[1] for year, month, day in numbers)
    return len(days) > 1 and (firsts or lasts)


def _source_rows(plan: Plan, groups: Groups) -> int:
    if not plan.wide:
        return groups.count()
    [(rows,)] = plan.table.fetch(f"SELECT count(*) FROM {kept_rows(plan, groups.left_out)}")
    return int(rows)
