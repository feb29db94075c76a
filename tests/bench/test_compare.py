import json
import subprocess
import sys
from pathlib import Path

import pytest

from agentlab.resources import bundled
from tests.bench.cases import on, runs_of, said, table

REFERENCE = bundled("samples") / "reference-bench.csv"
FAST, SLOW = [10, 11, 12, 10.5, 11.5], [20, 21, 22, 20.5, 21.5]
CLEAN = "config,pass,duration_s,cost_usd\na,1,1200.5,0.25\na,2,1300,\nb,1,2400.25,0.5\nb,2,2500,1\n"


def test_the_reference_runs_show_no_difference_in_quality(cli):
    document = cli("compare", REFERENCE, "--json").json
    assert document["simulated"] is False
    assert [c["verdict"] for c in on(document, "quality")] == ["not_shown"] * 6
    assert all(c["passes_needed"] > 2 for c in on(document, "quality"))
    assert "No difference in quality is shown" in said(document)
    assert "synthesis dominates" in said(document)
    first = document["configs"][0]
    assert [run["cost_usd"] for run in first["runs"]] == [None, 0.0398]
    assert first["means"]["cost_usd"] == 0.0398


def test_the_terminal_shows_each_run_beside_the_mean_within_80_columns(cli):
    lines = cli("compare", REFERENCE).stdout.splitlines()
    assert "* main-parallele 34.9 | 30.6 39.2" in [" ".join(line.split()) for line in lines]
    assert max(map(len, lines)) <= 80


def test_a_clear_gap_is_shown_with_its_sign_and_interval(cli):
    document = cli("compare", table("t.csv", a=FAST, b=SLOW), "--json").json
    (found,) = document["comparisons"]
    assert (found["a"], found["b"], found["verdict"]) == ("a", "b", "b_higher")
    assert found["ci"][0] < found["difference"] == pytest.approx(-10)
    assert found["ci"][1] < 0
    assert "a is 10 s (48%) faster than b." in said(document)
    assert [config["unbeaten"] for config in document["configs"]] == [True, False]


def test_more_pairs_ask_for_more_evidence(cli):
    configs = {name: [value + 20 * n for value in FAST] for n, name in enumerate("abcde")}
    document = cli("compare", table("t.csv", **configs), "--json").json
    assert {c["verdict"] for c in document["comparisons"]} == {"not_shown"}
    assert {c["passes_needed"] for c in document["comparisons"]} == {6}
    assert "It takes at least 6." in said(document)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace(",", ";").replace(".", ",").encode("cp1252"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        ("My runs\n\n" + CLEAN.replace("\n", "\r\n") + ",,,\nexported today\n").encode("utf-8-sig"),
        CLEAN.replace("config,pass,duration_s,cost_usd", "Config, PASS, Duration (s), Cost USD"),
        CLEAN.replace("1200.5", '"1,200.5"')
        .replace("1300", '"1,300"')
        .replace("0.25\n", "$0.25\n"),
        CLEAN.replace("1300,", "1300,N/A") + "Total,,7400.75,1.75\n",
        CLEAN.replace("b,1", "config,pass,duration_s,cost_usd\nb,1"),
        "pass,config,duration_s,cost_usd\n1,a,1200.5 s,.25\n2,a,1 300 s\n"
        "1,b,2400.25 s,5e-1\n2,b,2500s,1",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(cli, content):
    Path("clean.csv").write_text(CLEAN)
    Path("saved.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    clean, saved = (cli("compare", name, "--json").json for name in ("clean.csv", "saved.csv"))
    assert saved["configs"] == clean["configs"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no `config` column"),
        ("name,score\na,1\n", "no `config` column"),
        ("config,score\n", "no row"),
        ("config,note\na,good\n", "no column of numbers"),
        ("config,score\na,1\na,2\nb,oops\n", "line 4: 'oops' in column 'score' is not a number"),
        ("config,score\na,1\nb,inf\n", "line 3"),
        ("config,score\na,1\nb,1e400\n", "too large"),
        ("config,duration_s\na,900 ms\nb,1.2 s\n", "line 2"),
        ("config,score\na,1,5\n", "3 cells for 2 columns"),
        ("config;score\na;1,250\n", "decimal comma or a thousands comma"),
        ("config,score\n,1\n", "line 2, has no config"),
        ("config,score,score\na,1,2\n", "two columns named 'score'"),
        ("config,simulated,score\na,true,1\nb,false,2\n", "mixes simulated and real"),
        ("config,score\n" + "".join(f"c{n},1\n" for n in range(500)), "500 configurations"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(cli, content, cause):
    Path("t.csv").write_text(content)
    assert cause in cli("compare", "t.csv", "--out", "out").refusal()
    assert not Path("out").exists()


def test_bad_paths_are_refused(cli):
    Path("empty").mkdir()
    assert "no such file" in cli("compare", "missing.csv").refusal()
    assert "no bench and no dossier" in cli("compare", "empty").refusal()
    assert "named twice" in cli("compare", REFERENCE, REFERENCE).refusal()


def test_failed_rows_are_counted_and_compared(cli):
    rows = [f"a,ok,{value}" for value in FAST] + ["b,failed,"] * 5
    Path("t.csv").write_text("\n".join(["config,status,duration_s", *rows]))
    document = cli("compare", "t.csv", "--json").json
    assert len(runs_of(document)) == 10
    assert on(document, "incomplete")[0]["verdict"] == "b_higher"
    assert "5 in b" in document["warnings"][0]


def test_names_stay_text_in_the_page_and_the_terminal(cli):
    name = "<script>[red]\x1b[2J"
    shown = cli("compare", table("t.csv", "<b>", **{name: FAST, "b": SLOW}), "--out", "out")
    page = Path("out/comparatif.html").read_text()
    assert "<script>[red]" in shown.stdout
    assert "\x1b" not in shown.stdout
    assert "<script" not in page
    assert "&lt;script&gt;" in page
    assert page.count('class="dot complete"') == 10
    assert json.loads(Path("out/comparatif.json").read_text())["configs"][0]["name"] == name
    assert "not an empty folder" in cli("compare", "t.csv", "--out", "out").refusal()


@pytest.mark.parametrize("values", [[0, 0], [-3, -3], [-5, 4], [1e-30, 2e-30], [1e40, 3e40], [7]])
def test_any_range_of_values_can_be_drawn(cli, values):
    assert cli("compare", table("t.csv", "cost_usd", a=values), "--out", "out").code == 0
    assert Path("out/comparatif.html").read_text().count('class="dot') == len(values)


@pytest.mark.parametrize(
    ("metric", "old", "new", "code"),
    [
        ("duration_s", FAST, SLOW, 1),
        ("duration_s", SLOW, FAST, 0),
        ("duration_s", FAST, [value + 0.5 for value in FAST], 0),
        ("quality", SLOW, FAST, 1),
        ("quality", FAST, SLOW, 0),
        ("Latency (ms)", FAST, SLOW, 1),
        ("accuracy", SLOW, FAST, 1),
    ],
)
def test_the_gate_fails_only_on_a_regression_that_is_shown(cli, metric, old, new, code):
    paths = table("old.csv", metric, x=old, y=FAST), table("new.csv", metric, y=FAST, x=new)
    gated = cli("compare", *paths, "--gate")
    assert gated.code == code
    assert ("Gate failed" in gated.stdout) == bool(code)
    assert cli("compare", *paths).code == 0


def test_the_gate_does_not_guess_which_way_is_better(cli):
    paths = table("old.csv", "tokens_per_s", x=SLOW), table("new.csv", "tokens_per_s", x=FAST)
    assert "--higher METRIC" in cli("compare", *paths, "--gate").refusal()
    assert cli("compare", *paths, "--gate", "--higher", "tokens_per_s").code == 1
    assert cli("compare", *paths, "--gate", "--lower", "tokens_per_s").code == 0
    assert "No metric named" in cli("compare", *paths, "--gate", "--lower", "typo").refusal()


def test_the_gate_needs_two_sides_with_something_in_common(cli):
    old, new = table("old.csv", a=FAST, b=FAST), table("new.csv", c=SLOW, d=SLOW)
    assert "two benches" in cli("compare", old, "--gate").refusal()
    assert "no configuration in common" in cli("compare", old, new, "--gate").refusal()


def test_compare_imports_no_model_sdk():
    script = (
        "import sys, agentlab.render.comparison; from agentlab.api import compare; "
        f"compare({str(REFERENCE)!r}, out='out'); sys.exit('google.genai' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_the_gate_fails_on_failures_that_only_the_new_side_has(cli):
    for name, status in (("old.csv", "Success"), ("new.csv", "crashed")):
        Path(name).write_text("config,status,duration_s\n" + f"x,{status},1\n" * 5)
    gated = cli("compare", "old.csv", "new.csv", "--gate", "--json")
    assert [c["metric"] for c in gated.json["gate"]["regressions"]] == ["incomplete"]


def kept(cli, content):
    Path("t.csv").write_text(content)
    configs = cli("compare", "t.csv", "--json").json["configs"]
    return [config["name"] for config in configs if config["unbeaten"]]


@pytest.mark.parametrize("more", ["", "b,easy,20\n" * 8 + "b,hard,110\n"])
def test_no_configuration_wins_by_having_had_the_easy_cases(cli, more):
    assert kept(cli, f"config,case,duration_s\na,easy,10\na,hard,100\nb,easy,20\n{more}") == ["a"]


def test_failing_fast_does_not_beat_finishing(cli):
    assert kept(cli, "config,duration_s,status\na,30,ok\nb,1,error\nc,40,ok\n") == ["a", "b"]


def test_a_name_typed_another_way_is_the_same_configuration_or_case(cli):
    rows = "GPT,Été,1\ngpt,ete,2\ngpt.,Été,3\ngpt,Été,4\ngpt+,ÉTÉ,5\n"
    Path("t.csv").write_text(f"config,case,score\n{rows}")
    configs = cli("compare", "t.csv", "--json").json["configs"]
    cases = {config["name"]: [run["case"] for run in config["runs"]] for config in configs}
    assert cases == {"gpt": ["Été"] * 4, "gpt+": ["Été"]}
