"""What is particular to PostgreSQL, and the handling of URLs."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from agentlab.data.folder import without_password
from tests.data.databases.servers import PASSWORD
from tests.data.databases.test_engines import revenue_by


def test_instants_fall_in_the_recipes_zone_and_never_the_sessions(
    cli, postgres, either_way, monkeypatch
):
    moments = ["2025-01-31 23:30Z", "2025-01-15 12:00Z", "2025-02-15 12:00Z", "2025-02-16 12:00Z"]
    rows = list(zip(moments, [1, 10, 100, 1000], strict=True))
    postgres.create("instants", {"date": "TIMESTAMPTZ", "amount": "INT"}, rows)
    monkeypatch.setenv("PGTZ", "Europe/Paris")
    flags = ["--table", "instants", "--lang", "en", "--out", "report", "--json"]
    report = cli("analyse", postgres.url, *flags).json
    assert report["by_month"] == {"2025-01": 11, "2025-02": 1100}
    assert "time zone UTC" in Path("report/rapport.md").read_text(encoding="utf-8")

    recipe = Path("report/recipe.toml").read_text(encoding="utf-8")
    Path("paris.toml").write_text(recipe.replace('"UTC"', '"Europe/Paris"'), encoding="utf-8")
    totals, _ = revenue_by(cli, postgres, "instants", "month", "--recipe", "paris.toml")
    assert totals == {"2025-01": 10, "2025-02": 1101}


@pytest.mark.parametrize("kind", ["DOUBLE", "DECIMAL"])
def test_infinity_and_nan_are_unreadable_amounts(cli, postgres, either_way, kind):
    rows = [("A", 1.5), ("A", 2), ("B", 4), ("B", 8), ("A", "NaN")]
    if kind == "DOUBLE":
        rows.append(("B", "Infinity"))
    postgres.create("endless", {"shop": "TEXT", "amount": kind}, rows)
    totals, warnings = revenue_by(cli, postgres, "endless", "shop")
    assert totals == {"A": 3.5, "B": 12}
    assert warnings == ["Unreadable amounts are missing from the total."]


@pytest.mark.parametrize(
    ("created", "asked"), [('"sales.2025"', "sales.2025"), ('"Other"."a""; b"', 'Other.a"; b')]
)
def test_awkward_names_of_tables(cli, postgres, created, asked):
    postgres.run('CREATE SCHEMA IF NOT EXISTS "Other"')
    postgres.run(f"CREATE TABLE {created} AS SELECT 'A' AS shop, 12.5::money AS amount")
    assert revenue_by(cli, postgres, asked, "shop")[0] == {"A": 12.5}


def test_a_view_cannot_write(cli, postgres):
    postgres.run("CREATE SEQUENCE tickets")
    postgres.run("CREATE VIEW writing AS SELECT nextval('tickets') AS amount")
    refusal = cli("analyse", postgres.url, "--table", "writing").refusal()
    assert "read-only" in refusal
    assert "PGPASSWORD" not in refusal


@pytest.mark.parametrize("password", ["a", "s3@c/r:et"])
def test_a_wrong_password_neither_shows_nor_garbles_the_message(cli, postgres, password):
    refusal = cli("analyse", postgres.url.replace(PASSWORD, password), "--table", "x").refusal()
    assert 'password authentication failed for user "sales"' in refusal
    assert "*" not in refusal
    assert "s3" not in refusal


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


def test_an_unknown_kind_of_database(cli):
    refusal = cli("analyse", "nosuchdb://u:s3cret@localhost/x", "--table", "t").refusal()
    assert "postgresql" in refusal
    assert "s3cret" not in refusal


def test_a_sqlite_file(cli):
    with closing(sqlite3.connect("shop.db")) as connection, connection:
        connection.execute("CREATE TABLE t (day TEXT, shop TEXT, amount REAL)")
        connection.execute(
            "INSERT INTO t VALUES ('2025-01-05 10:00', 'A', 0.1), (NULL, 'B', 1.234)"
        )
    asked = ["--get", "revenue", "--json"]
    assert (
        cli("query", "sqlite:///shop.db", "--table", "t", *asked).json["rows"][0]["value"] == 1.334
    )
    assert "'t'" in cli("query", "sqlite:///shop.db", *asked).refusal()
