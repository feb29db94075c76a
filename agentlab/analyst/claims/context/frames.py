"""A clause with its context: the rest of its sentence, and the setting around that."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from agentlab.analyst.claims.context.labels import Setting
from agentlab.analyst.claims.parsing.clauses import Clause
from agentlab.analyst.claims.parsing.mentions import Mention, any_says
from agentlab.analyst.claims.parsing.roles import Roles, scope_of
from agentlab.analyst.claims.scope import Scope
from agentlab.analyst.claims.vocabulary import DIRECTIONS, GLUE, Cue


@dataclass(frozen=True)
class Frame:
    clause: Clause
    roles: Roles
    setting: Setting
    scope: Scope
    base: Scope
    loose: frozenset[str]
    """The axes of the scope that were only inherited, and may not be meant."""
    earlier: tuple["Frame", ...]
    later: tuple[tuple[Clause, Roles], ...]

    @property
    def subject(self) -> Scope:
        """What the clause itself names."""
        return scope_of(self.roles.subjects)

    @property
    def following(self) -> Clause:
        """The next clause, or an empty one."""
        return self.later[0][0] if self.later else Clause((), None, aside=False)

    @property
    def lead_clauses(self) -> list[Clause]:
        return list(takewhile(lambda clause: not clause.figures, self._clauses_before))

    @cached_property
    def lead_in(self) -> tuple[Mention, ...]:
        """The words since the last figure, closest first: `Share of the North:`."""
        return _words(self.lead_clauses)

    @cached_property
    def close(self) -> tuple[Mention, ...]:
        """All the words that speak of this clause alone, closest first."""
        return self.clause.nearest + self.lead_in + self.setting.labels

    @cached_property
    def said_before(self) -> tuple[Mention, ...]:
        return _words(self._clauses_before)

    @property
    def _clauses_before(self) -> list[Clause]:
        """Closest first, less an opening `Despite higher prices,` or `Build up stock:`."""
        is_statement = self.subject and self.clause.says(Cue.FILLER, Cue.SHARE, *DIRECTIONS)
        ends_advice = self.clause.opens_with(":") and any_says(self.setting.titles, Cue.ADVICE)
        if is_statement and ends_advice:
            return []
        clauses = [frame.clause for frame in self.earlier]
        is_remark = clauses and clauses[0].opens_with(Cue.CAUSE) and not clauses[0].figures
        return clauses[:0:-1] if is_remark and not self.clause.aside else clauses[::-1]

    @property
    def last_figure(self) -> "Frame | None":
        return next((frame for frame in reversed(self.earlier) if frame.clause.figures), None)

    @cached_property
    def is_start(self) -> bool:
        """Whether the figure is the first of `from 1 to 2`, or the second of `2 against 1`."""
        clause = self.clause
        if clause.is_counterpart and self.last_figure:
            return True
        end = self.following
        if clause.number and any_says(end.before[:1], Cue.ARROW):
            return True
        if not clause.number or not any_says(clause.prefix, Cue.FROM):
            return False
        if end.number and any_says(end.prefix, Cue.TO):
            return clause.is_percent == end.is_percent
        moves = any_says(clause.before + self.said_before, *DIRECTIONS)
        return moves and not any_says(clause.prefix, Cue.BY)

    @property
    def is_elliptical(self) -> bool:
        """`... and the South 12`: nothing is said but a name and a figure."""
        small = (*GLUE, Cue.THAN, Cue.HEDGE, Cue.TO, Cue.BY, Cue.YEAR_BEFORE)
        words = self.clause.words + self.lead_in
        return all(w.axis or w.number or w.says(*small) for w in words)


def _words(clauses: Iterable[Clause]) -> tuple[Mention, ...]:
    return tuple(word for clause in clauses for word in reversed(clause.words))
