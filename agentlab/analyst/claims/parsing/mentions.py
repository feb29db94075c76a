"""A text becomes a row of mentions, each a figure, a name, a period or a word."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache

from agentlab.analyst.claims import periods
from agentlab.analyst.claims.ledger import Ledger
from agentlab.analyst.claims.parsing.dates import find_periods
from agentlab.analyst.claims.parsing.names import Names
from agentlab.analyst.claims.parsing.numerals import in_digits
from agentlab.analyst.claims.scope import TIME
from agentlab.analyst.claims.vocabulary import IMPLIED, Cue, meanings
from agentlab.analyst.claims.vocabulary.words import Phrase, Word, flatten, phrase, split_words
from agentlab.config import Language
from agentlab.figures.numbers import Number, find_numbers

_TABLES = ("cues", "figures", "ordinals", "counts", "periods", "columns")
_MEASURE_WORDS = frozenset({Cue.AMOUNT, Cue.SALES, Cue.QUANTITY, Cue.TOTAL})
DASHES = ("-", "–", "/", "→", "->")
_NOT_NOUNS = ("ed", "ing", "ly", "é", "ent", "ous", "ful", "ive")
_DAY_OR_MONTH_FIRST = re.compile(r"(?:(?:0\d|1[0-2])/){2}")
_GLUED = re.compile(r"(?<=\d)[^\W\d_]+")


@dataclass(frozen=True, slots=True)
class Mention:
    start: int
    end: int
    text: str
    cues: frozenset[Cue] = frozenset()
    axis: str = ""
    items: tuple[str, ...] = ()
    """The members of the column `axis`, or the periods if that is `TIME`."""
    noun: str | None = None
    """The column or the grain of time that a word such as "region" or "month" stands for."""
    number: Number | None = None
    in_words: bool = False
    """The number is a word such as "half" or "twice", which is never exact."""
    ordinal: int | None = None
    count: int | None = None
    """The 3 of "top 3", which is no figure."""
    tally: tuple[int, ...] = ()
    """The two numbers of "3 regions out of 4"."""
    unknown: bool = False

    @property
    def is_member(self) -> bool:
        return self.axis not in ("", TIME)

    @property
    def may_be_noun(self) -> bool:
        """An unknown word that does not end like a verb, an adverb or an adjective."""
        return self.unknown and not self.text.endswith(_NOT_NOUNS)

    def says(self, *cues: Cue) -> bool:
        return not self.cues.isdisjoint(cues)


NOBODY = Mention(0, 0, "")


def first_saying(mentions: Iterable[Mention], *cues: Cue) -> Mention | None:
    return next((mention for mention in mentions if mention.says(*cues)), None)


def any_says(mentions: Iterable[Mention], *cues: Cue) -> bool:
    return first_saying(mentions, *cues) is not None


class Scanner:
    """At each word, the longest thing that starts there wins."""

    def __init__(self, ledger: Ledger) -> None:
        self.months = ledger.months
        self.names = Names(ledger)

    def scan(self, text: str, lang: Language) -> list[Mention]:
        flat = flatten(text)
        words = split_words(flat)
        spans: dict[int, Mention] = {}
        for one in find_numbers(in_digits(text, flat), lang):
            spans[one.start] = Mention(one.start, one.end, text[one.start : one.end], number=one)
        for start, (end, period) in find_periods(text, flat, self.months).items():
            is_ambiguous = lang == "en" and _DAY_OR_MONTH_FIRST.match(text, start)
            cues = frozenset({Cue.NARROWING} if is_ambiguous else ())
            if start not in spans or end >= spans[start].end:
                spans[start] = Mention(start, end, text[start:end], cues, TIME, (period,))
        mentions: list[Mention] = []
        for index, word in enumerate(words):
            done = mentions[-1].end if mentions else 0
            numbers_item = flat[word.start - 1].isdigit() and word is not words[-1]
            if word.start < done or (word.key == "." and not numbers_item):
                continue
            reach = max(self.names.longest.get(word.key, 1), _longest_phrases().get(word.key, 1))
            ahead = [word, *words[index + 1 : index + reach]]
            members = list(self._members(text, ahead, mentions[-1] if mentions else NOBODY))
            found = [spans[word.start]] if word.start in spans else []
            is_as_spelt = all(member.text in member.items for member in members)  # Mars, mars.
            candidates = members + found if is_as_spelt else found + members
            candidates += self._vocabulary(text, ahead)
            best = max(candidates, key=lambda mention: mention.end)
            mentions.append(best)
            if best.number and (suffix := _GLUED.match(flat, best.end)):  # The x of "2x".
                mentions += self._vocabulary(text, [Word(suffix[0], *suffix.span())])
        return mentions

    def _members(self, text: str, words: list[Word], before: Mention) -> Iterator[Mention]:
        for key, blank in _prefixes(text, words):
            known = self.names.members.get(key, [])
            announced = [pair for pair in known if before.noun == pair[0]]
            exact = [pair for pair in known if pair[1] == blank.text]
            for column, label in announced or exact or known:
                if announced or _stands_out(blank.text, label, before, alone=blank.text == text):
                    yield replace(blank, axis=column, items=(label,))
                    return

    def _vocabulary(self, text: str, words: list[Word]) -> Iterator[Mention]:
        for key, blank in _prefixes(text, words):
            if key in self.names.measures:
                yield replace(blank, cues=frozenset({self.names.measures[key]}))
                return
            if key in self.names.columns:
                yield replace(blank, noun=self.names.columns[key])
                return
            if any(key in meanings(table) for table in _TABLES):
                yield replace(_known(key), start=blank.start, end=blank.end, text=blank.text)
                return
        yield replace(blank, unknown=blank.text[0].isalnum())


def _prefixes(text: str, words: list[Word]) -> Iterator[tuple[Phrase, Mention]]:
    """Longest first."""
    keys, start = tuple(word.key for word in words), words[0].start
    for length in range(len(words), 0, -1):
        end = words[length - 1].end
        yield keys[:length], Mention(start, end, text[start:end])


def _stands_out(written: str, label: str, before: Mention, *, alone: bool) -> bool:
    """Whether a label such as `12`, `CA`, `IN` or `Est` is meant as one here."""
    cues = meanings("cues").get(phrase(written), [])
    if not any(map(str.isalpha, written)):
        return False
    if not _MEASURE_WORDS.isdisjoint(cues):
        return written == label and before.says(Cue.WITHIN)
    if alone:
        return True
    if len(written) <= 2:
        is_as_spelt = written == label or written.isupper()
        return is_as_spelt and (len(written) == 2 or before is not NOBODY)
    is_marked = not written.islower() or before.text.lower() == "l"
    return not cues or (is_marked and flatten(written) != f"{flatten(label)}s")


@cache
def _known(key: Phrase) -> Mention:
    cues, figure, ordinal, count, period, _ = (meanings(table).get(key, []) for table in _TABLES)
    return Mention(
        0,
        0,
        "",
        cues=frozenset(cue for name in cues for cue in IMPLIED.get(Cue(name), [Cue(name)])),
        noun=next((grain for grain in period if grain in periods.GRAINS and not cues), None),
        number=find_numbers(figure[0], "en")[0] if figure else None,
        in_words=bool(figure),
        ordinal=int(ordinal[0]) if ordinal else None,
        count=int(count[0]) if count and count != ["1"] else None,
    )


@cache
def _longest_phrases() -> dict[str, int]:
    keys = sorted((key for table in _TABLES for key in meanings(table) if key), key=len)
    return {key[0]: len(key) for key in keys}
