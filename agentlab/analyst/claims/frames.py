"""Second step: each clause gets its context, from the rest of its sentence and from around it."""

from dataclasses import dataclass, replace

from agentlab.analyst.claims import periods
from agentlab.analyst.claims.clauses import Clause, merged
from agentlab.analyst.claims.ledger import TIME, Scope, without
from agentlab.analyst.claims.mentions import Mention, any_says
from agentlab.analyst.claims.surroundings import Setting
from agentlab.analyst.claims.vocabulary import DIRECTIONS, Cue


@dataclass(frozen=True)
class Frame:
    clause: Clause
    setting: Setting
    scope: Scope
    base: Scope
    loose: frozenset[str]
    """The axes of the scope that were only inherited, and may not be meant."""
    earlier: tuple["Frame", ...]
    later: tuple[Clause, ...]

    @property
    def lead_in(self) -> tuple[Mention, ...]:
        """The words since the last figure, closest first: `Share of the North:`."""
        words: list[Mention] = []
        for frame in reversed(self.earlier):
            if frame.clause.figures:
                break
            words += reversed(frame.clause.words)
        return tuple(words)

    @property
    def close(self) -> tuple[Mention, ...]:
        """All the words that speak of this clause alone, closest first."""
        return self.clause.nearest + self.lead_in + self.setting.labels

    @property
    def said_before(self) -> tuple[Mention, ...]:
        return tuple(word for frame in self.earlier for word in frame.clause.words)[::-1]

    @property
    def framing_names(self) -> list[Mention]:
        """The names that only set the scene: `in the North`."""
        clauses = [*(frame.clause for frame in self.earlier), self.clause]
        return [
            name for clause in clauses for name in clause.roles["subject"] if clause.is_place(name)
        ]

    @property
    def last_figure(self) -> "Frame | None":
        return next((frame for frame in reversed(self.earlier) if frame.clause.figures), None)

    @property
    def is_start(self) -> bool:
        """Whether the figure is the first of `from 1 to 2`, or the second of `2 against 1`."""
        clause = self.clause
        if is_counterpart(clause) and self.last_figure:
            return True
        if not any_says(clause.prefix, Cue.FROM) or not clause.figures:
            return False
        following = next((later for later in self.later if later.figures), None)
        if following and any_says(following.prefix, Cue.TO):
            first, second = clause.figures[0].number, following.figures[0].number
            return bool(
                first
                and second
                and first.is_percent == second.is_percent
                and first.currency == second.currency
            )
        moves = any_says(clause.before + self.said_before, *DIRECTIONS)
        return moves and not any_says(clause.prefix, Cue.OF)


def is_counterpart(clause: Clause) -> bool:
    """`..., against 120 in 2024` or `..., up from 120`: the sentence then resumes its subject."""
    lead = [
        word for word in clause.before if word not in clause.prefix or word.says(Cue.THAN, Cue.FROM)
    ]
    if not clause.figures or not lead or any(word.axis for word in lead):
        return False
    is_from = (
        len(lead) == 2
        and lead[0].says(Cue.ROSE, Cue.FELL)
        and lead[1].says(Cue.FROM)
        and not lead[1].says(Cue.OF)
    )
    return is_from or (lead[0].says(Cue.THAN) and not lead[0].says(Cue.OVER, Cue.UNDER))


def frame_clauses(clauses: list[Clause], setting: Setting) -> list[Frame]:
    frames: list[Frame] = []
    said: Scope = {}
    base: Scope = {}
    spent: set[str] = set()  # The axes that an earlier figure has used.
    resume: tuple[Scope, Scope] | None = None
    for index, clause in enumerate(clauses):
        steps_aside = clause.aside or is_counterpart(clause)
        if resume and not clause.aside:
            (said, base), resume = resume, None
        if steps_aside and not resume:
            resume = said, base
        own = clause.subject
        if TIME not in own and TIME in clause.whole and TIME not in said:
            said = merged(said, {TIME: clause.whole[TIME]})
        if clause.says(Cue.OVERALL) and not _is_share(clause) and spent:
            said = without(said, *without(said, TIME))
        said = merged(said, own, keep_narrow=TIME not in spent)
        base = {
            **without(base, *(axis for axis in own if axis != TIME or own[axis] == base.get(axis))),
            **clause.base,
        }
        spent -= set(own)
        later = tuple(clauses[index + 1 :])
        scope = merged(
            setting.scope,
            _completed(said, clause, later, is_first=not any(f.clause.figures for f in frames)),
        )
        loose = _loose(clause, spent, setting, said)
        if any_says(clause.words, Cue.OVERALL) and not _is_share(clause):
            scope = without(
                scope,
                *(
                    axis
                    for axis in setting.scope
                    if axis not in (TIME, *said) and not setting.labels
                ),
            )
        known_base = {**setting.base, **_base_ahead(later), **base}
        frames.append(Frame(clause, setting, scope, known_base, loose, tuple(frames), later))
        if clause.figures:
            spent |= set(said)
    return frames


def after_sentence(
    setting: Setting, recent: Frame, clauses: list[Clause], *, same_block: bool
) -> Setting:
    """The year runs on through a section. Members run on after a label, or with a pronoun."""
    words = [word for clause in clauses for word in clause.words]
    first = (*recent.earlier, recent)[:2]
    has_label = (
        len(first) > 1 and first[1].clause.opener is not None and first[1].clause.opener.text == ":"
    )
    refers_back = any_says(words[:4], Cue.REFERS_BACK) or (
        has_label and not any(w.axis not in (None, TIME) for w in words)
    )
    carried: Scope = recent.scope if same_block and refers_back else {}
    loose = set(carried) - set(setting.scope)
    year = periods.year_of(recent.scope[TIME][-1]) if TIME in recent.scope else None
    if year and TIME not in carried and TIME not in setting.scope:
        carried, loose = {**carried, TIME: (year,)}, loose | {TIME}
    return replace(
        setting,
        scope=merged(setting.scope, carried),
        loose=setting.loose | loose,
        recent=recent.scope if same_block else {},
    )


def _completed(said: Scope, clause: Clause, later: tuple[Clause, ...], *, is_first: bool) -> Scope:
    """What comes only further on: a closing `in 2025`, or the subject of `With 12, the North`."""
    scope = said
    for other in later:
        named = merged(other.whole, other.subject) if not other.figures else other.subject
        if is_counterpart(other) or (
            other.opener and other.opener.text == ";" and not other.figures
        ):
            break
        when = named.get(TIME) or other.whole.get(TIME)
        if when and (TIME not in scope or periods.is_undated(scope[TIME][0])):
            year = periods.year_of(when[0])
            wanted = (
                (year,)
                if year
                and (
                    TIME in scope or (other.figures and without(scope, TIME) == {} and not is_first)
                )
                else when
            )
            if TIME not in scope or year:
                scope = merged({TIME: wanted}, scope)
        opens = clause.opener is not None or not [
            word for word in clause.before if word not in clause.prefix
        ]
        if (
            is_first
            and opens
            and not without(scope, TIME)
            and not clause.says(Cue.TOTAL, Cue.OVERALL)
            and _is_fronted(clause)
        ):
            scope = (
                merged(named, scope)
                if TIME not in named
                else merged(scope, named, keep_narrow=True)
            )
        if other.figures:
            is_first = False
    return scope


def _is_fronted(clause: Clause) -> bool:
    """`With 12 units, ...`: a figure that comes before its subject."""
    bare = all(
        word in clause.prefix
        or word.says(
            Cue.AMOUNT, Cue.SALES, Cue.SHARE, Cue.QUANTITY, Cue.ARTICLE, Cue.OF, *DIRECTIONS
        )
        for word in clause.before
    )
    introduced = (
        (clause.opener is not None and clause.opener.says(Cue.BREAK))
        or not clause.before
        or (bool(clause.words) and clause.words[0].says(Cue.TO, *DIRECTIONS))
    )
    return bool(clause.figures) and bare and introduced


def _base_ahead(later: tuple[Clause, ...]) -> Scope:
    return next(({TIME: other.base[TIME]} for other in later if TIME in other.base), {})


def _loose(clause: Clause, spent: set[str], setting: Setting, said: Scope) -> frozenset[str]:
    loose = setting.loose - set(said)
    is_part = clause.opener is not None and clause.opener.says(Cue.INCLUDING)
    turns = (
        without(clause.subject, TIME)
        or clause.says(Cue.TOTAL, Cue.YEARLY, Cue.AVERAGE)
        and not _is_share(clause)
    )
    is_whole = (
        clause.opener is None
        and any_says(clause.prefix, Cue.OF)
        and not any_says(clause.prefix, Cue.TO)
    )
    if (turns or is_whole) and not is_part:
        loose |= {
            axis
            for axis in spent
            if axis != TIME or periods.is_within_year(said.get(TIME, ("",))[0])
        }
    return loose


def _is_share(clause: Clause) -> bool:
    return any(word.number and word.number.is_percent for word in clause.figures) and any_says(
        clause.after[:1], Cue.OF
    )
