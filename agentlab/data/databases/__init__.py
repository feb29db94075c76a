"""A table or view in a database. A large one stays there, and only results come back."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from agentlab.data.databases.copies import copy_of, copy_of_sqlite
from agentlab.data.execution.account import Loaded, RowEngine
from agentlab.data.execution.cache import TableCache
from agentlab.data.execution.choosing import Chooser, with_settings
from agentlab.data.execution.files import FileLoader
from agentlab.data.execution.local import stored_rows
from agentlab.data.folder import without_password
from agentlab.data.interruption import on_interruption
from agentlab.data.sources.table import RawTable
from agentlab.data.sources.workspace import Workspace, open_workspace
from agentlab.errors import UserError

if TYPE_CHECKING:
    from agentlab.data.databases.server import Server


@contextmanager
def open_database(url: str, chooser: Chooser) -> Iterator[tuple[RowEngine, Loaded]]:
    if chooser.options.sheet is not None:
        raise UserError("--sheet applies only to a workbook.", hint="Remove --sheet.")
    name = with_settings(chooser.options, chooser.given).table
    with open_workspace() as workspace:
        on_interruption(workspace.engine.interrupt)
        if url.startswith(("sqlite:", "sqlite+")):
            table = copy_of_sqlite(url, name, workspace)
            yield _load_copy(table, chooser, workspace, table=name)
            return
        try:
            from agentlab.data.databases.server import connect
        except ImportError as error:
            raise UserError(
                "Reading a database needs the `database` extra.",
                hint="Install it: pip install 'sqlalchemy>=2.1' 'psycopg[binary]'.",
            ) from error
        with connect(url, without_password(url)) as server:
            yield _load(server, name, chooser, workspace)


def _load(
    server: "Server", name: str | None, chooser: Chooser, workspace: Workspace
) -> tuple[RowEngine, Loaded]:
    from agentlab.data.databases.in_place import load_in_place
    from agentlab.data.databases.tables import describe, read_sample

    table = describe(server, name)
    stated = chooser.users_recipe(table.headers)
    table = table.in_zone(stated.time_zone if stated else None)
    sample = read_sample(server, table)
    if sample.complete:
        copy = copy_of(sample, workspace)
        return _load_copy(copy, chooser, workspace, table=name, time_zone=table.time_zone)
    recipe = chooser.recipe(sample, stated).edited(table=name, time_zone=table.time_zone)
    return load_in_place(server, table, sample, recipe, chooser.remarks, workspace)


def _load_copy(
    copy: RawTable, chooser: Chooser, workspace: Workspace, **settings: str | None
) -> tuple[RowEngine, Loaded]:
    loaded = FileLoader(chooser, TableCache([]), workspace).load_table(copy)
    return stored_rows(workspace), loaded.with_recipe(loaded.recipe.edited(**settings))
