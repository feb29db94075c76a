"""Replaces a model's references and stand-ins, and finds what it should not have typed."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from agentlab.analyst.agent.prose import Piece
from agentlab.analyst.agent.query_tool import QueryTool
from agentlab.analyst.agent.stand_ins import STAND_IN
from agentlab.analyst.agent.words import is_ordinary
from agentlab.data.facts import Fact
from agentlab.data.query import span
from agentlab.figures.escaping import one_line
from agentlab.figures.numbers import Number, find_numbers

_LOOSE_REFERENCE = re.compile(r"\{+\s*[fF](\d+)\b[^{}\n]{0,60}\}+|\[f(\d+)\]|(?<![\w{])f(\d+)\b")
_TOKEN = re.compile(rf"\{{(?P<id>f\d+)\}}|{STAND_IN.pattern}")
_MARKUP = re.compile(r"!\[[^\]\n]*\]\([^)\n]*\)|(?<=\])\([^)\n]*\)|\*\*|`|^ *#+ +", re.MULTILINE)
_SIGNS = "[$€£%]|EUR|USD|GBP"
_SENTENCE_END = re.compile(r"(?<=[.!?;])\s+|\n")
_YEAR = re.compile(r"(?<![\w.,$€£])(?:19|20)\d\d(?![\w%]|[.,]\d|\s[%€])")
# These count lines or name a date: none is a figure about the data.
_NOT_A_FIGURE = re.compile(
    r"""
      ^\s*\d\d?[.)](?=\s)
    | \b(?:top|bottom|first|last|rank|rang|number|les|ces)[\s-]\d\d?\b(?![.,]\d|\s?%)
    | \b\d\d?(?:st|nd|rd|th|er|e|ème)\b
    | \b\d\d?:\d\d\b
    | \b(?:19|20)\d\d-(?:[QW]?\d\d?)(?:-\d\d)?\b
    | \b\d\d?\s(?:jan|fe|fé|mar[cs]|apr|avr|ma[iy]|ju|aug|aoû|sep|oct|nov|d[eé]c)[^\W\d]*,?\s\d{4}
    | \b(?:jan|feb|mar|apr|may|ju|aug|sep|oct|nov|dec)[a-z]*\s\d\d?,\s\d{4}
    """,
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)


@dataclass(frozen=True)
class Subject:
    """A member or a year that a text names."""

    written: str
    """As the model knows it."""
    text: str
    column: str | None
    """None for a year."""
    labels: tuple[str, ...]

    def is_covered_by(self, fact: Fact, only_year: int | None) -> bool:
        if self.column is None:
            periods = [period for period in (fact.period, fact.base) if period]
            years = {day.year for period in periods for day in (period.first, period.last)}
            return int(self.text) in {*years, only_year}
        # The same label may stand in another column, such as a country billed or shipped to.
        labels = {*fact.members.values(), *(value for f in fact.filters for value in f.values)}
        return not labels.isdisjoint(self.labels)


class References:
    def __init__(self, tool: QueryTool, question: str) -> None:
        """`question` is the one that the model read."""
        self.tool = tool
        self.stand_ins = tool.stand_ins
        self.question = question
        days = span(tool.dataset)
        self._years = range(days.first.year, days.last.year + 1) if days else range(0)

    def tidied(self, text: str) -> str:
        """With plain references, and without the copy of a fact that a model puts beside one."""
        text = _LOOSE_REFERENCE.sub(
            lambda match: f"{{f{next(filter(None, match.groups()))}}}", text
        )
        text = _MARKUP.sub("", text.replace("\r\n", "\n"))
        for fact in self.cited(text):
            reference = re.escape(f"{{{fact.id}}}")
            shown = self.tool.texts_shown[fact.id].lstrip("+")
            copy = r"[$€£]?\+?" + r"\s?".join(map(re.escape, shown.split()))
            pairs = (
                rf"(?<![\w.,]){copy}\s*(?:\({reference}\)|\[{reference}\]|=?\s*{reference})",
                rf"{reference}\s*(?:\({copy}\)|[=:]?\s*{copy}(?![.,]?\w))",
                rf"(?:{_SIGNS}|[-+](?<!\S.))?{reference}(?:\s?(?:{_SIGNS}))?",
            )
            for pair in pairs if fact.kind != "rank" else pairs[:2]:
                text = re.sub(pair, f"{{{fact.id}}}", text)
        return "\n".join(one_line(line).strip() for line in text.split("\n") if line.strip())

    def pieces(self, text: str) -> Iterator[Piece]:
        """A reference or a stand-in that the model was never given is struck."""
        done = 0
        for token in _TOKEN.finditer(text):
            if piece := self._piece(token):
                yield Piece(text[done : token.start()])
                yield piece
                done = token.end()
        yield Piece(text[done:])

    def typed_figures(self, text: str) -> list[Number]:
        """The numbers of a typed piece, but for dates, labels and those of the question."""
        lang = self.tool.book.lang
        names = [label for _, label in self.stand_ins.shown_as_is]
        names += [column.name for column in self.tool.dataset.columns]
        spans = [match.span() for match in _NOT_A_FIGURE.finditer(text)]
        spans += [
            match.span()
            for match in _YEAR.finditer(text)
            if not self._years or self._years[0] - 1 <= int(match[0]) <= self._years[-1] + 1
        ]
        for name in names:
            if any(map(str.isdigit, name)) and any(map(str.isalpha, name)):
                spans += [match.span() for match in re.finditer(re.escape(name), text)]
        asked = {(number.value, number.is_percent) for number in find_numbers(self.question, lang)}
        return [
            number
            for number in find_numbers(text, lang)
            if (number.value, number.is_percent) not in asked
            and not any(start <= number.digits[0] < end for start, end in spans)
        ]

    def source_of(self, figure: Number) -> Fact | None:
        """The fact of which a typed figure is an exact copy, if only one fits."""
        lang, sources = self.tool.book.lang, {}
        for fact in (self.tool.book.facts[each] for each in self.tool.texts_shown):
            shown = find_numbers(fact.text, lang) if fact.kind != "rank" else []
            if [(n.value, n.is_percent) for n in shown] == [(figure.value, figure.is_percent)]:
                sources[fact.label] = fact
        return sources.popitem()[1] if len(sources) == 1 else None

    def misplaced(self, text: str) -> Iterator[tuple[Fact, Subject]]:
        """The figures of each sentence that names a member or a year, and cites nothing on it."""
        for sentence in _SENTENCE_END.split(text):
            figures = [fact for fact in self.cited(sentence) if fact.kind != "rank"]
            subjects = self._subjects(sentence)
            for column in dict.fromkeys(subject.column for subject in subjects):
                alike = [subject for subject in subjects if subject.column == column]
                if figures and len(self._uncovered(alike, figures)) == len(alike):
                    yield from ((fact, alike[0]) for fact in figures)

    def ignored_by(self, answer: str) -> list[Subject]:
        """What the question names and no cited fact is about: the sign of another question."""
        facts = self.cited(answer)
        return self._uncovered(self._subjects(self.question), facts) if facts else []

    def cited(self, text: str) -> list[Fact]:
        ids = dict.fromkeys(token["id"] for token in _TOKEN.finditer(text))
        return [self.tool.book.facts[each] for each in ids if each in self.tool.texts_shown]

    def _subjects(self, text: str) -> list[Subject]:
        found = []
        for match in STAND_IN.finditer(text):
            meaning = self.stand_ins.meaning_of(match[0])
            if meaning and meaning.column:
                found.append(Subject(match[0], meaning.text, meaning.column, meaning.labels))
        for column, label in sorted(self.stand_ins.shown_as_is):
            # "Other" or "Est" is also a plain word, and then only its capital makes it a label.
            is_word = is_ordinary(label) or len(label) < 3
            flags = re.NOFLAG if is_word else re.IGNORECASE
            is_name = label[:1].isupper() or (label[:1].isalpha() and not is_word)
            if is_name and re.search(rf"(?<![\w-]){re.escape(label)}(?![\w-])", text, flags):
                found.append(Subject(label, label, column, (label,)))
        years = (year for year in _YEAR.findall(text) if int(year) in self._years)
        return [*found, *(Subject(year, year, None, ()) for year in years)]

    def _uncovered(self, subjects: Iterable[Subject], facts: Sequence[Fact]) -> list[Subject]:
        only_year = self._years[0] if len(self._years) == 1 else None
        return [
            subject
            for subject in subjects
            if not any(subject.is_covered_by(fact, only_year) for fact in facts)
        ]

    def _piece(self, token: re.Match[str]) -> Piece | None:
        if token["id"] in self.tool.texts_shown:
            fact = self.tool.book.facts[token["id"]]
            return Piece(one_line(fact.text), "fact", fact)
        if meaning := self.stand_ins.meaning_of(token[0]):
            return Piece(one_line(meaning.text), "label")
        is_invented = token["id"] or self.stand_ins.looks_like_one(token[0])
        return Piece(token[0], "struck") if is_invented else None
