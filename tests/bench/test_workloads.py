"""Our own agents as workloads, and one from a plugin."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from agentlab.bench.workload import Profile
from agentlab.hookspecs import Plugin
from agentlab.registry import Registry
from agentlab.runs.events import Ended
from agentlab.runs.journal import Journal
from tests.bench.cases import runs_of, said, small_case

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "format-1" / "bench"
SALES = "date,region,revenue\n2025-01-05,North,100\n2025-02-05,South,250\n2025-03-05,North,50\n"


@pytest.fixture
def bench(cli):
    case = small_case()
    return lambda *flags: cli(
        "bench", "--case", case, *flags, "--passes", 1, "--out", "b", "--json"
    )


def variables(document, name):
    return [config["variables"][name] for config in document["configs"]]


def test_any_setting_is_a_variable(bench):
    document = bench("--vary", "max_turns=3,5", "--vary", "judge=false,true").json
    assert variables(document, "max_turns") == ["3", "3", "5", "5"]
    assert [run["judge_cost_usd"] > 0 for run in runs_of(document)] == [False, True] * 2
    assert {c["variable"] for c in document["comparisons"]} == {"max_turns", "judge"}
    started = json.loads(
        Path("b/max_turns-3-judge-true/1/journal.jsonl").read_text().split("\n")[0]
    )
    assert started["config"]["max_turns"] == 3


def test_each_folder_of_prompts_reaches_its_own_trials(bench, gemini):
    for name in ("terse", "kind"):
        Path(name).mkdir()
        Path(name, "planner.md").write_text(f"Plan, and be {name}.")
    Path("kind/planer.md").write_text("Never read.")
    document = bench("--prompts", "terse,kind", "--jobs", 2).json
    instructions = [str(request.config.system_instruction) for request in gemini.requests]
    assert [sum(f"be {name}." in text for text in instructions) for name in ("terse", "kind")] == [
        1,
        1,
    ]
    assert [config["name"] for config in document["configs"]] == ["terse", "kind"]
    assert "In --prompts, no agent reads planer.md." in document["warnings"]
    assert not any("differ in" in warning for warning in document["warnings"])


def test_a_swap_reaches_every_role_that_asks_the_model(bench):
    document = bench("--swap", "gemini-3.8-flash=gemini-3.8-flash,gemini-3.5-flash").json
    assert variables(document, "model writer") == ["gemini-3.8-flash", "gemini-3.5-flash"]
    assert variables(document, "model planner") == variables(document, "model writer")


def test_the_list_of_sources_earns_a_dossier_nothing(bench):
    Path("q.csv").write_text(
        "id,input,expect\nfound,What is the latency of Arvel?,210 ms\n"
        "listed,What is the latency of Arvel?,arvel.md\n"
    )
    document = bench("--impl", "main", "--cases", "q.csv").json
    assert {run["case"]: run["quality"] for run in runs_of(document)} == {"found": 100, "listed": 0}
    assert "arvel.md" in Path("b/main/listed/1/dossier.md").read_text()


def test_the_verdict_says_that_main_and_adk_cannot_differ_in_cost(bench):
    document = bench("--impl", "main,adk").json
    assert "equal by construction" in " ".join(document["verdict"][0]["sentences"])
    assert len({(run["calls"], round(run["cost_usd"], 4)) for run in runs_of(document)}) == 1


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--vary", "max_turn=1,2"], "The nearest setting is max_turns"),
        (["--vary", "max_turns=0,2"], "max_turns"),
        (["--vary", "budget=1,2"], "cannot vary"),
        (["--vary", "parallel=1,2", "--parallel", 4], "given twice"),
        (["--swap", "gpt-5=a,b"], "never asks"),
        (["--prompts", "case,nowhere"], "holds no prompt"),
        (["--workload", "other"], "No workload is named 'other'"),
    ],
)
def test_a_bad_variable_is_refused(bench, flags, cause):
    assert cause in bench(*flags).refusal()


def test_the_analyst_is_benched_on_the_exports_that_the_cases_name(cli):
    Path("set").mkdir()
    Path("set/sales.csv").write_text(SALES)
    Path("set/cases.csv").write_text("input,expect\nsales.csv,South\n")
    flags = "--workload", "analyse", "--cases", "set/cases.csv", "--vary", "lang=fr,en"
    done = cli("bench", *flags, "--passes", 1, "--out", "b", "--json")
    assert (done.code, done.json["simulated"]) == (0, True)
    assert [(run["quality"], run["calls"] > 0) for run in runs_of(done.json)] == [(100, True)] * 2
    assert Path("b/lang-fr/1/rapport.md").read_text() != Path("b/lang-en/1/rapport.md").read_text()


def test_a_bench_of_the_first_release_is_compared_and_finished(cli):
    shutil.copytree(FORMAT_1, "b")
    before = json.loads(Path("b/comparatif.json").read_text())["configs"][0]
    after = cli("resume", "b", "--json").json["configs"][0]
    assert (after["variables"], after["means"]) == (
        before["variables"],
        pytest.approx(before["means"]),
    )

    manifest = Path("b/bench.json")
    manifest.write_text(manifest.read_text().replace('"passes": 1', '"passes": 2'))
    manifest.write_text(manifest.read_text().replace('"sim_speed": 10.0', '"sim_speed": 1000'))
    Path("b/comparatif.json").unlink()
    done = cli("resume", "b", "--json")
    assert [run["status"] for run in runs_of(done.json)] == ["complete"] * 2
    assert "Changed since the bench began: prompts." in done.stderr


class Shouter:
    resumable = False

    def profile(self, setup, cases):
        return Profile(config=dict(setup.variables), paid=False)

    async def prepare(self, configs, cases, progress):
        return {}

    def estimate(self, config, case):
        return None

    async def run(self, job):
        with Journal.start(job.folder, "shout", None, inputs={}, fingerprints={}) as journal:
            (job.folder / "said.txt").write_text(job.case.input + job.config["mark"])
            journal.write(Ended(at_s=journal.now(), status="complete"))

    def output(self, folder):
        return (folder / "said.txt").read_text()


def test_a_plugin_brings_its_own_workload(cli, monkeypatch):
    discover = Registry.__init__

    def with_shouter(registry):
        discover(registry)
        registry.plugins["workload"]["shout"] = Plugin("shout", "", lambda settings: Shouter())

    monkeypatch.setattr(Registry, "__init__", with_shouter)
    Path("q.csv").write_text("input,expect\nhello,hello!\n")
    flags = "--workload", "shout", "--cases", "q.csv", "--vary", "mark=!,?"
    document = cli("bench", *flags, "--passes", "auto", "--json").json
    assert [config["means"]["quality"] for config in document["configs"]] == [100, 0]
    assert len(runs_of(document)) <= 12
    assert said(document).startswith("Keep ")


def test_the_bench_imports_no_workload():
    script = (
        "import sys, agentlab.api.benches, agentlab.bench.running; "
        "sys.exit(any(f'agentlab.{n}' in sys.modules for n in ('dossier', 'analyst', 'record')))"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
