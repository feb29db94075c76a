import pytest

from tests.analyst.reading.helpers import by, read


def dimension(header, *labels):
    rows = "\n".join(f"{label}\t{amount}" for amount, label in enumerate(labels * 2, 1))
    found = read(f"{header}\tamount\n{rows}").dimensions
    return found[0] if found else None


def test_labels_that_differ_by_case_or_spaces_are_one():
    text = "region;ca / Île de France;1 / ÎLE DE  FRANCE ;2 / Île de\u00a0France;4 / NA;8 / N/A;16"
    sales = read(text)
    assert by(sales, "region") == {"Île de France": 7, "NA": 8, None: 16}
    assert sales.dimensions[0].members == 2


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
        ("Year", ["2024", "2025"]),
        ("Delivery", ["yes", "no"]),
    ],
)
def test_harmless_labels(header, labels):
    assert dimension(header, *labels).personal is False


@pytest.mark.parametrize(
    ("header", "labels"),
    [
        ("Customer Name", ["Zed Okoro"]),
        ("CustomerID", ["13069.0"]),
        ("Nom du client", ["Okoro"]),
        ("Commercial", ["Okoro"]),
        ("Store manager", ["Okoro"]),
        ("Service provider name", ["Zed Okoro"]),
        ("Who", ["Zed", "Ottilie"]),
        ("Region", ["Marie Curie", "DUPONT Jean"]),
        ("Product", ["Mug", "Lamp", "Desk", "Chair", "gift for zed@example.org"]),
        ("Product", ["Mug", "Lamp", "Desk", "Chair", "call 06 12 34 56 78 first"]),
        ("Description", ["Left with the neighbour"]),
    ],
)
def test_labels_that_may_name_someone(header, labels):
    assert dimension(header, *labels).personal is True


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
def test_what_is_no_dimension(header, labels):
    assert dimension(header, *labels) is None


def test_the_most_telling_breakdown_comes_first():
    sales = read("client,mode,pays,region,ca / A,CB,FR,Nord,1 / B,Chèque,FR,Sud,2")
    assert [d.name for d in sales.dimensions] == ["region", "client", "mode", "pays"]


def test_notes_never_quote_a_label():
    sales = read("Okoro's report / client,ca / Zed Okoro,1 / Ann Lee,Okoro / Total Okoro,1 / Bo,3")
    assert "Okoro" not in str(sales.reading.notes)
