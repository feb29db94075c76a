from decimal import Decimal
from random import Random

import pytest
from babel.numbers import format_currency

from tests.data.reading.helpers import left_out, notes, question, read, refusal, total

STYLES = ("standard", "accounting")


def column(*cells, header="amount"):
    return f"shop\t{header}\n" + "\n".join(f"A\t{cell}" for cell in cells)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["0.1", "0.2"], 0.3),
        (["1.234,50", "1.000"], 2234.5),
        (["1,234.50", "1,000"], 2234.5),
        (["1,234", "2,5"], 3.734),
        (["1.234.567", "1.000"], 1235567),
        (["0.125", "1.000"], 1.125),
        (["12,34,567.50", "₹1,000"], 1235567.5),
        (["Rs. 1,200.50", "Rs.10"], 1210.5),
        (["CHF 1'234.50", "1’000"], 2234.5),
        (["1\u202f234,5\u00a0€", "-2 EUR", "€3"], 1235.5),
        (["$(1,200.00)", "($5)", " $-   ", "$2,000", "-$1", "$-1"], 793),
        (["10-", "−3", "– 2", "+20", "—"], 5),
        (["1.5E+3", "2e-2", ".5"], 1500.52),
        (["12,5", "3.25"], 15.75),
        (["12345678901234.5", "1"], 12345678901235.5),
        (["$1,200", "$950"], 2150),
        (["1 200,50 kr", "3 kr."], 1203.5),
        (["R$\ufffd1.200,50", "3"], 1203.5),
        (["RM1,200.50", "RM 3"], 1203.5),
    ],
)
def test_spellings(cells, expected):
    sales = read(column(*cells))
    assert total(sales) == expected
    assert "Unreadable" not in notes(sales)


@pytest.mark.parametrize("locale", ["fr", "de", "en_US", "en_IN", "it", "nl", "sv", "pt_BR"])
def test_money_in_any_locale_adds_up_exactly(locale):
    random = Random(locale)
    amounts = [Decimal(random.randint(-(10**n), 10**n)) / 100 for n in range(12) for _ in range(9)]
    cells = [
        format_currency(a, "EUR", locale=locale, format_type=random.choice(STYLES)) for a in amounts
    ]
    sales = read(column(*cells))
    assert sales.reading.revenue == sum(amounts, Decimal(0))
    assert sales.reading.currency == "EUR"


@pytest.mark.parametrize("cells", [["1.234", "950"], ["1,234", "950"], ["1,5", "2.5", "1.234"]])
def test_a_thousand_or_three_decimals_is_asked(cells):
    assert "--decimal" in refusal(column(*cells))


def test_the_flag_or_another_column_settles_the_mark():
    assert total(read(column("1.234", "2"), decimal="comma")) == 1236
    assert total(read(column("1.234", "2"), decimal="point")) == 3.234
    assert total(read("ca;marge / 1.234;10,5")) == 1234
    assert total(read('shop,sales / A,"1,234" / B,2')) == 1236
    assert total(read("qté,prix,ca / 2,617,1.234")) == 1234
    assert "no decimal comma" in refusal(column("1.5"), decimal="comma")


def test_unreadable_cells_are_counted_and_never_guessed():
    sales = read(column("10", "5", "1", "12 34", "1,2,3", "ERROR", "12abc", ""))
    assert (total(sales), sales.reading.rows) == (16, 8)
    assert "Unreadable amounts, missing from the total: 4." in notes(sales)
    assert "Rows with no amount: 1." in notes(sales)


@pytest.mark.parametrize(
    "text",
    [
        "shop;amount / A;10 € / B;$20 / C;5 EUR",
        "shop,amount,currency / A,10,EUR / B,20,USD / C,5,eur",
        "shop,amount,unit / A,10,EUR / B,20,USD / C,5,EUR",
        "qty,price / 2,€5 / 1,£20 / 1,€5",
    ],
)
def test_currencies_are_never_added_up(text):
    assert question(text)["--currency EUR"] == 15
    sales = read(text, currency="eur")
    assert (total(sales), sales.reading.currency, sales.reading.rows) == (15, "EUR", 2)
    assert left_out(sales) == {"other_currency": 1}
    assert "JPY" in refusal(text, currency="JPY")


@pytest.mark.parametrize(
    ("text", "currency"),
    [
        ("shop,CA (€) / A,1", "EUR"),
        ("shop,amount,currency / A,$1,CAD", "CAD"),
        ("shop,currency,amount_usd / A,EUR,1 / B,GBP,2", "USD"),
        ("shop,currency,amount,amount_eur / A,EUR,1,1 / B,GBP,2,2.4", "EUR"),
        ("shop,CA (k€) / A,1", "EUR"),
        ("shop;Valor (R$) / A;1", "BRL"),
        ("shop,amount / A,1", None),
    ],
)
def test_the_currency_is_what_the_file_says(text, currency):
    assert read(text).reading.currency == currency


@pytest.mark.parametrize("scaled", ["kEUR", "k€", "MEUR", "K EUR"])
def test_units_of_one_currency_are_never_added_up(scaled):
    text = f"shop,amount,unit / A,10,EUR / B,20,{scaled}"
    assert question(text)["--currency EUR"] == 10


@pytest.mark.parametrize(
    ("text", "flags", "scale"),
    [
        ("shop,amount_cents / A,1", {}, 0.01),
        ("shop,amount_cents,currency / A,1,EUR / B,2,USD", {"currency": "EUR"}, 0.01),
        ("shop,CA (k€) / A,1", {}, 1000),
        ("shop,Sales ($M) / A,1", {}, 10**6),
        ("shop,amount,unit / A,1,kEUR", {}, 1000),
        ("Ventes en M€ / shop,CA / A,1", {}, 10**6),
        ("shop,qty,CA / ,pcs,k€ / A,1,1", {}, 1000),
    ],
)
def test_amounts_in_cents_or_thousands_are_converted(text, flags, scale):
    sales = read(text, **flags)
    assert total(sales) == scale
    assert "multiplied by" in notes(sales)


def test_cells_that_say_whether_they_include_tax():
    sales = read(column("1 200,50 € HT", "-3 €HT", "2 H.T.", "0"))
    assert (total(sales), sales.reading.currency) == (1199.5, "EUR")
    assert "before tax" in notes(sales)
    assert "includes tax" in notes(read(column("12 € TTC")))
    assert "do not add up" in refusal(column("12 € HT", "12 € TTC"))
    assert total(read(column("12 € HT", "5 $ HT"), currency="EUR")) == 12


@pytest.mark.parametrize("cells", [["100 CR", "20 DR"], [*"123456789", "1,200.50Cr"]])
def test_credits_and_debits_are_neither_guessed_nor_left_out(cells):
    assert "sales or returns" in refusal(column(*cells))


def test_a_target_in_the_title_is_no_scale():
    assert total(read("Objectif : 2 M€ / shop,CA / A,1")) == 1


def test_local_currencies_of_several_countries():
    text = "country,Sales (local currency) / France,1 / Spain,2"
    assert "--currency" in refusal(text)
    assert total(read(text, currency="EUR")) == 3
    assert total(read(text.replace("Spain", "France"))) == 3
