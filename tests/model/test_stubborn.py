"""A model that makes the same mistake every time is not paid for eight times."""

from pathlib import Path

import pytest

from agentlab_plugins.providers.simulator.rules import refusal
from tests.live.checks import DOSSIER
from tests.support import call, journal_of, message_of, schema_of, text

PRICE = "Brindle costs 420 euros per month."
FINDING = {"subject": "Brindle", "criterion": "price", "ids": ["s1.1"], "value": "420 euros"}
# The simulator's thoughts would fill the limit, and leave no text.
NO_THINKING = ("--model", "planner=gemini-3.5-flash-lite", "--thinking", "planner=minimal")


def answering(gemini, schema, parts):
    gemini.script = lambda request: parts if schema_of(request) == schema else None


def sent(gemini, schema):
    return [request for request in gemini.requests if schema_of(request) == schema]


@pytest.mark.parametrize(
    "loop",
    [" " * 99_000, "Yes, it is. " * 9_000, "".join(f"{n}. Cut the price.\n" for n in range(9_000))],
    ids=["spaces", "words", "numbered"],
)
def test_a_loop_gets_one_more_try_at_the_same_limit(cli, gemini, loop):
    answering(gemini, "Plan", [text(loop)])
    assert "planner failed (looping)" in cli(*DOSSIER, *NO_THINKING, "--json").json["reason"]
    first, second = sent(gemini, "Plan")
    assert first.config.max_output_tokens == second.config.max_output_tokens


def test_an_endless_reply_that_does_not_loop_is_paid_for_three_times(cli, gemini):
    findings = [{"claim": f"Site {n} pays.", "quote": 4 * PRICE} for n in range(2_000)]
    answering(gemini, "Plan", [text(findings)])
    assert "planner failed (cut_short)" in cli(*DOSSIER, *NO_THINKING, "--json").json["reason"]
    first, *others = (request.config.max_output_tokens for request in sent(gemini, "Plan"))
    assert others == [2 * first, 4 * first]


def test_a_retry_says_what_was_wrong(cli, gemini):
    gemini.play([text({"title": "Prices"})])
    assert cli(*DOSSIER).code == 0
    first, second = sent(gemini, "Plan")
    assert second.contents[0].parts[0] == first.contents[0].parts[0]
    assert "language: field required" in second.contents[0].parts[1].text


def test_a_step_that_also_asks_something_new_keeps_the_tools(cli, gemini):
    price, delay = (call("search", queries=[word]) for word in ("price", "delivery"))
    gemini.play(None, [price], [price, delay], [delay])
    cli(*DOSSIER)
    landed = [bool(request.config.tool_config) for request in sent(gemini, "Research")]
    assert landed == [False, False, False, True]


def test_a_task_given_twice_is_researched_once(cli, gemini):
    questions = ["What is the price?", "what is the  price", "How long is delivery?"]
    plan = {
        "title": "Offers",
        "language": "en",
        "subjects": ["Brindle", "brindle ", "", "Corvane"],
        "tasks": [{"question": question, "criteria": ["cost"]} for question in questions],
        "sections": [{"title": title, "tasks": [n]} for n, title in enumerate("ABC", start=1)],
    }
    answering(gemini, "Plan", [text(plan)])
    cli(*DOSSIER, "--out", "run")
    tasks = journal_of("run", "tache research")
    assert [task["title"] for task in tasks] == [questions[0], questions[2]]
    dossier = Path("run/dossier.md").read_text()
    assert "| Criterion | Brindle | Corvane |" in dossier
    assert [f"## {title}\n" in dossier for title in "ABC"] == [True, False, True]


@pytest.mark.parametrize(("subject", "cited"), [("Brindle", ["brindle.md"]), ("Corvane", [])])
def test_a_real_sentence_is_never_given_to_a_rival(cli, gemini, subject, cited):
    answering(gemini, "Research", [text({"findings": [FINDING | {"subject": subject}]})])
    measures = cli(*DOSSIER, "--json").json
    assert [citation["file"] for citation in measures["citations"]] == cited
    assert len(sent(gemini, "Research")) == (1 if cited else 2)


@pytest.mark.parametrize("heading", ["Corvane", "Corvane Freight"])
def test_a_quote_that_names_a_rival_stands_under_its_subject_s_heading(cli, gemini, heading):
    quote = "It is 35 euros cheaper than Brindle."
    Path("docs").mkdir()
    Path("docs/offers.md").write_text(f"# Offers\n\n## {heading}\n\n{quote}\n")
    subjects = ["Brindle", "Corvane Freight"]
    plan = {"title": "", "language": "en", "subjects": subjects, "sections": []}
    finding = {"subject": subjects[1], "criterion": "", "value": "", "ids": ["s1.1"]}
    gemini.play(
        [text(plan | {"tasks": [{"question": "Price?"}]})],
        [text({"findings": [finding]})],
    )
    measures = cli("dossier", "Price?", "--corpus", "docs", "--json").json
    assert (len(measures["citations"]), measures["checks"]["quotes_rejected"]) == (1, 0)


def test_a_criterion_or_a_gap_keeps_only_the_figures_that_have_a_source(cli, gemini):
    findings = [FINDING | {"criterion": "price, was 999"}]
    gaps = ["Whether Brindle's 420 euros include the 19 % tax"]
    answering(gemini, "Research", [text({"findings": findings, "unanswered": gaps})])
    cli(*DOSSIER, "--out", "run")
    dossier = Path("run/dossier.md").read_text()
    assert "420 euros include the" in dossier
    assert ("999" in dossier, "19" in dossier) == (False, False)


def test_a_section_too_long_for_the_writer_is_half_written_and_half_listed(cli, gemini):
    def overflow(request):
        written = message_of(request).get("write", [{}])[0]
        if sum(map(len, written.get("findings", {}).values())) > 6:
            raise refusal(400, "The input token count (9) exceeds the maximum allowed (8).")

    whole = cli("dossier", "--json").json
    gemini.script = overflow
    halved = cli("dossier", "--out", "run", "--json").json
    assert "is incomplete (too_long)" in halved["reason"]
    assert not any(task.get("error") for task in journal_of("run", "fin de tache"))
    assert len(halved["citations"]) == len(whole["citations"])
