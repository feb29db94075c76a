"""One table from the data, with no model."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar, get_args

from agentlab.data.dataset import Dataset
from agentlab.data.opening import open_dataset
from agentlab.data.options import ReadOptions
from agentlab.data.query import (
    ROWS,
    Comparison,
    Period,
    Query,
    Result,
    run_query,
    span,
    unit_of,
)
from agentlab.data.query.engine import covered_days
from agentlab.data.query.names import parse_filter, parse_key, parse_measure, with_dates_as_period
from agentlab.data.query.table import QueryTable
from agentlab.data.query.terms import Order
from agentlab.data.targets import read_targets
from agentlab.errors import UserError
from agentlab.runs.folders import check_unused, write_json

Source = str | Path
_AS_FOUND = ReadOptions()
_FROM_REVENUE = ("revenue", "share(revenue)", "average_order", "average_price", "margin")
_ChoiceT = TypeVar("_ChoiceT")


def query(
    source: Source | Sequence[Source],
    get: str | Sequence[str],
    *,
    by: str | Sequence[str] = (),
    top: int | None = None,
    order: str | None = None,
    against: str | None = None,
    targets: Source | None = None,
    reading: ReadOptions = _AS_FOUND,
    out: Source | None = None,
) -> QueryTable:
    """`source` is anything that `analyse` reads, or a report's folder. Only `out` is written."""
    if not get:
        raise UserError("Nothing was asked for.", hint="Pass --get revenue, or another measure.")
    if top is not None and top < 1:
        raise UserError(f"--top cannot be {top}.", hint="Pass 1 or more.")
    ranking: Order | None = _one_of("--order", order, get_args(Order))
    comparison: Comparison | None = _one_of("--against", against, get_args(Comparison))
    folder = None if out is None else Path(out)
    check_unused(folder)
    period = Period.between(reading.start, reading.end)
    # The query narrows the rows itself: a share or a comparison reaches beyond those it keeps.
    whole = replace(reading, where=(), start=None, end=None)
    needs_revenue = any(text in _FROM_REVENUE for text in as_texts(get))
    with open_dataset(as_texts(source), whole, need_revenue=needs_revenue) as dataset:
        asked = Query(
            measures=list(dict.fromkeys(parse_measure(dataset, text) for text in as_texts(get))),
            by=list(dict.fromkeys(parse_key(dataset, text) for text in as_texts(by))),
            filters=[parse_filter(dataset, text) for text in reading.where],
            period=period,
            against=comparison,
            top=top,
            order=ranking,
        )
        asked = with_dates_as_period(dataset, asked)
        days = covered_days(dataset, asked.period)[1] if asked.period else span(dataset)
        goals = read_targets(targets, dataset) if targets else None
        result = run_query(dataset, asked, goals)
        warnings = [note.en for note in dataset.reading.warnings]
        warnings.extend(goals.warnings(days) if goals else ())
        if _matches_nothing(dataset, result):
            warnings.append("No row meets these conditions.")
        units = {measure: unit_of(dataset, measure) for measure in asked.measures}
    table = QueryTable(result, units, dataset.currency, tuple(warnings))
    if folder:
        folder.mkdir(parents=True, exist_ok=True)
        write_json(folder / "query.json", table.as_json())
    return table


def as_texts(one_or_several: Source | Sequence[Source]) -> list[str]:
    if isinstance(one_or_several, str | Path):
        return [str(one_or_several)]
    return [str(each) for each in one_or_several]


def _one_of(flag: str, typed: str | None, choices: tuple[_ChoiceT, ...]) -> _ChoiceT | None:
    for choice in choices:
        if typed and choice == typed.lower().replace("-", "_"):
            return choice
    if typed is not None:
        names = ", ".join(map(str, choices))
        raise UserError(f"{flag} cannot be {typed!r}.", hint=f"Choose among {names}.")
    return None


def _matches_nothing(dataset: Dataset, result: Result) -> bool:
    if any(value for row in result.rows for value in row.values.values()):
        return False
    asked = result.query
    return not run_query(dataset, Query([ROWS], filters=asked.filters, period=asked.period)).value()
