from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentlab.figures.currencies import currency_of
from agentlab.figures.decimals import decimal_marks_of, parse_decimal


@pytest.mark.parametrize(
    ("digits", "marks"),
    [
        ("12", ".,"),
        ("1,234", ".,"),
        ("0,234", ","),
        ("1234.567", "."),
        ("1.234,5", ","),
        ("12,34,567.80", "."),
        ("3.11.2", ""),
        ("", ""),
    ],
)
def test_digits_tell_their_decimal_mark_when_they_can(digits, marks):
    assert decimal_marks_of(digits) == marks


@given(
    cents=st.integers(0, 10**14),
    marks=st.sampled_from([",.", ".,", " ,", "\u202f,", "'."]),
)
def test_a_grouped_amount_is_read_back(cents, marks):
    amount = Decimal(cents).scaleb(-2)
    written = f"{amount:,}".translate(str.maketrans(",.", marks))
    assert decimal_marks_of(written) == marks[1]
    assert parse_decimal(written, marks[1]) == amount


@pytest.mark.parametrize(
    ("text", "code"), [(" eur", "EUR"), ("R$", "BRL"), ("RM", "MYR"), ("kg", None)]
)
def test_a_currency_is_known_however_it_is_spelt(text, code):
    assert currency_of(text) == code
