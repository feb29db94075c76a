"""How the file was read: each choice, with the amount that it moves."""

from agentlab.analyst.reading.grouping.aggregate import NO_AMOUNT, Groups, Mark
from agentlab.analyst.reading.grouping.query import kept_rows
from agentlab.analyst.reading.parsing import vocabulary as v
from agentlab.analyst.reading.parsing.roles import Role, role_of
from agentlab.analyst.reading.planning.arithmetic import Formula, largest
from agentlab.analyst.reading.planning.columns import having, numeric
from agentlab.analyst.reading.planning.measure import tax_note
from agentlab.analyst.reading.planning.plan import Plan
from agentlab.analyst.reading.planning.timeline import date_columns
from agentlab.analyst.reading.sources.table import exact
from agentlab.analyst.sales import MONTH, Dimension, Sales
from agentlab.errors import UserError

_MOST_STATUSES = 30


def account_for(plan: Plan, groups: Groups, sales: Sales) -> None:
    _amounts(plan, groups)
    _rows(plan, groups)
    if plan.measure.check:
        _arithmetic(plan, groups, plan.measure.check)
    _dates(plan, sales)
    for dimension in sales.dimensions:
        if dimension.members <= _MOST_STATUSES:
            _check_one_kind_of_figure(plan, sales, dimension)
            _undone_sales(plan, sales, dimension)
    if plan.options.currency:
        [(rows,)] = plan.table.fetch(f"SELECT count(*) FROM {plan.table.relation}")
        if others := rows - len(groups.left_out) - sales.reading.rows:
            plan.table.notes.add("other_currencies", count=others)


def _amounts(plan: Plan, groups: Groups) -> None:
    notes, measure, amount = plan.table.notes, plan.measure, groups.sum("amount")
    if plan.wide:
        notes.add("wide", column=plan.name, amount=amount)
        if total := plan.wide.total:
            query = f"SELECT sum({total.number}) FROM {kept_rows(plan, groups.left_out)}"
            stated = exact(plan.table.fetch(query)[0][0] or 0)
            agrees = abs(stated - amount) <= abs(stated) / 10_000
            key = "total_column_agrees" if agrees else "total_column_differs"
            notes.add(key, column=total.name, amount=stated)
    else:
        key = "computed" if len(measure.amount.columns) > 1 else "measure"
        notes.add(key, column=measure.amount.shown, amount=amount)
        if tax := tax_note(measure, plan.columns):
            notes.add(tax)
    for i, other in enumerate(measure.alternatives):
        notes.add("alternative", column=other.shown, amount=groups.sum(f"other_{i}"))


def _rows(plan: Plan, groups: Groups) -> None:
    notes = plan.table.notes
    if count := groups.count(Mark.UNREADABLE):
        notes.add("unreadable", count=count)
    if (count := groups.count(Mark.BLANK)) and not plan.measure.order:
        notes.add("blank", count=count)
    if count := groups.count(Mark.NEGATIVE):
        notes.add("negatives", count=count, amount=groups.sum("amount", Mark.NEGATIVE))


def _arithmetic(plan: Plan, groups: Groups, check: Formula) -> None:
    notes = plan.table.notes
    if missing := groups.sum("expected", NO_AMOUNT):
        notes.add("missing_amount", column=check.shown, amount=missing)
    if count := groups.count(Mark.DISAGREES):
        gap = groups.sum("amount", Mark.DISAGREES) - groups.sum("expected", Mark.DISAGREES)
        notes.add("disagreements", column=check.shown, count=count, amount=gap)
    else:
        notes.add("arithmetic_agrees", column=check.shown)
    discounts = having(numeric(plan.columns), Role.DISCOUNT)
    if discounts and len(check.columns) == 2 and largest(discounts[0], plan.table.sample):
        notes.add("discount_apart", column=discounts[0].name)


def _dates(plan: Plan, sales: Sales) -> None:
    notes, timeline = plan.table.notes, plan.timeline
    if timeline is None or sales.reading.date_column is None:
        named = [c for c in plan.columns if c.name in v.DATE and c.values]
        unread = [column for column in named if column.name not in v.UNRELATED_DATE]
        notes.add("unread_dates" if unread else "no_date", column=unread[0].name if unread else "")
        return
    others = [c.name for c in date_columns(plan.columns) if c not in timeline.columns]
    if others and not plan.wide:
        notes.add("date_column", column=timeline.name, other=others[0])
    if undated := sales.unlabelled(MONTH):
        notes.add("undated", count=undated.rows, amount=undated.amount)


def _undone_sales(plan: Plan, sales: Sales, dimension: Dimension) -> None:
    if dimension.name not in v.STATUS:
        return
    members, _ = sales.top(dimension.name, _MOST_STATUSES)
    undone = [cell for label, cell in members.items() if label in v.UNDONE and label not in v.NOT]
    if undone:
        total = sum(undone[1:], undone[0])
        plan.table.notes.add("undone", column=dimension.name, count=total.rows, amount=total.amount)


def _check_one_kind_of_figure(plan: Plan, sales: Sales, dimension: Dimension) -> None:
    """Rows labelled "Sales" and "Costs", or "Actual" and "Budget", must not be summed."""
    labels = sales.top(dimension.name, _MOST_STATUSES)[0]
    sold = [label for label in labels if label in v.EARNED or role_of(label) is Role.REVENUE]
    other = [
        label
        for label in labels
        if label not in sold and (label in v.PLANNED or label in v.OTHER_FIGURE)
    ]
    if sold and other and 2 * len(sold + other) > len(labels):
        raise UserError(
            f"{plan.table.name}: column {dimension.name!r} mixes {sold[0]!r} with {other[0]!r},"
            " which do not add up.",
            hint=f"Keep only the rows of {sold[0]!r}, or give each figure its own column.",
        )
