"""Files past the sample, where any row may belie a guess."""

import pytest

from agentlab.data.sources import text
from tests.data.reading.helpers import by, left_out, months, notes, read, refusal, total

ROWS = 30_000
UNSAMPLED = 15_050


@pytest.fixture(autouse=True)
def large_from_here(monkeypatch):
    monkeypatch.setattr(text, "LARGE_BYTES", 400_000)


def export(odd_row=None, footer=""):
    rows = [f"2025-0{1 + i % 2}-1{i % 5};R{i % 3};C{i % 9_000:05};{1 + i % 2}" for i in range(ROWS)]
    if odd_row:
        rows.insert(UNSAMPLED, odd_row)
    return "date;region;client;ca\n" + "\n".join(rows) + footer


@pytest.mark.parametrize(
    ("cell", "value"), [("1 000,50 €", 1000.5), ("(7)", -7), ("1234567890123", 1234567890123)]
)
def test_a_spelling_that_the_sample_missed(cell, value):
    sales = read(export(f"2025-01-10;R0;C1;{cell}"))
    assert total(sales) == 45_000 + value
    assert "Unreadable" not in notes(sales)


def test_one_late_cell_decides_the_decimal_mark():
    late = "2025-01-10;R0;C1;0,5\n2025-01-10;R0;C1;1.000"
    assert total(read(export(late))) == 46_000.5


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
        {"footer": "\nTotal;;;45000"},
        {"footer": "\n\nSource : ERP"},
        {"odd_row": "Sous-total;;;22575"},
        {"odd_row": "Page 2"},
        {"odd_row": "date;region;client;ca"},
        {"odd_row": ";;;"},
    ],
)
def test_rows_that_are_no_sales(surroundings):
    sales = read(export(**surroundings))
    assert by(sales, "region") == {"R0": 15_000, "R1": 15_000, "R2": 15_000}
    assert sales.reading.rows == ROWS
    assert not sales.reading.warnings


@pytest.mark.parametrize("title", ["\ufeff", "Ventes\n\n\n", '"Ventes\n2025";;;\n;;;\n'])
def test_no_row_is_lost_under_a_title(title):
    sales = read((title + export()).replace("\n", "\r\n"))
    assert (sales.reading.rows, total(sales)) == (ROWS, 45_000)


def test_a_late_credit_is_refused():
    assert "sales or returns" in refusal(export("2025-01-10;R0;C1;5 CR"))


def test_labels_in_a_column_that_is_blank_throughout_the_sample():
    rows = ["2025-01-10,a long enough label,,,,1"] * ROWS
    rows[UNSAMPLED] = "2025-01-10,x,Nord,,a@example.org,7"
    sales = read("date,shop,region,channel,customer email,amount\n" + "\n".join(rows))
    assert sales.recipe.breakdowns == ("shop", "region")
    assert by(sales, "region") == {"Nord": 7, None: ROWS - 1}


@pytest.mark.parametrize(
    ("header", "usual", "rare"),
    [("status", "ok", "Storniert"), ("void", "no", "yes"), ("cancelled at", "", "2025-01-11")],
)
def test_a_status_that_the_sample_missed_is_left_out(header, usual, rare):
    rows = [f"2025-01-10,a long enough label,{usual},1"] * ROWS
    rows[UNSAMPLED] = f"2025-01-10,x,{rare},7"
    sales = read(f"date,shop,{header},amount\n" + "\n".join(rows))
    assert (total(sales), left_out(sales)) == (ROWS - 1, {"cancelled": 1})


@pytest.mark.parametrize("usual", ["2025-01-24", "24/01/2025 10:30", "24 janvier 2025"])
def test_a_date_written_otherwise_far_into_the_file(usual):
    rows = [f"{usual};a long enough label;1"] * ROWS
    rows[UNSAMPLED : UNSAMPLED + 2] = ["3 mars 2025;x;7", "24/01/0025 10:30;x;2"]
    sales = read("date;shop;amount\n" + "\n".join(rows))
    assert months(sales) == {"2025-01": ROWS - 2, "2025-03": 7, None: 2}
