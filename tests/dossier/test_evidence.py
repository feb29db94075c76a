from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentlab.dossier.corpus import Corpus, Place
from agentlab.dossier.evidence import check_finding, unsupported_figures
from agentlab.dossier.schemas import Finding
from tests.dossier.sentences import LATENCIES


def finding(subject, quote, *, criterion="latence", value="", claim="", file="notes.md"):
    return Finding(
        subject=subject, criterion=criterion, value=value, claim=claim, file=file, quote=quote
    )


FINDINGS = [
    finding("Orvet", "La latence médiane est de 340 ms."),
    finding("Orvet", "L'abonnement coûte 1 200 € par mois.", criterion="prix"),
    finding("Kelvia", "Median latency is 120 ms."),
    finding("Kelvia", "The contract runs for three years.", criterion="durée"),
]


def unsupported(markdown, findings=FINDINGS, request="", lang="fr"):
    found = unsupported_figures(markdown, findings, request=request, lang=lang)
    assert all(markdown[one.start : one.end] == one.text for one in found)
    return [(one.text, one.subject) for one in found]


@pytest.mark.parametrize("template", LATENCIES)
def test_figures_pass_with_their_own_subject_and_fail_with_the_other(template):
    assert unsupported(template.format(o="340", k="120")) == []
    swapped = unsupported(template.format(o="120", k="340"))
    expected = [("120", "Orvet")] * template.count("{o}") + [("340", "Kelvia")] * template.count(
        "{k}"
    )
    assert sorted((text[:3], subject) for text, subject in swapped) == expected


@pytest.mark.parametrize(
    "markdown",
    [
        "1. Orvet [3]\n2. Kelvia [3, 4]\n\n## 3. Suite\n\n### 3.1 Détails",
        "Orvet chiffre en AES-256 sur S3, au p95, selon ISO 27001 et SOC 2 Type 2.",
        "Deux voies : (1) garder Orvet ; (2) partir. Voir audit-2031.md, page 7.",
        "| Rang | Offre |\n|---|---|\n| 1 | Kelvia |\n| 2 | Orvet |",
        "Orvet coûte 1,2 k€ et répond en 0,34 s.",
        "Orvet coûte 1200 euros.",
        "Kelvia engage pour 3 ans, soit 36 mois.",
        "Orvet et Kelvia se situent entre 120 ms et 340 ms.",
        "Les latences vont de 120 à 340 ms.",
    ],
)
def test_numbering_names_and_other_spellings_are_not_flagged(markdown):
    assert unsupported(markdown) == []


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ("Orvet répond en **34 ms**.", ("34 ms", "Orvet")),
        ("Orvet coûte 340 €.", ("340 €", "Orvet")),
        ("Orvet répond en 340 s.", ("340 s", "Orvet")),
        ("Orvet sert 340 clients.", ("340", "Orvet")),
        ("Orvet coûte 200 €.", ("200 €", "Orvet")),
        ("L'écart est de 220 ms.", ("220 ms", "")),
        ("Orvet et Kelvia répondent en 340 ms.", ("340 ms", "Kelvia")),
    ],
)
def test_an_invented_or_altered_figure_is_flagged(markdown, expected):
    assert unsupported(markdown) == [expected]


def test_the_request_supports_its_figures_and_names_rivals_that_have_no_finding():
    request = "Comparer Orvet, Kelvia et Zantic pour 400 dossiers."
    assert unsupported("Orvet tient 400 dossiers.", request=request) == []
    assert unsupported("Zantic répond en 340 ms.", request=request) == [("340 ms", "Zantic")]


def test_a_quote_on_two_subjects_supports_each_figure_for_its_own():
    findings = [finding("Orvet", "Orvet répond en 340 ms, contre 95 ms pour Kelvia."), FINDINGS[2]]
    assert unsupported("Kelvia répond en 95 ms.", findings) == []
    assert unsupported("Orvet répond en 95 ms.", findings) == [("95 ms", "Orvet")]


def test_a_row_quoted_for_two_subjects_supports_each_one_s_value():
    row = "| Latence | 340 ms | 95 ms |"
    findings = [finding("Orvet", row, value="340 ms"), finding("Kelvia", row, value="95 ms")]
    assert unsupported("Orvet : 340 ms. Kelvia : 340 ms.", findings) == [("340 ms", "Kelvia")]


def test_a_requirement_is_not_given_to_the_subject_that_misses_it():
    findings = [*FINDINGS, finding("Projet Atlas", "La latence doit rester sous 200 ms.")]
    assert unsupported("Orvet dépasse le seuil de 200 ms.", findings) == []
    assert unsupported("Orvet répond en 200 ms.", findings) == [("200 ms", "Orvet")]


def test_a_short_name_covers_its_offers_which_do_not_cover_each_other():
    findings = [finding("Acme Pro 2", "Prix : 30 €."), finding("Acme Basic", "Prix : 10 €.")]
    assert unsupported("Acme coûte 10 €. Acme Pro 2 coûte 30 €.", findings) == []
    assert unsupported("Acme Basic coûte 30 €.", findings) == [("30 €", "Acme Basic")]


@given(st.lists(st.sampled_from([*"()|,.:\n#*-", " ", "Orvet", "Kelvia", " et ", "340", " vs "])))
def test_any_text_can_be_checked(pieces):
    assert all(any(map(str.isdigit, text)) for text, _ in unsupported("".join(pieces)))


@pytest.fixture
def corpus():
    Path("docs").mkdir()
    Path("docs/notes.md").write_text(
        "# Audit 2031\n\nOrvet répond en 340 ms\net coûte 1 200,50 €.\n"
    )
    Path("docs/prices.csv").write_text("vendor,latency_ms,price\nOrvet,340,120\n")
    return Corpus.open(Path("docs"))


@pytest.mark.parametrize(
    ("fields", "line"),
    [
        ({"quote": "en 340 ms et coûte 1 200,50 €", "value": "€1,200.50"}, 3),
        ({"quote": "répond en 340 ms", "claim": "En 2031, le p95 est de 340 ms."}, 3),
        ({"quote": "Orvet,340,120", "value": "340 ms", "file": "prices.csv"}, 2),
    ],
)
def test_a_sound_finding_gets_its_place(corpus, fields, line):
    assert check_finding(finding("Orvet", **fields), corpus).place == Place("line", line)


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"quote": "340 ms", "file": "../notes.md"}, "no such file"),
        ({"quote": "répond en 240 ms"}, "not in the file"),
        ({"quote": " . "}, "empty"),
        ({"quote": "mot " * 200}, "over 500"),
        ({"quote": "répond en 340 ms", "value": "34 ms"}, "figure 34 ms"),
        ({"quote": "répond en 340 ms", "claim": "Il coûte 1 200,50 €."}, "figure 1 200,50 €"),
    ],
)
def test_an_unsound_finding_is_told_why(corpus, fields, reason):
    assert reason in check_finding(finding("Orvet", **fields), corpus)
