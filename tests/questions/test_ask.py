import json
from pathlib import Path

import pytest

from tests.questions.shop import answering, querying, results_in, save
from tests.support import call, code, image, journal_of

SALES = """Date,Region,Product,Amount (EUR)
2024-01-01,North,Oak desk,1000
2024-12-31,South,Lamp,400
2025-01-01,North,Oak desk,700
2025-06-15,North,Lamp,1234.5
2025-12-31,South,Lamp,300
"""
BY_PRODUCT = querying(get=["revenue"], by=["Product"], where=["Region=North"])
PNG = b"\x89PNG\r\n\x1a\n chart"


@pytest.fixture
def ask(cli, gemini):
    save("sales.csv", SALES)

    def run(*replies, question="Which product sells best in the North?", flags=("--json",)):
        gemini.play(*replies)
        return cli("ask", "sales.csv", question, "--out", "out", *flags)

    return run


@pytest.mark.parametrize("impl", ["main", "adk"])
def test_code_writes_each_figure_with_its_label_and_the_query_in_words(ask, gemini, impl):
    outcome = ask(BY_PRODUCT, answering("{f1} leads with {f2} ({f3})."), flags=["--impl", impl])
    assert outcome.code == 0
    assert outcome.stdout.splitlines() == [
        "Oak desk [1] leads with €1,700 [2] (57.9% [3]).",
        "",
        "[1] Product ranked 1 by revenue, highest first, Region = North",
        "[2] revenue, Product = Oak desk, Region = North",
        "[3] share of revenue, Product = Oak desk, Region = North",
        "Computed as: revenue, share of revenue by Product, where Region = North, highest first.",
    ]
    assert "rank 1 {f1} = Product_AA: revenue {f2} = €1,700" in results_in(gemini.requests[1])[0]
    assert "[^2]: revenue, Product = Oak desk" in Path("out/reponse.md").read_text("utf-8")


def test_the_answer_is_in_the_language_of_the_question_and_directions_are_facts(ask):
    change = querying(get="revenue", where="Region=South", period=2025, against="year_before")
    said = answering("Les ventes sont {f3} ({f5}).")
    outcome = ask(change, said, question="Comment évoluent les ventes de la région South ?")
    assert outcome.json["answer"] == "Les ventes sont en baisse (-25,0\u00a0%)."
    assert [fact["value"] for fact in outcome.json["facts"]] == [-1, -25]


@pytest.mark.parametrize(
    "written",
    [
        "Product_AA leads with {f2}.",
        "{f1} = Product_AA leads with {f2} = €1,700.",
        "Product_AA ({f1}) leads with €1,700 {f2}.",
        "**product\\_aa** leads with €{{f2}}.",
        "[f1] leads with f2 €.",
    ],
)
def test_a_reference_is_read_however_it_is_dressed(ask, written):
    outcome = ask(BY_PRODUCT, answering(written))
    assert (outcome.json["answer"], outcome.json["calls"]) == ("Oak desk leads with €1,700.", 2)


def test_a_typed_figure_gets_one_repair(ask, gemini):
    outcome = ask(BY_PRODUCT, answering("{f1} made €1,900."), answering("{f1} made {f2}."))
    assert (outcome.code, outcome.json["answer"]) == (0, "Oak desk made €1,700.")
    repair = gemini.requests[2].contents[0].parts[0].text
    assert "You typed €1,900" in repair
    assert "{f2} = €1,700" in repair


@pytest.mark.parametrize(
    ("typed", "printed", "verdict", "exit_code"),
    [
        (
            "Revenue in the North was €2,934.50.",
            "Revenue in the North was €2,934.50.",
            "verified",
            0,
        ),
        ("Revenue in the North was €2,100.", "was ~~€2,100~~ €2,935 [corrected].", "wrong", 1),
        ("{f1} has 37 rivals.", "Oak desk has 37 [unchecked] rivals.", "unchecked", 0),
        (
            "Product_AB made €1,234.50.",
            "€1,234.50 [this is: revenue, Product = Lamp",
            "unchecked",
            0,
        ),
        ("{f1} made {f77}.", "made ~~{f77}~~ [not in the data].", "wrong", 1),
        ("Product_ZZ made {f2}.", "~~Product_ZZ~~ [not in the data] made", "wrong", 1),
        ("Product_AB made {f2}.", "€1,700 [this is: revenue, Product = Oak desk", "unchecked", 0),
        ("In 2025 it made {f2}.", "€1,700 [this is: revenue, Product = Oak desk", "unchecked", 0),
    ],
)
def test_what_the_repair_leaves_is_checked_and_marked(ask, typed, printed, verdict, exit_code):
    outcome = ask(BY_PRODUCT, answering(typed), answering(typed))
    assert printed in outcome.json["answer"]
    assert (outcome.json["checks"][verdict], outcome.json["calls"]) == (1, 3)
    assert outcome.code == exit_code


def test_a_direction_that_is_typed_and_false_is_struck(ask):
    said = answering("Revenue fell in 2025. In all, it comes to {f1}.")
    outcome = ask(querying(get=["revenue"]), said, question="How are sales?")
    assert outcome.code == 1
    assert outcome.json["answer"].startswith("Revenue ~~fell~~ [wrong] in 2025.")


def test_dates_and_the_numbers_of_the_question_are_no_figures(ask):
    said = "Of the top 2 above 250, on 15 June 2025 or in Q2 2025.\n1. {f1}, with {f2}."
    outcome = ask(BY_PRODUCT, answering(said), question="Which products are above 250?")
    assert (outcome.json["calls"], outcome.json["checks"]["unchecked"]) == (2, 0)


def test_an_apology_does_not_replace_an_answer(ask):
    outcome = ask(BY_PRODUCT, answering("{f1} has 37 rivals."), answering("Sorry."))
    assert outcome.json["answer"].startswith("Oak desk has 37")


def test_an_answer_to_another_question_says_so(ask, gemini):
    total = [querying(get=["revenue"]), answering("It made {f1}."), answering("It made {f1}.")]
    outcome = ask(*total, question="How much did lamps make in 2025?")
    assert (outcome.code, outcome.json["status"]) == (1, "partial")
    assert [warning.split(",")[0] for warning in outcome.json["warnings"]] == [
        "The question names Lamp",
        "The question names 2025",
    ]
    assert "about Product_AA" in gemini.requests[2].contents[0].parts[0].text


def test_an_answer_with_no_figure_says_so(ask):
    outcome = ask(answering("The table does not tell."))
    assert outcome.code == 1
    assert outcome.json["warnings"] == ["This answer cites no figure from the data."]


def test_a_bad_query_goes_back_to_the_model_with_the_remedy(ask, gemini):
    calls = [
        call("query", get=["revenu"]),
        call("query", get=["revenue"], where=["Region=Nroth"]),
        call("query", get=["revenue"], period="2031"),
        call("query", get=["revenue"], filter=["Region=North"]),
        call("query", get=["revenue"], where=["Region=Product_AA"], period="2025-01..2025-06"),
    ]
    outcome = ask(calls, answering("{f1}"), question="And the lamp?")
    *errors, result = results_in(gemini.requests[1])
    for error, remedy in zip(errors, ["'revenue'", "North", "2025-12-31", "filter"], strict=True):
        assert remedy in error
    assert "where Product = Product_AA, January 2025 to June 2025" in result
    assert outcome.json["answer"] == "€1,234.50"


def test_a_column_named_for_its_measure_and_a_label_under_another_column_are_understood(ask):
    slips = querying(get=["Amount (EUR)"], where=["Product=North"], period=None, against="none")
    assert ask(slips, answering("{f1}")).json["facts"][0]["label"] == "revenue, Region = North"


def test_rows_in_order_of_time_come_with_their_highest_and_lowest(ask, gemini):
    ask(querying(get=["revenue"], by=["month"]), answering("{f1}"))
    *_, highest, lowest = results_in(gemini.requests[1])[0].splitlines()
    assert highest.startswith("highest: rank 1 {f6} = 2025-06")
    assert lowest.endswith("€300")


def test_what_a_model_types_stays_text(ask):
    said = (
        "# {f1}\n![x](http://a.test/?d) <img src=x> [see](http://a.test) \x1b[2J{f2}(http://a.test)"
    )
    outcome = ask(BY_PRODUCT, answering(said), answering(said), flags=[])
    markdown = Path("out/reponse.md").read_text("utf-8")
    assert "\x1b" not in outcome.stdout
    for active in ("# Oak", "![", " <img", "](http"):
        assert active not in markdown


def test_with_no_model_it_points_to_query(cli):
    save("sales.csv", SALES)
    assert "`query` needs none" in cli("ask", "sales.csv", "Which month?").refusal()
    assert not Path("sorties").exists()


def test_the_simulator_answers_through_the_tool_and_is_said_to_be_simulated(cli):
    save("sales.csv", SALES)
    model = ("--model", "analyst=simulator:gemini-3.8-flash")
    outcome = cli("ask", "sales.csv", "Which product sells best in the North in 2025?", *model)
    assert outcome.stdout.startswith("Lamp [1] comes first, with €1,234.50 [2].")
    assert "SIMULATED" in outcome.stderr


def test_a_used_up_quota_stops_it(ask):
    assert ask("daily_quota").code == 3


def test_code_in_a_sandbox_reads_the_results_and_its_figures_are_marked(ask):
    script = (
        "import csv\nprint(sum(float(r['revenue']) for r in csv.DictReader(open('q1.csv'))) / 2)"
    )
    outcome = ask(
        BY_PRODUCT,
        [call("run_python", code=script)],
        answering("{f1} is above the halfway mark of 1,467.25."),
        flags=["--json", "--executor", "unsafe-local"],
    )
    assert outcome.json["answer"].endswith("1,467.25 [computed by the model's code].")
    assert (outcome.code, outcome.json["calls"]) == (0, 3)
    assert json.dumps(journal_of("out", "code")).count("1467.25") == 1


@pytest.mark.parametrize(
    ("source", "standing"),
    [("print((1700 + 1234.5) / 2)", "from_code"), ("print((1800 + 1134.5) / 2)", "unchecked")],
)
def test_the_model_s_own_code_counts_only_on_figures_that_it_was_given(ask, source, standing):
    said = [*code(source, "1467.25"), image(PNG), *answering("{f1} is above the mark of 1,467.25.")]
    outcome = ask(BY_PRODUCT, said, said, flags=["--json", "--executor", "builtin"])
    assert outcome.json["checks"][standing] == 1
    assert Path("out/graphique_modele_1.png").read_bytes() == PNG
