"""What loses money, and the discount from which sales do."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import accumulate
from typing import Literal

from sqlglot import exp

from agentlab.analyst.chart_builders import gains_and_losses, over_time
from agentlab.analyst.charts import Bar, Chart, Columns, Ranking, Tick
from agentlab.analyst.findings import noise
from agentlab.analyst.findings.finding import Finding, Search
from agentlab.analyst.sentences import Sentence
from agentlab.analyst.sums import Breakdown, Totals
from agentlab.analyst.survey import totals_of
from agentlab.data.query import COST, MARGIN, PROFIT, REVENUE, Filter, Query, filter_sql, formula

_MOST_MEMBERS = 3
_MOST_SUSPECTS = 12
_LEAST_ROWS = 5
_LEAST_SHARE_OF_REVENUE = 0.001
_MOST_LEVELS = 12
_BAND_POINTS = 5


@dataclass(frozen=True)
class _Loser:
    breakdown: Breakdown
    label: str
    loss: float
    z: float


def find_losses(search: Search) -> Iterator[Finding]:
    """A place or a customer must also lose without the deep discounts, or these are its cause.

    Goods are named either way, since their price is what has to change.
    """
    total = search.survey.total
    if total.profit is None or total.margin is None or total.revenue <= 0:
        return
    points = _discount_points(search)
    levels = {} if points is None else _discount_levels(search, points)
    turn = _turning_level(search, levels)
    mild_discounts: list[exp.Expr] = []
    if points is not None and turn is not None:
        mild_discounts.append(exp.func("COALESCE", points, exp.convert(0)) < turn)

    findings: list[Finding] = []
    explained: list[_Loser] = []
    others: list[exp.Expr] = []
    for loser in _suspects(search):
        # The clearest come first, and the next must still lose money without their rows.
        if len(findings) == _MOST_MEMBERS or _loss_within(search, loser, others) < loser.loss / 3:
            continue
        rest = _loss_within(search, loser, mild_discounts)
        if rest < loser.loss / 3 and not search.is_goods(loser.breakdown):
            explained.append(loser)
            continue
        findings.append(_loss_finding(search, loser, is_from_discounts=rest < 0))
        others.append(_rows_of(search, loser, "!="))
    if turn is not None:
        findings.append(_discount_finding(search, levels, turn, explained))
    largest = max((finding.amount for finding in findings), default=0)
    yield from findings
    if largest < -total.profit:
        yield _overall_loss(search)


def _suspects(search: Search) -> list[_Loser]:
    losers = [loser for each in search.breakdowns for loser in _losers_in(search, each)]
    return sorted(losers, key=lambda loser: -loser.loss * loser.z)[:_MOST_SUSPECTS]


def _loss_within(search: Search, loser: _Loser, where: Sequence[exp.Expr]) -> float:
    if not where:
        return loser.loss
    profit = formula(search.survey.dataset, PROFIT)
    rows = search.survey.fetch([], [profit], [*where, _rows_of(search, loser, "=")])
    return -float(rows[0][0] or 0)


def _rows_of(search: Search, loser: _Loser, operator: Literal["=", "!="]) -> exp.Expr:
    return filter_sql(search.survey.dataset, Filter(loser.breakdown.name, (loser.label,), operator))


def _losers_in(search: Search, breakdown: Breakdown) -> Iterator[_Loser]:
    for label, totals in breakdown.members.items():
        z = _loss_z(search, totals)
        if z and z > noise.threshold(len(search.breakdowns) * breakdown.count / 4):
            yield _Loser(breakdown, label, -float(totals.profit or 0), z)


def _loss_z(search: Search, totals: Totals) -> float:
    """How far below the usual margin these rows are, if they lose a sum worth a mention."""
    least_loss = _LEAST_SHARE_OF_REVENUE * float(search.survey.total.revenue)
    loses = -float(totals.profit or 0) > least_loss and totals.off_margin < 0
    if not loses or totals.rows < _LEAST_ROWS or totals.revenue <= 0:
        return 0
    return noise.mean_z(totals.off_margin, totals.off_margin_squares, totals.rows)


def _loss_finding(search: Search, loser: _Loser, *, is_from_discounts: bool) -> Finding:
    words, column = search.words, loser.breakdown.name
    totals, member = loser.breakdown.members[loser.label], words.member(column, loser.label)
    profits = {label: float(each.profit or 0) for label, each in loser.breakdown.members.items()}
    title = words.plain("chart.profit_by", column=words.column(column))
    sentences = [
        words(
            "finding.loss_detail",
            member=member,
            revenue=words.money(totals.revenue),
            profit=words.money(-loser.loss),
            margin=words.percent(totals.margin or 0),
        )
    ]
    if is_from_discounts:
        sentences.append(words("finding.loss_from_discounts"))
    return Finding(
        kind="loss",
        amount=loser.loss,
        tone="bad",
        headline=words("finding.loss", member=member),
        detail=Sentence.joined(sentences),
        chart=gains_and_losses(words, title, profits),
        queries=[Query([PROFIT, REVENUE, MARGIN], filters=[Filter(column, (loser.label,))])],
        members={column: loser.label},
    )


def _overall_loss(search: Search) -> Finding:
    survey, words, total = search.survey, search.words, search.survey.total
    profit = float(total.profit or 0)
    chart: Chart
    if survey.timeline and len(survey.timeline.steps) > 1:
        title = words.plain("chart.profit_by", column=words.unit(survey.timeline.unit))
        chart = over_time(words, survey.timeline, title, survey.series.profit)
    else:
        bar = Bar(Tick(words.plain("label.profit")), words.short_money(profit), "bad")
        chart = Ranking(words.plain("label.profit"), [bar])
    return Finding(
        kind="overall_loss",
        amount=-profit,
        tone="bad",
        headline=words("finding.overall_loss"),
        detail=words(
            "finding.overall_loss_detail",
            profit=words.money(profit),
            margin=words.percent(total.margin or 0),
        ),
        chart=chart,
        queries=[Query([PROFIT, REVENUE, COST, MARGIN])],
    )


def _discount_points(search: Search) -> exp.Expr | None:
    """Each row's discount, in whole percent."""
    survey = search.survey
    rate: exp.Expr
    if "discount_rate" in survey.dataset.roles:
        rate = survey.role_sql("discount_rate")
    elif "discount" in survey.dataset.roles:
        discount = survey.role_sql("discount")
        full_price = exp.Nullif(
            this=survey.role_sql("revenue") + discount, expression=exp.convert(0)
        )
        rate = exp.cast(discount, "DOUBLE") / full_price
    else:
        return None
    return exp.Round(this=rate * 100)


def _discount_levels(search: Search, points: exp.Expr) -> dict[int, Totals]:
    """By the lowest discount of each band, from none up."""
    rows = search.survey.fetch([points], search.survey.totals_sql())
    found = [(min(max(int(row[0] or 0), 0), 100), totals_of(row[1:])) for row in rows]
    width = 1 if len({level for level, _ in found}) <= _MOST_LEVELS else _BAND_POINTS
    bands: dict[int, list[Totals]] = {}
    for level, totals in sorted(found, key=lambda each: each[0]):
        bands.setdefault(level // width * width, []).append(totals)
    return {level: _added_up(parts) for level, parts in bands.items()}


def _turning_level(search: Search, levels: Mapping[int, Totals]) -> int | None:
    """The discount from which the sales together lose most, if those below it make a profit."""
    ordered = list(levels.values())
    below = list(accumulate(totals.profit or 0 for totals in ordered))[:-1]
    if not below or max(below) <= 0:
        return None
    turn = below.index(max(below)) + 1
    is_clear = _loss_z(search, _added_up(ordered[turn:])) > noise.threshold(len(below))
    return list(levels)[turn] if is_clear else None


def _discount_finding(
    search: Search, levels: Mapping[int, Totals], turn: int, explained: Sequence[_Loser]
) -> Finding:
    words = search.words
    deep = _added_up([totals for level, totals in levels.items() if level >= turn])
    mild = _added_up([totals for level, totals in levels.items() if level < turn])
    from_level = words.percent(turn / 100, 0)
    bars = [
        Bar(
            Tick(words.percent(level / 100, 0).text),
            words.short_money(totals.profit or 0),
            "bad" if (totals.profit or 0) < 0 else "plain",
        )
        for level, totals in levels.items()
    ]
    roles = search.survey.dataset.roles
    rate = roles.get("discount_rate")
    by = [rate.name] if rate and rate in search.survey.dataset.columns else []
    sentences = [
        words(
            "finding.discount_detail",
            level=from_level,
            loss=words.money(-(deep.profit or 0)),
            profit=words.money(mild.profit or 0),
        ),
        words(
            "finding.discount_weight",
            share=words.percent(deep.revenue / search.survey.total.revenue),
        ),
    ]
    labels = [each.label for each in explained if each.breakdown is explained[0].breakdown]
    if len(labels) == 1:
        labels = [words.member(explained[0].breakdown.name, labels[0])]
    if labels:
        phrase = "finding.discount_explains" + ("_several" if len(labels) > 1 else "")
        sentences.append(words(phrase, members=words.enumeration(labels[:_MOST_MEMBERS])))
    return Finding(
        kind="discount_loss",
        amount=-float(deep.profit or 0),
        tone="bad",
        headline=words("finding.discount_loss", level=from_level),
        detail=Sentence.joined(sentences),
        chart=Columns(words.plain("chart.profit_by_discount"), bars),
        queries=[Query([PROFIT, REVENUE], by, top=_MOST_LEVELS if by else None, order="smallest")],
        advice_values={"level": from_level},
    )


def _added_up(parts: Sequence[Totals]) -> Totals:
    return Totals(
        rows=sum(part.rows for part in parts),
        revenue=sum((part.revenue for part in parts), Decimal(0)),
        profit=sum((part.profit or Decimal(0) for part in parts), Decimal(0)),
        off_margin=sum(part.off_margin for part in parts),
        off_margin_squares=sum(part.off_margin_squares for part in parts),
    )
