"""The latest year, quarter or month, when it differs from the past by more than usual."""

from collections.abc import Iterator, Sequence

import numpy as np

from agentlab.analyst.chart_builders import gains_and_losses, over_time
from agentlab.analyst.charts import Chart, Tone
from agentlab.analyst.findings import noise
from agentlab.analyst.findings.finding import Finding, Search
from agentlab.analyst.sentences import Sentence
from agentlab.analyst.sums import Floats, Series
from agentlab.analyst.survey import Survey
from agentlab.analyst.timeline import Comparison, Timeline
from agentlab.analyst.wording import Wording
from agentlab.data.query import REVENUE, Filter, Query, TimeUnit

_LEAST_CHANGE_IN_A_YEAR = 0.05
_LEAST_CHANGE = 0.12
_LEAST_STEPS_BEFORE = 3
_MOST_STEPS = 24
# A change that has passed one test at the full threshold needs less from the other.
_SECOND_TEST_ALLOWANCE = 0.6
_HALF_A_YEAR = 190
_MOST_MEMBERS_TO_BLAME = 30
# How far a member's part in a change must exceed its part in the sales for it to be named.
_UNEVEN = 0.1


def find_period_changes(search: Search, explained: Sequence[Filter]) -> Iterator[Finding]:
    """A change must still be there without the members that other findings name."""
    timeline = search.survey.timeline
    if timeline is None or not timeline.whole_steps:
        return
    sales = [search.survey.series]
    if explained:
        sales.append(search.survey.series_within(explained))

    def score(comparison: Comparison) -> float:
        scores = [_change_z(search, timeline, series, comparison) for series in sales]
        return min(map(abs, scores)) if min(scores) * max(scores) > 0 else 0

    recent = _recent(timeline)
    least = noise.threshold(len(recent) + 1)
    year = timeline.headline()
    year_stands_out = year is not None and year not in recent and score(year) > least
    if year and year_stands_out:
        yield _finding(search, timeline, year)
    # The last month or quarter is easier to talk about than any other run of steps.
    named = [each for each in recent if each.period in timeline.recent() and score(each) > least]
    sharpest = max(named or recent, key=score, default=None)
    if sharpest is None or score(sharpest) < least:
        return
    if year and year_stands_out and _rose(search, year) == _rose(search, sharpest):
        return
    yield _finding(search, timeline, sharpest)


def change_sentence(words: Wording, survey: Survey, comparison: Comparison) -> Sentence:
    now, was = survey.revenue_in(comparison.period), survey.revenue_in(comparison.base)
    return words(
        "trend.change",
        now=words.money(now),
        was=words.money(was),
        during=words.during(comparison.period),
        during_base=words.during(comparison.base),
        growth=words.growth_aside(now, was),
    )


def _rose(search: Search, comparison: Comparison) -> bool:
    return search.survey.revenue_in(comparison.period) > search.survey.revenue_in(comparison.base)


def _recent(timeline: Timeline) -> list[Comparison]:
    """Each against the year before, which has the same season, or else the period before."""
    sizes = (14,) if timeline.unit is TimeUnit.DAY else (2, 3, 4, 6)
    periods = dict.fromkeys([*timeline.recent(), *map(timeline.last, sizes)])
    compare = timeline.year_before if timeline.has_a_year_before else timeline.previous
    return [each for each in map(compare, periods) if each and each.period.days < _HALF_A_YEAR]


def _change_z(search: Search, timeline: Timeline, series: Series, comparison: Comparison) -> float:
    """Signed, and zero for a change too small to matter."""
    now, base = timeline.within(comparison.period), timeline.within(comparison.base)
    lengths = np.array([step.days if timeline.has_days else 1 for step in timeline.steps], float)
    pace = series.revenue / lengths
    if min(pace[now].mean(), pace[base].mean()) <= 0:
        return 0
    change = series.revenue[now].sum() / series.revenue[base].sum() - 1
    change_of_pace = pace[now].mean() / pace[base].mean() - 1
    least = _LEAST_CHANGE_IN_A_YEAR if comparison.period.days > _HALF_A_YEAR else _LEAST_CHANGE
    if min(abs(change), abs(change_of_pace)) < least:
        return 0

    # Where a few sales dwarf the others, their number tells more than their amount.
    z = _steadiness_z(timeline, pace, comparison)
    more_rows = series.rows[now].sum() / series.rows[base].sum() - 1
    if more_rows * np.sign(change) > abs(change) / 2:
        z = max(z, _steadiness_z(timeline, series.rows / lengths, comparison))
    whole = timeline.whole
    scales = lengths[whole], np.ones(len(lengths[whole]))
    if not any(noise.is_grid(series.rows[None, whole], scale) for scale in scales):
        z = min(
            z + _SECOND_TEST_ALLOWANCE, _lumpiness_z(search, timeline, series, lengths, comparison)
        )
    return float(np.sign(change) * z)


def _steadiness_z(timeline: Timeline, pace: Floats, comparison: Comparison) -> float:
    """Against how much the steps vary anyway: by themselves, or from one year to the next."""
    now, base = timeline.within(comparison.period), timeline.within(comparison.base)
    size = now.stop - now.start
    levels = np.sqrt(pace.clip(0))
    levels[[step in timeline.holes for step in timeline.steps]] = np.nan
    past = levels[max(timeline.whole.start, now.start - _MOST_STEPS) : now.start]
    scores = [_step_z(past, levels[now])]
    if size == 1:
        scores.append(_step_z(np.diff(past), levels[now] - past[-1]))
    else:
        # A steady climb has no step, but it is no noise either.
        run = np.concatenate([past, levels[now]])
        direction = np.sign(levels[now].mean() - levels[base].mean())
        scores.append(direction * noise.slope_z(np.log(run[run > 0])))
    if not comparison.is_year_on_year:
        return max(scores)

    lag, start = now.start - base.start, timeline.whole.start
    gaps = levels[start + lag : now.stop] - levels[start : base.stop]
    recent = gaps[-size:]
    jump = levels[now].mean() - np.nanmean(past[-max(size, _LEAST_STEPS_BEFORE) :])
    if recent.mean() * jump < 0.4 * jump**2:
        # Most of the jump was there the year before: it is the season.
        scores = []
    scores.append(_step_z(gaps[:-size][-_MOST_STEPS:], recent))
    if comparison.period.days > _HALF_A_YEAR:
        scores.append(noise.mean_z(recent.sum(), (recent**2).sum(), size))
    return max(scores)


def _step_z(before: Floats, after: Floats) -> float:
    before = before[~np.isnan(before)]
    if len(before) < _LEAST_STEPS_BEFORE or np.isnan(after).any():
        return 0
    return noise.step_z(np.concatenate([before, after]), len(before))


def _lumpiness_z(
    search: Search, timeline: Timeline, series: Series, lengths: Floats, comparison: Comparison
) -> float:
    """Against the chance of a few large orders, by their amount or else by their number."""
    now, base = timeline.within(comparison.period), timeline.within(comparison.base)
    due = lengths[now].sum() / (lengths[now].sum() + lengths[base].sum())
    after, before = series[now].added_up(), series[base].added_up()
    rows_a_sale = search.rows_a_sale()
    squares = float(after.squares + before.squares) * rows_a_sale**0.5
    sales = float(after.rows) / rows_a_sale, float(after.rows + before.rows) / rows_a_sale
    return max(
        noise.amount_z(float(after.revenue), float(after.revenue + before.revenue), squares, due),
        noise.count_z(*sales, due),
    )


def _finding(search: Search, timeline: Timeline, comparison: Comparison) -> Finding:
    survey, words = search.survey, search.words
    period, base = comparison.period, comparison.base
    change = survey.revenue_in(period) - survey.revenue_in(base)
    kind = "growth" if change > 0 else "decline"
    tone: Tone = "good" if change > 0 else "bad"
    sentences = [change_sentence(words, survey, comparison)]
    title = words.plain("chart.over_time", unit=words.unit(timeline.unit))
    chart: Chart = over_time(words, timeline, title, survey.series.revenue, period, tone)
    if split := _most_uneven_split(search, timeline, comparison, change):
        excess, column, changes = split
        label = max(changes, key=lambda label: changes[label] / change)
        if excess > _UNEVEN:
            driver = words(
                f"finding.{kind}_driver",
                member=words.member(column, label),
                amount=words.money(abs(changes[label])),
                during=words.during(period),
                base=words.reference(base),
            )
            sentences.append(driver)
        elif all(each / change > 0 for each in changes.values()):
            sentences.append(words(f"finding.{kind}_everywhere", column=words.column(column)))
        title = words.plain("chart.change_by", column=words.column(column))
        note = words.plain("label.against", period=words.period(period), base=words.period(base))
        chart = gains_and_losses(words, title, changes, note)
    if not comparison.is_year_on_year:
        sentences.append(words("finding.may_be_season"))
    # "Rose from July to December" would read as a comparison of those two months.
    first_step = timeline.steps[timeline.within(period)][0]
    when = words.during(period) if period.unit else words.since(first_step)
    return Finding(
        kind=kind,
        amount=abs(change),
        tone=tone,
        headline=words(f"finding.{kind}{'' if period.unit else '_since'}", during=when),
        detail=Sentence.joined(sentences),
        chart=chart,
        queries=[Query([REVENUE], period=period, against=base)],
        advice_values={"during": when},
        advice=kind if comparison.is_year_on_year else f"{kind}_or_season",
    )


def _most_uneven_split(
    search: Search, timeline: Timeline, comparison: Comparison, change: float
) -> tuple[float, str, dict[str, float]] | None:
    """The change by member, for the column whose main mover most exceeds its share of the sales."""
    now, base = timeline.within(comparison.period), timeline.within(comparison.base)
    splits = []
    readable = [each for each in search.breakdowns if each.count <= _MOST_MEMBERS_TO_BLAME]
    # A product or a region explains a change better than a mode of shipping does.
    telling = [each for each in readable if each.name in search.words.nouns]
    for breakdown in telling or readable:
        panel = search.survey.panel(breakdown)
        was = panel.members.revenue[:, base].sum(axis=1)
        changes = panel.members.revenue[:, now].sum(axis=1) - was
        line = int(np.argmax(changes / change))
        excess = changes[line] / change - was[line] / search.survey.revenue_in(comparison.base)
        splits.append((excess, breakdown.name, dict(zip(panel.labels, changes, strict=True))))
    return max(splits, key=lambda split: split[0], default=None)
