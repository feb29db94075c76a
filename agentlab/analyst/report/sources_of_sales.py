"""Where the sales come from: a sentence and a chart for each breakdown."""

from collections.abc import Iterator, Sequence

from agentlab.analyst.chart_builders import ranking
from agentlab.analyst.charts import Lines
from agentlab.analyst.findings.finding import Search
from agentlab.analyst.report.parts import Picture, Point
from agentlab.analyst.sentences import Sentence
from agentlab.analyst.sums import Breakdown
from agentlab.analyst.timeline import Timeline

_MOST_LINES = 5
_LEAST_SHARE_DRAWN = 0.3
_MOST_STEPS = 24
_LEADERS = 10
_NOTABLE_MARGIN_GAP = 0.03


def breakdown_points(search: Search, shown: Sequence[Breakdown]) -> Iterator[Point]:
    timeline = search.survey.timeline
    if timeline and len(timeline.whole_steps) >= 3 and (category := _category(search, shown)):
        yield _over_time(search, timeline, category)
    for number, breakdown in enumerate(shown, start=1):
        if not breakdown.members:
            continue
        picture = Picture(f"graphique_repartition_{number}.png", ranking(search.words, breakdown))
        headline = search.words("report.by_column", column=search.words.column(breakdown.name))
        yield Point(headline, list(_leaders(search, breakdown)), picture)


def _leaders(search: Search, breakdown: Breakdown) -> Iterator[Sentence]:
    words, total = search.words, search.survey.total.revenue
    (label, first), *others = breakdown.members.items()
    is_tied = bool(others) and others[0][1].revenue == first.revenue
    has_share = 0 < first.revenue <= total
    yield words(
        "breakdown.tied" if is_tied else "breakdown.leader",
        member=words.member(breakdown.name, label),
        amount=words.money(first.revenue),
        share=words("breakdown.share", share=words.percent(first.revenue / total))
        if has_share
        else "",
    )
    held = sum(totals.revenue for totals in list(breakdown.members.values())[:_LEADERS])
    if breakdown.count > 2 * _LEADERS and 0 < held <= total:
        yield words("breakdown.ten_largest", share=words.percent(held / total))
    margins = {label: t.margin for label, t in breakdown.members.items() if t.margin is not None}
    if 2 <= breakdown.count <= 2 * _LEADERS and len(margins) >= 2:
        thinnest = min(margins, key=margins.__getitem__)
        member, margin = words.member(breakdown.name, thinnest), words.percent(margins[thinnest])
        if max(margins.values()) - margins[thinnest] >= _NOTABLE_MARGIN_GAP:
            yield words("breakdown.thinnest", member=member, margin=margin)


def _category(search: Search, shown: Sequence[Breakdown]) -> Breakdown | None:
    """What is sold rather than where, if a few lines can stand for the sales."""
    total = float(search.survey.total.revenue)

    def drawn_share(breakdown: Breakdown) -> float:
        drawn = list(breakdown.members.values())[:_MOST_LINES]
        return float(sum(totals.revenue for totals in drawn)) / total if total > 0 else 1

    candidates = [
        each
        for each in (*shown, *search.breakdowns)
        if each.count > 1 and drawn_share(each) >= _LEAST_SHARE_DRAWN
    ]
    goods = list(filter(search.is_goods, candidates))
    return max(goods, key=drawn_share) if goods else next(iter(candidates), None)


def _over_time(search: Search, timeline: Timeline, category: Breakdown) -> Point:
    words, panel = search.words, search.survey.panel(category)
    labels = panel.labels[:_MOST_LINES]
    column, unit = words.column(category.name), words.unit(timeline.unit)
    note = ""
    if category.count > len(labels):
        count = words.number(category.count)
        note = words.plain("chart.largest", shown=str(len(labels)), count=count)
    chart = Lines(
        words.plain("chart.over_time_by", unit=unit, column=column),
        [words.tick(step) for step in timeline.whole_steps[-_MOST_STEPS:]],
        {label: list(panel.of(label).revenue[timeline.whole][-_MOST_STEPS:]) for label in labels},
        note,
    )
    sentences = []
    if comparison := timeline.headline():
        now, base = timeline.within(comparison.period), timeline.within(comparison.base)
        sums = {
            label: (panel.of(label).revenue[now].sum(), panel.of(label).revenue[base].sum())
            for label in labels
        }
        mover = max(sums, key=lambda label: abs(sums[label][0] - sums[label][1]))
        sentence = words(
            "finding.shift_in_total",
            member=words.member(category.name, mover),
            now=words.money(sums[mover][0]),
            was=words.money(sums[mover][1]),
            during=words.during(comparison.period),
            during_base=words.during(comparison.base),
            growth=words.growth_aside(*sums[mover]),
        )
        sentences.append(sentence)
    headline = words("report.trend_by_column", column=column)
    return Point(headline, sentences, Picture("graphique_tendance.png", chart))
