"""Which of the model's code ran on the real table, and which figures it printed."""

import re
from collections.abc import Iterable
from decimal import Decimal

from agentlab.analyst.agent.table import Table
from agentlab.figures.numbers import PERCENT, Number
from agentlab.runs.events import Execution

_NUMBER = re.compile(r"(?<![\w.])\d+(?:\.\d+)?(?:e[-+]?\d{1,2})?(?!\w)")
_GROUPING = re.compile(r"(?<=\d)[,_](?=\d{3}(?!\d))")
_HALF_A_CENT = Decimal("0.005")


def ran_on(table: Table, execution: Execution) -> bool:
    """It printed the table's row count and total, typed neither, and retyped no row wrongly."""
    header, *rows = table.csv.splitlines()
    retyped = f"{header}\n" in execution.code
    if not execution.ok or (retyped and any(row not in execution.code for row in rows)):
        return False
    total = abs(table.total)
    return table.rows in _numbers(execution.output) and any(
        abs(number - total) <= _HALF_A_CENT for number in _computed(table, execution)
    )


def computed_figures(table: Table, executions: Iterable[Execution]) -> set[Decimal]:
    return {
        number
        for execution in executions
        if ran_on(table, execution)
        for number in _computed(table, execution)
    }


def is_among(figure: Number, computed: Iterable[Decimal]) -> bool:
    """Signs are left aside, since prose puts them in words; a percentage may be a ratio."""
    factors = (1, 100) if figure.unit == PERCENT else (1,)
    return any(
        figure.agrees_with((number * factor).copy_sign(figure.value))
        for number in computed
        for factor in factors
    )


def _computed(table: Table, execution: Execution) -> set[Decimal]:
    """A number that stands in the code was typed, not computed."""
    return _numbers(execution.output) - _numbers(execution.code.replace(table.csv.strip(), ""))


def _numbers(text: str) -> set[Decimal]:
    """A comma may part two numbers, or the thousands of one."""
    return set(map(Decimal, _NUMBER.findall(f"{text} {_GROUPING.sub('', text)}")))
