"""Model-labelled sentences, whose figures were computed by code."""

import json
from pathlib import Path

import pytest

from agentlab.verify import check_text

DATA = Path(__file__).parent / "data"


def lines_of(name):
    return (DATA / name).read_text("utf-8").splitlines()


def overall(text, dataset):
    verdicts = {claim.verdict for claim in check_text(text, dataset)}
    if "wrong" in verdicts:
        return "wrong"
    if not verdicts:
        return "no claim"
    return "verified" if verdicts == {"verified"} else "unchecked"


@pytest.mark.parametrize("line", lines_of("claims.jsonl"), ids=lambda line: line[10:50])
def test_a_plain_claim_gets_its_label(audio, line):
    example = json.loads(line)
    assert overall(example["text"], audio) == ("verified" if example["ok"] else "wrong")


@pytest.mark.parametrize("line", lines_of("shop-claims.jsonl"), ids=lambda line: line[10:50])
def test_what_is_not_revenue_is_not_taken_for_it(shop, line):
    example = json.loads(line)
    assert overall(example["text"], shop) in example["expected"]
    if "corrected to" in example["expected"]:
        (wrong,) = [each for each in check_text(example["text"], shop) if each.verdict == "wrong"]
        assert example["expected"].endswith(f"{wrong.expected:.2f}")


@pytest.mark.parametrize("text", lines_of("never-verified.txt"))
def test_a_figure_is_not_verified_for_being_somewhere_in_the_data(audio, text):
    assert overall(text.replace("\\n", "\n"), audio) != "verified"


@pytest.mark.parametrize("text", lines_of("never-accused.txt"))
def test_targets_and_loose_prose_are_not_accused(audio, text):
    assert overall(text.replace("\\n", "\n"), audio) != "wrong"
