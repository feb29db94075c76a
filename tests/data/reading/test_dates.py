from datetime import date

import pytest
from babel.dates import format_date
from hypothesis import given
from hypothesis import strategies as st

from agentlab.data.parsing.dates import parse_date
from tests.data.reading.helpers import by, days, months, notes, read, refusal


def dated(*cells, header="date"):
    return f"{header}\tamount\n" + "\n".join(f"{cell}\t1" for cell in cells)


@pytest.mark.parametrize(
    "cell",
    [
        "2025-03-24",
        "2025/3/24",
        "20250324",
        "24032025",
        "24.03.25",
        "3/24/2025 8:05 PM",
        "24/03/2025 14h30",
        "24/03/2025 à 14:30",
        "2025-03-24T23:59:59.123+01:00",
        "2025-03-24 23:59:59 -0500",
        "24-Mar-25",
        "24MAR2025",
        "March 24th, 2025",
        "Mar 24, 2025 11:02:03 PM PST",
        "Mon Mar 24 10:00:00 UTC 2025",
        "lundi 24 mars 2025",
        "45740",
        "1742810400",
    ],
)
def test_days(cell):
    assert days(read(dated(cell))) == {"2025-03-24": 1}


@pytest.mark.parametrize(
    "cell", ["2025-08", "08/2025", "202508", "2025M08", "août 2025", "Aug-25", "AOUT-25", "2025.08"]
)
def test_months(cell):
    sales = read(dated(cell, header="period"))
    assert months(sales) == {"2025-08": 1}
    assert sales.grain == "month"


@given(
    st.dates(date(1970, 1, 1), date(2060, 1, 1)),
    st.sampled_from(
        [
            ("fr", "dmy"),
            ("en_GB", "dmy"),
            ("en_US", "mdy"),
            *((code, "dmy") for code in ("es", "pt", "de", "it")),
        ]
    ),
    st.sampled_from(["short", "medium", "long", "full"]),
)
def test_any_day_as_a_locale_writes_it(day, convention, length):
    locale, order = convention
    assert parse_date(format_date(day, length, locale=locale), order).start == day


@pytest.mark.parametrize(
    ("text", "first"),
    [
        (dated("03/04/2025", "25-04-2025"), "2025-04"),
        (dated("03/04/2025", "04/25/25"), "2025-03"),
        (dated("01/03/2024", "01/04/2025"), "2024-03"),
        (dated("03/01/2024", "04/01/2025"), "2024-03"),
        (dated("03/03/2025", "03/04/2025", "03/05/2025", "03/07/2025"), "2025-03"),
        (dated("03.04.2025"), "2025-04"),
        (dated("25-03-04", "25-03-28", "25-04-15"), "2025-03"),
        ("date,month,amount / 03/04/2025,March,1", "2025-03"),
        ("date,month,amount / 03/04/2025,2025-04,1", "2025-04"),
        ("date;montant / 03/04/2025;1", "2025-04"),
        ("date;amount / 03/04/2025;1,5", "2025-04"),
        ("ship date,order date,amount / 03/14/2025,03/04/2025,1", "2025-03"),
        ("Year,Month,Day,Sales / 2025,3,4,1", "2025-03"),
        ("year,month,sales / 2025.0,3.0,1", "2025-03"),
        ("birth date,created,amount / 1980-01-02,2025-03-04,1", "2025-03"),
    ],
)
def test_the_whole_file_settles_the_date(text, first):
    assert min(months(read(text))) == first


def test_an_order_that_nothing_settles_is_asked():
    text = dated("03/04/2025", "05/06/2025")
    message = refusal(text)
    assert all(part in message for part in ("'date'", "3 April", "4 March", "--date-order"))
    assert min(months(read(text, date_order="dmy"))) == "2025-04"
    assert min(months(read(text, date_order="mdy"))) == "2025-03"
    assert "--date-order" in refusal(dated("01/02/2025", "01/03/2025"))


def test_contradictions_are_refused():
    assert "day first" in refusal(dated("25/04/2025", "04/26/2025"))
    assert "no date in the order mdy" in refusal(dated("25/04/2025"), date_order="mdy")
    assert "--date-order cannot" in refusal(dated("25/04/2025"), date_order="french")
    assert "holds no dates" in refusal("shop,amount / A,1", date_column="shop")


def test_undated_rows_stay_in_the_total():
    sales = read(dated("2025-01-05", "2025-01-06", "2025-01-07", "2025-02-30", "UNKNOWN"))
    assert months(sales) == {"2025-01": 3, None: 2}
    assert "in no month: 2" in notes(sales)


def test_the_date_column_flag():
    text = "order date,ship date,amount / 2025-01-31,2025-02-02,1"
    assert months(read(text, date_column="Ship Date")) == {"2025-02": 1}


def test_firsts_of_the_month_are_months_and_none_is_partial():
    sales = read(dated("2025-01-01", "2025-02-01"))
    assert sales.grain == "month"


def test_months_with_no_year_are_a_breakdown():
    sales = read("mois,ca / janvier,1 / février,2")
    assert by(sales, "mois") == {"janvier": 1, "février": 2}
    assert sales.reading.date_column is None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("year,month,sales / 23,Jan,1 / 99,Feb,2", {"2023-01": 1, "1999-02": 2}),
        ("année;mois;jour;ca / 24;3;5;1 / 25;4;6;2", {"2024-03": 1, "2025-04": 2}),
        ("FY,month,sales / FY24,3,1", {"2024-03": 1}),
    ],
)
def test_a_year_column_of_two_digits(text, expected):
    assert months(read(text)) == expected


def test_a_number_of_years_is_no_year():
    assert read("years as customer,month,sales / 12,Jan,1").reading.date_column is None


@pytest.mark.parametrize("cell", ["03/25", "25-Mar"])
def test_a_short_year_needs_a_header_that_says_month(cell):
    assert months(read(dated(cell, header="month"))) == {"2025-03": 1}
    assert read(dated(cell)).reading.date_column is None


@pytest.mark.parametrize(
    "headers",
    [
        "First Purchase Date,Order Date",
        "Account Created,Date",
        "Last Login,Sold On",
        "Store Open Date,Week",
        "List Date,Date Sold",
        "engage_date,close_date",
    ],
)
def test_the_date_of_the_sale_wins_over_an_earlier_column(headers):
    assert months(read(f"{headers},amount / 2020-01-15,2025-03-24,1")) == {"2025-03": 1}


@pytest.mark.parametrize(
    "text",
    [
        "date,amount / 2025-03-24 00:10,1 / 2025-03-24 13:05:59,2",
        "date,amount / 3/24/2025 12:10 AM,1 / 3/24/2025 1:05 PM,2",
        "date,time,amount / 2025-03-24,00:10,1 / 2025-03-24,13:05,2",
    ],
)
def test_the_hour_is_kept(text):
    sales = read(text)
    assert by(sales, "@date", lambda moment: f"{moment:%d %H:%M}") == {"24 00:10": 1, "24 13:05": 2}
    assert sales.grain == "hour"
