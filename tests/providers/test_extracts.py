"""With no key, the table gives each criterion its own figure, however the documents hold it."""

from pathlib import Path

import pytest

BIKES = {
    "arvel.md": "# Arvel City\n\nThe Arvel City has a range of 80 km and a weight of 21 kg.",
    "brume.html": "<h1>Brume R2</h1><table><tr><td>Range<td>95 km<tr><td>Weight<td>24 kg</table>",
    "list.csv": 'Model,Delivery,List price\nArvel City,3 days,"$1,900"\nBrume R2,9 days,$2400\n',
}


@pytest.mark.parametrize(
    "request_",
    [
        "Arvel City or Brume R2?\n\n- Bikes: range, weight and list price",
        "Compare\xa0Arvel\xa0City\xa0and\xa0Brume\xa0R2 on range, weight and list price.",
        "Our couriers need new bikes, and we like the Arvel City and the Brume R2. We must know "
        "the range, the weight and the list price of each. Which one should we buy?",
    ],
)
def test_each_cell_holds_its_own_figure(cli, request_):
    Path("docs").mkdir()
    for name, content in BIKES.items():
        Path("docs", name).write_text(content)
    assert cli("dossier", request_, "--corpus", "docs", "--out", "run").code == 0
    dossier = Path("run/dossier.md").read_text().replace("\\", "")
    rows = [line.strip("| ").split(" | ") for line in dossier.splitlines() if line[:1] == "|"]
    assert [[cell.split(" [")[0] for cell in row] for row in rows if "---" not in row] == [
        ["Criterion", "Arvel City", "Brume R2"],
        ["Range", "80 km", "95 km"],
        ["Weight", "21 kg", "24 kg"],
        ["List price", "$1,900", "$2,400"],
    ]
    assert "Weight: lowest 21 kg for Arvel City, highest 24 kg" in dossier
