"""What a release stored opens in every later one. A fixture is never written again."""

import shutil
from pathlib import Path

import pytest

from agentlab.runs.events import FORMAT

FIXTURES = Path(__file__).parents[1] / "fixtures"
DOSSIER = "bench/main-parallele/1"
# Of that dossier: its calls, its input tokens, and the cost of a hundred.
FIGURES = {"format-1": (14, 16_754, 5.69365), "format-2": (15, 14_053, 4.5118)}


@pytest.fixture(params=range(1, FORMAT + 1))
def stored(request):
    name = f"format-{request.param}"
    return Path(shutil.copytree(FIXTURES / name, name))


@pytest.mark.parametrize("name", [DOSSIER, "bench"])
def test_show_compare_and_cost_open_it(cli, stored, name):
    calls, tokens, usd = FIGURES[stored.name]
    assert cli("show", stored / name).code == 0
    (config,) = cli("compare", stored / name, "--json").json["configs"]
    assert (config["runs"][0]["calls"], config["runs"][0]["input_tokens"]) == (calls, tokens)
    cost = cli("cost", "--dossiers", 100, "--date", "2027-01-01", "--from", stored / name, "--json")
    assert cost.json["total_usd"] == pytest.approx(usd)


@pytest.mark.parametrize("name", ["recording", "programs"])
def test_a_recorded_program_keeps_its_cache_writes_its_tier_and_its_score(cli, name):
    folder = Path(shutil.copytree(FIXTURES / "format-2" / name, name))
    run = folder if name == "recording" else folder / "agent/1"
    shown = cli("show", run, "--json").json
    assert (shown["calls"], shown["cache_write_tokens"], len(shown["forwarded"])) == (2, 500, 1)
    assert shown["quality"] == (None if name == "recording" else 100)
    (config,) = cli("compare", folder, "--json").json["configs"]
    assert config["runs"][0]["input_tokens"] == 2000
    cost = cli("cost", "--runs", 1000, "--date", "2027-01-01", "--from", folder, "--json")
    assert cost.json["total_usd"] == pytest.approx(3.795 + 1.8 / 2)  # Claude, and GPT-5 on flex.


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
