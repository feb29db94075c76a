"""`agentlab verify`, through the real command."""

from pathlib import Path

import pytest

from agentlab.resources import bundled

SAMPLE = bundled("samples") / "ventes.csv"
REPORT = """\
# Rapport 2025

- Chiffre d'affaires total : **414 644,00 €**
- 14 746 unités vendues
- La marge atteint 32 %.
"""


@pytest.fixture
def verify(cli):
    def run(text, *flags, data=SAMPLE, encoding="utf-8"):
        Path("report.md").write_text(text, encoding=encoding, newline="")
        return cli("verify", "report.md", data, *flags)

    return run


@pytest.mark.parametrize(
    ("encoding", "newline"),
    [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("cp1252", "\r\n"), ("utf-16", "\r")],
)
def test_each_claim_gets_a_line_a_verdict_and_the_right_value(verify, encoding, newline):
    outcome = verify(REPORT.replace("\n", newline), "--json", encoding=encoding)
    assert outcome.code == 1
    assert [
        (c["line"], c["text"], c["verdict"], c["expected"]) for c in outcome.json["claims"]
    ] == [
        (3, "414 644,00 €", "verified", 414644),
        (4, "14 746", "wrong", 12831),
        (5, "32 %", "unchecked", None),
    ]


@pytest.mark.parametrize("figure", ["4 146,44 €", "414 644 k€"])
def test_the_right_digits_at_the_wrong_scale_fail(verify, figure):
    assert verify(f"Le chiffre d'affaires total est de {figure}.").code == 1


def test_the_terminal_explains_what_is_not_verified(verify):
    shown = verify(REPORT).stdout
    assert "line 4  wrong  14 746  →  12\u202f831" in shown
    assert "Read as: units for 2025" in shown
    assert "1 verified, 1 wrong, 1 unchecked." in shown
    assert "414 644" not in shown
    assert "414 644" in verify(REPORT, "--all").stdout


def test_text_from_the_report_stays_text(verify):
    shown = verify("[bold]Marge\x1b[2J : 12 €").stdout
    assert "[bold]Marge" in shown
    assert "\x1b" not in shown


def test_a_report_with_no_claim_says_so(verify):
    outcome = verify("Rien à signaler.")
    assert (outcome.code, outcome.stdout) == (0, "No claim found.\n")


def test_the_reading_flags_choose_the_measure(verify):
    Path("data.csv").write_text("region,revenue,profit\nNorth,10.5,4.5\nSouth,20.5,3.5\n")
    claims = verify("North's profit is 4.5.", "--measure", "profit", "--json", data="data.csv").json
    assert [claim["verdict"] for claim in claims["claims"]] == ["verified"]


def test_bad_input_is_refused_with_its_cause(cli, verify):
    assert "missing.md" in cli("verify", "missing.md", SAMPLE).refusal()
    assert "missing.csv" in verify(REPORT, data="missing.csv").refusal()
    assert "report first" in cli("verify", SAMPLE, "report.md").refusal()
    assert "empty" in verify(" \n").refusal()
    assert "limit" in verify("a" * 5_000_001).refusal()


@pytest.mark.parametrize("lang", ["fr", "en"])
def test_the_report_of_analyse_is_never_accused(cli, lang):
    data = Path(__file__).parent / "data" / "claims.csv"
    assert cli("analyse", data, "--lang", lang, "--out", "run").code == 0
    checks = cli("verify", "run/rapport.md", data, "--json").json["checks"]
    assert checks["verified"] > 30
    assert checks["wrong"] == 0


@pytest.mark.parametrize(
    ("claim", "verdicts"),
    [
        ("North revenue was 150 in 2024, up 25% on 2023.", ["verified", "verified"]),
        ("North revenue was 120 in 2024.", ["wrong"]),
        ("Revenue in December 2024 was 245.", ["unchecked"]),
        ("Revenue in H1 2024 was 245.", ["unchecked"]),
        ("Monthly revenue averaged 20 in 2024.", ["unchecked"]),
    ],
)
def test_a_file_with_years_and_no_months_answers_for_whole_years_only(cli, claim, verdicts):
    Path("years.csv").write_text("Region,2023,2024\nNorth,120,150\nSouth,70,95\n")
    Path("report.md").write_text(claim)
    claims = cli("verify", "report.md", "years.csv", "--json").json["claims"]
    assert [claim["verdict"] for claim in claims] == verdicts
