"""Each bundled recipe on an invented export in its system's shape, with the total worked out."""

import csv
import io
import random

import pytest

from agentlab.data.execution.expressions import parse_condition, parse_expression
from agentlab.data.execution.fitting import system_recipe
from agentlab.data.recipe import ROLES, read_recipe
from agentlab.registry import Registry
from tests.data.reading.helpers import by, left_out, months, read, total

# By recipe file: the revenue, the rows left out by reason, and the export.
EXPORTS = {
    "shopify-orders": (
        # 100 less a tenth refunded; 120 with 20 of tax inside; one refunded whole.
        190,
        {"cancelled": 2},
        """Name,Created at,Financial Status,Cancelled at,Currency,Subtotal,Shipping,Taxes,Total,\
Refunded Amount,Lineitem quantity,Lineitem name,Lineitem price
#1,2025-01-14 10:00:00 +0100,partially_refunded,,EUR,100.00,10.00,10.00,120.00,12.00,1,Lamp,25.00
#1,2025-01-14 10:00:00 +0100,,,,,,,,,3,Rug,25.00
#2,2025-01-15 10:00:00 +0100,paid,,EUR,120.00,6.00,21.00,126.00,0.00,1,Rug,120.00
#3,2025-01-16 10:00:00 +0100,refunded,,EUR,50.00,5.00,4.00,59.00,59.00,2,Lamp,25.00
#4,2025-01-17 10:00:00 +0100,paid,2025-01-18 10:00:00 +0100,EUR,50.00,0.00,0.00,50.00,0.00,1,Lamp,25
#4,2025-01-17 10:00:00 +0100,,,,,,,,,1,Rug,25.00""",
    ),
    "shopify-payments": (
        35,
        {"not_a_sale": 1},
        """Transaction Date,Type,Order,Payout Status,Amount,Fee,Net,Currency
2025-01-14 10:00:00 -0400,charge,#1,paid,45.00,1.50,43.50,USD
2025-01-15 10:00:00 -0400,refund,#1,paid,-10.00,0.00,-10.00,USD
2025-01-16 10:00:00 -0400,adjustment,,paid,-7.00,0.00,-7.00,USD""",
    ),
    "woocommerce-analytics": (
        70,
        {"failed": 1, "pending": 1},
        """Date,Order #,N. Revenue (formatted),Status,Customer,Items sold,Net Sales
2025-01-14 10:00:00,11,$50.00,completed,Ida,2,50
2025-01-15 10:00:00,12,$20.00,on-hold,Tom,1,20
2025-01-16 10:00:00,13,$30.00,failed,Tom,1,30
2025-01-17 10:00:00,14,$9.00,pending,Ida,1,9""",
    ),
    "woocommerce-orders": (
        125,
        {"cancelled": 1},
        """Order Number,Order Status,Order Date,Payment Method Title,Order Shipping Amount,\
Order Refund Amount,Order Total Amount,Order Total Tax Amount,Item Name,Quantity,Item Cost
11,Completed,2025-01-14 10:00,Card,5,0,125,20,Lamp,2,20
11,Completed,2025-01-14 10:00,Card,5,0,125,20,Rug,1,60
12,Processing,2025-01-15 10:00,Card,0,30,60,10,Rug,1,50
13,Cancelled,2025-01-16 10:00,Card,0,0,24,4,Lamp,1,20""",
    ),
    "prestashop-orders": (
        84.5,
        {"cancelled": 1, "failed": 1},
        """ID,Référence,Nouveau client,Livraison,Client,Total,Paiement,État,Date
1,XKBKNABJK,1,France,I. Roy,"60,50 €",Carte,Livré,2025-01-14 10:00:00
2,OHSATSERP,0,France,I. Roy,"24,00 €",Chèque,Paiement accepté,2025-01-15 10:00:00
3,UOYEVOLIA,1,Belgique,T. Lac,"15,00 €",Carte,Annulé,2025-01-16 10:00:00
4,FFATNOMMJ,1,France,M. Pin,"18,00 €",Carte,Erreur de paiement,2025-01-17 10:00:00""",
    ),
    "amazon-transactions": (
        65,
        {"payout": 1, "fee": 1},
        """date/time,settlement id,type,order id,description,quantity,product sales,\
shipping credits,promotional rebates,selling fees,total
"Jan 14, 2025 1:05:33 PM PST",7,Order,111-1,Lamp,2,50.00,0,-5.00,-7.00,38.00
"Jan 15, 2025 1:05:33 PM PST",7,Order,111-2,Rug,1,40.00,4.00,-4.00,-6.00,34.00
"Jan 16, 2025 1:05:33 PM PST",7,Refund,111-1,Lamp,1,-20.00,0,0,3.00,-17.00
"Jan 17, 2025 1:05:33 PM PST",7,Service Fee,,Subscription,,0,0,0,0,-39.99
"Jan 18, 2025 1:05:33 PM PST",7,Transfer,,To bank,,0,0,0,0,-15.01""",
    ),
    "amazon-orders": (
        145,
        {"cancelled": 1},
        """amazon-order-id,purchase-date,order-status,product-name,quantity,currency,item-price,\
item-tax,item-promotion-discount
402-1,2025-01-14T10:00:00+00:00,Shipped,Lamp,2,EUR,120.00,20.00,
402-2,2025-01-15T10:00:00+00:00,Pending,Rug,1,EUR,60.00,9.00,6.00
402-3,2025-01-16T10:00:00+00:00,Cancelled,Rug,0,EUR,60.00,,""",
    ),
    "ebay-transactions": (
        75,
        {"hold": 1, "payout": 1},
        """Transaction creation date,Type,Order number,Net amount,Item title,Quantity,\
Item subtotal,Gross transaction amount
"Jan 14, 2025",Order,A-1,80,Lamp,1,90,95
"Jan 15, 2025",Hold,A-1,-80,Lamp,1,90,-95
"Jan 16, 2025",Refund,A-1,-13,Lamp,--,--,-15
"Jan 17, 2025",Payout,--,-67,--,--,--,-67""",
    ),
    "ebay-orders": (
        95,
        {"total": 1},
        """Sales Record Number,Order Number,Item Number,Item Title,Quantity,Sold For,Sale Date
101,A-1,5550001,Lamp,2,$20.00,Jan-14-25
102,A-2,,,2,$55.00,Jan-15-25
102,A-2,5550001,Lamp,1,$20.00,Jan-15-25
102,A-2,5550002,Rug,1,$35.00,Jan-15-25""",
    ),
    "etsy-orders": (
        52,
        {},
        """Sale Date,Order ID,Number of Items,Currency,Order Value,Discount Amount,Order Total
01/14/25,901,1,USD,30,3,31
01/15/25,902,2,USD,25,0,29""",
    ),
    "etsy-order-items": (
        56,
        {},
        """Sale Date,Item Name,Quantity,Price,Discount Amount,Item Total,Listing ID,Order ID
01/14/25,Lamp,1,30,4,30,71,901
01/14/25,Rug,1,10,4,10,72,901
01/15/25,Rug,2,10,0,20,72,902""",
    ),
    "etsy-statement": (
        40,
        {"payout": 1, "fee": 2},
        """Date,Type,Title,Info,Currency,Amount,Fees & Taxes,Net
"January 14, 2025",Sale,Payment for Order #1,,USD,$54.00,--,$54.00
"January 14, 2025",Tax,Sales tax paid by buyer,Order #1,USD,--,-$4.00,-$4.00
"January 14, 2025",Tax,Tax: Transaction,Order #1,USD,--,-$0.20,-$0.20
"January 14, 2025",Fee,Processing fee,Order #1,USD,--,-$1.80,-$1.80
"January 15, 2025",Refund,Refund for Order #1,,USD,-$10.00,--,-$10.00
"January 16, 2025",Deposit,$38.00 sent to your bank account,,USD,--,--,--""",
    ),
    "stripe-payments": (
        # Half of 100 GBP is refunded, and the whole was 120 EUR.
        90,
        {"failed": 1},
        """id,Created date (UTC),Amount,Amount Refunded,Currency,Converted Amount,\
Converted Currency,Fee,Status
c1,2025-01-14 10:00:00,100.00,50.00,gbp,120.00,eur,3.00,Paid
c2,2025-01-15 10:00:00,30.00,0.00,eur,30.00,eur,1.00,Paid
c3,2025-01-16 10:00:00,30.00,0.00,eur,30.00,eur,0.00,Failed""",
    ),
    "stripe-invoices": (
        140,
        {"draft": 1, "cancelled": 1},
        """Date (UTC),Number,Customer,Currency,Amount Due,Subtotal,Tax,Total,Status
2025-01-14 10:00,A-1,cus_1,eur,108.00,100.00,18.00,108.00,paid
2025-01-15 10:00,A-2,cus_2,eur,50.00,50.00,0.00,50.00,open
2025-01-16 10:00,,cus_2,eur,30.00,30.00,0.00,30.00,draft
2025-01-17 10:00,A-3,cus_1,eur,20.00,20.00,0.00,20.00,void""",
    ),
    "stripe-balance": (
        80,
        {"payout": 1, "fee": 1},
        """balance_transaction_id,created_utc,available_on_utc,currency,gross,fee,net,\
reporting_category
t1,2025-01-14 10:00:00,2025-01-16 00:00:00,eur,100.00,3.00,97.00,charge
t2,2025-01-15 10:00:00,2025-01-15 00:00:00,eur,-20.00,0.00,-20.00,refund
t3,2025-01-16 10:00:00,2025-01-16 00:00:00,eur,-2.00,0.00,-2.00,fee
t4,2025-01-17 10:00:00,2025-01-17 00:00:00,eur,-75.00,0.00,-75.00,payout""",
    ),
    "paypal-activity": (
        80,
        {"not_a_sale": 3, "hold": 1, "transfer": 1, "purchase": 1},
        """Date,TimeZone,Name,Type,Status,Currency,Gross,Fee,Net,Transaction ID,Balance Impact
01/14/2025,PST,Ida,Invoice Sent,Paid,USD,100.00,0.00,100.00,T1,Memo
01/14/2025,PST,Ida,Website Payment,Completed,USD,100.00,-3.00,97.00,T2,Credit
01/15/2025,PST,Ida,Payment Refund,Completed,USD,-20.00,0.00,-20.00,T3,Debit
01/16/2025,PST,Aunt,Mobile Payment,Completed,USD,50.00,0.00,50.00,T4,Credit
01/17/2025,PST,Shop,Express Checkout Payment,Completed,USD,-30.00,0.00,-30.00,T5,Debit
01/18/2025,PST,Shop,Payment Refund,Completed,USD,30.00,0.00,30.00,T6,Credit
01/19/2025,PST,,Reversal of General Account Hold,Completed,USD,9.00,0.00,9.00,T7,Credit
01/20/2025,PST,,General Withdrawal,Completed,USD,-60.00,0.00,-60.00,T8,Debit""",
    ),
    "square-transactions": (
        31,
        {},
        """Date,Time,Gross Sales,Discounts,Net Sales,Tax,Tip,Partial Refunds,Total Collected,\
Transaction ID
2025-01-14,10:00:00,$40.00,-$4.00,$36.00,$3.00,$5.00,$0.00,$44.00,T1
2025-01-15,10:00:00,$0.00,$0.00,$0.00,$0.00,$0.00,-$5.00,-$5.00,T2""",
    ),
    "square-items": (
        13,
        {},
        """Date,Category,Item,Qty,Price Point Name,Gross Sales,Discounts,Net Sales,Tax,\
Transaction ID
2025-01-14,Tea,Sencha,4,Regular,$20.00,-$2.00,$18.00,$1.00,T1
2025-01-15,Tea,Sencha,-1,Regular,-$5.00,$0.00,-$5.00,-$0.25,T2""",
    ),
    "odoo-invoices": (
        900,
        {"draft": 1, "cancelled": 1},
        """Numéro,Nom d'affichage du partenaire de la facture,Date de facturation,Statut,\
Montant HT Signé,Total signé
FAC/1,Orme,2025-01-14,Comptabilisé,1000,1200
RFAC/1,Orme,2025-01-20,Comptabilisé,-100,-120
/,Saule,2025-01-21,Brouillon,500,600
FAC/2,Saule,2025-01-22,Annulé,300,360""",
    ),
    "odoo-orders": (
        500,
        {"quote": 2},
        """Order Reference,Creation Date,Customer,Salesperson,Total,Status
S1,2025-01-14 10:00:00,Orme,Ida,500,Sales Order
S2,2025-01-15 10:00:00,Saule,Ida,200,Quotation Sent
S3,2025-01-16 10:00:00,Saule,Tom,90,Quotation""",
    ),
    "quickbooks-sales": (
        96,
        {"quote": 1},
        """Date,Transaction Type,Num,Customer,Product/Service,Qty,Sales Price,Amount,Balance
01/14/2025,Invoice,11,Orme,Lamp,10,12.00,120.00,120.00
01/15/2025,Credit Memo,12,Orme,Lamp,-2,12.00,-24.00,96.00
01/16/2025,Estimate,13,Saule,Lamp,5,12.00,60.00,156.00""",
    ),
    "xero-invoices": (
        350,
        {"draft": 1, "cancelled": 1},
        """ContactName,InvoiceNumber,InvoiceDate,Total,TaxTotal,InvoiceAmountDue,Description,\
Quantity,LineAmount,Currency,Type,Status
Orme,INV-1,14/01/2025,360,60,0,Lamp,1,100,GBP,Sales invoice,Paid
Orme,INV-1,14/01/2025,360,60,0,Rug,1,200,GBP,Sales invoice,Paid
Saule,INV-2,15/01/2025,120,20,120,Lamp,1,120,GBP,Sales invoice,Awaiting Payment
Orme,CN-1,16/01/2025,-60,-10,0,Lamp,1,-50,GBP,Sales credit note,Paid
Saule,INV-3,17/01/2025,12,2,12,Rug,1,10,GBP,Sales invoice,Draft
Saule,INV-4,18/01/2025,24,4,0,Rug,1,20,GBP,Sales invoice,Voided""",
    ),
    "zoho-invoices": (
        270,
        {"cancelled": 1},
        """Invoice Date,Invoice ID,Invoice Number,Invoice Status,Customer Name,SubTotal,Total,\
Entity Discount Amount,Item Name,Quantity,Item Total
2025-01-14,71,INV-1,Overdue,Orme,300,324,30,Lamp,1,100
2025-01-14,71,INV-1,Overdue,Orme,300,324,30,Rug,1,200
2025-01-15,72,INV-2,Void,Saule,50,60,0,Rug,1,50""",
    ),
    "hubspot-deals": (
        500,
        {"lost": 1, "open": 1},
        """Record ID,Deal Name,Deal Stage,Amount,Close Date,Is Closed Won,Is Deal Closed?
1,Orme,Signed,500,2025-01-14 10:00,true,true
2,Saule,Dropped,300,2025-01-15 10:00,false,true
3,Pin,Demo,200,2025-01-16 10:00,false,false""",
    ),
    "salesforce-opportunities": (
        500,
        {"lost": 1, "open": 1},
        """Opportunity Name,Account Name,Stage,Amount,Expected Revenue,Close Date
Lamps,Orme,Closed Won,500,500,1/14/2025
Rugs,Saule,Closed Lost,300,0,1/15/2025
Stools,Pin,Prospecting,200,20,1/16/2025""",
    ),
    "salesforce-objects": (
        500,
        {"open": 1},
        """Id,StageName,Amount,CloseDate
006aB,Closed Won,500,2025-01-14
006Ab,Qualification,300,2025-01-15""",
    ),
    "zoho-deals": (
        500,
        {"lost": 1},
        """Deal Name,Account Name,Stage,Closing Date,Amount
Lamps,Orme,Closed Won,2025-01-14,500
Rugs,Saule,Closed Lost to Competition,2025-01-15,300""",
    ),
    "app-store-financial": (
        56,
        {},
        """Start Date,End Date,Title,Quantity,Partner Share,Extended Partner Share,\
Partner Share Currency,Customer Price
12/29/2024,02/01/2025,Moth Notes,10,7.00,70.00,EUR,11.99
12/29/2024,02/01/2025,Moth Notes,-2,7.00,-14.00,EUR,-11.99""",
    ),
    "app-store-sales": (
        14,
        {"not_a_sale": 1},
        """Title,Units,Developer Proceeds,Begin Date,End Date,Currency of Proceeds,Customer Price
Moth Notes,3,7.00,01/02/2025,01/02/2025,EUR,11.99
Moth Notes,-1,7.00,01/02/2025,01/02/2025,EUR,-11.99
Kite Timer,40,0.00,01/02/2025,01/02/2025,USD,0.00""",
    ),
    "amazon-settlement": (
        # 60 less a promotion of 5, and 20 refunded.
        35,
        {"fee": 1, "not_a_sale": 2},
        """settlement-id,settlement-start-date,currency,transaction-type,order-id,amount-type,\
amount-description,amount,posted-date,sku
7,2025-01-13 08:00:00 UTC,USD,,,,,,,
7,,,Order,111-1,ItemPrice,Principal,60.00,2025-01-14,LAMP
7,,,Order,111-1,ItemPrice,Tax,4.00,2025-01-14,LAMP
7,,,Order,111-1,ItemFees,Commission,-9.00,2025-01-14,LAMP
7,,,Order,111-1,Promotion,Principal,-5.00,2025-01-14,LAMP
7,,,Refund,111-0,ItemPrice,Principal,-20.00,2025-01-15,RUG
7,,,other-transaction,,other-transaction,Current Reserve Amount,-3.00,2025-01-16,""",
    ),
    "amazon-settlement-v1": (
        35,
        {"not_a_sale": 3},
        """settlement-id,settlement-start-date,currency,transaction-type,order-id,posted-date,sku,\
price-type,price-amount,item-related-fee-amount,promotion-type,promotion-amount
7,2025-01-13 08:00:00 UTC,CAD,,,,,,,,,
7,,,Order,701-1,2025-01-14,LAMP,Principal,60.00,,,
7,,,Order,701-1,2025-01-14,LAMP,Shipping,4.00,,,
7,,,Order,701-1,2025-01-14,LAMP,,,-9.00,,
7,,,Order,701-1,2025-01-14,LAMP,,,,Shipping,-4.00
7,,,Order,701-1,2025-01-14,LAMP,,,,Principal,-5.00
7,,,Refund,701-0,2025-01-15,RUG,Principal,-20.00,,,""",
    ),
    "google-play-sales": (
        10,
        {},
        """Order Number,Order Charged Date,Financial Status,Product Title,Currency of Sale,\
Item Price,Taxes Collected,Charged Amount
GPA.1,2025-01-14,Charged,Moth Notes,EUR,10.00,2.10,12.10
GPA.2,2025-01-15,Charged,Moth Notes,EUR,4.00,0.80,4.80
GPA.2,2025-01-16,Refund,Moth Notes,EUR,4.00,-0.80,-4.80""",
    ),
    "google-play-earnings": (
        10,
        {"fee": 2},
        """Description,Transaction Date,Transaction Type,Product Title,Merchant Currency,\
Amount (Merchant Currency)
GPA.1,"Jan 14, 2025",Charge,Moth Notes,EUR,14.00
GPA.1,"Jan 14, 2025",Google fee,Moth Notes,EUR,-2.10
GPA.1,"Jan 15, 2025",Charge refund,Moth Notes,EUR,-4.00
GPA.1,"Jan 15, 2025",Google fee refund,Moth Notes,EUR,0.60""",
    ),
    "fec": (
        900,
        {"other_account": 2},
        """JournalCode,EcritureDate,CompteNum,CompteLib,PieceRef,Debit,Credit
VE,20250114,411000,Clients,F1,1200,0
VE,20250114,706000,Prestations,F1,0,1000
VE,20250114,445710,TVA,F1,0,200
VE,20250120,709000,Rabais,A1,100,""",
    ),
    "fec-signed": (
        900,
        {"other_account": 1},
        """JournalCode,EcritureDate,CompteNum,PieceRef,Montant,Sens
VE,20250114,411000,F1,1000,D
VE,20250114,706000,F1,1000,C
VE,20250120,706000,A1,100,D""",
    ),
}
RECIPES = {path.stem: path for path in Registry().recipes}


def rearranged(export):
    """In another order and letter case, with one more column."""
    header, *rows = csv.reader(io.StringIO(export))
    table = [[*map(str.upper, header), "Remark"], *([*row, "seen"] for row in rows)]
    order = random.Random(0).sample(range(len(header) + 1), len(header) + 1)
    text = io.StringIO()
    csv.writer(text).writerows([row[index] for index in order] for row in table)
    return text.getvalue()


@pytest.mark.parametrize("file", RECIPES)
def test_a_system_gives_its_revenue_whatever_the_order_of_its_columns(file):
    revenue, excluded, export = EXPORTS[file]
    sales = read(rearranged(export))
    assert sales.reading.recipe == read_recipe(RECIPES[file]).name
    assert (total(sales), left_out(sales)) == (revenue, excluded)
    assert months(sales) == {"2025-01": revenue}
    assert sum(step.amount for step in sales.reading.bridge[:-1]) == revenue
    assert not sales.reading.warnings


@pytest.mark.parametrize("file", RECIPES)
def test_every_expression_is_valid_and_no_label_is_shared(file):
    recipe = read_recipe(RECIPES[file])
    for choice in filter(None, [*(getattr(recipe, role) for role in ROLES), *recipe.deduct]):
        for text in (choice.value, *choice.otherwise):
            parse_expression(text)
    for rule in recipe.leave_out:
        for text in (rule.when, *rule.otherwise):
            parse_condition(text)
    assert not recipe.share


def test_an_orders_amount_goes_to_its_items_by_their_value():
    sales = read(EXPORTS["shopify-orders"][2])
    assert by(sales, "Lineitem name") == {"Lamp": 22.5, "Rug": 167.5}
    assert [(step.label.en, step.amount) for step in sales.reading.bridge] == [
        ("Sum of “Subtotal”", 320),
        ("Cancelled rows", -50),
        ("Tax", -20),
        ("Refunds", -60),
        ("Revenue", 190),
    ]


@pytest.mark.parametrize(
    ("file", "code"), [("amazon-settlement", "USD"), ("amazon-settlement-v1", "CAD")]
)
def test_a_settlement_takes_its_currency_from_the_summary_row(file, code):
    assert read(EXPORTS[file][2]).reading.currency == code


def test_an_ordinary_table_is_taken_for_no_system(system_recipes):
    headers = "Date,Order ID,Customer,Product,Quantity,Price,Amount,Total,Type,Status,Currency"
    assert system_recipe(system_recipes, headers.split(",")) is None
