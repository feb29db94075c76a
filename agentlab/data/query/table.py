"""A query's result as `agentlab query` gives it, and its JSON document."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any

from agentlab.data.query.terms import Measure, Result, Row, Unit
from agentlab.data.query.wording import describe, key_name


@dataclass(frozen=True)
class QueryTable:
    result: Result
    units: dict[Measure, Unit]
    currency: str | None
    warnings: tuple[str, ...]
    """What to know before trusting the figures: about the reading, or that no row matched."""

    @property
    def rows(self) -> list[dict[str, Any]]:
        """Each as `{by: {key: label}, value}`. `value` is that of the first measure."""
        return [self._row(row) for row in self.result.rows]

    @property
    def sql(self) -> str:
        return self.result.sql

    def as_json(self) -> dict[str, Any]:
        return {
            "rows": self.rows,
            "sql": self.sql,
            "query": describe(self.result.query, "en"),
            "unit": self.units[self.result.query.measures[0]],
            "currency": self.currency,
            "warnings": list(self.warnings),
        }

    def _row(self, row: Row) -> dict[str, Any]:
        asked = self.result.query
        first, unit = asked.measures[0], self.units[asked.measures[0]]
        document: dict[str, Any] = {
            "by": {
                key_name(key, "en"): label for key, label in zip(asked.by, row.labels, strict=True)
            },
            "value": json_value(row.values[first], unit),
        }
        if len(asked.measures) > 1:
            document["values"] = {
                str(measure): json_value(value, self.units[measure])
                for measure, value in row.values.items()
            }
        if asked.against:
            document["before"] = json_value(row.before.get(first), unit)
            document["change"] = json_value(row.change(first), "number")
            document["growth"] = json_value(row.growth(first), "percent")
        return document


def json_value(value: Decimal | None, unit: Unit) -> float | str | None:
    if value is None:
        return None
    if unit == "date":
        return date.fromordinal(int(value)).isoformat()
    return int(value) if value == value.to_integral_value() else float(value)
