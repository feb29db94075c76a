"""Whatever an outage cost a dossier, `resume` redoes, and nothing else."""

from pathlib import Path

import pytest

from agentlab_plugins.providers.simulator.rules import refusal
from tests.support import message_of, schema_of


def is_cost_section(request):
    return schema_of(request) == "Draft" and message_of(request)["write"][0].get("title") == "Coût"


def is_cost_research(request):
    return schema_of(request) == "Research" and "Coût" in message_of(request)["task"]["question"]


@pytest.mark.parametrize("impl", ["main", "adk"])
@pytest.mark.parametrize("is_hit", [is_cost_section, is_cost_research])
def test_resume_completes_a_dossier_that_an_outage_left_partial(cli, gemini, impl, is_hit):
    cli("dossier", "--impl", impl, "--out", "whole")
    gemini.script = lambda request: "server_error" if is_hit(request) else None
    first = cli("dossier", "--impl", impl, "--out", "run", "--json")
    assert (first.code, first.json["status"]) == (1, "partial")
    assert "agentlab resume" in first.stderr
    assert cli("resume", "run").code == 1  # The service is still down, and nothing is lost.

    gemini.script = lambda request: None
    gemini.requests.clear()
    assert cli("resume", "run", "--json").json["status"] == "complete"
    assert Path("run/dossier.md").read_text() == Path("whole/dossier.md").read_text()
    assert 1 <= len(gemini.requests) <= 3  # The lost call, and the writers that it feeds.


@pytest.mark.parametrize("impl", ["main", "adk"])
def test_empty_credits_stop_the_run_and_resume_finishes_it(cli, gemini, impl):
    def no_credit(request):
        if is_cost_section(request):
            raise refusal(402, "Your prepayment credits are depleted.")

    gemini.script = no_credit
    assert cli("dossier", "--impl", impl, "--out", "run").code == 3
    gemini.script = lambda request: None
    assert cli("resume", "run", "--json").json["status"] == "complete"


def test_a_dossier_that_is_partial_for_another_reason_is_left_alone(cli, gemini):
    gemini.script = lambda request: "blocked" if is_cost_section(request) else None
    assert "agentlab resume" not in cli("dossier", "--out", "run").stderr
    gemini.requests.clear()
    assert cli("resume", "run").code == 1
    assert gemini.requests == []


@pytest.mark.parametrize(
    ("typed", "flag"),
    [
        ("questions.txt", "--cases"),
        ("my list", "--cases"),
        ("absent.csv", "--cases"),
        (".", "--case "),
    ],
)
def test_a_path_is_not_taken_for_a_question(cli, typed, flag):
    Path("questions.txt").write_text("What does Orvet cost?\n")
    Path("my list").write_text("What does Orvet cost?\n")
    assert flag in cli("dossier", typed, "--out", "run").refusal()
    assert not Path("run").exists()
