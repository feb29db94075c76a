"""The steps of time that a report counts in, and which of them can be compared."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import pairwise
from statistics import median

from agentlab.data.dataset import Grain
from agentlab.data.query import Period, TimeUnit

_DAY = timedelta(days=1)
_LEAST_DAYS = {TimeUnit.MONTH: 170, TimeUnit.WEEK: 45, TimeUnit.DAY: 0}
_STEPS_A_YEAR = {TimeUnit.YEAR: 1, TimeUnit.QUARTER: 4, TimeUnit.MONTH: 12}
# How many steps make each period that people compare with the one before, longest first.
_RECENT_STEPS = {TimeUnit.MONTH: (3, 1), TimeUnit.WEEK: (4, 1), TimeUnit.DAY: (7,)}
_MOST_STEPS = 120
# Dates that lie this far from the bulk of the rows are mistyped, or another story.
_STRAY_AFTER = timedelta(days=740)
# With fewer rows than this in a usual step, an empty one is chance and not a hole in the export.
_ROWS_THAT_SHOW_A_HOLE = 8


@dataclass(frozen=True)
class Comparison:
    period: Period
    base: Period

    @property
    def is_year_on_year(self) -> bool:
        return self.base == self.period.year_before()


@dataclass(frozen=True)
class Timeline:
    unit: TimeUnit
    steps: tuple[Period, ...]
    """Consecutive. The first and the last may be incomplete."""
    whole: slice
    """The complete steps, which alone are compared."""
    holes: frozenset[Period]
    """Steps with no row, in data that has many in the others."""
    has_days: bool

    @classmethod
    def of(
        cls, rows_by_day: Mapping[date, int], grain: Grain, unit: TimeUnit | None = None
    ) -> "Timeline":
        days = _main_stretch(rows_by_day)
        has_days = grain in ("hour", "day")
        unit = unit or (_unit_for(days) if has_days else TimeUnit(grain))
        steps = [unit.period_of(days[0])]
        while steps[-1].last < days[-1]:
            steps.append(unit.period_of(steps[-1].last + _DAY))
        steps = steps[-_MOST_STEPS:]

        # Weekly rows, or a shop closed at weekends, leave days uncovered in a step that is whole.
        pause = _usual_pause(days) if has_days else steps[0].days + steps[-1].days
        starts_late = (days[0] - steps[0].first).days > max(pause, steps[0].days // 10)
        seen_pause = min(max(_gaps(days), default=1) - 1, steps[-1].days // 10)
        ends_early = (steps[-1].last - days[-1]).days > max(pause, seen_pause)
        if unit is TimeUnit.DAY and len(days) > 2:
            # An export is often taken in the course of its last day.
            ends_early = rows_by_day[days[-1]] < median(rows_by_day[day] for day in days) / 2
        whole = slice(int(starts_late), len(steps) - ends_early)

        rows = dict.fromkeys(map(unit.label_of, days), 0)
        for day in days:
            rows[unit.label_of(day)] += rows_by_day[day]
        shows_holes = unit is not TimeUnit.DAY and median(rows.values()) >= _ROWS_THAT_SHOW_A_HOLE
        holes = [step for step in steps if shows_holes and unit.label_of(step.first) not in rows]
        return cls(unit, tuple(steps), whole, frozenset(holes), has_days)

    @property
    def whole_steps(self) -> tuple[Period, ...]:
        return self.steps[self.whole]

    @property
    def incomplete(self) -> list[Period]:
        return [step for step in self.steps if step not in self.whole_steps]

    @property
    def steps_a_year(self) -> int | None:
        """None for days and weeks, which are only used when there is no year to compare with."""
        return _STEPS_A_YEAR.get(self.unit)

    @property
    def has_a_year_before(self) -> bool:
        return bool(self.whole_steps) and self.year_before(self.last(1)) is not None

    def last(self, count: int) -> Period:
        """The latest complete steps, as one period."""
        return span_of(self.whole_steps[-count:])

    def within(self, period: Period) -> slice:
        """Where this period's steps are in a series."""
        inside = [index for index, step in enumerate(self.steps) if step.first in period]
        return slice(inside[0], inside[-1] + 1) if inside else slice(0, 0)

    def covers(self, period: Period) -> bool:
        """Whether the data holds all of it, with no hole."""
        whole = self.whole_steps
        if not whole or period.first < whole[0].first or period.last > whole[-1].last:
            return False
        return not any(hole.first in period for hole in self.holes)

    def year_before(self, period: Period) -> Comparison | None:
        if self.steps_a_year is None or period.days > 366:
            return None
        return self._comparison(period, period.year_before())

    def previous(self, period: Period) -> Comparison | None:
        if self.steps_a_year is None:
            return self._comparison(period, period.shifted(timedelta(days=-period.days)))
        return self._comparison(period, period.previous())

    def recent(self) -> list[Period]:
        """The last complete quarter and month, or what stands for them in a shorter file."""
        if not self.whole_steps:
            return []
        if self.unit is not TimeUnit.MONTH:
            return [self.last(count) for count in _RECENT_STEPS.get(self.unit, (1,))]
        month = self.last(1)
        quarter = TimeUnit.QUARTER.period_of(month.first)
        if quarter.last != month.last:
            quarter = quarter.previous()
        return [period for period in (quarter, month) if self.covers(period)]

    def headline(self) -> Comparison | None:
        """The comparison that the key figures show: on the year before, wherever there is one."""
        if not self.whole_steps:
            return None
        candidates = [self.year_before(period) for period in self._latest_year()]
        candidates += [self.previous(period) for period in self.recent()]
        return next(filter(None, candidates), None)

    def _latest_year(self) -> list[Period]:
        """The year to date once it is half gone, then ever shorter stretches down to two months."""
        if self.steps_a_year is None:
            return []
        end = self.last(1).last
        to_date = [Period(date(end.year, 1, 1), end)] if end.month >= 6 else []
        shortest = max(self.steps_a_year // 6, 1)
        return to_date + [self.last(n) for n in range(self.steps_a_year, shortest - 1, -1)]

    def _comparison(self, period: Period, base: Period) -> Comparison | None:
        return Comparison(period, base) if self.covers(period) and self.covers(base) else None


def span_of(steps: Sequence[Period]) -> Period:
    return Period(steps[0].first, steps[-1].last)


def _main_stretch(rows_by_day: Mapping[date, int]) -> list[date]:
    stretches: list[list[date]] = []
    for day in sorted(rows_by_day):
        if not stretches or day - stretches[-1][-1] > _STRAY_AFTER:
            stretches.append([])
        stretches[-1].append(day)
    return max(reversed(stretches), key=lambda days: sum(rows_by_day[day] for day in days))


def _unit_for(days: Sequence[date]) -> TimeUnit:
    """The coarsest that gives half a dozen steps, and never one finer than the rows."""
    if len(days) > 1 and min(_gaps(days)) >= 28:
        return TimeUnit.MONTH
    length = (days[-1] - days[0]).days
    return next(unit for unit, least in _LEAST_DAYS.items() if length >= least)


def _gaps(days: Sequence[date]) -> list[int]:
    return [(later - earlier).days for earlier, later in pairwise(days)]


def _usual_pause(days: Sequence[date]) -> int:
    """The days without a sale that nine pauses in ten do not exceed."""
    gaps = sorted(_gaps(days))
    return max(gaps[(len(gaps) - 1) * 9 // 10] - 1, 1) if gaps else 1
