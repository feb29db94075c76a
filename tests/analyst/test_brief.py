"""What goes to a model, and what is kept of what comes back."""

import csv
from dataclasses import replace
from decimal import Decimal

import pytest

from agentlab.analyst.agent.commentary import commentary_of
from agentlab.analyst.agent.consultation import Consultation
from agentlab.analyst.agent.privacy import StandIns
from agentlab.analyst.agent.table import fit_table
from agentlab.analyst.executor import ModelSide
from agentlab.analyst.report.document import Draft
from agentlab.analyst.sales import MONTH, Dimension, Ranking, Totals
from agentlab.analyst.writeup import write_up
from agentlab.figures.markdown import split_passages
from tests.analyst.made_up import months, sales_of

WIDE = sales_of(
    [
        (month, f"Region {n % 3}", f"Product {n}", Decimal(n) / 4)
        for month in months(2025)
        for n in range(300)
    ],
    ("region", "product"),
)


@pytest.mark.parametrize(
    ("room", "columns"),
    [
        (50, {}),
        (1_500, {MONTH: None, "region": None}),
        (16_000, {MONTH: None, "region": None, "product": 20}),
        (500_000, {MONTH: None, "region": None, "product": None}),
    ],
)
def test_the_table_is_aggregated_to_fit_and_loses_no_row(room, columns):
    table = fit_table(WIDE, room)
    rows = list(csv.DictReader(table.csv.splitlines()))
    assert table.columns == columns
    assert len(table.csv) <= room
    assert sum(Decimal(row["amount"]) for row in rows) == table.total == 134_550
    assert sum(int(row["source_rows"]) for row in rows) == 3_600


@pytest.mark.parametrize("question", ["Which products lead?", "How did Product 299 do?"])
def test_the_column_that_the_question_names_keeps_its_detail_first(question):
    assert list(fit_table(WIDE, 2_500, question).columns) == [MONTH, "product"]


@pytest.mark.parametrize(
    ("question", "sent"),
    [
        ("et JEANNE  martin, en 2025 ?", "et Anon-AAA, en 2025 ?"),
        ("Combien pour Martin dans le Nord ?", "Combien pour Anon-AAA / Anon-AAB dans le Nord ?"),
        ("Jeanne a-t-elle acheté ?", "Anon-AAA a-t-elle acheté ?"),
        ("lea@example.invalid a-t-elle acheté ?", "Anon-AAC a-t-elle acheté ?"),
        ("Et le 06 39 98 00 01 ?", "Et le Anon-AAD ?"),
    ],
)
def test_a_question_is_sent_without_the_people_that_it_names(question, sent):
    people = ["Jeanne Martin", "Martin Nord", "lea@example.invalid", "06 39 98 00 01", "2025"]
    rows = [(None, "Nord", name, 100 - rank) for rank, name in enumerate(people)]
    stand_ins = StandIns(sales_of(rows, ("region", "client"), personal=["client"]), ["client"])
    assert stand_ins.hide(question) == sent


def test_the_leaders_of_a_column_too_large_to_keep_get_stand_ins_too():
    cell = Totals(Decimal(5), None, 1)
    sales = replace(
        sales_of([(None, "Nord", 5), (None, "Sud", 5)]),
        dimensions=(Dimension("client", 200_000, personal=True),),
        rankings={"client": Ranking({"Jeanne Martin": cell}, cell, None)},
    )
    brief = Consultation.about(Draft.of(sales, "en"), "builtin", ModelSide()).brief
    assert "Anon-AAA" in brief.message
    assert "Jeanne" not in repr(brief)
    assert write_up(Draft.of(sales, "en"), None)[1].wrong == 0


def test_a_name_comes_back_as_text():
    stand_ins = StandIns(
        sales_of([(None, "<b>*Al*</b>", 1)], ("client",), personal=["client"]), ["client"]
    )
    assert stand_ins.restore("anon-aaa, Anon-ZZZ") == r"\<b\>\*Al\*\</b\>, Anon-ZZZ"


@pytest.mark.parametrize(
    "hiding_place",
    [
        "`total: 999`",
        "```\ntotal: 999\n```",
        "~~~\ntotal: 999\n~~~",
        "Text.\n\n        total: 999",
        "Text.\n\n\ttotal: 999",
        "-      total: 999",
        "<!-- total: 999 -->",
        "<div title='total: 999'>",
        "```markdown\n## Trends\ntotal: 999\n```",
        "```\ntotal: 999",
    ],
)
def test_a_figure_is_either_removed_or_seen_by_the_checker(hiding_place):
    kept = "\n\n".join(commentary_of(hiding_place, has_question=False).sections().values())
    assert ("999" in kept) == any("999" in passage.text for passage in split_passages(kept))


def test_sections_are_found_under_the_headings_that_models_write():
    said = commentary_of(
        "# Report\nIt is 3.\n### 1) Key Figures\nA\n**Tendances :**\nB\n## Nord\nC\n"
        "## IV. Trois recommandations\nD",
        has_question=True,
    )
    assert said.sections() == {
        "answer": "It is 3.",
        "key_figures": "A",
        "trends": "B\n#### Nord\nC",
        "recommendations": "D",
    }


@pytest.mark.parametrize(
    ("heading", "section"),
    [
        ("Actions proposées", "recommendations"),
        ("Plan d'action", "recommendations"),
        ("Next steps", "recommendations"),
        ("Transactions", "key_figures"),
    ],
)
def test_advice_is_found_under_its_other_names(heading, section):
    assert list(commentary_of(f"## {heading}\nA", has_question=False).sections()) == [section]
