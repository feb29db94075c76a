import pytest

from tests.data.reading.helpers import by, read


def is_breakdown(header, *labels):
    rows = "\n".join(f"{label}\t{amount}" for amount, label in enumerate(labels * 2, 1))
    recipe = read(f"{header}\tamount\n{rows}").recipe
    assert not recipe.share
    return header in recipe.breakdowns


def test_labels_that_differ_by_case_or_spaces_are_one():
    text = "region;ca / Île de France;1 / ÎLE DE  FRANCE ;2 / Île de\u00a0France;4 / NA;8 / N/A;16"
    sales = read(text)
    assert by(sales, "region") == {"Île de France": 7, "NA": 8, None: 16}


@pytest.mark.parametrize(
    ("header", "labels"),
    [
        ("Region", ["North", "Saint Martin"]),
        ("Product Name", ["Desk lamp", "Mug"]),
        ("Customer Segment", ["Consumer", "Corporate"]),
        ("Size", ["S", "M"]),
        ("point_de_vente_id", ["PDV_1", "PDV_2"]),
        ("Store", ["1", "2"]),
        ("Département", ["01", "38"]),
        ("Order Status", ["paid", "void"]),
        ("CustomerID", ["13069.0"]),
        ("Kundenname", ["Okoro"]),
        ("Delivery", ["yes", "no"]),
    ],
)
def test_what_is_a_breakdown(header, labels):
    assert is_breakdown(header, *labels)


@pytest.mark.parametrize(
    ("header", "labels"),
    [
        ("E-mail", ["zed@example.org"]),
        ("Customer", ["zed@example.org"]),
        ("Téléphone", ["0612345678"]),
        ("Info", ["+33 6 12 34 56 78"]),
        ("Location", ["12 rue des Lilas", "221 Baker Street"]),
        ("Commentaire", ["Très content"]),
        ("Order ID", ["CA-2016-152156"]),
        ("N° facture", ["1001"]),
        ("Time", ["13:08"]),
        ("Rating", ["4"]),
    ],
)
def test_what_is_no_breakdown(header, labels):
    assert not is_breakdown(header, *labels)


def test_the_most_telling_breakdown_comes_first():
    sales = read("client,mode,pays,region,ca / A,CB,FR,Nord,1 / B,Chèque,FR,Sud,2")
    assert sales.recipe.breakdowns == ("region", "client", "mode", "pays")


def test_notes_never_quote_a_label():
    sales = read("Okoro's report / client,ca / Zed Okoro,1 / Ann Lee,Okoro / Total Okoro,1 / Bo,3")
    assert "Okoro" not in str(sales.reading.notes)


def test_orders_customers_and_products_are_named_by_their_most_readable_column():
    recipe = read(
        "Row ID,Order ID,Customer ID,Customer Name,Customer Type,Product ID,Product Name,Sales"
        " / 1,A-1,C1,Ann,Shop,P1,Mug,5 / 2,A-1,C1,Ann,Shop,P2,Lamp,7 / 3,A-2,C2,Bo,Web,P1,Mug,9"
    ).recipe
    roles = [choice.value for choice in (recipe.order, recipe.customer, recipe.product)]
    assert roles == ['"Order ID"', '"Customer Name"', '"Product Name"']
