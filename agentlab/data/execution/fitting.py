"""Which recipe is meant for these headers, and that recipe in the file's own spelling."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from sqlglot import exp

from agentlab.data.execution.expressions import (
    column_names,
    parse_condition,
    parse_expression,
    with_columns,
)
from agentlab.data.recipe import ROLES, Choice, Deduction, PerOrder, Recipe, read_recipe
from agentlab.errors import UserError
from agentlab.figures.text import fold

KEPT_RECIPES = Path("recipes")
_LEAST_HEADERS_IN_COMMON = 0.75
"""Of the file's and of a kept recipe's: next month's export may gain and lose a few."""

AnyChoice = TypeVar("AnyChoice", bound=Choice)


@lru_cache(maxsize=4096)
def header_key(header: str) -> str:
    """The same for `Order ID`, `order_id` and `OrderId`, but not for `Tax` and `Tax %`."""
    return "".join(c for c in fold(header) if c.isalnum() or c in "%#€$£") or header


class Headers:
    """A table's headers, found under any spelling, or under a recipe's other names for them."""

    def __init__(self, headers: Sequence[str], aliases: dict[str, tuple[str, ...]]) -> None:
        self.names = list(headers)
        self._aliases = aliases
        self._by_key = {header_key(header): header for header in reversed(headers)}

    def find(self, name: str) -> str | None:
        for spelling in (name, *self._aliases.get(name, ())):
            if spelling in self.names:
                return spelling
            if header_key(spelling) in self._by_key:
                return self._by_key[header_key(spelling)]
        return None

    def present(self, names: Iterable[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(found for name in names if (found := self.find(name))))

    def missing_from(self, tree: exp.Expr) -> list[str]:
        return [name for name in column_names(tree) if self.find(name) is None]

    def respelt(self, text: str, tree: exp.Expr) -> str:
        if all(self.find(name) == name for name in column_names(tree)):
            return text
        tree = with_columns(tree, lambda name: exp.column(self.find(name) or name, quoted=True))
        return tree.sql("duckdb", normalize_functions="lower")


def fit(recipe: Recipe, names: Sequence[str], *, lenient: bool = False) -> Recipe:
    """A system's recipe is `lenient`: it drops the parts whose columns this export lacks.

    In a user's recipe such a part is an error, since a misspelt rule would change the total.
    """
    headers = Headers(names, recipe.aliases)

    def usable(texts: Sequence[str], part: str, condition: bool = False) -> str | None:
        parse = parse_condition if condition else parse_expression
        trees = [parse(text) for text in texts]
        for text, tree in zip(texts, trees, strict=True):
            if not headers.missing_from(tree):
                return headers.respelt(text, tree)
        if lenient and part != "revenue":
            return None
        raise UserError(
            f"The recipe's `{part}` names the column {headers.missing_from(trees[0])[0]!r},"
            " which the data lacks.",
            hint=f"Edit the recipe. The columns are {', '.join(map(repr, names[:60]))}.",
        )

    def chosen(choice: AnyChoice | None, part: str) -> AnyChoice | None:
        value = choice and usable([choice.value, *choice.otherwise], part)
        if choice is None or value is None:
            return None
        is_first = not headers.missing_from(parse_expression(choice.value))
        update = {"value": value, "otherwise": (), "name": choice.name if is_first else None}
        if isinstance(choice, Deduction) and choice.out_of:
            update["out_of"] = usable([choice.out_of], part)
        return choice.model_copy(update=update)

    changes: dict[str, Any] = {role: chosen(getattr(recipe, role), role) for role in ROLES}
    changes["deduct"] = tuple(
        fitted for deduction in recipe.deduct if (fitted := chosen(deduction, "deduct"))
    )
    changes["leave_out"] = tuple(
        rule.model_copy(update={"when": when, "otherwise": ()})
        for rule in recipe.leave_out
        if (when := usable([rule.when, *rule.otherwise], "leave_out", condition=True))
    )
    if recipe.per_order and changes["order"]:
        weight = recipe.per_order.weight
        changes["per_order"] = PerOrder(
            columns=headers.present(recipe.per_order.columns),
            weight=weight and usable([weight], "per_order.weight"),
            why=recipe.per_order.why,
        )
    elif recipe.per_order and not lenient:
        raise UserError(
            "The recipe has `per_order` and no `order`.", hint="Name the order's column in [order]."
        )
    else:
        changes["per_order"] = None
    if _takes_off_tax(recipe.deduct) and not _takes_off_tax(changes["deduct"]):
        changes["tax"] = "unknown"
    return recipe.edited(
        headers=tuple(names),
        aliases={},
        currency_column=headers.present(recipe.currency_column)[:1],
        breakdowns=headers.present(recipe.breakdowns),
        share=headers.present(recipe.share),
        **changes,
    )


def _takes_off_tax(deductions: Iterable[Deduction]) -> bool:
    return any(deduction.kind == "tax" for deduction in deductions)


def system_recipe(recipes: Iterable[Recipe], names: Sequence[str]) -> Recipe | None:
    """The one that requires the most headers, among those that find all of theirs."""
    for recipe in sorted(recipes, key=lambda recipe: -len(recipe.headers)):
        headers = Headers(names, recipe.aliases)
        if recipe.headers and all(map(headers.find, recipe.headers)):
            try:
                return fit(recipe, names, lenient=True)
            except UserError:
                continue
    return None


def kept_recipes() -> dict[Path, Recipe]:
    return {path: read_recipe(path) for path in sorted(KEPT_RECIPES.glob("*.toml"))}


def kept_recipe(recipes: dict[Path, Recipe], names: Sequence[str]) -> Path | None:
    """The user's recipe for these headers: the closest, if it was written for much the same."""
    likeness = {path: _likeness(recipe, names) for path, recipe in recipes.items()}
    best = max(likeness.values(), default=(0.0, 0))
    if best[0] < _LEAST_HEADERS_IN_COMMON:
        return None
    first, *others = (path for path in recipes if likeness[path] == best)
    for other in others:
        if recipes[other] != recipes[first]:
            raise UserError(
                f"{first} and {other} are both recipes for these columns.",
                hint="Remove one, or name one with --recipe.",
            )
    return first


def _likeness(recipe: Recipe, names: Sequence[str]) -> tuple[float, int]:
    found = len(Headers(names, recipe.aliases).present(recipe.headers))
    if found == len(recipe.headers):
        return float(found > 0), found
    return found / max(len(recipe.headers), len(names)), found
