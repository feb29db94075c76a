"""Revenue against targets. Only the periods and members that have a target are counted."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from agentlab.data.query.errors import QueryError
from agentlab.data.query.periods import Period, TimeUnit
from agentlab.data.query.terms import (
    ATTAINMENT,
    REVENUE,
    TARGET,
    Filter,
    Key,
    Query,
    Result,
    Row,
)

Labels = tuple[str | None, ...]


@dataclass(frozen=True)
class TargetLine:
    period: Period | None
    """None if the targets have no dates: the amount is then for the whole of the data."""
    labels: Labels
    amount: Decimal


@dataclass(frozen=True)
class Targets:
    columns: tuple[str, ...]
    """The dataset's columns that the labels of each line belong to."""
    unit: TimeUnit | None
    lines: Sequence[TargetLine]
    unmatched: tuple[str, ...] = ()
    """Members that have a target and no row in the data."""

    @property
    def keys(self) -> list[Key]:
        return [*self.columns, self.unit] if self.unit else [*self.columns]

    def warnings(self, days: Period | None) -> list[str]:
        """What a reader must know of an attainment over these days."""
        found = []
        periods = {line.period for line in self.lines if line.period}
        if days and any(period.overlap(days) not in (None, period) for period in periods):
            found.append("A target whose period the data covers only in part counts pro rata.")
        if self.unmatched:
            found.append(f"These have a target and no row: {', '.join(self.unmatched)}.")
        return found


def actuals_query(query: Query, targets: Targets, days: Period | None) -> Query:
    """The revenue at the targets' own level. Raises `QueryError` if they cannot answer."""
    by_time = [unit for unit in TimeUnit if targets.unit and not unit.is_finer_than(targets.unit)]
    allowed: list[Key] = [*targets.columns, *by_time]
    fits = (
        set(query.measures) <= {REVENUE, TARGET, ATTAINMENT}
        and all(key in allowed for key in query.by)
        and all(
            each.key in targets.columns and each.operator in ("=", "!=") for each in query.filters
        )
        and (targets.unit or query.period is None)
        and query.against is None
    )
    if not fits:
        keys = ", ".join(key if isinstance(key, str) else key.value for key in allowed)
        raise QueryError(
            "The targets do not go into this detail.",
            hint=f"Ask only for revenue, target or attainment, by: {keys or 'nothing'}.",
        )
    return Query([REVENUE], targets.keys, query.filters, days)


def attainment_rows(query: Query, targets: Targets, actuals: Result) -> list[Row]:
    """A target whose period the days only partly cover counts in proportion to them."""
    sold = {row.labels: row.values[REVENUE] for row in actuals.rows}
    days = actuals.query.period
    revenue: dict[Labels, Decimal] = defaultdict(Decimal)
    target: dict[Labels, Decimal] = defaultdict(Decimal)
    periods: dict[Labels, list[Period]] = defaultdict(list)
    for line in targets.lines:
        members: dict[Key, str | None] = dict(zip(targets.columns, line.labels, strict=True))
        covered = line.period.overlap(days) if line.period and days else None
        if (line.period and not covered) or not _passes(members, query.filters):
            continue
        amount = line.amount
        if line.period and covered:
            members |= {unit: unit.label_of(covered.first) for unit in TimeUnit}
            amount = amount * covered.days / line.period.days
        group = tuple(members[key] for key in query.by)
        revenue[group] += sold.get(tuple(members[key] for key in targets.keys)) or 0
        target[group] += amount
        periods[group] += [covered] if covered else []
    if not target:
        raise QueryError("No target covers these sales.", hint="Check the targets' dates.")

    def row_of(group: Labels) -> Row:
        ratio = 100 * revenue[group] / target[group] if target[group] else None
        values = {REVENUE: revenue[group], TARGET: target[group], ATTAINMENT: ratio}
        spans = periods[group]
        period = Period(min(spans).first, max(spans).last) if spans else None
        return Row(group, {measure: values[measure] for measure in query.measures}, period=period)

    def in_order_of_time(group: Labels) -> list[str]:
        pairs = zip(query.by, group, strict=True)
        return [label or "" for _, label in sorted(pairs, key=lambda p: isinstance(p[0], str))]

    return [row_of(group) for group in sorted(target, key=in_order_of_time)]


def _passes(members: dict[Key, str | None], filters: Sequence[Filter]) -> bool:
    return all((members[each.key] in each.values) == (each.operator == "=") for each in filters)
