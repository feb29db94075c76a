"""Names and an IBAN are planted everywhere, and the bytes that reach the server are read."""

import json
import re
from pathlib import Path

import pytest
import xlsxwriter

from agentlab.analyst.agent import Consultation
from agentlab.analyst.executor import Outcome
from agentlab.config import load_settings
from agentlab.data.opening import open_dataset
from agentlab.data.query import labels
from agentlab.errors import UserError
from agentlab.figures.text import fold
from agentlab.registry import Registry
from tests.questions.shop import answering, querying, results_in, save
from tests.support import call, text

IBAN = "FR76 3000 6000 0112 3456 7890 189"
SECRETS = (
    *("marchetti", "odile", "quentin", "kerbrat", "vidalenc", "ashby", "zoltan", "lefevre"),
    *("fr76", "7890", "612345678", "example.test", "1961", "jordan", "75011"),
)
HEADER = ["Date", "Service", "Secteur", "Pays", "Client", "Note", "Tel", "Naissance", "Montant"]
ROWS = [
    ["Audit pour Odile Marchetti", "Kerbrat", "France", "Jordan", IBAN, 612345678, "1961-04-02"],
    ["Conseil", "Lefèvre", "Italie", "Tom Ashby", "zoltan@example.test", 75011, "1961-05-03"],
]
EVERY_QUERY = [
    *(call("query", get=["revenue"], by=[column]) for column in [*HEADER[1:], "Feuille", "Sheet"]),
    *(call("query", get=[f"max({column})"]) for column in HEADER),
    call("query", get=["revenue"], where=["Secteur=Kerb"]),
    call("query", get=["revenue"], where=["Note=nothing like it"]),
    call("query", get=["revenue"], where=["Montant>Secteur_AA"]),
    call("query", get=["revenue"], where=["Date=Name_AA"]),
    call("query", get=["revenue"], by=["nowhere"]),
]
QUESTION = (
    f"Combien pour marchetti, Kerbrat, LEFEVRE, ashbey et Basile Quentin, sur le compte {IBAN}"
    " ou fr7630006000011234567890189, de zoltan@example.test au 06 12 34 56 78, chez vidalenc ?"
)


@pytest.fixture
def wire(gemini):
    """A function that gives all that the server has read, folded."""
    received = []

    class Tapped:
        def __init__(self, file):
            self.read = lambda *size: received.append(file.read(*size)) or received[-1]
            self.readline, self.close = file.readline, file.close

    class Handler(gemini.RequestHandlerClass):
        def setup(self):
            super().setup()
            self.rfile = Tapped(self.rfile)

    gemini.RequestHandlerClass = Handler
    return lambda: fold(json.dumps([*map(json.loads, received)], ensure_ascii=False))


@pytest.fixture
def workbook():
    name = "factures Quentin.xlsx"
    with xlsxwriter.Workbook(name) as book:
        for number, title in enumerate(["Vidalenc", "Quentin"]):
            sheet = book.add_worksheet(title)
            sheet.write_row(0, 0, HEADER)
            for line in range(1, 25):
                day = f"{2024 + line // 13}-{(line - 1) % 12 + 1:02}-1{number}"
                sheet.write_row(line, 0, [day, *ROWS[line % 2], 100 + 700 * (line > 18) + number])
    return name


@pytest.fixture
def sandbox(monkeypatch):
    """The files of each run. It prints them all back to the model."""
    seen = []

    class Echo:
        async def run(self, code, inputs):
            seen.append(b"\n".join(inputs.values()).decode())
            return Outcome(True, seen[-1])

    monkeypatch.setattr(Registry, "executor", lambda *_: Echo())
    return seen


def leaks(sent):
    return [secret for secret in SECRETS if secret in fold(sent)]


def hidden(question, content):
    settings = load_settings(model={"analyst": "simulator:gemini-3.8-flash"})
    with open_dataset([save("a.csv", content)]) as dataset:
        return Consultation(dataset, settings, question, None).references.question


@pytest.mark.parametrize("impl", ["main", "adk"])
@pytest.mark.parametrize("command", [["ask"], ["analyse", "--question"]], ids=["ask", "analyse"])
def test_no_planted_text_reaches_the_model(cli, gemini, wire, workbook, sandbox, command, impl):
    said = {"answer": "Service_AA : 987 654.", "summary": "", "trends": [], "recommendations": []}
    said = [text(said)]
    gemini.play(EVERY_QUERY, [call("run_python", code="print()")], said, said)
    flags = ["--executor", "local", "--impl", impl, "--out", "out"]
    outcome = cli(command[0], workbook, *command[1:], QUESTION, *flags)

    assert len(gemini.requests) == 4, outcome.stderr
    assert "you typed 987" in wire()
    assert "secteur_aa" in wire()
    assert "italie" in wire()
    assert leaks(wire()) == []
    assert "Service_AA" in sandbox[0]
    assert leaks(sandbox[0]) == []
    written = next(Path("out").glob("r*.md")).read_text("utf-8")
    assert "Audit pour Odile Marchetti" in written


def test_a_database_s_own_error_is_not_passed_on(cli, gemini, wire, workbook, monkeypatch):
    def failing(*_):
        raise UserError('invalid input syntax: "Kerbrat"', hint="Check the table.")

    monkeypatch.setattr("agentlab.analyst.agent.query_tool.run_query", failing)
    gemini.play(querying(get=["revenue"]), answering("No."))
    cli("ask", workbook, "Combien ?")
    assert "could not run" in wire()
    assert leaks(wire()) == []


@pytest.mark.parametrize("command", [["ask"], ["analyse", "--question"]], ids=["ask", "analyse"])
def test_a_dry_run_prints_the_very_request_and_sends_nothing(cli, gemini, workbook, command):
    arguments = [command[0], workbook, *command[1:], QUESTION]
    preview = cli(*arguments, "--dry-run", "--json").json
    assert preview["message"] in cli(*arguments, "--dry-run").stdout
    assert (gemini.requests, Path("sorties").exists()) == ([], False)

    cli(*arguments)
    [content], config = gemini.requests[0].contents, gemini.requests[0].config
    assert [part.text for part in content.parts] == [preview["message"]]
    assert preview["instruction"] in json.loads(config.model_dump_json())["system_instruction"]
    assert config.response_json_schema == preview["schema"]
    declared = [each for tool in config.tools for each in tool.function_declarations or ()]
    assert [(d.name, d.description, d.parameters_json_schema) for d in declared] == [
        tuple(tool.values()) for tool in preview["tools"]
    ]


def test_share_opens_one_column_and_the_run_says_so(cli, gemini, wire, workbook):
    gemini.play(EVERY_QUERY, answering("Kerbrat."))
    outcome = cli("ask", workbook, QUESTION, "--share", "secteur", "--json")
    assert leaks(wire()) == ["kerbrat", "lefevre"]
    assert outcome.json["shared"] == ["Secteur"]
    assert "shared with the model: Secteur" in outcome.stderr


def test_a_word_of_the_question_stands_for_every_label_that_holds_it(cli, gemini):
    save("a.csv", "Product,Amount\nOak chair,10\nPine chair,20\nOak desk,400\n")
    gemini.play(
        querying(get=["revenue"], where=["Product=Product_AA"]), answering("Product_AA: {f1}")
    )
    outcome = cli("ask", "a.csv", "How much from chairs?", "--json")
    assert outcome.json["answer"] == "chairs: 30"
    assert "Product = Oak chair / Pine chair" in outcome.json["queries"][0]
    assert not re.search("(?i)chair", str(results_in(gemini.requests[1])))


@pytest.mark.parametrize(
    ("question", "sent"),
    [
        ("Which client is best in the North in March 2025?", None),
        ("What are the top 5 sales above 20000 since 2025-01-15?", None),
        ("Quel est le CA total de la France ?", None),
        ("What did Best Buy buy?", "What did Client_AA buy?"),
        ("How is Zoe\u0308 D'Arc doing?", "How is Client_AA doing?"),
        ("And 17850, or Air France?", "And Client_AA, or Client_AB?"),
        ("And 2750-545?", "And Client_AA?"),
        ("Did Pemberton buy?", "Did Name_AA buy?"),
    ],
)
def test_a_question_keeps_its_own_words(question, sent):
    clients = ["Best Buy", "Zoë d'Arc", "17850", "Air France", "March and Sons", "5", "2750-545"]
    lines = [f"2025-03-15,{client},North,France,10" for client in clients]
    content = "\n".join(["Date,Client,Region,Pays,Amount", *lines])
    assert hidden(question, content) == (sent or question)


def test_a_name_is_found_in_a_column_too_large_to_list(monkeypatch):
    monkeypatch.setattr(labels, "MAX_LISTED", 20)
    lines = [f"Firm {number},1" for number in range(50)]
    content = "\n".join(["Client,Amount", *lines, "Zoë Marchetti,2"])
    assert hidden("what of zoe marchetti?", content) == "what of Client_AA?"


def test_a_header_that_is_an_address_is_not_sent(cli, gemini, wire):
    save("a.csv", "Amount,zoltan@example.test\n10,ash\n20,elm\n")
    gemini.play(querying(get=["rows"], by=["nowhere"]), answering("No."))
    cli("ask", "a.csv", "What of elm?")
    assert "no column is named" in wire()
    assert leaks(wire()) == []
