"""A bench of programs, through the real recorder."""

import json
import random
import sys
from pathlib import Path

import pytest

from tests.bench.cases import RUBRIC, on, runs_of, said
from tests.bench.programs import CHEAP, DEAR, agent, python

HOSTILE = "$(touch made) `touch made`; {MODEL} {input} 'a\" \\ é"
DEAR_USD = 0.0045


@pytest.fixture
def bench(cli, vendor):
    return lambda *flags, out="b": cli("bench", *flags, "--out", out, "--json")


def cases(*rows):
    Path("cases.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return "--cases", "cases.jsonl"


def by_name(document):
    return {config["name"]: config for config in document["configs"]}


def test_two_programs_are_named_costed_and_scored(bench, vendor):
    vendor.reply = lambda model, message: "It is PARIS." if "France" in message else "42"
    rows = {"id": "fr", "input": "France?", "expect": "Paris"}, {"input": "2+2?", "expect": 4}
    programs = "--run", f"{agent('one.py')} {{input}}", "--run", f"{agent('two.py')} {{input}}"
    done = bench(*programs, *cases(*rows), "--passes", 1)
    assert (done.code, done.json["simulated"]) == (0, False)
    assert list(by_name(done.json)) == ["one", "two"]
    assert [run["quality"] for run in runs_of(done.json)] == [100, 0] * 2
    assert [run["cost_usd"] for run in runs_of(done.json)] == pytest.approx([DEAR_USD] * 4)
    assert json.loads(Path("b/one/fr/1/mesures.json").read_text())["quality"] == 100
    assert "these 2 cases only" in said(done.json)
    assert done.json["warnings"] == []


def test_a_case_reaches_the_program_as_it_was_written(bench, vendor):
    command = f"{agent()} {{input}} --model={{MODEL}} '{{other}}'"
    bench("--run", command, "--vary", f"MODEL={CHEAP}", *cases({"input": HOSTILE}), "--passes", 1)
    (request,) = [received.json for received in vendor.received]
    assert request["model"] == CHEAP
    assert json.loads(request["messages"][0]["content"]) == {
        "argv": [HOSTILE, f"--model={CHEAP}", "{other}"],
        "stdin": HOSTILE,
    }
    assert not Path("made").exists()


def test_a_swap_is_a_variable(bench):
    document = bench("--run", agent(), "--swap", f"{DEAR}={DEAR},{CHEAP}", "--passes", 4).json
    assert list(by_name(document)) == [DEAR, CHEAP]
    assert on(document, "cost_usd")[0]["verdict"] == "a_higher"
    assert document["warnings"] == []


def test_a_rubric_is_found_beside_the_file_of_cases(bench, vendor):
    Path("set").mkdir()
    Path("set/rubric.toml").write_text(RUBRIC)
    Path("set/cases.csv").write_text("input,rubric\nArvel?,rubric.toml\nBrume?,rubric.toml\n")
    vendor.reply = lambda model, message: f"{json.loads(message)['stdin'][:-1]} takes 210 ms."
    done = bench("--run", agent(), "--cases", "set/cases.csv", "--passes", 1)
    assert [run["quality"] for run in runs_of(done.json)] == [100, 0]
    assert runs_of(done.json)[1]["missed"] == ["Arvel's latency"]


def test_a_score_command_reads_the_output_and_is_told_the_case(bench):
    grader = python("grade.py", "import sys; print(len(sys.stdin.read()) + len(sys.argv[1]) / 10)")
    flags = "--score", f"{grader} {{input}}", *cases({"input": "a; b"})
    assert runs_of(bench("--run", agent(), *flags, "--passes", 1).json)[0]["quality"] == 6.4


def test_a_broken_grader_stops_the_bench_and_resume_scores_what_was_paid_for(bench, cli, vendor):
    done = bench("--run", agent(), "--score", python("grade.py", "print('good')"), "--passes", 4)
    assert (done.code, [run["quality"] for run in runs_of(done.json)]) == (3, [None] * 3)
    assert "printed 'good', which is not a number" in done.stderr
    Path("grade.py").write_text("print(80)")
    assert [run["quality"] for run in runs_of(cli("resume", "b", "--json").json)] == [80] * 4
    assert len(vendor.received) == 4


def test_a_failed_program_is_a_partial_trial_that_scores_nothing(bench):
    crash = python("crash.py", "raise SystemExit(4)")
    done = bench("--run", crash, *cases({"input": "x", "expect": "Paris"}), "--passes", 1)
    (run,) = runs_of(done.json)
    assert (done.code, run["status"], run["quality"], run["cost_usd"]) == (1, "partial", 0, None)


def test_the_cap_stops_between_trials_and_resume_goes_on_from_elsewhere(
    bench, cli, vendor, monkeypatch
):
    done = bench("--run", agent(), "--passes", 5, "--jobs", 3, "--budget", 0.016)
    assert (done.code, len(vendor.received)) == (3, 3)
    assert "From 1 trial, expect $0.0225 in all" in done.stderr
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    finished = cli("resume", "../b", "--budget", 1, "--json")
    assert (finished.code, len(runs_of(finished.json)), len(vendor.received)) == (0, 5, 5)


def test_a_trial_that_was_cut_off_starts_again_and_stays_on_the_bill(bench, cli, vendor):
    bench("--run", agent(), "--passes", 2)
    journal = Path("b/agent/2/journal.jsonl")
    journal.write_text("".join(journal.read_text().splitlines(keepends=True)[:-1]))
    Path("b/comparatif.json").unlink()
    assert cli("resume", "b", "--budget", 2.9 * DEAR_USD).code == 3
    done = cli("resume", "b", "--budget", 1, "--json")
    assert [run["status"] for run in runs_of(done.json)] == ["complete"] * 2
    assert len(vendor.received) == 3
    assert Path("b/agent/2.cut-1/journal.jsonl").is_file()


def test_the_cheapest_that_keeps_the_quality_is_chosen_with_few_trials(bench, cli, vendor):
    models = {"claude-3-haiku-20240307": 55, CHEAP: 89, DEAR: 90}
    draws = random.Random(1)
    vendor.reply = lambda model, message: str(draws.gauss(models[model], 1))
    done = bench(
        *("--run", agent(), "--vary", f"MODEL={','.join(models)}"),
        *("--score", python("grade.py", "print(input())")),
        *("--choose", "cost_usd", "--tolerance", "quality=5", "--passes", "auto"),
    )
    choice = done.json["choice"]
    assert (done.code, choice["config"], choice["settled"]) == (0, f"MODEL-{CHEAP}", True)
    assert choice["trials"] == len(vendor.received) <= 14
    assert choice["settings"][0].startswith(f"MODEL={CHEAP} ")
    assert cli("compare", "b", "--json").json["choice"] == choice
    assert cli("resume", "b").code == 0
    assert len(vendor.received) == choice["trials"]


def test_recordings_made_one_by_one_are_compared(cli, vendor):
    agent()
    for number, swap in enumerate([CHEAP, CHEAP, DEAR]):
        flags = "--swap", f"{DEAR}={swap}", "--out", f"runs/{number}", "--json"
        cli("record", *flags, "--", sys.executable, "-S", "agent.py")
    configs = cli("compare", "runs", "--json").json["configs"]
    assert [len(config["runs"]) for config in configs] == [2, 1]


def test_a_programs_outputs_can_be_reviewed(bench, cli):
    bench("--run", agent(), *cases({"input": "The capital?", "expect": "Paris"}), "--passes", 1)
    done = cli("review", "b", "--json", input="90\n")
    assert "The capital?" in done.stderr
    assert "Paris" in done.stderr
    assert done.json["agreement"]["bias"] == -10


@pytest.mark.parametrize(
    ("suffix", "flags", "cause"),
    [
        (" | tee log", [], "no shell runs it"),
        (" 'open", [], "closing quotation"),
        (" {input}", [], "there is no case"),
        (" {MODLE1}", ["--vary", "MODEL1=a,b"], "Did you mean {MODEL1}?"),
        ("", ["--vary", "input=a,b"], "cannot name a variable"),
        ("", ["--vary", "MODEL"], "is not NAME=A,B"),
        ("", ["--model", "all=a,b"], "--swap"),
        ("", ["--workload", "analyse"], "two different agents"),
        ("", ["--score", "no-such-grader"], "no program 'no-such-grader'"),
        ("", ["--passes", "soon"], "a number, or auto"),
        ("", ["--passes", "auto"], "nothing to choose or to settle"),
        ("", ["--max-passes", 9], "only concerns --passes auto"),
        ("", ["--choose", "cost"], "Did you mean cost_usd?"),
        ("", ["--choose", "quality"], "higher is better"),
        ("", ["--tolerance", "quality=-1"], "no number from 0 up"),
    ],
)
def test_a_bad_bench_is_refused_before_any_call(bench, vendor, suffix, flags, cause):
    assert cause in bench("--run", agent() + suffix, *flags).refusal()
    assert not vendor.received
    assert not Path("b").exists()
