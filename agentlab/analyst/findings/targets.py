"""The gap to target, overall and by member."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from agentlab.analyst.chart_builders import gains_and_losses
from agentlab.analyst.charts import Ranking
from agentlab.analyst.findings.finding import Finding, Search
from agentlab.analyst.sentences import Sentence
from agentlab.analyst.wording import Wording
from agentlab.data.dataset import Dataset
from agentlab.data.query import ATTAINMENT, REVENUE, TARGET, Filter, Key, Period, Query, run_query
from agentlab.data.query.attainment import Targets

_MOST_MEMBERS = 2
_MEMBER_MISSES_BELOW = 0.95
_ALL_MISS_BELOW = 0.98
_MEASURES = (ATTAINMENT, REVENUE, TARGET)


@dataclass(frozen=True)
class Score:
    revenue: float
    target: float
    period: Period | None

    @property
    def gap(self) -> float:
        return self.revenue - self.target

    @property
    def attainment(self) -> float | None:
        return self.revenue / self.target if self.target > 0 else None


@dataclass(frozen=True)
class Attainment:
    """Only the periods and members that have a target are counted."""

    overall: Score
    by: Mapping[Key, Mapping[str, Score]]
    """For each column of the targets, then for their unit of time."""
    unmatched: tuple[str, ...]


def attainment_of(dataset: Dataset, targets: Targets) -> Attainment:
    def scores(*keys: Key) -> dict[str, Score]:
        return {
            "".join(label or "" for label in row.labels): Score(
                float(row.values[REVENUE] or 0), float(row.values[TARGET] or 0), row.period
            )
            for row in run_query(dataset, Query([REVENUE, TARGET], keys), targets).rows
        }

    return Attainment(scores()[""], {key: scores(key) for key in targets.keys}, targets.unmatched)


def find_target_gaps(search: Search, attainment: Attainment | None) -> Iterator[Finding]:
    """A target is met or it is not, so noise is no excuse: only the size of the gap counts."""
    if attainment is None:
        return
    words, overall = search.words, attainment.overall
    misses = [
        (score, column, label)
        for column, scores in attainment.by.items()
        if isinstance(column, str)
        for label, score in scores.items()
        if score.revenue < _MEMBER_MISSES_BELOW * score.target
    ]
    misses = sorted(misses, key=lambda miss: miss[0].gap)[:_MOST_MEMBERS]
    for score, column, label in misses:
        member = words.member(column, label)
        yield Finding(
            kind="target_gap",
            amount=-score.gap,
            tone="bad",
            headline=words("finding.target_gap", member=member),
            detail=score_sentence(words, score, member),
            chart=gaps_chart(words, attainment, column),
            queries=[Query(_MEASURES, filters=[Filter(column, (label,))])],
            members={column: label},
        )
    is_explained = sum(score.gap for score, _, _ in misses) < 0.7 * overall.gap
    if overall.revenue < _ALL_MISS_BELOW * overall.target and not is_explained:
        yield Finding(
            kind="overall_target_gap",
            amount=-overall.gap,
            tone="bad",
            headline=words("finding.overall_target_gap"),
            detail=score_sentence(words, overall),
            chart=None,
            queries=[Query(_MEASURES)],
        )


def score_sentence(words: Wording, score: Score, member: str | None = None) -> Sentence:
    return words(
        "finding.target_member" if member else "finding.target_overall",
        member=member or "",
        attainment=words.percent(score.attainment or 0),
        target=words.money(score.target),
        gap=words.money(score.gap, signed=True),
        during=words.during(score.period) if score.period else words.plain("period.whole"),
    )


def gaps_chart(words: Wording, attainment: Attainment, column: str) -> Ranking:
    gaps = {label: score.gap for label, score in attainment.by[column].items()}
    return gains_and_losses(words, words.plain("chart.gap_by", column=words.column(column)), gaps)
