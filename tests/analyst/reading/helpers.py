"""Write an export, read it, and look at the result."""

from decimal import Decimal
from pathlib import Path

import pytest

from agentlab.analyst.reading import ReadOptions, read_sales
from agentlab.analyst.sales import MONTH
from agentlab.errors import UserError


def read(content, name="export.csv", **flags):
    """`content` is bytes, a path, or text in which ` / ` may stand for a line break."""
    if not isinstance(content, Path):
        data = content if isinstance(content, bytes) else content.replace(" / ", "\n").encode()
        content = Path(name)
        content.write_bytes(data)
    return read_sales(str(content), ReadOptions(**flags))


def refusal(content, **flags):
    with pytest.raises(UserError) as caught:
        read(content, **flags)
    message = f"{caught.value}\n{caught.value.hint}"
    assert message.count("\n") == 1
    return message


def total(sales):
    return number(sales.totals()[()].amount)


def by(sales, column):
    return {label: number(cell.amount) for (label,), cell in sales.totals([column]).items()}


def months(sales):
    return by(sales, MONTH)


def notes(sales):
    return "\n".join(note.en for note in sales.reading.notes)


def number(amount):
    """Comparable with a literal, provided that the amount is exactly that literal."""
    assert Decimal(str(float(amount))) == amount
    return float(amount)
