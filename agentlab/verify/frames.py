"""Each clause of a report with all that surrounds it: its sentence, its row, its titles."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from itertools import groupby

from agentlab.data.query import TimeUnit
from agentlab.figures.markdown import Passage
from agentlab.language import Language
from agentlab.verify.clauses import Clause, colon, respective_versions, split_clauses
from agentlab.verify.mentions import Labels, Mention
from agentlab.verify.names import Names, name_key
from agentlab.verify.numbers import in_unit
from agentlab.verify.scanner import find_mentions
from agentlab.verify.vocabulary import language_of

LONGEST_SENTENCE = 1_500
"""In characters. A longer one is a dump of figures, and is not read."""


@dataclass(frozen=True)
class Frame:
    passage: Passage
    lang: Language
    own: Clause
    earlier: list[Clause] = field(default_factory=list)
    """The clauses before it in its sentence or row, nearest first."""
    later: list[Clause] = field(default_factory=list)
    titles: list[Clause] = field(default_factory=list)
    """The lines that introduce it, then the headings, nearest first."""
    last_sentence: list[Clause] = field(default_factory=list)

    @property
    def sentence(self) -> Clause:
        return sum([*reversed(self.earlier), self.own, *self.later], Clause())


def find_frames(passages: list[Passage], names: Names, main_lang: Language) -> Iterator[Frame]:
    for _, grouped in groupby(passages, key=lambda passage: passage.section):
        section = list(grouped)
        prose = " ".join(" ".join((*each.headers, each.text)) for each in section[:200])
        yield from _Section(names, language_of(prose, main_lang)).frames(section)


def _states_an_amount(heading: Frame) -> bool:
    """A bare number in a heading numbers it, unless a colon sets it against a label."""
    figure = heading.own.figure
    if figure is None or figure.figure is None:
        return False
    return not figure.figure.number.is_bare or heading.own.before(figure).has("colon")


def _with_leaders_as_members(clause: Clause) -> Clause:
    """In "the top 5 products make 80%", and not in "top 5 products: lamps make 20%"."""
    if clause.has("member") or not any(number.is_percent for number in clause.numbers):
        return clause
    member = frozenset({"member", "vague"})
    mentions = [replace(m, cues=member) if m.is_a("leaders") else m for m in clause.mentions]
    return Clause(mentions, clause.opener)


class _Section:
    def __init__(self, names: Names, lang: Language) -> None:
        self.names, self.lang = names, lang
        self._read: dict[str, list[Mention]] = {}

    def frames(self, passages: list[Passage]) -> Iterator[Frame]:
        last_sentence: list[Clause] = []
        caption: list[Clause] = []
        for _, grouped in groupby(passages, key=lambda passage: passage.block):
            block = list(grouped)
            for passage in block:
                titles = [self._title(text) for text in reversed(passage.headings + passage.leads)]
                blank = Frame(passage, self.lang, Clause(), titles=titles)
                if passage.kind == "cell":
                    has_one_row = block[-1].item == 1
                    yield from self._cell(replace(blank, titles=caption + titles), has_one_row)
                    continue
                frames = list(self._sentence(replace(blank, last_sentence=last_sentence)))
                if passage.kind == "heading":
                    yield from filter(_states_an_amount, frames)
                else:
                    yield from frames
                    said = [frame.own for frame in reversed(frames)]
                    # A measure runs on through a paragraph until another is named.
                    measures = [Clause(each.measures) for each in last_sentence if each.measures]
                    is_first = passage is block[0]
                    last_sentence = said if is_first else [*said[:-1], *measures[:1], *said[-1:]]
            is_a_caption = len(block) == 1 and block[0].kind == "sentence"
            caption = [self._title(block[0].text)] if is_a_caption else []

    def _mentions(self, text: str) -> list[Mention]:
        if text not in self._read:
            self._read[text] = find_mentions(text[:LONGEST_SENTENCE], self.names, self.lang)
        return self._read[text]

    def _title(self, text: str) -> Clause:
        return Clause(self._mentions(text))

    def _sentence(self, blank: Frame, label: Clause | None = None) -> Iterator[Frame]:
        mentions = self._mentions(blank.passage.text)
        if len(blank.passage.text) > LONGEST_SENTENCE:
            dump = Clause([Mention(0, 0, "so long a sentence", frozenset({"narrowing"}))])
            yield from (replace(blank, own=dump + Clause([m])) for m in mentions if m.figure)
            return
        for version in respective_versions(mentions):
            clauses = split_clauses([*(label + colon()).mentions, *version] if label else version)
            for index, own in enumerate(map(_with_leaders_as_members, clauses)):
                earlier = [*reversed(clauses[:index]), *blank.earlier]
                yield replace(blank, own=own, earlier=earlier, later=clauses[index + 1 :])

    def _cell(self, blank: Frame, has_one_row: bool) -> Iterator[Frame]:
        """Only its own row and header bear on a cell."""
        cell = blank.passage
        cells = [self._cell_clause(*pair) for pair in zip(cell.headers, cell.row, strict=True)]
        headers = [self._title(header).without("opens", "closes") for header in cell.headers]
        has_a_label = any(other.mentions and not other.figure for other in cells[: cell.column + 1])
        if cells[0].figure and not has_a_label and not has_one_row:
            cells[0] = self._level(headers[0], cells[0])
        figure = cells[cell.column].figure
        if figure is None or not any(map(str.isdigit, cell.text)):
            return
        label = Clause()
        for index, other in enumerate(cells):
            is_a_name = other.subjects and not other.has("unknown", "narrowing")
            if not other.figure and (index < cell.column or is_a_name):
                label += other.without("opens", "closes")
        header = headers[cell.column]
        names_its_measure = label.measures or any(word.column for word in label.mentions)
        if names_its_measure and len(header.mentions) == 1 and header.has("sales"):
            header = Clause()  # The `Value` of a table of indicators.
        corner = Clause(headers[0].all("date")) if cell.column else Clause()
        if len(cells[cell.column].mentions) > 2:
            yield from self._sentence(blank, label + corner + header)
            return
        for unit_text in (cell.headers[cell.column], cell.row[0] if cell.column else ""):
            figure = in_unit(figure, unit_text)
        value = Clause([figure if m.figure else m for m in cells[cell.column].mentions])
        # A `Share` column takes its measure from the columns on its left.
        on_the_left = [
            Clause(headers[index].measures) + Clause([other.figure])
            for index, other in enumerate(cells[: cell.column])
            if other.figure
        ]
        own = label + corner + colon() + header + colon() + value
        is_share = own.has("share", "rise", "change")
        yield replace(blank, own=own, earlier=on_the_left[::-1] if is_share else [])

    def _level(self, header: Clause, cell: Clause) -> Clause:
        """A row that opens on a number, such as a rate of discount, is about that level."""
        columns = [mention.column for mention in header.mentions if mention.column]
        figure = cell.mentions[0]
        level = None
        if len(columns) == 1 and len(cell.mentions) == 1 and figure.figure:
            level = self.names.level_of(columns[0], figure.figure.number)
        if level is not None:
            labels: Labels = {columns[0].name: (level,)}
            return Clause([Mention(0, 0, figure.text, frozenset({"member"}), labels=labels)])
        return Clause([Mention(0, 0, figure.text, frozenset({"unknown"}))])

    def _cell_clause(self, header: str, text: str) -> Clause:
        """Under a column's name, a cell is one of its labels, even a number or a misspelt one."""
        clause = Clause(self._mentions(text))
        named = self._title(header).without("neutral", "top", "bottom").mentions
        if len(named) != 1 or clause.has("date"):
            return clause
        if labels := self._labels_under(named[0], text, is_unknown=clause.has("unknown")):
            return Clause([Mention(0, len(text), text, frozenset({"member"}), labels=labels)])
        if text.isdigit() and named[0].is_a("month", "quarter", "week", "day", "weekday", "hour"):
            return Clause([Mention(0, len(text), text, frozenset({"unknown"}))])
        return Clause() if text.isdigit() and named[0].is_a("numbered") else clause

    def _labels_under(self, header: Mention, text: str, *, is_unknown: bool) -> Labels:
        column = header.column
        if column is None:
            return (
                {TimeUnit.HOUR: (str(int(text)),)} if header.is_a("hour") and text.isdigit() else {}
            )
        if column.kind != "text":
            return {column.name: (text,)} if self.names.is_a_code(column, text) else {}
        known = self.names.labels[column.name]
        keys = [name_key(text)]
        if is_unknown and keys[0] not in known:
            keys = get_close_matches(keys[0], known, n=1, cutoff=0.9)
        return {column.name: (known[keys[0]],)} if keys and keys[0] in known else {}
