"""Headings, lead-ins and table headers, read for what they pass on to the text under them."""

from dataclasses import dataclass, field, replace

from agentlab.analyst.claims.ledger import Ledger
from agentlab.analyst.claims.parsing.clauses import split_clauses
from agentlab.analyst.claims.parsing.figures import settle_figures
from agentlab.analyst.claims.parsing.lists import join_names
from agentlab.analyst.claims.parsing.mentions import Mention, Scanner, any_says
from agentlab.analyst.claims.parsing.roles import cast, scope_of
from agentlab.analyst.claims.scope import Scope
from agentlab.analyst.claims.vocabulary import SUPERLATIVES, Cue
from agentlab.config import Language
from agentlab.figures.markdown import Passage
from agentlab.figures.numbers import Number, stated_unit

MOST_WORDS = 500
"""Each word looks at the others. Past this, a sentence is a dump of data and is not read."""
# A longer title is a sentence, which may name a member without limiting its section to it.
_PLAIN_TITLE = 5


@dataclass(frozen=True)
class Label:
    words: tuple[Mention, ...] = ()
    scope: Scope = field(default_factory=Scope)
    base: Scope = field(default_factory=Scope)
    has_figure: bool = False
    unit: Number | None = None

    def says(self, *cues: Cue) -> bool:
        return any_says(self.words, *cues)


@dataclass(frozen=True)
class Setting:
    """All that a passage takes from outside itself."""

    scope: Scope = field(default_factory=Scope)
    base: Scope = field(default_factory=Scope)
    loose: frozenset[str] = frozenset()
    """The axes of the scope that the passage may not mean."""
    recent: Scope = field(default_factory=Scope)
    """What the sentence before spoke of."""
    labels: tuple[Mention, ...] = ()
    """The words of a cell's header, then of its row."""
    titles: tuple[Mention, ...] = ()
    """The words of the lead-ins and headings, closest first."""
    peers: Scope = field(default_factory=Scope)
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
        scope = Scope()
        base = Scope()
        for clause in clauses:
            roles = cast(clause, self.latest_year)
            scope = scope_of(roles.wholes + roles.subjects).merged(scope, keep_narrow=True)
            base = scope_of(roles.bases).plus(base)
        words = tuple(word for clause in clauses for word in clause.words)
        has_figure = any(word.number and word.text[1:] != "000" for word in words)  # Not "$000".
        return Label(words, scope, base, has_figure, None if has_figure else stated_unit(text))


def under_titles(passage: Passage, reader: Reader) -> Setting:
    setting = Setting()
    title = Label()
    for text in (*passage.headings, *passage.leads):
        title = reader.label(text)
        setting = _under(setting, title, reader.ledger)
    is_ranking = title.says(Cue.RANKING, *SUPERLATIVES) and any(word.noun for word in title.words)
    return replace(setting, rank=passage.item) if is_ranking else setting


def _under(setting: Setting, title: Label, ledger: Ledger) -> Setting:
    scope = title.scope
    if len(ledger.years) > 1 and ledger.labels(scope) == ledger.months:
        # A title that spans all the years does not say which one a figure is about.
        scope = scope.members
    # "The North leads" may head a section on every region; "North" heads one on the North.
    is_sentence = title.says(Cue.ROSE, Cue.FELL, *SUPERLATIVES) or len(title.words) > _PLAIN_TITLE
    narrow = scope if scope.is_within_year else scope.members
    loose = {axis for axis in narrow if is_sentence or title.has_figure or len(scope[axis]) > 1}
    return replace(
        setting,
        scope=setting.scope.merged(scope),
        base=setting.base.plus(title.base),
        loose=setting.loose - set(scope) | loose,
        titles=title.words + setting.titles,
        unit=title.unit or setting.unit,
    )
