"""What a passage takes from outside itself: headings, lead-ins, table headers, earlier sentences."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from agentlab.analyst.claims import periods
from agentlab.analyst.claims.clauses import Clause, merged, split_clauses
from agentlab.analyst.claims.groups import group
from agentlab.analyst.claims.ledger import BLANK, TIME, Ledger, Scope, without
from agentlab.analyst.claims.mentions import Mention, Scanner, any_says
from agentlab.analyst.claims.vocabulary import SUPERLATIVES, Cue
from agentlab.config import Language
from agentlab.figures.markdown import Passage
from agentlab.figures.numbers import Number, stated_unit


@dataclass(frozen=True)
class Setting:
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


@dataclass(frozen=True)
class _Label:
    words: tuple[Mention, ...]
    scope: Scope
    base: Scope
    has_figure: bool
    unit: Number | None


class Surroundings:
    def __init__(self, ledger: Ledger, passages: Iterable[Passage]) -> None:
        self.ledger = ledger
        self.scanner = Scanner(ledger)
        self._labels: dict[str, _Label] = {}
        self._rows: dict[int, dict[int | None, tuple[str, ...]]] = {}
        self._row_peers: dict[int, Scope] = {}
        for cell in passages:
            if cell.row:
                self._rows.setdefault(cell.block, {})[cell.item] = cell.row

    def clauses(self, text: str, lang: Language) -> list[Clause]:
        mentions = group(self.scanner.scan(text, lang), text)
        return split_clauses(mentions, max(self.ledger.years, default=""))

    def of(self, passage: Passage) -> Setting:
        setting = Setting()
        for text in (*passage.headings, *passage.leads):
            setting = self._under(setting, self._label(text))
        if passage.row:
            return self._in_table(setting, passage)
        closest = self._label(("", *passage.headings, *passage.leads)[-1]).words
        is_ranking = any_says(closest, Cue.RANKING, *SUPERLATIVES) and any(w.noun for w in closest)
        return replace(setting, rank=passage.item) if is_ranking else setting

    def is_mere_label(self, passage: Passage) -> bool:
        """A cell whose digits are a rank or a member's code."""
        if not passage.row:
            return False
        header = passage.headers[passage.column]
        is_code = (
            self._label(passage.text).has_figure
            and not self._cell_label(passage.text, header).has_figure
        )
        return is_code or self._is_rank_column(header)

    def _is_rank_column(self, header: str) -> bool:
        return any_says(self._label(header).words, Cue.RANKING)

    def _under(self, setting: Setting, title: _Label) -> Setting:
        scope = title.scope
        if len(self.ledger.years) > 1 and self.ledger.labels(scope) == self.ledger.months:
            # A title that spans all the years does not say which one a figure is about.
            scope = without(scope, TIME)
        # "The North leads" heads a section on every region; "North" heads one on the North.
        tells = title.has_figure or any_says(title.words, *SUPERLATIVES, Cue.ROSE, Cue.FELL)
        narrow = {
            axis
            for axis, items in scope.items()
            if axis != TIME or periods.is_within_year(items[0])
        }
        loose = {axis for axis in narrow if tells or len(title.words) > 5 or len(scope[axis]) > 1}
        return replace(
            setting,
            scope=merged(setting.scope, scope),
            base={**setting.base, **title.base},
            loose=setting.loose - set(scope) | loose,
            titles=title.words + setting.titles,
            unit=None if title.has_figure else title.unit or setting.unit,
        )

    def _in_table(self, setting: Setting, cell: Passage) -> Setting:
        header = self._label(cell.headers[cell.column])
        names = self._row_names(cell)
        row = list(names.values())
        corners = [self._label(cell.headers[column]) for column in names]
        scope, base = setting.scope, setting.base
        own: Scope = {}
        for label in (*corners, *row, header):
            own, base = merged(own, label.scope, keep_narrow=True), {**base, **label.base}
        row_words = tuple(word for label in row for word in label.words)
        row_axes = {axis for label in row for axis in label.scope}
        in_rows = self._named_in_rows(cell.block)
        column = next((word.noun for label in corners for word in label.words if word.noun), None)
        column = column or next(iter(in_rows), None)
        if column and column not in row_axes and column not in periods.GRAINS:
            own = {**own, **self._remainder(column, row_words, in_rows)}
        across = [self._label(text).scope for text in cell.headers[1 : cell.column]]
        across = [one for one in across if one] or [
            self._label(text).scope for text in cell.headers[1:]
        ]
        peers = {
            **without(in_rows, *row_axes, *without(own, TIME)),
            **without(_gathered(across), *header.scope, *header.base),
        }
        is_known = any(
            word.cues - {Cue.FILLER, Cue.ARTICLE, Cue.OF, Cue.WITHIN, Cue.AND} or word.axis
            for word in row_words
        )
        ranked = {
            axis
            for n, label in names.items()
            if any_says(self._label(cell.headers[n]).words, *SUPERLATIVES)
            for axis in label.scope
        }
        ranks = (
            text
            for text, title in zip(cell.row, cell.headers, strict=True)
            if self._is_rank_column(title)
        )
        places = [text for text in ranks if text.isdecimal()]
        units = (label.unit for label in (header, *row, *corners) if label.unit)
        return replace(
            setting,
            scope=merged(scope, own),
            base=base,
            loose=setting.loose - set(own) | ranked,
            labels=header.words + row_words,
            titles=tuple(word for label in corners for word in label.words) + setting.titles,
            peers=peers,
            unit=next(units, setting.unit),
            rank=int(places[0]) if places and all(n > cell.column for n in names) else None,
            unknown_row=bool(row_words) and not is_known,
        )

    def _row_names(self, cell: Passage) -> dict[int, _Label]:
        """The cells that say what a row is about. A blank one repeats the one above."""
        rows = self._rows[cell.block]
        names: dict[int, _Label] = {}
        for column in range(len(cell.row)):
            if column == cell.column or (column > cell.column and names):
                continue
            item = cell.item or 1
            while column == 0 and item > 1 and not rows.get(item, ("",))[0]:
                item -= 1
            label = self._cell_label(rows.get(item, cell.row)[column], cell.headers[column])
            if (
                any(word.text[0].isalpha() or word.axis for word in label.words)
                and not label.has_figure
            ):
                names[column] = label
        return names

    def _cell_label(self, text: str, header: str) -> _Label:
        """A member such as `1042` is known for one by its column's header."""
        label = self._label(text)
        nouns = [word for word in self._label(header).words if word.noun in self.ledger.columns]
        announced = self._label(f"{nouns[0].text} {text}") if nouns else label
        return announced if nouns and nouns[0].noun in announced.scope else label

    def _named_in_rows(self, table: int) -> Scope:
        if table not in self._row_peers:
            labels = (self._label(text) for row in self._rows[table].values() for text in row[:2])
            self._row_peers[table] = _gathered(
                label.scope for label in labels if not label.has_figure
            )
        return self._row_peers[table]

    def _remainder(self, column: str, words: tuple[Mention, ...], listed: Scope) -> Scope:
        if any_says(words, Cue.BLANK):
            return {column: (BLANK,)}
        if any_says(words, Cue.OTHERS) and column in listed:
            shown = {*listed[column], BLANK}
            return {column: tuple(one for one in self.ledger.members(column) if one not in shown)}
        return {}

    def _label(self, text: str) -> _Label:
        if text not in self._labels:
            clauses = self.clauses(text, "en")
            scope: Scope = {}
            base: Scope = {}
            for clause in clauses:
                named = merged(clause.whole, clause.subject)
                scope, base = merged(named, scope, keep_narrow=True), {**clause.base, **base}
            words = tuple(word for clause in clauses for word in clause.words)
            has_figure = any(
                word.number and "000" not in word.text[:5].split(",")[0] for word in words
            )
            unit = None if has_figure else stated_unit(text)
            self._labels[text] = _Label(words, scope, base, has_figure, unit)
        return self._labels[text]


def _gathered(scopes: Iterable[Scope]) -> Scope:
    items: dict[str, dict[str, None]] = {}
    for scope in scopes:
        for axis, named in scope.items():
            items.setdefault(axis, {}).update(dict.fromkeys(named))
    return {axis: tuple(named) for axis, named in items.items()}
