"""Headings, lead-ins and table headers, read for what they pass on to the text under them."""

from dataclasses import dataclass, field

from agentlab.analyst.claims.clauses import split_clauses
from agentlab.analyst.claims.groups import settle_figures
from agentlab.analyst.claims.ledger import Ledger
from agentlab.analyst.claims.lists import join_names
from agentlab.analyst.claims.mentions import Mention, Scanner, any_says
from agentlab.analyst.claims.questions import Scope, merged
from agentlab.analyst.claims.roles import cast, scope_of
from agentlab.analyst.claims.vocabulary import Cue
from agentlab.config import Language
from agentlab.figures.numbers import Number, stated_unit

MOST_WORDS = 500
"""Each word looks at the others. Past this, a sentence is a dump of data and is not read."""


@dataclass(frozen=True)
class Label:
    words: tuple[Mention, ...] = ()
    scope: Scope = field(default_factory=dict)
    base: Scope = field(default_factory=dict)
    has_figure: bool = False
    unit: Number | None = None

    def says(self, *cues: Cue) -> bool:
        return any_says(self.words, *cues)


@dataclass(frozen=True)
class Setting:
    """All that a passage takes from outside itself."""

    scope: Scope = field(default_factory=dict)
    base: Scope = field(default_factory=dict)
    loose: frozenset[str] = frozenset()
    """The axes of the scope that the passage may not mean."""
    recent: Scope = field(default_factory=dict)
    """What the sentence before spoke of."""
    labels: tuple[Mention, ...] = ()
    """The words of a cell's header, then of its row."""
    titles: tuple[Mention, ...] = ()
    """The words of the lead-ins and headings, closest first."""
    peers: Scope = field(default_factory=dict)
    """What the other rows or columns name, where this cell's own does not: a total's parts."""
    unit: Number | None = None
    unknown_row: bool = False
    rank: int | None = None
    """The place that a numbered list under `Top 3 regions`, or a rank column, gives the passage."""


class Reader:
    def __init__(self, ledger: Ledger) -> None:
        self.ledger = ledger
        self.scanner = Scanner(ledger)
        self.latest_year = max(ledger.years, default="")
        self._labels: dict[str, Label] = {}

    def mentions(self, text: str, lang: Language) -> list[Mention]:
        return join_names(settle_figures(self.scanner.scan(text, lang)), text, self.ledger)

    def label(self, text: str) -> Label:
        if text not in self._labels:
            self._labels[text] = self._read(text)
        return self._labels[text]

    def _read(self, text: str) -> Label:
        clauses = split_clauses(self.mentions(text, "en")[:MOST_WORDS])
        scope: Scope = {}
        base: Scope = {}
        for clause in clauses:
            roles = cast(clause, self.latest_year)
            scope = merged(scope_of(roles.wholes + roles.subjects), scope, keep_narrow=True)
            base = {**scope_of(roles.bases), **base}
        words = tuple(word for clause in clauses for word in clause.words)
        has_figure = any(word.number and word.text[1:] != "000" for word in words)  # Not "$000".
        return Label(words, scope, base, has_figure, None if has_figure else stated_unit(text))
