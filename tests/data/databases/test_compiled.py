"""Engines that no test can start: their SQL is written, read back, and run in DuckDB."""

import duckdb
import pytest
import sqlalchemy
import sqlglot
from sqlalchemy.engine.default import DefaultDialect

from agentlab.data.databases import tables
from agentlab.data.databases.dialects import Views
from agentlab.data.databases.in_place import load_in_place
from agentlab.data.execution.account import make_dataset
from agentlab.data.execution.remarks import Remarks
from agentlab.data.query import REVENUE, Query, run_query
from agentlab.data.recipe import Choice, LeaveOut, Recipe

COLUMNS = [
    {"name": "region", "type": sqlalchemy.String()},
    {"name": "sold_on", "type": sqlalchemy.Date()},
    {"name": "amount", "type": sqlalchemy.Numeric()},
]
RECIPE = Recipe(
    revenue=Choice(value="amount"),
    date=Choice(value="sold_on"),
    leave_out=(LeaveOut(reason="test", when="region = 'Val d''Oise'"),),
)


class Replay(Views):
    name = "warehouse"

    def __init__(self, dialect):
        super().__init__(dialect)
        self.sent = []
        self.engine = duckdb.connect()
        self.engine.execute("""
            CREATE TABLE sales AS FROM (VALUES ('North', DATE '2025-01-14', 10.5),
            ('North', '2025-02-15', 2), ('Val d''Oise', '2025-02-16', 7)) t(region, sold_on, amount)
        """)

    def fetch(self, query):
        self.sent.append(self.sql(query))
        [local] = sqlglot.transpile(self.sent[-1], read=self.dialect, write="duckdb")
        return self.engine.execute(local).fetchall()


def replayed(dialect, monkeypatch):
    monkeypatch.setattr(tables, "SAMPLE_ROWS", 1)
    reflection = DefaultDialect()
    reflection.requires_name_normalize = dialect == "snowflake"
    server = Replay(dialect)
    table = tables.table_of(reflection, dialect, None, "sales", COLUMNS)
    sample = tables.read_sample(server, table)
    _, loaded = load_in_place(server, table, sample, RECIPE, Remarks(), workspace=None)
    dataset = make_dataset(server, loaded, ["warehouse"], ())
    return run_query(dataset, Query([REVENUE], ["region"])), "\n".join(server.sent)


@pytest.mark.parametrize("dialect", ["bigquery", "databricks", "redshift", "snowflake", "tsql"])
def test_the_sql_keeps_its_meaning(dialect, monkeypatch):
    result, _ = replayed(dialect, monkeypatch)
    assert [(row.labels, row.values[REVENUE]) for row in result.rows] == [(("North",), 12.5)]


def test_snowflake_gets_its_own_upper_case_names(monkeypatch):
    _, sql = replayed("snowflake", monkeypatch)
    assert 'FROM "SALES"' in sql
    assert '"AMOUNT"' in sql


def test_bigquery_gets_no_doubled_apostrophe(monkeypatch):
    _, sql = replayed("bigquery", monkeypatch)
    assert r"'Val d\'Oise'" in sql
    assert "d''Oise" not in sql
