"""Which runs a projection stands on."""

from pathlib import Path

import pytest

from agentlab.api.costs import project_cost
from agentlab.errors import UserError
from tests.cost.journals import LITE, bench, run_costing

FOUR = {
    ("adk-parallele", "adk", 4): [0.09, 0.15],
    ("adk-sequentiel", "adk", 1): [0.3, 0.3],
    ("main-parallele", "main", 4): [0.03, 0.06],
    ("main-sequentiel", "main", 1): [0.015, 0.015],
}


def cost(source=None, **options):
    return project_cost(100, date="2027-06-01", source=source, **options)


def test_a_simulated_dossier_counts_only_when_named(cli):
    measures = cli("dossier", "--json").json
    assert "reference" in cost().basis
    assert "--from" in cost().notes[0]
    named = cli("cost", "--dossiers", 1, "--from", measures["folder"], "--json").json
    assert named["simulated"]
    assert named["total_usd"] == pytest.approx(measures["cost_usd"])
    assert "SIMULATED" in cli("cost", "--dossiers", 1, "--from", "sorties").stdout


def test_a_dossier_through_the_sdk_is_real_unless_its_replies_are_marked(cli, gemini, monkeypatch):
    cli("dossier")
    assert "reference" in cost().basis
    monkeypatch.setattr("agentlab_plugins.providers.simulator.engine.SIMULATED_MARK", "")
    measures = cli("dossier", "--json").json
    answer = cli("cost", "--dossiers", 1, "--json").json
    assert answer["basis"] == f"1 complete real run in {measures['folder']}"
    assert answer["total_usd"] == pytest.approx(measures["cost_usd"])


def test_the_latest_run_is_averaged_only_with_runs_like_it():
    run_costing("sorties/a-latest", 0.03, day=9)
    run_costing("sorties/b-alike", 0.06, day=2)
    run_costing("sorties/c-other-model", 0.9, models={"researcher": "other"})
    run_costing("sorties/d-other-corpus", 0.9, corpus="other")
    run_costing("sorties/e-other-prompts", 0.9, prompts="other")
    run_costing("sorties/f-simulated", 0.9, day=20, simulated=True)
    run_costing("sorties/g-killed", 0.003, None, day=21)
    bench("sorties/h-bench", FOUR)
    answer = cost()
    assert (answer.runs_usd, answer.total_usd, answer.range_usd) == ([0.03, 0.06], 4.5, (3, 6))
    assert answer.basis == "2 complete real runs in sorties"
    assert "11 real runs" in answer.notes[0]
    assert "1 unfinished run" in answer.notes[1]


def test_the_configurations_of_the_latest_bench_are_kept_apart(cli):
    run_costing("sorties/older", 0.9)
    bench("sorties/bench", FOUR, day=5)
    answer = cost()
    assert {config.name: config.total_usd for config in answer.configs} == {
        "adk-parallele": 12,
        "adk-sequentiel": 30,
        "main-parallele": 4.5,
        "main-sequentiel": 1.5,
    }
    assert (answer.config, answer.total_usd) == ("main-parallele", 4.5)
    assert cost(config="ADK-parallele").total_usd == 12
    shown = cli("cost", "--dossiers", 100).stdout
    assert "* main-parallele" in shown
    assert max(len(line) for line in shown.splitlines() if "  " in line) <= 80
    assert "adk-sequentiel" in cli("cost", "--dossiers", 1, "--config", "fast").refusal()


def test_the_settings_choose_the_configuration_and_the_folder():
    bench("elsewhere/bench", FOUR)
    Path("agentlab.toml").write_text('impl = "adk"\nparallel = 1\noutput_root = "elsewhere"')
    assert cost().config == "adk-sequentiel"


def test_runs_outside_a_bench_are_named_by_what_differs():
    run_costing("runs/a", 0.03)
    run_costing("runs/b", 0.03, models={"writer": LITE})
    assert cost("runs", config=f"writer={LITE}").total_usd == 1


def test_simulated_and_real_runs_are_never_averaged():
    run_costing("runs/real", 0.03)
    run_costing("runs/simulated", 0.9, simulated=True)
    answer = cost("runs")
    assert (answer.total_usd, answer.simulated) == (3, False)
    assert answer.notes == ["Not counted: 1 simulated run."]


@pytest.mark.parametrize("status", [None, "stopped", "partial"])
def test_an_incomplete_run_gives_a_lower_bound(cli, status):
    run = run_costing("sorties/run", 0.03, status)
    answer = cost(run)
    assert (answer.lower_bound, answer.total_usd) == (True, 3)
    assert "not the cost of a whole dossier" in answer.basis
    assert "at least $3.00" in cli("cost", "--dossiers", 100, "--from", run).stdout
    assert ("reference" in cost().basis) == (status != "partial")


def test_a_complete_configuration_is_preferred_to_an_unfinished_one():
    folder = bench("bench", {("adk-parallele", "adk", 4): [0.09]})
    run_costing(folder / "main-parallele" / "1", 0.003, None)
    answer = cost(folder)
    assert (answer.config, answer.lower_bound) == ("adk-parallele", False)
    assert [config.lower_bound for config in answer.configs] == [False, True]


def test_a_torn_last_line_is_tolerated():
    journal = run_costing("run", 0.03) / "journal.jsonl"
    journal.write_bytes(journal.read_bytes()[:-9])
    assert (cost("run").total_usd, cost("run").lower_bound) == (3, True)


def test_an_unreadable_run_is_named_and_blocks_only_itself():
    run_costing("sorties/good", 0.03)
    journal = run_costing("sorties/newer", 0.9) / "journal.jsonl"
    journal.write_text(journal.read_text().replace('"format":2', '"format":99'))
    answer = cost()
    assert answer.total_usd == 3
    assert "format 99" in answer.notes[0]
    with pytest.raises(UserError, match="format 99"):
        cost("sorties/newer")


@pytest.mark.parametrize("file", ["comparatif.json", "main-parallele/1/journal.jsonl"])
def test_a_result_file_stands_for_its_folder(file):
    folder = bench("bench", {("main-parallele", "main", 4): [0.03]})
    (folder / "comparatif.json").write_text("{}")
    assert cost(folder / file).total_usd == 3
