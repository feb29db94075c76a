"""`agentlab analyse` with no model."""

import html
import json
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from PIL import Image
from python_calamine import CalamineWorkbook

from agentlab.resources import bundled
from tests.support import journal_of

SAMPLE = bundled("samples") / "ventes.csv"
RELEASED = Path(__file__).parents[1] / "fixtures" / "format-1" / "analysis"
ORDERS = """\
Order ID,Date,Customer,Product,Channel,Status,Quantity,Revenue,Cost
A1,2025-01-10,Ash,Lamp,Web,paid,2,80,50
A1,2025-01-10,Ash,Desk,Web,paid,1,300,200
A2,2025-02-03,Birch,Lamp,Shop,paid,3,120,75
A3,2025-02-21,Birch,Desk,Web,cancelled,1,300,200
"""


def sheets_of(path):
    workbook = CalamineWorkbook.from_path(path)
    return {
        name: workbook.get_sheet_by_name(name, load_merged_cells=False).to_python()
        for name in workbook.sheet_names
    }


def test_the_sample_gives_the_known_totals_and_a_whole_folder(cli):
    run = cli("analyse", SAMPLE, "--json", "--out", "out")
    result = run.json
    assert run.code == 0
    assert result["total"] == sum(result["by_month"].values()) == 414_644
    assert result["by"]["region"] == {"Sud": 123269, "Nord": 106770, "Ouest": 99776, "Est": 84829}
    assert (result["reading"]["rows"], result["reading"]["recipe"]) == (144, "guessed")
    assert (result["written_by"], result["simulated"], result["calls"]) == ("code", False, 0)
    assert [finding["kind"] for finding in result["findings"]] == ["growth"]
    assert {path.name for path in Path("out").glob("[!.]*")} == {
        *("rapport.md", "rapport.html", "rapport.xlsx", *result["charts"]),
        *("recipe.toml", "sources.json", "analyse.py", "journal.jsonl"),
    }
    assert all(Image.open(f"out/{name}").width > 1000 for name in result["charts"])
    assert [line["nom"] for line in journal_of("out")] == ["debut analyse", "fin complete"]
    assert sheets_of("out/rapport.xlsx")["Par région"][1][:2] == ["Sud", 123269]

    claims = cli("verify", "out/rapport.md", SAMPLE, "--json").json["claims"]
    assert claims[0]["verdict"] == "verified"
    assert "wrong" not in {claim["verdict"] for claim in claims}


def test_the_terminal_and_the_page_show_the_same_report(cli):
    shown = cli("analyse", SAMPLE, "--out", "out").stdout
    page = Path("out/rapport.html").read_text("utf-8")
    for text in (shown, page, Path("out/rapport.md").read_text("utf-8")):
        sections = re.findall("Chiffres clés|Tendances|Graphiques|Recommandations", text)
        assert sections[:4] == ["Chiffres clés", "Tendances", "Graphiques", "Recommandations"]
        assert "414\u202f644" in text
        assert "sans modèle" in " ".join(text.split())
    assert {source[:22] for source in re.findall('src="([^"]*)', page)} == {
        "data:image/png;base64,"
    }
    assert page.index("<img") < page.index("<table")
    assert not re.search(r"\d[\u00a0\u202f] *\n", shown)


def test_key_figures_the_bridge_and_a_chosen_breakdown(cli):
    Path("orders.csv").write_text(ORDERS)
    result = cli("analyse", "orders.csv", "--by", "channel", "--lang", "en", "--json").json
    assert result["kpis"] == {
        "revenue": 500,
        "units": 6,
        "orders": 2,
        "customers": 2,
        "average_order": 250,
        "profit": 175,
        "margin": 35,
    }
    assert result["reading"]["left_out"] == [{"reason": "cancelled", "rows": 1, "amount": 300}]
    folder = Path(result["folder"])
    assert re.findall("### By (.*)", (folder / "rapport.md").read_text("utf-8")) == ["channel"]
    bridge = sheets_of(folder / "rapport.xlsx")["How the file was read"]
    assert [row[2] for row in bridge[1:]] == [800, -300, 500]


def test_several_files_are_held_against_targets(cli):
    header, *rows = ORDERS.splitlines()
    Path("january.csv").write_text("\n".join([header, *rows[:2]]))
    Path("february.csv").write_text("\n".join([header, *rows[2:]]))
    Path("targets.csv").write_text("Product,Target\nlamp,190\ndesk,1000")
    result = cli(
        "analyse", "january.csv", "february.csv", "--targets", "targets.csv", "--json"
    ).json
    [finding] = result["findings"]
    assert (finding["kind"], finding["amount"]) == ("target_gap", 700)
    assert finding["members"] == {"Product": "Desk"}


def test_text_from_the_file_stays_text_everywhere(cli):
    labels = ["<script>alert(1)</script>", "[red]a|b[/red]", "![x](http://a.invalid/x)", "=1+1"]
    rows = [f"2025-01,{label},{90 - n}" for n, label in enumerate([*labels, "\x1b[2Jx"] * 3)]
    Path("odd.csv").write_text("\n".join(["mois,<i>produit</i>,montant", *rows]))
    run = cli("analyse", "odd.csv", "--by", "<i>produit</i>", "--out", "out")
    page = Path("out/rapport.html").read_text("utf-8")
    assert run.code == 0
    assert labels[0] in run.stdout
    assert "\x1b" not in run.stdout
    assert all(f"<td>{html.escape(label)}</td>" in page for label in labels)
    assert "<i>" not in page
    assert "<script" not in Path("out/rapport.md").read_text("utf-8").replace("\\<", "")
    cells = {row[0] for sheet in sheets_of("out/rapport.xlsx").values() for row in sheet}
    assert set(labels) <= cells
    with zipfile.ZipFile("out/rapport.xlsx") as workbook:
        assert not any(re.search(b"<f>|<hyperlink", workbook.read(n)) for n in workbook.namelist())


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
    assert not modules & {"google.genai", "google.adk", "pandas", "scipy", "matplotlib.pyplot"}


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["missing.csv"], "missing.csv"),
        ([SAMPLE, "--question", "Why?"], "needs a model"),
        ([SAMPLE, "--lang", "de"], "--lang"),
        ([SAMPLE, "--by", "colour"], "colour"),
        ([SAMPLE, "--targets", "none.csv"], "none.csv"),
        ([SAMPLE, "--executor", "nowhere"], "nowhere"),
        ([SAMPLE, "--impl", "nothing"], "nothing"),
        ([SAMPLE, "--model", "analyst=gemini-3.8-flash"], "key"),
    ],
)
def test_bad_input_is_refused_and_leaves_nothing(cli, arguments, named):
    assert named in cli("analyse", *arguments).refusal()
    assert not Path("sorties").exists()


def test_an_earlier_result_is_never_overwritten(cli):
    Path("out").mkdir()
    Path("out/rapport.md").write_text("Earlier")
    assert "not an empty folder" in cli("analyse", SAMPLE, "--out", "out").refusal()


def test_what_changes_the_meaning_of_the_total_is_said_before_it(cli):
    Path("export.csv").write_text("region,sales\nNord,5\nSud,abc\nEst,9\nEst,4")
    assert cli("analyse", "export.csv", "--lang", "en", "--out", "out").code == 0
    assert "Unreadable amounts" in Path("out/rapport.md").read_text("utf-8").partition("## 1.")[0]


@pytest.mark.parametrize("was_finished", [True, False])
def test_a_folder_of_format_1_resumes(cli, tmp_path, was_finished):
    shutil.copy(SAMPLE, "ventes.csv")
    shutil.copytree(RELEASED, "out")
    journal = Path("out/journal.jsonl")
    lines = journal.read_text("utf-8").replace("/stored", tmp_path.as_posix()).splitlines(True)
    journal.write_text("".join(lines if was_finished else lines[:1]), "utf-8")
    run = cli("resume", "out", "--json")
    assert (run.code, run.json["total"], run.json["changed"]) == (0, 414_644, [])
    is_unchanged = Path("out/rapport.md").read_bytes() == (RELEASED / "rapport.md").read_bytes()
    assert is_unchanged == was_finished


def test_an_interrupted_analysis_resumes_with_its_flags(cli):
    Path("orders.csv").write_text(ORDERS)
    first = cli("analyse", "orders.csv", "--where", "Channel=Web", "--out", "out", "--json").json
    journal = Path("out/journal.jsonl")
    journal.write_bytes(journal.read_bytes().splitlines(keepends=True)[0])
    assert cli("resume", "out", "--json").json["kpis"] == first["kpis"]
    assert first["total"] == 380
