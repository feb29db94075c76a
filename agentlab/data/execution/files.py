"""From files to typed rows: open, stack, join, choose a recipe, and load."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from enum import IntEnum
from pathlib import Path

import duckdb
from sqlglot import exp

from agentlab.data.cells import Cells
from agentlab.data.execution.account import Loaded
from agentlab.data.execution.cache import STORED, TableCache
from agentlab.data.execution.choosing import Chooser, with_settings
from agentlab.data.execution.expressions import column_names, parse_expression
from agentlab.data.execution.fitting import header_key, kept_recipe
from agentlab.data.execution.joined_recipe import (
    counted_once_per_order,
    joins_for,
    named_by_lookups,
)
from agentlab.data.execution.joining import (
    Joined,
    join_remarks,
    join_tables,
    unreferenced,
)
from agentlab.data.execution.labels import merge_labels
from agentlab.data.execution.local import FileSource
from agentlab.data.execution.overlaps import mark_overlaps
from agentlab.data.execution.plan import FILE, Layout, plan_rows
from agentlab.data.execution.remarks import Remarks
from agentlab.data.execution.stacking import Stack, stack_alike
from agentlab.data.options import ReadOptions
from agentlab.data.questions import Answer, Doubt, listed
from agentlab.data.recipe import Recipe
from agentlab.data.sources.files import open_files
from agentlab.data.sources.table import RawTable
from agentlab.data.sources.workspace import Workspace
from agentlab.errors import UserError

_LEAST_VARIED_LABELS = 2_000


class _Evidence(IntEnum):
    NONE = 0
    DOUBTFUL = 1
    CLEAR = 2


class FileLoader:
    """Leaves the typed rows in `cache.STORED`."""

    def __init__(self, chooser: Chooser, cache: TableCache, workspace: Workspace) -> None:
        self.chooser = chooser
        self.cache = cache
        self.workspace = workspace

    def load_files(self, paths: Sequence[str]) -> Loaded:
        stacks = self.workspace.proving(lambda: self._open(paths))
        return self._load_sales(self.workspace.proving(lambda: self._sales_table(stacks)), stacks)

    def load_table(self, table: RawTable) -> Loaded:
        [stack] = stack_alike([table], self.workspace)
        return self._load_sales(stack, [stack])

    def _load_sales(self, sales: Stack, stacks: Sequence[Stack]) -> Loaded:
        proving = self.workspace.proving
        stated = self.chooser.users_recipe(_own_headers(sales))
        joins = stated.join if stated else ()
        joined = proving(lambda: join_tables(sales, stacks, joins, self.workspace))
        if joined.lookups:
            joins = proving(lambda: joins_for(self.chooser.recipe(joined.table, stated), joined))
            if joins != tuple(lookup.join for lookup in joined.lookups):
                joined = proving(lambda: join_tables(sales, stacks, joins, self.workspace))
        return proving(lambda: self._load(joined, stacks, stated))

    def _open(self, paths: Sequence[str]) -> list[Stack]:
        options = with_settings(self.chooser.options, self.chooser.given)
        # A kept recipe is found by its headers, which may show only in its own sheet or encoding.
        for path, recipe in self.chooser.kept.items():
            if recipe.sheet or recipe.encoding:
                with suppress(UserError):
                    stacks = self._stacks(paths, with_settings(options, recipe))
                    if any(kept_recipe({path: recipe}, _own_headers(stack)) for stack in stacks):
                        return stacks
        return self._stacks(paths, options)

    def _stacks(self, paths: Sequence[str], options: ReadOptions) -> list[Stack]:
        options = replace(options, table=self.chooser.options.table)
        return stack_alike(open_files(paths, options, self.workspace), self.workspace)

    def _sales_table(self, stacks: Sequence[Stack]) -> Stack:
        if name := self.chooser.options.table:
            return _named(stacks, name)
        if len(stacks) == 1:
            return stacks[0]
        given = self.chooser.given
        users = {Path(): given} if given else self.chooser.kept
        known = [stack for stack in stacks if kept_recipe(users, _own_headers(stack))]
        if len(known) == 1:
            return known[0]
        if given and given.table:
            return _named(stacks, given.table)
        candidates = unreferenced(stacks)
        if len(candidates) > 1:
            evidence = [self._evidence_of_revenue(stack, stacks) for stack in candidates]
            pairs = zip(candidates, evidence, strict=True)
            candidates = [stack for stack, level in pairs if level == max(evidence)]
        if len(candidates) > 1:
            raise Doubt(
                f"{listed(stack.table.name for stack in candidates)} have different columns, and"
                " each may hold the sales. To add them up, give them the same headers.",
                [Answer(stack.table.name, table=stack.stem) for stack in candidates],
            )
        return candidates[0]

    def _evidence_of_revenue(self, sales: Stack, stacks: Sequence[Stack]) -> _Evidence:
        try:
            table = join_tables(sales, stacks, (), self.workspace).table
            recipe = replace(self.chooser, need_revenue=True).recipe(table, self.chooser.given)
        except Doubt:
            return _Evidence.DOUBTFUL
        except UserError:
            return _Evidence.NONE
        return _Evidence.CLEAR if recipe.revenue else _Evidence.NONE

    def _load(self, joined: Joined, stacks: Sequence[Stack], stated: Recipe | None) -> Loaded:
        recipe = self._recipe(joined, stacks, stated)
        table = joined.table
        cells = Cells(table, decimal=recipe.decimal, date_order=recipe.date_order)
        rows, layout = plan_rows(recipe, FileSource(table, cells, wide=False))
        recipe = recipe.edited(
            decimal=recipe.decimal or cells.decimal,
            date_order=recipe.date_order or cells.date_order,
        )
        if loaded := self.cache.attach(self.workspace, recipe):
            return loaded
        self.cache.create(self.workspace)
        varied = _varied_labels(table, layout)
        if self._failure_to_store(rows, varied):
            rows, layout = plan_rows(recipe, FileSource(table, cells, wide=True))
            if failure := self._failure_to_store(rows, varied):
                raise UserError(
                    f"{table.name}: the recipe cannot be computed: {failure}",
                    hint="Check that its expressions do not mix numbers, texts and dates.",
                )
        merge_labels(self.workspace, STORED, table, layout)
        remarks = self.chooser.remarks + self._stack_remarks(joined.sales, layout)
        remarks += join_remarks(joined, stacks, self.workspace)
        for part in (*(part for stack in joined.stacks for part in stack.parts), table):
            remarks += Remarks(part.notes, part.warnings)
        if len(joined.sales.parts) > 1:
            layout = replace(layout, reasons=("overlap", *layout.reasons))
        loaded = Loaded(table.name, recipe, layout, remarks)
        self.cache.keep(self.workspace, loaded)
        return loaded

    def _recipe(self, joined: Joined, stacks: Sequence[Stack], stated: Recipe | None) -> Recipe:
        recipe = self.chooser.recipe(joined.table, stated)
        recipe = counted_once_per_order(recipe, joined)
        if not stated:
            recipe = named_by_lookups(recipe, joined)
        _check_stacked_columns(recipe, joined.sales)
        if not stated and not self.chooser.options.by:
            recipe = recipe.edited(breakdowns=tuple(b for b in recipe.breakdowns if b != FILE))
        return recipe.edited(
            headers=_own_headers(joined.sales),
            table=joined.sales.stem if sum(not s.table.optional for s in stacks) > 1 else None,
            join=tuple(lookup.join for lookup in joined.lookups),
        )

    def _failure_to_store(self, rows: exp.Select, varied: Collection[str]) -> str | None:
        try:
            self.cache.store(self.workspace, rows.sql("duckdb"), uncompressed=varied)
        except (duckdb.ConversionException, duckdb.BinderException) as error:
            return str(error).splitlines()[0][:200]
        return None

    def _stack_remarks(self, sales: Stack, layout: Layout) -> Remarks:
        remarks = Remarks()
        if len(sales.files) == 1:
            return remarks
        remarks.add("stacked", count=len(sales.files), files=listed(sales.files))
        if sales.lacking:
            remarks.add("partial_column", columns=", ".join(sales.lacking))
        return remarks + mark_overlaps(self.workspace, STORED, layout, sales.files, sales.lacking)


def _varied_labels(table: RawTable, layout: Layout) -> list[str]:
    """Order numbers and the like: to compress them takes a fifth of a load, and saves little."""
    labels = [layout.roles.get(role) for role in ("order", "customer")]
    return [
        column.identifier
        for column, raw in zip(layout.columns, table.columns, strict=True)
        if column in labels and raw.distinct >= _LEAST_VARIED_LABELS
    ]


def _own_headers(stack: Stack) -> tuple[str, ...]:
    return tuple(header for header in stack.table.headers if header != FILE)


def _named(stacks: Sequence[Stack], name: str) -> Stack:
    for stack in stacks:
        if header_key(name) in map(header_key, (stack.stem, *stack.files)):
            return stack
    raise UserError(
        f"None of the files is named {name!r}.",
        hint=f"Choose among {listed(stack.stem for stack in stacks)}.",
    )


def _check_stacked_columns(recipe: Recipe, sales: Stack) -> None:
    """A file that calls its amount something else would otherwise add nothing, unnoticed."""
    for choice in filter(None, (recipe.revenue, recipe.date)):
        tree = parse_expression(choice.value)
        names = column_names(tree)
        lacking = [name for name in names if name in sales.lacking]
        if lacking and (lacking == names or not tree.find(exp.Coalesce)):
            raise UserError(
                f"{sales.lacking[lacking[0]]} has no column {lacking[0]!r}, unlike the others.",
                hint="Give that column the same header in each file, or leave this file out.",
            )
