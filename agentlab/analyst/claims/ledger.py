"""The true value of whatever a report may state, computed from the totals."""

import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from itertools import product
from math import prod

from agentlab.analyst.claims import periods
from agentlab.analyst.claims.questions import EFFECTS, Question
from agentlab.analyst.claims.scope import BLANK, TIME, Scope, only
from agentlab.analyst.sales import DAY, MONTH, Key, Sales, Totals

_NOTHING = Totals(Decimal(0), None, 0)
# Stands for all the small members of a column of which only the leaders were kept. It has no word.
_REST = " "
_SHORT_COLUMN = 300


def axis_of(among: str) -> str:
    """The key in a scope of a column, or of a grain of time."""
    return TIME if among in periods.GRAINS else among


class Ledger:
    """Every answer is None where the data cannot tell."""

    def __init__(self, sales: Sales) -> None:
        self.sales = sales
        self._tables: dict[tuple[str, ...], dict[Key, Totals] | None] = {}
        self._members: dict[str, list[str]] = {}
        self._rankings: dict[str, dict[str, Decimal]] = {}
        self.columns = [dimension.name for dimension in sales.dimensions]
        self.short_columns = [one.name for one in sales.dimensions if one.members <= _SHORT_COLUMN]
        """Those cheap enough to try when the text does not name its column."""
        self.months = sorted(filter(None, self.members(MONTH)))
        self._year_column = (
            None if self.months else next(filter(self._holds_years, self.short_columns), None)
        )
        """The calendar of a file that has years and no months. Only whole years have totals."""
        if self._year_column:
            years = sorted(filter(None, self.members(self._year_column)))
            self.months = [month for year in years for month in periods.covered(year)]
        self.years = sorted({month[:4] for month in self.months})

    def members(self, column: str) -> list[str]:
        if column not in self._members:
            self._members[column] = [label or BLANK for (label,) in self._table((column,)) or ()]
        return self._members[column]

    def answer(self, question: Question) -> Decimal | None:
        if question.per in self.sales.rankings:
            return None
        if question.kind == "count":
            return self._count(question.scope, question.per or "")
        if question.measure == "largest_row":
            return None if question.scope else self.sales.reading.largest_row
        if question.kind in EFFECTS:
            return None if question.base is None else self._effect(question, question.base)
        value = self._value(question, question.scope)
        if question.kind == "level" or value is None:
            return value
        if question.base is None or (base := self._value(question, question.base)) is None:
            return None
        match question.kind:
            case "share":
                return _divide(value * 100, base)
            case "ratio":
                return _divide(value, base)
            case "growth":
                return _divide((value - base) * 100, abs(base))
            case "points" | "contribution":
                return self._against_all(question, question.base, value, base)
            case _:
                return value - base

    def by_member(self, question: Question, axis: str) -> dict[str, Decimal]:
        """The answer for each member of a column, or each period of a grain, highest first."""
        key = repr((question, axis))
        if key not in self._rankings:
            answers = {
                item: answer
                for item, narrow in self.split(question, axis)
                if self.totals(narrow.scope) != _NOTHING
                and (answer := self.answer(narrow)) is not None
            }
            self._rankings[key] = dict(sorted(answers.items(), key=lambda pair: -pair[1]))
        return self._rankings[key]

    def totals(self, scope: Scope) -> Totals | None:
        filters = dict(scope.members)
        if not scope.is_all_time:
            labels = self.labels(scope)
            if not labels or len({len(label) for label in labels}) > 1:
                return None
            if self._year_column:
                filters[self._year_column] = years = tuple({label[:4] for label in labels})
                if labels != [month for month in self.months if month[:4] in years]:
                    return None
            else:
                filters[DAY if periods.grain(labels[0]) == "day" else MONTH] = tuple(labels)
        columns = tuple(sorted(filters))
        table = self._table(columns)
        if table is None:
            return None
        wanted = [{label or None for label in filters[column]} for column in columns]
        if prod(map(len, wanted)) <= len(table):
            return sum((table[key] for key in product(*wanted) if key in table), _NOTHING)
        cells = (cell for key, cell in table.items() if all(map(set.__contains__, wanted, key)))
        return sum(cells, _NOTHING)

    def labels(self, scope: Scope) -> list[str]:
        """The months or days of a scope that lie in the data; none if a period lies outside."""
        if not scope.when or periods.ALL in scope.when:
            return self.months
        labels: set[str] = set()
        known = set(self.months)
        for period in scope.when:
            undated = periods.is_undated(period)
            dated = [periods.in_year(period, year) for year in self.years] if undated else [period]
            inside = {part for one in dated for part in periods.covered(one) if part[:7] in known}
            if not inside:
                return []
            labels |= inside
        return sorted(labels)

    def split(self, question: Question, axis: str) -> Iterator[tuple[str, Question]]:
        base = question.base
        if axis not in periods.GRAINS:
            for member in filter(str.strip, self.members(axis)):
                one = only(axis, member)
                narrow_base = None if base is None else base.plus(one)
                yield member, replace(question, scope=question.scope.plus(one), base=narrow_base)
            return
        for period in self.units(question.scope, axis):
            earlier = None if base is None else base.during(periods.year_before(period))
            yield period, replace(question, scope=question.scope.during(period), base=earlier)

    def units(self, scope: Scope, grain: str) -> list[str]:
        labels = [] if self._year_column and grain != "year" else self.labels(scope)
        if grain == "day":
            inside = set(labels)
            return [day for day in self.members(DAY) if day in inside or day[:7] in inside]
        return sorted({periods.containing(label, grain) for label in labels})

    def _holds_years(self, column: str) -> bool:
        labels = list(filter(None, self.members(column)))
        return bool(labels) and all(re.fullmatch(r"(?:19|20)\d\d", label) for label in labels)

    def _value(self, question: Question, scope: Scope) -> Decimal | None:
        totals = self.totals(scope)
        if totals is None:
            return None
        quantity = (totals.quantity or Decimal(0)) if self.sales.reading.quantity else None
        value = {
            "amount": totals.amount,
            "quantity": quantity,
            "rows": Decimal(totals.rows if scope else self.sales.reading.rows),
            "price": _divide(totals.amount, quantity),
            "basket": _divide(totals.amount, Decimal(totals.rows)),
        }.get(question.measure)
        if question.per is None or value is None:
            return value
        return _divide(value, self._count(scope, question.per))

    def _count(self, scope: Scope, among: str) -> Decimal:
        """How many periods of a grain, or members of a column, a scope holds."""
        if among in periods.GRAINS:
            return Decimal(len(self.units(scope, among)))
        members = scope.get(among) or self.by_member(Question("level", scope=scope), among)
        return Decimal(len(members))

    def _against_all(
        self, question: Question, earlier: Scope, value: Decimal, base: Decimal
    ) -> Decimal | None:
        """The change in a member's share, or its share of the whole change."""
        whole = self._value(question, question.scope.time)
        whole_base = self._value(question, earlier.without(*question.members))
        if not whole or not whole_base:
            return None
        if question.kind == "points":
            return (value / whole - base / whole_base) * 100
        return _divide((value - base) * 100, whole - whole_base)

    def _effect(self, question: Question, earlier: Scope) -> Decimal | None:
        """The later units at the change in price, per member of `per`; the rest is volume."""
        if not self.sales.reading.quantity:
            return None
        column = question.per
        parts = [only(column, member) for member in self.members(column)] if column else [Scope()]
        price = change = Decimal(0)
        for part in parts:
            now, before = (self.totals(scope.plus(part)) for scope in (question.scope, earlier))
            if now is None or before is None:
                return None
            change += now.amount - before.amount
            if now.quantity and before.quantity and min(now.quantity, before.quantity) > 0:
                price += now.amount - now.quantity * before.amount / before.quantity
        return price if question.kind == "price_effect" else change - price

    def _table(self, columns: tuple[str, ...]) -> dict[Key, Totals] | None:
        if columns not in self._tables:
            is_ranked = len(columns) == 1 and columns[0] in self.sales.rankings
            table = self._leaders(*columns) if is_ranked else self.sales.totals(columns)
            self._tables[columns] = table
        return self._tables[columns]

    def _leaders(self, column: str) -> dict[Key, Totals]:
        ranking = self.sales.rankings[column]
        table: dict[Key, Totals] = {(name,): cell for name, cell in ranking.leaders.items()}
        return table | {(_REST,): ranking.rest, (None,): ranking.unlabelled or _NOTHING}


def _divide(value: Decimal, by: Decimal | None) -> Decimal | None:
    return value / by if by else None
