"""`agentlab analyse` with no model."""

import html
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from agentlab.resources import bundled
from tests.support import journal_of

SAMPLE = bundled("samples") / "ventes.csv"


def test_the_sample_gives_the_known_totals_and_a_whole_folder(cli):
    run = cli("analyse", SAMPLE, "--json", "--out", "out")
    result = run.json
    assert run.code == 0
    assert result["total"] == sum(result["by_month"].values()) == 414_644
    assert result["by"]["region"] == {"Sud": 123269, "Nord": 106770, "Ouest": 99776, "Est": 84829}
    assert result["reading"]["rows"] == 144
    assert (result["written_by"], result["simulated"], result["calls"]) == ("code", False, 0)
    assert result["checks"]["verified"] > 60
    assert result["checks"]["wrong"] == result["checks"]["unchecked"] == 0
    files = {path.name for path in Path("out").glob("[!.]*")}
    assert files == {"rapport.md", "rapport.html", "analyse.py", "journal.jsonl", *result["charts"]}
    assert all(Image.open(f"out/{name}").width > 1000 for name in result["charts"])
    assert [line["nom"] for line in journal_of("out")] == ["debut analyse", "fin complete"]


@pytest.mark.parametrize(
    ("lang", "units", "no_model"),
    [("fr", "12\u202f831 unités", "sans modèle"), ("en", "12,831 units", "with no model")],
)
def test_the_terminal_and_the_page_show_the_same_report(cli, lang, units, no_model):
    run = cli("analyse", SAMPLE, "--lang", lang, "--out", "out")
    page = Path("out/rapport.html").read_text("utf-8")
    for shown in (run.stdout, page, Path("out/rapport.md").read_text("utf-8")):
        assert units in shown
        assert no_model in shown
    assert {source[:22] for source in re.findall(r'src="([^"]*)', page)} == {
        "data:image/png;base64,"
    }


def test_text_from_the_file_stays_text_everywhere(cli):
    labels = ["<script>alert(1)</script>", "[red]a|b[/red]", "![x](http://example.invalid/x)"]
    rows = [f"2025-01,{label},{10 + n}" for n, label in enumerate([*labels, "\x1b[2Jx"] * 3)]
    Path("odd.csv").write_text("\n".join(["mois,<i>produit</i>,montant", *rows]))
    run = cli("analyse", "odd.csv", "--out", "out")
    page = Path("out/rapport.html").read_text("utf-8")
    assert run.code == 0
    assert all(label in run.stdout and f"<td>{html.escape(label)}</td>" in page for label in labels)
    assert "\x1b" not in run.stdout
    assert "<i>" not in page


def test_verify_agrees_with_the_reports_own_checks(cli):
    checks = cli("analyse", SAMPLE, "--json", "--out", "out").json["checks"]
    claims = cli("verify", "out/rapport.md", SAMPLE, "--json").json["claims"]
    assert [claim["verdict"] for claim in claims] == ["verified"] * checks["verified"]


def test_a_measure_that_is_not_revenue_goes_by_its_name(cli):
    run = cli("analyse", SAMPLE, "--measure", "unites", "--lang", "en")
    assert run.code == 0
    assert "12,831" in run.stdout
    assert "revenue" not in run.stdout.lower().split("how the file was read")[0]


def test_no_model_means_no_heavy_import():
    script = (
        "import json, sys; from agentlab.cli.app import app\n"
        f"app(['analyse', {str(SAMPLE)!r}], standalone_mode=False)\n"
        "print(json.dumps(list(sys.modules)))"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    modules = set(json.loads(done.stdout.splitlines()[-1]))
    assert not modules & {"google.genai", "google.adk", "pandas", "matplotlib"}


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["missing.csv"], "missing.csv"),
        ([SAMPLE, "--question", "Why?"], "needs a model"),
        ([SAMPLE, "--lang", "de"], "--lang"),
        ([SAMPLE, "--executor", "nowhere"], "nowhere"),
        ([SAMPLE, "--impl", "nothing"], "nothing"),
        ([SAMPLE, "--model", "analyst=gemini-3.8-flash"], "key"),
        ([SAMPLE, "--model", "analyst=openai:x", "--executor", "builtin", "--dry-run"], "local"),
    ],
)
def test_bad_input_is_refused_and_leaves_nothing(cli, arguments, named):
    assert named in cli("analyse", *arguments).refusal()
    assert not Path("sorties").exists()


def test_an_earlier_result_is_never_overwritten(cli):
    cli("analyse", SAMPLE, "--out", "out")
    assert "not an empty folder" in cli("analyse", SAMPLE, "--out", "out").refusal()


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("region,sales\nNord,5\nSud,abc\nEst,9", "Unreadable amounts are missing"),
        ("Sales in thousands of euros\nregion,sales\nNord,5\nSud,9", "Amounts are in thousands"),
        ("Fiscal Year,Month,sales\nFY2025,Apr,5\nFY2025,May,9", "taken as the calendar year"),
    ],
)
def test_what_changes_the_meaning_of_the_total_is_said_before_it(cli, text, warning):
    Path("export.csv").write_text(text)
    assert cli("analyse", "export.csv", "--lang", "en", "--out", "out").code == 0
    assert warning in Path("out/rapport.md").read_text("utf-8").partition("## 1.")[0]


def test_the_page_lists_the_reading_notes_and_the_terminal_keeps_figures_whole(cli):
    shown = cli("analyse", SAMPLE, "--out", "out").stdout
    assert "<li>Source" in Path("out/rapport.html").read_text("utf-8")
    assert not re.search(r"\d[\u00a0\u202f] *\n|[\ue000\ue001]", shown)
