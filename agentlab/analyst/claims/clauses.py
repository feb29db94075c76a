"""A sentence cut into clauses of one figure at most, and the part that each name plays there."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from agentlab.analyst.claims import periods
from agentlab.analyst.claims.ledger import TIME, Scope
from agentlab.analyst.claims.mentions import Mention, any_says
from agentlab.analyst.claims.vocabulary import DIRECTIONS, Cue

_PUNCTUATION = (",", ";", ":", "—", "-", "|", "=", "(", ")", "[", "]")
_PREFIX = (Cue.HEDGE, Cue.OVER, Cue.UNDER, Cue.FROM, Cue.TO, Cue.OF, Cue.BETWEEN, Cue.MULTIPLIED)
_GLUE = (Cue.ARTICLE, Cue.FILLER, Cue.NOT)
# What may stand between "than" or "of" and the name that it introduces.
_SEE_THROUGH = (
    *(Cue.ARTICLE, Cue.FILLER, Cue.OF, Cue.WITHIN, Cue.TOTAL, Cue.OVERALL, Cue.REFERS_BACK),
    *(Cue.AMOUNT, Cue.SALES, Cue.QUANTITY, Cue.SOLD, Cue.YEARLY, Cue.MONTHLY),
)


@dataclass(frozen=True)
class Clause:
    words: tuple[Mention, ...]
    opener: Mention | None
    """The punctuation or conjunction before it; None at the start, or after another figure."""
    aside: bool
    """In brackets."""
    latest_year: str

    @cached_property
    def figures(self) -> list[Mention]:
        """One, or several that go with as many names: `82 and 134 respectively`."""
        return [word for word in self.words if word.number]

    @cached_property
    def before(self) -> tuple[Mention, ...]:
        return tuple(takewhile(lambda word: not word.number, self.words))

    @cached_property
    def after(self) -> tuple[Mention, ...]:
        tail = takewhile(lambda word: not word.number, reversed(self.words))
        return tuple(tail)[::-1] if self.figures else ()

    @cached_property
    def prefix(self) -> tuple[Mention, ...]:
        """The words that bear on the figure itself: `by more than`, `à environ`."""
        return self.before[len(self.before) - _prefix_length(self.before) :] if self.figures else ()

    @cached_property
    def nearest(self) -> tuple[Mention, ...]:
        """The words from the closest to the figure outwards, less those that make it a bound."""
        bounds = [word for word in self.prefix if word.says(Cue.OVER, Cue.UNDER)]
        before = [word for word in reversed(self.before) if word not in bounds]
        return (*self.after[:1], *before[:3], *self.after[1:3], *before[3:], *self.after[3:])

    @property
    def subject(self) -> Scope:
        return scope_of(self.roles["subject"])

    @property
    def base(self) -> Scope:
        return scope_of(self.roles["base"])

    @property
    def whole(self) -> Scope:
        return scope_of(self.roles["whole"])

    @cached_property
    def roles(self) -> dict[str, list[Mention]]:
        """Names are the subject, the base of a comparison, or the whole in `12% of ...`."""
        roles: dict[str, list[Mention]] = {"subject": [], "base": [], "whole": []}
        for index, word in enumerate(self.words):
            if word.axis:
                roles[self._role(index, roles)].append(word)
        return roles

    def says(self, *cues: Cue) -> bool:
        return any_says(self.words, *cues)

    def is_place(self, name: Mention) -> bool:
        index = self.words.index(name)
        is_owner = index + 1 < len(self.words) and self.words[index + 1].text == "s"
        return is_owner or any_says(self._lead(index)[0][:3], Cue.WITHIN)

    def is_base(self, index: int) -> bool:
        """Whether the word at this index is what something is compared with."""
        lead, stop = self._lead(index)
        earlier = self.words[:index]
        is_ratio = any_says(earlier, Cue.TIMES) or any(_is_multiple(word) for word in earlier)
        compares = is_ratio or any_says(earlier, *DIRECTIONS) or any(w.in_words for w in earlier)
        if stop is None:
            return False
        if stop.says(Cue.THAN):
            return stop not in self.prefix
        if stop.says(Cue.AS):
            return compares
        return (stop.says(Cue.TIMES) or _is_multiple(stop)) and not (
            lead and lead[-1].says(Cue.WITHIN)
        )

    def _role(self, index: int, roles: dict[str, list[Mention]]) -> str:
        word = self.words[index]
        lead, stop = self._lead(index)
        rivals = [name for name in roles["subject"] if name.axis == word.axis]
        differs = any(_is_rival(name, word) for name in rivals)
        if self.is_base(index) or (stop in roles["base"] and differs):
            return "base"
        if stop in roles["whole"] and not (
            word.axis != TIME and any_says(lead, Cue.WITHIN) and not roles["subject"]
        ):
            return "whole"
        if differs and any_says(self.nearest, Cue.MORE, Cue.LESS):
            return "base"
        if stop and stop.number and stop.number.is_percent and lead and lead[-1].says(Cue.OF):
            return (
                "subject"
                if self._is_change(stop) and not self._is_since(word, lead, differs)
                else "base"
                if self._is_change(stop)
                else "whole"
            )
        if self._is_since(word, lead, differs) and self.says(*DIRECTIONS, Cue.CHANGE) | any(
            w.number.signed for w in self.figures if w.number
        ):
            return "base"
        compares = word in self.before or any_says(self.nearest, Cue.GAP, *DIRECTIONS)
        return "base" if differs and compares else "subject"

    def _is_change(self, figure: Mention) -> bool:
        cues = (
            word for word in reversed(self.before) if word.says(Cue.SHARE, Cue.CHANGE, *DIRECTIONS)
        )
        nearest = next((word for word in cues if word not in self.prefix), None)
        moves = (
            nearest is not None
            and not nearest.says(Cue.SHARE)
            and not any_says(self.prefix, Cue.TO)
        )
        return moves or bool(figure.number and figure.number.signed)

    def _is_since(self, word: Mention, lead: Sequence[Mention], differs: bool) -> bool:
        """`Up 5% on 2024`; but `sur 2025` names the subject, since nothing comes after it."""
        if word.axis != TIME or not any_says(lead, Cue.SINCE) or len(word.items) > 1:
            return False
        period = word.items[0]
        if periods.grain(period) == "span" or (
            word in self.after
            and any_says(self.prefix, Cue.FROM)
            and not any_says(self.prefix, Cue.OF)
        ):
            return False
        if periods.grain(period) == "year":
            return period < self.latest_year
        return differs or not any_says(lead, Cue.OF) and periods.grain(period) != "day"

    def _lead(self, index: int) -> tuple[list[Mention], Mention | None]:
        """The small words before a name, closest first, and the word at which they stop."""
        lead: list[Mention] = []
        for word in reversed(self.words[:index]):
            is_small = word.says(*_SEE_THROUGH, Cue.SINCE) or (word.noun and not word.number)
            if word.says(Cue.THAN) or not is_small:
                return lead, word
            lead.append(word)
        return lead, None


def scope_of(names: Sequence[Mention]) -> Scope:
    scope: Scope = {}
    for name in names:
        scope = merged(scope, {name.axis or "": name.items}, keep_narrow=True)
    return scope


def merged(outer: Scope, inner: Scope, *, keep_narrow: bool = False) -> Scope:
    """`inner` on top. With `keep_narrow`, `December 2025 ... of the period` stays December."""
    scope = {**outer, **inner}
    if TIME in outer and TIME in inner:
        scope[TIME] = periods.narrowed(outer[TIME], inner[TIME])
        if keep_narrow and periods.holds(inner[TIME], outer[TIME]):
            scope[TIME] = outer[TIME]
    return scope


def split_clauses(mentions: list[Mention], latest_year: str) -> list[Clause]:
    clauses: list[Clause] = []
    words: list[Mention] = []
    opener, depth = None, 0
    listed = _inside_parallel_figures(mentions)
    for mention in [*_without_plain_brackets(mentions), None]:
        if mention and (mention in listed or not _ends_clause(mention)):
            words.append(mention)
            continue
        for piece in _one_figure_each(words, listed):
            clauses.append(Clause(tuple(piece), opener, depth > 0, latest_year))
            opener = None
        if words or opener is None or (mention and mention.text != ")"):
            opener = mention
        words = []
        depth += {"(": 1, ")": -1}.get(mention.text, 0) if mention else 0
    return clauses


def _ends_clause(mention: Mention) -> bool:
    return mention.text in _PUNCTUATION or mention.text == "–" or mention.says(Cue.BREAK, Cue.AND)


def _without_plain_brackets(mentions: list[Mention]) -> list[Mention]:
    """`Revenue (2025) rose` is one clause."""
    kept: list[Mention] = []
    opened = None
    for mention in mentions:
        if mention.text == ")" and opened is not None and not any(w.number for w in kept[opened:]):
            del kept[opened]
        else:
            kept.append(mention)
        opened = len(kept) - 1 if mention.text == "(" else None if mention.text == ")" else opened
    return kept


def _inside_parallel_figures(mentions: list[Mention]) -> set[Mention]:
    """All but the first figure of `1, 2 and 3`, if the sentence lists as many names."""
    sizes = {len(mention.items) for mention in mentions}
    inside: set[Mention] = set()
    run: list[Mention] = []
    for mention in [*mentions, None]:
        is_link = mention and (
            mention.text == "," or mention.says(Cue.AND, Cue.QUANTITY, Cue.HEDGE, Cue.FROM)
        )
        if mention and (mention.number or (run and is_link)):
            run.append(mention)
            continue
        figures = [word for word in run if word.number]
        if len(figures) > 1 and len(figures) in sizes and any_says(run, Cue.AND):
            inside.update(run[1 : run.index(figures[-1]) + 1])
        run = []
    return inside


def _one_figure_each(words: list[Mention], listed: set[Mention]) -> Iterator[list[Mention]]:
    start, last_figure = 0, None
    for index, word in enumerate(words):
        if not word.number:
            continue
        if last_figure is not None and word not in listed:
            between = words[last_figure + 1 : index]
            turns = (
                n
                for n, other in enumerate(between)
                if other.says(Cue.THAN, Cue.TOTAL, Cue.OVERALL, Cue.ROSE, Cue.FELL)
            )
            cut = (
                last_figure
                + 1
                + min(next(turns, len(between)), len(between) - _prefix_length(between))
            )
            yield words[start:cut]
            start = cut
        last_figure = index
    if words:
        yield words[start:]


def _prefix_length(words: Sequence[Mention]) -> int:
    return len(list(takewhile(lambda word: word.says(*_PREFIX, *_GLUE), reversed(words))))


def _is_multiple(word: Mention) -> bool:
    return word.number is not None and word.in_words and word.number.unit == "x"


def _is_rival(name: Mention, other: Mention) -> bool:
    """Two members of one column, or two periods of one length."""
    alike = name.axis != TIME or periods.grain(name.items[0]) == periods.grain(other.items[0])
    return alike and name.items != other.items
