"""Reads a file of targets, by period and member, as any other table is read."""

import re
from collections import defaultdict
from contextlib import ExitStack
from decimal import Decimal
from pathlib import Path

from sqlglot import exp

from agentlab.data.dataset import Column, Dataset
from agentlab.data.execution.plan import UNREADABLE
from agentlab.data.opening import open_dataset
from agentlab.data.options import ReadOptions
from agentlab.data.query import ROWS, Key, Measure, Period, Query, TimeUnit, run_query
from agentlab.data.query.attainment import TargetLine, Targets
from agentlab.data.query.labels import labels_of, nearest_names
from agentlab.errors import UserError
from agentlab.figures.text import fold

_TARGET_HEADER = re.compile(r"target|goal|quota|budget|objecti|objetivo|obiettivo|ziel|\bmeta\b")
_HOW = "Give it a column of periods, one of amounts, and a column of the data, such as Region."


def read_targets(path: str | Path, dataset: Dataset) -> Targets:
    """Its members are matched to the data's, whatever their case. Raises `UserError`."""
    name = Path(path).name
    with ExitStack() as stack:
        table = stack.enter_context(open_dataset([str(path)]))
        amount = _amount_column(table, name)
        if amount != table.roles.get("revenue"):
            # Only the revenue's unreadable cells are told from blank ones.
            table = stack.enter_context(open_dataset([str(path)], ReadOptions(measure=amount.name)))
            amount = table.column(amount.name)
        _refuse_unreadable(table, amount, name)
        matches = _member_columns(table, amount, dataset, name)
        unit = _unit(table)
        keys: list[Key] = [*(own.name for own in matches), *([unit] if unit else [])]
        total, given = Measure("sum", amount.name), Measure("distinct", amount.name)
        rows = run_query(table, Query([total, given], keys)).rows
    spellings = [_spellings(dataset, column) for column in matches.values()]
    amounts: dict[tuple[Period | None, tuple[str | None, ...]], Decimal] = defaultdict(Decimal)
    unmatched: dict[str, None] = {}
    for row in rows:
        if not row.values[given]:
            continue
        if None in row.labels:
            raise UserError(f"{name}: a target has no period or no member.", hint=_HOW)
        labels = []
        for label, known in zip(row.labels, spellings, strict=False):
            labels.append(known.get(fold(label or ""), label))
            if fold(label or "") not in known:
                unmatched[label or ""] = None
        period = Period.parse(row.labels[-1] or "") if unit else None
        amounts[period, tuple(labels)] += row.values[total] or 0
    if not amounts:
        raise UserError(f"{name} holds no target.", hint=_HOW)
    lines = [TargetLine(period, labels, value) for (period, labels), value in amounts.items()]
    for index, known in enumerate(spellings):
        _refuse_misspellings({line.labels[index] or "" for line in lines}, known, name)
    columns = tuple(column.name for column in matches.values())
    return Targets(columns, unit, lines, tuple(unmatched))


def _amount_column(table: Dataset, name: str) -> Column:
    numbers = [column for column in table.columns if column.kind == "number"]
    named = [column for column in numbers if _TARGET_HEADER.search(fold(column.name))]
    as_revenue = [column for column in numbers if column == table.roles.get("revenue")]
    for candidates in (named, as_revenue, numbers):
        if len(candidates) == 1:
            return candidates[0]
    raise UserError(
        f"{name}: no single column holds the targets.",
        hint="Name that one column Target.",
    )


def _refuse_unreadable(table: Dataset, amount: Column, name: str) -> None:
    """A blank means no target. A cell such as `#DIV/0!` would drop its month without a word."""
    others = [column.sql for column in table.columns if column != amount]
    is_unreadable = exp.column(UNREADABLE, quoted=True).eq(1)
    select = exp.select(*others, "1").from_(table.all_rows).where(is_unreadable).limit(1)
    for *cells, _ in table.fetch(select):
        line = ", ".join(str(cell).removesuffix(" 00:00:00") for cell in cells if cell is not None)
        raise UserError(
            f"{name}: the target on this line is no number: {line}.",
            hint="Correct it, or leave it blank if there is no target.",
        )


def _unit(table: Dataset) -> TimeUnit | None:
    """Targets dated by a day, such as each month's last, are for that month."""
    if table.grain is None:
        return None
    if table.grain in ("month", "quarter", "year"):
        return TimeUnit(table.grain)
    days = [row.labels[0] for row in run_query(table, Query([ROWS], [TimeUnit.DAY])).rows]
    months = {day[:7] for day in days if day}
    if len(months) < len(days):
        raise UserError(
            "The targets have several dates in one month.",
            hint="Give them by month, by quarter or by year.",
        )
    return TimeUnit.MONTH


def _member_columns(
    table: Dataset, amount: Column, dataset: Dataset, name: str
) -> dict[Column, Column]:
    """Each column of the targets that is one of the data's: by its header, or by its labels."""
    headers = {fold(column.name): column for column in dataset.columns if column.kind != "date"}
    matches = {}
    for own in table.columns:
        if own == amount or own.kind == "date" or _is_part_of_the_date(own, table):
            continue
        if fold(own.name) in headers:
            matches[own] = headers[fold(own.name)]
        elif own.kind == "text":
            labels = {fold(label) for label in labels_of(table, own)}
            texts = (column for column in dataset.columns if column.kind == "text")
            shared = {each: len(labels & _spellings(dataset, each).keys()) for each in texts}
            best = max(shared, key=shared.__getitem__, default=None)
            if best and 2 * shared[best] >= len(labels) > 0:
                matches[own] = best
    unit = _unit(table)
    keys: list[Key] = [*(own.name for own in matches), *([unit] if unit else [])]
    busiest = run_query(table, Query([ROWS], keys, top=1)).value()
    if busiest and busiest > 1:
        others = ", ".join(own.name for own in table.columns if own not in (amount, *matches))
        raise UserError(
            f"{name} gives several targets to one period and member. "
            f"These columns match none of the data's: {others or 'none'}.",
            hint="Name its columns as the data does, and keep one line for each target.",
        )
    return matches


def _is_part_of_the_date(column: Column, table: Dataset) -> bool:
    date = table.recipe.date
    return date is not None and f'"{column.name}"' in date.value


def _spellings(dataset: Dataset, column: Column) -> dict[str, str]:
    if column.kind == "text":
        return {fold(label): label for label in labels_of(dataset, column)}
    labels = (row.labels[0] for row in run_query(dataset, Query([ROWS], [column.name])).rows)
    return {label: label for label in labels if label}


def _refuse_misspellings(members: set[str], known: dict[str, str], name: str) -> None:
    """A member with no sales is possible, but not beside a near twin that has no target."""
    without_target = [label for label in known.values() if label not in members]
    for member in sorted(members - set(known.values())):
        nearest = nearest_names(member, without_target)
        if nearest and not any(map(str.isdigit, member)):
            raise UserError(
                f"{name} has a target for {member!r}, which the data does not have.",
                hint=f"Did you mean {nearest[0]!r}? Spell it as the data does.",
            )
