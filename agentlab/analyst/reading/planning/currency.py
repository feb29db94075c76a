"""The currency of the amounts. Several are never added up."""

import re
from collections.abc import Iterable

from agentlab.analyst.reading.notes import listed
from agentlab.analyst.reading.parsing import vocabulary as v
from agentlab.analyst.reading.parsing.numbers import (
    GROUPERS,
    PADDING,
    currency_of,
    named_currency,
    scale_of,
)
from agentlab.analyst.reading.parsing.words import words
from agentlab.analyst.reading.planning.columns import Column
from agentlab.analyst.reading.planning.number_sql import any_of
from agentlab.analyst.reading.sources.workspace import literal
from agentlab.errors import UserError

_SCALE_IN_A_TITLE = re.compile(
    r"(?i)\b(in|en) (\S+ )?(thousands|milliers|millions|lakhs|crores|cents|centimes)"
    r"|((?<![0-9] )|(?<=[0-9]{4} ))\b[km](€|\$|eur\b|usd\b)|[$€£']000"
)
"""The "2 M€" of a target is no scale."""


def currency_column(columns: list[Column], money: list[Column]) -> Column | None:
    """The one that describes these amounts, unless their header names their own currency."""
    found = [
        column
        for column in columns
        if (column.name in v.CURRENCY and column.may_be_filled and not column.holds_numbers)
        or (column.share(_is_money_unit) > 0.9 and column.name not in v.PLACE)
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
            pattern = _unit_pattern(own, sorted(amounts.notation.tags))
            return amounts.table.matches(amounts.text, pattern) if own else "1 = 0"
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
        found = {_code(asked)}
    elif asked or len(found) > 1:
        cause = (
            f"has no amount in {asked!r}"
            if asked and filterable
            else "mixes currencies, which do not add up"
        )
        raise UserError(
            f"{table.name} {cause}: {money[0].name!r} is in {listed(sorted(found))}.",
            hint=f"Pass --currency {min(found)} to keep one, or --measure with a converted column.",
        )
    titled = [mention[0] for mention in _SCALE_IN_A_TITLE.finditer(table.title)]
    if scale := scale_of(", ".join([*(column.name for column in money), *titled, *found])):
        table.notes.add(scale)
        return None
    if units == {"$"} and not stated and not asked:
        table.notes.add("dollar")
    return _code(asked) if asked else next(filter(currency_of, found), None)


def require_named_currency(amount: Column, columns: list[Column]) -> None:
    """For a file that states none. In "local currency", each country may have its own."""
    countries = any(column.name in v.COUNTRY and column.distinct > 1 for column in columns)
    if countries and amount.name in v.LOCAL_CURRENCY:
        raise UserError(
            f"{amount.table.name}: {amount.name!r} covers several countries, whose currencies"
            " may not add up.",
            hint="Pass --measure with a converted column, or --currency if they all share one.",
        )


def require_one_basis(money: list[Column]) -> None:
    """Whether a credit is a sale or a return depends on whose ledger it is."""
    for column in money:
        tags, where = sorted(column.notation.tags), f"{column.table.name}: column {column.name!r}"
        if sides := [tag for tag in tags if tag.lower() in v.LEDGER_SIDES]:
            raise UserError(
                f"{where} marks amounts {listed(sides)}, which may be sales or returns.",
                hint="Remove the marks, and give the returns a minus sign.",
            )
        if len({tag in v.WITH_TAX for tag in tags}) > 1:
            raise UserError(
                f"{where} mixes amounts in {listed(tags)}, which do not add up.",
                hint="Write them all before tax, or all with tax.",
            )


def _is_money_unit(cell: str) -> bool:
    """Such as "EUR" and "kEUR", which add up no better than two currencies."""
    return bool(currency_of(cell) or currency_of(cell.strip("kKM ")))


def _code(text: str) -> str:
    return currency_of(text) or text.strip().upper()


def _in_headers(money: list[Column]) -> set[str]:
    return {code for column in money if (code := named_currency(column.name))}


def _unit_pattern(units: list[str], tags: list[str]) -> str:
    rest = f"[{(PADDING + GROUPERS).replace('-', '')}0-9.,-]*"
    return f"{rest}({any_of(units)}){rest}" + f"({any_of(tags)})? *" * bool(tags)
