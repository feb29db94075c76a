"""What a header says that its column holds."""

import re
from enum import Enum, auto

from agentlab.analyst.reading.parsing import vocabulary as v
from agentlab.analyst.reading.parsing.words import fold, words

SHEET = "sheet"
"""The column added to a workbook's rows, to say which sheet each came from."""


class Role(Enum):
    REVENUE = auto()
    AMOUNT = auto()
    """Money that may or may not be the revenue: "Total", "Montant"."""
    PRICE = auto()
    QUANTITY = auto()
    DISCOUNT = auto()
    TAX = auto()
    SHIPPING = auto()
    COST = auto()
    IDENTIFIER = auto()
    TIME = auto()
    OTHER = auto()
    UNKNOWN = auto()


def role_of(header: str) -> Role:
    """For a column of numbers. The first that fits wins: "Sales tax" is a tax."""
    bare = header
    for qualifier in (v.WITH_TAX, v.BEFORE_TAX, v.GROSS, v.NET):
        bare = qualifier.removed_from(bare)
    if is_identifier(bare) and bare not in v.QUANTITY and bare not in v.AMOUNT:
        return Role.IDENTIFIER
    if bare in v.SALES_LABEL and not (bare := v.SALES_LABEL.removed_from(bare)):
        return Role.IDENTIFIER
    if bare in ("count", "nombre", "nb"):
        return Role.QUANTITY
    if header in v.NOT_SALES and bare not in v.PRICE and bare not in v.QUANTITY:
        return Role.OTHER
    if bare in v.PLANNED or bare in v.NOT_SOLD:
        return Role.OTHER
    if bare == "rate":
        return Role.PRICE
    if bare in v.SALES_PART and not v.SALES_PART.removed_from(bare):
        return Role.REVENUE
    for terms, role in (
        (v.DISCOUNT, Role.DISCOUNT),
        (v.TAX, Role.TAX),
        (v.RATIO, Role.OTHER),
        (v.SHIPPING, Role.SHIPPING),
        (v.COST, Role.COST),
    ):
        if bare in terms:
            return role
    if bare in v.PRICE and (bare not in v.AMOUNT or v.AMOUNT.removed_from(bare) in v.PER_UNIT):
        return Role.PRICE
    vague = header in v.VAGUE_AMOUNT or bare != " ".join(words(header))
    if vague and not _without_filler(v.VAGUE_AMOUNT.removed_from(bare)):
        return Role.AMOUNT
    if bare in v.QUANTITY and not any(bare in money for money in (v.AMOUNT, v.MONEY, v.VALUE)):
        return Role.QUANTITY
    if bare in v.REVENUE:
        return Role.REVENUE
    if bare in v.AMOUNT or (vague and bare in v.MONEY):
        return Role.AMOUNT
    return Role.TIME if is_time(header) else Role.UNKNOWN


def is_identifier(header: str) -> bool:
    return header in v.IDENTIFIER and not re.match(r"(number|no|num|#)\W*of", header.lower())


def is_time(header: str) -> bool:
    return any(header in terms for terms in (v.DATE, v.YEAR, v.MONTH, v.OTHER_TIME))


def is_document(header: str) -> bool:
    """An order's or an invoice's own number, as opposed to "Order status" or "Store ID"."""
    rest = v.IDENTIFIER.removed_from(v.DOCUMENT.removed_from(header))
    described = header in v.PLACE or any(
        rest in terms for terms in (v.OFFER, v.TRAIT, v.CUSTOMER, v.PERSON)
    )
    return header in v.DOCUMENT and (not rest or (is_identifier(header) and not described))


def is_known(header: str) -> bool:
    labels = (v.PLACE, v.OFFER, v.TRAIT, v.CUSTOMER, v.PERSON, v.PROSE, v.CONTACT, v.DOCUMENT)
    if len(words(header)) > 5:
        return False
    return role_of(header) is not Role.UNKNOWN or any(header in terms for terms in labels)


def is_total(label: str) -> bool:
    return re.fullmatch(v.TOTAL_LABEL, fold(label)) is not None


def _without_filler(text: str) -> str:
    return re.sub(r"[0-9\s]", "", v.AMOUNT_FILLER.removed_from(v.MONEY.removed_from(text)))
