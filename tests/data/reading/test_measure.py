# ruff: noqa: E501  (one export a line)
import pytest

from tests.data.reading.helpers import by, notes, question, read, refusal, total

ORDERS = (
    "Order,Country,Subtotal,Shipping,Taxes,Total,Quantity,Item,Price"
    " / #1001,FR,50,5,10,65,2,Mug,10 / #1001,,,,,,1,Lamp,30 / #1002,SE,27,5,5.4,37.4,3,Mug,10"
)
SUPERMARKET = (
    "Invoice ID,Branch,Customer type,Unit price,Quantity,Tax 5%,Total,Date,Time,cogs,"
    "gross margin percentage,gross income,Rating"
    " / 750-67-8428,A,Member,10,2,1,21,1/25/2019,13:08,20,4.761904762,1,9.1"
    " / 226-31-3081,C,Normal,20,3,3,63,3/8/2019,10:29,60,4.761904762,3,9.6"
)


@pytest.mark.parametrize(
    ("text", "measure", "expected"),
    [
        (SUPERMARKET, "Total", 80),
        ("Row ID,Postal Code,Sales,Quantity,Discount,Profit / 1,42420,261.96,2,0.2,41.9", "Sales", 261.96),
        ("Units Sold,Manufacturing Price,Sale Price,Gross Sales,Discounts, Sales,COGS,Profit / 10,3,20,200,20,180,30,150", "Sales", 180),
        ("ORDERNUMBER,QUANTITYORDERED,PRICEEACH,SALES,MSRP / 10107,30,100,3500,95", "SALES", 3500),
        ("Units Sold,Unit Price,Unit Cost,Total Revenue,Total Cost,Total Profit / 2,5,3,10,6,4", "Total Revenue", 10),
        ("Gross sales,Discounts,Returns,Net sales,Taxes,Total sales / 100,-10,-5,85,17,102", "Net sales", 85),
        ("id,Amount,Amount Refunded,Fee,Net,Currency / ch_1,100,0,3,97,eur", "Amount", 100),
        ("N° pièce;Qté;P.U. H.T.;% Remise;Montant H.T.;Taux TVA;Montant TVA;Montant TTC / FA1;2;50;10;90;20;18;108", "Montant H.T.", 90),
        ("Total HT brut;Remise;Total HT net;Net à payer / 100;10;90;108", "Total HT net", 90),
        ("CA;CA N-1;Objectif CA;Évolution CA;CA cumulé;Marge / 5;4;6;25%;5;1", "CA", 5),
        ("amount before discount,amount after discount / 10,8", "amount after discount", 8),
        ("amount,discount,total / 10,2,8 / 20,0,20", "total", 28),
        ("Total excl. VAT,VAT,Total incl. VAT / 10,2,12", "Total excl. VAT", 10),
        ("Net Amount,Tax Amount,Gross Amount / 10,2,12", "Net Amount", 10),
        ("UnitPrice,OrderQuantity,ExtendedAmount,DiscountAmount,SalesAmount,TaxAmt,Freight / 5,2,10,1,9,0.7,0.2", "SalesAmount", 9),
        ("Rank,NA_Sales,EU_Sales,Other_Sales,Global_Sales / 1,4,3,1,8", "Global_Sales", 8),
        ("sales,price,revenue / 3,5,15 / 2,4,8", "revenue", 23),
        ("Store,Weekly_Sales,Holiday_Flag,Temperature,Fuel_Price,CPI / 1,1643.9,0,42.3,2.5,211", "Weekly_Sales", 1643.9),
        ("Age,Purchase Amount (USD),Review Rating,Previous Purchases / 55,53,3.1,14", "Purchase Amount (USD)", 53),
        ("Total Visits,Total Orders,Order Value / 40,3,120", "Order Value", 120),
        ("nb_ventes,montant_ventes / 3,120", "montant_ventes", 120),
        ("Sales Year,Sales Region,Sale Date,Amount / 2025,3,45700,120", "Amount", 120),
        ("Amount,Earnings year / 120,2025.0", "Amount", 120),
        ("point de vente,CA du mois / 12,120", "CA du mois", 120),
        ("Subtotal,Discount,Tax,Total / 100,10,18,108 / 50,,10,60", "Subtotal", 140),
        ("Date,Qty,Rate,Taxable Value,CGST,Invoice Value / 2025-01-05,2,5,10,1,11", "Taxable Value", 10),
        ("date,region,4046,sales / 2025-01-05,West,7,10", "sales", 10),
        ("ventes,montant / 3,120.5", "montant", 120.5),
        ("Q1,Q2,amount / 4,5,120", "amount", 120),
        ("order id,item,amount / 1,A,5 / 1,A,5 / 2,B,6 / 2,B,6 / 3,C,7 / 3,C,7", "amount", 36),
        ("shop,Jan 2025,Feb 2025,Total 2025,Jan 2026,Total 2026 / A,1,2,3,4,4", "Jan 2025 … Jan 2026", 7),
        ("aantal,prijs,bedrag / 2,5,10 / 3,7,21", "bedrag", 31),
        ("shop,takeover / A,€5 / B,€7", "takeover", 12),
        ("date,model,price / 2025-01-05,Clio,9000", "price", 9000),
        ("item,qty,unit cost,unit price / A,3,1,0.335", "qty × unit price", 1.005),
        ("quantity,price,discount / 2,50,0.1 / 1,10,", "quantity × price", 100),
        ("qté;prix HT;prix TTC;remise % / 2;50;60;10", "qté × prix HT", 90),
        ("qty,price,discount amount / 2,50,10", "qty × price", 90),
        ("Prestations HT,TVA,Total TTC / 100,20,120 / 50,10,60", "Prestations HT", 150),
        ("Base HT,TTC / 100,120", "Base HT", 100),
        ("Total TTC,Taux TVA / 120,20 / 105.5,5.5", "Total TTC", 200),
        ("Amount,VAT / 120,20 / 60,10", "Amount", 150),
        ("Amount,VAT / 100,20 / 50,10", "Amount", 150),
        ("Amount,Refunded Amount / 100,30 / 50,", "Amount", 120),
        ("Gross Sales,Discount Amount / 100,-30 / 50,", "Gross Sales", 120),
        ("Amount,Discount,Amount Paid / 100,10,90 / 50,20,30", "Amount Paid", 120),
        ("Amount,Discount,Total,Amount Paid / 100,10,90,90 / 50,20,30,30 / 9,1,8,0", "Total", 128),
        ("Dine-in Sales,Delivery Sales,Total Sales / 100,10,110 / 50,20,70", "Total Sales", 180),
        ("date,Price (Rs.),Final_Price(Rs.) / 2025-01-15,100,90", "Final_Price(Rs.)", 90),
        ("qty,pre discount price,discount,post discount price / 1,130,13,120", "qty × post discount price", 120),
        ("Takings before fee,Service fee,Amount / 100,3,97 / 50,1.5,48.5", "Takings before fee", 150),
        ("Rent,Service fee,Amount / 100,3,97 / 50,1.5,48.5", "Rent", 150),
        ("Total,Sales Tax / 108.87,8.87 / 54.44,4.44", "Total", 150),
        ("On,Ticket Count,Ticket Price / 2025-01-15,2,5", "Ticket Count × Ticket Price", 10),
        ("Order Price,Net Earnings / 43,34.4 / 10,5.25", "Order Price", 53),
        ("date,price,discount % / 2025-01-15,100,10", "price", 90),
        ("amount,sales / 500ml,15", "sales", 15),
        ("Subtotal,Tax,Total,Refunded / 100,20,120,60 / 50,10,60,0 / 10,2,12,12", "Subtotal", 100),
        ("qty,price,coupon amount,discount amount / 2,50,10,5", "qty × price", 85),
        ("Price,Total / 5,15 / 7,7", "Total", 22),
        ("qty,price / 2,5 / -1,-5", "qty × abs(price)", 5),
        ("Amount,Converted Amount / 1000,1003", "Amount", 1000),
        ("date,PV / 2025-01-15,100", "PV", 100),
        ("Fecha;Cantidad;Precio unitario;Descuento %;Base imponible;IVA;Total / 15/01/2025;2;50;10;90;18,9;108,9", "Base imponible", 90),
        ("Data;Qtd;Valor Unitário;Desconto;Valor Total / 15/01/2025;2;50;5;95", "Valor Total", 95),
        ("Rechnungsdatum;Menge;Einzelpreis;Nettobetrag;MwSt;Bruttobetrag / 15.01.2025;2;50;100;19;119", "Nettobetrag", 100),
        ("Data;Quantità;Prezzo;Imponibile;IVA;Totale / 15/01/2025;2;50;100;22;122", "Imponibile", 100),
        ("order id,product,qty,price,order total / 1,A,1,5,25 / 1,B,2,10,25 / 2,A,1,5,5", "order total", 30),
        ("order id,line total,order total / 1,5,25 / 1,20,25 / 2,5,5", "line total", 30),
        ("invoice no,product,amount / 1,A,5 / 1,B,5 / 2,A,7", "amount", 17),
    ],
)  # fmt: skip
def test_the_revenue_among_lookalikes(text, measure, expected):
    sales = read(text)
    assert (sales.reading.measure, total(sales)) == (measure, expected)


def test_a_price_that_grows_with_the_quantity_is_the_total_of_its_line():
    rows = [f"{quantity},{quantity * price}" for quantity in range(1, 6) for price in (7, 11)]
    assert total(read("quantity,price / " + " / ".join(rows))) == 15 * 18


@pytest.mark.parametrize(
    ("text", "totals"),
    [
        ("shop,online sales,store sales / A,1,2", {"online sales": 1, "store sales": 2}),
        ("shop,Regular Sales,Promo Sales / A,100,10", {"Regular Sales": 100, "Promo Sales": 10}),
        ("Price,Amount / 43,34.4 / 10,5.25", {"Amount": 39.65, "Price": 53}),
        ("deal value,revenue / 10,7000 / 500,20", {"revenue": 7020, "deal value": 510}),
        ("month,Desks,Lamps / 2025-01,4,20", {"Desks": 4, "Lamps": 20, "Desks+Lamps": 24}),
        ("imp,total / 9.5,0 / 8,1 / 7,0", {"imp": 24.5, "total": 1}),
        ("shop,rating,visitors / A,4,200", {"visitors": 200}),
        ("shop,units sold / A,4", {"units sold": 4}),
        ("product,unit price,stock / A,4,9", {"unit price": 4}),
        ("date,nights,price / 2025-01-03,3,80", {"nights*price": 240, "price": 80, "nights": 3}),
        ("date,sales,price / 2025-01-03,3,19.5 / 2025-01-04,2,25", {"sales": 5, "sales*price": 108.5}),
        ("product,unit price,Jan,Feb,Total / A,5,1,2,3", {"Jan … Feb": 3, "Jan … Feb*unit price": 15}),
        ("order id,item,amount / 1,A,5 / 1,B,5 / 2,A,6 / 2,C,6 / 3,B,7 / 3,C,7", {"once(amount)": 18, "amount": 36}),
        ("qty,price,discount / 2,100,10 / 1,5,", {"qty*price-discount": 195, "qty*price*(1-discount/100)": 185}),
        ("qty,price,amount,discount / 2,50,100,0.1", {"amount": 100, "amount*(1-discount)": 90}),
        ("date,bonus amount / 2025-01-03,5 / 2025-01-04, / 2025-01-05,", {"bonus amount": 5}),
    ],
)  # fmt: skip
def test_each_answer_gives_the_total_that_it_shows(text, totals):
    assert question(text) == {f"--measure {measure}": amount for measure, amount in totals.items()}
    for measure, amount in totals.items():
        assert total(read(text, measure=measure)) == amount


def test_a_second_doubt_is_settled_in_the_same_answer():
    assert question("date,web sales,shop sales / 03/04/2025,1,2") == {
        f"--measure {name} --date-order {order}": amount
        for name, amount in (("web sales", 1), ("shop sales", 2))
        for order in ("dmy", "mdy")
    }


def test_the_two_sides_of_a_ledger_are_not_offered_as_revenue():
    assert "--measure" not in refusal("libellé;débit;crédit / A;0;10 / B;4;0")
    assert total(read("compte;débit;crédit / 707;0;10 / 411;10;0 / 709;3;0")) == 7


def test_money_in_and_out_is_not_added_up():
    text = "date,amount" + " / 2025-01-15,100 / 2025-01-16,-30" * 3
    assert question(text) == {"--where amount>0": 300, "--measure amount": 210}


def test_an_amount_that_cannot_be_read_is_not_passed_over():
    assert "'1.2k'" in refusal("shop,CA HT,CA TTC / A,1.2k,1440")


def test_the_measure_flag():
    text = "shop,Online Sales,store sales / A,1,2"
    assert total(read(text, measure="online_sales")) == 1
    assert "no column 'web'" in refusal(text, measure="web")
    assert "no numbers" in refusal(text, measure="shop")


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("qty*unit price", 110),
        ("Qty * Unit_Price * (1 - re-mise (%) / 100)", 100),
        ("qty*unit price-re-mise (%)", 100),
        ('"qty" × "unit price"', 110),
    ],
)
def test_the_measure_may_be_a_formula(formula, expected):
    text = "qty,unit price,re-mise (%) / 2,50,10 / 1,10,"
    assert total(read(text, measure=formula)) == expected


def test_a_named_measure_is_taken_as_it_stands():
    sales = read(SUPERMARKET, measure="Total")
    assert (total(sales), sales.recipe.tax) == (84, "included")


def test_the_recipe_says_why_each_other_amount_was_set_aside():
    sales = read(
        "qty,price,gross,discount,net,vat,total / 2,50,100,10,90,18,108 / 3,5,15,0,15,3,18"
    )
    assert (total(sales), sales.recipe.tax) == (105, "excluded")
    assert "'gross' is 'net' before discounts" in sales.recipe.revenue.why
    assert "'total' is 'gross' with tax" in sales.recipe.revenue.why
    assert {"gross", "total"} <= set(sales.reading.unused)


def test_an_order_s_amount_is_shared_among_its_lines():
    sales = read(ORDERS)
    assert by(sales, "Item") == {"Mug": 47, "Lamp": 30}
    assert by(sales, "Country") == {"FR": 50, "SE": 27}


def test_lines_that_continue_an_order_share_its_status_and_total():
    sales = read(
        "Status,Order,Item,Qty,Price,Total / Quotation,S1,Mug,1,5,25 / ,,Lamp,1,20,"
        " / Confirmed,S2,Mug,2,5,30 / ,,Lamp,1,20,"
    )
    assert by(sales, "Item") == {"Mug": 10, "Lamp": 20}


def test_a_discount_repeated_on_each_line_is_taken_off_once():
    sales = read("order,item,qty,price,order discount amount / 1,A,1,5,3 / 1,B,2,10,3 / 2,A,1,5,0")
    assert total(sales) == 27


def test_a_footer_names_the_amount_or_is_reported():
    rows = "title,qty,share,owed,price / A,2,7,14,10 / B,1,3,3,5"
    assert total(read(f"{rows} / Total_Rows,2 / Total_Amount,17")) == 17
    assert "states 99" in notes(read(f"{rows} / Total_Amount,99"))


@pytest.mark.parametrize(
    ("text", "profit"),
    [
        ("sales,profit / 10,4", 4),
        ("qty,sales,unit cost / 2,10,3", 4),
        ("qty,sales,cost / 1,5,3 / 4,20,3", 10),
        ("qty,sales,cost / 1,5,3 / 4,20,12", 10),
        ("sales,margin / 1000,40 / 10,41 / 500,39", None),
    ],
)
def test_profit_comes_from_the_file_or_from_its_costs(text, profit):
    profits = read(text).columns.get("@profit")
    assert (profits and sum(profits)) == profit


def test_the_number_of_a_sale_is_not_its_amount():
    rows = "".join(f"{1000 + i},{7 * i}.5\n" for i in range(12))
    assert read("Sale,Amount\n" + rows).reading.measure == "Amount"


@pytest.mark.parametrize(
    "columns",
    [
        "Gesamtbetrag netto;Gesamtbetrag brutto;Offener Betrag / 100;119;0 / 200;238;238",
        "Subtotal;IVA;Retención;Total / 100;21;15;106 / 200;42;0;242",
        "Valor bruto;Desconto de MDR;Valor líquido / 100;-3;97 / 200;-6;194",
        "Preço do produto;Taxa;Faturamento líquido / 100;11;89 / 200;21;179",
        "Imp. Neto Gravado;IVA;Imp. Total / 100;21;121 / 200;42;242",
        "Invoice amount;Tax exclusive gross;Total tax amount / 118;100;18 / 236;200;36",
        "Item price;Taxes collected;Charged amount / 100;7;107 / 200;0;200",
    ],
)
def test_the_sale_is_before_tax_fees_and_what_is_withheld_or_still_owed(columns):
    assert total(read(columns)) == 300


@pytest.mark.parametrize("options", [{}, {"currency": "EUR"}])
def test_an_amount_without_a_currency_belongs_to_none_of_several(options):
    message = refusal("currency;amount / EUR;10 / USD;20 / ;40 / EUR;5", **options)
    assert "'currency' is empty on 1 of its sales rows" in message


def test_an_amount_without_a_currency_belongs_to_the_only_one():
    assert total(read("currency;amount / EUR;10 / ;40 / EUR;7")) == 57


def test_the_commonest_currency_is_offered_first():
    codes = ["AUD", "BRL", "CAD", "CHF", "DKK", "EUR", "GBP", "JPY", "USD", "USD"]
    answers = question("currency;amount / " + " / ".join(f"{code};10" for code in codes))
    assert next(iter(answers.items())) == ("--currency USD", 20)
