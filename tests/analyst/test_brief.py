"""What goes to a model, and what is kept of what comes back."""

import csv
from decimal import Decimal

import pytest

from agentlab.analyst.agent.commentary import commentary_of
from agentlab.analyst.agent.privacy import StandIns
from agentlab.analyst.agent.table import fit_table
from agentlab.analyst.sales import MONTH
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


def test_the_column_that_the_question_names_keeps_its_detail_first():
    assert list(fit_table(WIDE, 2_500, "Which product leads?").columns) == [MONTH, "product"]


@pytest.mark.parametrize(
    ("question", "sent"),
    [
        ("et JEANNE  martin, en 2025 ?", "et Anon-AAA, en 2025 ?"),
        ("Combien pour Martin dans le Nord ?", "Combien pour Anon-AAA / Anon-AAB dans le Nord ?"),
        ("lea@example.invalid a-t-elle acheté ?", "Anon-AAC a-t-elle acheté ?"),
        ("Et le 06 39 98 00 01 ?", "Et le Anon-AAD ?"),
    ],
)
def test_a_question_is_sent_without_the_people_that_it_names(question, sent):
    people = ["Jeanne Martin", "Martin Nord", "lea@example.invalid", "06 39 98 00 01", "2025"]
    rows = [(None, "Nord", name, 100 - rank) for rank, name in enumerate(people)]
    stand_ins = StandIns(sales_of(rows, ("region", "client"), personal=["client"]), ["client"])
    assert stand_ins.hide(question) == sent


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
