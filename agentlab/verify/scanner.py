"""A text as a row of mentions: figures, dates, labels, columns, known words and unknown ones."""

import re
from collections.abc import Iterator
from dataclasses import replace

from babel.dates import get_day_names

from agentlab.data.dataset import Column
from agentlab.data.query import WEEKDAYS, TimeUnit
from agentlab.figures.numbers import find_numbers
from agentlab.language import Language
from agentlab.verify.dates import find_dates
from agentlab.verify.figures import Figure
from agentlab.verify.mentions import MEASURE_CUES, Labels, Mention
from agentlab.verify.names import Names
from agentlab.verify.numbers import settle_numbers
from agentlab.verify.vocabulary import Word, split_words, vocabulary

_LONGEST_NAME = 14
# Words with only these cues are rare enough in reports to be taken for a label spelt alike.
_RARE_CUES = {"narrowing", "numbered", "imperative", "cleaning"}
_SIGNS = {
    "(": "opens",
    "[": "opens",
    ")": "closes",
    "]": "closes",
    ":": "colon",
    "=": "colon",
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


def find_mentions(text: str, names: Names, lang: Language) -> list[Mention]:
    scanner = _Scanner(text, names, lang)
    taken = bytearray(len(text))
    mentions = []
    # Where two readings overlap, the first wins: `Monitor 27` holds no figure.
    for finder in (scanner.labels_with_digits, scanner.times, scanner.figures, scanner.phrases):
        for mention in finder(taken):
            if not any(taken[mention.start : mention.end]):
                taken[mention.start : mention.end] = b"\1" * (mention.end - mention.start)
                mentions.append(mention)
    return settle_numbers(sorted(mentions, key=lambda mention: mention.start), names)


class _Scanner:
    def __init__(self, text: str, names: Names, lang: Language) -> None:
        self.text, self.names, self.lang = text, names, lang
        self.words = split_words(text)
        self.vocabulary = vocabulary(lang)

    def labels_with_digits(self, taken: bytearray) -> Iterator[Mention]:
        for index in range(len(self.words)):
            ahead = self.words[index : index + _LONGEST_NAME]
            if not any(word.key.isdigit() for word in ahead):
                continue
            for run in self._runs(index, taken):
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
                    yield self._words(run, cues or frozenset({self._cue_of_other(word.key)}))

    def _words(self, run: list[Word], cues: frozenset[str]) -> Mention:
        mention = self._mention(run[0].start, run[-1].end, *cues)
        if mention.text.isupper() and mention.is_a("refers_back"):
            return replace(mention, cues=frozenset({"unknown"}))  # `IT` is no pronoun.
        is_like_a_name = mention.text.istitle() and len(mention.text) > 2
        if is_like_a_name and not mention.names_a_measure and self._labels(_glued(run)):
            return replace(mention, cues=cues | {"vague"})  # It may be the label after all.
        return mention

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
        is_known = len(key) == 1 or self.vocabulary.is_neutral(key) or key in self.names.topic
        return "neutral" if is_known else "unknown"

    def _named(self, run: list[Word], cues: frozenset[str]) -> Mention | None:
        if not run[0].key.isalnum() or not run[-1].key.isalnum():
            return None
        key, start, end = _glued(run), run[0].start, run[-1].end
        if column := self.names.columns.get(key):
            of_its_words = {cue for word in run for cue in self._cues([word])}
            kept = _cues_of_a_column(column, cues, of_its_words)
            return replace(self._mention(start, end, *kept), column=column)
        labels = self._labels(key)
        if labels and self._is_a_label_here(run, cues, labels):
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

    def _is_a_label_here(self, run: list[Word], cues: frozenset[str], labels: Labels) -> bool:
        """A label such as `A`, `High` or `Est` may also be a common word."""
        key, start, end = _glued(run), run[0].start, run[-1].end
        written = self.text[start:end]
        if key.isdigit() or cues.intersection(("total", *MEASURE_CUES)):
            return False
        is_common = cues - _RARE_CUES or key in {"yes", "high", "low", *self.vocabulary.grammar}
        if not is_common and (len(key) > 2 or (len(key) == 2 and written.isupper())):
            return True
        if not written[0].isupper():
            return False
        stands_alone = re.fullmatch(r"\W*", self.text[:start]) and re.match(
            r"\s*(:|$)", self.text[end:]
        )
        is_a_name = start > 0 and len(key) > 2
        return bool(stands_alone) or is_a_name or self._is_beside_its_column(start, end, labels)

    def _is_beside_its_column(self, start: int, end: int, labels: Labels) -> bool:
        before = [word for word in self.words if word.end <= start][-1:]
        after = [word for word in self.words if word.start >= end][:1]
        columns = [self.names.columns.get(word.key) for word in before + after]
        return any(column and column.name in labels for column in columns)

    def _mention(self, start: int, end: int, *cues: str) -> Mention:
        return Mention(start, end, self.text[start:end], frozenset(cues))


def _cues_of_a_column(column: Column, cues: frozenset[str], of_its_words: set[str]) -> set[str]:
    """`Total Sales` still says `total` and `sales`, and `Weekly Sales` is about single rows."""
    if cues and cues.isdisjoint(("foreign", "narrowing")):
        return set(cues)
    if cues or column.kind != "number":
        return {"column"}
    kept = of_its_words.intersection(("total", "mean", *MEASURE_CUES)) - {"foreign"}
    if of_its_words & {"weekly", "daily"}:
        kept.add("single")
    return {"column", *kept}


def _glued(run: list[Word]) -> str:
    return "".join(word.key for word in run if word.key.isalnum())
