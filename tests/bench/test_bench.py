import json
import shutil
from pathlib import Path

import pytest

from agentlab.api import bench
from agentlab.bench.matrix import configurations as combine
from agentlab.bench.pairs import neighbours
from agentlab.bench.samples import Sample
from agentlab.bench.variables import setting_variables
from agentlab.bench.workload import Case
from agentlab.config import load_settings
from agentlab.resources import bundled
from agentlab_plugins.workloads.dossier import DossierWorkload
from tests.bench.cases import on, runs_of, said, small_case
from tests.support import journal_of, schema_of

LITE, FLASH = "simulator:gemini-3.5-flash-lite", "simulator:gemini-3.8-flash"


@pytest.fixture
def run_bench(cli):
    case = small_case()
    return lambda *flags, out="b": cli("bench", "--case", case, *flags, "--out", out, "--json")


def configurations(**variables):
    given = [each for flag, values in variables.items() for each in setting_variables(flag, values)]
    settings = load_settings()
    return combine(given, settings, DossierWorkload(settings), [Case(name="bundled")])


def test_the_default_bench_runs_the_reference_four(cli):
    done = cli("bench", "--passes", 1, "--json")
    document = done.json
    names = ["main-parallele", "main-sequentiel", "adk-parallele", "adk-sequentiel"]
    assert (done.code, [config["name"] for config in document["configs"]]) == (0, names)
    assert [(run["impl"], run["parallel"]) for run in runs_of(document)] == [
        *(("main", 4), ("main", 1), ("adk", 4), ("adk", 1))
    ]
    assert len(on(document, "duration_s")) == 4
    assert "4 trials" in done.stderr
    assert "can show no difference" in done.stderr

    (folder,) = Path("sorties").iterdir()
    assert json.loads((folder / "comparatif.json").read_text()) == document
    assert document["simulated"] is True
    assert "SIMULATED" in (folder / "comparatif.html").read_text()
    for name in names:
        assert json.loads((folder / name / "1" / "mesures.json").read_text())["simulated"]
    assert cli("compare", folder, "--json").json["comparisons"] == document["comparisons"]


def test_one_configuration_says_what_it_costs_and_where_the_time_goes(cli):
    done = cli("bench", "--case", small_case(), "--impl", "main", "--parallel", 4, "--passes", 2)
    assert done.code == 0
    for expected in ("SIMULATED", "main-parallele", "What does a dossier cost?", "dominates"):
        assert expected in done.stdout


def test_a_real_gap_is_shown_but_never_one_in_simulated_quality(run_bench):
    document = run_bench("--model", f"writer={FLASH},{LITE}", "--passes", 4).json
    assert on(document, "cost_usd")[0]["verdict"] == "a_higher"
    assert "cheaper than writer-gemini-3.8-flash" in said(document)
    assert "no verdict on quality" in said(document)
    assert [c["verdict"] for c in on(document, "quality")] == ["not_shown"]


@pytest.mark.parametrize(
    ("variables", "names"),
    [
        ({"impl": "MAIN, adk,main"}, ["main", "adk"]),
        ({"parallel": [1, 2, 8]}, ["sequentiel", "parallele-2", "parallele-8"]),
        ({"synthesis": "single,sections", "prefetch": "off"}, ["single", "sections"]),
        ({"prefetch": "off"}, ["main"]),
        ({"model": "writer=simulator:a,simulator:b"}, ["writer-a", "writer-b"]),
        ({"model": "writer=simulator:a,writer=simulator:b"}, ["writer-a", "writer-b"]),
        ({"model": ["writer=simulator:a", "Writer=simulator:b"]}, ["writer-a", "writer-b"]),
        ({"model": "all=simulator:../a,simulator:..:a"}, ["all-.._a", "all-.._a-2"]),
        ({"thinking": "planner=high,writer=low,high"}, ["writer-low", "writer-high"]),
    ],
)
def test_a_configuration_is_named_by_what_varies(variables, names):
    assert [each.name for each in configurations(**variables)] == names


def test_variables_that_are_not_given_keep_their_setting(monkeypatch):
    monkeypatch.setenv("AGENTLAB_PARALLEL", "7")
    monkeypatch.setenv("AGENTLAB_THINKING__PLANNER", "high")
    found = [each.variables for each in configurations(thinking="writer=low,medium")]
    assert {(each["parallel"], each["thinking planner"]) for each in found} == {("7", "high")}


@pytest.mark.parametrize(
    ("variables", "pairs"),
    [
        ({"impl": "main,adk", "parallel": "4,1", "prefetch": "on,off"}, 12),
        ({"model": f"all={FLASH},simulator:other", "parallel": "4,1"}, 4),
        ({"model": f"writer={FLASH},{LITE},planner={FLASH},{LITE}"}, 4),
        ({"model": f"writer={FLASH},{LITE}", "thinking": "writer=low,high"}, 4),
    ],
)
def test_only_pairs_that_differ_in_one_variable_are_compared(variables, pairs):
    samples = [Sample(c.name, [], c.variables) for c in configurations(**variables)]
    assert len(list(neighbours(samples))) == pairs


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--parallel", "4,0"], "parallel"),
        (["--parallel", ","], "no value"),
        (["--parallel", "4,04"], "same configuration"),
        (["--parallel", ",".join(map(str, range(1, 99)))], "98 configurations"),
        (["--impl", "main,nope"], "No orchestrator is named 'nope'"),
        (["--passes", 0], "--passes is 0"),
        (["--passes", 10**9], "--passes is"),
        (["--jobs", 0], "--jobs is 0"),
        (["--model", "a,b"], "ROLE=VALUE"),
        (["--model", "writer=gemini-3.8-flash"], "needs a Gemini key"),
        (["--model", f"analyst={FLASH},{LITE}"], "never call"),
        (["--thinking", "writer=low,loud"], "no thinking level"),
        (["--case", "nowhere"], "no such case"),
        (["--budget", 0.001], "cannot buy one trial"),
    ],
)
def test_bad_input_is_refused_before_any_folder(run_bench, flags, cause):
    assert cause in run_bench(*flags).refusal()
    assert not Path("b").exists()


def test_simulated_is_never_set_against_real(run_bench, cli, monkeypatch):
    run_bench("--impl", "main", "--passes", 1)
    reference = bundled("samples") / "reference-bench.csv"
    assert "cannot be compared" in cli("compare", "b", reference).refusal()
    monkeypatch.setenv("GEMINI_API_KEY", "unused")
    mixed = run_bench("--model", f"writer={FLASH},gemini-3.8-flash", out="c")
    assert "cannot be compared" in mixed.refusal()


def test_each_pass_runs_every_configuration_in_a_seeded_order(run_bench):
    def order(out, seed):
        stderr = run_bench("--parallel", "1,2,3", "--passes", 3, "--seed", seed, out=out).stderr
        return [line.split()[1].split("/") for line in stderr.splitlines() if line[1:3] == "/9"]

    first = order("a", 1)
    assert [number for _, number in first] == list("111222333")
    assert len({tuple(name for name, _ in first[at : at + 3]) for at in (0, 3, 6)}) > 1
    assert order("b", 1) == first != order("c", 2)


async def test_several_cases_get_a_level_each_even_under_one_name():
    cases = [small_case("x/case"), small_case("y/case")]
    report = await bench(cases=cases, impl="main", passes=2, jobs=3, out="b")
    found = sorted(path.parent.as_posix() for path in Path("b").rglob("dossier.md"))
    assert found == [f"b/main/{case}/{n}" for case in ("case-2", "case") for n in (1, 2)]
    assert report.status == "complete"
    assert any("--jobs" in warning for warning in report.warnings)


def test_every_trial_pays_for_its_own_calls_and_the_warm_up_for_none(run_bench, gemini):
    done = run_bench("--impl", "main", "--passes", 2)
    assert len(gemini.requests) == sum(run["calls"] for run in runs_of(done.json))
    assert len(journal_of("b/main/1", "appel ")) == len(journal_of("b/main/2", "appel "))
    assert "Spending at most $5" in done.stderr
    assert done.json["simulated"] is True
    assert runs_of(done.json)[0]["answered_by"]["writer"] == ["gemini-3.8-flash-simulated"]


def test_partial_trials_are_counted_and_shown(run_bench, gemini):
    gemini.script = lambda request: "blocked" if schema_of(request) == "Research" else None
    done = run_bench("--impl", "main", "--passes", 2)
    assert done.code == 1
    assert [run["status"] for run in runs_of(done.json)] == ["partial"] * 2
    assert done.json["configs"][0]["means"]["incomplete"] == 1
    assert any("Partial trials: 2" in warning for warning in done.json["warnings"])


def test_compare_says_what_else_differs_between_two_benches(run_bench, cli):
    run_bench("--impl", "main", "--passes", 2, out="old")
    shutil.copytree("old", "same")
    assert cli("compare", "old", "same", "--json").json["warnings"] == []

    Path("case/corpus/more.md").write_text("Nothing about latency here.")
    run_bench("--impl", "main", "--prefetch", "off", "--passes", 2, out="new")
    document = cli("compare", "old", "new", "--json").json
    assert {(c["a"], c["b"]) for c in document["comparisons"]} == {("old/main", "new/main")}
    assert "also differ in: prefetch, corpus." in document["warnings"][0]


def test_compare_opens_dossiers_made_one_by_one(cli):
    case = small_case()
    for number, parallel in enumerate([4, 4, 1]):
        cli("dossier", "--case", case, "--parallel", parallel, "--out", f"runs/{number}")
    for paths in (["runs"], ["runs/0", "runs/1/journal.jsonl", "runs/2/mesures.json"]):
        configs = cli("compare", *paths, "--json").json["configs"]
        assert {c["name"]: len(c["runs"]) for c in configs} == {
            "main parallel=4": 2,
            "main parallel=1": 1,
        }
