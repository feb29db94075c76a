"""Measures, periods, values and whole queries in French or English, as plain text."""

import tomllib
from datetime import date
from decimal import Decimal
from functools import cache
from pathlib import Path

from babel.dates import get_day_names

from agentlab.data.query.periods import WEEKDAYS, Period, TimeUnit
from agentlab.data.query.terms import Filter, Key, Measure, Query, Unit
from agentlab.figures.formatting import (
    format_day,
    format_money,
    format_month,
    format_number,
    format_percent,
    rounded,
)
from agentlab.language import Language

_SIGNS = {"!=": "≠", ">=": "≥", "<=": "≤"}
_CENTS_BELOW = 10_000
_MOST_LABELS_NAMED = 6


def phrase(name: str, lang: Language, **values: object) -> str:
    english, french = _phrases()[name]
    return (french if lang == "fr" else english).format(**values)


def measure_name(measure: Measure, lang: Language) -> str:
    name = phrase(measure.name, lang, column=measure.column)
    return phrase("share", lang, measure=name) if measure.share else name


def key_name(key: Key, lang: Language) -> str:
    return phrase(key.value, lang) if isinstance(key, TimeUnit) else key


def label_name(key: Key, label: str | None, lang: Language) -> str:
    if label is None:
        return phrase("blank", lang)
    if isinstance(key, str):
        return label
    if key is TimeUnit.WEEKDAY:
        return str(get_day_names(locale=lang)[WEEKDAYS.index(label)])
    if key is TimeUnit.HOUR:
        return phrase("an_hour", lang, hour=label)
    return period_name(Period.parse(label), lang)


def period_name(period: Period, lang: Language) -> str:
    first, last = period.first, period.last
    match period.unit:
        case TimeUnit.YEAR:
            return str(first.year)
        case TimeUnit.QUARTER:
            return phrase("a_quarter", lang, quarter=(first.month + 2) // 3, year=first.year)
        case TimeUnit.WEEK:
            return phrase("a_week", lang, day=format_day(first.isoformat(), lang))
    start, end = (
        format_month(day.isoformat()[:7], lang)
        if period.months
        else format_day(day.isoformat(), lang)
        for day in (first, last)
    )
    if last == date.max:
        return phrase("since", lang, first=start)
    if first == date.min:
        return phrase("until", lang, last=end)
    return start if start == end else phrase("between", lang, first=start, last=end)


def filter_name(condition: Filter, lang: Language) -> str:
    labels = [label_name(condition.key, label, lang) for label in condition.values]
    if len(labels) > _MOST_LABELS_NAMED:
        others = phrase("others", lang, count=len(labels) - _MOST_LABELS_NAMED + 1)
        labels[_MOST_LABELS_NAMED - 1 :] = [others]
    sign = _SIGNS.get(condition.operator, condition.operator)
    return f"{key_name(condition.key, lang)} {sign} {' / '.join(labels)}"


def describe(query: Query, lang: Language) -> str:
    """Such as: revenue by Product, where Region = North, 2025, highest first, first 3 only."""
    subject = ", ".join(measure_name(measure, lang) for measure in query.measures)
    if query.by:
        keys = " × ".join(key_name(key, lang) for key in query.by)
        subject += " " + phrase("by", lang, keys=keys)
    parts = [subject]
    if query.filters:
        conditions = "; ".join(filter_name(each, lang) for each in query.filters)
        parts.append(phrase("where", lang, conditions=conditions))
    if query.period:
        parts.append(period_name(query.period, lang))
    if isinstance(query.against, Period):
        parts.append(phrase("against", lang, base=period_name(query.against, lang)))
    elif query.against:
        parts.append(phrase("against", lang, base=phrase(query.against, lang)))
    if query.by and query.ranking:
        parts.append(phrase(query.ranking, lang))
    if query.by and query.top:
        parts.append(phrase("top", lang, count=query.top))
    return ", ".join(parts)


def value_text(
    value: Decimal | None, unit: Unit, currency: str | None, lang: Language, *, signed: bool = False
) -> str:
    """Rounded for reading: no cents on large amounts, and three digits of a small number."""
    if value is None:
        return phrase("no_value", lang)
    if unit == "date":
        return format_day(date.fromordinal(int(value)).isoformat(), lang)
    if unit == "percent":
        return format_percent(value / 100, lang, signed=signed)
    if unit == "money":
        decimals = None if abs(value) < _CENTS_BELOW else 0
        return format_money(value, currency, lang, decimals, signed=signed)
    shown = rounded(value, max(2, 2 - value.adjusted())).normalize()
    return format_number(shown, lang, max(0, -int(shown.as_tuple().exponent)), signed=signed)


@cache
def _phrases() -> dict[str, list[str]]:
    return tomllib.loads(Path(__file__).with_name("phrases.toml").read_text(encoding="utf-8"))
