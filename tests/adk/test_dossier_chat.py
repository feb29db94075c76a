import asyncio
import json
from pathlib import Path

import pytest

from agentlab.runs.run import Run
from agentlab_plugins.adk_apps.dossier import dossier_agent
from tests.adk.chats import Chat, attached, runs
from tests.support import journal_of, message_of, schema_of, text

ASKED = "Approve this plan?"
LATENCY, PRICE = "Quelle est la latence médiane ?", "Quel est le prix par minute ?"


@pytest.fixture
def chat():
    return Chat("dossier")


def researched(folder):
    return len(journal_of(folder, "tache research"))


async def test_an_approved_plan_gives_the_commands_dossier_for_the_same_calls(chat, cli, gemini):
    assert "Expected cost" in await chat.send("vendors")
    assert len(gemini.requests) == 1
    reply = await chat.answer("yes")
    calls = len(gemini.requests)
    command = await asyncio.to_thread(cli, "dossier", "--case", "vendors", "--out", "cli", "--json")
    dossier = Path("cli/dossier.md").read_bytes()
    assert (runs()[0] / "dossier.md").read_bytes() == await chat.artifact("dossier.md") == dossier
    assert reply.startswith(dossier.decode().strip())
    assert "SIMULATED" in reply
    measures = json.loads((runs()[0] / "mesures.json").read_text())
    assert (measures["impl"], measures["quality"]) == ("adk", command.json["quality"])
    assert calls == command.json["calls"]
    assert {"research_1", "decision"} <= {event.author for event in chat.events}


async def test_with_no_key_it_says_from_the_start_that_it_simulates(chat):
    assert "simulated" in await chat.send(LATENCY)
    assert "SIMULATED" in chat.events[0].content.parts[0].text
    assert "Status: complete" in await chat.answer("Oui !")


@pytest.mark.parametrize("way", ["answer", "send"])
async def test_a_rejected_plan_costs_one_call(chat, gemini, way):
    await chat.send(LATENCY)
    assert "the plan was rejected" in await getattr(chat, way)("no")
    assert "No plan awaits" in await chat.send("yes")
    assert len(gemini.requests) == 1
    assert Run.open(runs()[0]).finished


async def test_it_asks_again_until_the_answer_is_valid(chat, gemini):
    await chat.send("vendors")
    plan = chat.request.args["payload"]
    for invalid in ("perhaps", {}, {"approved": True, "plan": plan | {"tasks": []}}, ""):
        assert "not understood" in await chat.answer(invalid)
    assert len(gemini.requests) == 1
    await chat.answer({"approved": True, "plan": plan | {"tasks": plan["tasks"][:2]}})
    assert researched(runs()[0]) == 2


@pytest.mark.parametrize("way", ["answer", "send"])
async def test_an_edit_of_plan_json_is_checked_then_followed(chat, way):
    await chat.send("vendors")
    file = runs()[0] / "plan.json"
    plan = json.loads(file.read_text())
    file.write_text(json.dumps(plan | {"tasks": []}))
    assert "Correct it" in await getattr(chat, way)("yes")
    file.write_text(json.dumps(plan | {"tasks": plan["tasks"][:1]}))
    assert "Status: complete" in await chat.send("yes")
    assert researched(runs()[0]) == 1


async def test_each_answer_goes_to_its_own_plan_and_no_agent_sees_the_other(chat, gemini):
    await chat.send(LATENCY)
    first = chat.request
    await chat.send(PRICE)
    assert (await chat.answer("yes", first)).startswith(f"# {LATENCY}")
    assert [Run.open(run).status for run in runs()] == ["complete", "stopped"]
    gemini.requests.clear()
    assert (await chat.answer("yes")).startswith(f"# {PRICE}")
    assert not any(LATENCY in str(request.contents) for request in gemini.requests)


async def test_two_conversations_at_once_keep_apart(chat):
    async def converse(chat, question):
        await chat.send(question)
        return await chat.answer("yes")

    other = Chat(chat.agent, "other")
    one, two = await asyncio.gather(converse(chat, LATENCY), converse(other, PRICE))
    assert one.startswith(f"# {LATENCY}")
    assert two.startswith(f"# {PRICE}")
    assert [Run.open(run).status for run in runs()] == ["complete"] * 2


async def test_a_plan_approved_by_the_command_is_not_paid_again(chat, cli, gemini):
    await chat.send(LATENCY)
    assert (await asyncio.to_thread(cli, "resume", runs()[0], "--approve")).code == 0
    gemini.requests.clear()
    assert "Status: complete" in await chat.answer("yes")
    assert gemini.requests == []


async def test_a_yes_finishes_a_run_that_a_quota_stopped(chat, gemini):
    await chat.send(LATENCY)
    gemini.play("daily_quota")
    assert "daily quota" in await chat.answer("yes")
    assert "No plan awaits" in await chat.send("no")
    assert "Status: complete" in await chat.send("yes")
    assert len(runs()) == 1


@pytest.mark.parametrize("answer", ["yes please", "Oui, merci !", "OK, go ahead", "d'accord"])
async def test_a_polite_yes_runs_the_waiting_plan(chat, answer):
    await chat.send(LATENCY)
    assert (await chat.send(answer)).startswith(f"# {LATENCY}")


async def test_an_unclear_answer_starts_no_other_dossier(chat, gemini):
    await chat.send(LATENCY)
    for unclear in ("looks fine", "yes but leave out the last two vendors", "thanks"):
        assert "Send yes to run it" in await chat.send(unclear)
    assert len(gemini.requests) == 1
    assert (await chat.send("yes")).startswith(f"# {LATENCY}")


@pytest.mark.parametrize("next_message", ["yes", LATENCY])
async def test_a_run_that_was_cut_off_says_how_to_finish_it(chat, gemini, next_message):
    await chat.send(LATENCY)
    assert "Reloading" in chat.events[0].content.parts[0].text
    gemini.play("daily_quota")
    await chat.send("yes")
    assert "Send yes to finish it" in await chat.send("hello?")
    assert "Status: complete" in await chat.send(next_message)
    assert len(runs()) == 1


async def test_a_yes_never_approves_a_plan_that_was_not_shown(chat, gemini):
    gemini.play("daily_quota")
    assert "daily quota" in await chat.send(LATENCY)
    assert ASKED in await chat.send("yes")
    assert researched(runs()[0]) == 0


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ([" "], "0 characters"),
        (["why " * 6000], "23,999 characters"),
        (["Hello!"], "or vendors for the case"),
        (["merci beaucoup"], "Send a question"),
        (["yes"], "No plan awaits"),
        ([LATENCY, attached("notes.txt", b"a")], "not attached files"),
    ],
)
async def test_bad_input_is_a_plain_message_and_leaves_no_folder(chat, parts, cause):
    assert cause in await chat.send(*parts)
    assert runs() == []


async def test_the_budget_of_the_settings_file_holds(chat, gemini):
    Path("agentlab.toml").write_text("budget = 0.0001")
    assert "cannot buy a dossier" in await chat.send(LATENCY)
    assert gemini.requests == []


async def test_the_state_cannot_name_a_run_outside_the_output_folder(chat, cli):
    await asyncio.to_thread(cli, "dossier", "--approve", "--out", "private")
    assert "No plan awaits" in await chat.send("yes", state_delta={"dossier_latest": "../private"})
    assert Run.open(Path("private")).approval is None


async def test_a_models_markdown_is_never_live_in_the_chat(chat, gemini):
    image = "```\n![x](http://127.0.0.1:9/x.png)"
    plan = {"title": image, "language": "fr", "tasks": [{"question": image}], "sections": []}
    gemini.play([text(plan)])
    assert "![x]" not in await chat.send(LATENCY)
    draft = next(event for event in chat.events if event.author == "plan")
    assert draft.content.parts[0].text == f"```json\n{json.dumps(plan)}\n```"


async def test_a_corpus_of_ones_own_with_no_approval(gemini):
    Path("notes").mkdir()
    Path("notes/boiler.md").write_text("The boiler of the north wing was replaced in March 2019.")
    chat = Chat(dossier_agent(corpus="notes", approve=False))
    assert "March 2019" in await chat.send("When was the boiler replaced?")
    assert schema_of(gemini.requests[0]) == "Plan"
    assert "boiler" in str(message_of(gemini.requests[0]))
