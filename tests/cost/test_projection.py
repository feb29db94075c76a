import json
import subprocess
import sys
from datetime import date

import pytest

from agentlab.api.costs import project_cost
from agentlab.resources import bundled
from tests.cost.journals import FLASH, LITE, Recording, run_costing


@pytest.fixture
def cost(cli):
    def run(*arguments, day="2027-01-01"):
        outcome = cli("cost", "--dossiers", 400, "--date", day, "--json", *arguments)
        assert outcome.code == 0, outcome.stderr
        return outcome.json

    return run


@pytest.mark.parametrize(("day", "total"), [("2026-12-31", 15.91), ("2027-01-01", 24.34)])
def test_the_reference_profile_costs_what_was_measured(cli, cost, day, total):
    answer = cost(day=day)
    assert round(answer["total_usd"], 2) == total
    assert (answer["dossiers"], answer["date"]) == (400, day)
    assert "reference" in answer["basis"]
    used = {
        model: (share["calls"], share["input_tokens"], share["output_tokens"])
        for model, share in answer["by_model"].items()
    }
    assert used == {FLASH: (2, 6687, 4283), LITE: (14, 20320, 5039)}
    for shares in (answer["by_model"], answer["by_role"]):
        assert sum(s["total_usd"] for s in shares.values()) == pytest.approx(answer["total_usd"])
    shown = cli("cost", "--dossiers", 400, "--date", day).stdout
    assert f"${total}" in shown.splitlines()[0]
    assert "$15.91 to $24.34 (+53%)" in shown


def test_the_api_takes_a_date_or_its_text():
    assert project_cost(400, date=date(2027, 1, 1)) == project_cost(400, date="2027-01-01")


def test_cached_tokens_are_cheaper_and_thinking_is_billed_once(cost):
    tokens = {"cached_tokens": 600, "output_tokens": 500, "thinking_tokens": 300}
    run = Recording("run").call("writer", input_tokens=1000, **tokens).end()
    expected = (400 * 1.5 + 600 * 0.15 + 500 * 7.5) / 1e6
    assert cost("--from", run)["per_dossier_usd"] == pytest.approx(expected)


def test_a_long_prompt_price_applies_to_a_call_not_to_a_sum(cost):
    pro = {"writer": "gemini-3.1-pro-preview"}
    short = Recording("short", models=pro).call("writer", input_tokens=150_000)
    short.call("writer", input_tokens=150_000).end()
    Recording("long", models=pro).call("writer", input_tokens=300_000).end()
    assert cost("--from", "short")["per_dossier_usd"] == pytest.approx(0.3 * 2)
    assert cost("--from", "long")["per_dossier_usd"] == pytest.approx(0.3 * 4)


def test_useless_replies_count_while_the_judge_and_lost_replies_stand_apart(cli, cost):
    run = Recording("run", models={"judge": FLASH})
    run.call("writer", outcome="empty", output_tokens=1000).call("writer", output_tokens=1000)
    run.call("judge", output_tokens=100).send("writer", output_tokens=4000).end()
    answer = cost("--from", "run")
    assert (answer["total_usd"], answer["judge_usd"], answer["unconfirmed_usd"]) == (6, 0.3, 12)
    assert list(answer["by_role"]) == ["writer"]
    shown = cli("cost", "--dossiers", 400, "--date", "2027-01-01", "--from", "run").stdout
    assert "may add: $12.00" in shown
    assert "judge: $0.3000" in shown


def test_an_unknown_price_is_unknown_and_the_known_part_is_still_shown(cli, cost):
    answer = cost("--model", "writer=openai:house-model")
    assert (answer["per_dossier_usd"], answer["total_usd"]) == (None, None)
    assert answer["by_model"]["house-model"]["total_usd"] is None
    assert answer["by_model"][LITE]["total_usd"] == pytest.approx(7.4774)
    assert {month["cumulative_usd"] for month in answer["months"]} == {None}
    shown = cli("cost", "--dossiers", 400, "--model", "writer=house-model").stdout
    assert shown.splitlines()[0].endswith(": unknown")
    assert "No price is known for house-model" in shown


def test_the_same_tokens_on_another_model(cost):
    answer = cost("--model", f"all={LITE}")
    assert answer["total_usd"] == pytest.approx(400 * (27_007 * 0.3 + 9322 * 2.5) / 1e6)
    assert round(answer["as_recorded_usd"], 2) == 24.34
    assert answer["replaced"] == dict.fromkeys(["planner", "researcher", "writer"], LITE)


def test_price_changes_on_both_sides_and_a_month_that_straddles_one(cost, monkeypatch):
    history = [
        {"input": 0, "output": 7.5},
        {"from": "2027-02-01", "input": 0, "output": 15},
        {"from": "2027-04-11", "input": 0, "output": 30},
    ]
    monkeypatch.setenv("PRIX_JSON", json.dumps({FLASH: history}))
    answer = cost("--from", run_costing("run", 0.03), "--months", 3, day="2027-03-15")
    assert [tuple(change.values()) for change in answer["price_changes"]] == [
        ("2027-02-01", [FLASH], 12, 24),
        ("2027-04-11", [FLASH], 24, 48),
    ]
    assert [tuple(month.values()) for month in answer["months"]] == [
        ("2027-03", 24, 24),
        ("2027-04", 40, 64),
        ("2027-05", 48, 112),
    ]


def test_a_new_price_that_changes_nothing_is_not_listed(cost):
    assert cost("--model", "all=gemini-2.5-flash")["price_changes"] == []


@pytest.mark.parametrize(("day", "months"), [("0001-01-01", 6), ("9999-11-30", 2)])
def test_the_ends_of_the_calendar(cost, day, months):
    assert len(cost(day=day)["months"]) == months


def test_a_copy_of_the_reference_profile_can_be_named(cost):
    run_costing("sorties/real", 0.03)
    answer = cost("--from", bundled("samples") / "reference-tokens.json")
    assert round(answer["total_usd"], 2) == 24.34


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["--dossiers", 0], "--dossiers"),
        (["--dossiers", -3], "--dossiers"),
        (["--dossiers", 10**400], "--dossiers"),
        (["--dossiers", "many"], "--dossiers"),
        (["--months", 0], "--months"),
        (["--date", "2027-02-30"], "2027-02-30"),
        (["--date", "01/02/2027"], "YYYY-MM-DD"),
        (["--from", "nowhere"], "nowhere does not exist"),
        (["--from", "."], "holds no run"),
        (["--from", bundled("samples") / "reference-bench.csv"], "reference-bench.csv"),
        (["--model", "editor=x"], "editor"),
        (["--model", "analyst=x"], "analyst"),
        (["--config", "fast"], "fast"),
    ],
)
def test_bad_input_is_refused(cli, arguments, named):
    assert named in cli("cost", "--dossiers", 4, *arguments).refusal()


def test_cost_imports_no_sdk():
    script = (
        "import sys; from agentlab.cli.app import app\n"
        "app(['cost', '--dossiers', '1'], standalone_mode=False)\n"
        "assert not {'google.genai', 'google.adk', 'numpy', 'scipy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)
