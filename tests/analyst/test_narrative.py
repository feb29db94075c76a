"""The report as code writes it: sound conclusions, and no wrong figure on any table."""

import re
from datetime import date, timedelta
from decimal import Decimal
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentlab.analyst.claims import check_report
from agentlab.analyst.report.column_names import column_names
from agentlab.analyst.report.document import Draft
from agentlab.analyst.report.facts import Facts, facts_of
from agentlab.analyst.report.periods import Period
from agentlab.analyst.writeup import write_up
from agentlab.render.charts import draw_chart
from agentlab.render.pages import markdown_html
from tests.analyst.made_up import months, report_on, sales_of

PLAIN_LABELS = ["Nord", "Sud", "Est", "NA", "Île-de-France", "PDV_12", "Kulas Inc", "B2B", "A"]
HOSTILE_LABELS = [
    *("<script>alert(1)</script>", "a | b", "**x**", "[x](http://example.invalid)", "`x`", "\\"),
    *("$x^2$", "[bold red]x", "\x1b[31mx", "line\n# break", "{amount}", "&lt;", "~~x~~", "- x"),
    *("Total", "Autres", "2024", "12", "50 %", "Mars", "T1", "Top 10", "St. Denis. Nord", "1er"),
    *("hausse de 5 %", "best", "Nord et Sud", "Prix", "Retours", "100 €", "東京", "x" * 300),
]


def days(first, last, every=1):
    start, end = date.fromisoformat(first), date.fromisoformat(last)
    return [str(start + timedelta(days=n)) for n in range(0, (end - start).days + 1, every)]


def test_a_partial_year_is_compared_with_the_same_months():
    rows = [(m, 100) for m in months(2024)] + [(m, 120) for m in months(2025, last=3)]
    report = report_on(sales_of(rows, ()))
    assert "from 300 in January–March 2024 to 360 in January–March 2025" in report
    assert "+20.0%" in report
    assert "70" not in report
    assert "growth cannot be told from seasonality" in report


@pytest.mark.parametrize(
    ("column", "periods", "conclusion"),
    [
        ("year", ["2023", "2024", "2025"], "from 200 in 2024 to 300 in 2025"),
        ("quarter", ["Q1 2024", "Q4 2024", "Q1 2025"], "from 100 in Q1 2024 to 300 in Q1 2025"),
        ("store", ["2023", "2024", "2025"], "no trend"),
    ],
)
def test_years_and_quarters_given_as_labels_are_compared_like_for_like(column, periods, conclusion):
    rows = [(None, period, 100 * n) for n, period in enumerate(periods, start=1)]
    report = report_on(sales_of(rows, (column,)))
    assert conclusion in report
    assert ("leads" in report) == (column == "store")


def test_one_year_gives_no_growth_figure():
    report = report_on(sales_of([(m, "Nord", 100 * n) for n, m in enumerate(months(2025), 1)]))
    assert not re.search(r"[+-]\d", report)
    assert "growth cannot be told from seasonality" in report


@pytest.mark.parametrize(
    ("amount", "conclusion"),
    [
        (lambda n: 100 + 20 * n, "no clear seasonality"),
        (lambda n: round(100 * 1.08**n), "no clear seasonality"),
        (lambda n: 300 if n in (2, 19) else 100, "no clear seasonality"),
        (lambda n: 100 + n + {5: 50, 11: 40 + n}.get(n % 12, 0), "every year: June and December"),
    ],
    ids=["steady growth", "fast growth", "two flukes", "two peaks that trade places"],
)
def test_a_season_is_told_from_growth_and_from_chance(amount, conclusion):
    rows = [(month, amount(n)) for n, month in enumerate(months(2024) + months(2025))]
    assert conclusion in report_on(sales_of(rows, ()))


def test_a_code_and_its_label_give_one_table():
    rows = [(None, f"Item {n}", f"SKU-{n}", 10 * n) for n in (1, 2, 3)]
    assert [b.column for b in facts_of(sales_of(rows, ("item", "sku"))).breakdowns] == ["item"]


def test_an_unfinished_month_is_neither_compared_nor_called_the_weakest():
    rows = [(day, 10) for day in days("2024-01-01", "2025-04-09")]
    facts = facts_of(sales_of(rows, ()))
    assert facts.partial_months == {"2025-04"}
    assert facts.comparisons[0].period == Period(2025, 1, 3)
    assert "In February 2025, revenue was 280" in report_on(sales_of(rows, ()))


@pytest.mark.parametrize(
    "dates",
    [
        days("2024-01-06", "2024-12-28", every=7),
        [f"{month}-01" for month in months(2024)],
        [f"{month}-28" for month in months(2024)],
        days("2024-01-02", "2024-12-30"),
    ],
    ids=["weekly", "on the 1st", "on the 28th", "closed on holidays"],
)
def test_a_usual_pause_does_not_make_a_month_partial(dates):
    assert not facts_of(sales_of([(day, 10) for day in dates], ())).partial_months


def test_a_month_missing_from_one_year_is_not_counted_as_growth():
    present = [m for m in months(2024) + months(2025) if m != "2024-03"]
    sales = sales_of([(month, 100) for month in present], ())
    assert facts_of(sales).comparisons[0].period == Period(2025, 4, 12)
    assert "No rows in March 2024" in report_on(sales)


def test_a_change_of_mix_is_not_taken_for_a_change_of_price():
    rows = [
        ("2024-01", "Nord", "Cheap", 100, 100),
        ("2024-01", "Nord", "Dear", 100, 10),
        ("2025-01", "Nord", "Cheap", 50, 50),
        ("2025-01", "Nord", "Dear", 330, 30),
    ]
    split = facts_of(sales_of(rows, ("region", "product"))).price_and_volume
    assert (split.column, split.pure_price) == ("product", 30)
    assert split.volume + split.price == pytest.approx(180)


def test_advice_follows_losses_and_never_smallness():
    sizes = {"Big": (1000, 800), "Mid": (500, 700), "Tiny": (10, 10)}
    rows = [
        (month, region, amounts[year - 2024])
        for year in (2024, 2025)
        for month in months(year)
        for region, amounts in sizes.items()
    ]
    advice = report_on(sales_of(rows)).split("## 4.")[1].split("---")[0]
    assert "Big lost 2,400 (-20.0%)" in advice.splitlines()[2]
    assert "Tiny" not in advice


def test_a_dominant_order_is_named():
    rows = [("2025-01", "Nord", 10)] * 30 + [("2025-02", "Sud", 5000)]
    assert "A single order dominates" in report_on(sales_of(rows))
    assert "dominates" not in report_on(sales_of(rows[:-1]))


def test_every_breakdown_adds_up_to_the_total():
    rows = [(None, f"Shop {n}", 100 + n) for n in range(40)] + [(None, None, 77)]
    table = re.findall(r"^\| (.+?) \| ([\d,]+) \|", report_on(sales_of(rows)), re.MULTILINE)
    *lines, total = [int(amount.replace(",", "")) for _, amount in table]
    assert [label for label, _ in table[-3:-1]] == ["(others)", "(unlabelled)"]
    assert sum(lines) == total == 4857


@pytest.mark.parametrize(
    ("dates", "charts", "caveat"),
    [
        ([None], ["repartition_1"], "no dates"),
        (["2025-03-04"], ["repartition_1"], "a single day"),
        (days("2025-03-04", "2025-03-20"), ["evolution", "repartition_1"], "Incomplete month"),
    ],
)
def test_charts_and_caveats_suit_the_dates(dates, charts, caveat):
    sales = sales_of([(day, region, 10) for day in dates for region in ("Nord", "Sud")])
    files = [chart.file for chart in Draft.of(sales, "en").charts]
    assert files == [f"graphique_{name}.png" for name in charts]
    assert caveat in report_on(sales)


def test_a_miscount_by_code_is_reported_and_not_put_down_to_a_label(monkeypatch):
    sales = sales_of([(None, "Total", 70), (None, "Nord", 33)])
    assert write_up(Draft.of(sales, "en"), None)[1].wrong == 0
    monkeypatch.setattr(Facts, "share", lambda facts, amount: amount / 200)
    report, checks = write_up(Draft.of(sales, "en"), None)
    assert checks.wrong > 0
    assert "~~" not in report


def random_sales(random, labels):
    columns = random.sample(["region", "Product line", "client_id"], random.randint(0, 3))
    members = [[*random.sample(labels, random.choice([1, 2, 4, 9])), None] for _ in columns]
    start = date(2022, 1, 1) + timedelta(days=random.randrange(700))
    span, width = random.choice([1, 20, 200, 500, 1200]), random.choice([0, 7, 10])
    low, high = random.choice([(1, 3), (100, 90_000), (-50_000, 60_000), (-900, 0), (1, 10**12)])
    cents, has_units = random.choice([1, 100]), random.random() < 0.5
    rows = [
        (
            str(start + timedelta(days=random.randrange(span)))[:width] or None,
            *map(random.choice, members),
            Decimal(random.randint(low, high)) / cents,
            *[random.randint(-2, 40)] * has_units,
        )
        for _ in range(random.choice([1, 3, 30, 400]))
    ]
    return sales_of(rows, columns, currency=random.choice([None, "EUR", "USD", "CHF"]))


@pytest.mark.parametrize("labels", [PLAIN_LABELS, HOSTILE_LABELS], ids=["plain", "hostile"])
@given(seed=st.integers(0, 2**32), lang=st.sampled_from(["fr", "en"]))
def test_any_table_gets_a_whole_report_with_no_wrong_figure(labels, seed, lang):
    sales = random_sales(Random(seed), labels)
    draft = Draft.of(sales, lang)
    report, checks = write_up(draft, None)
    assert checks.wrong == 0
    if labels is PLAIN_LABELS:
        assert [claim for claim in check_report(report, sales) if claim.verdict == "wrong"] == []
    assert checks.verified > 0
    assert len(re.findall(r"^## ", report, re.MULTILINE)) == 4
    assert len(re.findall(r"^\d\. \*\*.*\d", report, re.MULTILINE)) == 3
    tags = set(re.findall(r"<(\w+)", markdown_html(report)))
    assert not tags & {"script", "a", "s", "em", "img"}
    assert draw_chart(draft.charts[0]).startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("headers", "lang", "names"),
    [
        (["point_de_vente_id", "categorie"], "fr", ["point de vente", "catégorie"]),
        (["point_de_vente_id", "categorie"], "en", ["store", "category"]),
        (["COUNTRY", "Ship Mode", "SKU"], "fr", ["pays", "ship mode", "SKU"]),
        (["Product ID", "Product Name"], "en", ["product ID", "product name"]),
    ],
)
def test_headers_read_as_prose_and_stay_distinct(headers, lang, names):
    assert list(column_names(headers, lang).values()) == names


def test_a_dominant_order_is_not_taken_for_a_trend_to_act_on():
    rows = [(month, "Nord", 10) for month in months(2024) + months(2025)]
    advice = report_on(sales_of([*rows, ("2024-03", "Sud", 5000)])).partition("## 4.")[2]
    assert "exceptional order" in advice
    assert "decline" not in advice
    assert "March" not in advice


@pytest.mark.parametrize(
    "periods", [["2023", "2024"], ["Q4 2024", "Q1 2025"], ["W9", "W10"], ["March", "April"]]
)
def test_periods_given_as_labels_are_listed_in_their_order(periods):
    rows = [(None, period, 100 * n) for n, period in enumerate(periods, start=1)]
    assert list(facts_of(sales_of(rows, ("period",))).breakdowns[0].top) == periods
