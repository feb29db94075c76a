"""From what the user names, and their flags, to an open `Dataset`."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

from agentlab.data.dataset import Dataset
from agentlab.data.execution.account import Loaded, RowEngine, make_dataset
from agentlab.data.execution.cache import TableCache
from agentlab.data.execution.local import stored_rows
from agentlab.data.execution.remarks import Remarks
from agentlab.data.folder import is_database, is_report_folder, saved_sources, without_password
from agentlab.data.interruption import on_interruption
from agentlab.data.options import ReadOptions
from agentlab.data.questions import Doubt
from agentlab.data.recipe import RECIPE_FILE, Recipe, read_recipe
from agentlab.data.sources.workspace import open_workspace
from agentlab.errors import UserError

_NO_FLAGS = ReadOptions()


@contextmanager
def open_dataset(
    sources: Sequence[str], options: ReadOptions = _NO_FLAGS, *, need_revenue: bool = False
) -> Iterator[Dataset]:
    """`sources` are files, folders and zips, or one database URL, or one report's folder.

    Where the data allows several readings, raises a `Question` that gives the total of each.
    """

    def read(answered: ReadOptions) -> tuple[Decimal | None, Recipe]:
        with _open(sources, answered, need_revenue) as dataset:
            return dataset.reading.revenue, dataset.recipe

    with ExitStack() as stack:
        try:
            dataset = stack.enter_context(_open(sources, options, need_revenue))
        except Doubt as doubt:
            raise doubt.as_question(options, read) from None
        yield dataset


@contextmanager
def _open(sources: Sequence[str], options: ReadOptions, need_revenue: bool) -> Iterator[Dataset]:
    options.validate()
    if not sources:
        raise UserError("No data was named.", hint="Pass an export, or a database URL.")
    if len(sources) > 1 and any(map(is_database, sources)):
        raise UserError("A database is read alone.", hint="Pass one URL, or only files.")
    remarks = Remarks()
    given = read_recipe(Path(options.recipe)).edited(name="given") if options.recipe else None
    if len(sources) == 1 and not is_database(sources[0]) and is_report_folder(sources[0]):
        folder = Path(sources[0])
        given = given or read_recipe(folder / RECIPE_FILE)
        sources, has_changed = saved_sources(folder)
        if has_changed:
            remarks.add("changed")

    if is_database(sources[0]):
        from agentlab.data.databases import open_database
        from agentlab.data.execution.choosing import Chooser

        located = [without_password(sources[0])]
        opened = open_database(sources[0], Chooser(options, given, need_revenue))
    else:
        located = list(dict.fromkeys(os.path.abspath(source) for source in sources))  # noqa: PTH100
        opened = _open_files(located, options, given, need_revenue)
    with opened as (engine, loaded):
        if need_revenue and not loaded.recipe.revenue:
            raise UserError(
                "The recipe gives no revenue.", hint="Add [revenue] to it, or pass --measure."
            )
        loaded = replace(loaded, remarks=loaded.remarks + remarks)
        yield make_dataset(engine, loaded, located, options.where)


@contextmanager
def _open_files(
    paths: Sequence[str], options: ReadOptions, given: Recipe | None, need_revenue: bool
) -> Iterator[tuple[RowEngine, Loaded]]:
    with open_workspace() as workspace:
        on_interruption(workspace.engine.interrupt)
        cache = TableCache(paths)
        loaded = None
        if given and replace(options, recipe=None) == _NO_FLAGS:
            loaded = cache.attach(workspace, given)
        if loaded is None:
            # A follow-up question on a large file is mostly the time of its imports.
            from agentlab.data.execution.choosing import Chooser
            from agentlab.data.execution.files import FileLoader

            chooser = Chooser(options, given, need_revenue)
            loaded = FileLoader(chooser, cache, workspace).load_files(paths)
        yield stored_rows(workspace), loaded
