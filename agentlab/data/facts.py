"""A query's result as facts: each has an id to point at, and says in words what it is."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Literal

from agentlab.data.dataset import Dataset
from agentlab.data.query import (
    REVENUE,
    Filter,
    Key,
    Measure,
    Period,
    Query,
    Result,
    Row,
    Unit,
    span,
    unit_of,
)
from agentlab.data.query.wording import (
    filter_name,
    key_name,
    label_name,
    measure_name,
    period_name,
    phrase,
    value_text,
)
from agentlab.figures.formatting import format_number
from agentlab.language import Language

Kind = Literal["rank", "value", "before", "change", "growth", "direction"]


@dataclass(frozen=True)
class Fact:
    id: str
    kind: Kind
    """A `rank` is printed as the member that holds it, and a `direction` as up or down."""
    value: Decimal | None
    unit: Unit
    text: str
    """As it is printed."""
    label: str
    """What it is, with its members, filters and period."""
    measure: Measure
    members: Mapping[Key, str | None]
    filters: Sequence[Filter]
    period: Period | None
    sql: str
    base: Period | None = None
    """The period that a change starts from."""


class FactBook:
    """Numbers the facts of a run: `f1`, `f2`, and so on, in the order in which they are added."""

    def __init__(self, dataset: Dataset, lang: Language) -> None:
        self.dataset = dataset
        self.lang = lang
        self.facts: dict[str, Fact] = {}

    def add(self, result: Result) -> list[Fact]:
        return [fact for row in self.add_by_row(result) for fact in row]

    def add_by_row(self, result: Result) -> list[list[Fact]]:
        """For each row: its rank, if the query ranks, then the facts of each measure."""
        rows = []
        for row, rank in zip(result.rows, _ranks(result), strict=True):
            facts = [self._rank(result, row, rank)] if rank else []
            for measure in result.query.measures:
                facts.extend(self._figures(result, row, measure))
            rows.append([self._numbered(fact) for fact in facts])
        return rows

    def add_amount(self, amount: Decimal, label: str, members: Mapping[Key, str | None]) -> Fact:
        """Money that code worked out from several queries, such as what a finding puts at stake."""
        text = value_text(amount, "money", self.dataset.currency, self.lang)
        fact = Fact("", "value", amount, "money", text, label, REVENUE, members, (), None, "")
        return self._numbered(fact)

    def _numbered(self, fact: Fact) -> Fact:
        numbered = replace(fact, id=f"f{len(self.facts) + 1}")
        self.facts[numbered.id] = numbered
        return numbered

    def _value(self, result: Result, row: Row, measure: Measure) -> Fact:
        unit, value = unit_of(self.dataset, measure), row.values[measure]
        period = _period_of(result.query, row, span(self.dataset))
        return Fact(
            id="",
            kind="value",
            value=value,
            unit=unit,
            text=value_text(value, unit, self.dataset.currency, self.lang),
            label=self._label(measure_name(measure, self.lang), result.query, row, period),
            measure=measure,
            members=dict(zip(result.query.by, row.labels, strict=True)),
            filters=result.query.filters,
            period=period,
            sql=result.sql,
        )

    def _rank(self, result: Result, row: Row, rank: tuple[int, bool]) -> Fact:
        query, lang = result.query, self.lang
        place, is_tied = rank
        fact = self._value(result, row, query.measures[0])
        subject = phrase(
            "rank",
            lang,
            keys=" × ".join(key_name(key, lang) for key in query.by),
            rank=phrase("tied_rank", lang, rank=place) if is_tied else place,
            measure=measure_name(fact.measure, lang),
            order=phrase(query.ranking or "largest", lang),
        )
        return replace(
            fact,
            kind="rank",
            value=Decimal(place),
            unit="count",
            text=" / ".join(label_name(key, label, lang) for key, label in fact.members.items()),
            label=self._label(subject, query, None, query.period),
        )

    def _figures(self, result: Result, row: Row, measure: Measure) -> Iterator[Fact]:
        query, lang, currency = result.query, self.lang, self.dataset.currency
        now = self._value(result, row, measure)
        yield now
        change, growth = row.change(measure), row.growth(measure)
        if change is None or row.base is None:
            return
        name, before = measure_name(measure, lang), row.before[measure]
        yield replace(
            now,
            kind="before",
            value=before,
            text=value_text(before, now.unit, currency, lang),
            label=self._label(name, query, row, row.base),
            period=row.base,
        )
        if now.unit == "date":
            return
        against = phrase("against", lang, base=period_name(row.base, lang))

        def compared(kind: Kind, value: Decimal, unit: Unit, text: str) -> Fact:
            subject = self._label(phrase(kind, lang, measure=name), query, row, row.period)
            label = f"{subject}, {against}"
            fact = replace(now, kind=kind, value=value, unit=unit, text=text)
            return replace(fact, label=label, base=row.base)

        direction = "flat" if change == 0 else "up" if change > 0 else "down"
        yield compared("direction", change.compare(0), "number", phrase(direction, lang))
        if now.unit == "percent":
            points = phrase("points", lang, number=format_number(change, lang, 1, signed=True))
            yield compared("change", change, "number", points)
            return
        text = value_text(change, now.unit, currency, lang, signed=True)
        yield compared("change", change, now.unit, text)
        if growth is not None:
            text = value_text(growth, "percent", None, lang, signed=True)
            yield compared("growth", growth, "percent", text)

    def _label(self, subject: str, query: Query, row: Row | None, period: Period | None) -> str:
        parts = [subject]
        for key, label in zip(query.by, row.labels if row else (), strict=False):
            if isinstance(key, str) or not key.is_calendar or label is None:
                parts.append(f"{key_name(key, self.lang)} = {label_name(key, label, self.lang)}")
        parts.extend(filter_name(condition, self.lang) for condition in query.filters)
        if period:
            parts.append(period_name(period, self.lang))
        return ", ".join(parts)


def _period_of(query: Query, row: Row, covered: Period | None) -> Period | None:
    """The days that the row stands for: half a month of data is not passed off as the month."""
    label = row.labels[query.by.index(query.calendar_unit)] if query.calendar_unit else None
    period = Period.parse(label) if label else row.period
    for limit in (row.period, covered):
        if period and limit:
            period = period.overlap(limit) or period
    return period


def _ranks(result: Result) -> Sequence[tuple[int, bool] | None]:
    """Each row's place, and whether another row shares it. Equal values have the same place."""
    query = result.query
    if not query.by or query.ranking is None:
        return [None] * len(result.rows)
    first = query.measures[0]
    by_change = query.ranking in ("rise", "fall")
    scores = [row.change(first) if by_change else row.values[first] for row in result.rows]
    return [
        None if score is None else (scores.index(score) + 1, scores.count(score) > 1)
        for score in scores
    ]
