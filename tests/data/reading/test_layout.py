# ruff: noqa: E501  (one export a line)
import pytest

from tests.data.reading.helpers import by, months, notes, read, refusal, total

BODY = "Nord,A,10 / Nord,B,15 / Sud,A,7"
TABLE = f"region,produit,ca / {BODY}"


@pytest.mark.parametrize(
    "text",
    [
        f"Ventes, toutes agences / Société:,ACME / Exercice,2025 /  / {TABLE}",
        f"sep=, / {TABLE}",
        f"# exported 2025-03-01 / # by finance / {TABLE}",
        f"{TABLE} /  / Source : ERP, le 3 mars / * hors taxes,,",
        f"{TABLE} /  / Nombre de lignes:,3",
        "region,produit,ca / Nord,A,10 / ,, /  / region,produit,ca / Nord,B,15 / Sud,A,7",
        ",region,produit,ca, / ,Nord,A,10, / ,Nord,B,15, / ,Sud,A,7,",
        "region,produit,ca / Nord,A,10, / Nord,B,15, / Sud,A,7,",
        'region, produit, ca / Nord, "A, a", 10 / Nord, "B\nb", 15 / Sud, 24" A, 7',
        "region,ca,commentaire / Nord,10,ok / Nord,15 / Sud,7",
        f"region,produit,ca / ,,(EUR) / {BODY}",
        'region,produit,ca / Nord,"A\na",10 / Nord,B\0,15 / Sud,"A\r\na",7',
        f"{TABLE} / Total,,32",
        f"{TABLE} / ,TOTAL GÉNÉRAL :,32",
        f"{TABLE} / ,,32",
        f"{TABLE} / Total,32",
        f"{TABLE} / Total HT,,32 / TVA 20 %,,6.4 / Total TTC,,38.4",
        f"{TABLE} / Total,,32 / Moyenne,,10.67",
        f"{TABLE} / Total Nord,,25 / Total Sud,,7 / Grand Total,,32",
        f"region,produit,ca / Total,,32 / {BODY}",
        "region,produit,ca / Nord,A,10 / Nord,B,15 / Nord,Sous-total,25 / Sud,A,7 / Sud,Sous-total,7",
        "region,produit,ca / Nord,A,10 / Nord,B,15 / Nord,Total,25 / Sud,A,7 / Sud,Total,7",
        "region,produit,ca / Nord,A,10 / Nord,B,15 / Nord,,25 / Sud,A,7 / Sud,,7 / ,,32",
        "region,produit,ca / Nord,Total,25 / Nord,A,10 / Nord,B,15 / Sud,Total,7 / Sud,A,7",
        "region,produit,ca / Nord,A,10 / ,B,15 / Nord Total,,25 / Sud,A,7 / Sud Total,,7",
        "region,produit,ca / Nord,A,10 / Nord,B,15 / Sud,A,7 / Ensemble,Tous,32",
    ],
)
def test_what_surrounds_a_table_changes_nothing(text):
    sales = read(text)
    assert by(sales, "region") == {"Nord": 25, "Sud": 7}
    assert sales.reading.rows == 3
    assert not sales.reading.warnings


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("client,ca / Total Sport,35 / Alpha,25 / Beta,10", 70),
        ("client,ca / Alpha,25 / Total Sport,25 / Beta,10", 60),
        ("client,ca / Auchan,50 / Carrefour,40 / Total,20", 110),
        ("client,ca / Alpha,10 / Beta,15 / Gamma,25", 50),
        (
            "date,client,produit,ca / 2025-01-01,A,X,5 / 2025-01-02,B,X,5 / 2025-01-03,Total,X,10",
            20,
        ),
        ("client,produit,ca / A,X,5 / Total Sport,,4 / B,X,5", 14),
        ("region,ca / Nord,5 / ,5 / Sud,7", 17),
        ("client,ca / Total Sport,40 / Alpha,25 / Total,65", 65),
    ],
)
def test_a_sale_that_looks_like_a_total_stays(text, expected):
    assert total(read(text)) == expected


def test_a_total_row_is_a_check():
    assert "They agree" in notes(read(f"{TABLE} / Total,,32"))
    sales = read(f"{TABLE} / Total,,40")
    assert total(sales) == 32
    assert "states 40" in notes(sales)


def test_a_total_under_a_computed_amount():
    sales = read("item,qty,unit price / A,2,5 / B,1,7 / Total,3,12")
    assert total(sales) == 17


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("produit,ca / Casque,10 / Ecran, noir,20", "line 3"),
        ("produit,couleur,ca / Casque,noir,10 / Ecran,20 / Souris,gris,1", "line 3"),
        ("produit,couleur,ca / Casque,noir,10 / Ecran,gris", "line 3"),
        ("produit,ca,note / Casque,10, / Ecran,1,200,", "line 3"),
        ('produit,ca / "Ecran,10 / Casque,5 / Souris,2', "line 2"),
        ('produit,ca / "Ecran,10 / Casque,5 / Souris 2",2', "line 2"),
        (f"{TABLE} /  / vendeur,ville,montant / Paul,Lyon,32", "second table"),
        ("Row Labels,Sum of Sales / Nord,25 / A,10 / B,15 / Sud,7 / A,7 / Grand Total,32", "pivot"),
        ("region,Jan,Feb,Jan,Feb / Nord,1,2,3,4", "two columns"),
    ],
)
def test_a_doubtful_layout_stops_the_reading(text, cause):
    assert cause in refusal(text)


def test_a_pivot_table_names_each_group_once():
    sales = read("region,produit,ca / Nord,A,1 / ,B,2 / Sud,A,4 / ,B,8 / Total,,15")
    assert by(sales, "region") == {"Nord": 3, "Sud": 12}


@pytest.mark.parametrize("amount", ["18", "18.00"])
def test_a_blank_amount_is_not_the_one_above(amount):
    sales = read(f"Tax,Shop,Item,Total / {amount},A,x,108 / ,B,y,50 / ,B,z,30")
    assert total(sales) == 170


def test_a_pivot_table_may_group_by_year():
    assert months(read("year,item,sales / 2024,A,1 / ,B,2 / 2025,A,4 / ,B,8")) == {
        "2024-01": 3,
        "2025-01": 12,
    }


def test_a_blank_label_is_not_the_one_above():
    sales = read("region,produit,ca / Nord,A,1 / ,B,2 / Sud,A,4 / Nord,B,8 / ,A,16")
    assert by(sales, "region") == {"Nord": 9, "Sud": 4, None: 18}


@pytest.mark.parametrize(
    "text",
    [
        "region,2025-01,2025-02 / Nord,1,2 / Sud,4,8",
        "region;janv.-25;févr.-25;Total / Nord;1;2;3 / Sud;4;8;12 / Total;5;10;15",
        "region,01/01/2025,01/02/2025,31/03/2025 / Nord,1,2,- / Sud,4,8,",
        "Year,region,Jan,Feb,Mar,Q1 / 2025,Nord,1,2,-,3 / 2025,Sud,4,8,,12",
        "Ventes 2025 / region,Janvier,Février / Nord,1,2 / Sud,4,8",
        ",2025, / region,Jan,Feb / Nord,1,2 / Sud,4,8",
        ",Jan 2025,,Feb 2025, / region,Qty,Sales,Qty,Sales / Nord,9,1,9,2 / Sud,9,4,9,8",
        "region,CA 2025-01,CA 2025-02,Budget 2025-01,Budget 2025-02 / Nord,1,2,9,9 / Sud,4,8,9,9",
        "année;region;1;2;3;4;5;6;7;8;9;10;11;12 / 2025;Nord;1;2;;;;;;;;;; / 2025;Sud;4;8;;;;;;;;;;",
    ],
)
def test_months_as_columns(text):
    sales = read(text)
    assert months(sales) == {"2025-01": 5, "2025-02": 10}
    assert by(sales, "region") == {"Nord": 3, "Sud": 12}
    assert not sales.reading.warnings


@pytest.mark.parametrize("header", ["2024,2025", "Sales 2024,Sales 2025", "FY2024,FY2025"])
def test_years_as_columns(header):
    sales = read(f"region,{header} / North,2001,2 / South,4,8")
    assert (months(sales), sales.grain) == ({"2024-01": 2005, "2025-01": 10}, "year")


def test_months_that_run_into_the_next_year_are_not_dated():
    sales = read("Year,shop,Nov,Dec,Jan / 2024,A,1,2,4")
    assert by(sales, "Period") == {"Nov": 1, "Dec": 2, "Jan": 4}


def test_a_total_column_is_a_check():
    assert "states 4" in notes(read("region,2024,2025,Total / Nord,1,2,4"))


@pytest.mark.parametrize(
    ("headers", "first"),
    [
        ("2021-22,2022-23,2023-24", "2021–2022"),
        ("Sales FY2021/2022,Sales FY2022/2023,Sales FY2023/2024", "2021–2022"),
        ("2010-11,2011-12,2012-13", "2010–2011"),
    ],
)
def test_years_that_straddle_two_as_columns(headers, first):
    sales = read(f"region,{headers} / North,1,2,4 / South,10,20,40")
    assert (total(sales), by(sales, "Period")[first]) == (77, 11)


def test_a_month_that_looks_like_two_years():
    assert months(read("region,2011-11,2011-12 / North,1,2")) == {"2011-11": 1, "2011-12": 2}


def test_a_provisional_year_is_a_period():
    assert total(read("region,2021,2022,2023 (p),2024* / North,1,2,4,8")) == 15


def test_a_range_of_dates_in_the_title_is_no_header():
    text = "From:,1/1/2025,To:,12/31/2025\n\nDate,Region,Sales\n3/24/2025,North,5"
    assert months(read(text)) == {"2025-03": 5}


@pytest.mark.parametrize("gap", ["", ";"])
def test_a_pivot_table_beside_the_rows_takes_no_sale_with_it(gap):
    beside = ["Zone;Sum of sales", "North;450", "Grand Total;450", *[";"] * 7]
    rows = ["Date;Region;Amount", *(f"2025-01-0{day};North;{10 * day}" for day in range(1, 10))]
    text = "\n".join(f"{row};{gap}{cells}" for row, cells in zip(rows, beside, strict=True))
    assert total(read(text)) == 450
