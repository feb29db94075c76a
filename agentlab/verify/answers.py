"""The data's answer to a question, through the query engine."""

from decimal import Decimal
from statistics import mean, median

from agentlab.data.dataset import Dataset
from agentlab.data.query import (
    ROWS,
    Filter,
    Key,
    Measure,
    Period,
    Query,
    TimeUnit,
    run_query,
    span,
)
from agentlab.errors import UserError
from agentlab.verify.questions import Quantity, Question, Scope

Groups = dict[tuple[str | None, ...], Decimal]
_STATISTICS = {"mean": mean, "median": median, "min": min, "max": max}
# Beyond this many groups, one query for each figure costs less than one for all.
_MOST_GROUPS = 5_000


class Answers:
    """Each query runs once, and the cells of a table share theirs."""

    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        self.span = span(dataset)
        self.named: dict[Key, tuple[str, ...]] = {}
        """The labels that the text names, which one query fetches together."""
        self._results: dict[Query, Groups] = {}

    def answer(self, question: Question) -> Decimal | None:
        """None where the data cannot tell."""
        value = self.level(question.quantity, question.scope)
        if value is None or question.base is None:
            return value
        base = self.level(question.quantity, question.base)
        if base is None:
            return None
        if question.kind in ("difference", "points", "direction"):
            return value - base
        if base <= 0:
            return None
        if question.kind == "ratio":
            return value / base
        return 100 * (value / base - 1 if question.kind == "growth" else value / base)

    def level(self, quantity: Quantity, scope: Scope) -> Decimal | None:
        if quantity.over is not None and quantity.statistic is not None:
            totals = self.by_label(quantity.measure, scope, quantity.over).values()
            if quantity.with_empty and totals:
                everyone = Scope().during(*scope.periods)
                return sum(totals, Decimal(0)) / len(self.by_label(ROWS, everyone, quantity.over))
            return _STATISTICS[quantity.statistic](totals) if totals else None  # type: ignore[operator]
        if quantity.statistic == "mean":
            total, rows = (self.level(Quantity(each), scope) for each in (quantity.measure, ROWS))
            return total / rows if total is not None and rows else None
        wanted = {key: labels[0] for key, labels in scope.labels.items() if len(labels) == 1}
        rest = scope.without(*wanted).with_members(
            {key: self.named[key] for key in wanted if wanted[key] in self.named.get(key, ())}
        )
        if len(scope.periods) == 1 and (unit := scope.periods[0].unit):
            wanted[unit] = unit.label_of(scope.periods[0].first)
            rest = rest.during()
        groups = self._groups(quantity.measure, rest, tuple(wanted), top=_MOST_GROUPS)
        labels = tuple(wanted.values())
        if labels not in groups and len(groups) == _MOST_GROUPS:
            return self._groups(quantity.measure, scope, ()).get(())
        return groups.get(labels)

    def by_label(self, measure: Measure, scope: Scope, key: Key) -> dict[str, Decimal]:
        groups = self._groups(measure, scope, (key,))
        return {label: value for (label,), value in groups.items() if label is not None}

    def _groups(
        self, measure: Measure, scope: Scope, by: tuple[Key, ...], top: int | None = None
    ) -> Groups:
        filters = [Filter(key, labels) for key, labels in scope.labels.items()]
        if len(scope.periods) > 1:
            filters.append(_in_any_of(scope.periods))
        period = scope.periods[0] if len(scope.periods) == 1 else None
        query = Query((measure, ROWS), by, tuple(filters), period, top=top)
        if query not in self._results:
            self._results[query] = self._run(query)
        return self._results[query]

    def _run(self, query: Query) -> Groups:
        try:
            rows = run_query(self.dataset, query).rows
        except UserError:
            return {}
        # A total over no rows is no zero: the data does not cover what the text speaks of.
        values = {row.labels: row.values[query.measures[0]] for row in rows if row.values[ROWS]}
        return {labels: value for labels, value in values.items() if value is not None}


def _in_any_of(periods: tuple[Period, ...]) -> Filter:
    unit = periods[0].unit
    if unit is not None and all(period.unit is unit for period in periods):
        return Filter(unit, tuple(unit.label_of(period.first) for period in periods))
    first_days = [
        period.shifted(month).first for period in periods for month in range(period.months or 1)
    ]
    return Filter(TimeUnit.MONTH, tuple(map(TimeUnit.MONTH.label_of, first_days)))
