"""The run on Gemini cannot be made without a key; here it meets the simulator."""

import hashlib
import re
import tempfile

import pytest

from agentlab_plugins.providers.simulator.rules import refusal
from tests.live import gemini as live
from tests.live.probes import LIST_FILES, Prober
from tests.support import call, code, text


@pytest.fixture
def prober(gemini, tmp_path):
    return Prober(tmp_path, live.Purse())


def test_with_no_key_it_says_so_and_stops(capsys):
    assert live.main() == 2
    assert "No Gemini key" in capsys.readouterr().err


def test_on_the_simulator_it_says_that_nothing_is_settled(gemini, capsys, monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    assert live.main() == 0
    printed = capsys.readouterr().out
    assert printed.count(": complete, simulated") == 3
    assert printed.count("?\n") == printed.count("?\n  (simulated) ") == 9
    assert "gemini-3.5-flash?\n  (simulated) gemini-3.6-flash-simulated" in printed
    assert 0 < float(re.search(r"Spent \$([\d.]+)", printed)[1]) <= 0.25
    assert printed.endswith("they settle nothing.\n")


def test_the_probes_share_one_cap(prober, monkeypatch):
    monkeypatch.setattr(live, "CAP_USD", 0.001)
    tally = prober.schema_with_tools(trials=20)
    assert "out_of_budget" in tally
    assert 0 < prober.purse.spent_usd <= 0.001


def test_a_field_that_v1_refuses_is_named(prober, gemini):
    def refuse(request):
        raise refusal(400, 'Unknown name "thinkingConfig"')

    gemini.script = refuse
    assert re.fullmatch("No: .*thinkingConfig.*", prober.v1())


@pytest.mark.parametrize(
    ("in_sandbox", "retyped", "answer"),
    [(True, False, "Yes, as 'input 0.csv'"), (False, False, "No:"), (True, True, "Not settled")],
)
def test_only_its_digest_shows_that_the_file_is_there(prober, gemini, in_sandbox, retyped, answer):
    def run_code(request):
        table = request.contents[0].parts[1].inline_data.data
        digest = hashlib.sha256(table if in_sandbox else b"").hexdigest()
        source = LIST_FILES + table.decode() * retyped
        return [*code(source, f"{digest} input 0.csv\n"), text("Yes, it is there.")]

    gemini.script = run_code
    assert prober.csv().startswith(answer)


def test_a_model_that_never_stops_calling_its_tool_is_counted(prober, gemini):
    gemini.script = lambda r: None if r.config.tool_config else [call("price", item="pump")]
    assert prober.schema_with_tools(trials=2) == "2 of 2 had to be stopped"


def test_a_malformed_call_is_counted_though_the_retry_succeeds(prober, gemini):
    gemini.play(None, "malformed_call")
    assert prober.code("gemini-3.8-flash") == "2 of 3 answered in text; 1 of 3 tried to run it"
