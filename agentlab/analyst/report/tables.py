"""The long tables, which end the report. Each adds up to its total."""

from collections.abc import Iterator, Sequence
from decimal import Decimal

from agentlab.analyst.findings.finding import Finding
from agentlab.analyst.findings.targets import Attainment, Score
from agentlab.analyst.report.parts import Cell, Quantity, Table
from agentlab.analyst.sums import Breakdown, Totals
from agentlab.analyst.survey import Survey
from agentlab.analyst.wording import Wording, capitalised
from agentlab.data.query import Period, TimeUnit


def breakdown_table(survey: Survey, words: Wording, breakdown: Breakdown, most: int) -> Table:
    total = survey.total
    lines = lines_of(survey, words, breakdown, most)
    # Where returns outweigh some member's sales, shares can pass 100 % and mean nothing.
    has_shares = total.revenue > 0 and all(0 <= t.revenue <= total.revenue for _, t in lines)

    def row(label: str, totals: Totals) -> dict[str, Cell]:
        cells: dict[str, Cell] = {"member": label, "revenue": Quantity(totals.revenue, "money")}
        if has_shares:
            cells["share"] = Quantity(totals.revenue / total.revenue, "percent")
        if total.profit is not None:
            cells["profit"] = None if totals.profit is None else Quantity(totals.profit, "money")
            cells["margin"] = None if totals.margin is None else Quantity(totals.margin, "percent")
        if total.units is not None:
            cells["units"] = None if totals.units is None else Quantity(totals.units, "number")
        return cells

    last = row(words.plain("label.total"), total)
    column = words.column(breakdown.name)
    return Table(
        words.plain("chart.by_column", column=column),
        [capitalised(column), *(words.plain(f"label.{name}") for name in list(last)[1:])],
        [list(row(label, totals).values()) for label, totals in lines],
        list(last.values()),
        words.plain("report.by_column", column=column),
    )


def lines_of(
    survey: Survey, words: Wording, breakdown: Breakdown, most: int
) -> list[tuple[str, Totals]]:
    """The largest members, then the others and the unlabelled rows as one line each."""
    lines = list(breakdown.members.items())[:most]
    blank = (
        [(words.plain("label.unlabelled"), breakdown.unlabelled)] if breakdown.unlabelled else []
    )
    if breakdown.count > len(lines):
        others = survey.total.without([totals for _, totals in (*lines, *blank)])
        lines.append((words.plain("label.others"), others))
    return [*lines, *blank]


def time_table(survey: Survey, words: Wording) -> Iterator[Table]:
    """One line for each period."""
    if survey.timeline is None:
        return
    unit = TimeUnit.MONTH if survey.timeline.steps_a_year is None else survey.timeline.unit
    if survey.timeline.unit is TimeUnit.DAY:
        unit = TimeUnit.DAY
    revenue = {Period.parse(label): amount for label, amount in survey.revenue_by(unit).items()}
    rows: list[list[Cell]] = [
        [capitalised(words.period(period)), Quantity(amount, "money")]
        for period, amount in revenue.items()
    ]
    if survey.undated:
        rows.append([words.plain("label.undated"), Quantity(survey.undated, "money")])
    yield Table(
        words.plain("chart.over_time", unit=words.unit(unit)),
        [capitalised(words.unit(unit)), words.plain("label.revenue")],
        rows,
        [words.plain("label.total"), Quantity(survey.total.revenue, "money")],
        words.plain("report.by_column", column=words.unit(unit)),
    )


def calendar_table(survey: Survey, words: Wording, most_years: int) -> Table | None:
    """Months down and the latest years across, where there are more than twelve."""
    if survey.timeline is None or survey.timeline.unit is not TimeUnit.MONTH:
        return None
    revenue = survey.revenue_by(TimeUnit.MONTH)
    if len(revenue) <= 12:
        return None
    years = dict(list(survey.revenue_by(TimeUnit.YEAR).items())[-most_years:])

    def cell(amount: Decimal | None) -> Cell:
        return None if amount is None else Quantity(amount, "money")

    rows = [
        [
            capitalised(words.month_name(Period.parse(f"2000-{month:02}"))),
            *(cell(revenue.get(f"{year}-{month:02}")) for year in years),
        ]
        for month in range(1, 13)
    ]
    unit = words.unit(TimeUnit.MONTH)
    total = [words.plain("label.total"), *map(cell, years.values())]
    name = words.plain("report.by_column", column=words.unit(TimeUnit.YEAR))
    return Table(words.plain("chart.years"), [capitalised(unit), *years], rows, total, name)


def target_tables(words: Wording, attainment: Attainment | None) -> Iterator[Table]:
    if attainment is None:
        return

    def row(label: str, score: Score) -> list[Cell]:
        reached = None if score.attainment is None else Quantity(score.attainment, "percent")
        amounts = Quantity(score.revenue, "money"), Quantity(score.target, "money")
        return [label, *amounts, Quantity(score.gap, "gap"), reached]

    headers = [words.plain(f"label.{name}") for name in ("actual", "target", "gap", "attainment")]
    for key, scores in attainment.by.items():
        if isinstance(key, str):
            name = words.column(key)
            rows = [row(label, score) for label, score in scores.items()]
        else:
            name = words.unit(key)
            rows = [
                row(capitalised(words.period(Period.parse(label))), score)
                for label, score in scores.items()
            ]
        total = row(words.plain("label.total"), attainment.overall)
        title = words.plain("chart.gap_by", column=name)
        yield Table(title, [capitalised(name), *headers], rows, total)


def bridge_table(survey: Survey, words: Wording) -> Table:
    rows: list[list[Cell]] = [
        [
            getattr(step.label, words.lang),
            None if step.rows is None else Quantity(step.rows, "number"),
            Quantity(step.amount, "cents"),
        ]
        for step in survey.dataset.reading.bridge
    ]
    headers = [words.plain(f"label.{name}") for name in ("step", "rows", "amount")]
    return Table(
        words.plain("report.bridge"),
        headers,
        rows[:-1],
        rows[-1] if rows else (),
        words.plain("section.reading"),
    )


def findings_table(words: Wording, findings: Sequence[Finding]) -> Table:
    headers = [words.plain(f"label.{name}") for name in ("finding", "at_stake", "detail")]
    rows: list[list[Cell]] = [
        [str(f.headline), Quantity(f.amount, "money"), str(f.detail)] for f in findings
    ]
    return Table(words.plain("report.highlights"), headers, rows)
