"""What a change or a gap sets against what: as the text says, or else the period before."""

from collections.abc import Iterator

from agentlab.analyst.claims import periods
from agentlab.analyst.claims.frames import Frame
from agentlab.analyst.claims.ledger import Ledger
from agentlab.analyst.claims.mentions import any_says
from agentlab.analyst.claims.questions import (
    TIME,
    Option,
    Pair,
    Scope,
    during,
    is_undated,
    merged,
    only,
    without,
)
from agentlab.analyst.claims.roles import scope_of
from agentlab.analyst.claims.vocabulary import Cue

_Pairs = Iterator[Option[Pair]]
_YEARLY = (Cue.YEAR_ON_YEAR, Cue.YEAR_BEFORE)


def comparisons(frame: Frame, scope: Scope, ledger: Ledger) -> _Pairs:
    base = {axis: items for axis, items in frame.base.items() if items != scope.get(axis)}
    own_base = scope_of(frame.roles.bases)
    when = scope.get(TIME, (periods.ALL,))
    if pair := _just_given(frame) or _in_table(frame, scope):
        yield Option(pair)
    elif without(base, TIME) and (own_base or not frame.clause.says(Cue.ROSE, Cue.FELL)):
        yield Option((scope, merged(scope, {**without(base, TIME), **only(own_base, TIME)})))
    elif TIME in base and base[TIME][0] not in periods.ends(when[0]):
        yield from _against(scope, base[TIME], ledger)
    elif pair := _listed(frame, scope):
        yield Option(pair)
    elif when == (periods.ALL,):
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
        return (first, second) if first[TIME] > second[TIME] else (second, first)
    return (first, second) if given[1].is_start or frame.clause.says(Cue.GAP) else None


def _in_table(frame: Frame, scope: Scope) -> Pair | None:
    """A `Change` column or row compares the two before it."""
    labels, peers = frame.setting.labels, frame.setting.peers
    when = peers.get(TIME, ())
    is_series = len(when) > 2 and not any_says(labels, Cue.TOTAL)
    if not frame.base and (len(when) == 2 or is_series):
        earlier, later = (
            merged(scope, {TIME: (one,)}, keep_narrow=True) for one in sorted(when[-2:])
        )
        return later, earlier
    if any_says(labels, Cue.GAP):
        return next(
            (_split(scope, axis, two) for axis, two in peers.items() if len(two) == 2), None
        )
    return None


def _listed(frame: Frame, scope: Scope) -> Pair | None:
    """`The gap between North and South`."""
    if any_says(frame.close, Cue.GAP, Cue.BETWEEN, Cue.MULTIPLIED):
        return next(
            (_split(scope, axis, two) for axis, two in scope.items() if len(two) == 2), None
        )
    return None


def _split(scope: Scope, axis: str, two: tuple[str, ...]) -> Pair:
    first, second = sorted(two, reverse=True) if axis == TIME else two
    return {**scope, axis: (first,)}, {**scope, axis: (second,)}


def _against(scope: Scope, base: tuple[str, ...], ledger: Ledger) -> _Pairs:
    if scope.get(TIME, (periods.ALL,)) != (periods.ALL,):
        yield from _like_for_like(scope, merged(scope, {TIME: base}), ledger)
    elif not is_undated({TIME: base}):
        for year in reversed(ledger.years):
            later = tuple(periods.in_year(period, year) for period in base)
            if later > base:
                yield from _like_for_like(during(scope, *later), during(scope, *base), ledger)


def _latest(scope: Scope, ledger: Ledger) -> _Pairs:
    years = [during(scope, year) for year in ledger.years]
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
    when = scope[TIME]
    ends = sorted(periods.ends(when[0]) if len(when) == 1 else when)
    are_years = periods.grain(ends[0]) == "year"
    has_two_ends = len(ends) == 2 and (len(when) == 1 or not periods.common_year(when))
    if has_two_ends and (are_years or not is_yearly):
        yield from _like_for_like(during(scope, ends[1]), during(scope, ends[0]), ledger)
    if is_yearly or not any_says(words, Cue.PREVIOUS):
        yield from _like_for_like(scope, during(scope, *map(periods.year_before, when)), ledger)
    if len(ends) == 1 and not is_yearly and not are_years:
        yield Option((scope, during(scope, periods.preceding(when[0]))))


def _like_for_like(scope: Scope, base: Scope, ledger: Ledger) -> _Pairs:
    """A year that the data covers in part may be set against the same months of the other."""
    now, before = ledger.labels(scope), ledger.labels(base)
    shared = {month[4:] for month in now} & {month[4:] for month in before}
    are_years = all(periods.grain(one[TIME][0]) == "year" for one in (scope, base))
    if are_years and shared and len(now) != len(before):
        now, before = ([month for month in one if month[4:] in shared] for one in (now, before))
        yield Option((during(scope, *now), during(base, *before)))
    yield Option((scope, base))
