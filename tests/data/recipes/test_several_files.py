"""Exports stacked, with their overlaps, and tables joined on their keys."""

import shutil
from pathlib import Path

import pytest
import xlsxwriter

from tests.data.reading.helpers import by, left_out, months, notes, question, read, refusal, total

ORDERS = "order_id,customer_id,date,status / 1,7,2025-01-14,paid / 2,8,2025-02-15,paid"
ORDERS += " / 3,7,2025-02-16,cancelled"
LINES = "order_id,product_id,quantity,unit_price / 1,1,2,10 / 1,2,1,30 / 2,2,2,28 / 3,1,9,10"
PRODUCTS = "id,name,category,unit_price / 1,Lamp,Light,11 / 2,Rug,Floor,31 / 3,Stool,Seat,9"
CUSTOMERS = "id,name,country / 7,Orme,France / 8,Saule,Spain"
SHOP = {"orders": ORDERS, "lines": LINES, "products": PRODUCTS, "customers": CUSTOMERS}


def folder(**files):
    path = Path("exports")
    path.mkdir()
    for name, content in files.items():
        (path / f"{name}.csv").write_text(content.replace(" / ", "\n"), encoding="utf-8")
    return path


def test_the_same_columns_are_stacked_whatever_their_order_or_spelling():
    exports = folder(
        january="Order Date,Région,Qty,Amount / 2025-01-14,North,1,10.5",
        february="amount;REGION;order_date;qty;Note / 20;South;2025-02-15;2;new",
    )
    assert months(read(exports)) == {"2025-01": 10.5, "2025-02": 20}
    archive = Path(shutil.make_archive("all", "zip", exports))
    assert by(read(archive), "source file") == {"january.csv": 10.5, "february.csv": 20}


def test_each_file_keeps_its_own_way_of_writing():
    exports = folder(
        paris="Date;Shop;Amount / 14/01/2025;A;1.200,50 / 03/02/2025;A;7,25",
        boston='Date,Shop,Amount / 2025-01-15,B,"1,300.00" / 2025-03-02,B,8.75',
    )
    assert months(read(exports)) == {"2025-01": 2500.5, "2025-02": 7.25, "2025-03": 8.75}


def test_rows_in_two_exports_count_once_with_their_latest_status():
    header = "Order ID,Date,Product,Status,Amount"
    twins = "A2,2025-01-20,Lamp,paid,20 / A2,2025-01-20,Lamp,paid,20"
    older = f"{header} / A1,2025-01-14,Rug,paid,1 / {twins} / A3,2025-01-21,Rug,paid,300"
    newer = f"{header} / {twins} / A3,2025-01-21,Rug,cancelled,300 / A4,2025-02-14,Rug,paid,4000"
    sales = read(folder(b=older, a=newer))
    assert (total(sales), left_out(sales)) == (4041, {"overlap": 3, "cancelled": 1})
    assert "Rows in both “b.csv” and “a.csv”, counted once: 3." in notes(sales)
    assert total(read(Path("exports"), all_rows=True)) == 4341


def test_an_orders_total_in_two_exports_is_counted_once():
    header = "Name,Created at,Subtotal,Taxes,Total,Lineitem quantity,Lineitem name,Lineitem price"
    order = "#1,2025-01-14,40,0,40,1,Lamp,10 / #1,2025-01-14,,,,1,Rug,30"
    later = "#2,2025-01-20,5,0,5,1,Lamp,5"
    sales = read(folder(a=f"{header} / {order}", b=f"{header} / {order} / {later}"))
    assert by(sales, "Lineitem name") == {"Lamp": 15, "Rug": 30}


def test_two_shops_that_sell_the_same_thing_on_the_same_day_both_count():
    def shop(price):
        days = (f"2025-01-{day},Tea,{price + day}" for day in range(14, 20))
        return " / ".join(["Date,Product,Amount", "2025-01-15,Coffee,2", *days])

    sales = read(folder(north=shop(100), south=shop(200)))
    assert (total(sales), left_out(sales)) == (2002, {})
    assert "Some rows are identical in two files" in notes(sales)


def test_a_file_that_calls_its_amount_something_else_is_not_skipped():
    shared = "Date,Region,Product,Customer,Channel"
    exports = folder(
        a=f"{shared},Revenue / 2025-01-14,N,Lamp,Orme,Web,10",
        b=f"{shared},Takings / 2025-02-14,N,Lamp,Orme,Web,20",
    )
    assert "b.csv has no column 'Revenue'" in refusal(exports)


@pytest.mark.parametrize("name", ["budget", "purchases", "returns"])
def test_a_file_beside_the_sales_is_not_added_to_them(name):
    header = "Date,Region,Amount"
    other = {name: f"{header} / 2025-01-15,North,30"}
    sales = read(folder(north=f"{header} / 2025-01-14,North,100", **other))
    assert total(sales) == 100
    assert f"“{name}.csv” is not read" in notes(sales)


def test_negative_returns_in_a_file_of_their_own_are_taken_off():
    header = "Date,Region,Amount"
    files = {"north": f"{header} / 2025-01-14,N,100", "returns": f"{header} / 2025-01-15,N,-30"}
    assert total(read(folder(**files))) == 70


def test_a_table_about_a_few_orders_is_not_taken_for_their_lines():
    orders = "order_id,date,total / 1,2025-01-14,50 / 2,2025-02-15,56 / 3,2025-02-16,7"
    exports = folder(orders=orders, disputes="order_id,amount / 2,20")
    assert total(read(exports)) == 113


def test_unrelated_sales_are_a_question_with_each_total():
    exports = folder(
        web="Date,Page,Revenue / 2025-01-14,Home,10", till="Day,Amount / 2025-01-14,20"
    )
    assert question(exports) == {"--table web": 10, "--table till": 20}
    assert "“web.csv” is not read" in notes(read(exports, table="till"))


def test_lines_are_joined_to_their_orders_products_and_customers():
    sales = read(folder(**SHOP))
    assert months(sales) == {"2025-01": 50, "2025-02": 56}
    assert by(sales, "@product") == {"Lamp": 20, "Rug": 86}
    assert by(sales, "country") == {"France": 50, "Spain": 56}
    assert not sales.reading.warnings

    Path("mine.toml").write_text(sales.recipe.to_toml(), encoding="utf-8")
    for path in list(Path("exports").iterdir()):
        path.rename(path.with_stem(f"{path.stem} 2025-03"))
    assert by(read(Path("exports"), recipe="mine.toml"), "country") == by(sales, "country")


def test_the_sheets_of_a_workbook_are_joined_too():
    with xlsxwriter.Workbook("shop.xlsx", {"strings_to_numbers": True}) as book:
        for name, content in SHOP.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(content.split(" / ")):
                sheet.write_row(number, 0, row.split(","))
    assert by(read(Path("shop.xlsx")), "category") == {"Light": 20, "Floor": 86}


def test_a_line_without_its_product_is_kept_and_said():
    sales = read(folder(**SHOP | {"lines": LINES + " / 2,99,1,1000"}))
    assert by(sales, "category") == {"Light": 20, "Floor": 86, None: 1000}
    assert "Rows with no match in “products.csv”, counted without its columns: 1." in notes(sales)
    assert sales.reading.warnings


def test_a_key_with_two_different_rows_is_refused_and_an_exact_copy_is_not():
    more = " / ".join(f"{number},Item {number},Seat,9" for number in range(4, 9))
    products = f"{PRODUCTS} / {more} / 2,Rug,Floor,31"
    assert total(read(folder(**SHOP | {"products": products}))) == 106
    Path("exports/products.csv").write_text(f"{products} / 2,Mat,Floor,5".replace(" / ", "\n"))
    assert "2 different rows for 'id' '2'" in refusal(Path("exports"))


def test_a_table_that_would_multiply_the_sales_is_left_out_and_said():
    events = "order_id,event / 1,packed / 1,sent / 2,packed / 2,sent / 2,seen"
    sales = read(folder(**SHOP, events=events))
    assert total(sales) == 106
    assert "“events.csv” is not read: it has several rows" in notes(sales)


@pytest.mark.parametrize("flags", [{}, {"measure": "total"}])
def test_an_orders_total_is_not_multiplied_by_its_lines(flags):
    orders = "order_id,date,total / 1,2025-01-14,50 / 2,2025-02-15,56 / 3,2025-02-16,7"
    lines = "order_id,product,quantity / 1,Lamp,2 / 1,Rug,1 / 2,Rug,2 / 2,Mat,1"
    assert total(read(folder(orders=orders, lines=lines), **flags)) == 113
