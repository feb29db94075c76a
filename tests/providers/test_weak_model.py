"""Real replies of a weak model, replayed through the real commands."""

import json
import re
from pathlib import Path

import pytest

from tests.live import checks
from tests.providers.chat import completion
from tests.support import journal_of

FIXTURES = Path(__file__).parents[1] / "fixtures" / "local-model"
NOTHING = completion('{"findings": []}')
PRICE = {"subject": "Brindle", "criterion": "Monthly price", "ids": ["s1.1"], "value": "420 euros"}
FINDING = completion(json.dumps({"findings": [PRICE]}))
PROSE = completion('{"sections": [{"section": 1, "text": "See the findings [1]."}]}')


def recorded(name):
    body = json.loads((FIXTURES / f"{name}.json").read_text("utf-8"))
    return body.get("error", {}).get("code", 200), body


@pytest.fixture(params=["main", "adk"])
def replay(request, cli, server):
    """Run a command on these replies, the last one repeated; nothing false may get through."""

    def run(command, *replies):
        queue = [recorded(reply) if isinstance(reply, str) else reply for reply in replies]
        server.answer = lambda _: queue.pop(0) if len(queue) > 1 else queue[0]
        flags = ("--impl", request.param, "--model", "all=openai:smollm2", "--out", "run", "--json")
        result = cli(*command, *flags).json
        assert checks.audit(Path("run"), result).escaped == []
        return result

    return run


@pytest.fixture
def analysis(bubblewrap):
    return (*checks.ANALYSIS, "--executor", "local")


def calls_of(task):
    calls = journal_of("run", "appel ")
    return [(c["outcome"], c.get("landed", False)) for c in calls if c["task"] == task]


def test_the_schema_lets_a_planner_skip_neither_subjects_nor_a_section_s_tasks(replay, server):
    result = replay(checks.DOSSIER, "plan-with-empty-sections", NOTHING)
    schema = server.requests[0]["response_format"]["json_schema"]["schema"]
    assert schema["required"] == ["title", "language", "subjects", "tasks", "sections"]
    assert schema["$defs"]["Task"]["required"] == ["question", "criteria", "keywords"]
    assert schema["$defs"]["Section"]["properties"]["tasks"]["minItems"] == 1
    assert result["calls"] == 1 + 4


def test_a_sub_agent_that_repeats_its_search_lands(replay, server):
    result = replay(checks.DOSSIER, "plan", "search", "search-again", FINDING, PROSE)
    assert calls_of("research-1") == [("ok", False), ("ok", False), ("ok", True)]
    assert "tools" not in server.requests[3]
    assert len(result["citations"]) == 1


def test_a_sub_agent_that_rambles_twice_is_told_so_and_loses_its_tools(replay, server):
    result = replay(checks.DOSSIER, "plan", "ramble", "ramble", FINDING, PROSE)
    assert calls_of("research-1") == [("cut_short", False), ("cut_short", False), ("ok", True)]
    assert "was discarded" in server.requests[3]["messages"][-1]["content"]
    assert result["status"] == "complete"


def test_a_sub_agent_that_loops_answers_without_tools_at_the_same_limit(replay, server):
    replay(checks.DOSSIER, "plan", "search", "loop", FINDING, PROSE)
    assert calls_of("research-1") == [("ok", False), ("looping", False), ("ok", True)]
    assert server.requests[2]["max_tokens"] == server.requests[3]["max_tokens"]


def test_a_section_that_cites_nothing_is_followed_by_its_findings_as_statements(replay):
    replay(checks.DOSSIER, "plan", FINDING, "section-without-findings")
    assert (
        "\n- Brindle: “Brindle costs 420 euros per month.” [1]\n"
        in Path("run/dossier.md").read_text()
    )


def test_a_criterion_that_names_one_subject_is_no_row_of_the_table(replay):
    replay(checks.DOSSIER, "plan-with-subjects-as-criteria", FINDING, PROSE)
    dossier = Path("run/dossier.md").read_text()
    assert "| Monthly price | 420 euros" in dossier
    assert not re.search(r"^\| (Brindle|Corvane)", dossier, re.MULTILINE)


def test_an_invented_price_that_outlasts_its_repair_is_marked(replay):
    result = replay(checks.DOSSIER, "plan", FINDING, "invented-price")
    assert result["status"] == "partial"
    assert re.search(r"295\D+\(unsourced figure\)", Path("run/dossier.md").read_text())


def test_a_report_retyped_with_wrong_totals_never_reaches_the_reader(replay, analysis):
    result = replay(analysis, "report-with-wrong-totals")
    assert (result["status"], result["written_by"]) == ("partial", "code")
    assert "7,400" not in Path("run/rapport.md").read_text()


def test_a_call_written_as_text_is_tried_twice_and_never_reaches_the_report(replay, analysis):
    result = replay(analysis, "code-without-its-table", "call-written-as-text")
    assert calls_of("analysis") == [("ok", False)] * 2 + [("unknown_tool", True)] * 2
    assert (result["status"], result["written_by"]) == ("partial", "code")
    assert "tool_call" not in Path("run/rapport.md").read_text()


def test_a_history_that_overflows_is_shortened_and_lands(replay, server):
    sample = ("dossier", "Quel est le prix d'Orvet ?", "--prefetch", "off")
    search = completion(None, ("search", '{"queries": ["prix Orvet"]}'))
    result = replay(sample, "plan", search, "overflow", NOTHING)
    assert calls_of("research-1") == [("ok", False), ("too_long", False), ("ok", True)]
    whole, halved = (request["messages"][-1]["content"] for request in server.requests[2:])
    assert whole[: len(whole) // 2] in halved
    assert whole[len(whole) // 2 :] not in halved
    assert not journal_of("run", "appel ")[2].get("maybe_billed")
    assert result["status"] == "complete"


def test_passages_that_overflow_are_left_out(replay, server):
    result = replay(checks.DOSSIER, "plan", *["overflow"] * 4, FINDING, PROSE)
    first, *_, last = (json.loads(r["messages"][1]["content"]) for r in server.requests[1:6])
    assert ("passages" in first, "passages" in last) == (True, False)
    assert result["status"] == "complete"


def test_a_context_too_small_for_a_plan_is_named(cli, server):
    server.answer = lambda _: recorded("overflow")
    refusal = cli(*checks.DOSSIER, "--model", "all=openai:smollm2").refusal()
    assert "8192 tokens" in refusal
    assert "larger context" in refusal
