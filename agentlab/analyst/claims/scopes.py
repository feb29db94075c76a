"""The members and periods that a clause may mean, and what it may compare them with."""

from collections.abc import Iterator
from typing import Generic, NamedTuple, TypeVar

from agentlab.analyst.claims import periods
from agentlab.analyst.claims.clauses import merged
from agentlab.analyst.claims.frames import Frame
from agentlab.analyst.claims.ledger import TIME, Ledger, Scope, without
from agentlab.analyst.claims.mentions import any_says
from agentlab.analyst.claims.vocabulary import Cue

T = TypeVar("T")


class Option(NamedTuple, Generic[T]):
    """A way to read the text; the likeliest comes first."""

    value: T
    fair: bool = True
    """A fair reading can verify a figure. A strained one only spares it from being called wrong."""


Pair = tuple[Scope, Scope]


def subjects(frame: Frame, scope: Scope, ledger: Ledger) -> Iterator[Option[Scope]]:
    setting = frame.setting
    for axis, peers in setting.peers.items():
        sums = any_says(setting.labels, Cue.TOTAL, Cue.OVERALL, Cue.AVERAGE)
        if sums:
            yield Option(merged(scope, {axis: peers}))
        elif axis == TIME:
            yield Option(merged(scope, {axis: peers[-1:]}))
    yield Option(scope)
    for axis in frame.loose & set(scope):
        yield Option(widened(scope) if axis == TIME else without(scope, axis))
    if len(frame.loose) > 1:
        yield Option(
            without(widened(scope) if TIME in frame.loose else scope, *frame.loose - {TIME})
        )
    for later in frame.later[:1]:
        if later.subject and not later.figures:
            yield Option(merged(later.subject, scope, keep_narrow=True), fair=False)
    if setting.recent:
        yield Option(merged(setting.recent, scope, keep_narrow=True), fair=False)
    if frame.clause.says(Cue.TOTAL) and not setting.labels:
        yield Option(
            without(scope, *(set(setting.scope) - {TIME, *frame.clause.subject})), fair=False
        )
    if TIME not in scope or (TIME in frame.loose and TIME in setting.loose):
        is_yearly = frame.clause.says(Cue.YEARLY)
        for year in reversed(ledger.years):
            yield Option({**scope, TIME: (year,)}, fair=is_yearly and year == ledger.years[-1])


def dated(scope: Scope, ledger: Ledger) -> Iterator[Option[Scope]]:
    """A month with no year is the latest one, or that month of every year."""
    if not any(map(periods.is_undated, scope.get(TIME, ()))):
        yield Option(scope)
        return
    in_each = (merged({TIME: (year,)}, scope) for year in reversed(ledger.years))
    present = [one for one in in_each if ledger.labels(one)]
    yield from (Option(one, fair=one is present[0]) for one in present)
    yield Option(scope)


def widened(scope: Scope) -> Scope:
    """From part of a year to that year, and from anything else to all the data."""
    named = scope.get(TIME, ())
    years = {periods.year_of(period) for period in named}
    if len(years) == 1 and (year := years.pop()) and all(map(periods.is_within_year, named)):
        return {**scope, TIME: (year,)}
    return without(scope, TIME)


def wholes(frame: Frame, scope: Scope) -> Iterator[Option[Pair]]:
    """The part and the whole of a share."""
    named = {**frame.clause.base, **frame.clause.whole}
    members = [axis for axis in scope if axis != TIME and named.get(axis) != scope[axis]]
    part = merged(named, scope, keep_narrow=True)
    if TIME in named and TIME in scope and periods.holds(scope[TIME], named[TIME]):
        part = {**part, TIME: merged(scope, named)[TIME]}
    whole = (
        merged(part, named)
        if TIME not in named or periods.grain(named[TIME][0]) != "year"
        else {**part, **named}
    )
    if any(whole[axis] != part[axis] for axis in named if axis != TIME):
        yield Option((part, whole))
        return
    is_wider = whole.get(TIME) != part.get(TIME)
    spans_year = any_says(frame.clause.after + frame.setting.labels, Cue.YEARLY)
    if spans_year and not is_wider and any(map(periods.is_within_year, part.get(TIME, ()))):
        whole, is_wider = widened(whole), True
    if is_wider:
        yield Option((part, whole))
    # In "in the North, headsets make 40%", the inner name is the part.
    framing = {name.axis for name in frame.framing_names} | set(frame.setting.scope) - set(
        frame.clause.subject
    ) - {word.axis for word in frame.setting.labels}
    parts = [axis for axis in members if axis not in framing] or members
    for axis in parts:
        yield Option((part, without(whole, axis)))
    if members:
        is_total = any_says(frame.close, Cue.TOTAL, Cue.OVERALL)
        yield Option((part, without(whole, *members)), fair=is_total or parts == members)
        yield from (Option((part, without(whole, axis)), fair=False) for axis in members)
    if TIME in part and TIME not in named:
        yield Option(
            (part, widened(whole)), fair=not members or periods.is_within_year(part[TIME][0])
        )
        yield Option(
            (part, without(whole, TIME)),
            fair=not members and not spans_year and any_says(frame.close, Cue.TOTAL, Cue.OVERALL),
        )
    if not members and any_says(frame.setting.labels, Cue.TOTAL, Cue.OVERALL):
        yield Option((part, part))


def comparisons(frame: Frame, scope: Scope, ledger: Ledger) -> Iterator[Option[Pair]]:
    """What is compared with what: as named, or else with the period before."""
    base = {axis: items for axis, items in frame.base.items() if items != scope.get(axis)}
    when = scope.get(TIME, ())
    if pair := _just_given(frame) or _in_table(frame, scope):
        yield Option(pair)
    elif without(base, TIME) and (frame.clause.base or not frame.clause.says(Cue.ROSE, Cue.FELL)):
        yield Option(
            (scope, merged(scope, base if TIME in frame.clause.base else without(base, TIME)))
        )
    elif TIME in base and not _is_stretch(when, base[TIME]):
        yield from _against(scope, base[TIME], ledger)
    elif pair := _listed(frame, scope):
        yield Option(pair)
    elif not when or when == (periods.ALL,):
        yield from _latest(frame, scope, ledger)
    else:
        yield from _with_earlier(frame, scope, ledger)


def _is_stretch(when: tuple[str, ...], base: tuple[str, ...]) -> bool:
    return len(when) == 1 and base[0] in periods.ends(when[0])


def _just_given(frame: Frame) -> Pair | None:
    """`From 100 in 2024 to 110 in 2025, or +10%`: the two figures before this one."""
    if frame.clause.subject or frame.clause.base or not frame.clause.figures:
        return None
    given = [one for one in frame.earlier if one.clause.figures and one.clause.subject][-2:]
    if len(given) < 2 or any(word.axis for word in frame.lead_in):
        return None
    first, second = (one.scope for one in given)
    axes = [axis for axis in first if axis in second and first[axis] != second[axis]]
    is_pair = any(one.is_start for one in given) or frame.clause.says(Cue.GAP) or axes == [TIME]
    if len(axes) != 1 or not is_pair or set(first) != set(second):
        return None
    return (second, first) if axes == [TIME] and first[TIME] < second[TIME] else (first, second)


def _in_table(frame: Frame, scope: Scope) -> Pair | None:
    for axis, peers in sorted(frame.setting.peers.items()):
        if (
            axis == TIME
            and len(peers) > 1
            and not frame.base
            and not any_says(frame.setting.labels, Cue.TOTAL)
            or axis == TIME
            and len(peers) == 2
            and not frame.base
        ):
            earlier, later = sorted(peers[-2:])
            return merged(scope, {axis: (later,)}), merged(scope, {axis: (earlier,)})
        if len(peers) == 2 and any_says(frame.setting.labels, Cue.GAP):
            return {**scope, axis: peers[:1]}, {**scope, axis: peers[1:]}
    return None


def _against(scope: Scope, base: tuple[str, ...], ledger: Ledger) -> Iterator[Option[Pair]]:
    when = scope.get(TIME, ())
    if when and when != (periods.ALL,):
        if periods.is_undated(when[0]) and periods.grain(base[0]) != "year":
            scope = {**scope, TIME: periods.narrowed(base, when)}
        yield from _like_for_like(scope, merged(scope, {TIME: base}), ledger)
        return
    for year in reversed(ledger.years):
        later = tuple(periods.in_year(period, year) for period in base)
        if later > base and not periods.is_undated(base[0]):
            yield from _like_for_like({**scope, TIME: later}, {**scope, TIME: base}, ledger)


def _listed(frame: Frame, scope: Scope) -> Pair | None:
    """`The gap between North and South`."""
    if any_says(frame.close, Cue.GAP, Cue.BETWEEN, Cue.MULTIPLIED):
        for axis, items in scope.items():
            if len(items) == 2:
                first, second = sorted(items, reverse=True) if axis == TIME else items
                return {**scope, axis: (first,)}, {**scope, axis: (second,)}
    return None


def _latest(frame: Frame, scope: Scope, ledger: Ledger) -> Iterator[Option[Pair]]:
    years = ledger.years
    if len(years) > 1:
        yield from _like_for_like(
            {**scope, TIME: (years[-1],)}, {**scope, TIME: (years[-2],)}, ledger
        )
    if len(years) > 2:
        yield Option(
            ({**scope, TIME: (years[-1],)}, {**scope, TIME: (years[0],)}), fair=TIME in scope
        )


def _with_earlier(frame: Frame, scope: Scope, ledger: Ledger) -> Iterator[Option[Pair]]:
    when = scope[TIME]
    words = (
        frame.clause.words
        + frame.close
        + tuple(word for one in frame.later if not one.figures for word in one.words)
    )
    words = (
        words
        if any_says(words, Cue.YEAR_ON_YEAR, Cue.YEAR_BEFORE, Cue.PREVIOUS)
        else frame.said_before
    )
    yearly = any_says(words, Cue.YEAR_ON_YEAR, Cue.YEAR_BEFORE)
    ends = periods.ends(when[0]) if len(when) == 1 else list(when)
    are_years = periods.grain(ends[0]) == "year"
    if (
        len(ends) == 2
        and (are_years or not yearly)
        and (len(when) == 1 or ends[0][:4] != ends[1][:4])
    ):
        first, last = sorted(ends)
        yield from _like_for_like({**scope, TIME: (last,)}, {**scope, TIME: (first,)}, ledger)
    if not any_says(words, Cue.PREVIOUS) or yearly:
        yield from _like_for_like(
            scope, {**scope, TIME: tuple(map(periods.year_before, when))}, ledger
        )
    if not yearly and len(ends) == 1 and not are_years:
        yield Option((scope, {**scope, TIME: (periods.preceding(when[0]),)}))


def _like_for_like(scope: Scope, base: Scope, ledger: Ledger) -> Iterator[Option[Pair]]:
    """A year that the data covers in part may be set against the same months of the other."""
    now, before = ledger.labels(scope), ledger.labels(base)
    if len(now) != len(before) and all(
        periods.grain(one[TIME][0]) == "year" for one in (scope, base)
    ):
        shared = {month[4:] for month in now} & {month[4:] for month in before}
        if shared:
            now, before = (
                [month for month in months if month[4:] in shared] for months in (now, before)
            )
            yield Option(({**scope, TIME: tuple(now)}, {**base, TIME: tuple(before)}))
    yield Option((scope, base))
