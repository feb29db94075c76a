"""The members and periods that a clause may mean, and the whole that a share is taken of."""

from collections.abc import Iterator

from agentlab.analyst.claims import periods
from agentlab.analyst.claims.context.frames import Frame
from agentlab.analyst.claims.ledger import Ledger
from agentlab.analyst.claims.parsing.mentions import any_says
from agentlab.analyst.claims.parsing.roles import scope_of, sets_the_scene
from agentlab.analyst.claims.questions import Option, Pair
from agentlab.analyst.claims.scope import TIME, Scope, during, gathered, only
from agentlab.analyst.claims.vocabulary import GLUE, Cue


def subjects(frame: Frame, scope: Scope, ledger: Ledger) -> Iterator[Option[Scope]]:
    """Each with its year."""
    strained = (Option(one, fair=False) for one in _strained(frame, scope, ledger))
    for subject in (*map(Option, _fair(frame, scope, ledger)), *strained):
        for one in dated(subject.value, ledger):
            yield Option(one.value, one.fair and subject.fair)


def dated(scope: Scope, ledger: Ledger) -> Iterator[Option[Scope]]:
    """A month with no year is the latest one, or that month of every year."""
    if scope.is_undated:
        in_each = (during(year).merged(scope) for year in reversed(ledger.years))
        present = [one for one in in_each if ledger.labels(one)]
        yield from (Option(one, fair=one is present[0]) for one in present)
    yield Option(scope)


def wholes(frame: Frame, scope: Scope) -> Iterator[Option[Pair]]:
    """The part and the whole of a share."""
    named = scope_of(frame.roles.bases + frame.roles.wholes)
    part = named.merged(scope, keep_narrow=True)
    if TIME in named and periods.holds(part.when, named.when):
        part = part.during(*named.when)
    whole: Scope = part.plus(named)
    if whole.is_undated:
        whole = part.merged(named)
    says_year = any_says(frame.clause.after + frame.setting.labels, Cue.YEARLY)
    if says_year and whole.is_within_year:
        whole = whole.widened()
    if whole != part:
        yield Option((part, whole))
    members = [axis for axis in part if axis != TIME and axis not in named]
    says_total = any_says(frame.close, Cue.TOTAL, Cue.OVERALL)
    if members:
        inner = [axis for axis in members if axis not in _scene(frame)] or members
        yield from (Option((part, whole.without(axis))) for axis in inner)
        yield Option((part, whole.without(*members)), fair=says_total or inner == members)
        yield from (Option((part, whole.without(axis)), fair=False) for axis in members)
    if TIME in part and TIME not in named and not says_year:
        yield Option((part, whole.widened()), fair=not members or part.is_within_year)
        is_sum = says_total or bool(frame.setting.labels)
        yield Option((part, whole.members), fair=is_sum and not members)
    if not members and any_says(frame.setting.labels, Cue.TOTAL, Cue.OVERALL):
        yield Option((part, part))


def _fair(frame: Frame, scope: Scope, ledger: Ledger) -> Iterator[Scope]:
    sums = any_says(frame.setting.labels, Cue.TOTAL, Cue.OVERALL, Cue.AVERAGE)
    for axis, peers in frame.setting.peers.items():
        if sums or axis == TIME:
            yield scope.merged(only(axis, *peers if sums else peers[-1:]))
    others = frame.said_before + frame.following.words
    has_moved = any_says(others, Cue.ROSE, Cue.FELL, Cue.YEAR_ON_YEAR)
    if TIME not in scope and frame.clause.figures and has_moved:
        # "Rose 5% and reached 100" is about the year of the rise.
        yield from (scope.during(year) for year in ledger.years[1:][-1:])
    if frame.clause.says(Cue.TOTAL) and not frame.subject and frame.last_figure:
        # "The North makes 1 and the South 2, or 3 together."
        named = gathered(one.scope for one in frame.earlier if one.subject and one.clause.figures)
        yield from (scope.limited(axis, *items) for axis, items in named.items() if len(items) > 1)
    year = scope.year
    if year and scope.is_within_year and any_says(frame.close, Cue.RUNNING):
        yield scope.during(f"{year}-01{periods.RANGE}{periods.ends(scope.when[-1])[-1]}")
    loose = sorted(frame.loose & set(scope))
    is_outer_total = frame.clause.opener is None and frame.earlier and frame.clause.says(Cue.TOTAL)
    if not (loose and is_outer_total):
        yield scope
    widest = scope
    for axis in loose:
        yield scope.widened(axis)
        widest = widest.widened(axis)
    if len(loose) > 1:
        yield widest
    if TIME not in scope and frame.clause.says(Cue.YEARLY):
        yield from (scope.during(year) for year in ledger.years[-1:])


def _strained(frame: Frame, scope: Scope, ledger: Ledger) -> Iterator[Scope]:
    """What a careless writer may have meant."""
    clause, setting = frame.clause, frame.setting
    if frame.later and not frame.following.figures:
        yield scope_of(frame.later[0][1].subjects).merged(scope, keep_narrow=True)
    if setting.recent:
        yield setting.recent.merged(scope, keep_narrow=True)
    inherited = [axis for axis in scope if axis != TIME and axis not in frame.subject]
    follows_statement = any(not (w.axis or w.noun or w.says(*GLUE)) for w in frame.lead_in)
    restarts = follows_statement and any_says(clause.head, Cue.AMOUNT, Cue.SALES)
    if not setting.labels and (restarts or clause.says(Cue.TOTAL)):
        yield scope.without(*inherited)
    if any(word.unknown or word.says(Cue.SINCE) for word in clause.after):  # "On headset sales".
        yield scope.without(*(word.axis for word in clause.after if word.axis != TIME))
    if TIME not in scope or TIME in frame.loose & setting.loose:
        yield from (scope.during(year) for year in ledger.years)


def _scene(frame: Frame) -> set[str]:
    """In `in the North, headsets make 40%`, or under a heading `North`, the North is the whole."""
    in_sentence = {
        name.axis
        for one in (*frame.earlier, frame)
        for name in one.roles.subjects
        if sets_the_scene(name, one.clause)
    }
    own = {word.axis for word in frame.clause.words + frame.setting.labels}
    inherited = frame.scope if frame.clause.opens_with(Cue.INCLUDING) else frame.setting.scope
    return in_sentence | set(inherited) - own
