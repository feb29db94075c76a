"""Right and wrong statements about `offers/`, by a model that will not correct itself.

A finding is "subject | criterion | words that pick its sentence or row | value [| status]".
"""

import re
from pathlib import Path

import pytest

from tests.support import message_of, schema_of, text

OFFERS = Path(__file__).parent / "offers"
REQUEST = "Compare Brelix and Tovanne for 200,000 minutes a month."

PRICES = [
    "Brelix | price | now charges | $0.018 per minute",
    "Tovanne | price | Tovanne charges | $0.012",
]
OLD_PRICE = "Brelix | price | charges $0.015 | $0.015 per minute"
LATENCIES = [
    "Brelix | latency | latency of Brelix | 340 ms",
    "Tovanne | latency | latency of Tovanne | 120",
]
LIABILITY = "Brelix | liability | Liability | $1,200,000"
TAPE = "Brelix | limit | Uploads | 2,500 kg"
TEAM = "Tovanne | Team plan | Team | 950"
REVENUE = "Tovanne | revenue | Revenue | 812"
LAST_REVENUE = "Tovanne | revenue | Revenue | 655"
RESULT = "Tovanne | result | Operating result | 37"
ASSETS = "Tovanne | assets | Total assets | $48,210 million"
ON_PREMISES = "Brelix | on-premises | does not offer | offer on-premises deployment"


@pytest.fixture
def write(cli, gemini):
    """Gives the measures, the dossier's one section, and the whole dossier."""
    from agentlab.dossier.corpus import Corpus

    corpus = Corpus.open(OFFERS)
    passages = [passage for file in corpus.files for passage in corpus.read(file, 0, 99)]
    excerpts = [excerpt for passage in passages for excerpt in passage.excerpts]

    def pointed(line):
        subject, criterion, words, value, *status = line.split(" | ")
        own = (e for e in excerpts if words in e.text)
        excerpt = max(own, key=lambda e: e.file.endswith(".md"))
        finding = {"subject": subject, "criterion": criterion, "ids": [excerpt.id], "value": value}
        return finding | {"status": status[0] if status else "current"}

    def run(findings, prose, language="en"):
        plan = {
            "title": "Offers",
            "language": language,
            "subjects": ["Brelix", "Tovanne"],
            "tasks": [{"question": REQUEST}],
            "sections": [{"title": "Tested", "tasks": [1]}],
        }

        def reply(request):
            if schema_of(request) == "Plan":
                return [text(plan)]
            if schema_of(request) == "Research":
                return [text({"findings": list(map(pointed, findings))})]
            sections = [brief["section"] for brief in message_of(request)["write"]]
            return [text({"sections": [{"section": n, "text": prose} for n in sections]})]

        gemini.script = reply
        flags = ["--corpus", OFFERS, "--synthesis", "single", "--out", "run", "--json"]
        measures = cli("dossier", REQUEST, *flags).json
        dossier = Path("run/dossier.md").read_text().replace("\u00a0", " ").replace("\u202f", " ")
        section = dossier.split("## Tested\n\n")[1].split("\n\n")[0]
        return measures, re.sub(r" \[[\d, ]+\]", "", section), dossier

    return run


# The findings, the draft, and what the reader gets if that differs from the draft.
RIGHT = [
    (PRICES, "Brelix charges $0.018 per minute [f1] and Tovanne $0.012 [f2].", None),
    (
        PRICES,
        "Brelix charges ${f1} per minute and Tovanne {f2}.",
        "Brelix charges $0.018 per minute and Tovanne $0.012 per minute.",
    ),
    (
        PRICES,
        "For 200,000 minutes a month, Brelix costs {= 200,000 * f1} and Tovanne {= 200000 * f2}.",
        "For 200,000 minutes a month, Brelix costs $3,600 and Tovanne $2,400 (200,000 × $0.018 "
        "per minute = $3,600; 200,000 × $0.012 per minute = $2,400).",
    ),
    (
        LATENCIES,
        "Brelix takes {f1} and Tovanne {f2}, a gap of {= f1 - f2} ms.",
        "Brelix takes 340 ms and Tovanne 120 ms, a gap of 220 ms (340 ms − 120 ms = 220).",
    ),
    (
        PRICES,
        "Brelix, at $0.018, is {= (f1 / f2 - 1) * 100}% dearer than Tovanne, at $0.012.",
        "Brelix, at $0.018, is 50% dearer than Tovanne, at $0.012 "
        "(($0.018 per minute / $0.012 per minute − 1) × 100 = 50).",
    ),
    (LATENCIES, "Brelix takes 0.34 s [f1].", None),
    (PRICES, "Tovanne charges $0.72 per hour [f2].", None),
    (PRICES, "Tovanne charges 1.2 cents per minute [f2].", None),
    ([LIABILITY], "Brelix caps liability at $1.2 million [f1].", None),
    (
        ["Brelix | volume | processed | 48,731,902 minutes"],
        "Brelix processed about 48.7 million minutes [f1].",
        None,
    ),
    (["Brelix | limit | Uploads | 2.5 tonnes"], "Brelix accepts 2.5 tonnes of tape [f1].", None),
    (["Brelix | retention | keeps | 90 days"], "Brelix keeps recordings for 90 days [f1].", None),
    ([TEAM], "The Tovanne Team plan costs $950 a month with 99.9% uptime [f1].", None),
    ([TEAM], "Tovanne's Team plan costs {f1} a month.", "Tovanne's Team plan costs $950 a month."),
    (
        [REVENUE],
        "Tovanne had revenue of 812 in 2025 [f1].",
        "Tovanne had revenue of 812 (In $ millions) in 2025.",
    ),
    ([REVENUE], "Tovanne had revenue of $812 million in 2025 [f1].", None),
    ([REVENUE], "Tovanne had revenue of {f1}.", "Tovanne had revenue of $812 million (2025)."),
    (
        [REVENUE],
        "Tovanne's revenue was $812 million in 2025, against $655 million [f1].",
        "Tovanne's revenue was $812 million (2025) in 2025, against $655 million (2024).",
    ),
    (
        ["Brelix | support | critical | 30 minutes"],
        "Brelix answers critical tickets within 30 minutes [f1].",
        None,
    ),
    (["Brelix | notice | Notice | 90 days"], "Brelix requires 90 days of notice [f1].", None),
    (
        ["Tovanne | start | contract starts | 03/01/2026"],
        "The Tovanne contract starts on 1 March 2026 [f1].",
        None,
    ),
    (
        ["Brelix | discount | discount | 10% to 15%"],
        "Brelix gives charities 10% to 15% off [f1].",
        None,
    ),
    (PRICES, "Of the 2 vendors, Tovanne is cheaper at $0.012 [f2].", None),
    ([ASSETS], "Tovanne had total assets of $48,210 million in 2025 [f1].", None),
    (
        ["Tovanne | licence | licence granted | non-exclusive"],
        "The Tovanne licence is {f1}.",
        "The Tovanne licence is non-exclusive.",
    ),
    (
        PRICES,
        "We recommend Tovanne over Brelix: it costs {f2}.",
        "We recommend Tovanne over Brelix: it costs $0.012 per minute (for Tovanne).",
    ),
    (
        PRICES,
        "A minute costs $0.018 for Brelix and $0.012 for Tovanne. [f1][f2]",
        "A minute costs $0.018 for Brelix and $0.012 for Tovanne.",
    ),
    (PRICES, "Unlike Brelix, Tovanne charges $0.012 [f2].", None),
    (PRICES, "Prices run from $0.012 (Tovanne) to $0.018 (Brelix) [f1] [f2].", None),
    (PRICES, "At $0.012, Tovanne is a bargain [f2].", None),
    (PRICES, "Tovanne is the cheaper [f2]. It charges $0.012 [f2].", None),
    (
        PRICES,
        "Its emissions are not given [unknown].",
        "Its emissions are not given \\[not in the documents\\].",
    ),
]


@pytest.mark.parametrize(("findings", "prose", "printed"), RIGHT, ids=[row[1] for row in RIGHT])
def test_a_right_statement_stands_unmarked(write, findings, prose, printed):
    measures, section, _ = write(findings, prose)
    assert section == (printed or re.sub(r" \[f\d\]", "", prose))
    assert (measures["status"], measures["calls"]) == ("complete", 3)


def test_english_figures_are_printed_or_checked_in_french(write):
    findings = [PRICES[0], LIABILITY, "Brelix | availability | commits | 99,5 %", TAPE, REVENUE]
    prose = (
        "Brelix facture 0,018 $ la minute [f1], plafonne à 1,2 M$ [f2], garantit 99,5 % [f3] "
        "et accepte {f4}. Tovanne a vendu pour {f5} en 2025."
    )
    measures, section, _ = write(findings, prose, "fr")
    assert section.endswith("accepte 2 500 kg. Tovanne a vendu pour 812 M$ (Revenue) en 2025.")
    assert measures["status"] == "complete"


UNSOURCED = "**(unsourced figure)**"
WRONG = [
    (PRICES, "Brelix charges $0.021 per minute [f1].", f"$0.021 per minute {UNSOURCED}"),
    (LATENCIES, "Tovanne takes 340 ms [f1].", "340 ms **(warning: this is about Brelix)**"),
    (LATENCIES, "Brelix takes {f2} and Tovanne {f1}.", "120 ms **(warning: this is about Tov"),
    (LATENCIES, "Tovanne is fast [f2]. It takes {f1}.", "340 ms **(warning: this is about Bre"),
    (LATENCIES, "Tovanne is reliable [f1].", "**(warning: the source cited is about Brelix)**"),
    ([ON_PREMISES], "Brelix would {f1}.", "does not offer on-premises deployment"),
    (
        ["Brelix | support | Support is open | weekdays"],
        "Brelix is ISO 27001 certified [f1].",
        f"27001 {UNSOURCED}",
    ),
    (
        ["Brelix | availability | word accuracy | 94.1%"],
        "Brelix commits to 94.1% availability [f1].",
        "94.1% (the source says: “Its word accuracy is 94.1%.”)",
    ),
    (
        [LATENCIES[0], "Brelix | failover | failover | 900 ms"],
        "Brelix has a median latency of 900 ms [f1].",
        f"900 ms {UNSOURCED}",
    ),
    (
        [LATENCIES[0], "Brelix | failover | failover | 900 ms"],
        "Brelix has a median latency of {f2}.",
        "900 ms **(warning: this is about failover)**",
    ),
    ([OLD_PRICE], "Brelix charges {f1}.", "$0.015 per minute (disputed)"),
    (
        [f"{OLD_PRICE} | superseded", PRICES[0]],
        "Brelix currently charges $0.015 per minute [f1].",
        "$0.015 per minute (superseded)",
    ),
    (
        PRICES,
        "Brelix charges {f1}. Brelix was fined by the regulator for a data leak.",
        "data leak **(unsourced sentence)**",
    ),
    (PRICES, "Brelix is leaving the market [f7].", "**(the source cited does not exist)**"),
    (PRICES, "Brelix charges {f7}.", "**(the source cited does not exist)**"),
    ([LATENCIES[0], PRICES[1]], "Brelix takes 340 ms [f2].", f"340 ms {UNSOURCED}"),
    ([LAST_REVENUE], "Tovanne had revenue of 655 in 2025 [f1].", "from the column 2024)**"),
    ([LAST_REVENUE], "Tovanne had revenue of {f1} in 2025.", "from the column 2024)**"),
    ([REVENUE], "Tovanne had revenue of $655 million in 2025 [f1].", "**(warning"),
    ([ASSETS], "Tovanne had total assets of $44,905 million in 2025 [f1].", "**(warning"),
    ([REVENUE], "Tovanne had revenue of $812 in 2025 [f1].", f"$812 {UNSOURCED}"),
    ([REVENUE], "Tovanne had revenue of {f1} billion in 2025.", f"billion {UNSOURCED}"),
    ([RESULT], "Tovanne made an operating profit of 37 [f1].", f"37 {UNSOURCED}"),
    ([RESULT], "Tovanne made an operating profit of {f1}.", "−$37 million"),
    (PRICES, "Tovanne charges $0.012 per hour [f2].", f"per hour {UNSOURCED}"),
    (PRICES, "Tovanne charges {f2} per hour.", f"per hour {UNSOURCED}"),
    ([LIABILITY], "Brelix pays {f1} a month.", f"a month {UNSOURCED}"),
    (PRICES, "Brelix charges {f1} and has nine hundred staff.", f"nine hundred {UNSOURCED}"),
    (
        PRICES,
        "Brelix charges $0.018 [f1] and Tovanne $0.012 [f2], so Brelix is cheaper.",
        "cheaper **(the figures say the opposite)**",
    ),
    (PRICES, "Brelix includes 200,000 minutes free [f1].", f"200,000 minutes {UNSOURCED}"),
    (
        PRICES,
        "We recommend Tovanne over Brelix: it costs $0.018 per minute [f1].",
        "per minute **(warning: this is about Brelix)**",
    ),
    ([TAPE], "Brelix accepts up to 2.5 kg of tape [f1].", f"2.5 kg {UNSOURCED}"),
    (PRICES, "Brelix costs $3,600 [f1].", f"$3,600 {UNSOURCED}"),
    (PRICES, "Brelix costs {= f1 * 777}.", "**(cannot be computed)**"),
    (PRICES, "Brelix costs {= f1 / (f2 - f2)}.", "**(cannot be computed)**"),
    ([PRICES[0], LATENCIES[0]], "Brelix scores {= f1 + f2}.", "**(cannot be computed)**"),
    (PRICES, "Tovanne costs {= 200000 * f1}.", "**(warning: this is about Brelix)**"),
    (PRICES, "Brelix has charged {f1} since December.", f"December {UNSOURCED}"),
    (PRICES, "Brelix charges {f1} on LIBQ_2.34.", f"LIBQ_2.34 {UNSOURCED}"),
]


@pytest.mark.parametrize(("findings", "prose", "shown"), WRONG, ids=[row[1] for row in WRONG])
def test_a_wrong_statement_is_marked_labelled_or_cannot_be_written(write, findings, prose, shown):
    measures, section, _ = write(findings, prose)
    assert shown in section
    assert (measures["status"] == "partial") == ("**" in section)


@pytest.mark.parametrize(
    "finding",
    [
        "Brelix | certification | Support is open | ISO 27001",
        "Brelix | limit | Uploads | 2.5 kg",
        "Tovanne | revenue in 2025 | Revenue | 655",
        "Tovanne | latency | latency of Brelix | 340 ms",
    ],
)
def test_a_finding_that_its_source_does_not_bear_out_is_dropped(write, finding):
    measures, _, _ = write([finding], "")
    assert (measures["citations"], measures["checks"]["quotes_dropped"]) == ([], 1)


@pytest.mark.parametrize(
    ("finding", "cell"),
    [
        (ON_PREMISES, "Brelix does not offer on-premises deployment"),
        ("Brelix | on-premises | does not offer | yes", "Brelix does not offer on-premises"),
        ("Brelix | discount | discount | 15%", "10-15%"),
        ("Brelix | revenue | Liability | 200,000", None),
        (RESULT, "−$37 million (Operating result, 2025)"),
        (OLD_PRICE, "$0.015 per minute [1] or $0.018 per minute [2] (disputed)"),
    ],
)
def test_a_cell_of_the_table_is_never_clipped(write, finding, cell):
    _, _, dossier = write([finding], "See [f1].")
    assert f"| {cell}" in dossier if cell else "200,000 [" not in dossier


def test_a_row_is_cited_with_its_headers_and_its_unit(write):
    [cited] = write([ASSETS], "Tovanne owns {f1}.")[0]["citations"]
    assert (cited["file"], cited["page"]) == ("tovanne-accounts.pdf", 1)
    assert re.search("in millions.*2025.*2024", cited["context"], re.IGNORECASE)
    page = Path("run/dossier.html").read_text()
    assert re.search(r'popovertarget="source-1".*id="source-1".*"answer">\W*48,210<', page, re.S)
