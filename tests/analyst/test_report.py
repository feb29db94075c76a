"""What the report says of files of every shape."""

import re
import tomllib
from datetime import date, timedelta
from pathlib import Path

import pytest

from agentlab.analyst import wording
from agentlab.analyst.timeline import Timeline
from agentlab.analyst.wording import Wording
from agentlab.data.query import Period
from tests.analyst.reports import checked_report_on, report_on


def days(first, last, step=1):
    start = date.fromisoformat(first)
    return [
        start + timedelta(n) for n in range(0, (date.fromisoformat(last) - start).days + 1, step)
    ]


def daily(first, last, step=1):
    rows = [
        f"{day},{region},{100 + (7 * n + 13 * len(region)) % 31}"
        for n, day in enumerate(days(first, last, step))
        for region in ("North", "East")
    ]
    return "\n".join(["date,region,revenue", *rows])


SHAPES = {
    "one row": "region,revenue\nNorth,5",
    "no labels": "date,revenue\n2025-01-05,5\n2025-03-20,9",
    "returns outweigh sales": "date,region,revenue\n2025-01-05,North,5\n2025-02-20,East,-90",
    "years": "year,region,revenue\n2023,North,5\n2024,North,9\n2024,East,2\n2025,East,4",
    "three weeks": daily("2025-03-01", "2025-03-21"),
    "ten weeks": daily("2025-01-10", "2025-03-20"),
    "fourteen months and a half": daily("2024-01-01", "2025-03-15", 2),
    "thirteen months": daily("2024-05-01", "2025-05-31", 2),
    "customers known by number": "date,account number,revenue\n"
    + "\n".join(f"2025-0{1 + n % 6}-10,{218_800 + n % 7},{90 + n * 7 % 23}.5" for n in range(42)),
    "a mistyped year": daily("2025-01-01", "2025-09-30", 3) + "\n1925-04-01,East,100\n,East,7",
}


@pytest.mark.parametrize(("number", "shape"), list(enumerate(SHAPES)))
def test_any_file_gets_a_whole_report_that_verify_does_not_dispute(number, shape):
    Path("sales.csv").write_text(SHAPES[shape])
    report = checked_report_on("sales.csv", lang=("fr", "en")[number % 2])
    assert len(report.recommendations) == 3
    assert not report.findings
    for table in report.sheets[1:]:
        parts = sum(row[1].value for row in table.rows if row[1])
        assert parts == table.total[1].value


@pytest.mark.parametrize(
    ("first", "last", "period", "base"),
    [
        ("2023-01-01", "2024-12-31", "2024", "2023"),
        ("2023-01-01", "2024-09-12", "January–August 2024", "January–August 2023"),
        ("2022-01-01", "2024-03-31", "April 2023–March 2024", "April 2022–March 2023"),
        ("2023-09-20", "2024-12-31", "Q4 2024", "Q4 2023"),
        ("2024-01-01", "2024-11-30", "Q3 2024", "Q2 2024"),
    ],
)
def test_whole_months_face_the_year_before_if_any(first, last, period, base):
    headline = Timeline.of(dict.fromkeys(days(first, last), 5), "day").headline()
    assert [Wording("en").period(each) for each in (headline.period, headline.base)] == [
        period,
        base,
    ]


def test_a_month_missing_from_the_export_is_not_compared():
    rows = {day: 5 for day in days("2023-01-01", "2024-12-31") if str(day)[:7] != "2023-06"}
    timeline = Timeline.of(rows, "day")
    assert timeline.holes == {Period.parse("2023-06")}
    assert timeline.headline().period == Period.between("2024-07", "2024-12")


def test_products_and_customers_come_first_and_a_constant_flag_never():
    rows = [
        f"2025-01-{1 + n % 28:02},{n > 0},{'NS'[n % 2]},Item {n % 5},Client {n % 7},{n * 7 % 23}.5"
        for n in range(60)
    ]
    header = "date,requires shipping,region,product,customer,revenue"
    Path("sales.csv").write_text("\n".join([header, *rows]))
    headlines = [str(point.headline) for point in report_on("sales.csv").breakdowns]
    assert headlines == ["Trend by product", "By product", "By customer", "By region"]


@pytest.mark.parametrize(
    ("amount", "french", "english"),
    [
        (2_297_200.86, "2,30 M€", "€2.30M"),
        (999_999.7, "1,00 M€", "€1.00M"),
        (-17_725.48, "-17 725 €", "-€17,725"),
        (28.686, "28,69 €", "€28.69"),
        (4.43e9, "4,43 Md€", "€4.43bn"),
    ],
)
def test_money_is_rounded_for_reading(amount, french, english):
    written = [" ".join(Wording(lang, "EUR").money(amount).text.split()) for lang in ("fr", "en")]
    assert written == [french, english]


def test_both_languages_have_the_same_phrases_and_values():
    def placeholders(lang):
        file = Path(wording.__file__).with_name("phrases") / f"{lang}.toml"
        return {
            (group, key): set(re.findall(r"{(\w+)}", text.lower()))
            for group, phrases in tomllib.loads(file.read_text("utf-8")).items()
            for key, text in phrases.items()
        }

    assert placeholders("fr") == placeholders("en")
