from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentlab.figures.formatting import format_day, format_money, format_month, format_percent
from agentlab.figures.numbers import find_numbers, stated_unit
from agentlab.figures.text import detect_language, fold

LANGUAGES = st.sampled_from(["fr", "en"])


@pytest.mark.parametrize(
    ("text", "lang", "value", "precision", "unit"),
    [
        ("414 644,00 €", "fr", "414644", "0.01", "EUR"),
        ("414\u202f644\u00a0€", "fr", "414644", "1", "EUR"),
        ("414.644 €", "fr", "414644", "1", "EUR"),
        ("414 644 k€", "fr", "414644000", "1000", "EUR"),
        ("1,5 million d'euros", "fr", "1500000", "100000", "EUR"),
        ("1,234", "fr", "1.234", "0.001", None),
        ("1,234", "en", "1234", "1", None),
        ("25.59 %", "fr", "25.59", "0.01", "%"),
        ("−5,1 %", "fr", "-5.1", "0.1", "%"),
        ("18 percent", "en", "18", "1", "%"),
        ("-$1,234.50", "en", "-1234.5", "0.01", "USD"),
        ("€-82.6k", "en", "-82600", "100", "EUR"),
        ("$1.2m", "en", "1200000", "100000", "USD"),
        ("EUR 469,379.10", "en", "469379.1", "0.01", "EUR"),
        ("1'250 CHF", "fr", "1250", "1", "CHF"),
        ("₹1,23,456", "en", "123456", "1", "INR"),
        ("340 ms", "fr", "340", "1", "ms"),
        ("12 MB", "en", "12", "1", "mb"),
        ("5 mois", "fr", "5", "1", "mois"),
    ],
)
def test_a_number_is_read_with_its_precision_and_unit(text, lang, value, precision, unit):
    [number] = find_numbers(f"({text})", lang)
    assert (number.value, number.precision, number.unit) == (
        Decimal(value),
        Decimal(precision),
        unit,
    )


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("T4 156 534 €", ["156 534 €"]),
        ("2024-2025", ["2024", "2025"]),
        ("en 2025 120 unités", ["2025", "120"]),
        ("2025 €76,154", ["2025", "€76,154"]),
        ("2025 EUR 300", ["2025", "EUR 300"]),
        ("Nord - 12 €", ["12 €"]),
        ("Python 3.11.2, p95", []),
        ("9" * 5000, []),
    ],
)
def test_neighbours_do_not_run_together(text, written):
    assert [text[number.start : number.end] for number in find_numbers(text, "fr")] == written


def test_trailing_zeros_are_rounding_only_after_a_hedge():
    [number] = find_numbers("340 000 €", "fr")
    assert not number.agrees_with(Decimal(336_616))
    assert number.agrees_with(Decimal(336_616), hedged=True)
    assert not number.agrees_with(Decimal(334_000), hedged=True)


@pytest.mark.parametrize(
    ("header", "unit"),
    [
        ("CA (k€)", (3, "EUR")),
        ("Revenue (€k)", (3, "EUR")),
        ("Sales, $ millions", (6, "USD")),
        ("Sales ($000)", (3, "USD")),
        ("en milliers d'euros", (3, "EUR")),
        ("Part (%)", (0, "%")),
        ("Plan B", None),
    ],
)
def test_a_header_gives_its_unit(header, unit):
    found = stated_unit(header)
    assert (found and (found.scale, found.unit)) == unit


@given(
    st.decimals(-(10**12), 10**12, places=2),
    st.sampled_from([None, "EUR", "USD", "GBP", "CHF", "JPY"]),
    LANGUAGES,
    st.booleans(),
)
def test_money_is_read_back_as_written(value, currency, lang, signed):
    [number] = find_numbers(format_money(value, currency, lang, signed=signed), lang)
    assert (number.value, number.currency) == (value, currency)


@given(st.decimals(-50, 50, places=6), LANGUAGES, st.integers(0, 2))
def test_a_percentage_is_read_back_as_its_rounding(ratio, lang, decimals):
    [number] = find_numbers(format_percent(ratio, lang, decimals, signed=True), lang)
    assert number.is_percent
    assert number.agrees_with(ratio * 100)


@given(st.text("0123456789 ,.-+€$%kM'"), LANGUAGES)
def test_spans_never_overlap(text, lang):
    ends = [end for number in find_numbers(text, lang) for end in (number.start, number.end)]
    assert ends == sorted(ends)


def test_dates_and_halves_are_written_as_people_do():
    assert format_month("2025-08", "fr") == "août 2025"
    assert format_day("2025-01-31", "en") == "31 January 2025"
    assert format_day("2025-01-01", "fr") == "1er janvier 2025"
    assert format_money(Decimal("2.5"), "EUR", "en", 0) == "€3"
    assert format_percent(-0.00001, "en", signed=True) == "0.0%"


def test_text_is_folded_and_its_language_told():
    assert fold("  L’Œuvre\u00a0 ÉTÉ ") == "l'oeuvre ete"
    assert detect_language("Le Nord pèse 12,5 %.") == "fr"
    assert detect_language("Nord was up 12.5%.") == "en"
    assert detect_language("Nord", default="en") == "en"
