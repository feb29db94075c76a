"""A sentence cut into clauses, each with one figure at most."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, takewhile

from agentlab.analyst.claims.parsing.mentions import Mention, any_says
from agentlab.analyst.claims.vocabulary import Cue
from agentlab.figures.numbers import Number

_PUNCTUATION = (",", ";", ":", "—", "–", "-", "|", "=", "(", ")", "[", "]")
_PREFIX = (
    *(Cue.HEDGE, Cue.OVER, Cue.UNDER, Cue.FROM, Cue.TO, Cue.BY, Cue.OF, Cue.BETWEEN),
    *(Cue.MULTIPLIED, Cue.ARTICLE, Cue.FILLER, Cue.NOT),
)
# Between two figures, these words start what is said of the second.
_TURNS = (Cue.THAN, Cue.TOTAL, Cue.OVERALL, Cue.ROSE, Cue.FELL)


@dataclass(frozen=True)
class Clause:
    words: tuple[Mention, ...]
    opener: Mention | None
    """The punctuation or conjunction before it; None at the start, or right after a figure."""
    aside: bool
    """In brackets."""

    @cached_property
    def figures(self) -> list[Mention]:
        """One, or several that go with as many names: `82 and 134 respectively`."""
        return [word for word in self.words if word.number]

    @property
    def number(self) -> Number | None:
        return self.figures[0].number if self.figures else None

    @property
    def tally(self) -> Mention | None:
        return next((word for word in self.words if word.tally), None)

    @property
    def is_percent(self) -> bool:
        return self.number is not None and self.number.is_percent

    @cached_property
    def before(self) -> tuple[Mention, ...]:
        return tuple(takewhile(lambda word: not word.number, self.words))

    @cached_property
    def after(self) -> tuple[Mention, ...]:
        return self.words[self.words.index(self.figures[-1]) + 1 :] if self.figures else ()

    @cached_property
    def prefix(self) -> tuple[Mention, ...]:
        """The words that bear on the figure itself: `by more than`, `à environ`."""
        return self.before[_prefix_start(self.before) :] if self.figures else ()

    @property
    def head(self) -> tuple[Mention, ...]:
        """What comes before the figure and its prefix."""
        return self.before[: len(self.before) - len(self.prefix)]

    @cached_property
    def nearest(self) -> tuple[Mention, ...]:
        """The words from the closest to the figure outwards, less those that make it a bound."""
        bounds = [word for word in self.prefix if word.says(Cue.OVER, Cue.UNDER)]
        before = [word for word in reversed(self.before) if word not in bounds]
        return (*self.after[:1], *before[:3], *self.after[1:3], *before[3:], *self.after[3:])

    @property
    def bound(self) -> int:
        """1 for `more than`, -1 for `less than`, 0 for neither."""
        words = (*self.prefix, *self.figures)
        side = any_says(words, Cue.OVER) - any_says(words, Cue.UNDER)
        return -side if any_says(self.before, Cue.NOT, Cue.NONE) else side

    @property
    def is_counterpart(self) -> bool:
        """`..., against 120 in 2024` or `..., up from 120`; the sentence then goes on as before."""
        if not self.figures or not self.before or any(word.axis for word in self.before):
            return False
        first, *rest = self.before
        if first.says(Cue.ROSE, Cue.FELL):
            return any_says(rest[:1], Cue.FROM) and not any_says(rest[:1], Cue.BY)
        return first.says(Cue.THAN) and not first.says(Cue.OVER, Cue.UNDER)

    def says(self, *cues: Cue) -> bool:
        return any_says(self.words, *cues)

    def quantified(self, *cues: Cue) -> str | None:
        """The column or grain of time in `every region`, `all four quarters`, `the only region`."""
        words = [w for w in self.words if not (w.count or w.says(Cue.ARTICLE, Cue.OF, Cue.OTHERS))]
        return next((b.noun for a, b in pairwise(words) if a.says(*cues) and b.noun), None)

    def opens_with(self, *signs: Cue | str) -> bool:
        """By cue, or by punctuation mark."""
        opener = self.opener
        return opener is not None and not {opener.text, *opener.cues}.isdisjoint(signs)


def split_clauses(mentions: list[Mention]) -> list[Clause]:
    clauses: list[Clause] = []
    words: list[Mention] = []
    opener: Mention | None = None
    depth = 0
    parallel = _parallel_figures(mentions)

    def close() -> None:
        for index, piece in enumerate(_one_figure_each(words, parallel)):
            clauses.append(Clause(tuple(piece), None if index else opener, aside=depth > 0))
        words.clear()

    for mention in _without_plain_asides(mentions):
        ends_clause = mention.text in _PUNCTUATION or mention.says(Cue.BREAK, Cue.CAUSE, Cue.AND)
        if ends_clause and mention not in parallel:
            close()
            opener = mention
            depth += {"(": 1, ")": -1}.get(mention.text, 0)
        else:
            words.append(mention)
    close()
    return clauses


def _without_plain_asides(mentions: list[Mention]) -> list[Mention]:
    """`Revenue (2025) rose` is one clause, and so is `all rose, except the North`."""
    kept: list[Mention] = []
    opened: int | None = None
    for mention in mentions:
        if mention.says(Cue.EXCLUDING) and kept and kept[-1].text == ",":
            kept[-1] = mention
        elif mention.text == ")" and opened is not None:
            del kept[opened]
        else:
            kept.append(mention)
        if mention.text == "(":
            opened = len(kept) - 1
        elif mention.number or mention.text == ")":
            opened = None
    return kept


def _parallel_figures(mentions: list[Mention]) -> set[Mention]:
    """What follows the first figure in `1, 2 and 3`, with as many names or in a series."""
    sizes = {len(mention.items) for mention in mentions}
    links = (Cue.AND, Cue.QUANTITY, Cue.HEDGE, Cue.BY)
    inside: set[Mention] = set()
    for index, mention in enumerate(mentions):
        if mention.number and mention not in inside:
            following = mentions[index + 1 :]
            run = list(takewhile(lambda w: w.number or w.text == "," or w.says(*links), following))
            figures = [word for word in run if word.number]
            units = {word.number.currency for word in (mention, *figures) if word.number}
            is_series = len(figures) > 2 and len(units) == 1
            if is_series or (figures and len(figures) + 1 in sizes and any_says(run, Cue.AND)):
                inside.update(run[: run.index(figures[-1]) + 1])
    return inside


def _one_figure_each(words: list[Mention], parallel: set[Mention]) -> Iterator[list[Mention]]:
    start = 0
    last_figure: int | None = None
    for index, word in enumerate(words):
        if word.number and last_figure is not None and word not in parallel:
            between = words[last_figure + 1 : index]
            turns = [n for n, other in enumerate(between) if other.says(*_TURNS)]
            cut = last_figure + 1 + min([*turns, _prefix_start(between)])
            yield words[start:cut]
            start = cut
        if word.number:
            last_figure = index
    if words:
        yield words[start:]


def _prefix_start(words: Sequence[Mention]) -> int:
    start = len(words) - len(list(takewhile(lambda word: word.says(*_PREFIX), reversed(words))))
    for index in range(start + 1, len(words)):
        if words[index - 1].says(Cue.THAN) and words[index].says(Cue.BY):
            return index  # "Dépasse de 5" gives a gap, where "dépasse 5" sets a bound.
    return start
