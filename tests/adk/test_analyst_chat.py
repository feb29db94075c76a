import asyncio
from pathlib import Path

import pytest
from google.adk.agents import LlmAgent
from google.adk.models import Gemini
from google.adk.tools.agent_tool import AgentTool
from google.genai import types

from agentlab.errors import UserError
from agentlab.runs.run import Run
from agentlab_plugins.adk_apps.analyst import analyst_agent
from agentlab_plugins.adk_apps.messages import read_order
from tests.adk.chats import Chat, attached, runs
from tests.support import call

SALES = b"""date,client,amount
2025-01-15,Odile Marchetti,100
2025-02-15,Basile Quentin,250
2025-03-15,Odile Marchetti,57
"""


@pytest.fixture
def chat(monkeypatch):
    monkeypatch.setenv("AGENTLAB_LANG", "en")
    Path("sales.csv").write_bytes(SALES)
    return Chat("analyst")


def order(*texts):
    return read_order([types.Content(parts=[types.Part(text=text)]) for text in texts])


async def test_an_attachment_gives_the_report_and_one_artifact_an_event(chat, gemini):
    reply = await chat.send("Analyse this file", attached("../../q1.csv", SALES))
    assert "407" in reply
    assert "SIMULATED" in reply
    assert "![" not in reply
    [folder] = runs()
    files = sorted(path.name for path in folder.glob("*.png"))
    assert files
    *saved, last = chat.events
    assert sorted(name for event in saved for name in event.actions.artifact_delta) == [
        *files,
        "rapport.html",
        "rapport.xlsx",
    ]
    assert (len(saved), last.actions.artifact_delta) == (len(files) + 2, {})
    for name in files:
        assert await chat.artifact(name) == (folder / name).read_bytes()
    source = Path(Run.open(folder).started.inputs["sources"][0])
    assert source.is_relative_to(Path("sorties/.attachments").resolve())
    assert "has no file" in await chat.send(str(source))


async def test_a_follow_up_gets_an_answer_and_no_name_reaches_the_model(chat, gemini):
    await chat.send(attached("secret-deal.csv", SALES))
    reply = await chat.send("What did Odile Marchetti buy?")
    assert reply.startswith("The figure is 157 \\[1\\].\n\n- \\[1\\] revenue, client = Odile")
    assert "Key figures" not in reply
    assert [Run.open(folder).started.command for folder in runs()] == ["analyse", "ask"]
    sent = str([request.contents for request in gemini.requests])
    assert "What did Client_AA buy" in sent
    assert "Marchetti" not in sent
    assert "secret-deal" not in sent


async def test_a_greeting_or_thanks_costs_nothing_and_says_what_to_send(chat, gemini):
    assert "Attach a sales export" in await chat.send("Hi there!")
    await chat.send("sales.csv")
    paid = len(gemini.requests)
    for words in ("hello", "Thank you very much 🙏", "ok, merci beaucoup", "What can you do?"):
        assert "ask me anything" in await chat.send(words)
    assert (len(gemini.requests), len(runs())) == (paid, 1)


async def test_two_conversations_attach_the_same_name_at_once(chat):
    one, two = await asyncio.gather(
        chat.send(attached("a.csv", SALES)),
        Chat(chat.agent, "other").send(attached("a.csv", SALES.replace(b"250", b"350"))),
    )
    assert "407" in one
    assert "507" in two


async def test_with_no_key_and_no_artifact_service_code_writes_the_report(chat):
    chat.artifacts = None
    reply = await chat.send("Why did sales.csv fall?")
    assert reply.startswith("No model is set")
    assert "407" in reply
    assert "SIMULATED" not in reply


async def test_a_refusal_is_plain_and_its_flag_can_be_sent_next(chat):
    mixed = b"date,amount,currency\n2025-01-15,10,EUR\n2025-02-15,20,USD\n2025-03-15,5,EUR\n"
    assert "--currency" in await chat.send(attached("mixed.csv", mixed))
    assert runs() == []
    assert "€15" in await chat.send("--currency EUR")
    assert Run.open(runs()[0]).started.inputs["reading"]["currency"] == "EUR"


@pytest.mark.parametrize(
    ("part", "cause"),
    [
        ("Hello", "Attach a sales export"),
        ("agentlab.toml", "Attach a sales export"),
        ("missing.csv", "has no file"),
        ("sales.csv and ventes.csv", "one file at a time"),
        ("sales.csv --budget 100", "--budget is not an option"),
        ("sales.csv --recipe /etc/passwd", "--recipe is not an option"),
        ("sales.csv --sheet", "has no value"),
        ("sales.csv --lang de", "--lang"),
        ("postgresql://me:secret@127.0.0.1:9/sales", "address is not followed"),
        (types.Part.from_uri(file_uri="file:///a.csv", mime_type="text/csv"), "not followed"),
        (attached("empty.csv", b""), "empty.csv"),
        pytest.param("sales.csv " * 1000, "5,000 characters", id="long"),
    ],
)
async def test_bad_input_is_a_plain_message_and_leaves_no_run(chat, part, cause):
    assert cause in await chat.send(part)
    assert runs() == []


@pytest.mark.parametrize("name", ["../out.csv", "{outside}", "link.csv", "up/out.csv", ".x/in.csv"])
def test_only_a_visible_file_of_the_working_folder_can_be_named(tmp_path, monkeypatch, name):
    Path("work/.x").mkdir(parents=True)
    monkeypatch.chdir("work")
    for file in ("../out.csv", ".x/in.csv"):
        Path(file).write_bytes(SALES)
    Path("link.csv").symlink_to("../out.csv")
    Path("up").symlink_to("..")
    with pytest.raises(UserError, match="has no file"):
        order(name.format(outside=tmp_path / "out.csv"))


@pytest.mark.parametrize(
    ("texts", "question", "flags"),
    [
        (["Analyse exports/Ventes T1.CSV, merci."], None, {}),
        (["« exports/Ventes T1.CSV » : quel mois ?"], "quel mois ?", {}),
        (['Best month in "./exports/Ventes T1.CSV"?'], "Best month in ?", {}),
        (
            ["`exports/Ventes T1.CSV` --sheet 'A b' --lang=en"],
            None,
            {"sheet": ["A b"], "lang": ["en"]},
        ),
        (["Why? exports/Ventes T1.CSV", "--date-order dmy"], "Why?", {"date-order": ["dmy"]}),
        (["exports/Ventes T1.CSV --lang en", "--oops", "Why?"], "Why?", {"lang": ["en"]}),
        (["exports/Ventes T1.CSV", "http://a.test", "--all-rows Why?"], "Why?", {"all-rows": [""]}),
        (["exports/Ventes T1.CSV --where a=1 --where 'b>2'"], None, {"where": ["a=1", "b>2"]}),
        (["ventes.csv --lang en Why?", "exports/Ventes T1.CSV"], None, {}),
    ],
)
def test_a_message_is_read_as_people_type_it(texts, question, flags):
    file = Path("exports/Ventes T1.CSV")
    file.parent.mkdir()
    file.touch()
    read = order(*texts)
    assert (read.file, read.question, read.flags) == (file, question, flags)


async def test_behind_agent_tool_the_report_and_its_charts_reach_the_caller(chat, gemini):
    assistant = LlmAgent(
        name="assistant",
        model=Gemini(model="gemini-3.8-flash", base_url=gemini.url),
        tools=[AgentTool(analyst_agent(), skip_summarization=True)],
    )
    gemini.play([call("analyst", request="sales.csv")])
    chat = Chat(assistant)
    reply = await chat.send("How are sales?")
    assert "407" in reply
    assert "0 wrong" in reply
    charts = list(runs()[0].glob("*.png"))
    assert charts
    for chart in charts:
        assert await chat.artifact(chart.name) == chart.read_bytes()
        assert chart.name in chat.events[-1].actions.artifact_delta
    # One call chose the tool; the others are the analyst's own, and none reworded its report.
    assert len(gemini.requests) == 1 + len(Run.open(runs()[0]).calls)
