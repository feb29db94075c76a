"""From what a person or a model types to a query's own terms. Nothing is corrected in silence."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta
from typing import cast

from agentlab.data.dataset import Column, Dataset
from agentlab.data.query.errors import LabelError, QueryError
from agentlab.data.query.formulas import available
from agentlab.data.query.keys import key_sql, names_periods, number_label
from agentlab.data.query.labels import find_labels, nearest_names
from agentlab.data.query.periods import WEEKDAYS, Period, TimeUnit
from agentlab.data.query.terms import (
    NAMED_MEASURES,
    STATISTICS,
    Filter,
    Key,
    Measure,
    Operator,
    Query,
)
from agentlab.data.query.wording import label_name, phrase
from agentlab.figures.numbers import find_numbers
from agentlab.figures.text import fold

_CALL = re.compile(r"\s*(\w+)\s*\((.*)\)\s*", re.DOTALL)
_OPERATOR = re.compile(r"!=|<>|>=|<=|==|[=<>]")
_OTHER_SPELLINGS = {"avg": "mean", "average": "mean", "total": "sum", "<>": "!=", "==": "="}
_BLANKS = ("", phrase("blank", "en"), phrase("blank", "fr"))
_MOST_COLUMNS_NAMED = 40
_DAY = timedelta(days=1)


def parse_measure(dataset: Dataset, text: str) -> Measure:
    """`revenue`, `median(Discount)`, or `share(revenue)` for a percentage of the total."""
    named = Measure(fold(text).replace(" ", "_"))
    if named in NAMED_MEASURES:
        return named
    call = _CALL.fullmatch(text)
    function = _OTHER_SPELLINGS.get(fold(call[1]), fold(call[1])) if call else ""
    if call and function == "share":
        return parse_measure(dataset, call[2])._replace(share=True)
    if call and function in STATISTICS:
        return Measure(function, parse_column(dataset, call[2]).name)
    if column := _column_named(dataset, text):
        statistic = "sum" if column.kind == "number" else "distinct"
        raise QueryError(
            f"{column.name!r} is a column, not a measure.",
            hint=f"Say what to do with it, as in {statistic}({column.name}).",
        )
    choices = [str(measure) for measure in available(dataset)]
    statistics = [f"{name}({call[2] if call else 'COLUMN'})" for name in STATISTICS]
    raise QueryError(f"{text!r} is not a measure.", hint=_hint(text, [*choices, *statistics]))


def parse_key(dataset: Dataset, text: str) -> Key:
    """`month` is the unit of time, even beside a column of that name, unless there is no date."""
    column = _column_named(dataset, text)
    unit = next((unit for unit in TimeUnit if unit.value == fold(text)), None)
    if unit is None:
        return parse_column(dataset, text, also=[unit.value for unit in TimeUnit]).name
    if column is None:
        return unit
    with suppress(QueryError):
        key_sql(dataset, unit)
        return column.name if column.name == text != unit.value else unit
    return column.name


def parse_column(dataset: Dataset, text: str, also: Iterable[str] = ()) -> Column:
    """By its header, or by its role, such as `customer`."""
    column = _column_named(dataset, text)
    role = dataset.roles.get(fold(text))
    if column is None and role in dataset.columns:
        column = role
    if column is None:
        choices = [*(each.name for each in dataset.columns), *also]
        raise QueryError(f"No column is named {text!r}.", hint=_hint(text, choices))
    return column


def split_condition(dataset: Dataset, text: str) -> tuple[Key, Operator, str]:
    """`Region=North,South` as its key, its operator and the rest. A header may hold `<` or `=`."""
    signs = list(_OPERATOR.finditer(text))
    if not signs:
        raise QueryError(
            f"{text!r} is not a condition.",
            hint="Write COLUMN=A,B, or use one of !=, >, >=, < and <=.",
        )
    sign = next((sign for sign in signs if _column_named(dataset, text[: sign.start()])), signs[0])
    operator = cast(Operator, _OTHER_SPELLINGS.get(sign[0], sign[0]))
    return parse_key(dataset, text[: sign.start()].strip()), operator, text[sign.end() :].strip()


def parse_filter(dataset: Dataset, text: str) -> Filter:
    key, operator, typed = split_condition(dataset, text)
    return filter_of(
        key, operator, typed, lambda value: parse_labels(dataset, key, operator, value)
    )


def filter_of(
    key: Key, operator: Operator, typed: str, read: Callable[[str], tuple[str | None, ...]]
) -> Filter:
    """`typed` is one value, which may hold commas, or else a list of them."""
    if operator not in ("=", "!=") or "," not in typed:
        return Filter(key, read(typed), operator)
    with suppress(LabelError):
        whole = read(typed)
        # `1,2` under a column of numbers is a list, not one and a fifth.
        if all(label and "," in label for label in whole):
            return Filter(key, whole, operator)
    labels = (label for value in typed.split(",") for label in read(value.strip()))
    return Filter(key, tuple(dict.fromkeys(labels)), operator)


def parse_labels(
    dataset: Dataset, key: Key, operator: Operator, typed: str
) -> tuple[str | None, ...]:
    """The exact labels that one typed value means. Raises `LabelError` if there is none."""
    is_equality = operator in ("=", "!=")
    if is_equality and typed in _BLANKS:
        return (None,)
    name = key if isinstance(key, str) else key.value
    if isinstance(key, str) and dataset.column(key).kind == "text":
        if not is_equality:
            raise QueryError(f"{key!r} holds text, which has no {operator}.", hint="Use = or !=.")
        if _unquoted(typed) != typed:
            with suppress(LabelError):
                return find_labels(dataset, dataset.column(key), _unquoted(typed))
        return find_labels(dataset, dataset.column(key), typed)
    typed = _unquoted(typed)
    if names_periods(dataset, key):
        with suppress(QueryError):
            Period.parse(typed)
            return (typed,)
        expected = "a period such as 2025, 2025-Q1, 2025-03 or 2025-03-31"
    elif key is TimeUnit.WEEKDAY:
        for day in WEEKDAYS:
            if fold(typed) in (fold(day), fold(label_name(key, day, "fr"))):
                return (day,)
        expected = "a day such as Monday"
    else:
        numbers = find_numbers(re.sub(r"^(-?)\.", r"\g<1>0.", typed), "en")
        if len(numbers) == 1 and not numbers[0].is_percent and not numbers[0].start:
            return (number_label(numbers[0].value),)
        expected = "a number such as 0.2 or 1500"
    raise LabelError(f"{name!r} cannot be {typed!r}.", hint=f"Write {expected}.", column=name)


def with_dates_as_period(dataset: Dataset, query: Query) -> Query:
    """`year=2025` and `Date>=2025-03` narrow the period, which a comparison can then shift."""
    dates = dataset.roles.get("date")
    period, filters = query.period, []
    for condition in query.filters:
        key, label = condition.key, condition.values[0]
        is_on_time = key.is_calendar if isinstance(key, TimeUnit) else dates and key == dates.name
        if not is_on_time or label is None or condition.values[1:] or condition.operator == "!=":
            filters.append(condition)
            continue
        kept = _days_kept(condition.operator, Period.parse(label))
        period = kept.overlap(period or kept)
        if period is None:
            raise QueryError("No day meets all these conditions.", hint="Give one period.")
    return replace(query, filters=filters, period=period)


def _days_kept(operator: Operator, named: Period) -> Period:
    match operator:
        case ">=":
            return Period(first=named.first)
        case "<=":
            return Period(last=named.last)
        case ">":
            return Period(first=min(named.last, date.max - _DAY) + _DAY)
        case "<":
            return Period(last=max(named.first, date.min + _DAY) - _DAY)
    return named


def _column_named(dataset: Dataset, text: str) -> Column | None:
    def loosely(name: str) -> str:
        return re.sub(r"[\s_-]", "", fold(_unquoted(name)))

    for spelling in (str, fold, loosely):
        wanted = spelling(text)
        for column in dataset.columns:
            if spelling(column.name) == wanted:
                return column
    return None


def _unquoted(text: str) -> str:
    text = text.strip()
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"" else text


def _hint(typed: str, choices: list[str]) -> str:
    if nearest := nearest_names(typed, choices):
        return f"Did you mean {' or '.join(map(repr, nearest[:2]))}?"
    return f"Choose among {', '.join(choices[:_MOST_COLUMNS_NAMED])}."
