"""Writes the revenue into the recipe: its orders, its returns, its scale, and what goes with it."""

from agentlab.data.execution.expressions import column_names, in_words, parse_expression
from agentlab.data.guess.arithmetic import ADJUSTMENTS, Amount
from agentlab.data.guess.candidates import Evidence
from agentlab.data.guess.currency import scale_in_table
from agentlab.data.guess.deductions import tax_of
from agentlab.data.guess.flags import with_measure
from agentlab.data.guess.ledgers import refuse_mixed_movements
from agentlab.data.guess.orders import names_an_order
from agentlab.data.guess.revenue import choose_revenue
from agentlab.data.guess.side_figures import side_figures
from agentlab.data.guess.statuses import Statuses, among
from agentlab.data.options import ReadOptions
from agentlab.data.parsing.roles import Figure
from agentlab.data.recipe import Choice, PerOrder, Recipe
from agentlab.data.sources.notes import note
from agentlab.data.sources.table import RawTable


def with_guessed_revenue(
    recipe: Recipe, evidence: Evidence, statuses: Statuses, options: ReadOptions
) -> Recipe:
    revenue = choose_revenue(evidence)
    amount = revenue.amount
    refuse_mixed_movements(amount, evidence.numbers, statuses, options)
    may_be_negative = amount.size > amount.total or not evidence.table.complete
    recipe = recipe.edited(
        revenue=Choice(value=amount.expression, why=revenue.why),
        deduct=tuple(revenue.deductions(may_be_negative=may_be_negative)),
        tax=revenue.tax,
    )
    return _completed(recipe, amount, evidence, statuses, once=revenue.once_per_order)


def with_given_revenue(
    recipe: Recipe, evidence: Evidence, statuses: Statuses, measure: str
) -> Recipe:
    recipe = with_measure(recipe, measure, evidence.table)
    assert recipe.revenue
    names = column_names(parse_expression(recipe.revenue.value))
    known = [*evidence.candidates, *evidence.numbers.all]
    amount = next((each for each in known if [c.name for c in each.columns] == names), None)
    if amount is None:
        return recipe.edited(**side_figures(evidence.numbers, None, discounted=False))
    if not recipe.deduct and recipe.revenue.value == amount.expression:
        recipe = recipe.edited(tax=tax_of(amount, evidence)[0])
    is_the_order_s = names_an_order(amount.columns[0]) and evidence.is_per_order(amount)
    once = is_the_order_s or recipe.per_order is not None
    return _completed(recipe, amount, evidence, statuses, once=once)


def _completed(
    recipe: Recipe, amount: Amount, evidence: Evidence, statuses: Statuses, *, once: bool
) -> Recipe:
    discounted = any(deduction.kind == "discount" for deduction in recipe.deduct)
    recipe = recipe.edited(
        per_order=_per_order(recipe, amount, evidence, once=once),
        **side_figures(evidence.numbers, amount, discounted=discounted),
    )
    return _scaled(_with_returns(recipe, amount, statuses), amount, evidence.table)


def _per_order(
    recipe: Recipe, amount: Amount, evidence: Evidence, *, once: bool
) -> PerOrder | None:
    """Needed when the amount, or something taken off it, is that of the whole order."""
    orders = evidence.orders
    repeated = [a.name for a in evidence.numbers.all if orders.repeats(a.columns[0])]
    own = [column.name for column in amount.columns]
    shared = [name for name in repeated if name not in own and _is_money(name, evidence)]
    deducted = (column_names(parse_expression(each.value)) for each in recipe.deduct)
    if not once and not any(name in shared for names in deducted for name in names):
        return None
    shared += [column.name for column in orders.describing()] + (own if once else [])
    lines = [line for line in evidence.candidates if not evidence.is_per_order(line)]
    return PerOrder(
        columns=tuple(dict.fromkeys(shared)),
        weight=lines[0].expression if lines else None,
        why="These describe the whole order, on its first line or on each.",
    )


def _is_money(header: str, evidence: Evidence) -> bool:
    """A rate or a quantity that is the same on each line must not be divided among them."""
    [amount] = (each for each in evidence.numbers.all if each.name == header)
    is_sum = evidence.numbers.ways(amount)[0].way == "amount"
    return is_sum and amount.figure in (Figure.REVENUE, Figure.AMOUNT, *ADJUSTMENTS)


def _with_returns(recipe: Recipe, amount: Amount, statuses: Statuses) -> Recipe:
    """A return that the file writes as a positive amount is made negative."""
    if statuses.returns is None:
        return recipe
    column, labels = statuses.returns
    rows = zip(column.cells, amount.values, strict=True)
    if not any(cell in labels and (value or 0) > 0 for cell, value in rows):
        return recipe
    return _with_amounts(recipe, f"if({among(column, labels)}, -abs({{0}}), {{0}})", "units")


def _scaled(recipe: Recipe, amount: Amount, table: RawTable) -> Recipe:
    if (scale := scale_in_table(amount.columns, table)) is None:
        return recipe
    table.notes.append(note("scaled", column=amount.name, factor=scale.removeprefix("* ")))
    return _with_amounts(recipe, f"({{0}}) {scale}")


def _with_amounts(recipe: Recipe, template: str, *other_roles: str) -> Recipe:
    """Rewrites each sum of money in the recipe."""

    def rewritten(choice: Choice) -> Choice:
        value = template.replace("{0}", choice.value)
        return choice.model_copy(update={"value": value, "name": in_words(choice.value)})

    roles = ("revenue", "cost", "profit", "discount", *other_roles)
    changes = {role: rewritten(choice) for role in roles if (choice := getattr(recipe, role))}
    # A fraction of the revenue follows it by itself.
    deduct = tuple(each if each.out_of else rewritten(each) for each in recipe.deduct)
    return recipe.edited(deduct=deduct, **changes)
