"""Which of the model's code ran on real results, and which figures it printed."""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal

from agentlab.analyst.agent.query_tool import Shown
from agentlab.figures.formatting import rounded
from agentlab.figures.numbers import Number
from agentlab.runs.events import Execution

_NUMBER = re.compile(r"(?<![\w.])\d+(?:\.\d+)?(?:e[-+]?\d{1,2})?(?!\w)")
_GROUPING = re.compile(r"(?<=\d)[,_](?=\d{3}(?!\d))")
# Code needs small constants, such as 12 months or a hundred percent. A larger number is data.
_LARGEST_CONSTANT = 366


def is_grounded(execution: Execution, shown: Sequence[Shown]) -> bool:
    """It read a result's file or copied its figures, and made up no figure of its own."""
    given = {number for each in shown for number in _numbers(each.table)}
    for value in filter(None, (fact.value for each in shown for fact in each.facts)):
        given |= {abs(rounded(value, decimals)) for decimals in range(3)}
    typed = map(Decimal, _NUMBER.findall(execution.code.replace("_", "")))
    data = {number for number in typed if number > _LARGEST_CONSTANT}
    data -= {number for number in data if 1900 <= number <= 2100 or number.log10() % 1 == 0}
    reads_a_file = execution.executor != "builtin" and any(s.file in execution.code for s in shown)
    return execution.ok and data <= given and (reads_a_file or bool(data))


def computed_figures(executions: Iterable[Execution], shown: Sequence[Shown]) -> set[Decimal]:
    """A number that stands in the code was typed, not computed."""
    return {
        number
        for execution in executions
        if is_grounded(execution, shown)
        for number in _numbers(execution.output) - _numbers(execution.code)
    }


def is_among(figure: Number, computed: Iterable[Decimal]) -> bool:
    """Signs are left aside, since prose puts them in words; a percentage may be a ratio."""
    factors = (1, 100) if figure.is_percent else (1,)
    return any(
        figure.agrees_with((number * factor).copy_sign(figure.value))
        for number in computed
        for factor in factors
    )


def _numbers(text: str) -> set[Decimal]:
    """A comma may part two numbers, or the thousands of one."""
    return set(map(Decimal, _NUMBER.findall(f"{text} {_GROUPING.sub('', text)}")))
