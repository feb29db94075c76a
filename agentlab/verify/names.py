"""The columns and labels of a dataset, found by any spelling."""

import re
from collections import Counter, defaultdict
from pathlib import PurePath

from agentlab.data.dataset import Column
from agentlab.data.query import ROWS, Key, Query, run_query
from agentlab.data.query.keys import number_label
from agentlab.figures.numbers import Number
from agentlab.verify.answers import Answers
from agentlab.verify.questions import Scope
from agentlab.verify.vocabulary import keys_of, vocabulary

Member = tuple[Key, str]
MOST_LABELS = 20_000
"""In each column. The labels with the most rows are the ones known."""

_MOST_LEVELS = 100
_BRACKETS = re.compile(r"\s*[(\[].*?[)\]]")
_SAYS_NOTHING = {"id", "key", "name", "nom", "code", "usd", "eur", "gbp", "inr", "the", "total"}


def name_key(text: str) -> str:
    """The same for `Unit price`, `unit_price` and `UnitPrices`."""
    return "".join(key for key in keys_of(text) if key.isalnum())


class Names:
    def __init__(self, answers: Answers, title: str) -> None:
        self.answers = answers
        self.dataset = dataset = answers.dataset
        headers = Counter(word for each in dataset.columns for word in set(keys_of(each.name)))
        self.goods = {word for word, count in headers.items() if count > 2} - _SAYS_NOTHING
        """What is sold, where the headers say it: the `pizza` of `pizza_size` and `pizza_name`."""
        self.topic = self.goods | self._topic_words(title)
        self.columns: dict[str, Column] = {}
        for spell in (self._full_names, self._short_names):
            for column in dataset.columns:
                for name in filter(None, spell(column)):
                    self.columns.setdefault(name, column)
        self.members: defaultdict[str, list[Member]] = defaultdict(list)
        self.labels: defaultdict[str, dict[str, str]] = defaultdict(dict)
        for column in dataset.columns:
            if column.kind == "text":
                self._add_labels(column)
        for spellings in vocabulary("en").synonyms:
            keys = [name_key(spelling) for spelling in spellings]
            found = [member for key in keys for member in self.members.get(key, ())]
            for key in keys:
                if found and key not in self.members:
                    self.members[key] = found

    def column_for(self, noun: str) -> Column | None:
        """The column that the recipe takes for the products or the customers."""
        roles = {
            "product": "product",
            "produit": "product",
            "customer": "customer",
            "client": "customer",
        }
        return self.dataset.roles.get(roles.get(name_key(noun), ""))

    def is_a_code(self, column: Column, digits: str) -> bool:
        """Whether the number names something in this column, as in `Store 14`."""
        if column.kind == "text":
            return digits in self.labels[column.name]
        cues = vocabulary("en").cues.get(keys_of(column.name), frozenset())
        cues |= vocabulary("fr").cues.get(keys_of(column.name), frozenset())
        roles = (self.dataset.roles.get(role) for role in ("customer", "product"))
        is_a_key = "dimension" in cues or "id" in keys_of(column.name)
        is_a_key = is_a_key or column in (*self.dataset.breakdowns, *roles)
        return is_a_key and digits in self.answers.by_label(ROWS, Scope(), column.name)

    def level_of(self, column: Column, number: Number) -> str | None:
        """The label of a number in a column that has few, such as a discount of 20 %."""
        levels = self.answers.by_label(ROWS, Scope(), column.name)
        values = [number.value, number.value / 100] if number.is_percent else [number.value]
        found = (label for label in map(number_label, values) if label in levels)
        return next(found, None) if len(levels) <= _MOST_LEVELS else None

    def _topic_words(self, title: str) -> set[str]:
        """What all the data is about, which narrows nothing."""
        texts = [keys_of(column.name) for column in self.dataset.columns if column.kind == "text"]
        files = " ".join(PurePath(source).stem for source in self.dataset.sources)
        return {
            *(word for header in texts for word in header),
            *keys_of(f"{files} {title}"),
        }

    def _full_names(self, column: Column) -> list[str]:
        return [name_key(column.name), name_key(_BRACKETS.sub("", column.name))]

    def _short_names(self, column: Column) -> list[str]:
        """`Customer Age` is also `age`, and `Store ID` is also `store`."""
        words = keys_of(_BRACKETS.sub("", column.name))
        telling = [word for word in words if word.isalpha() and word not in _SAYS_NOTHING]
        return [name for name in ("".join(telling), *telling[-1:]) if name not in self.goods]

    def _add_labels(self, column: Column) -> None:
        query = Query([ROWS], by=[column.name], top=MOST_LABELS)
        for row in run_query(self.dataset, query).rows:
            label = row.labels[0]
            if label is not None and len(label) < 120:
                words = [word for word in keys_of(label) if word.isalnum()]
                short = [word for word in words if word != "the" and word not in self.goods]
                for key in {"".join(words), "".join(short)} - {""}:
                    self.members[key].append((column.name, label))
                    self.labels[column.name][key] = label
