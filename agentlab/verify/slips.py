"""What the author of a wrong figure probably computed instead."""

from collections.abc import Iterator
from dataclasses import replace

from agentlab.data.query import ROWS, Measure, Period, available
from agentlab.verify.answers import Answers
from agentlab.verify.questions import Quantity, Question, Scope
from agentlab.verify.wording import quantity_name, scope_name

_MOST_SIBLINGS = 60


def near_questions(question: Question, answers: Answers) -> Iterator[tuple[Question, str]]:
    """The questions that differ by one thing, each with the sentence that names the slip."""
    asked = quantity_name(question.quantity)
    for measure in _measures(question, answers):
        quantity = Quantity(measure)
        if quantity != question.quantity:
            name = measure.column if measure.name == "sum" else quantity_name(quantity)
            yield replace(question, quantity=quantity), f"this is {name}, not {asked}"
    for scope in _siblings(question.scope, answers):
        base = question.base
        if base is not None:
            moved = {key: labels for key, labels in scope.labels.items() if key in base.labels}
            base = base.with_members(moved)
            base = base.during(*scope.periods) if base.periods == question.scope.periods else base
        slip = f"this is the figure for {scope_name(scope)}, not {scope_name(question.scope)}"
        yield replace(question, scope=scope, base=base), slip


def _measures(question: Question, answers: Answers) -> Iterator[Measure]:
    numbers = [column.name for column in answers.dataset.columns if column.kind == "number"]
    yield from (Measure("sum", column) for column in numbers)
    yield from available(answers.dataset)
    if question.kind == "level":
        yield from (Measure("mean", column) for column in numbers)


def _siblings(scope: Scope, answers: Answers) -> Iterator[Scope]:
    for key, labels in scope.labels.items():
        yield scope.without(key)
        others = [label for label in answers.by_label(ROWS, Scope(), key) if label not in labels]
        yield from (scope.with_members({key: (label,)}) for label in others[:_MOST_SIBLINGS])
    if len(scope.periods) == 1 and (unit := scope.periods[0].unit):
        yield scope.during()
        periods = map(Period.parse, list(answers.by_label(ROWS, Scope(), unit))[-_MOST_SIBLINGS:])
        yield from (scope.during(period) for period in periods if period != scope.periods[0])
