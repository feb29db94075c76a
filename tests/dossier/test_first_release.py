"""Dossiers that the first release left on disk."""

import json
import shutil
from pathlib import Path

import pytest

from agentlab.dossier.runner import body_of
from tests.support import journal_of

FIXTURES = Path(__file__).parents[1] / "fixtures" / "format-1"


@pytest.fixture
def stored(cli):
    """A folder of that release, in a workspace that holds its settings and its prompts."""
    cli("init")
    shutil.copy(FIXTURES / "agentlab.toml", ".")
    shutil.copytree(FIXTURES / "prompts", "prompts", dirs_exist_ok=True)

    def copy(name):
        journal = Path(shutil.copytree(FIXTURES / name, "run"), "journal.jsonl")
        here = json.dumps(Path.cwd().as_posix())[1:-1]
        journal.write_text(journal.read_text("utf-8").replace("/stored", here), "utf-8")

    return copy


def planner_calls():
    return [call for call in journal_of("run", "appel ") if call["task"] == "plan"]


def test_a_finished_one_is_read_and_left_as_it_is(cli, stored):
    stored("finished")
    before = {path: path.read_bytes() for path in Path("run").iterdir()}
    measures = cli("resume", "run", "--json").json
    assert measures["citations"] == json.loads(before[Path("run/mesures.json")])["citations"]
    assert {path: path.read_bytes() for path in before} == before
    assert body_of(Path("run")) == Path("run/dossier.md").read_text("utf-8")


@pytest.mark.parametrize("name", ["waiting", "waiting-adk"])
def test_a_waiting_plan_is_run_and_not_paid_again(cli, stored, name):
    stored(name)
    result = cli("resume", "run", "--approve", "--json")
    assert (result.json["status"], len(planner_calls())) == ("complete", 1)
    assert "paid again" not in result.stderr
    assert journal_of("run", "approbation")[0]["plan"] == json.loads(
        Path("run/plan.json").read_text()
    )


def test_a_killed_one_keeps_its_plan_and_names_what_is_paid_again(cli, stored):
    stored("killed")
    result = cli("resume", "run", "--json")
    assert (result.json["status"], len(planner_calls())) == ("complete", 1)
    assert "these are paid again: research-1" in " ".join(result.stderr.split())
    assert "0,019 €" in Path("run/dossier.md").read_text("utf-8")
