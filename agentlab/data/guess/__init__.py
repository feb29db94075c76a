"""Proposes a recipe for a table that no recipe knows. A doubt that matters becomes a question.

1. `statuses` and `kinds` find the rows that count.
2. On those, `arithmetic` works out how the amounts follow from one another.
3. `candidates` sets aside each amount that has a named reason against it.
4. `deductions` finds the discounts, refunds and tax that the others still hold.
5. `revenue` takes the one reading left, or asks, and `amounts` writes it into the recipe.

Each of the other modules names one kind of column.
"""

from agentlab.data.guess.amounts import with_given_revenue, with_guessed_revenue
from agentlab.data.guess.arithmetic import Numbers
from agentlab.data.guess.candidates import Evidence
from agentlab.data.guess.currency import settle_currency
from agentlab.data.guess.dates import choose_date
from agentlab.data.guess.flags import with_other_flags
from agentlab.data.guess.labels import choose_breakdowns, choose_customer, choose_product
from agentlab.data.guess.ledgers import with_sales_accounts
from agentlab.data.guess.orders import Orders
from agentlab.data.guess.revenue import NoRevenue
from agentlab.data.guess.side_figures import side_figures
from agentlab.data.guess.statuses import find_statuses
from agentlab.data.options import ReadOptions
from agentlab.data.parsing.roles import SUBJECTS, Figure
from agentlab.data.parsing.words import mentions
from agentlab.data.recipe import Choice, Recipe, quoted
from agentlab.data.sources.table import RawColumn, RawTable

_CHANGING_THE_REVENUE = (Figure.DISCOUNT, Figure.REFUND, Figure.TAX)


def guess_recipe(table: RawTable, options: ReadOptions, *, need_revenue: bool = True) -> Recipe:
    """With the flags in it. Unless the revenue is needed, a table may have none."""
    orders = Orders(table)
    recipe = _described(table, orders, options)
    books = None if options.measure else with_sales_accounts(recipe, table)
    recipe = books or _with_figures(recipe, table, orders, options, need_revenue)
    return with_other_flags(settle_currency(recipe, table, options), options, table)


def _with_figures(
    recipe: Recipe, table: RawTable, orders: Orders, options: ReadOptions, need_revenue: bool
) -> Recipe:
    statuses = find_statuses(table, options)
    evidence = Evidence(Numbers(table, statuses.counted, options.decimal), orders)
    _watch_beyond_the_sample(table)
    recipe = recipe.edited(leave_out=tuple(statuses.rules))
    if options.measure:
        return with_given_revenue(recipe, evidence, statuses, options.measure)
    try:
        return with_guessed_revenue(recipe, evidence, statuses, options)
    except NoRevenue:
        if need_revenue:
            raise
        return recipe.edited(**side_figures(evidence.numbers, None, discounted=False))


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


def _watch_beyond_the_sample(table: RawTable) -> None:
    """Further on, a blank column may be filled, and a discount may no longer be 0 or a fraction."""
    for column in () if table.complete else table.columns:
        cell = quoted(column.name)
        if column.figure in _CHANGING_THE_REVENUE:
            largest = max((abs(value) for value in column.estimates(".") if value), default=0)
            if not largest:
                table.watch_for(f"regexp_matches({cell}, '[1-9]')", cell)
            elif largest <= 1:
                table.watch_for(f"TRY_CAST(replace({cell}, ',', '.') AS DOUBLE) > 1", cell)
        elif not any(column.cells) and mentions(column.name, *SUBJECTS):
            table.watch_for(f"{cell} IS NOT NULL", cell)
