"""Sales built from rows, with no file in between."""

from decimal import Decimal

from agentlab.analyst.report.document import Draft
from agentlab.analyst.sales import DAY, MONTH, Cuboid, Dimension, Reading, Sales, Totals
from agentlab.analyst.writeup import write_up


def sales_of(rows, columns=("region",), *, personal=(), currency=None):
    """A row is its date (a month, a day or None), its labels, its amount, then maybe its units."""
    dates = sorted(row[0] for row in rows if row[0])
    days = [date for date in dates if len(date) == 10]
    cells = {}
    for when, *rest in rows:
        labels, (amount, *units) = rest[: len(columns)], rest[len(columns) :]
        key = (*[when and when[:7]] * bool(dates), *[when] * bool(days), *labels)
        cell = Totals(Decimal(str(amount)), Decimal(units[0]) if units else None, 1)
        cells[key] = cells[key] + cell if key in cells else cell
    reading = Reading(
        "export.csv",
        len(rows),
        "montant",
        quantity="quantite" if len(rows[0]) > len(columns) + 2 else None,
        date_column="date" if dates else None,
        currency=currency,
        first_day=days[0] if days else None,
        last_day=days[-1] if days else None,
        largest_row=max(Decimal(str(row[len(columns) + 1])) for row in rows),
    )
    dimensions = tuple(
        Dimension(name, len({row[index] for row in rows} - {None}), name in personal)
        for index, name in enumerate(columns, start=1)
    )
    grouped_by = (*[MONTH] * bool(dates), *[DAY] * bool(days), *columns)
    return Sales(reading, dimensions, (Cuboid(grouped_by, cells),))


def report_on(sales, lang="en"):
    markdown, checks = write_up(Draft.of(sales, lang), None)
    assert checks.wrong == 0
    return markdown


def months(year, first=1, last=12):
    return [f"{year}-{number:02}" for number in range(first, last + 1)]
