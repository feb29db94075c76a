"""The engine's SQL in other dialects. Real servers run it in the tests of the databases."""

from dataclasses import replace
from types import SimpleNamespace

import pytest
import sqlglot

from agentlab.data.opening import open_dataset
from agentlab.data.query import (
    MARGIN,
    ORDERS,
    REVENUE,
    Filter,
    Measure,
    Period,
    Query,
    TimeUnit,
    run_query,
    select_for,
)

MEDIAN = Measure("median", "Sales")
QUERIES = [
    *(Query([REVENUE, ORDERS, MARGIN], [unit]) for unit in TimeUnit),
    Query([MEDIAN, Measure("max", "Date")], ["Region"], [Filter("Customer", ("O'Hara\\",), "!=")]),
    Query([REVENUE._replace(share=True)], ["Product"], period=Period.parse("2024"), top=2),
    Query([MEDIAN], ["Region"], period=Period.parse("2024"), against=Period.parse("2023")),
]


@pytest.mark.parametrize("dialect", ["postgres", "mysql", "trino", "snowflake", "bigquery"])
def test_each_dialect_can_write_every_query_and_it_keeps_its_meaning(shop, dialect):
    """Written for the dialect, read back, and run here."""
    with open_dataset(["shop.csv"]) as dataset:

        def written(select):
            return select.sql(dialect, unsupported_level=sqlglot.ErrorLevel.RAISE)

        def fetch(select):
            return dataset.fetch(sqlglot.parse_one(written(select), read=dialect))

        remote = replace(dataset, engine=SimpleNamespace(dialect=dialect, sql=written, fetch=fetch))
        for query in QUERIES:
            assert run_query(remote, query).rows == run_query(dataset, query).rows, query
        assert "APPROX" not in written(select_for(remote, Query([MEDIAN])))
