"""A price cut that the extra volume did not repay."""

from collections.abc import Iterator

import numpy as np

from agentlab.analyst.chart_builders import over_time
from agentlab.analyst.findings import noise
from agentlab.analyst.findings.finding import Finding, Search
from agentlab.analyst.sentences import Sentence
from agentlab.analyst.sums import Breakdown, Panel, Series
from agentlab.analyst.timeline import Timeline, span_of
from agentlab.data.query import AVERAGE_PRICE, REVENUE, UNITS, Filter, Period, Query

_MOST_FINDINGS = 2
_MOST_STEPS = 36
_LEAST_STEPS = 2
_STEPS_COMPARED = 12
_STEADY_SELLER = 0.7
_LEAST_CUT = 0.05
_LEAST_SHARE_AT_STAKE = 0.002
_DISTINCT_SPLITS = 8


def find_price_cuts(search: Search) -> list[Finding]:
    timeline, goods = search.survey.timeline, search.goods
    if timeline is None or goods is None or not search.survey.total.units:
        return []
    cuts = _cuts(search, timeline, goods, search.survey.panel(goods))
    return sorted(cuts, key=lambda finding: -finding.amount)[:_MOST_FINDINGS]


def _cuts(search: Search, timeline: Timeline, goods: Breakdown, panel: Panel) -> Iterator[Finding]:
    whole = np.arange(len(timeline.steps))[timeline.whole][-_MOST_STEPS:]
    for label in panel.labels:
        own = panel.of(label)
        sold = whole[(own.units[whole] > 0) & (own.revenue[whole] > 0)]
        splits = np.arange(_LEAST_STEPS + 1, len(sold) - _LEAST_STEPS + 1)
        if not len(splits) or len(sold) < _STEADY_SELLER * (whole[-1] + 1 - sold[0]):
            continue
        prices = np.log(own.revenue[sold] / own.units[sold])
        drift = np.cumsum(prices - prices.mean())[splits - 1]
        split = int(splits[np.argmax(drift / np.sqrt(splits * (len(sold) - splits)))])
        # The medians, so that one bulk order or a month of promotion is not taken for a tariff.
        cut = 1 - np.exp(np.median(prices[split:]) - np.median(prices[:split]))
        least = noise.threshold(len(panel.labels) * _DISTINCT_SPLITS)
        if cut < _LEAST_CUT or noise.weighted_step_z(prices, own.rows[sold], split) < least:
            continue
        before = timeline.steps[whole[0] : sold[split]][-_STEPS_COMPARED:]
        after = timeline.steps[sold[split] : whole[-1] + 1][:_STEPS_COMPARED]
        finding = _unrepaid(search, timeline, goods, label, span_of(before), span_of(after))
        if finding:
            yield finding


def _unrepaid(
    search: Search, timeline: Timeline, goods: Breakdown, label: str, base: Period, period: Period
) -> Finding | None:
    """The volume is taken to have followed that of the other goods, had the price not moved."""
    words, panel = search.words, search.survey.panel(goods)
    own = panel.of(label)
    was, now = own[timeline.within(base)], own[timeline.within(period)]
    rest = (panel.everything - own).units
    rest_was, rest_now = rest[timeline.within(base)].sum(), rest[timeline.within(period)].sum()
    if min(was.units.sum(), now.units.sum(), rest_was, rest_now) <= 0 or _price(now) >= _price(was):
        return None
    tide = rest_now / rest_was
    shortfalls = {"revenue": was.revenue.sum() * tide - now.revenue.sum()}
    if search.survey.total.profit is not None:
        shortfalls["profit"] = was.profit.sum() * tide - now.profit.sum()
    least = _LEAST_SHARE_AT_STAKE * search.survey.revenue_in(period)
    lost = next((measure for measure, amount in shortfalls.items() if amount > least), None)
    if lost is None:
        return None

    member = words.member(goods.name, label)
    prices = words(
        "finding.price_cut_detail",
        member=member,
        was=words.money(_price(was)),
        now=words.money(_price(now)),
        during=words.during(period),
        during_base=words.during(base),
        growth=words.growth_aside(_price(now), _price(was)),
    )
    volume = words(
        f"finding.price_cut_{lost}",
        volume=words.percent(now.units.sum() / was.units.sum() / tide - 1, 0, signed=True),
        amount=words.money(shortfalls[lost]),
    )
    title = words.plain("chart.price", label=label, unit=words.unit(timeline.unit))
    by_step = own.revenue / np.where(own.units > 0, own.units, np.inf)
    only = [Filter(goods.name, (label,))]
    return Finding(
        kind="price_cut",
        amount=float(shortfalls[lost]),
        tone="bad",
        headline=words("finding.price_cut", member=member),
        detail=Sentence.joined([prices, volume]),
        chart=over_time(words, timeline, title, by_step, Period(period.first), "bad"),
        queries=[Query([AVERAGE_PRICE, UNITS, REVENUE], filters=only, period=period, against=base)],
        members={goods.name: label},
    )


def _price(series: Series) -> float:
    return float(series.revenue.sum() / series.units.sum())
