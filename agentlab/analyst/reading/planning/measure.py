"""The amount, with the quantity, the check and the alternatives that go with it."""

from dataclasses import dataclass

from agentlab.analyst.reading.parsing import vocabulary as v
from agentlab.analyst.reading.parsing.numbers import spelling_of
from agentlab.analyst.reading.parsing.roles import Role
from agentlab.analyst.reading.planning.arithmetic import Formula, best_fit
from agentlab.analyst.reading.planning.columns import Column, having, numeric
from agentlab.analyst.reading.planning.orders import given_once, order_column
from agentlab.analyst.reading.planning.products import (
    asked_formula,
    likeliest_quantities,
    possible_products,
)
from agentlab.analyst.reading.planning.revenue import (
    MOST_CANDIDATES,
    amount_candidates,
    find_revenue,
    measure_refusal,
)

_MOST_ALTERNATIVES = 3


@dataclass(frozen=True)
class Measure:
    amount: Formula
    quantity: Column | None = None
    check: Formula | None = None
    """What the amount equals on most rows."""
    alternatives: tuple[Formula, ...] = ()
    order: Column | None = None
    """The order's number, when the amount is given once for an order of several lines."""


def choose_measure(columns: list[Column], asked: str | None) -> Measure:
    numbers = numeric(columns)
    candidates, order = amount_candidates(numbers), order_column(columns)
    amount = asked_formula(asked, columns) if asked else find_revenue(columns, candidates, order)
    if wordy := next((c for c in amount.columns[:2] if not c.share(spelling_of)), None):
        cause = f"column {wordy.name!r} holds no numbers"
        raise measure_refusal(cause, candidates or numbers, columns)

    def alternatives(*used: Column | None) -> tuple[Formula, ...]:
        gross = [Formula("{}*{}", amount.columns[:2])] if len(amount.columns) > 2 else []
        others = [Formula.of(c) for c in candidates if c not in (*amount.columns, *used)]
        return (*gross, *others)[:_MOST_ALTERNATIVES]

    column, *factors = amount.columns
    if factors:
        quantity = next(iter(having([column, factors[0]], Role.QUANTITY)), None)
        return Measure(amount, quantity, alternatives=alternatives())
    if order and given_once(column, order):
        return Measure(amount, alternatives=alternatives(), order=order)
    check = None
    if column.role not in (Role.QUANTITY, Role.PRICE):
        check = best_fit(column, possible_products(numbers, column))
    if check and (check.columns[0].role is Role.QUANTITY or check.columns[1].role is Role.PRICE):
        quantity = check.columns[0]
    else:
        quantity = next((c for c in likeliest_quantities(numbers) if c is not column), None)
    if quantity and column.role is Role.PRICE:
        return Measure(amount, quantity, alternatives=(Formula("{}*{}", (quantity, column)),))
    return Measure(amount, quantity, check, alternatives(quantity))


def tax_note(measure: Measure, columns: list[Column]) -> str | None:
    """The key of the note that says whether the amount includes tax, if the file tells."""
    amount = measure.amount
    said = " ".join([amount.name, *(tag for c in amount.columns for tag in c.notation.tags)])
    if said in v.BEFORE_TAX:
        return "before_tax"
    numbers = numeric(columns)
    taxes = having(numbers, Role.TAX)
    if said in v.WITH_TAX or (measure.check and set(taxes) & set(measure.check.columns)):
        return "with_tax"
    if not taxes:
        return None
    if measure.check or len(amount.columns) > 1 or amount.name in v.SUBTOTAL:
        return "tax_apart"
    [column] = amount.columns
    others = [c for c in numbers if c is not column and c not in taxes][:MOST_CANDIDATES]
    if best_fit(column, [Formula("{}+{}", (c, tax)) for c in others for tax in taxes]):
        return "with_tax"
    totals = [Formula("{}-{}", (c, tax)) for c in others for tax in taxes]
    return "tax_apart" if best_fit(column, totals) else "tax_unknown"
