"""Choices, tolerances, the gate, and results that are passes and fails."""

from pathlib import Path

import numpy as np
import pytest

from tests.bench.cases import on, said, table

STEADY = [10, 10.1, 9.9, 10.05, 9.95]


def write(name, header, rows):
    lines = [header, *(",".join(map(str, row)) for row in rows)]
    Path(name).write_text("\n".join(lines))
    return name


def field(passes=10, spread=2, **configs):
    """Each configuration is its mean quality and its cost."""
    rng = np.random.default_rng(3)
    rows = [
        (name, round(rng.normal(quality, spread), 1), round(cost * rng.normal(1, 0.03), 5))
        for name, (quality, cost) in configs.items()
        for _ in range(passes)
    ]
    return write("t.csv", "config,quality,cost_usd", rows)


def choice_of(cli, *arguments):
    return cli("compare", *arguments, "--choose", "cost_usd", "--json").json["choice"]


@pytest.mark.parametrize(("tolerance", "kept"), [("5", "mid"), ("6%", "mid"), ("30", "lite")])
def test_the_choice_is_the_cheapest_within_the_tolerance(cli, tolerance, kept):
    path = field(big=(91, 0.15), mid=(89.5, 0.06), lite=(70, 0.02))
    choice = choice_of(cli, path, "--tolerance", f"quality={tolerance}")
    assert (choice["config"], choice["settled"], choice["trials"]) == (kept, True, 30)
    assert choice["loss_ci"][0] < choice["loss"] < choice["loss_ci"][1]


def test_the_terminal_and_the_page_open_on_the_choice(cli):
    path = field(big=(91, 0.15), mid=(89.5, 0.06), lite=(70, 0.02))
    shown = cli("compare", path, "--choose", "cost_usd", "--out", "out").stdout
    assert shown.startswith("Keep mid: at $0.06")
    assert "(59%) on big" in shown
    page = Path("out/comparatif.html").read_text()
    assert page.index("Keep mid") < page.index("<h2>")


def test_too_few_runs_leave_the_choice_open(cli):
    path = field(passes=2, spread=6, big=(90, 0.15), mid=(87, 0.06))
    document = cli("compare", path, "--choose", "cost_usd", "--json").json
    assert (document["choice"]["settled"], document["choice"]["open"]) == (False, ["big", "mid"])
    assert "Still open" in said(document)


def test_a_few_straight_passes_settle_nothing(cli):
    def straight(passes):
        rows = [(name, "true", cost) for name, cost in (("big", 2), ("mid", 1))] * passes
        return write("t.csv", "config,correct,cost_usd", rows)

    assert not choice_of(cli, straight(8), "--tolerance", "quality=5")["settled"]
    assert choice_of(cli, straight(60), "--tolerance", "quality=5")["settled"]


def test_giving_up_early_does_not_win(cli):
    rows = [("sound", "ok", 80 + n, 0.1) for n in range(6)]
    rows += [("flaky", "ok", 85, 0.05)] * 2 + [("flaky", "error", "", 0.001)] * 4
    path = write("t.csv", "config,status,quality,cost_usd", rows)
    assert choice_of(cli, path)["config"] == "sound"


@pytest.mark.parametrize("row", [("odd", 90, ""), ("odd", "", 0.01)])
def test_a_configuration_that_lacks_a_value_keeps_the_choice_open(cli, row):
    path = field(big=(90, 0.15), lite=(60, 0.02))
    with Path(path).open("a") as file:
        file.write(f"\n{','.join(map(str, row))}" * 5)
    choice = choice_of(cli, path)
    assert (choice["config"], choice["settled"], choice["open"]) == ("big", False, ["odd"])


@pytest.mark.parametrize(
    ("other", "tolerance", "verdict"),
    [
        (STEADY, "1", "equivalent"),
        ([value + 0.5 for value in STEADY], "10%", "equivalent"),
        ([value + 0.5 for value in STEADY], "0.1", "b_higher"),
        ([5, 15, 8, 12, 10], "1", "not_shown"),
        (STEADY[:1], "1", "not_shown"),
    ],
)
def test_the_same_within_the_tolerance_is_a_verdict(cli, other, tolerance, verdict):
    path = table("t.csv", a=STEADY, b=other)
    document = cli("compare", path, "--tolerance", f"duration_s={tolerance}", "--json").json
    assert on(document, "duration_s")[0]["verdict"] == verdict


def test_metrics_that_are_equal_everywhere_take_one_line(cli):
    rows = [(name, value, 7, 0.5) for name in "ab" for value in STEADY]
    shown = cli("compare", write("t.csv", "config,duration_s,calls,cost_usd", rows)).stdout
    assert [line for line in shown.splitlines() if "calls" in line] == [
        "Equal everywhere: calls 7 and cost_usd 0.500."
    ]


def clustered(cases, passes=20):
    """`a` always passes three cases in five, and `b` the others."""
    rows = [
        (name, case, 100 * ((case % 5 < 3) == (name == "a")))
        for name in "ab"
        for case in range(cases)
        for _ in range(passes)
    ]
    return write("t.csv", "config,case,quality", rows)


def test_repeating_a_case_does_not_make_it_many(cli):
    (found,) = cli("compare", clustered(10), "--json").json["comparisons"]
    assert (found["verdict"], found["unit"]) == ("not_shown", "case")
    assert found["p_adjusted"] == pytest.approx(0.555, abs=0.001)
    assert found["cases_needed"] > 100


def test_a_verdict_on_few_cases_is_for_those_only(cli):
    document = cli("compare", clustered(3), "--json").json
    assert document["comparisons"][0]["verdict"] == "a_higher"
    assert "holds for these 3 cases only" in said(document)


def gated(cli, *flags):
    return cli("compare", "old.csv", "new.csv", "--gate", *flags)


@pytest.mark.parametrize(
    ("rise", "flags", "code"),
    [(0.000004, [], 0), (0.01, [], 1), (0.01, ["--tolerance", "cost_usd=50%"], 0)],
)
def test_the_gate_fails_only_beyond_the_tolerance(cli, rise, flags, code):
    table("old.csv", "cost_usd", x=[0.04] * 6)
    table("new.csv", "cost_usd", x=[0.04 + rise] * 6)
    done = gated(cli, *flags)
    assert done.code == code
    assert f"Tolerances: cost_usd {'50%' if flags else '5%'}." in done.stdout


def test_the_gate_leaves_the_simulators_times_alone_unless_asked(cli):
    for name, factor in (("old.csv", 1), ("new.csv", 3)):
        rows = [("x", "true", value * factor, 0.04) for value in STEADY]
        write(name, "config,simulated,duration_s,cost_usd", rows)
    assert gated(cli).code == 0
    assert gated(cli, "--tolerance", "duration_s=50%").code == 1


def test_a_gate_that_could_not_fail_does_not_pass(cli):
    table("old.csv", x=STEADY[:3]), table("new.csv", x=STEADY[:3])
    done = gated(cli, "--json")
    assert (done.code, done.json["gate"]["passed"], done.json["gate"]["regressions"]) == (
        1,
        False,
        [],
    )
    assert "too few" in said(done.json)


@pytest.mark.parametrize(
    ("rows", "code"),
    [
        ([("x", n, 80 if n < 10 else "", 1) for n in range(40)], 1),
        ([("x", n, 80, 1) for n in range(10)], 1),
        ([("x", n, "", 1) for n in range(40)], 1),
        ([("x", n, 80 if n else "", 1) for n in range(40)], 0),
    ],
)
def test_a_gate_whose_scores_went_missing_does_not_pass(cli, rows, code):
    header = "config,case,quality,cost_usd"
    write("old.csv", header, [("x", n, 80, 1) for n in range(40)]), write("new.csv", header, rows)
    done = gated(cli)
    assert (done.code, "quality went missing" in done.stdout) == (code, bool(code))


@pytest.mark.parametrize("column", ["pass", "Passed", "correct", "score"])
@pytest.mark.parametrize(
    "words", [(1, 0), ("TRUE", "FALSE"), ("C", "I"), ("pass", "fail"), ("✓", "✗")]
)
def test_passes_and_fails_are_read_as_people_write_them(cli, column, words):
    for name, word in zip(("old.csv", "new.csv"), words, strict=True):
        write(name, f"config,case,{column},latency_ms", [("x", n, word, 900) for n in range(30)])
    (regression,) = gated(cli, "--json").json["gate"]["regressions"]
    assert (regression["metric"].lower(), regression["difference"]) == (column.lower(), 1)


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        ("config,pass,duration_s", [(name, n, 5 + n) for name in "ab" for n in (0, 1)]),
        ("config,pass,duration_s", [(name, n, 5 + n) for name in "ab" for n in (1, 2, 3)]),
        ("config,pass,quality", [("a", 1, 80), ("b", 1, 70)]),
    ],
)
def test_a_pass_column_that_numbers_the_runs_is_no_result(cli, header, rows):
    document = cli("compare", write("t.csv", header, rows), "--json").json
    assert "pass" not in document["configs"][0]["means"]


def test_an_error_in_a_column_of_times_is_no_time_of_zero(cli):
    assert "line 3" in cli("compare", table("t.csv", a=[5, "error", 6])).refusal()


def test_two_identical_scores_do_not_show_that_there_is_no_spread(cli):
    assert not choice_of(cli, field(2, spread=0, big=(90, 0.15), mid=(90, 0.06)))["settled"]
    assert choice_of(cli, field(5, spread=0, big=(90, 0.15), mid=(90, 0.06)))["settled"]


def test_a_case_that_nobody_scores_is_no_missing_score(cli):
    configs = (("big", 2), ("mid", 1))
    rows = [(name, "scored", 80 + n, cost) for name, cost in configs for n in STEADY]
    rows += [(name, "open", "", cost) for name, cost in configs for _ in STEADY]
    assert choice_of(cli, write("t.csv", "config,case,quality,cost_usd", rows))["settled"]


def test_a_total_or_an_odd_cell_does_not_hide_the_results(cli):
    rows = [("x", n, int(n > 0), 900) for n in range(4)]
    header = "config,case,pass,latency_ms"
    path = write("t.csv", header, [*rows, ("Total", "", 3, 3600)])
    assert cli("compare", path, "--json").json["configs"][0]["means"]["pass"] == 0.75
    assert "line 6" in cli("compare", write("t.csv", header, [*rows, ("x", 5, "?", 9)])).refusal()
