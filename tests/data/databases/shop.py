"""The same tables in any database."""

import csv
from datetime import datetime, timedelta
from decimal import Decimal
from pathlib import Path

from sqlglot import exp

from agentlab.data.databases.dialects import DIALECTS
from tests.data.databases.servers import admin

COLUMNS = {
    "order_id": "INT",
    "date de vente": "TIMESTAMP",
    "région": "VARCHAR(40)",
    "customer": "VARCHAR(40)",
    "product": "VARCHAR(40)",
    "status": "VARCHAR(40)",
    "quantity": "INT",
    "amount": "DECIMAL(12, 2)",
    "cost": "DOUBLE",
}
REGIONS = ["Nord", "Nord", "NORD ", "Sud", "Côte d'Or", "n/a", None]


def shop_rows(count=400):
    """No order is cancelled among the first rows, so a sample of them does not show the status."""
    return [
        (
            1000 + i // 2,
            datetime(2024, 11, 3, 10) + timedelta(hours=53 * (i // 2)),
            REGIONS[i // 2 % 7],
            f"Client {i // 2 % 23}",
            ["Lamp", "Rug 100%", "Stool \\ oak"][i % 3],
            "cancelled" if i > 300 and i // 2 % 5 == 0 else "paid",
            1 + i % 4,
            Decimal("19.99") * (1 + i % 4) + i % 11,
            0.25 * (30 + i % 9),
        )
        for i in range(count)
    ]


def write_export(path="shop.csv"):
    with Path(path).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([COLUMNS, *shop_rows()])
    return path


class Database:
    def __init__(self, url):
        self.url = url
        self.dialect = DIALECTS[url.partition(":")[0]]
        self.create("sales", COLUMNS, shop_rows())

    def run(self, sql):
        with admin(self.url) as connection:
            result = connection.exec_driver_sql(sql)
            return result.all() if result.returns_rows else []

    def create(self, name, columns, rows):
        """Types are DuckDB's."""
        table = exp.table_(name, quoted=True)
        kinds = {column: exp.DataType.build(kind, "duckdb") for column, kind in columns.items()}
        listed = [
            exp.ColumnDef(this=exp.to_identifier(column, quoted=True), kind=kind)
            for column, kind in kinds.items()
        ]
        schema = exp.Schema(this=table.copy(), expressions=listed)
        self.run(f"DROP TABLE IF EXISTS {table.sql(self.dialect)}")
        self.run(exp.Create(this=schema, kind="TABLE").sql(self.dialect))
        values = exp.values([tuple(map(self._cell, row, kinds.values())) for row in rows])
        self.run(exp.insert(values, table).sql(self.dialect))

    def _cell(self, value, kind):
        text = exp.convert(None if value is None else str(value))
        return exp.cast(text, kind) if self.dialect == "trino" else text
