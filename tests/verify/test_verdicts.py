"""Verdicts on shop.csv, against figures that pandas computes."""

from decimal import Decimal
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentlab.data.opening import open_dataset
from agentlab.verify import check_report, check_text

SALES = pd.read_csv(Path(__file__).parent / "data" / "shop.csv", parse_dates=["date"])
LEEDS = SALES[SALES.town == "Leeds"]
IN_2024, IN_2025 = (SALES[SALES.date.dt.year == year] for year in (2024, 2025))
MONTHS = SALES.groupby(SALES.date.dt.to_period("M")).revenue.sum()

WORDINGS = [
    ("Leeds brought in ${:,.2f}.", LEEDS.revenue.sum()),
    ("- **Leeds**: {:,.0f} units sold", LEEDS.units.sum()),
    ("The dataset has {:,.0f} rows.", len(SALES)),
    ("Unique customers: {:.0f}", SALES.customer_id.nunique()),
    ("Leeds has a profit margin of {:.2f}%.", 100 * LEEDS.profit.sum() / LEEDS.revenue.sum()),
    ("Leeds accounts for {:.1f}% of profit.", 100 * LEEDS.profit.sum() / SALES.profit.sum()),
    ("| Town | AvgFuelPrice |\n|-|-|\n| Leeds | {:.3f} |", LEEDS.fuel_price.mean()),
    ("The median temperature in Leeds was {:.1f}.", LEEDS.temperature.median()),
    ("Highest sale: ${:.2f}", SALES.revenue.max()),
    ("The lowest monthly revenue was ${:.2f}.", MONTHS.min()),
    ("Average revenue per customer: ${:.2f}", SALES.revenue.sum() / SALES.customer_id.nunique()),
    ("Revenue on Mondays totalled ${:,.2f}.", SALES[SALES.date.dt.day_of_week == 0].revenue.sum()),
    ("Profit: {:+.1f}% in 2025 vs 2024", 100 * (IN_2025.profit.sum() / IN_2024.profit.sum() - 1)),
    ("## Leeds\n\n### Profit\n\n- 2024: ${:,.2f}", IN_2024[IN_2024.town == "Leeds"].profit.sum()),
]


def verdicts(text, dataset):
    return [claim.verdict for claim in check_text(text, dataset)]


@pytest.mark.parametrize(("wording", "truth"), WORDINGS)
def test_a_true_figure_is_verified_and_a_false_one_corrected(shop, wording, truth):
    assert verdicts(wording.format(truth), shop) == ["verified"]
    (claim,) = check_text(wording.format(truth * 1.37), shop)
    assert claim.verdict == "wrong"
    assert float(claim.expected) == pytest.approx(truth)


@settings(max_examples=40)
@given(example=st.sampled_from(WORDINGS), percent=st.integers(110, 900))
def test_no_false_figure_is_verified_and_every_correction_is(shop, example, percent):
    wording, truth = example
    text = wording.format(truth * percent / 100)
    (claim,) = check_text(text, shop)
    assert claim.verdict != "verified"
    if claim.correction:
        corrected = text[: claim.start] + claim.correction + text[claim.end :]
        assert verdicts(corrected, shop) == ["verified"]


PIECES = (
    *("Leeds", "Kettle", "revenue", "profit", "average", "per", "month", "2024", "May", "Q5"),
    *("31 February", "$5", "12%", "0", "vs", "from", "to", "and", "of", "rose", "highest"),
    *("(", ")", ":", ",", "|", "\n|-|-|\n", "\n\n", "# ", "- ", "half of", "rating", "H1"),
)


@settings(max_examples=150)
@given(st.lists(st.sampled_from(PIECES), max_size=14))
def test_any_text_gives_claims_that_stand_where_they_say(shop, pieces):
    text = " ".join(pieces)
    for claim in check_text(text, shop):
        assert text[claim.start : claim.end].split() == claim.text.split()


@pytest.mark.parametrize(
    "wording",
    ["Leeds spent ${:,.2f}.", "Repeat buyers in Leeds made ${:,.2f}.", "Leeds: {:,.2f}"],
)
def test_a_figure_whose_measure_is_not_named_is_unchecked_with_the_reason(shop, wording):
    (claim,) = check_text(wording.format(LEEDS.revenue.sum()), shop)
    assert claim.verdict == "unchecked"
    assert claim.reason


@pytest.mark.parametrize(
    ("text", "slip"),
    [
        (f"Leeds revenue: ${LEEDS.profit.sum():.2f}", "this is profit, not revenue"),
        (f"York revenue: ${LEEDS.revenue.sum():.2f}", "this is the figure for Leeds, not York"),
        (f"2025 revenue: ${IN_2024.revenue.sum():.2f}", "this is the figure for 2024, not 2025"),
    ],
)
def test_a_wrong_figure_says_what_its_author_probably_did(shop, text, slip):
    (claim,) = check_text(text, shop)
    assert (claim.verdict, claim.reason) == ("wrong", slip)


def test_a_report_that_counts_cancelled_orders_is_told_so_once():
    Path("orders.csv").write_text(
        "date,region,status,revenue\n2025-01-05,North,paid,1011\n2025-01-06,North,cancelled,204\n"
        "2025-01-07,South,paid,3071\n2025-01-18,South,cancelled,409\n"
    )
    report = "Total revenue was $4,695. North revenue was $1,215. South revenue was $3,840."
    with open_dataset(["orders.csv"]) as dataset:
        check = check_report(report, dataset)
    assert [claim.verdict for claim in check.claims] == ["unchecked", "unchecked", "wrong"]
    assert "cancelled" in check.other_reading


def test_a_doubtful_title_spares_a_figure_unless_its_neighbour_confirms_the_reading(shop):
    title = "# Report\n\n## Discounted sales\n\n"
    table = title + "| Town | Revenue |\n|-|-|\n| Leeds | {:.2f} |\n| York | 12.34 |"
    assert verdicts(table.format(1234.56), shop) == ["unchecked", "unchecked"]
    assert verdicts(table.format(LEEDS.revenue.sum()), shop) == ["verified", "wrong"]


def test_a_claim_says_where_it_stands_and_what_it_was_tied_to(audio):
    report = "# Bilan\n\nEn 2025,\nle Sud pèse **150,1 k€**."
    (claim,) = check_text(report, audio)
    assert (claim.line, report[claim.start : claim.end]) == (4, "150,1 k€")
    assert (claim.expected, claim.correction) == (Decimal("152372.37"), "152,4 k€")
    assert (claim.question.members, claim.question.period) == ({"region": ("Sud",)}, ("2025",))


@pytest.mark.parametrize(
    ("text", "correction"),
    [
        ("The Est revenue: +7.7% YoY", "-7.7%"),
        ("Est revenue fell 9.9% in 2025.", "7.7%"),
        ("Est revenue grew 7.7% in 2025.", None),
        ("Est made more than half of 2025 revenue.", None),
        ("2025 revenue was €469.4M.", "€0.47M"),
    ],
)
def test_a_correction_is_offered_only_where_the_figure_alone_is_at_fault(audio, text, correction):
    (claim,) = check_text(text, audio)
    assert (claim.verdict, claim.correction) == ("wrong", correction)


def test_a_dump_of_figures_is_left_unchecked(audio):
    assert set(verdicts("Nord 5 €, " * 3000, audio)) == {"unchecked"}


@pytest.mark.parametrize(
    "text",
    [
        "Leeds accounts for ~50–60% of total revenue.",
        "2 of 3 products generate most of the revenue.",
        "IT professionals top the list with $1,480 in revenue.",
        "14 orders (29%) are loss-making.",
        "Duplicates were removed.\n\nTotal revenue: $15,120.55",
        f"Revenue by town:\n\nLeeds {LEEDS.revenue.sum():.2f}\nYork 6975.52",
    ],
)
def test_wordings_of_published_reports_are_not_accused(shop, text):
    assert "wrong" not in verdicts(text, shop)


def test_the_share_of_the_leaders_is_verified(shop):
    share = 100 * SALES.groupby("product").revenue.sum().nlargest(2).sum() / SALES.revenue.sum()
    assert verdicts(f"The top 2 products make up {share:.2f}% of revenue.", shop) == ["verified"]


def test_a_rank_needs_its_measure(shop):
    by_customer = SALES.groupby("customer_id").revenue.sum()
    best, worst = by_customer.idxmax(), by_customer.idxmin()
    assert verdicts(f"{worst} is the top customer.", shop) == []
    assert verdicts(f"{worst} is the top customer by revenue.", shop) == ["wrong"]
    assert verdicts(f"{best} is the top customer by revenue.", shop) == ["verified"]
