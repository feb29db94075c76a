"""The one pass over every row, which leaves groups in the workspace's table `cells`."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from agentlab.analyst.reading.arithmetic import differ
from agentlab.analyst.reading.columns import Column
from agentlab.analyst.reading.decimal_marks import require_mark
from agentlab.analyst.reading.plan import Plan
from agentlab.analyst.reading.query import rows_sql
from agentlab.analyst.reading.roles import is_total
from agentlab.analyst.reading.table import SAMPLE_ROWS, exact
from agentlab.analyst.reading.total_rows import SUSPECT_LABEL, find_total_rows
from agentlab.analyst.reading.workspace import literal

_MOST_GROUPS = 300_000
_MOST_GROUPS_FOR_ONE_LABEL = 1_000_000
_USUAL_DAYS = 1_000
"""A sample of a sorted file shows few of its days."""


@dataclass(frozen=True)
class Groups:
    parts: list[list[str]]
    """The keys of each grouping. The first holds `dated`."""
    left_out: list[int]
    figures: dict[str, Decimal]
    """Each aggregate, over the whole table."""


def aggregate(plan: Plan) -> Groups:
    """The sample's guesses are put to every row, and the pass is redone if one was wrong."""
    small = plan.table.rows <= SAMPLE_ROWS
    sampled_total = any(is_total(value) for column in plan.columns for value in column.values)
    looked = small or sampled_total
    groups = _group(plan, find_total_rows(plan) if looked else [])
    if not small and _learn_spellings(plan, groups):
        plan.table.notes.forget("totals", "totals_agree", "totals_differ")
        groups = _group(plan, find_total_rows(plan) if looked else [])
    if not looked and _shows_total_rows(plan, groups) and (left_out := find_total_rows(plan)):
        groups = _group(plan, left_out)
    return groups


def _group(plan: Plan, left_out: list[int]) -> Groups:
    measure = plan.measure
    aggregates = {
        "amount": "sum(amount)",
        "n": "count(*)",
        "read_rows": "count(amount)",
        "largest": "max(amount)",
        "unreadable": "count(CASE WHEN amount IS NULL AND trim(cell) <> '' THEN 1 END)",
        "negatives": "count(CASE WHEN amount < 0 THEN 1 END)",
        "negative_amount": "sum(CASE WHEN amount < 0 THEN amount END)",
        "quantity": "sum(quantity)" if measure.quantity else "NULL",
    }
    if measure.quantity:
        aggregates["counted_rows"] = "count(quantity)"
    if measure.check:
        amount = plan.table.approximate("amount")
        aggregates["disagreements"] = f"count(CASE WHEN {differ(amount, 'expected')} THEN 1 END)"
        aggregates["gap"] = (
            f"sum(CASE WHEN {differ(amount, 'expected')} THEN {amount} - expected END)"
        )
        aggregates["missing_amount"] = "sum(CASE WHEN amount IS NULL THEN expected END)"
    aggregates |= {f"other_{i}": f"sum(other_{i})" for i in range(len(measure.alternatives))}

    parts = _parts(plan)
    plan.table.store_groups(rows_sql(plan, left_out), parts, aggregates)
    overall = ", ".join(f"{'max' if a == 'largest' else 'sum'}({a})" for a in aggregates)
    [values] = plan.table.workspace.fetch(f"SELECT {overall} FROM cells WHERE part = 0")
    figures = {name: exact(value or 0) for name, value in zip(aggregates, values, strict=True)}
    return Groups(parts, left_out, figures)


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
    figures, quantity = groups.figures, plan.measure.quantity
    unread: Sequence[Column] = plan.money if figures["read_rows"] < figures["n"] else []
    if quantity and figures["counted_rows"] < figures["n"] and quantity not in unread:
        unread = [*unread, quantity]
    learned = [column for column in unread if column.learn_from_all_rows(unread_only=True)]
    for column in learned:
        require_mark(column, plan.columns, plan.options.decimal)
    return bool(learned)


def _shows_total_rows(plan: Plan, groups: Groups) -> bool:
    """A label that says "total", or an amount large enough to be half of everything."""
    figures = groups.figures
    if 3 * figures["largest"] >= figures["amount"]:
        return True
    keys = dict.fromkeys(key for part in groups.parts for key in part)
    worded = " OR ".join(
        f"regexp_full_match(lower({key}), {literal(SUSPECT_LABEL)})" for key in keys
    )
    return bool(plan.table.workspace.fetch(f"SELECT 1 FROM cells WHERE {worded} LIMIT 1"))
