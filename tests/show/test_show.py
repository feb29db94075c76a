import shutil
from pathlib import Path

import pytest

from agentlab.resources import bundled
from agentlab.runs.events import Execution, TaskEnded
from tests.cost.journals import FLASH, Recording, run_costing
from tests.support import code, text


def words(outcome):
    assert outcome.code == 0, outcome.stderr
    return " ".join(outcome.stdout.split())


@pytest.mark.parametrize("impl", ["main", "adk"])
def test_show_agrees_with_the_dossier_and_changes_nothing(cli, impl):
    measures = cli("dossier", "--impl", impl, "--out", "run", "--json").json
    before = {file: file.read_bytes() for file in Path("run").iterdir()}
    answer = cli("show", "run", "--json").json
    assert {name: answer[name] for name in measures} == measures
    assert len(answer["attempts"]) == measures["calls"]
    assert answer["critical_path"][0] == "plan"
    shown = cli("show", "run/dossier.md").stdout
    assert all(task["task"] in shown for task in answer["tasks"])
    assert "SIMULATED" in shown
    assert "notional" in shown
    assert "\x1b" not in shown
    assert {file: file.read_bytes() for file in Path("run").iterdir()} == before


def test_retries_are_listed_one_by_one(cli, gemini):
    gemini.play("server_error", "empty")
    cli("dossier", "--out", "run")
    shown = words(cli("show", "run"))
    assert "plan, attempt 1, server_error" in shown
    assert "plan, attempt 2, empty" in shown
    assert "(2 failed)" in shown


def test_a_journal_cut_anywhere_can_be_shown_and_costed(cli):
    cli("dossier", "--out", "run")
    journal = Path("run/journal.jsonl")
    whole = journal.read_bytes()
    for size in range(whole.index(b"\n") + 1, len(whole), len(whole) // 12):
        journal.write_bytes(whole[:size])
        shown = words(cli("show", "run"))
        assert "stopped: the run has not ended" in shown
        assert "agentlab resume run" in shown
        assert "at least" in words(cli("cost", "--dossiers", 9, "--from", "run"))


def test_the_summary_keeps_unknown_lost_and_judge_costs_apart(cli):
    run = Recording("run", models={"judge": FLASH, "researcher": "house-model"})
    run.call("researcher", output_tokens=9).call("judge", output_tokens=1000)
    run.send("writer", output_tokens=2000)
    run.end("partial", reason="task 2 failed", results={"quality": 0, "missed": ["the price"]})
    shown = words(cli("show", "run"))
    assert "Status partial: task 2 failed" in shown
    assert "Cost unknown" in shown
    assert "$0.0150 more at most" in shown
    assert "judge apart: $0.0075" in shown
    assert "Quality 0 out of 100 Missed the price" in shown
    assert "SIMULATED" not in shown


def test_an_analysis_shows_its_code_its_results_and_what_failed(cli, gemini):
    failed = code("print(sales.totl)", "AttributeError: totl", "OUTCOME_FAILED")
    gemini.play([*failed, *code("print(6 * 7)", "42"), text("Done.")])
    cli("analyse", bundled("samples") / "ventes.csv", "--out", "run")
    shown = words(cli("show", "run"))
    assert "FAILED 1 print(sales.totl) Result: AttributeError: totl" in shown
    assert "ok 1 print(6 * 7) Result: 42" in shown
    assert [e["ok"] for e in cli("show", "run", "--json").json["executions"]][:2] == [False, True]
    assert "no dossier" in cli("show", "run", "--tasks", 2).refusal()
    assert "2 runs at" in cli("cost", "--dossiers", 2, "--from", "run").stdout


def test_an_analysis_without_a_model(cli):
    cli("analyse", bundled("samples") / "ventes.csv", "--out", "run")
    assert "No model was called" in words(cli("show", "run"))


def test_foreign_text_stays_text_and_a_long_output_keeps_its_end(cli):
    foreign = "[bold]x[/nope] \x1b[2J\x1b]0;title\x07"
    output = "\n".join([foreign, *map(str, range(500)), "ValueError: last"])
    run = Recording("run").begin("writer", "w", 0, title=foreign)
    run.write(Execution(task="w", executor="local", code=foreign, output=output, ok=False))
    run.write(TaskEnded(at_s=1, task="w", error=foreign)).end("partial", reason=foreign)
    shown = cli("show", "run").stdout
    assert not {"\x1b", "\x07"} & set(shown)
    assert shown.count("[bold]x[/nope]") == 5
    assert "ValueError: last" in shown
    assert "462 more lines" in shown


def test_a_bench_lists_its_trials_and_is_costed_by_configuration(cli):
    report = cli("bench", "--parallel", "4,1", "--passes", 2, "--out", "bench", "--json").json
    costs = cli("cost", "--dossiers", 1, "--from", "bench", "--json").json["configs"]
    assert {config["name"]: len(config["runs_usd"]) for config in costs} == {
        config["name"]: 2 for config in report["configs"]
    }
    *_, killed, never_run = (Path(r["folder"]) for r in cli("show", "bench", "--json").json["runs"])
    journal = killed / "journal.jsonl"
    journal.write_bytes(journal.read_bytes()[:-2])
    shutil.rmtree(never_run)
    shown = words(cli("show", "bench"))
    assert f"{killed.relative_to('bench')} stopped" in shown
    assert "2 complete, 1 stopped, 1 not started." in shown


def test_a_folder_lists_its_runs_in_order(cli):
    for number in range(1, 12):
        run_costing(f"runs/{number}", 0.03, simulated=number == 2)
    runs = cli("show", "runs", "--json").json["runs"]
    assert [Path(run["folder"]).name for run in runs] == [str(n) for n in range(1, 12)]
    assert "2 (simulated) complete" in words(cli("show", "runs"))


@pytest.mark.parametrize(
    ("content", "named"),
    [("", "does not start"), ("<html>\n", "does not"), ('{"format": 9}\n', "format 9")],
)
def test_what_is_not_a_journal_is_refused(cli, content, named):
    Path("journal.jsonl").write_text(content)
    assert named in cli("show", ".").refusal()


def test_a_missing_or_empty_folder_is_refused(cli):
    assert "does not exist" in cli("show", "nowhere").refusal()
    assert "holds no run" in cli("show", ".").refusal()
