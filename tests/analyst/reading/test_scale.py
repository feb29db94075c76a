"""Files past the sample, where a guess may be wrong and detail must be dropped."""

import pytest

from agentlab.analyst.reading.grouping import aggregate
from agentlab.analyst.reading.sources import text
from agentlab.analyst.sales import DAY, MONTH
from tests.analyst.reading.helpers import by, months, notes, read, refusal, total

ROWS = 60_000
UNSAMPLED = 30_050


@pytest.fixture(autouse=True)
def large_from_here(monkeypatch):
    monkeypatch.setattr(text, "LARGE_BYTES", 1_000_000)
    monkeypatch.setattr(aggregate, "_MOST_GROUPS", 30_000)


def export(odd_row=None, footer=""):
    rows = [
        f"2025-0{1 + i % 2}-1{i % 5};R{i % 3};C{i % 30_000:05};{1 + i % 2}" for i in range(ROWS)
    ]
    if odd_row:
        rows.insert(UNSAMPLED, odd_row)
    return "date;region;client;ca\n" + "\n".join(rows) + footer


def test_a_large_dimension_keeps_its_leaders_and_an_exact_remainder():
    sales = read(export("2025-01-10;R0; c00007;10\n2025-01-10;R0;;100"))
    leaders, rest = sales.top("client", 1)
    assert {label: cell.amount for label, cell in leaders.items()} == {"C00007": 14}
    assert (rest.amount, rest.rows) == (90_000 - 4, ROWS - 2)
    assert sales.unlabelled("client").amount == 100
    assert sales.totals(["client"]) is None
    assert [(d.name, d.members) for d in sales.dimensions] == [("region", 3), ("client", 30_000)]
    assert sales.totals([MONTH, "region"], {DAY: {"2025-02-11"}})["2025-02", "R1"].rows == 2_000


@pytest.mark.parametrize(
    ("cell", "value"), [("1 000,50 €", 1000.5), ("(7)", -7), ("1234567890123", 1234567890123)]
)
def test_a_spelling_that_the_sample_missed(cell, value):
    sales = read(export(f"2025-01-10;R0;C1;{cell}"))
    assert total(sales) == 90_000 + value
    assert "Unreadable" not in notes(sales)


def test_one_late_cell_decides_the_decimal_mark():
    late = "2025-01-10;R0;C1;0,5\n2025-01-10;R0;C1;1.000"
    assert total(read(export(late))) == 91_000.5


def test_one_late_date_decides_the_order():
    rows = ["03/04/2025,a long enough label,1"] * ROWS
    rows[UNSAMPLED] = "03/25/2025,x,1"
    assert months(read("date,shop,amount\n" + "\n".join(rows))) == {"2025-03": ROWS}


def test_a_late_ragged_row_or_currency_is_refused():
    assert f"line {UNSAMPLED + 2}" in refusal(export("2025-01-10;R0;C1;x;1"))
    assert "mixes currencies" in refusal(export("2025-01-10;R0;C1;$1\n2025-01-10;R0;C1;1 €"))


@pytest.mark.parametrize(
    "surroundings",
    [
        {"footer": "\nTotal;;;90000"},
        {"footer": "\n\nSource : ERP"},
        {"odd_row": "Sous-total;;;45075"},
        {"odd_row": "Page 2"},
        {"odd_row": "date;region;client;ca"},
        {"odd_row": ";;;"},
    ],
)
def test_rows_that_are_no_sales(surroundings):
    sales = read(export(**surroundings))
    assert by(sales, "region") == {"R0": 30_000, "R1": 30_000, "R2": 30_000}
    assert sales.reading.rows == ROWS
    assert "Beware" not in notes(sales)


@pytest.mark.parametrize("title", ["\ufeff", "Ventes\n\n\n", '"Ventes\n2025";;;\n;;;\n'])
def test_no_row_is_lost_under_a_title(title):
    sales = read((title + export()).replace("\n", "\r\n"))
    assert (sales.reading.rows, total(sales)) == (ROWS, 90_000)


def test_a_late_credit_is_refused():
    assert "sales or returns" in refusal(export("2025-01-10;R0;C1;5 CR"))


def test_labels_in_a_column_that_is_blank_throughout_the_sample():
    rows = ["2025-01-10,a long enough label,,,,1"] * ROWS
    rows[UNSAMPLED] = "2025-01-10,x,Nord,,a@example.org,7"
    sales = read("date,shop,region,channel,customer email,amount\n" + "\n".join(rows))
    assert [dimension.name for dimension in sales.dimensions] == ["shop", "region"]
    assert by(sales, "region") == {"Nord": 7, None: ROWS - 1}
