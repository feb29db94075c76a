"""What a header says that its column holds."""

import re
from enum import Enum, auto
from functools import lru_cache

from agentlab.data.parsing import vocabulary as v
from agentlab.data.parsing.words import mentions, without, words
from agentlab.figures.text import fold

SUBJECTS = (v.PLACE, v.PRODUCT, v.RANGE, v.PROSE, v.TRAIT, v.PERSON, v.CUSTOMER)
"""What a column of labels may be about."""
SPAN = " … "
"""Joins the first and last of a row of periods, in the header of the column made of them."""
_LONGEST_HEADER_WORDS = 5


class Figure(Enum):
    REVENUE = auto()
    AMOUNT = auto()
    """Money that may or may not be the revenue: "Total", "Montant"."""
    PRICE = auto()
    QUANTITY = auto()
    DISCOUNT = auto()
    TAX = auto()
    SHIPPING = auto()
    FEE = auto()
    REFUND = auto()
    COST = auto()
    PROFIT = auto()
    IDENTIFIER = auto()
    TIME = auto()
    OTHER = auto()
    UNKNOWN = auto()


_BESIDE_THE_SALE = (
    (v.REFUND, Figure.REFUND),
    (v.WITHHELD, Figure.FEE),
    (v.DISCOUNT, Figure.DISCOUNT),
    (v.TAX, Figure.TAX),
    (v.RATIO, Figure.OTHER),
    (v.SHIPPING, Figure.SHIPPING),
    (v.FEE, Figure.FEE),
    (v.COST, Figure.COST),
    (v.EXPENSE, Figure.OTHER),
)


@lru_cache(maxsize=8192)
def figure_of(header: str) -> Figure:
    """For a column of numbers. The first that fits wins: "Sales tax" is a tax."""
    if SPAN in header:
        return Figure.REVENUE
    if header in v.CALENDAR_DATE and "to" not in words(header):
        return Figure.TIME
    bare = without(header, v.WITH_TAX, v.BEFORE_TAX, v.BEFORE_FEES, v.GROSS, v.NET)
    if is_identifier(bare) and not mentions(bare, v.QUANTITY, v.AMOUNT):
        return Figure.IDENTIFIER
    if v.SALES_LABEL.spell(bare):
        return Figure.IDENTIFIER
    bare = v.SALES_LABEL.removed_from(bare)
    if bare in ("count", "nombre", "nb"):
        return Figure.QUANTITY
    if bare == "rate":
        return Figure.PRICE
    if mentions(bare, v.PLANNED, v.OTHER_PERIOD):
        return Figure.OTHER
    if header in v.PROFIT:
        return Figure.OTHER if header in v.RATIO else Figure.PROFIT
    if header in v.NOT_SALES and not mentions(bare, v.PRICE, v.QUANTITY, v.COST):
        return Figure.OTHER
    if v.SALES_PART.spell(bare):
        return Figure.REVENUE
    for terms, figure in _BESIDE_THE_SALE:
        if bare in terms:
            return figure
    return _figure_of_the_sale(header, bare)


def _figure_of_the_sale(header: str, bare: str) -> Figure:
    if bare in v.PRICE and (bare not in v.AMOUNT or v.AMOUNT.removed_from(bare) in v.PER_UNIT):
        return Figure.PRICE
    vague = header in v.VAGUE_AMOUNT or bare != " ".join(words(header))
    if vague and not re.search(
        r"[^0-9\s]", without(bare, v.VAGUE_AMOUNT, v.MONEY, v.AMOUNT_FILLER)
    ):
        return Figure.AMOUNT
    if bare in v.QUANTITY and not mentions(bare, v.AMOUNT, v.MONEY, v.VALUE):
        return Figure.QUANTITY
    if bare in v.REVENUE:
        return Figure.REVENUE
    if bare in v.AMOUNT or (vague and bare in v.MONEY):
        return Figure.AMOUNT
    return Figure.TIME if is_time(header) else Figure.UNKNOWN


def is_identifier(header: str) -> bool:
    return header in v.IDENTIFIER and not re.match(r"(number|no|num|#)\W*of", header.lower())


def is_time(header: str) -> bool:
    return mentions(header, v.DATE, v.YEAR, v.MONTH, v.OTHER_TIME)


def is_document(header: str) -> bool:
    """An order's or an invoice's own number, as opposed to "Order status" or "Store ID"."""
    rest = without(header, v.DOCUMENT, v.IDENTIFIER)
    described = header in v.PLACE or mentions(rest, v.PRODUCT, v.TRAIT, v.CUSTOMER, v.PERSON)
    return header in v.DOCUMENT and (not rest or (is_identifier(header) and not described))


def is_known(header: str) -> bool:
    if len(words(header)) > _LONGEST_HEADER_WORDS:
        return False
    return figure_of(header) is not Figure.UNKNOWN or mentions(
        header, *SUBJECTS, v.CONTACT, v.DOCUMENT
    )


def is_total(label: str) -> bool:
    return re.fullmatch(v.TOTAL_LABEL, fold(label)) is not None
