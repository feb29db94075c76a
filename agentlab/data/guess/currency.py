"""The currency of the amounts, and their scale. Several currencies are never added up."""

import re
from collections import Counter
from collections.abc import Sequence

from agentlab.data.execution.expressions import column_names, parse_expression
from agentlab.data.options import ReadOptions
from agentlab.data.parsing import vocabulary as v
from agentlab.data.parsing.roles import Figure
from agentlab.data.parsing.words import words
from agentlab.data.questions import listed
from agentlab.data.recipe import Recipe
from agentlab.data.sources.table import RawColumn, RawTable
from agentlab.errors import UserError
from agentlab.figures.currencies import CODES_THAT_ARE_WORDS, currency_of

_SCALE_IN_A_TITLE = re.compile(
    r"(?i)\b(in|en|em) (\S+ )?(thousands|milliers|miles|milhares|millions|lakhs|crores|cents)"
    r"|((?<![0-9] )|(?<=[0-9]{4} ))\b[km](€|\$|eur\b|usd\b)|[$€£']000"
)
"""The "2 M€" of a target is no scale."""


def settle_currency(recipe: Recipe, table: RawTable, options: ReadOptions) -> Recipe:
    """The recipe with its currency, or with the column that gives it row by row."""
    if recipe.revenue is None:
        return recipe
    names = column_names(parse_expression(recipe.revenue.value))
    money = [column for column in map(table.column, names) if column.holds_numbers]
    stated = table.column(recipe.currency_column[0]) if recipe.currency_column else None
    column = stated or currency_column(money, table)
    found = currencies_of(money, table, column)
    asked = _code(options.currency) if options.currency else recipe.currency
    if options.currency and found and asked not in found and (table.complete or not column):
        raise UserError(
            f"{table.name} has no amount in {options.currency!r}: it has {listed(found)}.",
            hint=f"Pass --currency {found[0]}.",
        )
    if len(found) == 1 and scale_of(found[0]):
        return recipe.edited(currency=currency_of(found[0][1:]), currency_column=())
    if column:
        return recipe.edited(currency=asked, currency_column=(column.name,))
    if len(found) > 1:
        raise UserError(
            f"{table.name} mixes currencies, which do not add up: {listed(found)}.",
            hint="Export one currency at a time, or add a column of currencies.",
        )
    if not found and not asked and _is_in_local_currencies(money, table):
        raise UserError(
            f"{table.name}: {money[0].name!r} covers several countries, whose currencies may"
            " not add up.",
            hint="Pass --measure with a converted column, or --currency if they all share one.",
        )
    return recipe.edited(currency=asked or next(iter(found), None))


def currency_column(money: Sequence[RawColumn], table: RawTable) -> RawColumn | None:
    """The one that describes these amounts, unless their header names their own currency."""
    if not money or _in_headers(money):
        return None
    own = set(words(money[-1].name))

    def describes_amounts(column: RawColumn) -> bool:
        if column.holds_numbers or (table.complete and not column.filled):
            return False
        named = column.name in v.CURRENCY and column.figure is Figure.UNKNOWN
        return named or (column.share(_is_money_unit) > 0.9 and column.name not in v.PLACE)

    def distance(column: RawColumn) -> tuple[int, int]:
        other = set(words(v.CURRENCY.removed_from(column.name)))
        return -len(own & other), len(other - own)

    return min(filter(describes_amounts, table.columns), key=distance, default=None)


def currencies_of(
    money: Sequence[RawColumn], table: RawTable, column: RawColumn | None = None
) -> list[str]:
    """The commonest first. "$" is the sign of many currencies, so it yields to any name."""
    codes: Counter[str] = Counter(_in_headers(money))
    if column := column or currency_column(money, table):
        for label, count in column.counts.items():
            codes[_code(label)] += count
    units = {unit for amounts in money for unit in amounts.notation.units}
    if not codes or (units != {"$"} and not column):
        codes.update(sorted(str(currency_of(unit)) for unit in units))
    return [code for code, _ in codes.most_common()]


def scale_of(text: str) -> str | None:
    """What turns "Sales (k€)" or "amount_cents" into whole units, as in `* 1000`."""
    return next((scale for scale, terms in v.SCALES.items() if text in terms), None)


def scale_in_table(money: Sequence[RawColumn], table: RawTable) -> str | None:
    titled = [mention[0] for mention in _SCALE_IN_A_TITLE.finditer(table.title)]
    units = currencies_of(money, table)
    said = [*(column.name for column in money), *titled, *(units if len(units) == 1 else ())]
    return next(filter(None, map(scale_of, said)), None)


def _is_in_local_currencies(money: Sequence[RawColumn], table: RawTable) -> bool:
    countries = any(column.name in v.COUNTRY and column.distinct > 1 for column in table.columns)
    return countries and any(column.name in v.LOCAL_CURRENCY for column in money)


def _is_money_unit(cell: str) -> bool:
    """Such as "EUR" and "kEUR", which add up no better than two currencies."""
    return bool(currency_of(cell) or currency_of(cell.lstrip("kKM ")))


def _code(text: str) -> str:
    return currency_of(text) or text.strip().upper()


def _in_headers(money: Sequence[RawColumn]) -> set[str]:
    """Of "Amount (EUR)" or "ventes_euro"."""
    found = set()
    for column in money:
        signed = re.findall(r"[A-Z]{0,2}\$|[^\w\s()\[\]]", column.name)
        named = [word for word in words(column.name) if len(word) > 2 and word != "pound"]
        codes = [code for code in map(currency_of, signed + named) if code]
        found.update([code for code in codes if code not in CODES_THAT_ARE_WORDS][:1])
    return found
