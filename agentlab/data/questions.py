"""When the data allows several readings, the user chooses, and sees the total of each."""

import shlex
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import islice
from typing import TYPE_CHECKING, Any

from agentlab.data.options import ReadOptions
from agentlab.errors import UserError

if TYPE_CHECKING:
    from agentlab.data.recipe import Recipe

MOST_CANDIDATES = 8
_MOST_LISTED = 20
_MOST_DOUBTS_IN_A_ROW = 4
_OTHERWISE = "Otherwise, write a recipe and pass it with --recipe."

Read = Callable[[ReadOptions], tuple[Decimal | None, "Recipe"]]
"""Opens the data, and gives its revenue and the recipe that was used."""


def listed(names: Iterable[str]) -> str:
    """For an error's message."""
    quoted = [repr(name) for name in names]
    if len(quoted) > _MOST_LISTED:
        quoted = [*quoted[:_MOST_LISTED], "..."]
    return ", ".join(quoted) or "none"


class Answer:
    """One way to settle a doubt: what it means, and the fields of `ReadOptions` that say so."""

    def __init__(self, label: str, **changes: Any) -> None:
        self.label = label
        self.changes = changes

    @property
    def flags(self) -> str:
        arguments = []
        for field, value in self.changes.items():
            flag = "--" + field.replace("_", "-")
            if value is True:
                arguments.append(flag)
                continue
            for one in value if isinstance(value, tuple) else [value]:
                arguments += [flag, one]
        return shlex.join(arguments)

    def applied_to(self, options: ReadOptions) -> ReadOptions:
        where = (*options.where, *self.changes.get("where", ()))
        return replace(replace(options, **self.changes), where=where)

    def then(self, other: "Answer") -> "Answer":
        changes = self.changes | other.changes
        if "where" in self.changes and "where" in other.changes:
            changes["where"] = self.changes["where"] + other.changes["where"]
        return Answer(f"{self.label}; {other.label}", **changes)


@dataclass(frozen=True)
class Candidate:
    answer: Answer
    total: Decimal | None
    """What the data really gave when read with the answer's flags."""
    recipe: "Recipe"

    @property
    def shown_total(self) -> str:
        if self.total is None:
            return "no revenue"
        return f"{self.total:,.2f} {self.recipe.currency or ''}".strip()


class Question(UserError):
    """A doubt, with each reading that would settle it."""

    def __init__(self, cause: str, candidates: Sequence[Candidate]) -> None:
        width = max(len(candidate.shown_total) for candidate in candidates)
        lines = [
            f"  {candidate.shown_total:>{width}}  {candidate.answer.flags}"
            f"  ({candidate.answer.label})"
            for candidate in candidates
        ]
        heading = "Pass the flags of the right total:"
        super().__init__(cause, hint="\n".join([heading, *lines, _OTHERWISE]))
        self.candidates = tuple(candidates)


class Doubt(UserError):
    """Raised where the reading hesitates, before anything has been added up."""

    def __init__(self, cause: str, answers: Sequence[Answer]) -> None:
        flags = " or ".join(answer.flags for answer in answers[:MOST_CANDIDATES])
        super().__init__(cause, hint=f"Pass {flags}." if flags else _OTHERWISE)
        self.answers = tuple(answers)

    def as_question(self, options: ReadOptions, read: Read) -> UserError:
        """Tries each answer, so that no flag is offered with a total that it would not give."""
        failures: list[UserError] = []
        tried = _tried(self.answers, options, read, failures, _MOST_DOUBTS_IN_A_ROW)
        if candidates := list(islice(tried, MOST_CANDIDATES)):
            return Question(str(self), candidates)
        return failures[0] if failures else UserError(str(self), hint=_OTHERWISE)


def _tried(
    answers: Sequence[Answer],
    options: ReadOptions,
    read: Read,
    failures: list[UserError],
    depth: int,
) -> Iterator[Candidate]:
    """An answer that leads to another doubt is followed by each answer to that one."""
    for answer in answers[:MOST_CANDIDATES] if depth else ():
        try:
            total, recipe = read(answer.applied_to(options))
        except Doubt as doubt:
            followed = [answer.then(other) for other in doubt.answers]
            yield from _tried(followed, options, read, failures, depth - 1)
        except UserError as error:
            failures.append(error)
        else:
            yield Candidate(answer, total, recipe)
