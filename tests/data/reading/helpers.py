"""Write an export, read it, and look at the result."""

import shlex
from collections import defaultdict
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

import pytest
from sqlglot import exp

from agentlab.data.dataset import Reading
from agentlab.data.opening import open_dataset
from agentlab.data.options import ReadOptions
from agentlab.data.questions import Question
from agentlab.data.recipe import Recipe
from agentlab.errors import UserError


@dataclass
class Sales:
    """What is left of a dataset once it is closed."""

    reading: Reading
    recipe: Recipe
    grain: str | None
    columns: dict
    """The values on the rows that count, by header and by role."""


def read(content, name="export.csv", **flags):
    """`content` is bytes, a path, or text in which ` / ` may stand for a line break."""
    if not isinstance(content, Path):
        data = content if isinstance(content, bytes) else content.replace(" / ", "\n").encode()
        content = Path(name)
        content.write_bytes(data)
    with open_dataset([str(content)], ReadOptions(**flags), need_revenue=True) as dataset:
        named = {column.name: column for column in dataset.columns} | {
            f"@{role}": column for role, column in dataset.roles.items()
        }
        rows = dataset.fetch(exp.select(*(c.sql for c in named.values())).from_(dataset.sales))
        columns = dict(zip(named, zip(*rows, strict=True), strict=True))
        return Sales(dataset.reading, dataset.recipe, dataset.grain, columns)


def refusal(content, **flags):
    with pytest.raises(UserError) as caught:
        read(content, **flags)
    return f"{caught.value}\n{caught.value.hint}"


def question(content, **flags):
    """The total of each answer, by its flags."""
    with pytest.raises(Question) as caught:
        read(content, **flags)
    candidates = caught.value.candidates
    return {" ".join(shlex.split(c.answer.flags)): number(c.total) for c in candidates}


def total(sales):
    return number(sales.reading.revenue)


def by(sales, column, key=lambda label: label):
    sums = defaultdict(Decimal)
    for label, amount in zip(sales.columns[column], sales.columns["@revenue"], strict=True):
        sums[label and key(label)] += amount or 0
    return {label: number(amount) for label, amount in sums.items()}


def months(sales):
    return by(sales, "@date", lambda moment: f"{moment:%Y-%m}")


def days(sales):
    return by(sales, "@date", lambda moment: f"{moment:%Y-%m-%d}")


def left_out(sales):
    return {entry.reason: entry.rows for entry in sales.reading.left_out}


def notes(sales):
    return "\n".join(note.en for note in (*sales.reading.notes, *sales.reading.warnings))


def number(amount):
    """Comparable with a literal, provided that the amount is exactly that literal."""
    assert Decimal(str(float(amount))) == amount
    return float(amount)
