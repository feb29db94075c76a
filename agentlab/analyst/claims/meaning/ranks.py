"""The ranks that a sentence states: `the best month`, `ferme la marche`, `followed by`."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from agentlab.analyst.claims import periods
from agentlab.analyst.claims.context.frames import Frame
from agentlab.analyst.claims.meaning.doubts import is_proposal
from agentlab.analyst.claims.parsing.mentions import Mention, any_says
from agentlab.analyst.claims.parsing.roles import is_compared_with, sets_the_scene
from agentlab.analyst.claims.scope import TIME
from agentlab.analyst.claims.vocabulary import GLUE, SUPERLATIVES, Cue

_ADJACENT = 12  # In characters.


@dataclass(frozen=True)
class Rank:
    frame: Frame
    """The clause that says by what the names are ranked, with the scope in which they are."""
    name: Mention
    position: int = 1
    from_bottom: bool = False
    in_order: bool = False
    """Whether several names come in order, rather than sharing the places."""
    at_most: bool = False
    """`Ahead of X` stays true if X is further down."""
    is_clear: bool = True
    """False for `the most expensive` or `the main risk`: an unknown word says by what."""

    @property
    def among(self) -> str:
        """The column or grain of time whose members are ranked."""
        return _kind(self.name)


def find_ranks(frames: list[Frame], position: int | None) -> Iterator[Rank]:
    """`position` is that of the passage in a ranked list or table."""
    last: Rank | None = None
    for frame in frames:
        rank = _stated(frame, frames) or (last and _continued(last, frame))
        rank = rank or _listed(frame, position)
        if rank and not is_proposal(frame):
            last = rank
            yield rank


def _listed(frame: Frame, position: int | None) -> Rank | None:
    """An item of a ranked list, or the first name of `Ranking: A, B, C`."""
    if not frame.roles.subjects:
        return None
    name = frame.roles.subjects[0]
    if position and not frame.earlier:
        return Rank(frame, name, position, any_says(frame.setting.titles[:8], Cue.BOTTOM))
    opens_list = frame.clause.opens_with(":") and name is frame.clause.words[0]
    is_announced = opens_list and any_says(frame.lead_in, Cue.RANKING)
    return Rank(frame, name, in_order=True) if is_announced else None


def _stated(frame: Frame, frames: list[Frame]) -> Rank | None:
    clause = frame.clause
    words = clause.words + (() if frame.earlier else frame.setting.labels)
    marks = [w for w in words if (w.says(*SUPERLATIVES) or w.ordinal) and w not in clause.prefix]
    is_connective = len(words) == 1 and not frame.earlier and frame.following.opens_with(",")
    if not marks or is_connective or clause.says(Cue.VAGUE, Cue.NOT, Cue.GAP):
        return None
    mark = marks[0]
    if mark in clause.words and is_compared_with(mark, clause):
        return None
    by_distance = sorted(words, key=lambda word: abs(word.start - mark.start))
    nouns = [word.noun for word in by_distance if word.noun and not word.number]
    found = _ranked_name(frame, frames, nouns, mark)
    if found is None:
        return None
    near, name = found
    sizes = [w.count for w in by_distance if w.count and abs(w.start - mark.start) < _ADJACENT]
    if sizes and sizes[0] != len(name.items):
        return None
    if len(near.earlier) > len(frame.earlier):
        frame = replace(frame, scope=frame.scope.merged(near.scope, keep_narrow=True))
    position = next((word.ordinal for word in marks if word.ordinal), 1)
    criterion = words[words.index(marks[:2][-1]) + 1 :][:1]
    is_clear = not any(word.unknown for word in criterion)
    return Rank(frame, name, position, any_says(marks[:2], Cue.BOTTOM), is_clear=is_clear)


def _ranked_name(
    frame: Frame, frames: list[Frame], nouns: list[str], mark: Mention
) -> tuple[Frame, Mention] | None:
    """Of the kind that a noun asks for, in this clause or else in the closest one."""
    following = frames[len(frame.earlier) + 1 :][:1]
    is_label = not frame.clause.figures and frame.following.opens_with(":", "(", "—", "–", "-")
    around = [frame, *following * is_label, *reversed(frame.earlier), *following]
    for noun in (*nouns, None):
        for near in around:
            names = [name for name in near.roles.subjects if _may_rank(name, noun, nouns, mark)]
            if names:
                return near, min(names, key=lambda name: _remoteness(name, near))
    return None


def _may_rank(name: Mention, noun: str | None, nouns: list[str], mark: Mention) -> bool:
    if noun:
        return _kind(name) == noun
    if not all(other in periods.GRAINS for other in nouns[:1]):
        return False
    if name.axis != TIME:
        return not mark.says(Cue.PEAK)
    return _kind(name) != "span" and (_kind(name) != "year" or mark.says(Cue.PEAK))


def _remoteness(name: Mention, frame: Frame) -> tuple[bool, ...]:
    """The subject is a member rather than a period, and not one that sets the scene."""
    return _kind(name) in ("year", "span"), sets_the_scene(name, frame.clause), name.axis == TIME


def _continued(last: Rank, frame: Frame) -> Rank | None:
    """`..., ahead of A and B`, `...; in value, it is A`, or `... in revenue and in units`."""
    clause = frame.clause
    name = next((word for word in clause.words if word.axis and _kind(word) == last.among), None)
    is_bare = all(w.axis or w.number or w.noun or w.says(Cue.TO, *GLUE) for w in clause.words)
    is_ahead = clause.words[0].says(Cue.LESS if last.from_bottom else Cue.MORE)
    is_ahead = is_ahead and name in frame.roles.bases
    goes_on = last.in_order and is_bare and clause.opens_with(Cue.AND, ",")
    if name and (is_ahead or goes_on or clause.opens_with(Cue.FOLLOWED)):
        position = last.position + len(last.name.items)
        at_most = is_ahead or (goes_on and last.at_most)
        return replace(last, name=name, position=position, in_order=True, at_most=at_most)
    before = frame.earlier[-1]
    stands_apart = before.subject or before.clause is last.frame.clause
    turn = clause.words + (() if stands_apart else before.clause.words)
    says_more = any(w.unknown or w.number or w.says(Cue.THAN, Cue.ROSE, Cue.FELL) for w in turn)
    if says_more or frame.following.figures or not any_says(turn, Cue.AMOUNT, Cue.QUANTITY):
        return None
    if name and any_says(turn, Cue.WITHIN):
        return replace(last, frame=frame, name=name)
    return replace(last, frame=frame) if not name and clause.opens_with(Cue.AND) else None


def _kind(name: Mention) -> str:
    return periods.unit(name.items[0]) if name.axis == TIME else name.axis
