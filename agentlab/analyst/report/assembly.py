"""From a dataset to its report."""

from collections.abc import Iterator, Sequence

from agentlab.analyst.breakdowns import informative, nouns_of, shown, surveyed
from agentlab.analyst.chart_builders import over_time, ranking
from agentlab.analyst.charts import Bar, Ranking, Tick
from agentlab.analyst.findings.customers import cohorts_of
from agentlab.analyst.findings.finding import Finding, Search
from agentlab.analyst.findings.ranking import ranked_findings
from agentlab.analyst.findings.targets import attainment_of
from agentlab.analyst.report import reading, tables
from agentlab.analyst.report.advice import recommendations
from agentlab.analyst.report.key_figures import KeyFigures
from agentlab.analyst.report.parts import Picture, Point, Report
from agentlab.analyst.report.sources_of_sales import breakdown_points
from agentlab.analyst.report.totals import totals_document
from agentlab.analyst.report.trends import trend_points
from agentlab.analyst.survey import Survey
from agentlab.analyst.wording import Wording
from agentlab.data.dataset import Dataset
from agentlab.data.options import ReadOptions
from agentlab.data.parsing import vocabulary as v
from agentlab.data.query.attainment import Targets
from agentlab.language import Language

_MEMBERS_ON_THE_PAGE = 10
_MEMBERS_IN_THE_WORKBOOK = 1_000
_YEARS_ON_THE_PAGE = 5
_VISIBLE_CHANGE = 0.1


def build_report(
    dataset: Dataset, lang: Language, options: ReadOptions, targets: Targets | None = None
) -> Report:
    survey = Survey(dataset)
    columns = surveyed(survey, options.by)
    asked = columns[: len({dataset.column(name) for name in options.by})]
    searched = informative(survey, columns)
    displayed = shown(searched, asked)
    headers = [each.name for each in (*searched, *asked)]
    words = Wording(lang, dataset.currency, _measure_name(dataset), nouns_of(dataset, headers))
    search = Search(survey, words, searched)

    key_figures = KeyFigures.of(survey, words)
    comparison = survey.timeline.headline() if survey.timeline else None
    cohorts = cohorts_of(survey, [comparison.period]) if comparison else None
    attainment = attainment_of(dataset, targets) if targets else None
    findings = ranked_findings(search, cohorts, attainment)

    time_tables = list(tables.time_table(survey, words))
    calendar = tables.calendar_table(survey, words, _YEARS_ON_THE_PAGE)
    target_tables = list(tables.target_tables(words, attainment))
    key_table = key_figures.table()
    return Report(
        words=words,
        scope=reading.scope(survey, words),
        warnings=list(reading.warnings(survey, words, attainment)),
        total=words("report.total", amount=words.money(survey.total.revenue)),
        tiles=key_figures.tiles(attainment),
        changes_note=key_figures.note(),
        key_table=key_table,
        opening_picture=_opening_picture(search),
        findings=findings,
        highlights=list(_highlights(search, findings)),
        trends=list(trend_points(search, cohorts, attainment, findings)),
        breakdowns=list(breakdown_points(search, displayed)),
        recommendations=recommendations(search, findings, has_targets=targets is not None),
        tables=[
            *(tables.breakdown_table(survey, words, b, _MEMBERS_ON_THE_PAGE) for b in displayed),
            *([calendar] if calendar else time_tables),
            *target_tables,
        ],
        sheets=[
            key_table,
            *([tables.findings_table(words, findings)] if findings else []),
            *time_tables,
            *([calendar] if calendar else []),
            *(
                tables.breakdown_table(survey, words, each, _MEMBERS_IN_THE_WORKBOOK)
                for each in columns
                if each.name in headers
            ),
            *target_tables,
        ],
        bridge=tables.bridge_table(survey, words),
        notes=list(reading.notes(survey, words, attainment)),
        totals=totals_document(survey, words, columns),
    )


def _measure_name(dataset: Dataset) -> str | None:
    """The header of what was added up, when it is plainly not revenue and must go by its name."""
    header = dataset.reading.measure or ""
    if not any(column.name == header for column in dataset.columns):
        return None
    others = (v.QUANTITY, v.UNITS, v.PROFIT, v.MARGIN, v.COST, v.EXPENSE, v.DISCOUNT, v.PLANNED)
    is_other = any(header in terms for terms in others) and header not in v.REVENUE
    return header if is_other and dataset.recipe.name in ("guessed", "given") else None


def _opening_picture(search: Search) -> Picture:
    """Even a file with no dates has one."""
    survey, words = search.survey, search.words
    if survey.timeline and len(survey.timeline.steps) > 1:
        title = words.plain("chart.over_time", unit=words.unit(survey.timeline.unit))
        chart = over_time(words, survey.timeline, title, survey.series.revenue)
        return Picture("graphique_evolution.png", chart)
    if search.breakdowns:
        return Picture("graphique_total.png", ranking(words, search.breakdowns[0]))
    bar = Bar(Tick(words.plain("label.total")), words.money(survey.total.revenue))
    return Picture("graphique_total.png", Ranking(words.plain("label.revenue"), [bar]))


def _highlights(search: Search, findings: Sequence[Finding]) -> Iterator[Point]:
    words = search.words
    charts = [finding.chart for finding in findings]
    for finding in findings:
        file = f"graphique_constat_{charts.index(finding.chart) + 1}.png"
        picture = Picture(file, finding.chart) if finding.chart else None
        at_stake = words.money(finding.amount)
        yield Point(finding.headline, [finding.detail], picture, finding.tone, at_stake)
    if not findings:
        yield Point(words("finding.nothing"), [words(_why_nothing(search.survey))])


def _why_nothing(survey: Survey) -> str:
    timeline = survey.timeline
    if timeline is None or len(timeline.whole_steps) <= 3 or timeline.headline() is None:
        return "finding.too_short_detail"
    if survey.calendar and (headline := survey.calendar.headline()):
        now, was = survey.revenue_in(headline.period), survey.revenue_in(headline.base)
        if abs(now - was) > _VISIBLE_CHANGE * abs(was):
            return "finding.too_noisy_detail"
    return "finding.nothing_detail"
