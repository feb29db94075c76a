"""A bench that meets its cap, a quota or a kill loses nothing, and can be finished."""

import json
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from agentlab.runs.folders import exclusive
from tests.bench.cases import runs_of, small_case
from tests.support import journal_of, schema_of


@pytest.fixture
def command():
    return ["bench", "--case", str(small_case()), "--impl", "main", "--out", "b", "--json"]


def after_plans(gemini, plans, act):
    """Act on the first research request once so many trials have begun."""

    def script(request):
        begun = sum(schema_of(each) == "Plan" for each in gemini.requests)
        return act() if begun >= plans and schema_of(request) == "Research" else None

    gemini.script = script


@pytest.fixture
def stopped(cli, gemini, command):
    after_plans(gemini, 2, lambda: "daily_quota")
    done = cli(*command, "--passes", 3)
    gemini.script = lambda request: None
    return done


@pytest.mark.parametrize("jobs", [1, 4])
def test_the_cap_stops_between_trials_and_a_higher_one_finishes(cli, jobs):
    done = cli("bench", "--impl", "main", "--jobs", jobs, "--budget", 0.2, "--out", "b", "--json")
    runs = runs_of(done.json)
    assert (done.code, done.json["status"]) == (3, "stopped")
    assert {run["status"] for run in runs} == {"complete"}
    assert 0.1 < sum(run["cost_usd"] for run in runs) <= 0.2
    assert "agentlab resume b" in done.stderr

    again = cli("resume", "b", "--json")
    assert (again.code, len(runs_of(again.json))) == (3, len(runs))
    finished = cli("resume", "b", "--budget", 1, "--json")
    assert (finished.code, len(runs_of(finished.json))) == (0, 5)
    assert json.loads(Path("b/comparatif.json").read_text()) == finished.json


def test_a_model_with_no_price_is_capped_in_tokens(cli, command, monkeypatch):
    monkeypatch.setenv("AGENTLAB_TOKEN_BUDGET", "40000")
    done = cli(*command, "--model", "all=simulator:unpriced", "--passes", 200)
    runs = runs_of(done.json)
    assert done.code == 3
    assert {(run["status"], run["cost_usd"]) for run in runs} == {("complete", None)}
    assert sum(run["input_tokens"] + run["output_tokens"] for run in runs) <= 40000


def test_a_quota_stops_the_bench_with_what_it_has(stopped):
    assert stopped.code == 3
    assert [run["status"] for run in runs_of(stopped.json)] == ["complete", "stopped"]
    (config,) = stopped.json["configs"]
    assert config["means"]["cost_usd"] == config["runs"][0]["cost_usd"]
    assert "`agentlab resume b`" in stopped.stderr.splitlines()[-1]


def test_a_quota_lets_the_calls_of_other_jobs_end(cli, gemini, command):
    gemini.play(None, None, "daily_quota")
    assert cli(*command, "--passes", 6, "--jobs", 3).code == 3
    trials = list(Path("b/main").iterdir())
    assert len(trials) == 3
    for trial in trials:
        assert len(journal_of(trial, "envoi ")) == len(journal_of(trial, "appel "))


def test_a_resumed_trial_keeps_its_cost_and_loses_its_times(cli, stopped, monkeypatch):
    Path("elsewhere").mkdir()
    shutil.move("b", "elsewhere/moved")
    monkeypatch.chdir("elsewhere")
    done = cli("resume", "moved", "--json")
    (config,) = done.json["configs"]
    first, resumed, last = config["runs"]
    assert (done.code, resumed["resumed"], resumed["status"]) == (0, True, "complete")
    assert resumed["cost_usd"] == first["cost_usd"]
    assert config["means"]["duration_s"] == pytest.approx(
        (first["duration_s"] + last["duration_s"]) / 2
    )


def test_a_finished_bench_is_only_read(cli, gemini, command):
    cli(*command, "--passes", 1)
    paid, written = len(gemini.requests), Path("b/comparatif.json").stat().st_mtime_ns
    shutil.rmtree("case")
    assert cli("resume", "b").code == 0
    assert (len(gemini.requests), Path("b/comparatif.json").stat().st_mtime_ns) == (paid, written)


def test_changed_inputs_are_named_and_the_first_prompts_kept(cli, gemini, stopped):
    Path("case/corpus/more.md").write_text("Nothing about latency here.")
    Path("agentlab.toml").touch()
    Path("prompts").mkdir()
    Path("prompts/planner.md").write_text("EDITED")
    done = cli("resume", "b", "--json")
    assert "began: corpus" in done.stderr
    assert "began: prompts" in done.stderr
    assert "one configuration: corpus." in done.json["warnings"][0]
    assert not any("EDITED" in request.config.system_instruction for request in gemini.requests)


def test_after_a_kill_finished_work_is_not_paid_again(cli, gemini, command):
    reached = threading.Event()
    after_plans(gemini, 2, lambda: reached.set() or "timeout")
    arguments = [sys.executable, "-m", "agentlab", *command, "--passes", "3"]
    with subprocess.Popen(arguments, stderr=subprocess.DEVNULL) as process:
        assert reached.wait(120)
        assert "Another agentlab process" in cli("resume", "b").refusal()
        process.kill()
    gemini.script = lambda request: None
    Path("b/main/3").mkdir()
    Path("b/main/3/journal.jsonl").write_text('{"nom":"debut')
    assert cli("compare", "b", "--json").json["status"] == "stopped"

    done = cli("resume", "b", "--json")
    assert [run["status"] for run in runs_of(done.json)] == ["complete"] * 3
    assert sum(schema_of(request) == "Plan" for request in gemini.requests) == 3


def test_a_bench_that_is_held_or_newer_is_refused(cli, stopped):
    with exclusive(Path("b")):
        assert "Another agentlab process" in cli("review", "b").refusal()
    Path("b/bench.json").write_text('{"format": 3}')
    for name in ("resume", "compare", "review"):
        assert "format 3" in cli(name, "b").refusal()


def test_a_bench_whose_last_trial_was_resumed_alone_is_compared_again(cli, gemini, command):
    after_plans(gemini, 1, lambda: "daily_quota")
    cli(*command, "--passes", 1)
    gemini.script = lambda request: None
    assert cli("resume", "b/main/1").code == cli("resume", "b").code == 0
    assert json.loads(Path("b/comparatif.json").read_text())["status"] == "complete"
