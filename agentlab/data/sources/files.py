"""Files, folders and zips as tables. The content decides the format, whatever the name."""

import os
import shutil
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path, PurePath

from agentlab.data.options import ReadOptions
from agentlab.data.sources.currency_signs import with_currency_column
from agentlab.data.sources.notes import note
from agentlab.data.sources.parquet import open_parquet
from agentlab.data.sources.scratch import is_out_of_room, no_room
from agentlab.data.sources.table import RawTable
from agentlab.data.sources.text import open_text
from agentlab.data.sources.totals import without_totals
from agentlab.data.sources.unpacking import NotATable, gunzipped, unzipped
from agentlab.data.sources.wide import unpivoted
from agentlab.data.sources.workspace import Workspace
from agentlab.errors import UserError

DATA_SUFFIXES = (
    *(".csv", ".tsv", ".txt", ".tab", ".parquet", ".gz", ".zip"),
    *(".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
)
"""What is read in a folder or a zip."""
_OTHER_KINDS = {
    b"%PDF": "a PDF document",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"GIF8": "a picture",
    b"RIFF": "a picture or a recording",
    b"II*\0": "a picture",
}
_ZIPPED_DOCUMENTS = {
    "word/document.xml": "a Word document",
    "ppt/presentation.xml": "a PowerPoint presentation",
}
_ZIPPED_WORKBOOKS = ("xl/workbook.xml", "xl/workbook.bin", "content.xml")
_DEEPEST_ARCHIVE = 2


def open_files(paths: Sequence[str], options: ReadOptions, workspace: Workspace) -> list[RawTable]:
    """One table for each file, or for each group of like sheets, without its total rows."""
    options.validate()
    if options.table is not None and len(paths) == 1 and not _holds_several(Path(paths[0])):
        raise UserError("--table applies only to a database or several files.", hint="Remove it.")
    opener = _Opener(options, workspace)
    try:
        tables = [table for path in paths for table in opener.open_path(Path(path))]
    except OSError as error:
        if is_out_of_room(error):
            raise no_room() from error
        where = display_name(str(error.filename or paths[0]))
        raise UserError(f"{where}: {error.strerror}.", hint="Check the path.") from error
    if options.sheet is not None and not opener.met_workbook:
        raise UserError("--sheet applies only to a workbook.", hint="Remove --sheet.")
    if opener.skipped:
        tables[0].notes.append(note("files_skipped", names=", ".join(opener.skipped)))
    return [with_currency_column(unpivoted(without_totals(table))) for table in tables]


def display_name(name: str) -> str:
    """A name saved by an older system may be Latin-1, which cannot be printed or stored as is."""
    try:
        name.encode()
    except UnicodeEncodeError:
        return os.fsencode(name).decode("latin-1")
    return name


class _Opener:
    def __init__(self, options: ReadOptions, workspace: Workspace) -> None:
        self._options = options
        self._workspace = workspace
        self.skipped: list[str] = []
        self.met_workbook = False

    def open_path(self, path: Path) -> list[RawTable]:
        name = display_name(path.absolute().name)
        if path.is_dir():
            found = ((file, display_name(file.name)) for file in data_files(path))
            return self._open_each(found, name, depth=0)
        if path.exists() and not path.is_file():
            raise UserError(f"{name} is not a file.", hint="Save the export, and pass that file.")
        return self._open_file(path, name, depth=0)

    def _open_each(
        self, files: Iterable[tuple[Path, str]], container: str, depth: int
    ) -> list[RawTable]:
        tables = []
        for path, name in files:
            try:
                tables += self._open_file(path, PurePath(name).name, depth)
            except NotATable:
                self.skipped.append(name)
        if not tables:
            raise UserError(
                f"{container} holds no table of sales.",
                hint="Put CSV, Excel or Parquet exports in it.",
            )
        return tables

    def _open_file(self, path: Path, name: str, depth: int) -> list[RawTable]:
        workspace = self._workspace
        if _signature(path).startswith(b"\x1f\x8b"):
            path = gunzipped(path, name, workspace)
        elif display_name(str(path.absolute())) != str(path.absolute()):
            # DuckDB takes only paths in UTF-8.
            path = shutil.copyfile(path, workspace.folder / workspace.new_name("copy"))
        signature = _signature(path)
        members = _members(path) if signature == b"PK\x03\x04" else []
        for start, kind in _OTHER_KINDS.items():
            if signature.startswith(start):
                raise NotATable(name, kind)
        for member, kind in _ZIPPED_DOCUMENTS.items():
            if member in members:
                raise NotATable(name, kind)
        if members and not any(member in members for member in _ZIPPED_WORKBOOKS):
            if depth == _DEEPEST_ARCHIVE:
                raise UserError(f"{name} is a zip within zips.", hint="Unzip it.")
            wanted = sorted(member for member in members if _is_data(PurePath(member)))
            return self._open_each(unzipped(path, name, wanted, workspace), name, depth + 1)
        if signature in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
            from agentlab.data.sources.workbook import open_workbook

            self.met_workbook = True
            return open_workbook(path, name, self._options.sheet, workspace)
        if signature == b"PAR1":
            return [open_parquet(path, name, workspace)]
        return [open_text(path, name, self._options.encoding, workspace)]


def data_files(folder: Path) -> Iterator[Path]:
    """Subfolders are read only when the folder has no file of its own: one may hold reports."""
    entries = sorted(entry for entry in folder.iterdir() if not entry.name.startswith("."))
    files = [entry for entry in entries if entry.is_file() and _is_data(PurePath(entry.name))]
    yield from files
    for entry in entries:
        if not files and entry.is_dir() and not entry.is_symlink():
            yield from data_files(entry)


def _is_data(path: PurePath) -> bool:
    """Office leaves `~$` lock files, and macOS a `__MACOSX` folder in each zip."""
    hidden = path.name.startswith((".", "~$")) or "__MACOSX" in path.parts
    about_the_data = path.stem.lower() in ("readme", "license", "licence", "requirements")
    return path.suffix.lower() in DATA_SUFFIXES and not hidden and not about_the_data


def _holds_several(path: Path) -> bool:
    return path.is_dir() or zipfile.is_zipfile(path)


def _signature(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(4)


def _members(path: Path) -> list[str]:
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.namelist()
    except zipfile.BadZipFile:
        return []
