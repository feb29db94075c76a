import os
import sqlite3
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import psycopg
import pytest

from agentlab.analyst.reading import ReadOptions, read_sales, without_password
from agentlab.analyst.reading.script import recompute_script
from agentlab.analyst.reading.sources.database import DatabaseTable
from agentlab.errors import UserError
from tests.analyst.reading.helpers import by, months, notes, read, total

TABLES = """
CREATE TABLE ventes AS SELECT i AS id, TIMESTAMP '2025-01-01 10:00' + i % 59 * INTERVAL '1 day' AS
  "Date de vente", (ARRAY['Nord', 'NORD ', 'Sud', NULL])[1 + i % 4] AS "Région",
  'u' || i || '@example.org' AS email, 1 + i % 3 AS qte, 0.1::float8 AS prix,
  (1 + i % 3) * 0.1 AS montant FROM generate_series(1, 30000) i;
CREATE SCHEMA "Other";
CREATE TABLE "Other"."a""; b" ("Mois" text, "agence 100% :x" text, "CA" text);
INSERT INTO "Other"."a""; b" VALUES ('janv. 2025', 'Lyon', '1 204,50 €'),
  ('Total', NULL, '1 124,50 €'),
  ('févr. 2025', 'Nice', '(80,00)'), ('févr. 2025', 'Nice', 'n/a');
"""


@pytest.fixture(scope="module")
def url(postgres):
    with psycopg.connect(postgres) as connection:
        connection.execute(TABLES)
    return postgres


def test_a_table_gives_what_its_export_gives(url):
    with psycopg.connect(url) as connection:
        query = "COPY ventes TO STDOUT (FORMAT csv, HEADER)"
        with connection.cursor().copy(query) as blocks:
            exported = read(b"".join(blocks))
    sales = read_sales(url, ReadOptions(table="ventes"))
    assert by(sales, "Région") == {"Nord": 3000, "Sud": 1500, None: 1500}
    assert (sales.cuboids, sales.dimensions) == (exported.cuboids, exported.dimensions)
    assert sales.reading.notes == exported.reading.notes


def test_only_aggregates_come_back(url, monkeypatch):
    received, run = [], DatabaseTable._run

    def recording(table, query):
        rows = list(run(table, query))
        received.extend(rows)
        return rows

    monkeypatch.setattr(DatabaseTable, "_run", recording)
    assert read_sales(url, ReadOptions(table="ventes")).reading.rows == 30_000
    assert len(received) < 1_000
    assert "@" not in str(received)


def test_text_amounts_a_total_row_and_awkward_names(url):
    sales = read_sales(url, ReadOptions(table='Other.a"; b'))
    assert months(sales) == {"2025-01": 1204.5, "2025-02": -80}
    assert "They agree" in notes(sales)


def test_the_password_is_never_kept(url):
    password, options = urlsplit(url).password, ReadOptions(table="ventes")
    sales = read_sales(url, options)
    script = recompute_script(url, options, sales)
    assert password not in f"{sales!r}{script}"
    Path("analyse.py").write_text(script)
    environment = os.environ | {"PGPASSWORD": password}
    assert (
        "6000.00"
        in subprocess.check_output([sys.executable, "analyse.py"], env=environment).decode()
    )


@pytest.mark.parametrize(
    ("password", "table", "cause"),
    [
        (None, None, "It has: 'ventes'"),
        (None, "ventes; DROP TABLE ventes", "has no table"),
        ("wr0ng", "ventes", "authentication failed"),
    ],
)
def test_refusals(url, password, table, cause):
    right = urlsplit(url).password
    with pytest.raises(UserError) as caught:
        read_sales(url.replace(right, password or right), ReadOptions(table=table))
    message = f"{caught.value} {caught.value.hint}"
    assert cause in message
    assert (password or right) not in message


@pytest.mark.parametrize(
    "given",
    [
        "postgresql://u:s3cret@db/shop?sslmode=require",
        "postgresql://u:s3@c/r:et@db/shop?sslmode=require",
        "postgresql://u@db/shop?password=s3cret&sslmode=require",
    ],
)
def test_a_url_as_it_is_shown(given):
    assert without_password(given) == "postgresql://u@db/shop?sslmode=require"


def test_another_dialect():
    with sqlite3.connect("shop.db") as connection:
        connection.execute("CREATE TABLE t (day TEXT, shop TEXT, amount REAL)")
        connection.execute("INSERT INTO t VALUES ('2025-01-05 10:00', 'A', 0.1), (NULL, 'B', 0.2)")
    assert total(read_sales("sqlite:///shop.db", ReadOptions(table="t"))) == 0.3


def test_an_unknown_scheme():
    with pytest.raises(UserError, match="No database driver"):
        read_sales("nosuchdb://u:s3cret@localhost/x", ReadOptions(table="t"))
