"""Where the recipe comes from: the user's, then a known system's, and a guess last."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from agentlab.data.execution.fitting import Headers, fit, kept_recipe, kept_recipes, system_recipe
from agentlab.data.execution.remarks import Remarks
from agentlab.data.guess import guess_recipe
from agentlab.data.guess.currency import settle_currency
from agentlab.data.guess.flags import apply_flags
from agentlab.data.options import ReadOptions
from agentlab.data.parsing.roles import Figure, figure_of
from agentlab.data.parsing.vocabulary import STATUS
from agentlab.data.recipe import Recipe, read_recipe
from agentlab.data.sources.table import RawTable
from agentlab.registry import Registry

_SETTINGS = ("table", "sheet", "encoding", "decimal", "date_order")


def with_settings(options: ReadOptions, recipe: Recipe | None) -> ReadOptions:
    """What the recipe settles about opening the data, unless a flag does."""
    stated: dict[str, Any] = {
        name: getattr(options, name) or getattr(recipe, name, None) for name in _SETTINGS
    }
    return replace(options, **stated)


def _may_matter(header: str) -> bool:
    return header in STATUS or figure_of(header) in (Figure.DISCOUNT, Figure.REFUND)


@dataclass
class Chooser:
    options: ReadOptions
    given: Recipe | None
    need_revenue: bool
    remarks: Remarks = field(default_factory=Remarks)

    @cached_property
    def kept(self) -> dict[Path, Recipe]:
        return {} if self.given else kept_recipes()

    @cached_property
    def systems(self) -> list[Recipe]:
        return [read_recipe(path) for path in Registry().recipes]

    def users_recipe(self, headers: Sequence[str]) -> Recipe | None:
        path = kept_recipe(self.kept, headers)
        if path is None:
            return self.given
        self.remarks.add("kept_recipe", path=path.as_posix())
        known = Headers(headers, self.kept[path].aliases).present(self.kept[path].headers)
        if new := [header for header in headers if header not in known and _may_matter(header)]:
            self.remarks.add("new_columns", columns=", ".join(new))
        # A period belongs to one run: next month's export would fall outside it.
        return self.kept[path].edited(name="given", start=None, end=None)

    def recipe(self, table: RawTable, stated: Recipe | None) -> Recipe:
        """In the table's own headers, with the flags applied."""
        options = replace(with_settings(self.options, stated), table=None)
        if stated:
            recipe = fit(stated, table.headers)
        elif system := system_recipe(self.systems, table.headers):
            recipe = settle_currency(system, table, options)
        else:
            return guess_recipe(table, options, need_revenue=self.need_revenue)
        return apply_flags(recipe, options, table)
