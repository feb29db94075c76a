"""`dossier --cases`."""

import json
import re
from pathlib import Path

import pytest

from tests.bench.cases import small_case
from tests.bench.simulation import COMPARE, auto_bench
from tests.support import message_of, schema_of

QUESTIONS = [f"What is the latency of {name}?" for name in ("Arvel", "Brume", "<b>|Arvel</b>")]


@pytest.fixture
def batch(cli):
    corpus = small_case() / "corpus"
    rows = [f"q{number},{question}" for number, question in enumerate(QUESTIONS * 2)]
    Path("q.csv").write_text("\n".join(["id,input", *rows]))
    return lambda *flags: cli(
        "dossier", "--cases", "q.csv", "--corpus", corpus, "--out", "b", *flags
    )


def test_each_row_gets_a_dossier_and_a_line_in_the_index(batch, cli):
    done = batch("--json")
    assert (done.code, done.json["status"]) == (0, "complete")
    assert [each["input"] for each in done.json["dossiers"]] == QUESTIONS * 2
    assert "210 ms" in Path("b/q0/dossier.md").read_text()
    assert "480 ms" in Path("b/q1/dossier.md").read_text()
    assert "6/6" in done.stderr
    index = Path("b/index.md").read_text()
    assert re.findall(r"\]\((.*?)\)", index) == [f"q{number}/dossier.md" for number in range(6)]
    assert "SIMULATED" in index
    assert "<b>" not in index
    assert json.loads(Path("b/index.json").read_text()) == done.json
    assert len(cli("show", "b", "--json").json["runs"]) == 6


def test_the_estimate_comes_from_the_first_dossiers(batch):
    done = batch("--json", "--jobs", 1)
    announced = re.findall(r"[Ee]xpect .*?\$([\d.]+)", done.stderr)
    assert float(announced[0]) == pytest.approx(done.json["cost_usd"], rel=0.2)


def test_one_cap_holds_for_all_and_resume_pays_for_none_twice(batch, cli, gemini):
    def quota_on_the_third(request):
        plans = sum(schema_of(each) == "Plan" for each in gemini.requests)
        return "daily_quota" if plans == 3 else None

    gemini.script = quota_on_the_third
    stopped = batch("--json", "--jobs", 1)
    statuses = [each["status"] for each in stopped.json["dossiers"]]
    assert statuses == ["complete"] * 2 + ["stopped"] + ["not started"] * 3
    assert (stopped.code, "finishes the batch" in stopped.stderr) == (3, True)

    gemini.script = lambda request: None
    cap = 2.1 * stopped.json["cost_usd"]
    capped = cli("resume", "b", "--budget", cap, "--json")
    assert capped.code == 3
    assert stopped.json["cost_usd"] < capped.json["cost_usd"] <= cap

    assert "6 complete" in cli("resume", "b", "--budget", 1).stdout
    planned = [message_of(each)["request"] for each in gemini.requests if schema_of(each) == "Plan"]
    assert [planned.count(question) for question in QUESTIONS[:2]] == [2, 2]


@pytest.mark.parametrize("flag", ["--approve", "Another question?"])
def test_a_batch_takes_no_question_and_no_approval(batch, flag):
    assert "--cases cannot go with" in batch(flag).refusal()


def test_the_first_dossiers_are_drawn_from_all_through_the_file():
    manifest = auto_bench(1, COMPARE, passes=1, cases=400).model_copy(update={"batch": True})
    rows = [int(case.name) for case, _ in manifest.sequence()]
    assert rows[:18] == [*range(0, 400, 25), 1, 2]
    assert sorted(rows) == list(range(400))
