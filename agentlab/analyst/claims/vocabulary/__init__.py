"""The words of sales reports. Each language is one TOML file, and all are read at once."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import StrEnum, auto
from functools import cache
from importlib.resources import files
from itertools import product
from typing import get_args

from agentlab.analyst.claims.vocabulary.words import Phrase, flatten, phrase
from agentlab.config import Language


class Cue(StrEnum):
    """What a word tells about the figures near it. One word may carry several cues."""

    # What is measured. FOREIGN is whatever the totals cannot answer, such as a margin.
    AMOUNT = auto()
    SALES = auto()
    QUANTITY = auto()
    SOLD = auto()
    ROWS = auto()
    ORDERS = auto()
    PRICE = auto()
    BASKET = auto()
    FOREIGN = auto()
    # What is computed from it.
    PRICE_EFFECT = auto()
    VOLUME_EFFECT = auto()
    AVERAGE = auto()
    PER = auto()
    MONTHLY = auto()
    QUARTERLY = auto()
    YEARLY = auto()
    DAILY = auto()
    SHARE = auto()
    POINTS = auto()
    TIMES = auto()
    MULTIPLIED = auto()
    DIVIDED = auto()
    CHANGE = auto()
    GAP = auto()
    # Which way: as a noun, as a verb, as a comparative.
    RISE = auto()
    FALL = auto()
    ROSE = auto()
    FELL = auto()
    FLAT = auto()
    FASTER = auto()
    MORE = auto()
    LESS = auto()
    # Against what. AS and SINCE introduce the base only after a comparison: "up 5% on 2024".
    THAN = auto()
    AS = auto()
    SINCE = auto()
    YEAR_ON_YEAR = auto()
    YEAR_BEFORE = auto()
    YEAR_AFTER = auto()
    PREVIOUS = auto()
    # The ends of a period.
    THROUGH = auto()
    STARTING = auto()
    UNTIL = auto()
    TO_DATE = auto()
    BEFORE_OR_AFTER = auto()
    # Just before a figure.
    OVER = auto()
    UNDER = auto()
    JUST_OVER = auto()
    JUST_UNDER = auto()
    HEDGE = auto()
    FROM = auto()
    TO = auto()
    ARROW = auto()
    BY = auto()
    # Grammar.
    OF = auto()
    BETWEEN = auto()
    AND = auto()
    ARTICLE = auto()
    WITHIN = auto()
    BREAK = auto()
    CAUSE = auto()
    INCLUDING = auto()
    NOT = auto()
    RESTRICTS = auto()
    REFERS_BACK = auto()
    FILLER = auto()
    # Who is meant, without a name. NARROWING limits a figure in a way that we do not compute.
    TOTAL = auto()
    RUNNING = auto()
    OVERALL = auto()
    OTHERS = auto()
    BLANK = auto()
    EXCLUDING = auto()
    NARROWING = auto()
    EVERY = auto()
    EACH = auto()
    NONE = auto()
    ONLY = auto()
    # Ranks. PEAK is a superlative over time: a high, unless the word is also BOTTOM.
    TOP = auto()
    BOTTOM = auto()
    PEAK = auto()
    RANGES = auto()
    FOLLOWED = auto()
    RANKING = auto()
    VAGUE = auto()
    # What is wished for rather than observed, and the headings that announce it.
    PROPOSAL = auto()
    ADVICE = auto()


UP = frozenset({Cue.RISE, Cue.ROSE, Cue.MORE})
DOWN = frozenset({Cue.FALL, Cue.FELL, Cue.LESS})
DIRECTIONS = UP | DOWN
IMPLIED = {
    Cue.ARROW: (Cue.ARROW, Cue.TO),
    Cue.RUNNING: (Cue.RUNNING, Cue.TOTAL),
    Cue.EACH: (Cue.EACH, Cue.EVERY),
    Cue.EXCLUDING: (Cue.EXCLUDING, Cue.NARROWING),
    Cue.TO_DATE: (Cue.TO_DATE, Cue.NARROWING),
    Cue.JUST_OVER: (Cue.OVER, Cue.HEDGE),
    Cue.JUST_UNDER: (Cue.UNDER, Cue.HEDGE),
}
GLUE = frozenset({Cue.ARTICLE, Cue.OF, Cue.WITHIN, Cue.FILLER})
SUPERLATIVES = frozenset({Cue.TOP, Cue.BOTTOM, Cue.PEAK})


@cache
def spellings(table: str) -> dict[str, list[str]]:
    """Each entry of a table, with every way to write it in any language."""
    entries: dict[str, list[str]] = defaultdict(list)
    for language in _languages():
        for name, listed in language[table].items():
            for pattern in listed.split(","):
                entries[name] += _expand(pattern)
    return dict(entries)


@cache
def meanings(table: str) -> dict[Phrase, list[str]]:
    """The entries of a table under which each phrase is listed."""
    entries: dict[Phrase, list[str]] = defaultdict(list)
    for name, written in spellings(table).items():
        for spelling in written:
            entries[phrase(spelling)].append(name)
    return dict(entries)


@cache
def entry_of(table: str) -> dict[str, str]:
    """The entry of each spelling, as it stands in a flattened text."""
    return {flatten(word): name for name, listed in spellings(table).items() for word in listed}


@cache
def any_of(table: str, *entries: str) -> str:
    """A pattern for the spellings of some entries, or of all."""
    listed = spellings(table)
    return either(flatten(word) for name in entries or listed for word in listed[name])


def either(words: Iterable[str]) -> str:
    longest_first = sorted(words, key=len, reverse=True)
    return "|".join(re.escape(word).replace(r"\ ", "[ -]") for word in longest_first)


@cache
def _languages() -> list[dict[str, dict[str, str]]]:
    paths = (files(__name__) / f"{lang}.toml" for lang in get_args(Language))
    return [tomllib.loads(path.read_text("utf-8")) for path in paths]


def _expand(pattern: str) -> Iterator[str]:
    choices = [part.split("|") for part in re.split(r"[()]", pattern)]
    return (" ".join("".join(chosen).split()) for chosen in product(*choices))
