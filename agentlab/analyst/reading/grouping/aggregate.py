"""The one pass over every row, which leaves groups in the workspace's table `cells`."""

from collections import defaultdict
from dataclasses import dataclass
from decimal import Decimal
from enum import IntFlag, auto

from agentlab.analyst.reading.grouping.query import rows_sql
from agentlab.analyst.reading.grouping.suspects import SUSPECT_LABEL, is_half
from agentlab.analyst.reading.grouping.total_rows import find_total_rows
from agentlab.analyst.reading.parsing.roles import is_total
from agentlab.analyst.reading.planning.arithmetic import differ
from agentlab.analyst.reading.planning.decimal_marks import require_mark
from agentlab.analyst.reading.planning.plan import Plan
from agentlab.analyst.reading.sources.table import SAMPLE_ROWS, exact
from agentlab.analyst.reading.sources.workspace import literal

_MOST_GROUPS = 300_000
_MOST_GROUPS_FOR_ONE_LABEL = 1_000_000
_USUAL_DAYS = 1_000
"""A sample of a sorted file shows few of its days."""


class Mark(IntFlag):
    """What is notable in a row. Grouping by it is cheaper than an aggregate for each."""

    BLANK = auto()
    UNREADABLE = auto()
    NEGATIVE = auto()
    DISAGREES = auto()
    NO_QUANTITY = auto()


NO_AMOUNT = Mark.BLANK | Mark.UNREADABLE


@dataclass(frozen=True)
class Groups:
    parts: list[list[str]]
    """The keys of each grouping. The first holds `dated`."""
    left_out: list[int]
    largest: Decimal | None
    """None if no amount could be read."""
    by_marks: dict[str, dict[Mark, Decimal]]

    def sum(self, figure: str, marked: Mark | None = None) -> Decimal:
        """Over all the rows, or those that have one of the marks."""
        values = self.by_marks[figure].items()
        return exact(sum(value for marks, value in values if marked is None or marks & marked))

    def count(self, marked: Mark | None = None) -> int:
        return int(self.sum("n", marked))


def group_rows(plan: Plan) -> Groups:
    """The sample's guesses are put to every row, and the pass is redone if one was wrong."""
    whole_sample = plan.table.rows <= SAMPLE_ROWS
    wary = whole_sample or any(is_total(cell) for column in plan.columns for cell in column.values)
    groups = _group(plan, find_total_rows(plan) if wary else [])
    while not whole_sample and _learn_spellings(plan, groups):
        groups = _group(plan, find_total_rows(plan) if wary else [])
    if not wary and _shows_total_rows(plan, groups) and (left_out := find_total_rows(plan)):
        groups = _group(plan, left_out)
    return groups


def _group(plan: Plan, left_out: list[int]) -> Groups:
    measure, table = plan.measure, plan.table
    summed = ["amount", *(f"other_{i}" for i in range(len(measure.alternatives)))]
    summed += ["quantity"] * bool(measure.quantity) + ["expected"] * bool(measure.check)
    aggregates = {name: f"sum({name})" for name in summed} | {"n": "count(*)"}

    first, *others = parts = _parts(plan)
    table.store_groups(
        f"SELECT sale.*, {_marks_sql(plan)} AS marks FROM ({rows_sql(plan, left_out)}) sale",
        [[*first, "marks"], *others],
        {"quantity": "NULL"} | aggregates | {"largest": "max(amount)"},
    )
    found = table.workspace.fetch(
        f"SELECT marks, max(largest), {', '.join(f'sum({name})' for name in aggregates)}"
        " FROM cells WHERE part = 0 GROUP BY marks"
    )
    by_marks: dict[str, dict[Mark, Decimal]] = defaultdict(dict)
    for code, _, *values in found:
        for name, value in zip(aggregates, values, strict=True):
            by_marks[name][Mark(int(code))] = exact(value or 0)
    largest = max((exact(row[1]) for row in found if row[1] is not None), default=None)
    return Groups(parts, left_out, largest, by_marks)


def _marks_sql(plan: Plan) -> str:
    missing = f"CASE WHEN trim(cell) <> '' THEN {Mark.UNREADABLE:d} ELSE {Mark.BLANK:d} END"
    cases = [f"WHEN amount IS NULL THEN {missing} WHEN amount < 0 THEN {Mark.NEGATIVE:d}"]
    if plan.measure.quantity:
        cases.append(f"WHEN quantity IS NULL THEN {Mark.NO_QUANTITY:d}")
    if plan.measure.check:
        disagrees = differ("expected", plan.table.approximate("amount"))
        cases.append(f"WHEN {disagrees} THEN {Mark.DISAGREES:d}")
    return " + ".join(f"CASE {case} ELSE 0 END" for case in cases)


def _parts(plan: Plan) -> list[list[str]]:
    """As few groupings as keep the number of groups bounded, each with the date if it fits."""
    labels = {f"label_{i}": label.members + 1 for i, label in enumerate(plan.labels)}
    if plan.table.rows <= _MOST_GROUPS:
        return [["dated", *labels]]
    days = _USUAL_DAYS if plan.timeline else 1
    parts, size = [["dated"]], days
    for label in sorted(labels, key=labels.__getitem__):
        members = labels[label]
        if size * members <= _MOST_GROUPS:
            parts[-1].append(label)
            size *= members
        else:
            size = days * members
            parts.append(["dated", label] if size <= _MOST_GROUPS_FOR_ONE_LABEL else [label])
    return parts


def _learn_spellings(plan: Plan, groups: Groups) -> bool:
    unread = plan.money if groups.count(Mark.UNREADABLE) else []
    if (quantity := plan.measure.quantity) and groups.count(Mark.NO_QUANTITY):
        unread = [*unread, quantity]
    learned = [column for column in unread if column.learn_from_all_rows(unread_only=True)]
    for column in learned:
        require_mark(column, plan.columns, plan.options.decimal)
    return bool(learned)


def _shows_total_rows(plan: Plan, groups: Groups) -> bool:
    """A label that says "total", a row worth a third of everything, or half under a blank."""
    blanks = [
        f"SELECT sum(amount) FROM cells WHERE part = {index} AND coalesce({key}, '') = ''"
        for index, part in enumerate(groups.parts)
        for key in part
        if key == "label_0" or (key == "dated" and plan.timeline and not index)
    ]
    total, fetch = groups.sum("amount"), plan.table.workspace.fetch
    if 3 * (groups.largest or 0) >= total or any(is_half(fetch(q)[0][0], total) for q in blanks):
        return True
    keys = dict.fromkeys(key for part in groups.parts for key in part)
    worded = (f"regexp_full_match(lower({key}), {literal(SUSPECT_LABEL)})" for key in keys)
    query = f"SELECT 1 FROM cells WHERE {' OR '.join(worded)} LIMIT 1"
    return bool(fetch(query))
