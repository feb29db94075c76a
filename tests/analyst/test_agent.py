"""`agentlab analyse` with a scripted model, through the real SDK, on both backends."""

import asyncio
import io
import shutil
from pathlib import Path

import pytest
from PIL import Image

from agentlab.api.analyses import resume_analysis
from agentlab.resources import bundled
from tests.support import KEY, call, code, image, journal_of, text

SAMPLE = bundled("samples") / "ventes.csv"
COMMENTARY = """# Mon rapport
## 1. Chiffres clés
La boutique a vendu {units} unités en 2025.
## 2. Tendances
- Décembre 2025 atteint 59 180.
## 3. Graphiques
Regardez la fin de l'année.
## 4. Recommandations
1. **Protéger les casques.** Les casques rapportent 185 654.
"""
RIGHT, WRONG = (COMMENTARY.format(units=units) for units in ("12 831", "14 746"))
ANSWER = "## Réponse\nL'écart type est de 1 234,5.\n" + RIGHT
READS = 'df = pd.read_csv("sales.csv")\nprint("CONTROL", len(df), df.amount.sum(), df.amount.std())'
PRINTS = "CONTROL 144 414644 1234.54"
PEOPLE = """date,client,email,commentaire,region,montant
2025-01-10,Jeanne Martin,jeanne@example.invalid,rappeler après sa sortie de clinique,Nord,500
2025-02-10,Paul Durand,paul@example.invalid,laisser le colis chez la voisine,Sud,300
2025-03-10,Jeanne Martin,jeanne@example.invalid,a demandé une facture séparée,Sud,250
2025-03-11,Léa Petit,lea@example.invalid,ne veut plus être démarchée le soir,Nord,120
"""


@pytest.fixture(params=["main", "adk"])
def analyse(request, cli, gemini):
    def run(*flags, file=SAMPLE):
        return cli("analyse", file, "--json", "--out", "out", "--impl", request.param, *flags)

    return run


def report():
    return Path("out/rapport.md").read_text("utf-8").replace("\u202f", " ")


def png(colour):
    data = io.BytesIO()
    Image.new("RGB", (4, 4), colour).save(data, "PNG")
    return data.getvalue()


def sent(gemini):
    """Every instruction, text and file that reached the server."""
    pieces = []
    for request in gemini.requests:
        pieces.append(request.config.system_instruction)
        for content in request.contents:
            pieces += [part.text or part.inline_data.data.decode() for part in content.parts]
    return "\n".join(pieces)


def test_the_standard_report_takes_one_call_with_the_table_as_a_file(analyse, gemini):
    gemini.play([text(RIGHT)])
    run = analyse()
    assert (run.code, run.json["written_by"], run.json["calls"]) == (0, "gemini-3.8-flash", 1)
    assert run.json["checks"]["wrong"] == run.json["checks"]["unchecked"] == 0
    [request] = gemini.requests
    message, file = request.contents[0].parts
    assert request.config.tools[0].code_execution is not None
    assert file.inline_data.mime_type == "text/csv"
    assert file.inline_data.data.decode() in message.text
    assert "La boutique a vendu 12 831 unités" in report()
    assert report().count("\n## ") == 4
    assert "cap of $" in run.stderr
    for name in ("rapport.md", "rapport.html", "analyse.py", "journal.jsonl"):
        written = Path("out", name).read_text("utf-8")
        assert "simulated" in written.lower()
        assert KEY not in written


def test_the_total_the_leader_and_the_breakdowns_stand_whatever_the_model_omits(analyse, gemini):
    gemini.play([text("Belle année.")])
    assert analyse().code == 0
    for present in ("**414 644**", "région **Sud**, avec 123 269", "| Enceintes | 152 250"):
        assert present in report()
    assert "\n3. **" in report()


def test_a_wrong_figure_gets_one_repair(analyse, gemini):
    gemini.play([text(WRONG)], [text(RIGHT)])
    run = analyse()
    assert (run.code, run.json["checks"]["wrong"], run.json["calls"]) == (0, 0, 2)
    assert "14 746 → 12" in gemini.requests[1].contents[0].parts[0].text
    assert "14 746" not in report()


@pytest.mark.parametrize("repair", [[text(WRONG)], [text("Désolé.")], "blocked"])
def test_a_figure_that_stays_wrong_is_corrected_in_place(analyse, gemini, repair):
    gemini.play([text(WRONG)], *[repair] * 9)
    run = analyse()
    assert (run.code, run.json["checks"]["wrong"]) == (1, 1)
    assert "vendu ~~14 746~~ 12 831 \\[corrigé\\] unités" in report()
    assert "<s>14 746</s>" in Path("out/rapport.html").read_text("utf-8")


def test_growth_between_unlike_months_is_flagged_and_advice_is_made_up_to_three(analyse, gemini):
    growth = "Enceintes : +145,15 % de janvier à décembre."
    gemini.play([text(RIGHT.replace("Décembre 2025 atteint 59 180.", growth))])
    assert analyse().code == 0
    assert "+145,15 % \\[mois non comparables" in report()
    advice = report().split("## 4.")[1]
    assert all(start in advice for start in ("1. **Protéger", "\n2. **", "\n3. **", "des marchés"))


def test_growth_between_like_months_is_left_alone(cli, gemini):
    Path("two.csv").write_text("mois,ca\n2024-01,100\n2024-02,100\n2025-01,120\n2025-02,130\n")
    gemini.play([text("Le CA progresse de 20 % entre janvier 2024 et janvier 2025.")])
    assert cli("analyse", "two.csv", "--out", "out").code == 0
    assert "de 20 % entre" in report()


def test_a_false_rank_is_struck_even_in_a_plain_terminal(cli, gemini):
    gemini.script = lambda request: [text("La région Nord arrive en tête.")]
    run = cli("analyse", SAMPLE)
    assert run.code == 1
    assert "~~Nord~~" in run.stdout


def test_a_figure_printed_by_code_on_the_real_table_is_labelled_so(analyse, gemini):
    gemini.play([*code(READS, PRINTS), text(ANSWER)])
    run = analyse("--question", "Quel est l'écart type ?")
    assert (run.json["checks"]["from_code"], run.json["checks"]["unchecked"]) == (1, 0)
    assert "1 234,5 \\[calculé par le code du modèle\\]" in report()
    assert READS in report()


@pytest.mark.parametrize(
    "execution",
    [
        code("df = pd.DataFrame({'amount': [5, 7]})\n" + READS[30:], "CONTROL 2 12 1234.54"),
        code('print("CONTROL", 144, 414644, np.std([1, 2470]))', PRINTS),
        code(READS + "\nprint(1234.54)", PRINTS),
        code(
            '"""month,region,categorie,amount,quantity,source_rows\n2025-01,Est,x,1,1,1"""', PRINTS
        ),
        code(READS, ""),
        code(READS, PRINTS + "\nKeyError", "OUTCOME_FAILED"),
    ],
    ids=["invented", "typed control", "typed figure", "retyped in part", "silent", "failed"],
)
def test_a_figure_with_no_sound_code_behind_it_is_marked_unchecked(analyse, gemini, execution):
    gemini.play([*execution, text(ANSWER)])
    run = analyse("--question", "Quel est l'écart type ?")
    assert (run.json["checks"]["from_code"], run.json["checks"]["unchecked"]) == (0, 1)
    assert "1 234,5 \\[non vérifié\\]" in report()
    [line] = journal_of("out", "code builtin")
    assert ("Exécution en échec" in report()) == (not line["ok"])


def test_the_pasted_table_is_a_recourse_when_it_is_retyped_whole(analyse, gemini):
    def retype(request):
        table = request.contents[0].parts[1].inline_data.data.decode()
        return [*code(f'text = """{table}"""\n{READS}', PRINTS), text(ANSWER)]

    gemini.script = retype
    assert analyse("--question", "Écart type ?").json["checks"]["from_code"] == 1


def test_two_charts_are_both_kept_and_a_sandbox_link_is_not(analyse, gemini):
    link = "![ventes](sandbox:/tmp/ventes.png)"
    charts = [png("red"), png("blue")]
    gemini.play([*code(READS, PRINTS), *map(image, charts), text(RIGHT + link)])
    names = analyse().json["charts"][-2:]
    assert [Path("out", name).read_bytes() for name in names] == charts
    assert all(f"]({name})" in report() for name in names)
    assert "sandbox:" not in report()


@pytest.mark.parametrize(
    ("fault", "flags", "exit_code", "cause"),
    [
        ("blocked", [], 1, "blocked"),
        (None, ["--budget", "0.0001"], 1, "budget"),
        ("daily_quota", [], 3, "quota"),
    ],
)
def test_code_writes_the_report_when_the_model_cannot(
    analyse, gemini, fault, flags, exit_code, cause
):
    gemini.script = lambda request: fault
    run = analyse(*flags)
    assert (run.code, run.json["written_by"], run.json["total"]) == (exit_code, "code", 414_644)
    assert cause in run.json["reason"]
    assert cause in report()

    gemini.play([text(RIGHT)])
    resumed = asyncio.run(resume_analysis(Path("out"), budget=1))
    assert (resumed.status, resumed.findings.written_by) == ("complete", "gemini-3.8-flash")


def test_a_question_left_unanswered_is_a_partial_result(analyse, gemini):
    gemini.play([text(RIGHT)])
    run = analyse("--question", "Pourquoi ?")
    assert (run.code, run.json["status"]) == (1, "partial")
    assert "n'a pas reçu de réponse" in report()


def test_a_bad_key_fails_at_once(analyse, gemini):
    gemini.script = lambda request: "bad_key"
    assert "credentials" in analyse().refusal()
    assert len(gemini.requests) == 1


def test_resume_pays_only_for_what_is_missing_and_leaves_a_complete_run_alone(analyse, gemini):
    gemini.play([text(WRONG)], "daily_quota", [text(RIGHT)])
    assert analyse().code == 3
    assert asyncio.run(resume_analysis(Path("out"))).exit_code == 0
    journal = Path("out/journal.jsonl").read_bytes()
    assert asyncio.run(resume_analysis(Path("out"))).as_json()["total"] == 414_644
    assert len(gemini.requests) == 3
    assert Path("out/journal.jsonl").read_bytes() == journal


def test_resume_says_when_the_data_changed(analyse, gemini):
    file = Path(shutil.copy(SAMPLE, "ventes.csv"))
    gemini.play("daily_quota", [text("Belle année.")])
    analyse(file=file)
    file.write_text(file.read_text() + "2025-12,Nord,Casques,1,89,89\n")
    assert asyncio.run(resume_analysis(Path("out"))).changed == ("data",)


def test_sandboxed_code_reads_the_table_and_is_replayed_on_resume(analyse, gemini, missing_service):
    if not shutil.which("bwrap"):
        missing_service("bubblewrap is not installed")
    script = f"""import csv, statistics, time
amounts = [float(row["amount"]) for row in csv.DictReader(open("sales.csv"))]
print("CONTROL", len(amounts), sum(amounts), statistics.stdev(amounts), time.time_ns())
open("chart.png", "wb").write({png("red")!r})"""
    steps = iter([[call("run_python", code="1 / 0")], [call("run_python", code=script)]])

    def model(request):
        if step := next(steps, None):
            return step
        if "<wrong>" in request.contents[0].parts[0].text:
            return "daily_quota"
        deviation = request.contents[-1].parts[0].function_response.response["result"].split()[3]
        return [text(f"L'écart type est de {float(deviation):.0f}.\n{WRONG}")]

    gemini.script = model
    assert analyse("--executor", "local", "--question", "Écart type ?").code == 3
    gemini.play([text(f"## Réponse\nVoir le code.\n{RIGHT}")])
    resumed = asyncio.run(resume_analysis(Path("out")))
    assert len(gemini.requests) == 5
    assert [line["ok"] for line in journal_of("out", "code local")] == [False, True]
    assert "ZeroDivisionError" in report()
    assert "sur la vraie table, nombre de lignes et total contrôlés" in report()
    assert Path("out", resumed.findings.charts[-1]).read_bytes() == png("red")


def test_names_never_leave_and_come_back_in_the_report(analyse, gemini):
    Path("fichier-de-jeanne.csv").write_text(PEOPLE, "utf-8")
    gemini.play([text("Anon-AAA réalise 999.")], [text("Anon-AAA réalise 750.")])
    run = analyse(
        "--question", "Que pèse Jeanne Martin ? Et Durand ?", file="fichier-de-jeanne.csv"
    )
    assert (run.code, len(gemini.requests)) == (0, 2)
    assert "Jeanne Martin réalise 750." in report()
    assert "Que pèse Anon-AAA ? Et Anon-AAB" in sent(gemini)
    for private in ("jeanne", "martin", "durand", "example.invalid", "clinique", "voisine"):
        assert private not in sent(gemini).lower()


def test_a_dry_run_prints_exactly_what_is_sent_and_sends_nothing(analyse, gemini):
    preview = analyse("--dry-run").json
    assert not gemini.requests
    assert not Path("out").exists()
    gemini.play([text(RIGHT)])
    analyse()
    [request] = gemini.requests
    message, file = request.contents[0].parts
    assert (message.text, file.inline_data.data.decode()) == (
        preview["message"],
        preview["files"]["sales.csv"],
    )
    assert preview["instruction"] in sent(gemini)
