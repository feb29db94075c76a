"""The model's part of a report."""

import re
import sys
from pathlib import Path

import pytest

from agentlab.analyst.agent import Consultation
from agentlab.config import load_settings
from agentlab.data.opening import open_dataset
from agentlab.errors import UserError
from tests.questions.shop import querying
from tests.support import text


def commentary(**fields):
    return [text({"summary": "Revenue was {f1}.", "trends": [], "recommendations": []} | fields)]


def test_a_cited_figure_has_a_note_in_markdown_and_a_tooltip_in_the_page(cli, gemini, shop):
    gemini.play(commentary(recommendations=["1. Keep the {f3} orders <b>coming</b>."]))
    outcome = cli("analyse", "shop.csv", "--lang", "en", "--out", "out", "--json")
    assert (outcome.code, outcome.json["calls"]) == (0, 1)
    markdown, page = (
        Path("out", name).read_text("utf-8") for name in ("rapport.md", "rapport.html")
    )
    assert f"Revenue was {shop.Sales.sum():,.0f}[^1]." in markdown
    assert "\n1. Keep the 299[^2] orders" in markdown
    assert "\n[^2]: orders" in markdown
    assert '<abbr title="orders">299</abbr> orders &lt;b&gt;' in page


def test_a_stopped_report_replays_the_queries_already_paid_for(cli, gemini, shop):
    queries = [*querying(get=["units"], by=["Customer"]), *querying(get=["units"], by=["Product"])]
    gemini.play(queries, "daily_quota")
    flags = ("--lang", "en", "--question", "Who buys most?", "--out", "out")
    assert cli("analyse", "shop.csv", *flags).code == 3
    unanswered = gemini.requests[-1]
    leader = re.search(r"rank 1 (\{f\d+\})", str(unanswered.contents[-1]))[1]

    gemini.play(commentary(answer=f"{leader} does."))
    assert cli("resume", "out").code == 0
    assert [request.contents for request in gemini.requests[2:]] == [unanswered.contents]
    markdown = Path("out/rapport.md").read_text("utf-8")
    assert f"{shop.groupby('Customer').Quantity.sum().idxmax()}[^1] does." in markdown
    assert "Computed as: units, share of units by Customer" in markdown


def test_a_question_about_a_report_s_folder_reads_the_data_as_the_report_did(cli, gemini, shop):
    assert cli("analyse", "shop.csv", "--where", "Region=North", "--out", "out").code == 0
    expected = shop[shop.Region == "North"].Sales.sum()
    asked = cli("ask", "out", "What was sold?", "--json").json["facts"][0]["value"]
    queried = cli("query", "out", "--get", "revenue", "--json").json["rows"][0]["value"]
    assert asked == queried == pytest.approx(expected)


def test_where_no_sandbox_exists_the_analyst_does_without_unless_one_was_named(shop, monkeypatch):
    model = {"analyst": "openai:any"}
    with open_dataset(["shop.csv"]) as dataset, monkeypatch.context() as elsewhere:
        import agentlab_plugins.executors.local  # noqa: F401

        elsewhere.setattr(sys, "platform", "darwin")
        assert list(Consultation(dataset, load_settings(model=model)).brief.tools) == ["query"]
        with pytest.raises(UserError, match="needs Linux"):
            Consultation(dataset, load_settings(model=model, executor="local"))
