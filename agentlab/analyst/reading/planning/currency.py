"""The currency of the amounts. Several are never added up."""

import re
from collections.abc import Iterable

from agentlab.analyst.reading.notes import listed
from agentlab.analyst.reading.parsing import vocabulary as v
from agentlab.analyst.reading.parsing.numbers import GROUPERS, PADDING, currency_of, named_currency
from agentlab.analyst.reading.parsing.words import words
from agentlab.analyst.reading.planning.columns import Column
from agentlab.analyst.reading.planning.number_sql import any_of
from agentlab.analyst.reading.sources.workspace import literal
from agentlab.errors import UserError

_SCALE_IN_A_TITLE = re.compile(r"(?i)\b(in|en) (thousands|milliers|millions)|\b(k€|keur)|[$€£']000")


def currency_column(columns: list[Column], money: list[Column]) -> Column | None:
    """The one that describes these amounts, unless their header names their own currency."""
    found = [
        column
        for column in columns
        if (column.name in v.CURRENCY and column.may_be_filled and not column.holds_numbers)
        or (column.share(currency_of) > 0.9 and column.name not in v.PLACE)
    ]
    if not found or _in_headers(money):
        return None
    own = set(words(money[0].name))

    def distance(column: Column) -> tuple[int, int]:
        other = set(words(v.CURRENCY.removed_from(column.name)))
        return -len(own & other), len(other - own)

    return min(found, key=distance)


def currency_filter(asked: str, money: list[Column], column: Column | None) -> str | None:
    """The condition that keeps the rows in the currency asked for."""
    code = _code(asked)
    if column:
        spellings = {code, *(s.upper() for s, c in v.CURRENCY_SIGNS.items() if c == code)}
        return f"upper(trim({column.text})) IN ({', '.join(map(literal, sorted(spellings)))})"
    for amounts in money:
        units = sorted(amounts.notation.units)
        if len(set(map(currency_of, units))) > 1:
            own = [unit for unit in units if currency_of(unit) == code]
            return amounts.table.matches(amounts.text, _unit_pattern(own)) if own else "1 = 0"
    return None


def settle_currency(money: list[Column], labels: Iterable[str], asked: str | None) -> str | None:
    """An ISO code if the file gives one. `labels` are the values of the currency column."""
    table = money[0].table
    units = {unit for column in money for unit in column.notation.units}
    stated = {_code(label) for label in labels} or _in_headers(money)
    # "$" is the sign of many currencies, so it yields to any name.
    signed = {str(currency_of(unit)) for unit in units if not (stated and units == {"$"})}
    found = stated | signed
    filterable = len(signed) < 2 or sum(bool(column.notation.units) for column in money) == 1
    if asked and filterable and (not found or _code(asked) in found):
        return _code(asked)
    if asked or len(found) > 1:
        cause = (
            f"has no amount in {asked!r}"
            if asked and filterable
            else "mixes currencies, which do not add up"
        )
        raise UserError(
            f"{table.name} {cause}: {money[0].name!r} is in {listed(sorted(found))}.",
            hint=f"Pass --currency {min(found)} to keep one, or --measure with a converted column.",
        )
    if any(column.name in v.SCALED for column in money) or _SCALE_IN_A_TITLE.search(table.title):
        table.notes.add("scaled", column=money[0].name)
        return None
    if units == {"$"} and not stated:
        table.notes.add("dollar")
    return next(filter(currency_of, found), None)


def _code(text: str) -> str:
    return currency_of(text) or text.strip().upper()


def _in_headers(money: list[Column]) -> set[str]:
    return {code for column in money if (code := named_currency(column.name))}


def _unit_pattern(units: list[str]) -> str:
    rest = f"[{(PADDING + GROUPERS).replace('-', '')}0-9.,-]*"
    return f"{rest}({any_of(units)}){rest}"
