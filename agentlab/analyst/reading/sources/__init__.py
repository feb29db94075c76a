"""From a path or a URL to a `Table`."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from agentlab.analyst.reading.options import ReadOptions
from agentlab.analyst.reading.sources.local import open_parquet
from agentlab.analyst.reading.sources.table import Table
from agentlab.analyst.reading.sources.text import open_text
from agentlab.analyst.reading.sources.unpacking import gunzipped
from agentlab.analyst.reading.sources.workspace import Workspace, open_workspace
from agentlab.errors import UserError

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def is_database(source: str) -> bool:
    return re.match(r"[A-Za-z][\w+]+://", source) is not None


def without_password(source: str) -> str:
    """A source that can be printed and stored. Query parameters may hold secrets too."""
    if not is_database(source):
        return source
    source = re.sub(
        r"(?i)[?&][^=&?]*(pass|pwd|secret|token|key|credential)[^=&]*=[^&]*", "", source
    )
    source = source if "?" in source else source.replace("&", "?", 1)
    return re.sub(r"(?s)^([^:]+://[^:/]*):.*@", r"\1@", source)


def source_fingerprint(source: str) -> str:
    """Changes when a file does, without reading all of a large one. A database gives its URL's."""
    if is_database(source):
        return hashlib.sha256(without_password(source).encode()).hexdigest()
    with _readable(source) as path, path.open("rb") as file:
        status, digest = path.stat(), hashlib.sha256(file.read(16 * 2**20))
        if file.read(1):
            digest.update(f"{status.st_size} {status.st_mtime_ns}".encode())
    return digest.hexdigest()


@contextmanager
def open_table(source: str, options: ReadOptions) -> Iterator[Table]:
    options.validate()
    with open_workspace() as workspace:
        if is_database(source):
            try:
                from agentlab.analyst.reading.sources.database import open_database
            except ImportError as error:
                raise UserError(
                    "Reading a database needs the `database` extra.",
                    hint="Install it: pip install 'sqlalchemy>=2.1' 'psycopg[binary]'.",
                ) from error
            _refuse_flag("--sheet", options.sheet, "a workbook")
            with open_database(source, without_password(source), options.table, workspace) as table:
                yield table
        else:
            _refuse_flag("--table", options.table, "a database URL")
            with _readable(source) as path:
                opened = _open_file(path, options, workspace)
            yield opened


def _open_file(path: Path, options: ReadOptions, workspace: Workspace) -> Table:
    """By content: exports are often named .xls or .csv whatever they hold."""
    name = path.name
    if _signature(path).startswith(b"\x1f\x8b"):
        path = gunzipped(path, workspace.folder)
    if _signature(path) in _WORKBOOK_SIGNATURES:
        from agentlab.analyst.reading.sources.workbook import open_workbook

        return open_workbook(path, name, options.sheet, workspace)
    _refuse_flag("--sheet", options.sheet, "a workbook")
    if _signature(path) == b"PAR1":
        return open_parquet(path, name, workspace)
    return open_text(path, name, options.encoding, workspace)


def _signature(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(4)


@contextmanager
def _readable(source: str) -> Iterator[Path]:
    path = Path(source)
    try:
        if path.exists() and not path.is_file():
            raise UserError(f"{source} is not a file.", hint="Pass the export itself.")
        yield path
    except OSError as error:
        raise UserError(f"{source}: {error.strerror}.", hint="Check the path.") from error


def _refuse_flag(flag: str, value: str | None, use: str) -> None:
    if value is not None:
        raise UserError(f"{flag} applies only to {use}.", hint=f"Remove {flag}.")
