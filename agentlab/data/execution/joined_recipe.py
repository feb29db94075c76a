"""What a join changes in a recipe: amounts that it repeats, and keys for which it gives names."""

from agentlab.data.execution.expressions import column_names, parse_expression
from agentlab.data.execution.joining import NAME_WORDS, Joined, Lookup
from agentlab.data.parsing.roles import is_document
from agentlab.data.parsing.words import words
from agentlab.data.recipe import Choice, Join, PerOrder, Recipe, quoted
from agentlab.figures.text import fold


def _is_table_of_orders(lookup: Lookup, recipe: Recipe) -> bool:
    key = next(iter(lookup.join.on))
    order = column_names(parse_expression(recipe.order.value)) if recipe.order else []
    return is_document(key) or key in order


def joins_for(recipe: Recipe, joined: Joined) -> tuple[Join, ...]:
    """Where the revenue is the order's own, an order without lines is a sale too."""
    amounts = set(column_names(parse_expression(recipe.revenue.value))) if recipe.revenue else None
    return tuple(
        lookup.join.model_copy(update={"keep_unmatched": True})
        if amounts and amounts <= set(lookup.names.values()) and _is_table_of_orders(lookup, recipe)
        else lookup.join
        for lookup in joined.lookups
    )


def counted_once_per_order(recipe: Recipe, joined: Joined) -> Recipe:
    """An amount from the table of orders stands on each line of its order, after the join."""
    amounts = [recipe.revenue, recipe.cost, recipe.profit, recipe.discount, recipe.refund]
    formulas = [parse_expression(choice.value) for choice in (*amounts, *recipe.deduct) if choice]
    for lookup in joined.lookups:
        key = next(iter(lookup.join.on))
        if not _is_table_of_orders(lookup, recipe):
            continue
        own = set(lookup.names.values())
        columns = [
            n for tree in formulas if own >= set(column_names(tree)) for n in column_names(tree)
        ]
        known = recipe.per_order or PerOrder(columns=(), why=f"They come from {lookup.stack.stem}.")
        if set(columns) - set(known.columns):
            every = tuple(dict.fromkeys([*known.columns, *columns]))
            recipe = recipe.edited(
                order=Choice(value=quoted(key), why="The key of the table of orders."),
                per_order=known.model_copy(update={"columns": every}),
            )
    return recipe


def named_by_lookups(recipe: Recipe, joined: Joined) -> Recipe:
    """A report should say `Lamp` and not `17`, provided that no two products are called Lamp."""
    for role in ("customer", "product"):
        for lookup in joined.lookups:
            key, choice = next(iter(lookup.join.on)), getattr(recipe, role)
            if choice and choice.value == quoted(key) and (name := _unique_name(lookup)):
                named = Choice(value=quoted(name), why=f"It names each {key}.")
                shown = dict.fromkeys(name if each == key else each for each in recipe.breakdowns)
                recipe = recipe.edited(**{role: named}, breakdowns=tuple(shown))
    return recipe


def _unique_name(lookup: Lookup) -> str | None:
    table = lookup.stack.table
    for column in table.columns:
        is_name = not set(words(column.name)).isdisjoint(NAME_WORDS) and column.name in lookup.names
        if is_name and table.complete and len(set(map(fold, column.counts))) == len(table.sample):
            return lookup.names[column.name]
    return None
