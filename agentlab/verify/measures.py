"""The measures of the data that a naming word may stand for."""

from collections.abc import Iterator

from agentlab.data.dataset import Dataset
from agentlab.data.query import (
    AVERAGE_ORDER,
    AVERAGE_PRICE,
    CUSTOMERS,
    DISCOUNT_RATE,
    DISCOUNTS,
    ORDERS,
    PROFIT,
    REVENUE,
    ROWS,
    UNITS,
    Measure,
)
from agentlab.figures.numbers import Number
from agentlab.verify.mentions import Mention
from agentlab.verify.naming import COUNTED, Naming
from agentlab.verify.questions import Fit, NotUnderstood, Option
from agentlab.verify.vocabulary import keys_of, vocabulary

_ROLES = ("revenue", "units", "profit", "cost")
_TERMS = (*_ROLES, "margin", "price", "discount")
_SEVERAL_MEANINGS = {"price": [AVERAGE_PRICE], "discount": [DISCOUNTS, DISCOUNT_RATE]}
_PLAIN_TOTALS = {("total",), ("total", "price"), ("montant",)}


def find_measures(
    naming: Naming, number: Number | None, dataset: Dataset
) -> Iterator[Option[Measure]]:
    word = naming.word
    if word.is_a("foreign"):
        raise NotUnderstood(f"the data does not give {word.text!r}")
    if word.is_a("count") or (word.is_a("sales") and naming.words.has("count")):
        yield Option(ROWS)
        yield Option(_orders(dataset))
        yield Option(UNITS, Fit.PLAUSIBLE)
    elif word.is_a("basket"):
        yield _basket(dataset)
    elif word.is_a(*COUNTED):
        yield from _counts(word, dataset)
    elif word.column and (word.names_a_key or not word.holds_numbers):
        is_asked = naming.words.has("count", "distinct", "total", "spans") and not naming.words.has(
            "member"
        )
        distinct = Measure("distinct", word.column.name)
        yield Option(distinct, Fit.PLAIN if is_asked else Fit.PLAUSIBLE)
        yield Option(ROWS, Fit.STRAINED)
    else:
        yield from _amounts(naming, dataset)
        yield from _loose_counts(word, number, dataset)


def _orders(dataset: Dataset) -> Measure:
    return ORDERS if "order" in dataset.roles else ROWS


def _basket(dataset: Dataset) -> Option[Measure]:
    """With no order number a row is one sale, unless it sums up a whole month."""
    if "order" in dataset.roles:
        return Option(AVERAGE_ORDER)
    return Option(REVENUE, Fit.PLAIN if dataset.grain in (None, "hour", "day") else Fit.PLAUSIBLE)


def _counts(word: Mention, dataset: Dataset) -> Iterator[Option[Measure]]:
    if word.holds_numbers and word.column:
        yield Option(Measure("sum", word.column.name))
    if word.is_a("customers"):
        yield Option(CUSTOMERS)
        yield Option(ROWS, Fit.PLAUSIBLE)  # Many authors call each row a customer.
    elif word.is_a("orders"):
        yield Option(_orders(dataset))
        yield Option(ROWS, Fit.STRAINED)
    else:
        yield Option(ROWS)
        yield Option(_orders(dataset), Fit.PLAIN if word.is_a("transactions") else Fit.STRAINED)


def _loose_counts(
    word: Mention, number: Number | None, dataset: Dataset
) -> Iterator[Option[Measure]]:
    """Authors write "sales" for units or orders, and "items" for rows."""
    is_whole = number is None or (number.is_bare and number.value % 1 == 0)
    if word.is_a("sales", "sold") and (is_whole or (number and number.is_percent)):
        fit = Fit.PLAUSIBLE if number and number.is_bare else Fit.STRAINED
        if number and number.is_bare and word.column is None and word.is_a("sales"):
            fit = Fit.PLAIN
        for measure in (UNITS, ROWS, _orders(dataset), REVENUE):
            yield Option(measure, fit)
    if word.is_a("units") and is_whole:
        yield Option(ROWS, Fit.PLAUSIBLE if "units" in dataset.roles else Fit.PLAIN)
        yield Option(_orders(dataset), Fit.PLAUSIBLE)


def _amounts(naming: Naming, dataset: Dataset) -> Iterator[Option[Measure]]:
    """A term names its measure, and any column that bears the same name."""
    word = naming.word
    if word.column:
        yield Option(_sum_of(word.column.name, dataset))
    term = next((cue for cue in _TERMS if word.is_a(cue)), None)
    if term is None and not word.is_a("sales"):
        return
    term = term or "revenue"
    # `Shipping Cost` is its own column, and not the cost.
    fit = Fit.PLAIN if word.column is None or _terms_in(word.text) else Fit.STRAINED
    says_how = naming.words.has("mean", "median", "total") or " " in word.text
    if term == "discount" and not says_how:
        fit = min(fit, Fit.PLAUSIBLE)  # "A 20% discount" is a level of discount, not their total.
    for measure in _SEVERAL_MEANINGS.get(term, [Measure(term)]):
        yield Option(measure, fit)
    has_a_better_meaning = term in _ROLES and term in dataset.roles
    for name in _columns_named(term, dataset):
        yield Option(
            _sum_of(name, dataset), min(fit, Fit.PLAUSIBLE) if has_a_better_meaning else fit
        )
    if term == "margin":
        yield Option(PROFIT, Fit.PLAUSIBLE)


def _columns_named(term: str, dataset: Dataset) -> Iterator[str]:
    for column in dataset.columns:
        terms = _terms_in(column.name)
        if "sales" in terms or keys_of(column.name) in _PLAIN_TOTALS:
            terms |= {"revenue"}
        if column.kind == "number" and term in terms:
            yield column.name


def _terms_in(name: str) -> frozenset[str]:
    keys = tuple(
        key for key in keys_of(name) if key.isalnum() and key not in ("total", "usd", "eur")
    )
    return vocabulary("fr").cues.get(keys, frozenset())


def _sum_of(column: str, dataset: Dataset) -> Measure:
    for role in _ROLES:
        if role in dataset.roles and dataset.roles[role].name == column:
            return Measure(role)
    return Measure("sum", column)
