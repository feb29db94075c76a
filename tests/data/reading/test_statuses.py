"""Revenue is the sales that happened."""

import pytest

from tests.data.reading.helpers import left_out, question, read, total


def table(header, *labels):
    """Amounts are 1, 2, 4, 8 and so on, so that a total tells which rows count."""
    rows = (f"{label};{2**position}" for position, label in enumerate(labels))
    return "\n".join([f"{header};amount", *rows])


@pytest.mark.parametrize(
    ("header", "labels", "expected", "reasons"),
    [
        ("Status", ["Paid", "Unpaid", "Cancelled", "Draft"], 3, ["cancelled", "draft"]),
        ("Statut", ["Livrée", "En attente", "ANNULÉE", "Devis"], 3, ["cancelled", "quote"]),
        ("Estado", ["Pagado", "Anulada", "Rechazado"], 1, ["cancelled", "failed"]),
        ("Situação", ["Pago", "Cancelado", "Estornado"], 1, ["cancelled", "refunded"]),
        ("Bestellstatus", ["Bezahlt", "Storniert", "Entwurf"], 1, ["cancelled", "draft"]),
        ("Stato", ["Pagato", "Annullato", "Bozza"], 1, ["cancelled", "draft"]),
        ("Status", ["Partially refunded", "Not cancelled", "Refunded"], 3, ["refunded"]),
        ("Flow", ["shipped", "delivered", "cancelled"], 3, ["cancelled"]),
        ("Stage", ["Closed Won", "Closed Lost", "Negotiation", ""], 1, ["lost", "open"]),
        ("Type", ["Sale", "Payout", "Transfer", "Fee"], 1, ["payout", "transfer", "fee"]),
        ("Type", ["Invoice", "Sales Receipt", "Payment"], 3, ["not_a_sale"]),
        ("Type", ["Stay", "Payout"], 1, ["payout"]),
        ("Type", ["Sale", "Sales tax", "Tip"], 1, ["not_a_sale"]),
        ("Line type", ["Product", "Tax"], 1, ["not_a_sale"]),
        ("Type", ["Audit", "Tax"], 3, []),
        ("Tax type", ["Sale", "VAT"], 3, []),
        ("Status", ["Aprovada", "Negada"], 1, ["failed"]),
        ("Fully refunded?", ["0", "1"], 1, ["refunded"]),
        ("type", ["Vente", "Achat"], 1, ["not_a_sale"]),
        ("scenario", ["Réel", "Budget"], 1, ["not_a_sale"]),
        ("Voided", ["false", "true"], 1, ["cancelled"]),
        ("Cancelled at", ["", "2025-01-15"], 1, ["cancelled"]),
    ],
)
def test_rows_that_are_no_sales_are_left_out(header, labels, expected, reasons):
    text = table(header, *labels)
    sales = read(text)
    assert (total(sales), set(left_out(sales))) == (expected, set(reasons))
    assert total(read(text, all_rows=True)) == 2 ** len(labels) - 1


@pytest.mark.parametrize(
    ("header", "labels"),
    [
        ("Payment type", ["Cash", "Payment", "Transfer"]),
        ("Transaction type", ["Purchase", "Subscription", "Transfer"]),
        ("Product", ["Lager", "Draft", "Stout"]),
        ("Refund status", ["None", "Rejected", "Failed"]),
        ("Payout status", ["Paid", "Pending", "Failed"]),
        ("Customer status", ["Active", "Lost", "Cancelled"]),
        ("Status", ["Shipped", "Pending", "Lost in transit"]),
    ],
)
def test_the_same_words_elsewhere_leave_the_sale_standing(header, labels):
    assert total(read(table(header, *labels))) == 7


@pytest.mark.parametrize("amount", ["3", "-3"])
@pytest.mark.parametrize("kind", ["Refund", "Credit note", "Avoir", "Gutschrift"])
def test_a_return_is_negative_however_it_is_written(kind, amount):
    assert total(read(f"type;amount / Invoice;10 / {kind};{amount}")) == 7


def test_a_refund_is_taken_off_once():
    assert total(read("status;amount;refunded amount / Paid;10;0 / Refunded;5;4")) == 11
    assert total(read("status;amount / Paid;10 / Paid;5 / Refunded;-5")) == 10


def test_an_unknown_kind_in_a_ledger_is_a_question():
    assert question(table("Type", "Sale", "Payout", "Bonus")) == {
        "--where Type!=Bonus": 1,
        "--where Type!=Payout": 5,
    }


def test_a_file_with_no_sale_at_all_is_a_question():
    assert question(table("Status", "Draft", "Draft")) == {"--all-rows": 3}


def test_a_flag_may_make_the_row_a_return_or_say_that_the_sale_came_back():
    assert total(read("is_return;amount / N;10 / Y;3")) == 7
    assert total(read("Returned;amount / No;10 / Yes;3")) == 10


def test_a_kind_of_row_that_is_always_negative_is_a_question():
    text = "type;amount / Dues;10 / Dues;20 / Sent to the bank;-25"
    assert question(text) == {"--where type!=Sent to the bank": 30, "--measure amount": 5}


@pytest.mark.parametrize(
    ("header", "labels"),
    [
        ("Tipo", ["1 - Factura B", "8 - Nota de Crédito B"]),
        ("Belegart", ["Rechnung", "Stornorechnung"]),
    ],
)
def test_a_credit_note_under_a_longer_name_is_negative(header, labels):
    assert total(read(table(header, *labels))) == -1


@pytest.mark.parametrize("earlier", ["Commande", "Lieferschein"])
def test_orders_and_delivery_notes_beside_invoices_are_a_question(earlier):
    assert question(table("Type", "Facture", earlier)) == {
        f"--where Type!={earlier}": 1,
        f"--where Type=Facture,{earlier}": 3,
    }


def test_a_refund_whose_price_stays_positive_is_taken_off():
    sales = read(
        "Date,Status,Item price,Tax,Amount charged / 2025-01-14,Charged,10.00,2.00,12.00"
        " / 2025-01-15,Charged,4.00,0.80,4.80 / 2025-01-16,Refund,4.00,-0.80,-4.80"
        " / 2025-01-17,Charged,15.00,3.00,18.00"
    )
    assert total(sales) == 25


def test_a_flag_is_not_the_amount_of_a_refund():
    assert total(read("Refunded;Fully refunded;amount / 0;0;10 / 1;1;30")) == 10
