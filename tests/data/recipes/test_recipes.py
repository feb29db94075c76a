"""A recipe as users save, edit, keep and pass it, and the flags that narrow it."""

import random
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentlab.data.execution import cache
from agentlab.data.execution.files import FileLoader
from agentlab.data.recipe import Choice, LeaveOut, Recipe, parse_recipe
from tests.data.reading.helpers import by, left_out, notes, read, refusal, total

EXPORT = """Date,Order,Region,Status,Qty,Amount,Note
2025-01-14,A1,North,paid,1,100,first
2025-02-15,A2,Côte,paid,2,50,
2025-02-16,A3,North,cancelled,1,30,
2025-03-31,A4,,paid,5,20,last
"""
RECIPE = """
[revenue]
value = '"Amount"'
[date]
value = '"Date"'
"""


def with_recipe(text, export=EXPORT, reader=read, **flags):
    Path("mine.toml").write_text(text, encoding="utf-8")
    return reader(export, recipe="mine.toml", **flags)


@pytest.fixture
def report(cli):
    Path("export.csv").write_text(EXPORT, encoding="utf-8")
    assert cli("analyse", "export.csv", "--out", "report", "--to", "2025-02").code == 0
    return Path("report")


def revenue(cli, *arguments):
    outcome = cli("query", *arguments, "--get", "revenue", "--json")
    assert outcome.code == 0, outcome.stderr
    return outcome.json["rows"][0]["value"], outcome.json["warnings"]


@given(st.text(), st.text())
def test_any_text_survives_the_file(value, reason):
    recipe = Recipe(revenue=Choice(value=value), leave_out=(LeaveOut(reason=reason, when=value),))
    assert parse_recipe(recipe.to_toml(), "recipe.toml") == recipe


def test_a_saved_recipe_gives_the_same_total_and_an_edit_is_obeyed(report):
    saved = (report / "recipe.toml").read_text(encoding="utf-8")
    sales = with_recipe(saved)
    assert (sales.reading.recipe, total(sales)) == ("given", 150)
    assert total(with_recipe(saved.replace('"Amount"\'', '"Amount" * "Qty"\''))) == 200


def test_a_kept_recipe_reads_next_months_export_without_its_period(report):
    Path("recipes").mkdir()
    saved = (report / "recipe.toml").read_text(encoding="utf-8")
    Path("recipes/shop.toml").write_text(saved.replace('"Amount"\'', '"Amount" / 2\''), "utf-8")
    sales = read("amount,DATE,order,status,region,qty,New / 80,2025-04-14,B1,paid,North,1,x")
    assert total(sales) == 40
    assert "recipes/shop.toml" in notes(sales)
    assert total(read("Date,Amount / 2025-04-14,80")) == 80


def test_a_kept_recipe_warns_of_a_status_that_it_does_not_foresee():
    Path("recipes").mkdir()
    Path("recipes/plain.toml").write_text('headers = ["Date", "Amount"]' + RECIPE)
    assert "does not foresee" in notes(read(EXPORT))
    assert "does not foresee" not in notes(read("Date,Region,Amount / 2025-04-14,North,80"))


def test_a_kept_recipe_brings_its_encoding():
    Path("recipes").mkdir()
    recipe = """encoding = "cp1250"\nheaders = ["Město", "Tržby"]\nrevenue.value = '"Tržby"'"""
    Path("recipes/czech.toml").write_text(recipe, encoding="utf-8")
    assert by(read("Město,Tržby\nPlzeň,12\n".encode("cp1250")), "Město") == {"Plzeň": 12}


def test_the_script_recomputes_the_report_from_anywhere(report):
    printed = subprocess.check_output([sys.executable, report.absolute() / "analyse.py"], cwd="/")
    lines = [" ".join(line.split()) for line in printed.decode().splitlines()]
    assert {"Total revenue 150.00", "2025-02 50.00", "North 100.00"} <= set(lines)


def test_a_reports_folder_is_a_source_and_says_when_its_data_changed(cli, report):
    assert revenue(cli, report) == (150, [])
    Path("export.csv").write_text(EXPORT.replace("100", "101"), encoding="utf-8")
    assert revenue(cli, report) == (151, ["The data has changed since the report was written."])
    Path("export.csv").unlink()
    assert "no longer there" in cli("query", report, "--get", "rows").refusal()


def test_a_follow_up_on_a_large_file_reads_the_private_cache(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(cache, "LEAST_SOURCE_BYTES", 0)
    Path("export.csv").write_text(EXPORT.replace("North,paid", "north ,paid"), encoding="utf-8")
    assert cli("analyse", "export.csv", "--out", "report").code == 0
    [kept] = cache._folder().iterdir()
    assert kept.stat().st_mode & 0o077 == 0
    assert not list(Path("report").glob("*.duckdb"))
    with monkeypatch.context() as patch:
        patch.delattr(FileLoader, "load_files")
        assert revenue(cli, "report", "--where", "Region=North") == (100, [])

    Path("export.csv").write_text(EXPORT.replace("100", "101"), encoding="utf-8")
    monkeypatch.setattr(cache, "MAX_CACHE_BYTES", kept.stat().st_size + 1)
    assert revenue(cli, "report")[0] == 171
    assert not kept.exists()
    [damaged] = cache._folder().iterdir()
    damaged.write_bytes(b"not a table")
    assert revenue(cli, "report")[0] == 171


def test_a_large_file_with_many_customers_is_tidied_and_exact(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(cache, "LEAST_SOURCE_BYTES", 0)
    lines = [f"SO{n},2025-01-15,Client {n},0.10\n" for n in range(2_500)]
    lines.append("SO2500,2025-01-16,CLIENT  7,0.10\n")
    text = "Order ID,Date,Customer,Revenue\n" + "".join(lines)
    Path("export.csv").write_text(text, encoding="utf-8")
    assert revenue(cli, "export.csv")[0] == 250.1
    assert revenue(cli, "export.csv", "--where", "Customer=Client 7")[0] == 0.2


@pytest.mark.parametrize(
    "expression",
    [
        "(SELECT length(content) FROM read_text('canary.txt'))",
        "length(getenv('HOME'))",
        "1; COPY (SELECT 1) TO 'canary.txt'",
        '"Amount" IN canary',
        'other."Amount"',
        'sum("Amount") OVER ()',
        "repeat('a', 1000000000)",
        "COLUMNS(*)",
        "? + 1",
        "INTERVAL (version()) DAY",
        "(" * 300 + "1" + ")" * 300,
        "",
    ],
)
def test_an_expression_can_only_compute_on_its_row(expression):
    Path("canary.txt").write_text("untouched")
    recipe = Recipe(revenue=Choice(value=expression)).to_toml()
    assert "The recipe's expression" in with_recipe(recipe, reader=refusal)
    assert Path("canary.txt").read_text() == "untouched"


def test_quotes_and_comments_in_names_and_texts_stay_text():
    recipe = Recipe(
        revenue=Choice(value='"a""); --" /* note */'),
        leave_out=(LeaveOut(reason="it's {odd}", when="\"b\" = 'x'' OR ''1''=''1'"),),
    )
    sales = with_recipe(recipe.to_toml(), "\"a\"\"); --\",b / 5,x / 7,x' OR '1'='1")
    assert (total(sales), left_out(sales)) == (5, {"it's {odd}": 1})


@pytest.mark.parametrize(
    ("recipe", "cause"),
    [
        ("revenue = ", "not valid TOML"),
        ("revenu.value = 'x'", "`revenu`: is no key"),
        ("format = 2", "`format`"),
        ("revenue.value = '\"Amont\"'", "names the column 'Amont'"),
        (RECIPE + "[[leave_out]]\nreason = 'x'\nwhen = '\"State\" = 1'", "column 'State'"),
        (RECIPE + "[[leave_out]]\nreason = 'x'\nwhen = '\"Status\"'", "not a condition"),
        ("revenue.value = \"Amount + 'x'\"", "cannot be computed"),
        ("revenue.value = '\"Region\"'", "no amount"),
        ("date.value = '\"Date\"'", "no revenue"),
    ],
)
def test_a_faulty_recipe_is_refused_with_its_fault(recipe, cause):
    assert cause in with_recipe(recipe, reader=refusal)


def test_large_products_and_division_by_zero():
    export = "Qty,Price,Rate / 2000000,1500000.5,1 / 3,5,0"
    sales = with_recipe("revenue.value = 'Qty * Price / Rate'", export)
    assert total(sales) == 3_000_001_000_000


def test_the_shares_of_each_order_add_up_exactly():
    draw = random.Random(0)
    amounts = {f"A{number}": draw.randint(-99_999, 999_999) / 100 for number in range(200)}
    lines = [
        f"{order},{draw.randint(-1, 7)},{amount}"
        for order, amount in amounts.items()
        for _ in range(draw.randint(1, 7))
    ]
    recipe = (
        "revenue.value = 'Total'\norder.value = 'Id'\nper_order = {columns='Total', weight='W'}"
    )
    assert by(with_recipe(recipe, "\n".join(["Id,W,Total", *lines])), "Id") == amounts


@pytest.mark.parametrize(
    ("flags", "expected", "excluded"),
    [
        ({}, 170, {"cancelled": 1}),
        ({"all_rows": True}, 200, {}),
        ({"where": ["region=north,cote"]}, 150, {"where": 1, "cancelled": 1}),
        ({"where": ["Region!=North"]}, 70, {"where": 2}),
        ({"where": ["Qty>=2", "Amount<50"]}, 20, {"where": 3}),
        ({"start": "2025-02", "end": "2025-03"}, 70, {"period": 1, "cancelled": 1}),
        ({"end": "2025-02-15"}, 150, {"period": 2}),
    ],
)
def test_flags_narrow_the_rows_and_the_bridge_accounts_for_them(flags, expected, excluded):
    sales = read(EXPORT, **flags)
    assert (total(sales), left_out(sales)) == (expected, excluded)
    start, *steps, end = (step.amount for step in sales.reading.bridge)
    assert (start, start + sum(steps), end) == (200, expected, expected)


def test_an_unknown_label_is_refused_when_typed_and_tolerated_in_a_recipe():
    assert "'North'" in refusal(EXPORT, where=["Region=Nroth"])
    assert "No row of export.csv counts" in refusal(EXPORT, start="2026")
    sales = with_recipe('where = ["Status!=test,cancelled"]' + RECIPE)
    assert total(sales) == 170
    assert "A filter names a label that the data lacks." in notes(sales)


def test_unused_columns_are_named():
    assert with_recipe(RECIPE).reading.unused == ("Order", "Region", "Status", "Qty", "Note")
