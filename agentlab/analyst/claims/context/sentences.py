"""Members and periods pass from clause to clause, and from sentence to sentence."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from agentlab.analyst.claims import periods
from agentlab.analyst.claims.context.frames import Frame
from agentlab.analyst.claims.context.labels import Setting
from agentlab.analyst.claims.ledger import axis_of
from agentlab.analyst.claims.parsing.clauses import Clause
from agentlab.analyst.claims.parsing.mentions import Mention, any_says
from agentlab.analyst.claims.parsing.roles import Roles, cast, scope_of
from agentlab.analyst.claims.scope import TIME, Scope, during, gathered, only
from agentlab.analyst.claims.vocabulary import DIRECTIONS, GLUE, Cue

_Later = Sequence[tuple[Clause, Roles]]


@dataclass(frozen=True)
class _Said:
    """What a sentence has named so far."""

    scope: Scope = field(default_factory=Scope)
    base: Scope = field(default_factory=Scope)
    spent: frozenset[str] = frozenset()
    """The axes that an earlier figure has used."""

    def plus(self, clause: Clause, roles: Roles) -> "_Said":
        own = scope_of(roles.subjects)
        scope = self.scope
        if TIME not in own and TIME not in scope:
            scope = scope.plus(scope_of(roles.wholes).time)
        if _is_about_everything(clause) and self.spent:
            scope = scope.time
        outdated = [axis for axis in own if axis != TIME or own[axis] == self.base.get(axis)]
        return _Said(
            scope.merged(own, keep_narrow=TIME not in self.spent),
            self.base.without(*outdated).plus(scope_of(roles.bases)),
            self.spent - set(own),
        )


def frame_clauses(clauses: list[Clause], setting: Setting, latest_year: str) -> list[Frame]:
    parts = [(clause, cast(clause, latest_year)) for clause in clauses]
    frames: list[Frame] = []
    said = _Said()
    suspended: _Said | None = None
    for index, (clause, roles) in enumerate(parts):
        if suspended and (not clause.aside or frames[-1].clause.is_counterpart):
            said, suspended = replace(suspended, spent=said.spent), None
        is_preamble = index == 0 and clause.opens_with(Cue.CAUSE) and bool(roles.subjects)
        if clause.aside or clause.is_counterpart or is_preamble:
            suspended = suspended or said
        said = said.plus(clause, roles)
        later = tuple(parts[index + 1 :])
        around = setting.scope
        if _is_about_everything(clause) and not setting.labels:
            around = around.time
        scope = around.merged(_completed(said, clause, later))
        base = setting.base.plus(_base_ahead(later)).plus(said.base)
        loose = setting.loose - set(said.scope) | _left_behind(said, clause, roles)
        frames.append(Frame(clause, roles, setting, scope, base, loose, tuple(frames), later))
        if clause.figures:
            said = replace(said, spent=frozenset(said.scope))
    return frames


def after_sentence(
    setting: Setting, previous: list[Frame], clauses: list[Clause], *, same_block: bool
) -> Setting:
    """The year runs on through a section. Members run on after a label, or with a pronoun."""
    main = [one for one in previous if one.subject and not one.clause.aside and not one.is_start]
    recent = (main or previous)[-1].scope
    words = [word for clause in clauses for word in clause.words]
    names_member = any(word.is_member for word in words)
    is_labelled = previous[0].following.opens_with(":") and not names_member
    # "The region made 1" goes on about the one just named.
    is_renamed = any_says(words[:1], Cue.ARTICLE) and any(w.noun in recent for w in words[1:2])
    goes_on = same_block and (is_labelled or is_renamed or any_says(words[:4], Cue.REFERS_BACK))
    carried = recent if goes_on else Scope()
    carried = carried.plus(_those(words, previous))
    year = periods.common_year(recent.when[-1:])
    if year and TIME not in setting.scope:
        carried = during(year).plus(carried)
    return replace(
        setting,
        scope=setting.scope.merged(carried),
        loose=setting.loose | set(carried) - set(setting.scope),
        recent=recent if same_block else Scope(),
    )


def _those(words: list[Mention], previous: list[Frame]) -> Scope:
    """`These two months`: all those that the sentence before named."""
    for those, size, noun in zip(words, words[1:], words[2:], strict=False):
        if those.says(Cue.REFERS_BACK) and size.count and noun.noun:
            axis = axis_of(noun.noun)
            items = gathered(one.scope for one in previous if axis in one.subject).get(axis, ())
            return only(axis, *items) if len(items) == size.count else Scope()
    return Scope()


def _completed(said: _Said, clause: Clause, later: _Later) -> Scope:
    """What comes only further on: a closing `in 2025`, or the subject of `With 12, the North`."""
    scope = said.scope
    awaits_subject = not said.spent and _is_fronted(clause)
    for other, roles in later:
        is_new_topic = other.says(Cue.PROPOSAL) or (other.opens_with(";") and not other.figures)
        if other.is_counterpart or is_new_topic:
            break
        named = scope_of(roles.wholes + roles.subjects)
        if awaits_subject and not scope.members:
            scope = scope.merged(scope_of(roles.subjects), keep_narrow=True)
        awaits_subject = awaits_subject and not other.figures
        year = periods.common_year(named.when[:1])
        if year and scope.is_undated:
            scope = during(year).merged(scope)
        elif TIME not in scope:
            scope = scope.plus(named.time)
    return scope


def _is_fronted(clause: Clause) -> bool:
    """`With revenue of 12, ...` or `At 12, ...`: a figure that comes before its subject."""
    allowed = (Cue.AMOUNT, Cue.SALES, Cue.SHARE, Cue.QUANTITY, *DIRECTIONS, *GLUE)
    if not clause.figures or clause.aside or clause.says(Cue.TOTAL, Cue.OVERALL):
        return False
    is_introduced = clause.opens_with(Cue.BREAK) or any_says(clause.head[:1], *DIRECTIONS)
    if not clause.head:
        return not any_says(clause.prefix[:1], Cue.BY, Cue.OF) or any_says(clause.prefix, Cue.TO)
    return is_introduced and all(word.says(*allowed) for word in clause.head)


def _base_ahead(later: _Later) -> Scope:
    """A closing `vs 2024` holds for the whole sentence."""
    return next(filter(None, (scope_of(roles.bases).time for _, roles in later)), Scope())


def _left_behind(said: _Said, clause: Clause, roles: Roles) -> frozenset[str]:
    """In `the North makes 1 and headsets 2`, or `... out of 3`, the North may no longer apply."""
    names_member = any(name.axis != TIME for name in roles.subjects)
    zooms_out = clause.says(Cue.TOTAL, Cue.YEARLY, Cue.AVERAGE) and not _is_share(clause)
    is_whole = clause.opener is None and any_says(clause.prefix, Cue.OF)
    turns = names_member or zooms_out or (is_whole and not any_says(clause.prefix, Cue.TO))
    if not turns or clause.opens_with(Cue.INCLUDING):
        return frozenset()
    return said.spent if said.scope.is_within_year else said.spent - {TIME}


def _is_about_everything(clause: Clause) -> bool:
    return clause.says(Cue.OVERALL) and not _is_share(clause)


def _is_share(clause: Clause) -> bool:
    return clause.is_percent and any_says(clause.after[:1], Cue.OF)
