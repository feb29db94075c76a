import json
import os
import pty
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import journal_of

pytestmark = pytest.mark.parametrize("impl", ["main", "adk"])


@pytest.fixture
def waiting(cli, gemini, impl):
    result = cli("dossier", "--approve", "--impl", impl, "--out", "run", "--json")
    assert (result.code, result.json["status"], len(gemini.requests)) == (3, "stopped", 1)
    assert "Expected cost" in result.stderr
    assert "latence médiane" in result.stderr
    return Path("run/plan.json")


def researched():
    return len(journal_of("run", "tache research"))


def test_approving_later_goes_on_without_planning_again(cli, waiting):
    assert cli("resume", "run").code == 3
    assert cli("resume", "run", "--approve").code == 0
    assert [line["task"] for line in journal_of("run", "appel ")].count("plan") == 1
    assert researched() == 5


def test_rejecting_ends_the_run_for_good(cli, gemini, waiting):
    assert cli("resume", "run", "--reject", "--json").json["reason"] == "the plan was rejected"
    assert "awaits no approval" in cli("resume", "run", "--approve").refusal()
    assert len(gemini.requests) == 1


def test_an_invalid_edit_is_refused_and_a_valid_one_is_then_followed(cli, waiting):
    plan = json.loads(waiting.read_text())
    waiting.write_text(json.dumps(plan | {"tasks": []}))
    assert "tasks" in cli("resume", "run", "--approve").refusal()
    waiting.write_text(json.dumps(plan | {"tasks": plan["tasks"][:2]}))
    assert cli("resume", "run", "--approve").code == 0
    assert researched() == 2


def test_an_approval_outlives_a_later_stop(cli, gemini, waiting):
    gemini.play(None, "daily_quota")
    assert cli("resume", "run", "--approve").code == 3
    assert cli("resume", "run").code == 0


def test_at_a_terminal_the_plan_is_edited_then_accepted(impl):
    Path("editor.py").write_text(
        "import json, sys\n"
        "plan = json.load(open(sys.argv[1]))\n"
        "json.dump(plan | {'tasks': plan['tasks'][:1]}, open(sys.argv[1], 'w'))\n"
    )
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"e\nA\n")
    command = [
        sys.executable,
        "-m",
        "agentlab",
        "dossier",
        "--approve",
        "--impl",
        impl,
        "--out",
        "run",
    ]
    environment = os.environ | {"VISUAL": f"{sys.executable} editor.py"}
    try:
        subprocess.run(command, stdin=terminal, env=environment, capture_output=True, check=True)
    finally:
        os.close(keyboard)
        os.close(terminal)
    assert researched() == 1


@pytest.mark.parametrize("question", [[], ["Quelle est la latence médiane ?"]])
def test_the_announced_cost_is_near_the_real_one(cli, impl, question):
    waiting = cli("dossier", *question, "--impl", impl, "--approve", "--out", "run", "--json")
    announced = float(re.search(r"about\s\$([\d.]+\d)", waiting.stderr)[1])
    total = cli("resume", "run", "--approve", "--json").json["cost_usd"]
    assert announced == pytest.approx(total - waiting.json["cost_usd"], rel=0.35)
