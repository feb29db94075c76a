"""The model's `query` tool. Its results are written from ids, numbers and stand-ins alone."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from agentlab.analyst.agent.stand_ins import Meaning, StandIns
from agentlab.data.dataset import Dataset
from agentlab.data.facts import Fact, FactBook
from agentlab.data.query import (
    COST,
    PROFIT,
    REVENUE,
    ROWS,
    UNITS,
    Filter,
    Key,
    LabelError,
    Measure,
    Period,
    Query,
    QueryError,
    Result,
    Row,
    Targets,
    TimeUnit,
    is_total,
    run_query,
)
from agentlab.data.query.engine import covered_days, ranked
from agentlab.data.query.keys import number_label
from agentlab.data.query.names import (
    filter_of,
    parse_key,
    parse_labels,
    parse_measure,
    split_condition,
    with_dates_as_period,
)
from agentlab.data.query.terms import Order
from agentlab.data.query.wording import describe, key_name
from agentlab.figures.text import fold
from agentlab.language import Language

_USUAL_ROWS = 5
_MOST_ROWS = 40
_MOST_ROWS_IN_A_FILE = 5_000
_EXTREMES: dict[str, Order] = {"highest": "largest", "lowest": "smallest"}
_FACT_NAMES = {"before": "before", "direction": "direction", "change": "by", "growth": "or by"}


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str) else value


_Texts = Annotated[list[str], BeforeValidator(_as_list)]


class QueryCall(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    get: _Texts = Field(min_length=1)
    by: _Texts = []
    where: _Texts = []
    period: str = ""
    order: Literal["largest", "smallest", "rise", "fall"] | None = None
    against: Literal["previous", "year_before"] | None = None
    top: int | None = None

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, arguments: dict[str, object]) -> dict[str, object]:
        """Models fill in the arguments that they do not need."""
        return {name: value for name, value in arguments.items() if value not in (None, "", "none")}


@dataclass(frozen=True)
class Shown:
    """A result as a model got it."""

    file: str
    result: Result
    facts: Sequence[Fact]
    listing: str
    table: str
    """More of its rows, as CSV, for the model's code."""


class QueryTool:
    def __init__(
        self, dataset: Dataset, stand_ins: StandIns, lang: Language, targets: Targets | None
    ) -> None:
        self.dataset = dataset
        self.stand_ins = stand_ins
        self.targets = targets
        self.book = FactBook(dataset, lang)
        self.shown: list[Shown] = []
        self.asked: list[Shown] = []
        """Those of `shown` that the model asked for itself."""
        self.texts_shown: dict[str, str] = {}
        """By id, each fact as the model read it."""

    def answer(self, call: QueryCall) -> str:
        """Raises `QueryError`, which holds no text from a cell."""
        try:
            query = self._query_of(call)
        except LabelError as error:
            nearest = [self.stand_ins.show(error.column, label) or "" for label in error.nearest]
            hint = f"The nearest: {', '.join(nearest)}." if nearest else "Group by it to see them."
            raise QueryError(f"{error.column!r} has no such value.", hint=hint) from None
        if query.period:
            covered_days(self.dataset, query.period)
        self.asked.append(self.show(query))
        return self.asked[-1].listing

    def show(self, query: Query, most_rows: int = _MOST_ROWS) -> Shown:
        usual = _USUAL_ROWS if query.ranking else most_rows
        count = min(query.top or usual, most_rows)
        top = _MOST_ROWS_IN_A_FILE if query.ranking else None
        whole = run_query(self.dataset, replace(query, top=top, order=query.ranking), self.targets)
        whole = replace(whole, query=replace(whole.query, top=count if query.top else None))
        # One more row than is shown tells whether the last one is tied.
        first_rows = replace(whole, rows=whole.rows[: count + 1])
        rows = list(zip(whole.rows[:count], self.book.add_by_row(first_rows), strict=False))
        lines = [self._line(whole.query, row, facts) for row, facts in rows]
        if len(whole.rows) > count and not query.top:
            lines.append("More rows follow. Change `order`, `top` or `period` to see others.")
        for order, extreme in self._extremes(whole):
            facts = self.book.add_by_row(extreme)[0]
            lines.append(f"{order}: {self._line(extreme.query, extreme.rows[0], facts)}")
            rows.append((extreme.rows[0], facts))
        file = f"q{len(self.shown) + 1}.csv"
        title = f"{file}: {describe(self.stand_ins.masked(whole.query), 'en')}"
        if not any(value for row in whole.rows for value in row.values.values()):
            lines += self._note_if_empty(whole.query)
        facts = [fact for _, of_row in rows for fact in of_row]
        self.shown.append(Shown(file, whole, facts, "\n".join([title, *lines]), self._csv(whole)))
        return self.shown[-1]

    def _query_of(self, call: QueryCall) -> Query:
        dataset = self.dataset
        ends = re.split(r"\s*(?:\.\.|\bto\b)\s*", call.period.strip())
        against = call.against or ("year_before" if call.order in ("rise", "fall") else None)
        query = Query(
            measures=list(dict.fromkeys(map(self._measure, call.get))),
            by=list(dict.fromkeys(parse_key(dataset, text) for text in call.by)),
            filters=[self._filter(text) for text in call.where],
            period=Period.between(ends[0], ends[-1]),
            against=against,
            top=call.top if call.top and call.top > 0 else None,
            order=call.order,
        )
        return _with_share(with_dates_as_period(dataset, query))

    def _measure(self, text: str) -> Measure:
        """A model names the column of the revenue, say, for the revenue."""
        for measure in (REVENUE, UNITS, COST, PROFIT):
            column = self.dataset.roles.get(measure.name)
            if column and fold(column.name) == fold(text):
                return measure
        return parse_measure(self.dataset, text)

    def _filter(self, text: str) -> Filter:
        key, operator, typed = split_condition(self.dataset, text)
        # A model knows a name better than the column that it is in.
        first = self._member_named(typed.split(",")[0])
        if first and first.column and first.column != key and not self._holds(key, first.text):
            key = first.column

        def read(value: str) -> tuple[str | None, ...]:
            meaning = self.stand_ins.meaning_of(value)
            if meaning and meaning.column == key:
                return meaning.labels
            return parse_labels(self.dataset, key, operator, meaning.text if meaning else value)

        return filter_of(key, operator, typed, read)

    def _member_named(self, name: str) -> Meaning | None:
        known = sorted(self.stand_ins.shown_as_is)
        as_is = (Meaning(label, column) for column, label in known if label == name)
        return self.stand_ins.meaning_of(name) or next(as_is, None)

    def _holds(self, key: Key, label: str) -> bool:
        with suppress(LabelError):
            return bool(parse_labels(self.dataset, key, "=", label))
        return False

    def _extremes(self, result: Result) -> Iterator[tuple[str, Result]]:
        """Rows in order of time have no ranks, and a model should not have to find the peak."""
        if result.query.ranking is None and len(result.rows) > 1:
            for name, order in _EXTREMES.items():
                query = replace(result.query, order=order, top=2)
                yield name, Result(query, ranked(query, list(result.rows)), result.sql)

    def _note_if_empty(self, query: Query) -> list[str]:
        matching = Query([ROWS], filters=query.filters, period=query.period)
        return [] if run_query(self.dataset, matching).value() else ["No row matches."]

    def _line(self, query: Query, row: Row, facts: Sequence[Fact]) -> str:
        subject = " / ".join(label or "(blank)" for label in self._labels(query, row))
        figures = []
        for fact in facts:
            if fact.kind == "rank":
                self.texts_shown[fact.id] = subject
                subject = f"rank {fact.value} {{{fact.id}}} = {subject}"
                continue
            is_shown = self.stand_ins.may_show_value(fact.measure, row.values[fact.measure])
            is_shown &= self.stand_ins.may_show_value(fact.measure, row.before.get(fact.measure))
            self.texts_shown[fact.id] = fact.text if is_shown else "(withheld)"
            name = _FACT_NAMES.get(fact.kind, str(fact.measure))
            figures.append(f"{name} {{{fact.id}}} = {self.texts_shown[fact.id]}")
        return ": ".join(filter(None, [subject, "; ".join(figures)]))

    def _labels(self, query: Query, row: Row) -> list[str | None]:
        pairs = zip(query.by, row.labels, strict=True)
        return [self.stand_ins.show(key, label) for key, label in pairs]

    def _csv(self, result: Result) -> str:
        query, text = result.query, io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        names = [str(measure) for measure in query.measures]
        befores = [f"{name}_before" for name in names if query.against]
        writer.writerow([*(key_name(key, "en") for key in query.by), *names, *befores])
        for row in result.rows[:_MOST_ROWS_IN_A_FILE]:
            cells = self._labels(query, row)
            for measure, value in (*row.values.items(), *row.before.items()):
                is_shown = value is not None and self.stand_ins.may_show_value(measure, value)
                cells.append(number_label(value) if value is not None and is_shown else None)
            writer.writerow(cells)
        return text.getvalue()


def _with_share(query: Query) -> Query:
    """A part of a total comes with its share, so that the model never has to divide."""
    first = query.measures[0]
    keys = query.by or [condition.key for condition in query.filters]
    is_a_part = any(not isinstance(key, TimeUnit) or not key.is_calendar for key in keys)
    if is_a_part and is_total(first) and len(query.measures) == 1 and not query.against:
        return replace(query, measures=[first, first._replace(share=True)])
    return query
