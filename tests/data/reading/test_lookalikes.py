# ruff: noqa: E501  (one export a line)
"""Rows and columns that pass for something else, and would change the total if they did."""

from random import Random

import pytest

from tests.data.reading.helpers import by, months, notes, read, refusal, total

SALES = "2025-01-03,Nord,110 / 2025-01-09,Sud,230 / 2025-02-04,Nord,70 / 2025-02-11,Est,45 / 2025-02-20,Sud,19"
BY_MONTH = "2025-01,Nord,110 / 2025-01,Sud,230 / 2025-02,Nord,70 / 2025-02,Sud,64"


@pytest.mark.parametrize(
    "rows",
    [
        f",,474 / {SALES}",
        f"{SALES} / Whole period,five rows,474",
        f"{SALES} / ,,474 / ,, / Rows:,,5",
        f"{SALES} / ,Total HT,474 / ,TVA 20 %,94.8 / ,Total TTC,568.8",
        f"{BY_MONTH} / 2025-01,All regions,340 / 2025-02,All regions,134",
        f"2025-01,France entière,340 / 2025-02,France entière,134 / {BY_MONTH}",
    ],
)
def test_a_total_is_known_by_its_sum_wherever_it_stands(rows):
    sales = read(f"date,region,amount / {rows}")
    assert total(sales) == 474
    assert "rows left out" in notes(sales)


@pytest.mark.parametrize("last", ["2025-03-01,Est,300", ",Nord,300", "2025-03-01,All Terrain,300"])
def test_a_sale_may_equal_the_few_before_it(last):
    rows = f"date,region,amount / 2025-01-03,Nord,100 / 2025-02-04,Sud,200 / {last}"
    assert total(read(rows)) == 600


def test_a_customer_called_total_does_not_hide_unnamed_subtotals():
    sales = read(
        "date,region,client,amount / 2025-01-03,Nord,Total Gaz,10 / 2025-01-04,Nord,Acme,25"
        " / ,Nord,,35 / 2025-01-05,Sud,Total Gaz,7 / 2025-01-06,Sud,Bo,11 / ,Sud,,18"
    )
    assert by(sales, "region") == {"Nord": 35, "Sud": 18}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Amount,VAT,Total / 10,2,12 / 20,4,24", 30),
        ("Qty,Rate,Amount,GST,Net Amount / 2,5,10,1.8,11.8", 10),
        ("Montant achats HT;Montant ventes TTC / 6;12", 12),
        ("Line Total,Order Total / 10,35 / 20,26", 30),
        ("Date;Nombre;Prix / 2025-01-03;3;5", 15),
    ],
)
def test_the_revenue_among_lookalikes(text, expected):
    assert total(read(text)) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("region,revenue" + " / a,$900 / b,$1.2K" * 6, "'$1.2K' in column 'revenue'"),
        ("amount,Cur. / 5,Euro / 6,US Dollar", "mixes currencies"),
    ],
)
def test_what_cannot_be_added_up_is_refused(text, cause):
    assert cause in refusal(text)


@pytest.mark.parametrize(
    ("header", "usual", "rare", "cause"),
    [
        ("ville;ventes", "Lyon;5", ["Lyon;1.250"], "three decimals or a thousands separator"),
        ("sales,currency", "5,", ["5,EUR", "5,USD"], "mixes currencies"),
    ],
)
def test_a_doubt_that_the_sample_missed_is_raised(header, usual, rare, cause):
    assert cause in refusal("\n".join([header, *[usual] * 555, *rare, *[usual] * 12_000]))


def test_unnamed_subtotals_are_found_in_a_large_file():
    groups = [[f"2025-01-15,R{n},2"] * 9_000 + [",,18000"] for n in range(12)]
    rows = [row for group in groups for row in group]
    assert total(read("\n".join(["date,region,amount", *rows]))) == 216_000


def test_unit_prices_that_vary_freely_are_not_line_totals():
    random = Random(0)
    rows = [(random.randint(1, 12), random.randint(100, 500)) for _ in range(2_000)]
    text = "qty,price\n" + "".join(f"{qty},{cents / 100}\n" for qty, cents in rows)
    assert total(read(text)) == sum(qty * cents for qty, cents in rows) / 100


@pytest.mark.parametrize(
    ("header", "usual", "rare"),
    [
        ("qty,price,discount", "2,5,0", "2,5,0.5"),
        ("qty,price,discount", "2,5,", "2,5,50%"),
        ("amount,discount,total", "10,0,10", "10,5,5"),
    ],
)
def test_a_discount_that_the_sample_missed_is_deducted(header, usual, rare):
    rows = [usual] * 12_000
    rows[555] = rare
    assert total(read("\n".join([header, *rows]))) == 119_995


@pytest.mark.parametrize(
    "date",
    [
        "Fri Jan 31 2025 10:00:00 GMT+0100 (CET)",
        "31/01/2025 10.15.00",
        "31-JAN-25 10.15.00.000000 AM",
    ],
)
def test_the_time_of_day_is_ignored(date):
    assert months(read(f"date,amount / {date},5")) == {"2025-01": 5}


@pytest.mark.parametrize(
    "text",
    [
        "région,Sales_2025_01,Sales_2025_02 / Nord,5,7",
        "Date pièce;ca / 310125;5 / 150225;3 / 030225;2 / 40225;2",
        "région;01/01/2025;01/02/2025 / Nord;5;7",
        "année;mois;ca / 2025;01 - janvier;5 / 2025;02 - février;7",
    ],
)
def test_more_ways_to_name_a_month(text):
    assert months(read(text)) == {"2025-01": 5, "2025-02": 7}


def test_half_years_quarters_and_fiscal_years_as_columns():
    assert by(read("region,S1 2025,S2 2025 / Nord,5,7"), "Period") == {"2025-H1": 5, "2025-H2": 7}
    assert months(read("region,FY24,FY25 / Nord,5,7")) == {"2024-01": 5, "2025-01": 7}
    assert months(read("region,Q1 2025,Q2 2025 / Nord,5,7")) == {"2025-01": 5, "2025-04": 7}
