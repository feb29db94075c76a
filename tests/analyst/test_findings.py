"""What the report raises, and what it leaves alone."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.analyst.reports import checked_report_on, report_on
from tests.analyst.stories import STORIES, planted, random_sales

SMALL_FIRM = 1
MONTHS = pd.period_range("2023-01", "2024-12", freq="M").astype(str)
PRODUCTS = {"Lamp": 40, "Desk": 300, "Chair": 120, "Shelf": 80}


def steady():
    """A line for each month, region and product, with 10 units give or take one."""
    rows = pd.MultiIndex.from_product(
        [MONTHS, ["North", "South", "East"], PRODUCTS], names=["Month", "Region", "Product"]
    ).to_frame(index=False)
    rows["Quantity"] = np.random.default_rng(0).integers(9, 12, len(rows))
    rows["Price"] = rows.Product.map(PRODUCTS)
    return rows


def report_of(rows, lang="en"):
    rows.assign(Revenue=rows.Quantity * rows.Price).to_csv("sales.csv", index=False)
    return report_on("sales.csv", lang=lang)


@pytest.mark.parametrize(("number", "kind"), list(enumerate(STORIES)))
def test_a_planted_story_is_told_and_advised_on_and_verify_agrees(number, kind):
    story = planted(kind, SMALL_FIRM)
    report = checked_report_on(*story.write(Path()), lang=("fr", "en")[number % 2])
    assert any(map(story.is_told_by, report.findings[:3]))
    amounts = [finding.amount for finding in report.findings]
    assert amounts == sorted(amounts, reverse=True)
    advice = [str(point.headline) for point in report.recommendations]
    assert len(set(advice)) == 3
    assert all(label in " ".join(advice) for label in story.members.values())


@pytest.mark.parametrize("seed", [0, 1, 6])
def test_random_sales_have_no_finding_and_say_so(seed):
    report = report_on(*random_sales(seed).write(Path()))
    assert not report.findings
    assert str(report.highlights[0].headline) == "Nothing stands out."
    assert len(report.recommendations) == 3


def test_a_collapse_is_told_once_with_its_start_and_its_amount():
    rows = steady()
    fallen = (rows.Product == "Desk") & (rows.Month >= "2024-08")
    rows.loc[fallen, "Quantity"] = 2
    year_before = rows[(rows.Product == "Desk") & rows.Month.between("2023-08", "2023-12")]
    [finding] = report_of(rows).findings
    assert (finding.kind, finding.members) == ("collapse", {"Product": "Desk"})
    assert str(finding.headline) == "Desk has slumped since August 2024."
    assert finding.amount == 300 * (year_before.Quantity.sum() - 2 * fallen.sum())


def test_a_season_that_returns_is_no_finding():
    rows = steady()
    rows.loc[rows.Month.str.endswith(("11", "12")), "Quantity"] *= 2
    rows.loc[rows.Month.str.endswith(("11", "12")) & (rows.Product == "Lamp"), "Quantity"] *= 3
    report = report_of(rows)
    assert not report.findings
    assert "November and December" in str(report.recommendations[0].sentences[0])


@pytest.mark.parametrize(("more_units", "kinds"), [(0, ["price_cut"]), (4, [])])
def test_a_price_cut_is_raised_only_if_volume_did_not_repay_it(more_units, kinds):
    rows = steady()
    cut = (rows.Product == "Desk") & (rows.Month >= "2024-07")
    rows["Quantity"] = 10
    rows.loc[cut, "Price"] = 240
    rows.loc[cut, "Quantity"] += more_units
    findings = report_of(rows).findings
    assert [finding.kind for finding in findings] == kinds
    for finding in findings:
        assert finding.amount == pytest.approx(60 * rows[cut].Quantity.sum())


def test_a_column_that_people_began_to_fill_is_no_takeoff():
    rows = steady()
    rows.loc[rows.Month < "2023-10", "Region"] = None
    assert not report_of(rows).findings


def test_profit_turns_at_the_first_discount_that_loses_money():
    rows = steady()
    rows["Discount"] = np.random.default_rng(1).choice([0, 0.1, 0.25, 0.5], len(rows))
    full_price = rows.Quantity * rows.pop("Price")
    rows["Sales"] = full_price * (1 - rows.Discount)
    rows["Profit"] = (rows.Sales - 0.8 * full_price).round(2)
    rows.to_csv("sales.csv", index=False)
    report = report_on("sales.csv")
    [finding] = [each for each in report.findings if each.kind == "discount_loss"]
    assert finding.amount == pytest.approx(-rows.Profit[rows.Discount >= 0.25].sum())
    assert "Keep discounts below 25%." in [str(each.headline) for each in report.recommendations]


def test_what_grows_at_a_loss_is_never_to_be_pushed():
    rows = steady()
    rows.loc[(rows.Product == "Desk") & (rows.Month >= "2024-07"), "Quantity"] *= 3
    rows["Profit"] = rows.Quantity * rows.Price * np.where(rows.Product == "Desk", -0.05, 0.4)
    report = report_of(rows)
    assert [finding.kind for finding in report.findings] == ["takeoff", "loss"]
    advice = [str(point.headline) for point in report.recommendations]
    assert advice[0] == "Stop the losses on Desk."
    assert not any("Desk" in headline for headline in advice[1:])
