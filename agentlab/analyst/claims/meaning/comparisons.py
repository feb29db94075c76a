"""What a change or a gap sets against what: as the text says, or else the period before."""

from collections.abc import Iterator

from agentlab.analyst.claims import periods
from agentlab.analyst.claims.context.frames import Frame
from agentlab.analyst.claims.ledger import Ledger
from agentlab.analyst.claims.parsing.mentions import any_says
from agentlab.analyst.claims.parsing.roles import scope_of
from agentlab.analyst.claims.questions import Option, Pair
from agentlab.analyst.claims.scope import TIME, Scope, during
from agentlab.analyst.claims.vocabulary import Cue

_Pairs = Iterator[Option[Pair]]
_PAIRING = (Cue.GAP, Cue.BETWEEN, Cue.MULTIPLIED)
_YEARLY = (Cue.YEAR_ON_YEAR, Cue.YEAR_BEFORE)


def comparisons(frame: Frame, scope: Scope, ledger: Ledger) -> _Pairs:
    base = frame.base.without(*(axis for axis in scope if scope[axis] == frame.base.get(axis)))
    own_base = scope_of(frame.roles.bases)
    when = scope.when or (periods.ALL,)
    if pair := _just_given(frame) or _in_table(frame, scope):
        yield Option(pair)
    elif base.members and (own_base or not frame.clause.says(Cue.ROSE, Cue.FELL)):
        yield Option((scope, scope.merged(base.members.plus(own_base.time))))
    elif TIME in base and base.when[0] not in periods.ends(when[0]):
        yield from _against(scope, base.when, ledger)
    elif any_says(frame.close, *_PAIRING) and (pair := _split(scope, scope)):
        yield Option(pair)
    elif scope.is_all_time:
        yield from _latest(scope, ledger)
    else:
        yield from _with_earlier(frame, scope, ledger)


def _just_given(frame: Frame) -> Pair | None:
    """`From 100 in 2024 to 110 in 2025, or +10%`: the two figures before this one."""
    given = [one for one in frame.earlier if one.clause.figures and one.subject][-2:]
    names_any = any(word.axis for word in frame.clause.words + frame.lead_in)
    if len(given) < 2 or names_any or not frame.clause.figures:
        return None
    first, second = (one.scope for one in given)
    axes = [axis for axis in {*first, *second} if first.get(axis) != second.get(axis)]
    if len(axes) != 1 or set(first) != set(second):
        return None
    if axes == [TIME]:
        return (first, second) if first.when > second.when else (second, first)
    return (first, second) if given[1].is_start or frame.clause.says(Cue.GAP) else None


def _in_table(frame: Frame, scope: Scope) -> Pair | None:
    """A `Change` column or row compares the two before it."""
    labels, peers = frame.setting.labels, frame.setting.peers
    when = peers.when
    is_series = len(when) > 2 and not any_says(labels, Cue.TOTAL)
    if not frame.base and (len(when) == 2 or is_series):
        earlier, later = (scope.merged(during(one), keep_narrow=True) for one in sorted(when[-2:]))
        return later, earlier
    return _split(scope, peers) if any_says(labels, Cue.GAP) else None


def _split(scope: Scope, named: Scope) -> Pair | None:
    """`The gap between North and South`: the two names of one axis, the later period first."""
    for axis, two in named.items():
        if len(two) == 2:
            first, second = sorted(two, reverse=True) if axis == TIME else two
            return scope.limited(axis, first), scope.limited(axis, second)
    return None


def _against(scope: Scope, base: tuple[str, ...], ledger: Ledger) -> _Pairs:
    if not scope.is_all_time:
        yield from _like_for_like(scope, scope.merged(during(*base)), ledger)
    elif not during(*base).is_undated:
        for year in reversed(ledger.years):
            later = tuple(periods.in_year(period, year) for period in base)
            if later > base:
                yield from _like_for_like(scope.during(*later), scope.during(*base), ledger)


def _latest(scope: Scope, ledger: Ledger) -> _Pairs:
    years = [scope.during(year) for year in ledger.years]
    if len(years) > 1:
        yield from _like_for_like(years[-1], years[-2], ledger)
    if len(years) > 2:
        yield Option((years[-1], years[0]), fair=TIME in scope)


def _with_earlier(frame: Frame, scope: Scope, ledger: Ledger) -> _Pairs:
    """The two ends of a span, the same period a year before, or the period just before."""
    words = frame.close + (() if frame.following.figures else frame.following.words)
    if not any_says(words, Cue.PREVIOUS, *_YEARLY):
        words = frame.said_before
    is_yearly = any_says(words, *_YEARLY)
    when = scope.when
    ends = sorted(periods.ends(when[0]) if len(when) == 1 else when)
    are_years = periods.grain(ends[0]) == "year"
    has_two_ends = len(ends) == 2 and (len(when) == 1 or not periods.common_year(when))
    if has_two_ends and (are_years or not is_yearly):
        yield from _like_for_like(scope.during(ends[1]), scope.during(ends[0]), ledger)
    if is_yearly or not any_says(words, Cue.PREVIOUS):
        yield from _like_for_like(scope, scope.during(*map(periods.year_before, when)), ledger)
    if len(ends) == 1 and not is_yearly and not are_years:
        yield Option((scope, scope.during(periods.preceding(when[0]))))


def _like_for_like(scope: Scope, base: Scope, ledger: Ledger) -> _Pairs:
    """A year that the data covers in part may be set against the same months of the other."""
    now, before = ledger.labels(scope), ledger.labels(base)
    shared = {month[4:] for month in now} & {month[4:] for month in before}
    are_years = all(periods.grain(one.when[0]) == "year" for one in (scope, base))
    if are_years and shared and len(now) != len(before):
        now, before = ([month for month in one if month[4:] in shared] for one in (now, before))
        yield Option((scope.during(*now), base.during(*before)))
    yield Option((scope, base))
