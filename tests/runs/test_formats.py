"""What a release stored opens in every later one. A fixture is never written again."""

import shutil
from pathlib import Path

import pytest

from agentlab.runs.events import FORMAT

FIXTURES = Path(__file__).parents[1] / "fixtures"
DOSSIER = "bench/main-parallele/1"


@pytest.fixture(params=[1])
def stored(request):
    return Path(shutil.copytree(FIXTURES / f"format-{request.param}", "stored"))


@pytest.mark.parametrize("name", [DOSSIER, "bench"])
def test_show_compare_and_cost_open_it(cli, stored, name):
    assert cli("show", stored / name).code == 0
    (config,) = cli("compare", stored / name, "--json").json["configs"]
    assert (config["runs"][0]["calls"], config["runs"][0]["input_tokens"]) == (14, 16_754)
    cost = cli("cost", "--dossiers", 100, "--date", "2027-01-01", "--from", stored / name, "--json")
    assert cost.json["total_usd"] == pytest.approx(5.69365)


def test_resume_finishes_a_stored_run_that_was_cut_off(cli, stored):
    journal = stored / DOSSIER / "journal.jsonl"
    journal.write_bytes(b"".join(journal.read_bytes().splitlines(keepends=True)[:6]))
    assert cli("resume", stored / DOSSIER, "--json").json["status"] == "complete"


def test_the_stored_settings_still_load(cli, stored):
    shutil.copy(stored / "agentlab.toml", ".")
    states = {check["topic"]: check["state"] for check in cli("doctor", "--json").json["checks"]}
    assert states["settings"] == "ok"


@pytest.mark.parametrize(
    "command", [["show"], ["compare"], ["resume"], ["cost", "--dossiers", 1, "--from"]]
)
def test_a_newer_format_is_refused(cli, command):
    Path("future").mkdir()
    Path("future/journal.jsonl").write_text(f'{{"nom": "debut", "format": {FORMAT + 1}}}\n')
    assert "Upgrade agentlab" in cli(*command, "future").refusal()
