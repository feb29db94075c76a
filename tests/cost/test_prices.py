import json
from datetime import date
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentlab.cost.prices import Prices
from agentlab.cost.rates import Price
from agentlab.runs.events import Usage
from tests.cost.journals import FLASH, LITE

DAY = date(2027, 1, 1)
FREE_FLASH = '{\n  "gemini-3.8-flash": {"input": 0, "output": 0}\n}\n'


@pytest.fixture
def total(cli, monkeypatch):
    def run(setting, *arguments, day=DAY):
        monkeypatch.setenv("PRIX_JSON", setting)
        outcome = cli("cost", "--dossiers", 400, "--date", day, "--json", *arguments)
        assert outcome.code == 0, outcome.stderr
        return outcome.json["total_usd"]

    return run


@pytest.mark.parametrize("name", [FLASH, f"models/{FLASH}", " Gemini-3.8-Flash"])
def test_published_prices_change_on_their_day(name):
    rates = [Prices().on(name, day) for day in (date(2026, 12, 31), DAY)]
    assert [(r.input, r.output, r.cached) for r in rates] == [(0.75, 3.75, 0.075), (1.5, 7.5, 0.15)]


@pytest.mark.parametrize("name", ["gemini-3.8-flash-lite", "gemini-3.8-flashy", "gemma-3", "qwen"])
def test_a_name_that_only_resembles_a_model_has_no_price(name):
    assert Prices().on(name, DAY) is None


def test_an_override_changes_only_the_models_that_it_names(total):
    assert total(FREE_FLASH) == pytest.approx(400 * (20_320 * 0.3 + 5039 * 2.5) / 1e6)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_gives_the_same_as_text(total, encoding):
    Path("mes prix.json").write_bytes(FREE_FLASH.replace("\n", "\r\n").encode(encoding))
    assert total("mes prix.json") == total(FREE_FLASH)


def test_a_path_may_start_with_a_tilde(total, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    Path("prix.json").write_text(FREE_FLASH)
    assert total("~/prix.json") == total(FREE_FLASH)


def test_a_dated_list_in_any_order_and_nothing_before_its_first_day(total):
    history = [
        {"from": "2027-06-01", "input": 2, "output": 8},
        {"from": "2027-01-01", "input": 1, "output": 4},
    ]
    setting, mine = json.dumps({"Mine:8b": history}), ("--model", "all=mine:8b")
    assert total(setting, *mine, day="2026-12-31") is None
    assert total(setting, *mine, day="2027-05-31") == pytest.approx(400 * (27_007 + 4 * 9322) / 1e6)
    assert total(setting, *mine, day="2027-06-01") == 2 * total(setting, *mine, day="2027-05-31")


def test_the_published_price_holds_until_an_override_begins(total):
    setting = json.dumps({FLASH: {"from": "2027-06-01", "input": 0, "output": 0}})
    days = ("2026-12-31", "2027-05-31", "2027-06-01")
    assert [round(total(setting, day=day), 2) for day in days] == [15.91, 24.34, 7.48]


def test_cached_tokens_cost_the_input_price_unless_one_is_given(monkeypatch):
    monkeypatch.setenv("PRIX_JSON", '{"m": {"input": 2, "output": 4}}')
    usage = Usage(input_tokens=10**6, cached_tokens=10**6)
    assert Prices.from_environment().usd([("m", usage)], DAY) == 2


def test_a_misspelt_model_is_pointed_out(cli, monkeypatch):
    monkeypatch.setenv("PRIX_JSON", '{"gemini-3.8-flahs": {"input": 1, "output": 1}}')
    assert "gemini-3.8-flahs" in cli("cost", "--dossiers", 1).stdout


@pytest.mark.parametrize(
    ("setting", "named"),
    [
        ('{"m": {"input": 1}}', "'m': output"),
        ('{"m": {"input": 1, "output": 2, "cache": 0}}', "'m': cache"),
        ('{"m": {"input": -1, "output": 2}}', "'m': input"),
        ('{"m": {"input": "1,5", "output": 2}}', "'m': input"),
        ('{"m": {"input": true, "output": 2}}', "'m': input"),
        ('{"m": {"input": NaN, "output": 2}}', "'m': input"),
        ('{"m": {"input": 1e999, "output": 2}}', "'m': input"),
        ('{"m": {"input": 1e308, "output": 2}}', "'m': input"),
        ('{"m": {"input": 1, "output": 2, "from": "2027-02-30"}}', "'m': from"),
        ('{"m": {"input": 1, "output": 2, "from": "01/06/2027"}}', "'m': from"),
        ('{"m": [{"input": 1, "output": 2}, {"input": 2, "output": 2}]}', "'m'"),
        ('{"m": []}', "'m'"),
        ('{"m": 3}', "'m'"),
        ('{"m": {"input": 1, "output": 2}, "M": {"input": 1, "output": 2}}', "'M' twice"),
        ('{"m": {"input": 1,5, "output": 2}}', "line 1 column"),
        ("[1]", "one key per model"),
        ("missing.json", "missing.json"),
    ],
)
def test_a_malformed_setting_names_its_key(cli, monkeypatch, setting, named):
    monkeypatch.setenv("PRIX_JSON", setting)
    refusal = cli("cost", "--dossiers", 1).refusal()
    assert "PRIX_JSON" in refusal
    assert named in refusal


@given(st.lists(st.tuples(*[st.integers(0, 10**5)] * 3), max_size=8))
def test_calls_cost_together_what_their_tokens_cost_in_one(counts):
    calls = [Usage(input_tokens=a + b, cached_tokens=b, output_tokens=c) for a, b, c in counts]
    together = Prices().usd([(LITE, usage) for usage in calls], DAY)
    assert together == pytest.approx(Price(0.3, 2.5, 0.03).usd(Usage.total(calls)), abs=1e-9)
