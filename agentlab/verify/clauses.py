"""Cut a sentence into clauses that hold one figure at most."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from agentlab.figures.numbers import Number
from agentlab.verify.mentions import Mention, implied

_CUTS = ("stop", "dash", "colon", "opens", "closes", "break")
_DESCRIBING = (
    "member",
    "date",
    "column",
    "dimension",
    "goods",
    "share",
    "month",
    "day",
    "year",
    "year_on_year",
    "year_before",
    "sold",
)
_SIGNS = ("stop", "dash", "colon", "opens", "closes", "comma")


@dataclass(frozen=True)
class Clause:
    mentions: list[Mention] = field(default_factory=list)
    opener: str = ""
    """The cue that cut it from the clause before."""

    @property
    def figure(self) -> Mention | None:
        return next(iter(self.all("figure")), None)

    @property
    def numbers(self) -> list[Number]:
        return [mention.figure.number for mention in self.mentions if mention.figure]

    @property
    def subjects(self) -> list[Mention]:
        return self.all("member", "date")

    @property
    def measures(self) -> list[Mention]:
        return [mention for mention in self.mentions if mention.names_a_measure]

    def all(self, *cues: str) -> list[Mention]:
        return [mention for mention in self.mentions if mention.is_a(*cues)]

    def has(self, *cues: str) -> bool:
        return any(mention.is_a(*cues) for mention in self.mentions)

    def before(self, mention: Mention) -> "Clause":
        return Clause(self.mentions[: self.mentions.index(mention)])

    def after(self, mention: Mention) -> "Clause":
        return Clause(self.mentions[self.mentions.index(mention) + 1 :])

    def without(self, *cues: str) -> "Clause":
        return Clause([mention for mention in self.mentions if not mention.is_a(*cues)])

    def opens_with(self, *cues: str) -> bool:
        return bool(self.mentions) and self.mentions[0].is_a(*cues)

    def ends_with(self, *cues: str) -> bool:
        return bool(self.mentions) and self.mentions[-1].is_a(*cues)

    def __add__(self, other: "Clause") -> "Clause":
        return Clause(self.mentions + other.mentions, self.opener)


def colon() -> Clause:
    return Clause([implied("colon")])


def split_clauses(mentions: list[Mention]) -> list[Clause]:
    clauses = [Clause()]
    mentions = _without_plain_brackets(mentions)
    for index, mention in enumerate(mentions):
        is_a_link = mention.is_a("comma", "and", "dash")
        if is_a_link and _joins_a_list(mentions, index):
            clauses[-1].mentions.append(mention)
        elif is_a_link or mention.is_a(*_CUTS):
            opener = next(cue for cue in (*_CUTS, "comma", "and") if mention.is_a(cue))
            clauses.append(Clause([] if mention.is_a(*_SIGNS) else [mention], opener))
        else:
            clauses[-1].mentions.append(mention)
    filled = [clause for clause in clauses if clause.mentions]
    return _rejoined([piece for clause in filled for piece in _one_figure_each(clause)])


def respective_versions(mentions: list[Mention]) -> list[list[Mention]]:
    """`A and B made 1 and 2` as `A made 1` and `B made 2`. Any other sentence as it is."""
    lists = list(_lists(mentions))
    figures = next((items for items in lists if items[0].is_a("figure")), [])
    owners = [items for items in lists if len(items) == len(figures) and items is not figures]
    if not owners:
        return [mentions]

    def version(rank: int) -> list[Mention]:
        spans = [(items[0].start, items[-1].end, items[rank]) for items in (figures, owners[-1])]
        return [
            mention
            for mention in mentions
            if all(
                mention is kept or not start <= mention.start < end for start, end, kept in spans
            )
        ]

    return [version(rank) for rank in range(len(figures))]


def _lists(mentions: list[Mention]) -> Iterator[list[Mention]]:
    items: list[Mention] = []
    is_linked = False
    for mention in [*Clause(mentions).without("article").mentions, implied("stop")]:
        if mention.is_a("and", "comma"):
            is_linked = True
            continue
        if not (items and is_linked and _are_alike(items[-1], mention)):
            if len(items) > 1:
                yield items
            items = []
        items.append(mention)
        is_linked = False


def _are_alike(one: Mention, other: Mention) -> bool:
    if one.figure and other.figure:
        return one.figure.number.is_percent == other.figure.number.is_percent
    if one.when and other.when:
        return one.when.is_year == other.when.is_year
    if one.is_a("member"):
        return not one.labels.keys().isdisjoint(other.labels)
    return one.names_a_measure and other.names_a_measure


def _joins_a_list(mentions: list[Mention], index: int) -> bool:
    before = Clause(mentions[:index]).without("and", "comma")
    after = Clause(mentions[index + 1 :]).without("and", "article", "column", "dimension")
    if not before.mentions or not after.mentions or before.ends_with("figure"):
        return False
    if not _are_alike(before.mentions[-1], after.mentions[0]):
        return False
    # In "$5 in North and South made $6", the second name starts a new clause.
    stretch = Clause(after.mentions[: _next_cut(after.mentions)])
    since_a_cut = before.mentions[len(before.mentions) - _next_cut(before.mentions[::-1]) :]
    return not (Clause(since_a_cut).has("figure") and stretch.has("figure"))


def _next_cut(mentions: list[Mention]) -> int:
    return next((n for n, each in enumerate(mentions) if each.is_a(*_CUTS, "comma")), len(mentions))


def _without_plain_brackets(mentions: list[Mention]) -> list[Mention]:
    """`Revenue (2024): $5` reads on through its bracket. A bracket after a figure is an aside."""
    kept: list[Mention] = []
    opened = None
    for mention in mentions:
        if mention.is_a("opens"):
            opened = len(kept)
        elif mention.is_a("closes") and opened is not None:
            outside, inside = Clause(kept[:opened]), Clause(kept[opened + 1 :])
            is_aside = outside.ends_with("figure") and inside.without("date", "within").mentions
            opened = None
            if not inside.has("figure") and not is_aside:
                while outside.ends_with("unknown") and inside.opens_with("member"):
                    outside.mentions.pop()  # `North America (NA)` names the member twice.
                kept = outside.mentions + inside.mentions
                continue
        kept.append(mention)
    return kept


def _one_figure_each(clause: Clause) -> Iterator[Clause]:
    places = [n for n, mention in enumerate(clause.mentions) if mention.is_a("figure")]
    cuts = [0]
    for first, second in pairwise(places):
        # The first figure keeps what describes it: "$5 of profit in 2024".
        cut = first + 1
        for index in range(first + 1, second):
            mention = clause.mentions[index]
            has_its_member = Clause(clause.mentions[cuts[-1] : first]).has("member")
            if index == first + 1 and mention.is_a("member") and has_its_member:
                break  # "North 5 South 6".
            if mention.names_a_measure or mention.is_a(*_DESCRIBING):
                cut = index + 1
            elif not mention.is_a("within", "of", "article", "per", "total", "distinct"):
                break
        cuts.append(cut)
    for start, end in pairwise([*cuts, len(clause.mentions)]):
        yield Clause(clause.mentions[start:end], "figure" if start else clause.opener)


def _rejoined(clauses: list[Clause]) -> list[Clause]:
    """A label goes with its value, and a trailing `compared to 2024` with its figure."""
    joined: list[Clause] = []
    for clause, following in zip(clauses, [*clauses[1:], Clause()], strict=False):
        last = joined[-1] if joined else Clause()
        stands_alone = clause.measures and clause.subjects
        is_labelled = clause.opener in ("colon", "dash") and not last.figure and not stands_alone
        has_its_figure = clause.figure or (following.opener == "opens" and following.figure)
        is_trailing = not has_its_figure and clause.opener == "comma" and last.figure
        is_its_value = clause.opener == "opens" and len(clause.without("hedge").mentions) == 1
        if is_its_value and clause.figure and not last.has("figure", "unknown", "imperative"):
            is_labelled = len(last.all("member")) < 2 and not last.has("than", "rise", "fall")
        if last.mentions and is_labelled:
            joined[-1] = last + colon() + clause
        elif is_trailing and clause.opens_with("than", "within", "narrowing", "excluding"):
            joined[-1] = last + clause
        else:
            joined.append(clause)
    return joined
