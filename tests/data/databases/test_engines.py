"""The same tests on each real server."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from agentlab.data.databases.server import Server
from tests.data.databases.shop import write_export

QUERIES = [
    "--get revenue --get units --get orders --get customers --get margin --by month",
    "--get revenue --by région --by product",
    "--get average_order --by quarter --against year_before",
    "--get revenue --by week --from 2025-01 --to 2025-02",
    "--get orders --by weekday",
    "--get rows --by hour --where quantity>=3",
    "--get mean(cost) --get max(amount) --get distinct(product) --by year",
    "--get median(amount) --by product",
    "--get revenue --by customer --top 3 --where région!=nord",
    "--get revenue --by status --all-rows",
]


def rounded(document):
    if isinstance(document, dict):
        return {key: rounded(value) for key, value in document.items()}
    if isinstance(document, list):
        return [rounded(value) for value in document]
    return round(document, 4) if isinstance(document, float) else document


def revenue_by(cli, database, table, key, *flags):
    asked = ["--table", table, "--get", "revenue", "--by", key, "--json", *flags]
    outcome = cli("query", database.url, *asked)
    assert outcome.code == 0, outcome.stderr
    return {row["by"][key]: row["value"] for row in outcome.json["rows"]}, outcome.json["warnings"]


@pytest.mark.parametrize("flags", QUERIES)
def test_a_query_in_the_database_gives_what_its_export_gives(cli, database, in_place, flags):
    expected = cli("query", write_export(), *flags.split(), "--json").json
    outcome = cli("query", database.url, "--table", "sales", *flags.split(), "--json")
    assert outcome.code == 0, outcome.stderr
    assert expected["rows"]
    assert rounded(outcome.json["rows"]) == rounded(expected["rows"])


def test_the_report_is_that_of_the_export_and_rows_stay_there(cli, database, in_place, monkeypatch):
    flags = ["--where", "product!=Lamp", "--from", "2024-12", "--json"]
    expected = cli("analyse", write_export(), *flags).json
    fetched, fetch = [], Server.fetch

    def recording(server, query):
        fetched.append(fetch(server, query))
        return fetched[-1]

    monkeypatch.setattr(Server, "fetch", recording)
    outcome = cli("analyse", database.url, "--table", "sales", *flags)
    assert outcome.code == 0, outcome.stderr
    for key in ("total", "by_month", "kpis", "findings"):
        assert rounded(outcome.json[key]) == rounded(expected[key])
    assert outcome.json["reading"]["left_out"] == expected["reading"]["left_out"]
    assert "cancelled" in {entry["reason"] for entry in expected["reading"]["left_out"]}
    assert max(map(len, fetched)) < 400


def test_single_precision_amounts_keep_their_digits(cli, database, either_way):
    rows = [("A", 1234567), ("B", 12345.67), ("C", 19.99), ("D", 0.1), ("D", 0.2)]
    database.create("singles", {"shop": "VARCHAR(9)", "amount": "REAL"}, rows)
    totals, _ = revenue_by(cli, database, "singles", "shop")
    assert totals == {"A": 1234567, "B": 12345.67, "C": 19.99, "D": 0.3}


def test_amounts_and_dates_stored_as_text(cli, database, either_way):
    columns = dict.fromkeys(["date", "agence 100% :x", "ca"], "VARCHAR(40)")
    rows = [
        ("31/01/2025", "Lyon", "1 204,50 €"),
        ("14/02/2025", "Nice", "(80,00)"),
        ("15/02/2025", "Nice", "12,25 €"),
        ("bientôt", "Nice", "5,00 €"),
        ("16/02/2025", "Nice", "à voir"),
    ]
    database.create("texts", columns, rows)
    totals, warnings = revenue_by(cli, database, "texts", "month")
    assert totals == {"2025-01": 1204.5, "2025-02": -67.75, None: 5}
    assert warnings == ["Unreadable amounts are missing from the total."]


def test_month_names_and_a_total_row(cli, database, either_way):
    rows = [("janv. 2025", "Lyon", 10), ("févr. 2025", "Nice", 20), ("mars 2025", "Nice", 30)]
    rows += [("mars 2025", "Lyon", 1), (None, "Total", 61)]
    database.create("months", {"mois": "VARCHAR(20)", "ville": "VARCHAR(20)", "ca": "INT"}, rows)
    totals, _ = revenue_by(cli, database, "months", "month")
    assert totals == {"2025-01": 10, "2025-02": 20, "2025-03": 31}


def test_an_orders_amount_is_shared_among_its_lines(cli, database, either_way):
    columns = {"name": "VARCHAR(9)", "created at": "DATE"}
    columns |= dict.fromkeys(["subtotal", "taxes", "total", "lineitem price"], "DECIMAL(9, 2)")
    columns |= {"lineitem quantity": "INT", "lineitem name": "VARCHAR(9)"}
    rows = [
        ("#1", "2025-01-14", 90, 9, 99, 20, 2, "Lamp"),
        ("#1", "2025-01-14", None, None, None, 60, 1, "Rug"),
        ("#2", "2025-01-15", 24, 4, 24, 24, 1, "Lamp"),
        ("#3", "2025-01-16", 10, 0, 10, 10, 1, "Stool"),
    ]
    database.create("shopify", columns, rows)
    totals, _ = revenue_by(cli, database, "shopify", "lineitem name")
    assert totals == {"Lamp": 56, "Rug": 54, "Stool": 10}


SLOW_VIEWS = {
    "postgres": (
        "SELECT amount FROM sales WHERE pg_sleep(60 + 0 * quantity)::text = ''",
        "SELECT 1 FROM pg_stat_activity WHERE state = 'active' AND query LIKE '%LIMIT 10001'",
    ),
    "mysql": (
        "SELECT amount FROM sales WHERE sleep(60 + 0 * quantity) = 0",
        "SELECT 1 FROM information_schema.processlist WHERE info LIKE '%LIMIT 10001'",
    ),
    "trino": (
        "SELECT sum(quantity) AS amount FROM tpch.sf100.lineitem",
        "SELECT 1 FROM system.runtime.queries WHERE state = 'RUNNING'"
        " AND query LIKE '%LIMIT 10001'",
    ),
}


def wait_until(condition, seconds):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_ctrl_c_cancels_the_query_on_the_server(database):
    view, running = SLOW_VIEWS[database.dialect]
    database.run(f"CREATE OR REPLACE VIEW slow AS {view}")
    command = [sys.executable, "-m", "agentlab", "analyse", database.url, "--table", "slow"]
    restore_ctrl_c = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with subprocess.Popen(command, stderr=subprocess.PIPE, **restore_ctrl_c) as process:
        try:
            wait_until(lambda: database.run(running), 90)
            process.send_signal(signal.SIGINT)
            assert process.wait(20) == 130
        finally:
            process.kill()
    wait_until(lambda: not database.run(running), 10)


def test_a_missing_table_is_refused_with_the_list(cli, database):
    for flags in ([], ["--table", "sales; DROP TABLE sales"], ["--table", "nowhere.sales"]):
        assert "'sales'" in cli("analyse", database.url, *flags).refusal()


def test_the_folder_keeps_no_password_and_its_script_runs(cli, postgres):
    report = cli("analyse", postgres.url, "--table", "sales", "--out", "report", "--json").json
    password = postgres.url.split(":")[2].split("@")[0]
    for path in Path("report").iterdir():
        assert password.encode() not in path.read_bytes()
    environment = os.environ | {"PGPASSWORD": password}
    printed = subprocess.check_output([sys.executable, "report/analyse.py"], env=environment)
    assert f"{report['total']:.2f}" in printed.decode()
