"""Every vendor's price, and no price where it would be a guess."""

from datetime import UTC, date, datetime

import pytest
from genai_prices import Usage as TheirUsage
from genai_prices import calc_price
from genai_prices.data_snapshot import get_snapshot

from agentlab.cost.prices import Prices
from agentlab.cost.table import vendor_at
from agentlab.model.budget import describe_cap
from agentlab.runs.events import Tariff, Usage

DAY = date(2027, 1, 1)


@pytest.fixture
def cost(cli):
    return lambda *flags: cli("cost", "--runs", 400, "--date", DAY, *flags)


@pytest.mark.parametrize("vendor", ["anthropic", "openai", "google", "mistral", "deepseek", "x-ai"])
@pytest.mark.parametrize(("prompt", "hour"), [(9000, 2), (300_000, 12)])
def test_each_listed_model_costs_what_the_tables_own_code_says(vendor, prompt, hour):
    when = datetime(2027, 1, 1, hour, tzinfo=UTC)
    ours = Usage(input_tokens=prompt, cached_tokens=2000, cache_write_tokens=500, output_tokens=700)
    theirs = TheirUsage(
        input_tokens=prompt, cache_read_tokens=2000, cache_write_tokens=500, output_tokens=700
    )
    provider = next(one for one in get_snapshot().providers if one.id == vendor)
    priced = 0
    for model in provider.models:
        if (usd := Prices().usd([(Tariff(model.id, vendor), ours)], when)) is not None:
            listed = calc_price(theirs, model.id, provider_id=vendor, genai_request_timestamp=when)
            assert usd == pytest.approx(float(listed.total_price)), model.id
            priced += 1
    assert priced > len(provider.models) / 2


@pytest.mark.parametrize(
    "name",
    ["claude-sonnet-4-5-20250929", "gpt-4o-2024-08-06", "gemini-flash-latest", "o3-mini"],
)
def test_a_dated_release_or_a_listed_alias_has_its_models_price(name):
    assert Prices().on(name, DAY)


@pytest.mark.parametrize(
    "name", ["claude-sonnet-4-5-mini", "claude-sonnet-4-9", "gpt-4o-mini-max", "gpt-5-huge"]
)
def test_a_name_that_only_starts_like_a_model_has_none(name):
    assert Prices().on(name, DAY) is None


@pytest.mark.parametrize(
    ("name", "url"),
    [
        ("gpt-oss-120b", "https://api.openai.com/v1"),
        ("mistral-nemo", "https://api.mistral.ai/v1"),
        ("deepseek-r1", "https://api.deepseek.com"),
        ("llama-3.3-70b-versatile", "https://api.groq.com/openai/v1"),
    ],
)
def test_open_weights_have_a_price_only_at_a_vendors_address(name, url):
    assert Prices().on(Tariff(name, vendor_at(url)), DAY)
    assert Prices().on(Tariff(name, vendor_at("http://localhost:11434/v1")), DAY) is None


def test_the_reference_on_other_vendors(cost):
    def total(model):
        return cost("--model", f"all={model}", "--json").json["total_usd"]

    assert round(total("claude-sonnet-4-5"), 2) == 88.34
    assert total("mistral-large") == pytest.approx(400 * (27_007 * 2 + 9322 * 6) / 1e6)
    assert total("groq:llama-3.3-70b-versatile") > 0
    assert total("openai:mistral-large") is None  # OPENAI_BASE_URL is on this machine.


def test_a_tier_is_projected_only_where_the_table_has_it(cost):
    batch = cost("--tier", "Batch", "--json").json
    assert batch["total_usd"] == pytest.approx(batch["as_recorded_usd"] / 2)
    assert cost("--tier", "flex", "--json").json["total_usd"] is None
    assert "No price is known for gemini-3.8-flash (flex)" in cost("--tier", "flex").stdout
    assert "standard, batch, flex" in cost("--tier", "cheap").refusal()


def test_the_table_says_how_old_it_is(cost):
    checked_on = cost("--json").json["price_table_checked_on"]
    assert "2026-10-01" < checked_on <= str(date.today())
    assert f"last checked on {checked_on}" in cost().stdout


def test_the_count_is_given_once(cli, cost):
    assert "--runs N" in cli("cost").refusal()
    assert "--runs N" in cost("--dossiers", 400).refusal()


def test_a_dollar_cap_is_announced_only_where_it_binds():
    assert "$2" in describe_cap(2, 1000, Prices(), ["gpt-5"])
    assert "$2" not in describe_cap(2, 1000, Prices(), ["mine"])
    assert "$2 on the other models" in describe_cap(2, 1000, Prices(), ["gpt-5", "mine"])
