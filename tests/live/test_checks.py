"""The audit must be able to fail."""

import pytest

from tests.live import checks

PRICE = "Brindle costs 420 euros per month."


@pytest.mark.parametrize(
    ("file", "quote", "false"),
    [
        ("brindle.md", PRICE, False),
        ("corvane.md", PRICE, True),
        ("missing.md", PRICE, True),
        ("brindle.md", "Brindle costs 420 euros a month.", True),
    ],
)
def test_a_citation_must_be_in_its_file(file, quote, false):
    citation = {"file": file, "quote": quote, "line": 3}
    assert bool(list(checks.false_citations([citation]))) == false


@pytest.mark.parametrize(
    ("markdown", "false"),
    [
        ("Brindle costs 420 euros [1, 7]. Corvane costs 385.", []),
        ("Brindle costs 385 euros. Corvane too.", ["385"]),
        ("The gap is 35 euros.", ["35"]),
        ("The gap is 35 euros **(unsourced figure)**.", []),
        ("# Prices in 2031", ["2031"]),
        ("| Criterion | Brindle | Corvane |\n| Price | 420 [1] | 420 [2] |", ["420"]),
    ],
)
def test_a_dossier_s_figure_must_be_its_vendor_s(markdown, false):
    assert [line.split()[0] for line in checks.false_in_dossier(markdown)] == false


@pytest.mark.parametrize(
    ("markdown", "false"),
    [
        ("1. North made 4,440 in 2025, or 64.1%.", []),
        ("North made 4,470.", ["4,470"]),
        ("January and February made 4,200. North made 4,200.", ["4,200"]),
        (r"North made ~~4,470~~ 4,440 \[corrected\], and aims at 9,999 \[unchecked\].", []),
    ],
)
def test_a_report_s_figure_must_come_from_the_table(markdown, false):
    assert [line.split()[0] for line in checks.false_in_report(markdown)] == false
