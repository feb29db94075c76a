"""A question in English words."""

from agentlab.data.query.wording import key_name, label_name, measure_name, period_name
from agentlab.verify.questions import Quantity, Question, Scope

_MOST_NAMED = 4


def describe(question: Question) -> str:
    """Such as: growth of revenue for North, 2025, against North, 2024."""
    what = quantity_name(question.quantity)
    if question.kind != "level":
        what = f"{question.kind} of {what}"
    text = f"{what} for {scope_name(question.scope)}"
    if question.base is None:
        return text
    link = "out of" if question.kind == "share" else "against"
    return f"{text}, {link} {scope_name(question.base)}"


def quantity_name(quantity: Quantity) -> str:
    name = measure_name(quantity.measure, "en")
    if quantity.statistic is None:
        return name
    unit = "row" if quantity.over is None else key_name(quantity.over, "en")
    return f"{quantity.statistic} {name} per {unit}"


def scope_name(scope: Scope) -> str:
    groups = [
        [label_name(key, label, "en") for label in labels] for key, labels in scope.labels.items()
    ]
    groups.append([period_name(period, "en") for period in scope.periods])
    shown = (names if len(names) <= _MOST_NAMED else [names[0], "…", names[-1]] for names in groups)
    return ", ".join(" + ".join(names) for names in shown if names) or "all the data"
