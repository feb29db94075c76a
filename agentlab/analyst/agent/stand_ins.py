"""What a model sees in place of each label. Nothing else decides what may leave the machine."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from decimal import Decimal
from string import ascii_uppercase

from sqlglot import exp

from agentlab.analyst.agent.words import IDENTIFIER, WORD, is_public
from agentlab.data.dataset import Column, Dataset
from agentlab.data.query import Key, Measure, Query, TimeUnit, unit_of
from agentlab.figures.text import fold

STAND_IN = re.compile(r"\b[A-Za-z][A-Za-z0-9]*\\?_[A-Za-z]{2,4}\b")
_LONGEST_PREFIX = 20
_LABELS_SAMPLED = 300
# A quantity, a rate or a year. A postcode, an account number or a latitude has more digits.
_SMALL_NUMBER = re.compile(r"-?\d{1,4}(?:\.\d{1,3})?")
# A statistic over one row is that row's cell, and a number this long may be a telephone's.
_SMALLEST_WITHHELD_VALUE = 10**8
_IDENTITY_ROLES = ("customer", "order")


@dataclass(frozen=True)
class Meaning:
    text: str
    """What is put back in its place."""
    column: str | None = None
    labels: tuple[str, ...] = ()
    """Several when a word of the question is a part of each. None if it is in no cell."""


class StandIns:
    """Names such as `Product_AB`, given in order of first use, so that a resumed run agrees."""

    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        self.meanings: dict[str, Meaning] = {}
        self.shown_as_is: set[tuple[str, str]] = set()
        """Each column and label that was sent unchanged."""
        self.names: dict[Meaning, str] = {}
        self._counts: Counter[str] = Counter()
        self._public_labels: dict[str, list[str]] = {}

    def show(self, key: Key, label: str | None) -> str | None:
        if label is None or isinstance(key, TimeUnit):
            return label
        if self.may_leave(self.dataset.column(key), label):
            self.shown_as_is.add((key, label))
            return label
        return self.name(Meaning(label, key, (label,)))

    def may_leave(self, column: Column, label: str) -> bool:
        if column.name in self.dataset.shared:
            return True
        if self.is_private(column):
            return False
        if column.kind == "date":
            return column == self.dataset.roles.get("date")
        if column.kind == "number":
            return _SMALL_NUMBER.fullmatch(label) is not None
        return is_public(label) and bool(self.public_labels(column))

    def is_private(self, column: Column) -> bool:
        """Whether even its labels from the closed list are names, as a customer's are."""
        is_identity = any(self.dataset.roles.get(role) == column for role in _IDENTITY_ROLES)
        return is_identity and column.name not in self.dataset.shared

    def may_show_value(self, measure: Measure, value: Decimal | None) -> bool:
        if value is None or measure.column is None or measure.column in self.dataset.shared:
            return True
        unit = unit_of(self.dataset, measure)
        if unit == "date":
            return self.dataset.column(measure.column) == self.dataset.roles.get("date")
        return unit != "number" or abs(value) < _SMALLEST_WITHHELD_VALUE

    def public_labels(self, column: Column) -> list[str]:
        """Its labels from the closed list, if they are most of it: among names, April is one."""
        if column.name not in self._public_labels:
            sample = self.sample(column)
            public = [label for label in sample if is_public(label)]
            self._public_labels[column.name] = public if 2 * len(public) >= len(sample) else []
        return self._public_labels[column.name]

    def sample(self, column: Column) -> list[str]:
        """The first labels of a text column in alphabetical order, the same on every run."""
        select = exp.select(column.sql).distinct().from_(self.dataset.sales)
        select = select.where(column.sql.is_(exp.null()).not_()).order_by(column.sql)
        return [str(label) for (label,) in self.dataset.fetch(select.limit(_LABELS_SAMPLED))]

    def name(self, meaning: Meaning) -> str:
        if meaning not in self.names:
            prefix = _prefix(meaning.column)
            name = f"{prefix}_{_letters(self._counts[prefix.lower()])}"
            self._counts[prefix.lower()] += 1
            self.names[meaning] = name
            self.meanings[name.lower()] = meaning
        return self.names[meaning]

    def meaning_of(self, name: str) -> Meaning | None:
        return self.meanings.get(name.strip(" '\"").replace("\\", "").lower())

    def looks_like_one(self, name: str) -> bool:
        """Whether a model wrote this as a stand-in, be it one that it was never given."""
        prefix, _, letters = name.replace("\\", "").rpartition("_")
        return letters.isupper() and prefix.lower() in self._counts

    def masked(self, query: Query) -> Query:
        filters = [
            replace(each, values=tuple(self.show(each.key, label) for label in each.values))
            for each in query.filters
        ]
        return replace(query, filters=filters)


def _prefix(column: str | None) -> str:
    if column is None or IDENTIFIER.search(column):
        return "Name"
    words = (re.sub("[^a-z0-9]", "", fold(word)) for word in WORD.findall(column))
    prefix = "".join(word.capitalize() for word in words)[:_LONGEST_PREFIX]
    return prefix if prefix[:1].isalpha() else "Name"


def _letters(number: int) -> str:
    """AA, AB, and so on. Digits would be taken for a figure or a rank."""
    spelt = ""
    while number or len(spelt) < 2:
        number, digit = divmod(number, len(ascii_uppercase))
        spelt = ascii_uppercase[digit] + spelt
    return spelt
