from pathlib import Path

import pytest

from agentlab import api
from agentlab.errors import UserError
from tests.questions.shop import save

SALES = """Date,Region,Product,Amount
2025-01-02,North,Desk,90
2025-01-20,South,Desk,30
2025-01-21,East,Lamp,500
2025-02-10,North,Lamp,120
2025-02-28,South,Desk,50
"""
LONG = """Month,Region,Target
2025-01,north,100
2025-01,South,50
2025-02,north,100
2025-02,South,50
2025-03,north,100
"""


def attainment(targets, **asked):
    save("sales.csv", SALES)
    answer = api.query("sales.csv", ["attainment", "target", "revenue"], targets=targets, **asked)
    return {"/".join(row["by"].values()): tuple(row["values"].values()) for row in answer.rows}


@pytest.mark.parametrize(
    "content",
    [
        LONG,
        LONG.replace("Region", "Zone").replace("Target", "Objectif").replace(",", ";"),
        "Region,Jan 2025,Feb 2025,Mar 2025\nNorth,100,100,100\nSouth,50,50,\n",
        "Year,Region,M01,M02,M03\n2025,North,100,100,100\n2025,South,50,50,-\n",
        LONG.replace("-01,", "-01-31,").replace("-02,", "-02-28,").replace("-03,", "-03-31,"),
    ],
    ids=["long", "other headers", "wide", "wide with a year", "month ends"],
)
def test_only_the_members_and_months_that_have_both_a_target_and_data_count(content):
    Path("targets.csv").write_text(content, encoding="utf-16")
    assert attainment("targets.csv", by="Region") == {
        "North": (105, 200, 210),
        "South": (80, 100, 80),
    }
    assert attainment("targets.csv", by="month")["2025-01"] == (80, 150, 120)


def test_a_year_that_the_data_only_begins_counts_pro_rata():
    save("targets.csv", "Year,Region,Target\n2025,North,3650\n2026,North,9000\n")
    assert attainment("targets.csv")[""][1:] == (590, 210)
    assert "pro rata" in api.query("sales.csv", "attainment", targets="targets.csv").warnings[-1]


@pytest.mark.parametrize(
    ("content", "asked", "said"),
    [
        (LONG.replace("South", "Suoth"), {}, "Did you mean 'South'"),
        (LONG.replace("02,South,50", "02,South,#DIV/0!"), {}, "no number: 2025-02-01, South"),
        (LONG, {"by": "Product"}, "by: Region, month"),
        ("Month,Rep,Target\n2025-01,Ann,5\n2025-01,Bob,6\n2025-02,Ann,5\n", {}, "Rep"),
        (LONG.replace("2025", "2019"), {}, "No target covers"),
    ],
)
def test_targets_that_do_not_fit_are_refused(content, asked, said):
    with pytest.raises(UserError) as refusal:
        attainment(save("targets.csv", content), **asked)
    assert said in f"{refusal.value} {refusal.value.hint}"
