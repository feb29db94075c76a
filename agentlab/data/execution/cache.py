"""The typed rows of large files, kept so that the next question need not read them again.

They hold personal data, so they stay in the user's private cache, bounded in size and in age.
"""

import hashlib
import os
import shutil
import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path

import duckdb
from platformdirs import user_cache_path
from pydantic import TypeAdapter

from agentlab.data.execution.account import Loaded
from agentlab.data.folder import files_of
from agentlab.data.recipe import Recipe, literal, quoted
from agentlab.data.sources.workspace import Workspace

LEAST_SOURCE_BYTES = 20 * 2**20
"""Smaller files are read again in well under a second."""
MAX_CACHE_BYTES = 4 * 2**30
MAX_AGE_S = 7 * 24 * 3600
STORED = "store.typed"

_NO_SCOPE = {"where": (), "start": None, "end": None, "all_rows": False, "share": ()}


def _folder() -> Path:
    return user_cache_path("agentlab") / "tables"


class TableCache:
    def __init__(self, sources: Sequence[str]) -> None:
        # Taken before the reading, so that a file that changes meanwhile is never found again.
        files = {path: path.stat() for path in files_of(sources) if path.is_file()}
        self._source_bytes = sum(status.st_size for status in files.values())
        self.is_large = self._source_bytes >= LEAST_SOURCE_BYTES
        self._sources = [
            (str(path), status.st_size, status.st_mtime_ns, status.st_ctime_ns)
            for path, status in files.items()
        ]

    def _path(self, recipe: Recipe) -> Path:
        code = max(file.stat().st_mtime_ns for file in Path(__file__).parents[1].rglob("*.py"))
        rows = recipe.edited(**_NO_SCOPE, breakdowns=(), name="").model_dump_json()
        key = repr((self._sources, rows, code, duckdb.__version__))
        return _folder() / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.duckdb"

    def attach(self, workspace: Workspace, recipe: Recipe) -> Loaded | None:
        """Makes `STORED` the rows kept for this recipe, if there are any."""
        _remove_surplus()
        if not self.is_large or not (path := self._path(recipe)).is_file():
            return None
        try:
            workspace.fetch(f"ATTACH {literal(str(path))} AS store (READ_ONLY)")
            [(description,)] = workspace.fetch("FROM store.description")
        except duckdb.Error:
            workspace.fetch("DETACH DATABASE IF EXISTS store")
            return None
        return TypeAdapter(Loaded).validate_json(description).with_recipe(recipe)

    def create(self, workspace: Workspace) -> None:
        """Makes room for `STORED`: on disk for large files, so that memory stays bounded."""
        place = str(workspace.folder / "store.duckdb") if self.is_large else ":memory:"
        workspace.fetch(f"ATTACH IF NOT EXISTS {literal(place)} AS store")
        # No query depends on the order of the rows, and keeping it nearly doubles a large load.
        workspace.fetch(f"SET preserve_insertion_order = {not self.is_large}")

    def store(self, workspace: Workspace, rows: str, *, uncompressed: Collection[str]) -> None:
        """Fills `STORED` from a SELECT. Sources that may outgrow the cache are all compressed."""
        if not self.is_large or 2 * self._source_bytes > MAX_CACHE_BYTES:
            workspace.fetch(f"CREATE OR REPLACE TABLE {STORED} AS {rows}")
            return
        options = dict.fromkeys(uncompressed, "USING COMPRESSION uncompressed")
        columns = [
            f"{quoted(name)} {kind} {options.get(name, '')}"
            for name, kind, *_ in workspace.fetch(f"DESCRIBE FROM ({rows})")
        ]
        workspace.fetch(f"CREATE OR REPLACE TABLE {STORED} ({', '.join(columns)})")
        workspace.fetch(f"INSERT INTO {STORED} {rows}")

    def keep(self, workspace: Workspace, loaded: Loaded) -> None:
        if not self.is_large:
            return
        description = TypeAdapter(Loaded).dump_json(loaded, by_alias=True).decode()
        workspace.fetch(f"CREATE TABLE store.description AS SELECT {literal(description)}")
        workspace.fetch("DETACH store")
        path = workspace.folder / "store.duckdb"
        if path.stat().st_size <= MAX_CACHE_BYTES:
            # A cache that cannot be written only costs time.
            with suppress(OSError):
                path = _moved(path, self._path(loaded.recipe))
        workspace.fetch(f"ATTACH {literal(str(path))} AS store (READ_ONLY)")
        _remove_surplus()


def _moved(path: Path, destination: Path) -> Path:
    destination.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.chmod(0o600)
    try:
        return path.replace(destination)
    except OSError:
        # Across devices: no other run may meet half a file under its final name.
        partial = destination.with_suffix(f".{os.getpid()}.partial")
        try:
            shutil.copy(path, partial)
            return partial.replace(destination)
        finally:
            partial.unlink(missing_ok=True)


def _remove_surplus() -> None:
    """Keeps the newest tables that fit."""
    with suppress(OSError):
        files = [(path.stat(), path) for path in _folder().iterdir()]
        size = 0
        for status, path in sorted(files, key=lambda file: -file[0].st_mtime):
            size += status.st_size
            if size > MAX_CACHE_BYTES or time.time() - status.st_mtime > MAX_AGE_S:
                path.unlink()
