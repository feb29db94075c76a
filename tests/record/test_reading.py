"""`show` and `cost` on a recorded program."""

import time

import pytest

from tests.record import shapes
from tests.record.shapes import chat

TURN = [{"role": "assistant", "content": "Go on"}, {"role": "user", "content": "Yes"}]


@pytest.fixture
def team(vendor, send):
    """A lead plans, three workers answer at once, and the lead takes a second turn."""

    def answer(received):
        time.sleep({b"slow": 0.25, b"quick": 0.05}.get(received.json["user"].encode(), 0))
        return shapes.usual_answer(received)

    vendor.answer = answer
    workers = [chat(f"part {n}", system="Work.", user="quick") for n in (1, 2)]
    return send(
        chat(system="Lead.", user=""),
        [*workers, chat("part 3", system="Work.", user="slow")],
        chat(system="Lead.", later=TURN, user=""),
    )


def test_agents_phases_and_the_critical_path_come_from_the_calls_alone(team, cli):
    shown = cli("show", team.folder, "--json").json
    assert [(a["name"], a["calls"]) for a in shown["agents"]] == [("agent-1", 2), ("agent-2", 3)]
    assert 0.25 <= shown["phases"]["agent-2"] < shown["phases"]["agent-1"] <= shown["duration_s"]
    first, *workers, last = shown["critical_path"]
    assert (first, workers[-1], last) == ("agent-1", team.calls[3]["task"], "agent-1")
    assert [call["turn"] for call in team.calls] == [0, 0, 0, 0, 1]
    text = cli("show", team.folder).stdout
    assert all(words in text for words in ("agent-2#3", "Critical path", "First token"))
    assert "no dossier" in cli("show", team.folder, "--parallel", 2).refusal()


def test_cost_projects_it_on_other_models_and_tiers(team, cli):
    def total(*flags):
        return cli("cost", "--runs", 400, "--from", team.folder, *flags, "--json").json["total_usd"]

    mini, five = 600 * 0.15 + 400 * 0.075 + 100 * 0.6, 600 * 1.25 + 400 * 0.125 + 100 * 10
    assert total() == pytest.approx(400 * team.measures["cost_usd"])
    assert total("--model", "agent-1=gpt-5") == pytest.approx(400 * (2 * five + 3 * mini) / 1e6)
    assert total("--model", "all=gpt-5", "--tier", "flex") == pytest.approx(1000 * five / 1e6)
    refusal = cli("cost", "--runs", 1, "--from", team.folder, "--model", "agent-9=gpt-5").refusal()
    assert "agent-1, agent-2" in refusal
    assert "400 runs at the prices" in cli("cost", "--runs", 400, "--from", team.folder).stdout


@pytest.mark.parametrize("field", ["text", "system"])
def test_a_hundred_conversations_or_agents_fit_on_a_screen(vendor, send, cli, field):
    vendor.answer = shapes.usual_answer
    run = send(*(chat(**{field: f"item {number}"}) for number in range(100)))
    text = cli("show", run.folder).stdout
    assert "100 calls" in text
    assert len(text.splitlines()) < 50
