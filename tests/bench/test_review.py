import json
from pathlib import Path

import pytest

from tests.bench.cases import small_case


@pytest.fixture(autouse=True)
def bench(cli):
    cli("bench", "--case", small_case(), "--parallel", "4,1", "--passes", 3, "--out", "b")


def test_the_reading_is_blind_and_balanced(cli):
    done = cli("review", "b", "--sample", 4, "--json", input="80\n70,5\n60\n90\n")
    assert done.stderr.count("Your score") == 4
    assert "Arvel" in done.stderr
    assert "parallele" not in done.stderr
    assert "sequentiel" not in done.stderr
    scores = done.json["scores"]
    assert [score["config"] for score in scores] == ["parallele"] * 2 + ["sequentiel"] * 2
    assert sorted(score["score"] for score in scores) == [60, 70.5, 80, 90]


def test_each_score_is_kept_and_never_asked_again(cli):
    cli("review", "b", input="101\nnan\n40\ns\n")
    assert [score["score"] for score in json.loads(Path("b/review.json").read_text())] == [40]
    done = cli("review", "b", "--sample", 3, "--json", input="50\n60\n70\n")
    assert sorted(score["score"] for score in done.json["scores"]) == [40, 50, 60]


def test_agreement_with_the_rubric(cli):
    for quality, journal in zip(range(40, 100, 10), Path("b").rglob("journal.jsonl"), strict=True):
        *lines, last = journal.read_text().splitlines()
        ended = json.loads(last)
        ended["results"]["quality"] = quality
        journal.write_text("\n".join([*lines, json.dumps(ended), ""]))
        trial = journal.parent.relative_to("b").as_posix()
        given = {"trial": trial, "score": quality - 5, "given_at": "2027-01-01T00:00:00Z"}
        saved = Path("b/review.json")
        saved.write_text(
            json.dumps([*json.loads(saved.read_text() if quality > 40 else "[]"), given])
        )
    agreement = cli("review", "b", "--json").json["agreement"]
    assert agreement == pytest.approx({"dossiers": 6, "mean_gap": 5, "bias": -5, "spearman": 1})
    assert "The rubric scores 5.0 higher." in " ".join(cli("review", "b").stdout.split())


def test_a_folder_that_is_no_bench_is_left_untouched(cli):
    assert "is not a bench" in cli("review", "case").refusal()
    assert not Path("case/.lock").exists()
