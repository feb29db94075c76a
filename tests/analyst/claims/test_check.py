from dataclasses import replace
from decimal import Decimal

import pytest

from agentlab.analyst.claims import check_report
from agentlab.analyst.sales import Dimension, Ranking, Totals
from tests.analyst.claims.tables import DATA, Table, table
from tests.analyst.claims.wordings import Example


def lines_of(name):
    return [line.replace("\\n", "\n") for line in (DATA / name).read_text("utf-8").splitlines()]


def verdicts(text, sales=None):
    return [(one.text, one.verdict) for one in check_report(text, sales or table("audio").sales)]


@pytest.mark.parametrize("text", lines_of("never-verified.txt"))
def test_a_figure_is_not_verified_for_being_somewhere_in_the_data(text):
    assert Example("audio", text, is_true=False).verdict() != "verified"


@pytest.mark.parametrize("text", lines_of("never-accused.txt"))
def test_targets_and_loose_prose_are_not_accused(text):
    assert Example("audio", text, is_true=True).verdict() != "wrong"


@pytest.mark.parametrize(
    "text",
    [
        "Objectif 2026 : 520 000 €.",
        "## 2.1 Le 3e bilan de 2025",
        "Aim for +10% in Est.",
        "",
        "```\n12 €\n```",
    ],
)
def test_years_ordinals_targets_and_code_are_not_claims(text):
    assert verdicts(text) == []


def test_a_rule_resets_the_context_of_headings():
    report = "# 2025\n\n## Nord\n\nCA : 115 672 €\n\n---\n\nCA : 115 672 €"
    assert [verdict for _, verdict in verdicts(report)] == ["verified", "wrong"]


def test_a_claim_says_where_it_stands_and_what_it_was_tied_to():
    report = "# Bilan\n\nEn 2025,\nle Sud pèse **150,1 k€**."
    [claim] = check_report(report, table("audio").sales)
    assert (claim.line, report[claim.start : claim.end]) == (4, "150,1 k€")
    assert (claim.expected, claim.correction) == (Decimal("152372.37"), "152,4 k€")
    assert (claim.question.members, claim.question.period) == ({"region": ("Sud",)}, ("2025",))


@pytest.mark.parametrize(
    ("text", "correction"),
    [
        ("Est: +7.7% YoY", "-7.7%"),
        ("Est fell 9.9% in 2025.", "7.7%"),
        ("Est grew 7.7% in 2025.", None),
        ("Est made more than half of 2025 revenue.", None),
        ("2025 revenue was €469.4M.", "€0.47M"),
    ],
)
def test_a_correction_is_offered_only_where_the_figure_alone_is_at_fault(text, correction):
    [claim] = check_report(text, table("audio").sales)
    assert (claim.verdict, claim.correction) == ("wrong", correction)


def test_another_currency_is_not_verified():
    amount = f"{table('shops').total():.2f}"
    assert verdicts(f"Total: €{amount}", table("shops").sales)[0][1] == "verified"
    assert verdicts(f"Total: ${amount}", table("shops").sales)[0][1] == "unchecked"


def small(*rows):
    return Table(("Client",), [(when, (name,), 1, Decimal(amount)) for when, name, amount in rows])


def test_a_tie_makes_both_leaders_right():
    sales = small(("2025-01", "Ada", 5), ("2025-01", "Bob", 5), ("2025-01", "Cyd", 4)).sales
    assert verdicts("Ada leads. Bob leads. Cyd leads.", sales) == [
        ("Ada", "verified"),
        ("Bob", "verified"),
        ("Cyd", "wrong"),
    ]


TOP_CLIENTS = "| Client | CA |\n|-|-|\n| 1042 | 50 |\n| (autres) | 30 |\n| (non renseigné) | 7 |"


def test_coded_members_and_remainders_are_known_by_their_column():
    rows = [("2025-01", name, n) for name, n in (("1042", 50), ("7", 20), ("8", 10), (None, 7))]
    sales = small(*rows).sales
    assert verdicts(TOP_CLIENTS, sales) == [
        ("50", "verified"),
        ("30", "verified"),
        ("7", "verified"),
    ]


def test_a_column_of_which_only_the_leaders_were_kept_answers_for_them_alone():
    def totals(amount):
        return Totals(Decimal(amount), None, 1)

    sales = replace(
        Table((), [("2025-01", (), 1, Decimal(87))]).sales,
        dimensions=(Dimension("Client", 200_000),),
        rankings={"Client": Ranking({"1042": totals(50)}, totals(30), totals(7))},
    )
    assert {verdict for _, verdict in verdicts(TOP_CLIENTS, sales)} == {"verified"}
    assert verdicts("Client 1042 is the smallest.", sales) == [("1042", "unchecked")]


def test_a_partial_year_is_compared_with_the_same_months():
    data = table("partial")
    growth = (data.total("2024") / data.total("2023-H1") - 1) * 100
    assert verdicts(f"Revenue: {growth:+.1f}% in 2024.", data.sales)[0][1] == "verified"


def test_a_change_splits_into_price_and_volume():
    rows = [("2024-01", ("A",), 10, Decimal(100)), ("2025-01", ("A",), 12, Decimal(144))]
    text = "En 2025 : effet volume +20 €, effet prix +24 €. Effet prix : +20 €."
    found = verdicts(text, Table(("Produit",), rows).sales)
    assert [verdict for _, verdict in found] == ["verified", "verified", "wrong"]


def test_a_dump_of_figures_is_left_unchecked():
    assert {verdict for _, verdict in verdicts("Nord 5 €, " * 3000)} == {"unchecked"}


@pytest.mark.parametrize(
    "text",
    [
        "In 2025, revenue was $15.",
        "Le CA 2025 est de 15 $.",
        "Sales reached $15.",
        "Revenue in CA was $1.",
        "IN made $2.",
        "The bio range made $8.",
        "| Année | CA |\n|-|-|\n| 2025 | 15 |",
        "| Client | CA |\n|-|-|\n| CA | 1 |",
    ],
)
def test_a_member_named_like_a_common_word_is_told_from_it(text):
    rows = [("2025-01", name, 2**n) for n, name in enumerate(["CA", "IN", "Sales", "bio"])]
    assert [verdict for _, verdict in verdicts(text, small(*rows).sales)] == ["verified"]


def test_the_year_before_a_leap_day_is_no_crash():
    sales = small(("2023-02-28", "Ada", 10), ("2024-02-29", "Ada", 11)).sales
    assert verdicts("On 29 February 2024 revenue was up 10% YoY.", sales) == [("10%", "verified")]


def test_a_member_named_like_a_month_is_told_from_it_by_its_capital():
    sales = small(("2025-03", "Ada", 10), ("2025-04", "Mars", 4)).sales
    found = verdicts("En mars, le CA est de 10 €.\n\n---\n\nMars réalise 4 €.", sales)
    assert found == [("10 €", "verified"), ("4 €", "verified")]


def test_a_date_that_reads_both_ways_in_english_is_not_guessed():
    sales = small(("2025-03-04", "Ada", 10), ("2025-04-03", "Ada", 4)).sales
    assert verdicts("Sales on 03/04/2025 were $10.", sales) == [("$10", "unchecked")]
    assert verdicts("Le 03/04/2025, le CA est de 4 €.", sales) == [("4 €", "verified")]


def test_a_heading_pasted_with_a_no_break_space_still_gives_its_context():
    assert verdicts("#\u00a0Nord\u00a02025\n\nCA : 115 672 €") == [("115 672 €", "verified")]
