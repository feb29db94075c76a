"""A cell as its table means it."""

from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentlab.dossier.corpus import Cell, Excerpt, Place
from agentlab.dossier.evidence.cells import cell_figure
from agentlab.dossier.evidence.values import find_value
from agentlab.dossier.prose.checking import split_sentences
from agentlab.figures.number_words import find_spelled
from agentlab.figures.quantities import find_quantities

EXCEPT = "(In millions, except per share data)"


def row(label, cell, column="2025", unit="", caption=""):
    cells = (Cell(label, ""), Cell(cell, column))
    return Excerpt("s1.1", "a.pdf", Place("page", 1), "", f"{label} | {cell}", cells, caption, unit)


@pytest.mark.parametrize(
    ("excerpt", "printed"),
    [
        (row("Sales", "$(1,234)", unit=EXCEPT), "−$1,234 million"),
        (row("Sales", "5,645^(a)", unit="Dollars in thousands"), "$5,645 thousand"),
        (row("Sales", "12", unit=EXCEPT, caption=f"Income {EXCEPT}"), "12 million"),
        (row("Effect of rate changes", "12", unit=EXCEPT), "12 million"),
        (row("Margin", "(1.5)%", unit=EXCEPT), "−1.5%"),
        (row("Basic", "$6.12", unit=EXCEPT, caption="Earnings per share"), f"$6.12 {EXCEPT}"),
        (row("Number of stores", "840", unit="(in millions)"), "840 (in millions)"),
        (row("Team", "950", column="Monthly fee ($)"), "$950"),
        (row("Team", "340", column="Latency (ms)"), "340 ms"),
        (row("Team", "$3", column="Price per million tokens"), "$3"),
        (row("Team", "$3", column="Up to 5 million users"), "$3"),
        (row("Nord", "812", column="Ventes (k€)"), "€812 thousand"),
    ],
)
def test_a_cell_gets_the_sign_scale_and_unit_of_its_table(excerpt, printed):
    assert cell_figure(excerpt, 1, "en", "en").printed == printed


@given(st.integers(-(10**7), 10**7).filter(lambda n: abs(n) > 2100), st.sampled_from(["en", "fr"]))
def test_a_printed_cell_reads_back_as_its_value(number, lang):
    cell = f"({-number:,})" if number < 0 else f"{number:,}"
    figure = cell_figure(row("Sales", cell, unit="$ in millions"), 1, "en", lang)
    [read] = find_quantities(figure.printed, lang)
    assert (read.value, read.measure) == (Decimal(number) * 10**6, "USD")


@pytest.mark.parametrize(
    ("sentence", "wanted", "printed"),
    [
        ("Les frais sont de 4 500 € hors taxes.", "500 €", "4 500 €"),
        ("It needs LIBQ_2.17 or later.", "2.17", "LIBQ_2.17"),
        ("It stores up to 5 GB per month.", "5", "up to 5 GB per month"),
        ("It runs on x86, but ARM is not supported.", "ARM", "but ARM is not supported"),
        ("It answers within thirty (30) minutes.", "30 minutes", "thirty (30) minutes"),
        ("月額料金は3000円です。", "3000円", "3000円"),
    ],
)
def test_a_value_is_widened_until_it_cannot_mislead(sentence, wanted, printed):
    excerpt = Excerpt("s1.1", "a.md", Place("line", 1), "", sentence)
    lang = "fr" if "€" in sentence else "en"
    assert find_value(wanted, excerpt, "", lang).printed == printed


@pytest.mark.parametrize(
    ("words", "lang", "values"),
    [
        ("nine hundred staff, twenty-one sites", "en", [900, 21]),
        ("two million three hundred thousand", "en", [2_300_000]),
        ("quatre-vingt-dix jours et vingt et un ans", "fr", [90, 21]),
        ("en millions, pour cent", "fr", []),
    ],
)
def test_numbers_in_words(words, lang, values):
    assert [spelled.value for spelled in find_spelled(words, lang)] == values


PIECES = [
    "It costs",
    " {f1}",
    " {= f1 * 2}",
    " [f1]",
    ". ",
    ".",
    "\n",
    "\n\n",
    "- ",
    "1. ",
    "**",
    "|",
]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_no_text_of_a_draft_escapes_its_sentences(draft):
    assert "".join(split_sentences(draft)) == draft
