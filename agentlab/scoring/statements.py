"""Whom a value is given to: by the grammar of its sentence, else by its table, list or heading."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from agentlab.figures.markdown import Passage, split_passages
from agentlab.figures.text import fold
from agentlab.scoring import grammar
from agentlab.scoring.names import Mention, Names

Span = tuple[int, int]
Subjects = tuple[str, ...]

_CITATION = re.compile(r"\[[\d\s,;–-]+\]")


@dataclass(frozen=True)
class Binding:
    subjects: Subjects = ()
    stated: bool = True
    """False when they are only those of the sentence before, or of a list or heading above."""


@dataclass(frozen=True)
class _Party:
    """Subjects named together, as in "A and B"."""

    start: int
    end: int
    subjects: Subjects
    aside: bool
    """Named only for comparison, as B in "A is slower than B"."""


@dataclass(frozen=True)
class Statement:
    """A sentence, heading or cell, with its citation marks blanked out."""

    passage: Passage
    mentions: Sequence[Mention]
    parties: Sequence[_Party]
    topic: Binding
    """Whom it is about where it names nobody."""

    @property
    def refers_back(self) -> bool:
        return grammar.PRONOUN.match(fold(self.passage.text)) is not None

    @property
    def nouns(self) -> Subjects:
        return tuple(mention.subject for mention in self.mentions if mention.common)

    def bind(self, span: Span, alike: Sequence[Span] = ()) -> Binding:
        """Whom the value at `span` is given to. `alike` lists the values of its kind here."""
        found = (
            self._named_next(span) or self._in_turn(span, alike) or self._in_clause(span)
        ) or self.topic
        if grammar.FOR_OTHERS.match(self._between(span[1], span[1] + 60)):
            return Binding()
        return found

    def _named_next(self, span: Span) -> Binding | None:
        """As in "340 ms for A" or "340 ms (A)"."""
        party = next((party for party in self.parties if party.start >= span[1]), None)
        if party is None or party.aside or len(party.subjects) > 1:
            return None
        lead, gap = self._between(0, span[0]), self._between(span[1], party.start)
        after = self._between(party.end, party.end + 12)
        if grammar.POSSESSIVE.search(lead) or grammar.NEW_CLAUSE.search(gap):
            return None
        linked = (
            (grammar.FOR.fullmatch(gap) and not grammar.BREAKS_LINK.search(gap))
            or (grammar.BRACKET.fullmatch(gap) and after.startswith(")"))
            or (grammar.THAT.fullmatch(gap) and grammar.ARTICLE.search(lead))
            or (grammar.GOES_TO.fullmatch(gap) and grammar.NOTHING_MORE.match(after))
        )
        return Binding(party.subjects) if linked else None

    def _in_turn(self, span: Span, alike: Sequence[Span]) -> Binding | None:
        """As in "A and B take 340 and 120 ms" or "A is slower than B (340 ms against 120 ms)"."""
        run = next((run for run in self._runs(alike) if span in run), [])
        if len(run) < 2:
            return None
        before = [party for party in self.parties if party.end <= run[0][0]]
        after = [party for party in self.parties if party.start >= run[-1][1]]
        links = self._between(run[0][1], run[-1][0])
        contrasted = grammar.NEW_CLAUSE.search(links)
        is_range = grammar.RANGE.search(self._between(0, run[0][0])) or grammar.TO.fullmatch(links)
        candidates = [] if is_range else [party.subjects for party in (*before[-1:], *after[:1])]
        moves = len(before) > 1 and grammar.TO.fullmatch(
            self._between(before[-2].end, before[-1].start)
        )
        if contrasted or moves or grammar.RESPECTIVELY.search(fold(self.passage.text)):
            compared = [*before, *(party for party in after[:1] if party.aside)]
            unnamed = () if _main_subjects(before) else self.topic.subjects
            for parties in (before, compared):
                named = _subjects(sorted(parties[-len(run) :], key=lambda party: party.aside))
                candidates += [named, tuple(dict.fromkeys(unnamed + named))]
        if contrasted and self._named_next(run[-1]):
            return None
        turn = next((subjects for subjects in candidates if len(subjects) == len(run)), None)
        return Binding((turn[run.index(span)],)) if turn else None

    def _runs(self, alike: Sequence[Span]) -> Iterator[list[Span]]:
        run = list(alike[:1])
        for (_, end), following in pairwise(alike):
            named = any(end <= party.start < following[0] for party in self.parties)
            if named or not grammar.IN_TURN.fullmatch(self._between(end, following[0])):
                yield run
                run = []
            run.append(following)
        yield run

    def _in_clause(self, span: Span) -> Binding | None:
        start, end = span
        before = [party for party in self.parties if party.end <= start]
        owner = next((p for p in reversed(before) if self._reaches(p, start, before)), None)
        if owner and not grammar.NEW_CLAUSE.search(self._between(owner.end, start)):
            return Binding(owner.subjects)
        following = next((p for p in self.parties if p.start >= end and not p.aside), None)
        if following and not grammar.NEW_CLAUSE.search(gap := self._between(end, following.start)):
            lead = grammar.NEW_CLAUSE.split(self._between(owner.end if owner else 0, start))[
                -1
            ].strip()
            nobody_else = not owner and not self.topic.subjects
            if (
                nobody_else
                or grammar.FRONTED.match(lead or gap)
                or not ("," in gap or grammar.PRONOUN.match(lead))
            ):
                return Binding(following.subjects)
        return Binding(owner.subjects) if owner else None

    def _reaches(self, party: _Party, start: int, before: Sequence[_Party]) -> bool:
        """Whether what is said at `start` can still be about this party."""
        gap = self._between(party.end, start)
        opened = self.passage.text.rfind("(", 0, party.start)
        if opened >= 0 and party.end <= self.passage.text.find(")", opened) < start:
            return party is before[0] and not party.aside and not self.topic.subjects
        if not gap or grammar.PARTICIPLE.fullmatch(self.passage.text, party.end, start):
            return True
        closed = ")" in gap or (gap.startswith(",") and gap.count(",") > 1)
        if grammar.HOLDS_ON.match(gap) and not closed:
            return True
        position = before.index(party)
        link = self._between(before[position - 1].end, party.start)
        is_object = position > 0 and not grammar.ENDS_CLAUSE.search(link)
        return not party.aside and not (is_object and grammar.LEAVES_OBJECT.search(gap))

    def _between(self, start: int, end: int) -> str:
        return fold(self.passage.text[start:end])


def statements(markdown: str, names: Names) -> Iterator[Statement]:
    previous: Statement | None = None
    for passage in split_passages(markdown):
        text = _CITATION.sub(lambda mark: " " * len(mark[0]), passage.text)
        mentions = _with_anaphors(text, names.find(text), previous)
        topic = _topic(passage, previous, names)
        previous = Statement(replace(passage, text=text), mentions, _parties(text, mentions), topic)
        yield previous


def _with_anaphors(text: str, mentions: list[Mention], previous: Statement | None) -> list[Mention]:
    """The mentions, with "the former" and "the latter" resolved."""
    resolved = []
    for anaphor in grammar.FORMER_OR_LATTER.finditer(text):
        earlier = [mention for mention in mentions if mention.end <= anaphor.start()]
        earlier = earlier or list(previous.mentions if previous else ())
        if len({mention.subject for mention in earlier}) > 1:
            subject = earlier[0 if anaphor["former"] else -1].subject
            resolved.append(Mention(*anaphor.span(), subject, common=False))
    return sorted(mentions + resolved)


def _topic(passage: Passage, previous: Statement | None, names: Names) -> Binding:
    def first_named(labels: Iterable[str]) -> Subjects:
        found = (_main_subjects(_parties(label, names.find(label))) for label in labels)
        return next(filter(None, found), ())

    if passage.kind == "cell":
        column = first_named(passage.headers[passage.column : passage.column + 1])
        others = (*passage.row[: passage.column], *passage.row[passage.column + 1 :])
        if subjects := column or first_named(others):
            return Binding(subjects)
    elif previous and previous.passage.kind == passage.kind == "sentence":
        refers_back = grammar.PRONOUN.match(fold(passage.text)) and not first_named(passage.leads)
        if previous.passage.block == passage.block or refers_back:
            kept = previous.topic.subjects if previous.refers_back else ()
            if subjects := kept or _main_subjects(previous.parties) or previous.topic.subjects:
                return Binding(subjects, stated=False)
    return Binding(first_named(reversed((*passage.headings, *passage.leads))), stated=False)


def _parties(text: str, mentions: Sequence[Mention]) -> list[_Party]:
    parties: list[_Party] = []
    for mention in mentions:
        if mention.common:
            continue
        last = parties[-1] if parties else None
        limit = next((other.start for other in mentions if other.start >= mention.end), len(text))
        rest = grammar.REST_OF_NAME.match(text, mention.end, limit)
        end = rest.end() if rest else mention.end
        gap = grammar.THE.sub("", fold(text[last.end if last else 0 : mention.start]))
        # In "slower than B, and C is..." and "unlike B, A is...", a new clause starts.
        if last and grammar.AND.fullmatch(gap) and not (last.aside and gap.startswith(",")):
            ends_a_clause = grammar.VALUE_FOR.search(fold(text[: last.start][-40:])) and (
                gap.startswith(",") or re.match(r"[^,;]*\d", text[mention.end :])
            )
            if not ends_a_clause:
                subjects = tuple(dict.fromkeys((*last.subjects, mention.subject)))
                parties[-1] = replace(last, end=end, subjects=subjects)
                continue
        aside = grammar.COMPARED_TO.search(gap[-80:]) is not None
        parties.append(_Party(mention.start, end, (mention.subject,), aside))
    return parties


def _subjects(parties: Iterable[_Party]) -> Subjects:
    return tuple(dict.fromkeys(subject for party in parties for subject in party.subjects))


def _main_subjects(parties: Iterable[_Party]) -> Subjects:
    return _subjects(party for party in parties if not party.aside)
