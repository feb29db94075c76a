"""What the file itself adds to the vocabulary: its members and its column names."""

from collections.abc import Iterator
from functools import cache
from itertools import permutations
from typing import get_args

from babel import Locale

from agentlab.analyst.claims.ledger import Ledger
from agentlab.analyst.claims.vocabulary import Cue, meanings, spellings
from agentlab.analyst.claims.vocabulary.words import Phrase, phrase
from agentlab.config import Language


class Names:
    def __init__(self, ledger: Ledger) -> None:
        self.members: dict[Phrase, list[tuple[str, str]]] = {}
        """The column and label of each member that a phrase may name."""
        self.columns: dict[Phrase, str] = {}
        self.measures: dict[Phrase, Cue] = {}
        for dimension in ledger.sales.dimensions:
            self._add_members(dimension.name, ledger)
            self.columns.setdefault(phrase(dimension.name), dimension.name)
        for dimension in ledger.sales.dimensions:
            for synonym in _synonyms(phrase(dimension.name)):
                self.columns.setdefault(synonym, dimension.name)
        reading = ledger.sales.reading
        for name, cue in ((reading.measure, Cue.AMOUNT), (reading.quantity, Cue.QUANTITY)):
            known = meanings("cues").get(phrase(name or ""), [Cue.FOREIGN])
            if name and Cue.FOREIGN in known:
                self.measures[phrase(name)] = cue
        self.longest: dict[str, int] = {}
        """The most words in a name that starts with a given word."""
        for key in filter(None, (*self.members, *self.columns, *self.measures)):
            self.longest[key[0]] = max(len(key), self.longest.get(key[0], 0))

    def _add_members(self, column: str, ledger: Ledger) -> None:
        keys = [(phrase(label), label) for label in ledger.members(column) if label]
        for key, label in keys:
            self.members.setdefault(key, []).append((column, label))
        if column in ledger.short_columns:
            for key, label in keys:
                for other in _other_spellings(key):
                    self.members.setdefault(other, [(column, label)])


def _synonyms(column: Phrase) -> Iterator[Phrase]:
    nouns = meanings("columns")
    kinds = nouns.get(column) or [kind for word in column for kind in nouns.get((word,), ())]
    for kind in kinds[-1:]:
        yield from map(phrase, spellings("columns")[kind])


def _other_spellings(key: Phrase) -> Iterator[Phrase]:
    yield from _translations().get(key, ())
    yield ("".join(key),)
    if len(key) > 1 and Cue.ARTICLE in meanings("cues").get(key[:1], ()):
        yield key[1:]
    for endings in spellings("endings").values():
        for ending, other in permutations(endings, 2):
            if key and len(key[-1]) > len(ending) + 1 and key[-1].endswith(ending):
                yield (*key[:-1], key[-1].removesuffix(ending) + other)


@cache
def _translations() -> dict[Phrase, list[Phrase]]:
    territories = [Locale(lang).territories for lang in get_args(Language)]
    countries = [[names[code] for names in territories if code in names] for code in territories[0]]
    groups = [list(map(phrase, group)) for group in (*countries, *spellings("labels").values())]
    return {key: group for group in groups for key in group}
