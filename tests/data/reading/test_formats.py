import gzip
import json
import os
import sys
import zipfile
from datetime import date, datetime
from pathlib import Path

import duckdb
import pytest
import xlsxwriter

from tests.data.reading.helpers import by, months, notes, question, read, refusal, total

SMALL = Path(__file__).with_name("small")
EXPECTED = json.loads((SMALL / "expected.json").read_text())
ROWS = [["Date", "Région", "CA"], ["2025-01-15", "Isère", "10.5"], ["2025-02-03", "Cœur", "20"]]
TEXT = "\n".join(map(",".join, ROWS))


@pytest.mark.parametrize("name", [name for name, truth in EXPECTED.items() if "total" in truth])
def test_known_traps(name):
    sales, truth = read(SMALL / name), EXPECTED[name]
    assert total(sales) == truth["total"]
    if "by_month" in truth:
        assert months(sales) == truth["by_month"]


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize(
    ("encoding", "newline"),
    [
        ("utf-8", "\r"),
        ("utf-8-sig", "\r\n"),
        ("utf-16", "\r\n"),
        ("utf-16-le", "\n"),
        ("cp1252", "\n"),
    ],
)
def test_any_encoding_and_separator(separator, encoding, newline):
    sales = read(newline.join(map(separator.join, ROWS)).encode(encoding))
    assert by(sales, "Région") == {"Isère": 10.5, "Cœur": 20}


def test_a_first_accent_far_into_the_file():
    text = "region;ca\n" + "Nord;1\n" * 60_000 + "Isère;2\n"
    assert by(read(text.encode("cp1252")), "region") == {"Nord": 60_000, "Isère": 2}


def test_the_encoding_flag():
    data = "region;ca\nŁódź;3".encode("cp1250")
    assert by(read(data, encoding="cp1250"), "region") == {"Łódź": 3}
    assert "--encoding" in refusal(data, encoding="utf-8")
    assert "--encoding" in refusal(data, encoding="klingon")


def test_content_decides_the_format_and_the_name_is_only_text():
    assert total(read(gzip.compress(TEXT.encode()), name="it's [a]*.xlsx")) == 30.5


def test_parquet():
    duckdb.sql(
        "COPY (SELECT TIMESTAMP '2025-01-31 23:00' + INTERVAL (i) DAY AS sold_on, 7 AS store_id,"
        " 19.99::FLOAT AS amount, [i] AS tags FROM range(3) t(i)) TO 'a[1].parquet'"
    )
    sales = read(Path("a[1].parquet"))
    assert months(sales) == {"2025-01": 19.99, "2025-02": 39.98}
    assert by(sales, "store_id") == {"7": 59.97}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "no header"),
        (b"region,ca\n", "no rows"),
        (b"Nord,10\nSud,20\n", "no header"),
        (b"PAR1 and nothing else", "cannot be read"),
        (b"PK\x03\x04 and nothing else", "workbook"),
        (gzip.compress(TEXT.encode())[:-9], "damaged"),
        (b"a,ca\n" + b"x" * 1_100_000 + b",1", "1,000,000 characters"),
        (b"c," * 3000 + b"ca\n" + b"1," * 3000 + b"1", "limit is 2,000"),
        (gzip.compress(b"0" * 70_000_000, 6), "unpacks past"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_refused(content, cause):
    assert cause in refusal(content)


def test_paths_and_flags_that_do_not_apply():
    assert "No such file" in refusal(Path("absent.csv"))
    assert "holds no table" in refusal(Path())
    assert "--sheet" in refusal(TEXT, sheet="a")
    assert "--table" in refusal(TEXT, table="a")


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (b"%PDF-1.7\n1 0 obj", "a PDF document"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "a picture"),
        (b"<!DOCTYPE html><table><tr><td>1,2</td></tr>", "a web page"),
        (
            b"Dear all,\n\nSales rose by 12 % in March, which is more than we had hoped for.\n",
            "prose",
        ),
    ],
)
def test_another_kind_of_file_is_named_for_what_it_is(content, kind):
    assert f"is {kind}" in refusal(content)
    assert "not a table of sales" in refusal(content)


def archive(name, members):
    with zipfile.ZipFile(name, "w") as file:
        for member, content in members.items():
            file.writestr(member, content)
    return Path(name)


def test_a_word_file_is_no_zip_of_exports():
    assert "a Word document" in refusal(archive("a.docx", {"word/document.xml": "<a/>"}))


def test_a_zip_or_a_folder_is_read_without_what_is_no_table():
    members = {
        "../../a.csv": TEXT,
        "__MACOSX/._a.csv": "x",
        "mot.txt": "Voici les ventes du mois, comme tu me les as demandées hier.",
    }
    sales = read(archive("exports.zip", members))
    assert total(sales) == 30.5
    assert "not tables: mot.txt" in notes(sales)
    Path("folder/2025").mkdir(parents=True)
    Path("folder/2025/a.csv").write_text(TEXT, encoding="utf-8")
    assert total(read(Path("folder"))) == 30.5


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems refuse such a name.")
def test_names_in_latin_1():
    folder = Path(os.fsdecode(b"ann\xe9e"))
    folder.mkdir()
    path = folder / os.fsdecode(b"\xe9t\xe9.csv")
    path.write_text(TEXT, encoding="utf-8")
    for source in (path, folder):
        sales = read(source)
        assert (total(sales), sales.reading.source) == (30.5, "été.csv")


def workbook(sheets, edit=lambda book: None):
    with xlsxwriter.Workbook("book.xlsx", {"default_date_format": "dd/mm/yyyy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for index, row in enumerate(rows):
                sheet.write_row(index + 1, 1, row)
        edit(book)
    return Path("book.xlsx")


def test_a_workbook_mixes_typed_cells_and_text():
    rows = [
        ["Ventes"],
        [],
        ["date", "ca"],
        [datetime(2025, 1, 2, 8, 30), 1.234],
        [date(2025, 2, 1), 0.1 + 0.2],
        ["03/02/2025", "1 000,50 €"],
        ["Total", 1002.034],
    ]
    assert months(read(workbook({"a": rows}))) == {"2025-01": 1.234, "2025-02": 1000.8}


def test_same_shaped_sheets_are_one_table():
    sheets = {
        "Lisez-moi": [["Export des ventes"], ["Ne pas modifier"]],
        "Janvier 2025": [["produit", "ca"], ["A", 1], ["B", 2], ["Total", 3]],
        "Février 2025": [["CA ", "Produit"], [4, "A"]],
        "Vide": [],
    }
    sales = read(workbook(sheets))
    assert months(sales) == {"2025-01": 3, "2025-02": 4}
    assert by(sales, "produit") == {"A": 5, "B": 2}
    assert "Sheets read: 2 of 4" in notes(sales)


def test_one_sheet_per_year_with_months_as_columns():
    sheets = {f"CA {year}": [["shop", "Jan", "Feb"], ["A", year, 1]] for year in (2024, 2025)}
    expected = {"2024-01": 2024, "2024-02": 1, "2025-01": 2025, "2025-02": 1}
    assert months(read(workbook(sheets))) == expected


@pytest.mark.parametrize(
    "other",
    [
        {"Stock": [["produit", "stock"], ["A", 9]]},
        {"Budget": [["produit", "ca"], ["A", 9]]},
        {"Achats": [["produit", "ca"], ["A", 9]]},
        {"Dashboard": [["CA", 1], [], ["produit", "part"], ["A", 1], [], ["mois", "ca", "marge"]]},
        {"Ventes (2)": [["produit", "ca"], ["A", 1]]},
    ],
)
def test_sheets_beside_the_sales_need_no_question(other):
    path = workbook({"Ventes": [["produit", "ca"], ["A", 1]], **other})
    assert total(read(path)) == 1
    assert "no sheet 'x'" in refusal(path, sheet="x")


def test_two_sheets_of_sales_are_a_question():
    web = [["date", "produit", "ca"], ["2025-01-15", "A", 1]]
    shop = [["jour", "caisse", "montant"], ["2025-01-16", "B", 9]]
    totals = question(workbook({"Web": web, "Magasin": shop}))
    assert (totals["--sheet Web"], totals["--sheet Magasin"]) == (1, 9)


def test_a_cleaned_copy_is_not_added_to_the_original():
    raw = [["date", "produit", "ca"], *([f"2025-01-1{n}", " a", n] for n in range(1, 7))]
    clean = [raw[0], *([day, "A", amount] for day, _, amount in raw[1:-1])]
    totals = question(workbook({"Brut": raw, "Propre": clean}))
    assert (totals["--sheet Brut"], totals["--sheet Propre"]) == (21, 15)


def test_a_merged_label_holds_for_each_of_its_rows():
    rows = [["produit", "region", "ca"], ["A", "", 1], ["B", "", 2], ["A", "Sud", 4]]
    path = workbook({"a": rows}, lambda book: book.worksheets()[0].merge_range("C3:C4", "Nord"))
    assert by(read(path), "region") == {"Nord": 3, "Sud": 4}


@pytest.mark.parametrize("cell", ["XFD1048576", "CL1048576"])
def test_a_stray_cell_far_away_is_refused_before_it_fills_memory(cell):
    rows = [["produit", "ca"], ["A", 1]]
    path = workbook({"a": rows}, lambda book: book.worksheets()[0].write(cell, "x"))
    assert "stray cells" in refusal(path)


def test_a_workbook_that_unpacks_too_far():
    with zipfile.ZipFile("bomb.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", "")
        archive.writestr("xl/worksheets/sheet1.xml", b" " * 70_000_000)
    assert "unpacks past" in refusal(Path("bomb.xlsx"))
