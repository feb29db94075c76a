"""Proposes a recipe for a table that no recipe knows. A doubt that matters becomes a question.

`statuses` finds the rows that count. On those, `arithmetic` works out how the amounts follow
from one another, `candidates` sets aside each that has a reason against it, and `revenue` takes
off what the last one still holds. The other modules each name one kind of column.
"""

from agentlab.data.execution.expressions import column_names, parse_expression
from agentlab.data.guess.arithmetic import ADJUSTMENTS, Amount, Numbers
from agentlab.data.guess.candidates import Evidence
from agentlab.data.guess.currency import scale_in_table, settle_currency
from agentlab.data.guess.dates import choose_date
from agentlab.data.guess.flags import with_measure, with_other_flags
from agentlab.data.guess.labels import choose_breakdowns, choose_customer, choose_product
from agentlab.data.guess.ledgers import refuse_mixed_movements, sales_accounts
from agentlab.data.guess.orders import Orders, names_an_order
from agentlab.data.guess.revenue import NoRevenue, choose_revenue, tax_of
from agentlab.data.guess.side_figures import side_figures
from agentlab.data.guess.statuses import Statuses, among, find_statuses
from agentlab.data.options import ReadOptions
from agentlab.data.parsing.roles import SUBJECTS, Figure
from agentlab.data.parsing.words import mentions
from agentlab.data.recipe import Choice, PerOrder, Recipe, quoted
from agentlab.data.sources.notes import note
from agentlab.data.sources.table import RawColumn, RawTable

_CHANGING_THE_REVENUE = (Figure.DISCOUNT, Figure.REFUND, Figure.TAX)


def guess_recipe(table: RawTable, options: ReadOptions, *, need_revenue: bool = True) -> Recipe:
    """With the flags in it. Unless the revenue is needed, a table may have none."""
    accounts = None if options.measure else sales_accounts(table)
    statuses = Statuses([True] * len(table.sample)) if accounts else find_statuses(table, options)
    evidence = Evidence(Numbers(table, statuses.counted, options.decimal), Orders(table))
    _watch_idle_columns(evidence.numbers)
    recipe = _described(table, evidence.orders, options).edited(leave_out=tuple(statuses.rules))
    try:
        priced = (
            recipe.edited(**accounts)
            if accounts
            else _with_revenue(recipe, evidence, statuses, options)
        )
        recipe = settle_currency(priced, table, options)
    except NoRevenue:
        if need_revenue:
            raise
        recipe = recipe.edited(**side_figures(evidence.numbers, None, discounted=False))
    return with_other_flags(recipe, options, table)


def _described(table: RawTable, orders: Orders, options: ReadOptions) -> Recipe:
    """Everything but the figures."""

    def choice(column: RawColumn | None, why: str) -> Choice | None:
        return Choice(value=quoted(column.name), why=why) if column else None

    date = None if options.date_column else choose_date(table)
    breakdowns = choose_breakdowns(table, dated=bool(date or options.date_column))
    return Recipe(
        name="guessed",
        headers=tuple(table.headers),
        date=date,
        order=choice(orders.column, "It numbers the orders."),
        customer=choice(choose_customer(table), "It tells the customers apart."),
        product=choice(choose_product(table), "It tells the products apart."),
        breakdowns=tuple(column.name for column in breakdowns),
    )


def _with_revenue(
    recipe: Recipe, evidence: Evidence, statuses: Statuses, options: ReadOptions
) -> Recipe:
    table, numbers = evidence.table, evidence.numbers
    amount: Amount | None
    if options.measure:
        recipe = with_measure(recipe, options.measure, table)
        names = column_names(parse_expression(recipe.revenue.value if recipe.revenue else "0"))
        known = [*evidence.candidates, *numbers.all]
        amount = next((a for a in known if [c.name for c in a.columns] == names), None)
        column = amount.columns[0] if amount else None
        once = bool(
            recipe.per_order
            or (amount and column and names_an_order(column) and evidence.is_per_order(amount))
        )
        if amount and not recipe.deduct:
            recipe = recipe.edited(tax=tax_of(amount, evidence)[0])
    else:
        revenue = choose_revenue(evidence)
        amount, once = revenue.amount, revenue.once_per_order
        refuse_mixed_movements(amount, numbers, statuses, options)
        recipe = recipe.edited(
            revenue=Choice(value=amount.expression, why=revenue.why),
            deduct=tuple(revenue.deductions()),
            tax=revenue.tax,
        )
    discounted = any(deduction.kind == "discount" for deduction in recipe.deduct)
    recipe = recipe.edited(**side_figures(numbers, amount, discounted=discounted))
    if amount is None:
        return recipe
    recipe = recipe.edited(per_order=_per_order(recipe, amount, evidence, once=once))
    return _scaled(_with_returns(recipe, amount, statuses), amount, table)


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
        return choice.model_copy(update={"value": template.replace("{0}", choice.value)})

    roles = ("revenue", "cost", "profit", "discount", *other_roles)
    changes = {role: rewritten(choice) for role in roles if (choice := getattr(recipe, role))}
    return recipe.edited(deduct=tuple(map(rewritten, recipe.deduct)), **changes)


def _watch_idle_columns(numbers: Numbers) -> None:
    """A column that the sample shows blank, or a discount always zero, may be used further on."""
    table = numbers.table
    for column in table.columns:
        cell = quoted(column.name)
        if column.figure in _CHANGING_THE_REVENUE and not any(column.estimates(".")):
            table.watch_for(f"regexp_matches({cell}, '[1-9]')", cell)
        elif not any(column.cells) and mentions(column.name, *SUBJECTS):
            table.watch_for(f"{cell} IS NOT NULL", cell)
