"""The part that each name plays in a clause: its subject, a base of comparison, or a whole."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from agentlab.analyst.claims import periods
from agentlab.analyst.claims.parsing.clauses import Clause
from agentlab.analyst.claims.parsing.mentions import Mention, any_says, first_saying
from agentlab.analyst.claims.scope import TIME, Scope, only
from agentlab.analyst.claims.vocabulary import DIRECTIONS, Cue

# What may stand between "than" or "of" and the name that it introduces.
_SMALL_WORDS = (
    *(Cue.ARTICLE, Cue.FILLER, Cue.OF, Cue.WITHIN, Cue.SINCE, Cue.REFERS_BACK, Cue.TOTAL),
    *(Cue.OVERALL, Cue.AMOUNT, Cue.SALES, Cue.QUANTITY, Cue.SOLD, Cue.YEARLY, Cue.MONTHLY),
    Cue.EVERY,
)


@dataclass
class Roles:
    subjects: list[Mention] = field(default_factory=list)
    bases: list[Mention] = field(default_factory=list)
    """`More than the North`, `vs 2024`."""
    wholes: list[Mention] = field(default_factory=list)
    """`12% of the North's revenue`."""


def cast(clause: Clause, latest_year: str) -> Roles:
    roles = Roles()
    for name in clause.words:
        if name.axis:
            _role(name, clause, roles, latest_year).append(name)
    return roles


def scope_of(names: Sequence[Mention]) -> Scope:
    scope = Scope()
    for name in names:
        scope = scope.merged(only(name.axis, *name.items), keep_narrow=True)
    return scope


def is_compared_with(word: Mention, clause: Clause) -> bool:
    """Whether it follows `than`, `as much as` or `twice`."""
    small, stop = _lead(word, clause)
    if stop is None:
        return False
    if stop.says(Cue.THAN):
        return stop not in clause.prefix
    if stop.says(Cue.AS):
        earlier = clause.words[: clause.words.index(stop)]
        return any(one.in_words or one.says(Cue.TIMES, Cue.FASTER, *DIRECTIONS) for one in earlier)
    is_multiple = stop.says(Cue.TIMES) or (stop.in_words and not clause.is_percent)
    return is_multiple and not any_says(small[-1:], Cue.WITHIN)


def sets_the_scene(name: Mention, clause: Clause) -> bool:
    """`In the North` or `the North's`, as opposed to the name that a clause is about."""
    following = clause.words[clause.words.index(name) + 1 :]
    is_owner = bool(following) and following[0].text == "s"
    return is_owner or any_says(_lead(name, clause)[0][:3], Cue.WITHIN)


def _role(name: Mention, clause: Clause, roles: Roles, latest_year: str) -> list[Mention]:
    small, stop = _lead(name, clause)
    has_rival = any(_are_rivals(name, other) for other in roles.subjects)
    if is_compared_with(name, clause):
        return roles.bases
    if has_rival and (stop in roles.bases or any_says(clause.nearest, Cue.MORE, Cue.LESS)):
        return roles.bases
    if stop in roles.wholes:
        # In "40% of revenue in the North", with no other subject, the North is the part.
        is_part = name.axis != TIME and any_says(small, Cue.WITHIN) and not roles.subjects
        return roles.subjects if is_part else roles.wholes
    follows_percent = clause.is_percent and stop in clause.figures and any_says(small[-1:], Cue.OF)
    follows_share = stop and stop.says(Cue.SHARE) and any_says(small[-1:], Cue.OF)
    has_part = name.is_member and any(one.is_member for one in roles.subjects)
    if (follows_percent and not _gives_change(clause)) or (follows_share and has_part):
        return roles.wholes
    if _is_starting_point(name, small, clause, latest_year):
        return roles.bases
    compares = name.is_member or name in clause.before or clause.says(Cue.GAP, *DIRECTIONS)
    return roles.bases if has_rival and compares else roles.subjects


def _gives_change(clause: Clause) -> bool:
    """`A rise of 5% of sales` names no whole, but `rose to 5% of sales` does."""
    word = first_saying(clause.head[::-1], Cue.SHARE, Cue.CHANGE, *DIRECTIONS)
    moves = word is not None and not word.says(Cue.SHARE) and not any_says(clause.prefix, Cue.TO)
    return moves or (clause.number is not None and clause.number.signed)


def _is_starting_point(name: Mention, small: list[Mention], clause: Clause, latest: str) -> bool:
    """`Up 5% on 2024`; but `sur 2025` is the subject if no year comes after it."""
    is_signed = clause.number is not None and clause.number.signed
    if name.axis != TIME or len(name.items) > 1 or not any_says(small, Cue.SINCE):
        return False
    if not is_signed and not clause.says(Cue.CHANGE, *DIRECTIONS):
        return False
    grain = periods.grain(name.items[0])
    if grain == "year":
        return name.items[0] < latest
    return grain not in ("span", "day") and not any_says(small, Cue.OF)


def _lead(word: Mention, clause: Clause) -> tuple[list[Mention], Mention | None]:
    """The small words before a word, closest first, and the word at which they stop."""
    small: list[Mention] = []
    for other in reversed(clause.words[: clause.words.index(word)]):
        if other.number or other.says(Cue.THAN) or not (other.noun or other.says(*_SMALL_WORDS)):
            return small, other
        small.append(other)
    return small, None


def _are_rivals(name: Mention, other: Mention) -> bool:
    """Two members of one column, or two periods of one length."""
    if name.axis != other.axis or name.items == other.items:
        return False
    return name.axis != TIME or periods.grain(name.items[0]) == periods.grain(other.items[0])
