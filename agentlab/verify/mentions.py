"""A text as a row of mentions: figures, dates, labels, columns, known words and unknown ones."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from decimal import Decimal

from babel.dates import get_day_names

from agentlab.config import Language
from agentlab.data.dataset import Column
from agentlab.data.query import WEEKDAYS, Key, TimeUnit
from agentlab.figures.numbers import find_numbers, stated_unit
from agentlab.verify.dates import When, find_dates
from agentlab.verify.figures import Bound, Figure
from agentlab.verify.names import Names
from agentlab.verify.vocabulary import Word, split_words, vocabulary

Labels = dict[Key, tuple[str, ...]]
MEASURE_CUES = (
    *("revenue", "sales", "units", "rows", "transactions", "orders", "customers", "profit"),
    *("margin", "cost", "discount", "price", "basket", "foreign"),
)
_LONGEST_NAME = 14
_SIGNS = {"(": "opens", "[": "opens", ")": "closes", "]": "closes", ":": "colon", "=": "colon"}
_SIGNS |= {
    ",": "comma",
    ";": "stop",
    "|": "stop",
    "·": "stop",
    "•": "stop",
    "-": "dash",
    "/": "per",
}
_FIGURES_IN_WORDS = {
    r"half(?= of (?!the year))|moitié(?= d)": "50 %",
    r"(?:a|one)[ -]third|un tiers": "33.3 %",
    r"two[ -]thirds|deux tiers": "66.7 %",
    r"(?:a|one)[ -]quarter(?= of)|un quart": "25 %",
    r"three[ -]quarters|trois quarts": "75 %",
    r"(?:a|one)[ -]fifth|un cinquième": "20 %",
    r"(?<=le )million d['’]euros": "1000000 €",
}
_HOUR = re.compile(r"(?i)\b([012]?\d)(?:(?::00)? ?([ap])\.?m\b|:00\b|h\b)")
# Times, bands such as 18-25, ordinals, the 19 of COVID-19, and p-values.
_NOT_A_QUANTITY = re.compile(
    r"(?i)\b\d\d?[:h]\d\d\b|\b(?<![.,$€£])\d\d?\s?[-–]\s?\d\d?\b(?![.,]\d| ?[%€])"
    r"|\b\d+(?:st|nd|rd|th|e|er|ème)\b|(?<=[a-z]{2}-)\d+\b"
    r"|\bp(?:[- ]val\w+)?\s*(?:[<=>≤]|of)\s*0?[.,]\d+"
)
_SECTION_NUMBER = re.compile(r"^\W*\d\d?(?:\.\s?\d\d?)*[.):]+(?!\d)")


@dataclass(frozen=True, eq=False)
class Mention:
    start: int
    end: int
    text: str
    cues: frozenset[str] = frozenset()
    """From the vocabulary, or else one of: figure, date, member, column, few (the 5 of
    `top 5`), neutral, unknown, and the signs of punctuation."""
    figure: Figure | None = None
    when: When | None = None
    labels: Labels = field(default_factory=dict)
    """For a member: its label in each column that holds it."""
    column: Column | None = None

    def is_a(self, *cues: str) -> bool:
        return not self.cues.isdisjoint(cues)

    @property
    def names_a_measure(self) -> bool:
        return self.is_a(*MEASURE_CUES) or (self.is_a("column") and self.holds_numbers)

    @property
    def names_a_key(self) -> bool:
        """Whether it is something to group by, such as `store` or `month`."""
        return self.is_a("dimension", "year", "quarter", "month", "week", "day", "hour")

    @property
    def holds_numbers(self) -> bool:
        return self.column is not None and self.column.kind == "number"


def implied(*cues: str) -> Mention:
    """A word that the text leaves unsaid."""
    return Mention(0, 0, cues[0], frozenset(cues))


def find_mentions(text: str, names: Names, lang: Language) -> list[Mention]:
    reader = _Reader(text, names, lang)
    taken = bytearray(len(text))
    mentions = []
    # Where two readings overlap, the first wins: `Monitor 27` holds no figure.
    for finder in (reader.labels_with_digits, reader.times, reader.figures, reader.phrases):
        for mention in finder(taken):
            if not any(taken[mention.start : mention.end]):
                taken[mention.start : mention.end] = b"\1" * (mention.end - mention.start)
                mentions.append(mention)
    return _settle_figures(sorted(mentions, key=lambda mention: mention.start), names)


class _Reader:
    def __init__(self, text: str, names: Names, lang: Language) -> None:
        self.text, self.names, self.lang = text, names, lang
        self.words = split_words(text)
        self.vocabulary = vocabulary(lang)

    def labels_with_digits(self, taken: bytearray) -> Iterator[Mention]:
        for index in range(len(self.words)):
            ahead = self.words[index : index + _LONGEST_NAME]
            for run in self._runs(index, taken) if any(w.key.isdigit() for w in ahead) else ():
                key = _glued(run)
                is_mixed = not key.isalpha() and len(re.sub(r"\d", "", key)) > 1
                cuts_a_number = re.match(r"[.,]?\d|%", self.text[run[-1].end :])
                if is_mixed and not cuts_a_number and (named := self._named(run, self._cues(run))):
                    yield named

    def times(self, taken: bytearray) -> Iterator[Mention]:
        if section := _SECTION_NUMBER.match(self.text):
            yield self._mention(*section.span(), "neutral")
        for start, end, when in find_dates(self.text, self.lang):
            labels = self._labels(_glued(split_words(self.text[start:end])))
            if labels and self.names.answers.span is None:
                yield replace(self._mention(start, end, "member"), labels=labels)
            else:
                yield replace(self._mention(start, end, "date" if when else "narrowing"), when=when)
        for hour in _HOUR.finditer(self.text):
            number = int(hour[1]) % 12 + 12 * (hour[2].lower() == "p") if hour[2] else int(hour[1])
            member = self._mention(*hour.span(), "member")
            yield replace(member, labels={TimeUnit.HOUR: (str(number),)})
        for other in _NOT_A_QUANTITY.finditer(self.text):
            labels = self._labels(re.sub(r"\W", "", other[0]))
            cue = "member" if labels else "unknown"
            yield replace(self._mention(*other.span(), cue), labels=labels)

    def figures(self, taken: bytearray) -> Iterator[Mention]:
        for number in find_numbers(self.text, self.lang):
            mention = self._mention(number.start, number.end, "figure")
            yield replace(mention, figure=Figure(number))
        for words, digits in _FIGURES_IN_WORDS.items():
            for match in re.finditer(rf"(?i)\b(?:{words})\b", self.text):
                figure = Figure(find_numbers(digits, "en")[0], in_words=True)
                yield replace(self._mention(*match.span(), "figure"), figure=figure)

    def phrases(self, taken: bytearray) -> Iterator[Mention]:
        for index, word in enumerate(self.words):
            for run in self._runs(index, taken):
                cues = self._cues(run)
                if named := self._named(run, cues):
                    yield named
                elif cues or len(run) == 1:
                    mention = self._mention(
                        word.start, run[-1].end, *cues or [self._cue_of_other(word.key)]
                    )
                    may_be_a_label = mention.text.istitle() and len(mention.text) > 2
                    if may_be_a_label and not mention.names_a_measure and self._labels(_glued(run)):
                        mention = replace(mention, cues=mention.cues | {"vague"})
                    yield mention

    def _runs(self, index: int, taken: bytearray) -> Iterator[list[Word]]:
        """The runs of free words that start here, longest first."""
        for length in range(min(_LONGEST_NAME, len(self.words) - index), 0, -1):
            run = self.words[index : index + length]
            if not any(taken[run[0].start : run[-1].end]):
                yield run

    def _cues(self, run: list[Word]) -> frozenset[str]:
        return self.vocabulary.cues.get(tuple(word.key for word in run), frozenset())

    def _cue_of_other(self, key: str) -> str:
        if not key.isalnum():
            return _SIGNS.get(key, "neutral")
        if key in self.names.goods:
            return "goods"
        is_known = self.vocabulary.is_neutral(key) or key in self.names.topic
        return "neutral" if is_known else "unknown"

    def _named(self, run: list[Word], cues: frozenset[str]) -> Mention | None:
        if not run[0].key.isalnum() or not run[-1].key.isalnum():
            return None
        key, start, end = _glued(run), run[0].start, run[-1].end
        if column := self.names.columns.get(key):
            inner = {cue for word in run for cue in self._cues([word])}
            # A column named `Total Sales` still says `total`; one named `Month` is no measure.
            kept = cues or {"column", *inner & {"total", "mean", *MEASURE_CUES} - {"foreign"}}
            if inner & {"weekly", "daily"} and not cues:
                kept = {*kept, "single"}
            if cues & {"foreign", "narrowing"}:
                kept = {"column"}
            if column.kind != "number" and not cues:
                kept = {"column"}
            return replace(self._mention(start, end, *kept), column=column)
        labels = self._labels(key)
        if labels and self._may_be_a_label(run, cues, labels):
            return replace(self._mention(start, end, "member"), labels=labels)
        return None

    def _labels(self, key: str) -> Labels:
        labels: Labels = {}
        for column, label in self.names.members.get(key, ()):
            labels[column] = (*labels.get(column, ()), label)
        if labels:
            return labels
        days = [name.lower() for _, name in sorted(get_day_names(locale=self.lang).items())]
        if key in days:
            return {TimeUnit.WEEKDAY: (WEEKDAYS[days.index(key)],)}
        return {TimeUnit.WEEKDAY: WEEKDAYS[5:]} if key == "weekend" else {}

    def _may_be_a_label(self, run: list[Word], cues: frozenset[str], labels: Labels) -> bool:
        """A label such as `A`, `High` or `Est` is also a common word."""
        key, start, end = _glued(run), run[0].start, run[-1].end
        is_common = (
            cues - {"narrowing", "numbered", "imperative"}
            or self.vocabulary.is_neutral(key)
            or key in ("yes", "no")
        )
        if len(key) > 2 and not is_common:
            return True
        if key.isdigit() or cues.intersection(MEASURE_CUES) or "total" in cues:
            return False
        around = [word.key for word in self.words if word.end <= start][-1:]
        around += [word.key for word in self.words if word.start >= end][:1]
        columns = [self.names.columns.get(word) for word in around]
        is_capital = self.text[start].isupper()
        if is_capital and any(column and column.name in labels for column in columns):
            return True
        is_a_label_of_its_own = re.fullmatch(r"\W*", self.text[:start]) and re.match(
            r"\s*(?::|$)", self.text[end:]
        )
        if len(key) == 2 and self.text[start:end].isupper() and not cues:
            return True
        if (
            len(key) > 2
            and not cues
            and key not in {"yes", "high", "low", *self.vocabulary.grammar}
        ):
            return True
        return is_capital and bool(is_a_label_of_its_own or (start > 0 and len(key) > 2))

    def _mention(self, start: int, end: int, *cues: str) -> Mention:
        return Mention(start, end, self.text[start:end], frozenset(cues))


def _glued(run: list[Word]) -> str:
    return "".join(word.key for word in run if word.key.isalnum())


def _settle_figures(mentions: list[Mention], names: Names) -> list[Mention]:
    """A number may be a name, as in `Store 14` or `top 5`. A figure takes the hedge before it."""
    settled: list[Mention] = []
    for index, mention in enumerate(mentions):
        if mention.figure is None:
            if not (settled and _is_a_plus_after(settled[-1], mention)):
                settled.append(mention)
            continue
        number = mention.figure.number
        before = [each for each in settled[-3:] if not each.is_a("article")][-1:]
        if before and number.is_bare and not before[0].is_a("figure"):
            if member := _numbered_member(settled, mention, names):
                settled.append(member)
                continue
            if before[0].is_a("numbered") and (number.precision == 1 or len(before[0].cues) == 1):
                is_a_cut = before[0].is_a("top", "bottom", "narrowing", "week", "day")
                cues = frozenset({"few" if is_a_cut else "neutral"})
                settled.append(Mention(mention.start, mention.end, mention.text, cues))
                continue
        after = mentions[index + 1 : index + 2]
        if after and number.is_bare and after[0].is_a("day", "week", "month", "year", "quarter"):
            settled.append(
                Mention(mention.start, mention.end, mention.text, frozenset({"neutral"}))
            )
            continue
        bound = _bound(before[0]) if before else None
        if after and _is_a_plus_after(mention, after[0]):
            bound = "over"
        settled.append(replace(mention, figure=replace(mention.figure, bound=bound)))
    return settled


def _is_a_plus_after(figure: Mention, sign: Mention) -> bool:
    return figure.is_a("figure") and sign.text == "+" and sign.start == figure.end


def _numbered_member(settled: list[Mention], figure: Mention, names: Names) -> Mention | None:
    """`Store 14`, or the 42 of `Stores 10 and 42`."""
    column = settled[-1].column
    if len(settled) > 1 and settled[-1].is_a("and", "comma") and settled[-2].text.isdigit():
        column = settled[-2].column
    if column is None or not names.is_a_code(column, figure.text):
        return None
    return Mention(
        figure.start,
        figure.end,
        figure.text,
        frozenset({"member"}),
        labels={column.name: (figure.text,)},
        column=column,
    )


def _bound(word: Mention) -> Bound | None:
    if word.is_a("hedge"):
        return "about"
    if word.is_a("over"):
        return "over"
    return "under" if word.is_a("under") else None


def in_unit(mention: Mention, unit_text: str) -> Mention:
    """A bare cell under `Revenue (k€)` or `Share (%)`."""
    unit = stated_unit(unit_text)
    if unit is None or mention.figure is None or not mention.figure.number.is_bare:
        return mention
    number = mention.figure.number
    scale = 0 if number.scale else unit.scale
    factor = Decimal(10) ** scale
    number = replace(
        number,
        value=number.value * factor,
        precision=number.precision * factor,
        scale=number.scale + scale,
        currency=unit.currency,
        unit=unit.unit,
    )
    return replace(mention, figure=replace(mention.figure, number=number))
