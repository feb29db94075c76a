"""From a sales export to its exact totals."""

import csv
import hashlib
from decimal import Decimal
from pathlib import Path

from agentlab.analyst.reading.options import ReadOptions
from agentlab.analyst.sales import MONTH, Cuboid, Dimension, Key, Reading, Sales, Totals
from agentlab.resources import read_text

__all__ = ["ReadOptions", "read_sales", "source_fingerprint"]


def read_sales(source: str, options: ReadOptions = ReadOptions()) -> Sales:  # noqa: B008
    """Reads a clean CSV: month first, then labels, quantity, and the amount last."""
    header, *rows = csv.reader(read_text(Path(source)).splitlines())
    numeric = [i for i, cell in enumerate(rows[0]) if cell.replace(".", "").isdigit()]
    labels = [i for i in range(1, len(header)) if i not in numeric]
    cells: dict[Key, Totals] = {}
    for row in rows:
        key = (row[0], *(row[i] for i in labels))
        cell = Totals(Decimal(row[-1]), Decimal(row[numeric[0]]), 1)
        cells[key] = cells[key] + cell if key in cells else cell
    largest = max(Decimal(row[-1]) for row in rows)
    name = Path(source).name
    return Sales(
        Reading(name, len(rows), header[-1], header[numeric[0]], header[0], largest_row=largest),
        tuple(Dimension(header[i], len({row[i] for row in rows})) for i in labels),
        (Cuboid((MONTH, *(header[i] for i in labels)), cells),),
    )


def source_fingerprint(source: str) -> str:
    return hashlib.sha256(Path(source).read_bytes()).hexdigest()
