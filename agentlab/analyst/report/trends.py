"""How the sales moved, whether or not that is a finding."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import nan

import numpy as np

from agentlab.analyst.charts import Lines, Tick
from agentlab.analyst.findings.customers import Cohorts
from agentlab.analyst.findings.finding import Finding, Search
from agentlab.analyst.findings.periods import change_sentence
from agentlab.analyst.findings.targets import Attainment, gaps_chart, score_sentence
from agentlab.analyst.report.parts import Picture, Point
from agentlab.analyst.sentences import Sentence
from agentlab.analyst.timeline import Comparison, Timeline
from agentlab.data.query import Period, TimeUnit

_MOST_YEARS = 4
_IN_SEASON = 0.15
# Twelve unrelated pairs correlate this much about one time in two hundred.
_LEAST_LIKENESS = 0.7
_MOST_HOLES_NAMED = 4
_LEAST_PRICE_EFFECT = 0.02


def trend_points(
    search: Search,
    cohorts: Cohorts | None,
    attainment: Attainment | None,
    findings: Sequence[Finding],
) -> Iterator[Point]:
    words, timeline = search.words, search.survey.timeline
    if attainment:
        column = next((key for key in attainment.by if isinstance(key, str)), None)
        picture = None
        if column and not any(finding.kind == "target_gap" for finding in findings):
            picture = Picture("graphique_objectifs.png", gaps_chart(words, attainment, column))
        yield Point(words("trend.targets"), [score_sentence(words, attainment.overall)], picture)
    if timeline is None or len(timeline.steps) < 2:
        phrase = "trend.undated" if timeline is None else "trend.single_step"
        yield Point(Sentence(), [words(phrase)])
        return
    calendar = search.survey.calendar or timeline
    sentences = [
        *_recent(search, calendar, findings),
        *_best_step(search, timeline),
        *_season(search, timeline),
        *_price_effect(search, timeline),
        *_new_customers(search, timeline, cohorts),
        *_limits(search, calendar),
    ]
    years = _years_chart(search, timeline)
    picture = Picture("graphique_annees.png", years) if years else None
    yield Point(words("trend.recent"), sentences, picture)


def high_season(search: Search) -> list[Period]:
    """The latest of each month that stood well above the trend in every recent year."""
    timeline = search.survey.timeline
    if timeline is None or timeline.unit is not TimeUnit.MONTH or timeline.holes:
        return []
    count = 12 * min(len(timeline.whole_steps) // 12, _MOST_YEARS)
    if count < 24:
        return []
    revenue = search.survey.series.revenue[timeline.whole][-count:]
    by_year = revenue.reshape(-1, 12)
    # Through the years' means, since a line through the months would take the season for growth.
    slope, start = np.polyfit(np.arange(len(by_year)) * 12 + 5.5, by_year.mean(axis=1), 1)
    trend = start + slope * np.arange(count)
    if trend.min() <= 0:
        return []
    excess = (revenue / trend - 1).reshape(-1, 12)
    if excess.std(axis=1).min() < 1e-9:
        return []
    if np.mean([np.corrcoef(*pair)[0, 1] for pair in pairwise(excess)]) < _LEAST_LIKENESS:
        return []
    months = zip(timeline.whole_steps[-12:], excess.min(axis=0), strict=True)
    return [month for month, least in months if least > _IN_SEASON]


def _recent(search: Search, timeline: Timeline, findings: Sequence[Finding]) -> Iterator[Sentence]:
    survey, words = search.survey, search.words
    recent = timeline.recent()
    headline = timeline.headline()
    told = [finding.queries[0].period for finding in findings if not finding.members]
    if headline and headline.period not in (*recent, *told):
        yield change_sentence(words, survey, headline)
    for period in recent:
        comparisons = filter(None, [timeline.previous(period), timeline.year_before(period)])
        changes = [
            words("trend.against", growth=growth, base=words.reference(base))
            for base in dict.fromkeys(comparison.base for comparison in comparisons)
            if (growth := words.growth(survey.revenue_in(period), survey.revenue_in(base)))
        ]
        yield words(
            f"trend.latest_{len(changes)}",
            during=words.during(period),
            amount=words.money(survey.revenue_in(period)),
            **dict(zip(("first", "second"), changes, strict=False)),
        )


def _best_step(search: Search, timeline: Timeline) -> Iterator[Sentence]:
    revenue, words = search.survey.series.revenue, search.words
    best = int(np.argmax(revenue))
    is_alone = (revenue == revenue[best]).sum() == 1
    if len(timeline.whole_steps) >= 3 and is_alone and revenue[best] > 0:
        yield words(
            f"trend.best_{timeline.unit.value}",
            period=words.period(timeline.steps[best]),
            during=words.during(timeline.steps[best]),
            amount=words.money(revenue[best]),
        )


def _season(search: Search, timeline: Timeline) -> Iterator[Sentence]:
    if months := high_season(search):
        names = search.words.enumeration(map(search.words.month_name, months))
        yield search.words("trend.season", months=names)


def _price_effect(search: Search, timeline: Timeline) -> Iterator[Sentence]:
    """What the latest units would have fetched at each product's earlier price."""
    survey, comparison, goods = search.survey, timeline.headline(), search.goods
    if comparison is None or goods is None or not survey.total.units:
        return
    panel = survey.panel(goods)
    if goods.count > len(panel.labels):
        return
    now, was = (panel.members[:, timeline.within(p)] for p in (comparison.period, comparison.base))
    units_now, units_was = now.units.sum(axis=1), was.units.sum(axis=1)
    both = (units_now > 0) & (units_was > 0)
    at_old_prices = units_now[both] * was.revenue.sum(axis=1)[both] / units_was[both]
    effect = float(now.revenue.sum(axis=1)[both].sum() - at_old_prices.sum())
    if abs(effect) > _LEAST_PRICE_EFFECT * abs(survey.revenue_in(comparison.period)):
        yield search.words(
            "trend.price_effect",
            column=search.words.column(goods.name),
            amount=search.words.money(effect, signed=True),
            during=search.words.during(comparison.period),
            base=search.words.reference(comparison.base),
        )


def _new_customers(
    search: Search, timeline: Timeline, cohorts: Cohorts | None
) -> Iterator[Sentence]:
    comparison: Comparison | None = timeline.headline()
    if cohorts is None or comparison is None:
        return
    words, period = search.words, comparison.period
    new, returning = cohorts.new_revenue(period), cohorts.returning_revenue(period)
    if new > 0 and returning > 0:
        yield words(
            "trend.new_customers",
            during=words.during(period),
            new=words.percent(new / (new + returning)),
            returning=words.percent(returning / (new + returning)),
        )


def _limits(search: Search, timeline: Timeline) -> Iterator[Sentence]:
    words = search.words
    if not timeline.has_a_year_before:
        yield words("trend.no_year_before")
    if timeline.incomplete:
        periods = words.enumeration(map(words.period, timeline.incomplete))
        yield words("trend.incomplete", periods=periods)
    if len(timeline.holes) > _MOST_HOLES_NAMED:
        yield words("trend.many_holes")
    elif timeline.holes:
        periods = words.enumeration(map(words.during, sorted(timeline.holes)))
        yield words("trend.holes", periods=periods)


def _years_chart(search: Search, timeline: Timeline) -> Lines | None:
    if timeline.unit is not TimeUnit.MONTH or len(timeline.whole_steps) < 15:
        return None
    words, years = search.words, dict[str, list[float]]()
    revenue = search.survey.series.revenue[timeline.whole]
    for month, amount in zip(timeline.whole_steps, revenue, strict=True):
        line = years.setdefault(str(month.first.year), [nan] * 12)
        line[month.first.month - 1] = nan if month in timeline.holes else float(amount)
    ticks = [Tick(words.tick(Period.parse(f"2000-{n:02}")).label) for n in range(1, 13)]
    latest_first = dict(list(reversed(years.items()))[:3])
    return Lines(words.plain("chart.years"), ticks, latest_first, fades=True)
