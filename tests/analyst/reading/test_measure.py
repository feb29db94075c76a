# ruff: noqa: E501  (one export a line)
import pytest

from tests.analyst.reading.helpers import by, notes, read, refusal, total

SHOPIFY = (
    "Name,Email,Financial Status,Paid at,Currency,Subtotal,Shipping,Taxes,Total,Discount Amount,"
    "Created at,Lineitem quantity,Lineitem name,Lineitem price,Billing Name,Billing Country"
    " / #1001,a@b.co,paid,2025-02-01 09:00:00 +0100,EUR,50,5,10,65,0,2025-01-31 10:00:00 +0100,"
    "2,Mug,10,Ann Lee,FR"
    " / #1001,a@b.co,,,,,,,,,2025-01-31 10:00:00 +0100,1,Lamp,30,,"
    " / #1002,c@d.co,refunded,,EUR,27,5,5.4,37.4,3,2025-02-03 10:00:00 +0100,3,Mug,10,Bo Ek,SE"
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
        (SHOPIFY, "Subtotal", 77),
        (SUPERMARKET, "Total", 84),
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
        ("point de vente,CA du mois / 12,120", "CA du mois", 120),
        ("Subtotal,Discount,Tax,Total / 100,10,18,108 / 50,,10,60", "Total", 168),
        ("Date,Qty,Rate,Taxable Value,CGST,Invoice Value / 2025-01-05,2,5,10,1,11", "Taxable Value", 10),
        ("date,region,4046,sales / 2025-01-05,West,7,10", "sales", 10),
        ("ventes,montant / 3,120.5", "montant", 120.5),
        ("Q1,Q2,amount / 4,5,120", "amount", 120),
        ("order id,item,amount / 1,A,5 / 1,A,5 / 2,B,6 / 2,B,6 / 3,C,7 / 3,C,7", "amount", 36),
        ("shop,Jan 2025,Feb 2025,Total 2025,Jan 2026,Total 2026 / A,1,2,3,4,4", "Jan 2025 … Jan 2026", 7),
        ("aantal,prijs,bedrag / 2,5,10 / 3,7,21", "bedrag", 31),
        ("shop,takeover / A,€5 / B,€7", "takeover", 12),
        ("date,model,price / 2025-01-05,Clio,9000", "price", 9000),
        ("item,qty,unit cost,unit price / A,3,1,0.335", "qty*unit price", 1.005),
        ("quantity,price,discount / 2,50,0.1 / 1,10,", "quantity*price*(1-discount)", 100),
        ("qté;prix HT;prix TTC;remise % / 2;50;60;10", "qté*prix HT*(1-remise %/100)", 90),
        ("qty,price,discount amount / 2,50,10", "qty*price-abs(discount amount)", 90),
        ("amazon-order-id,quantity,item-price,item-tax / 1-2,3,30,6", "item-price", 30),
        ("order id,product,qty,price,order total / 1,A,1,5,25 / 1,B,2,10,25 / 2,A,1,5,5", "qty*price", 30),
        ("order id,line total,order total / 1,5,25 / 1,20,25 / 2,5,5", "line total", 30),
        ("invoice no,product,amount / 1,A,5 / 1,B,5 / 2,A,7", "amount", 17),
    ],
)  # fmt: skip
def test_the_revenue_among_lookalikes(text, measure, expected):
    sales = read(text)
    assert (sales.reading.measure, total(sales)) == (measure, expected)
    assert total(read(text, measure=measure)) == expected


def test_a_price_that_grows_with_the_quantity_is_the_total_of_its_line():
    rows = [f"{quantity},{quantity * price}" for quantity in range(1, 6) for price in (7, 11)]
    assert total(read("quantity,price / " + " / ".join(rows))) == 15 * 18


@pytest.mark.parametrize(
    ("text", "candidates"),
    [
        ("shop,online sales,store sales / A,1,2", ["online sales", "store sales"]),
        ("shop,rating,visitors / A,4,200", ["rating", "visitors"]),
        ("shop,CA HT,CA TTC / A,1.2k,1440", ["1.2k"]),
        ("product,unit price,Jan,Feb,Total / A,5,1,2,3", ["Jan … Feb"]),
        ("order id,item,amount / 1,A,5 / 1,B,5 / 2,A,6 / 2,C,6 / 3,B,7 / 3,C,7", ["amount"]),
        ("shop,units sold / A,4", ["units sold"]),
        ("product,unit price,stock / A,4,9", ["unit price"]),
        ("compte;débit;crédit / 707;0;10", ["débit", "crédit"]),
        ("qty,price,discount / 2,50,10", ["qty*price*(1-discount/100)"]),
        ("order id,product,order total / 1,A,25 / 1,B,25", ["order total"]),
    ],
)
def test_no_clear_revenue_lists_the_candidates(text, candidates):
    message = refusal(text)
    assert "--measure" in message
    assert all(repr(name) in message for name in candidates)


def test_the_measure_flag():
    text = "shop,Online Sales,store sales / A,1,2"
    assert total(read(text, measure="online_sales")) == 1
    assert "no column 'web'" in refusal(text, measure="web")
    assert "no numbers" in refusal(text, measure="shop")


def test_each_choice_is_stated_with_its_amount():
    text = (
        "statut,qté,prix,montant HT,montant TTC / livrée,2,5,10,12 / annulée,1,5,5,6"
        " / livrée,-1,5,-5,-6 / livrée,2,5,11,13.2 / livrée,4,5,?,"
    )
    sales = read(text)
    assert (total(sales), sales.reading.quantity) == (21, "qté")
    for fact in (
        "“montant HT”: 21",
        "before tax",
        "“montant TTC” would give 25.20",
        "kept in: 1, for -5",
        "“statut”, kept in: 1, for 5",
        "differs from “qté × prix”: 1, by 1",
        "would add 20",
    ):
        assert fact in notes(sales)


def test_tax_found_by_arithmetic_is_noted():
    assert "includes tax" in notes(read(SUPERMARKET))


def test_an_order_s_amount_is_not_given_to_its_first_item():
    sales = read(SHOPIFY)
    assert "Lineitem name" not in [dimension.name for dimension in sales.dimensions]
    assert by(sales, "Billing Country") == {"FR": 50, "SE": 27, None: 0}
    assert by(read(SHOPIFY, measure="Lineitem quantity*Lineitem price"), "Lineitem name") == {
        "Mug": 50,
        "Lamp": 30,
    }


@pytest.mark.parametrize(
    ("text", "measure"),
    [
        ("Prestations HT,TVA,Total TTC / 100,20,120 / 50,10,60", "Prestations HT"),
        ("Transport HT,TVA,Total TTC / 7,20,120 / 9,10,60", "Total TTC"),
        ("Base HT,TTC / 100,120", "Base HT"),
        ("Amount,Discount,Amount Paid / 100,10,90 / 50,20,30", "Amount Paid"),
        ("Amount,Discount,Total,Amount Paid / 100,10,90,90 / 50,20,30,30 / 9,1,8,0", "Total"),
        ("Dine-in Sales,Delivery Sales,Total Sales / 100,10,110 / 50,20,70", "Total Sales"),
        ("date,Price (Rs.),Final_Price(Rs.) / 2025-01-15,100,90", "Final_Price(Rs.)"),
    ],
)
def test_the_amount_behind_a_misleading_name(text, measure):
    assert read(text).reading.measure == measure


def test_a_part_of_the_sales_is_not_taken_for_all_of_them():
    assert "'Promo Sales'" in refusal("shop,Regular Sales,Promo Sales / A,100,10")


def test_the_number_of_a_sale_is_not_its_amount():
    rows = "".join(f"{1000 + i},{7 * i}.5\n" for i in range(12))
    assert read("Sale,Amount\n" + rows).reading.measure == "Amount"
