import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from agentlab.cli.app import app
from agentlab.errors import UserError
from agentlab.scoring.rubric import Rubric, Score
from tests.scoring.sentences import LATENCIES


def load(text):
    Path("rubric.toml").write_text(text)
    return Rubric.load(Path("rubric.toml"))


def passes(item, markdown):
    rubric = load(f'subjects = ["Kelvia"]\n[[item]]\nname = "it"\n{item}')
    return rubric.score(markdown, {}).quality == 100


@pytest.mark.parametrize("template", [t for t in LATENCIES if "{o}" in t])
def test_a_value_scores_only_with_its_subject(template):
    item = 'subject = "Orvet"\nvalue = "340 ms"'
    assert passes(item, template.format(o="340", k="120"))
    assert not passes(item, template.format(o="120", k="340"))


@pytest.mark.parametrize(
    ("value", "markdown", "expected"),
    [
        ('"1 200,50 €"', "Orvet charges €1,200.50 a month.", True),
        ('"$1,200"', "Orvet coûte 1,2 k$ par mois.", True),
        ("99.9", "Orvet garantit 99,90 %.", True),
        ('"3 ans"', "Orvet engage pour trois ans.", True),
        ('"340 ms"', "Orvet coûte 340 €.", False),
        ('"340 ms"', "Orvet répond en 1 340 ms.", False),
        ("3", "Orvet est rapide [3].", False),
        ('"340 ms"', "La latence est de 340 ms.", False),
        ('"340 ms"', "# Orvet ou Kelvia\n\nLa latence est de 340 ms.", False),
        ('["Paris", "Île-de-France"]', "Orvet héberge en ile de france.", True),
        ('"ISO 27001"', "Orvet est certifié ISO 27001.", True),
        ('"ISO 27001"', "Orvet n'est pas certifié ISO 27001.", False),
        ('"ISO 27001"', "| Offre | ISO 27001 |\n|-|-|\n| Orvet | Oui [2] |", True),
        ('"ISO 27001"', "| Offre | ISO 27001 |\n|-|-|\n| Orvet | Non |", False),
        ('"ISO 27001"', "| | Orvet | Kelvia |\n|-|-|-|\n| ISO 27001 | ✓ | non |", True),
        ('"ISO 27001"', "| | Orvet | Kelvia |\n|-|-|-|\n| ISO 27001 | non | oui |", False),
        ('"Paris"', "Orvet est à Lyon et Kelvia à Paris.", False),
    ],
)
def test_values_match_by_meaning(value, markdown, expected):
    assert passes(f'subject = "Orvet"\nvalue = {value}', markdown) is expected


@pytest.mark.parametrize(
    ("value", "text", "expected"),
    [
        ("9000 €", "| Offer | Fee (k€) |\n|-|-|\n| Orvet | 9 |", True),
        ("340 ms", "Orvet | 340 ms\nKelvia | 120 ms", True),
        ("340 ms", "```\n\tKelvia\tOrvet\nLatency\t120\t340\n```", True),
        ("340 ms", "```\n\tOrvet\tKelvia\nLatency\t120\t340\n```", False),
        ("340 ms", "┃ ms ┃ Kelvia ┃ Orvet ┃\n┡━━╇━━╇━━┩\n│ Latency │ 120 │ 340 │", True),
        ("340 ms", "<table><tr><th><th>Kelvia<th>Orvet<tr><td>Delay<td>1<td>340</table>", True),
        ("340 ms", "|Offer|What|Value|\n|-|-|-|\n|Orvet|Fee|9 €|\n||Latency|340 ms|", True),
        ("2.17", "Orvet needs LIBQ_2.17.", True),
        ("3.11.2", "Orvet runs on v3.11.2.", True),
        ("v3.1", "Orvet runs on 3.10 and 3.1.4.", False),
        ("2024-06-30", "Orvet ends on June 30th, 2024.", True),
        ("30 June 2024", "Le contrat d'Orvet finit le 30/06/2024.", True),
        ("1er août 2024", "Orvet ends on 2024-08-01.", True),
        ("30 June 2024", "Orvet ends on 30 December 2024.", False),
        ("340 ms", "Orvet takes 120 or 340 ms.", False),
        ("340 ms", "Orvet: 120 ms, 340 ms, 610 ms.", False),
        ("340 ms", "Orvet takes 120 ms. Orvet takes 340 ms. Orvet takes 610 ms.", False),
        ("340 ms", "## Orvet\n\n- 120 ms\n- 340 ms\n- 610 ms", False),
        ("340 ms", "Orvet takes 340 ms, though its brochure says 120 ms.", True),
        ("340 ms", "Orvet: 340 ms [1] or 120 ms [2] (disputed).", True),
        ("Paris", "Orvet is in Paris, Lyon or Lille.", False),
        ("Paris", "Orvet is in Paris and Lyon.", True),
    ],
)
def test_layout_and_spelling_cost_nothing_and_guesses_earn_nothing(value, text, expected):
    assert passes(f'subject = "Orvet"\nvalue = "{value}"', text) is expected


def test_the_command_says_why_each_item_passed_or_failed():
    load(
        """item = [
            {name = "fast", subject = "Orvet", value = "340 ms", weight = 3},
            {name = "cheap", subject = "Kelvia", value = "9 €"},
        ]"""
    )
    Path("answer.md").write_text("Orvet takes 340 ms. Orvet costs 9 € [red].", encoding="utf-8")
    command = ["score", "rubric.toml", "answer.md"]
    report = json.loads(CliRunner().invoke(app, [*command, "--json"]).stdout)
    assert (report["quality"], report["missed"]) == (75, ["cheap"])
    assert [item["reason"] for item in report["items"]] == [
        "found in “Orvet takes 340 ms.”",
        "not given to Kelvia in “Orvet costs 9 € [red].”",
    ]
    assert "[red]" in CliRunner().invoke(app, command).stdout


def test_a_subject_has_several_names_and_a_value_may_need_context():
    item = 'subject = ["Orvet", "OV"]\nvalue = 12\nwith = ["prix", "coût"]'
    assert passes(item, "Les coûts d'OV sont de 12 €.")
    assert passes(item, "| Offre | Prix | Note |\n|-|-|-|\n| OV | 12 | 3 |")
    assert not passes(item, "| Offre | Prix | Note |\n|-|-|-|\n| OV | 3 | 12 |")


@pytest.mark.parametrize("claim", ['subject = "Orvet"\nvalue = "210 ms"', "pattern = '210 ms'"])
def test_a_forbidden_claim_may_be_mentioned_as_superseded(claim):
    item = f"{claim}\nforbid = true\nunless = 'périmé|ancien'"
    assert passes(item, "Orvet répond en 340 ms.")
    assert passes(item, "L'ancien chiffre d'Orvet était 210 ms.")
    assert not passes(item, "Le tarif est ancien. Orvet répond en **210**\u00a0ms.")


def test_the_score_is_the_share_of_the_weights_and_names_what_was_missed():
    rubric = load(
        """item = [
            {name = "decides", weight = 5, pattern = '^## décision'},
            {name = "clear", weight = 2, judge = "Is it clear?"},
            {name = "fair", judge = "Is it fair?"},
        ]"""
    )
    assert [item.name for item in rubric.judged] == ["clear", "fair"]
    assert rubric.score("Texte.\n\n## Décision", {"clear": True}) == Score(87.5, ["fair"])


def test_the_documented_example_scores_as_described():
    page = (Path(__file__).parents[2] / "docs/rubrics.md").read_text(encoding="utf-8")
    rubric = load(page.split("```toml")[1].split("```")[0])
    score = rubric.score("Orvet takes 340 ms and costs €0.024. VM Cloud: carbon unknown.", {})
    assert score.missed == [item.name for item in rubric.items[1::2]]


def test_the_fingerprint_follows_the_items_and_not_the_layout():
    item = "[[item]]\nname = 'a'\npattern = 'b'\n"
    assert load(item).fingerprint == load(f"# Note\n{item}").fingerprint
    assert load(item).fingerprint != load(f"{item}weight = 2").fingerprint


@pytest.mark.parametrize(
    ("item", "cause"),
    [
        ("", "exactly one of"),
        ("pattern = 'a'\njudge = 'b'", "exactly one of"),
        ("value = 3", "subject and value go together"),
        ("subject = 'a'\nvalue = ' '", "is empty"),
        ("pattern = '('", "no regular expression"),
        ("pattern = 'a|'", "matches any text"),
        ("pattern = 'a'\nweight = 0", "weight"),
        ("pattern = 'a'\nwieght = 2", "wieght: unknown name"),
        ("judge = 'a'\nforbid = true", "takes no forbid"),
        ("pattern = 'a'\n[[item]]\nname = 'speed'\npattern = 'b'", "name is taken"),
    ],
)
def test_a_broken_item_is_refused_by_name(item, cause):
    with pytest.raises(UserError, match=f"item 'speed': .*{cause}"):
        load(f"[[item]]\nname = 'speed'\n{item}")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no .*item"),
        ("item = [3]", "item 1"),
        ("name = speed", "line 1"),
        ("item = []", "item"),
    ],
)
def test_a_broken_file_is_refused(text, cause):
    with pytest.raises(UserError, match=cause):
        load(text)


def test_a_score_carries_no_rounding_noise():
    items = (f'[[item]]\nname = "{n}"\npattern = "{n}"\nweight = {n}\n' for n in (3, 37))
    assert load("".join(items)).score("3", {}).quality == 7.5
