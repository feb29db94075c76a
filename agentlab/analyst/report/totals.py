"""The exact figures behind a report, as `--json` gives them."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from agentlab.analyst.report.tables import lines_of
from agentlab.analyst.sums import Breakdown
from agentlab.analyst.survey import MOST_MEMBERS_LISTED, Survey
from agentlab.analyst.wording import Wording
from agentlab.data.query import Measure, TimeUnit

_KPIS = ("revenue", "units", "orders", "customers", "average_order", "profit", "margin")


def totals_document(survey: Survey, words: Wording, columns: Sequence[Breakdown]) -> dict[str, Any]:
    reading = survey.dataset.reading
    has_months = survey.dataset.grain not in ("quarter", "year")
    months = survey.revenue_by(TimeUnit.MONTH) if has_months else {}
    return {
        "reading": {
            "rows": reading.rows,
            "measure": reading.measure,
            "quantity": reading.quantity,
            "date_column": reading.date_column,
            "currency": reading.currency,
            "notes": [getattr(note, words.lang) for note in (*reading.warnings, *reading.notes)],
            "recipe": reading.recipe,
            "left_out": [
                {"reason": each.reason, "rows": each.rows, "amount": _number(each.amount)}
                for each in reading.left_out
            ],
            "unused": list(reading.unused),
        },
        "total": _number(survey.total.revenue),
        "kpis": {name: _number(survey.overall.get(Measure(name))) for name in _KPIS},
        "by_month": {month: _number(amount) for month, amount in months.items()},
        "undated": _number(survey.undated),
        "by": {each.name: _members(survey, words, each) for each in columns},
    }


def _members(survey: Survey, words: Wording, breakdown: Breakdown) -> dict[str, float | None]:
    amounts: dict[str, Decimal] = {}
    for label, totals in lines_of(survey, words, breakdown, MOST_MEMBERS_LISTED):
        amounts[label] = amounts.get(label, 0) + totals.revenue
    return {label: _number(amount) for label, amount in amounts.items()}


def _number(amount: Decimal | None) -> float | None:
    if amount is None:
        return None
    return int(amount) if amount == amount.to_integral_value() else float(amount)
