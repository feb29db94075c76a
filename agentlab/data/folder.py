"""What a report's folder keeps of the reading, so that it can be done again. Never the rows."""

import hashlib
import json
import re
from collections.abc import Sequence
from pathlib import Path
from string import Template
from typing import TYPE_CHECKING

from agentlab.data.recipe import RECIPE_FILE
from agentlab.errors import UserError

if TYPE_CHECKING:
    from agentlab.data.dataset import Dataset

SOURCES_FILE = "sources.json"
SCRIPT_FILE = "analyse.py"
_KEY_FIGURES = ("revenue", "units", "orders", "customers", "average_order", "profit", "margin")
_MOST_BREAKDOWNS = 8
_HASHED_BYTES = 16 * 2**20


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


def files_of(sources: Sequence[str]) -> list[Path]:
    """The files that these paths name, and those that may be read in the folders among them."""
    files: list[Path] = []
    for path in map(Path, sources):
        if path.is_dir():
            from agentlab.data.sources.files import data_files  # Slow to import.

            files += data_files(path)
        else:
            files.append(path)
    return files


def fingerprint(sources: Sequence[str]) -> str:
    """Changes when a file does, without reading all of a large one. A database gives its URL's."""
    if is_database(sources[0]):
        return hashlib.sha256(without_password(sources[0]).encode()).hexdigest()
    digest = hashlib.sha256()
    try:
        for path in filter(Path.is_file, files_of(sources)):
            with path.open("rb") as file:
                digest.update(file.read(_HASHED_BYTES))
                if file.read(1):
                    status = path.stat()
                    digest.update(f"{status.st_size} {status.st_mtime_ns}".encode())
    except OSError as error:
        raise UserError(f"{error.filename}: {error.strerror}.", hint="Check the path.") from error
    return digest.hexdigest()


def save_reading(dataset: "Dataset", folder: Path) -> None:
    """Writes `recipe.toml`, `sources.json` and `analyse.py`."""
    from agentlab.data.query import available

    (folder / RECIPE_FILE).write_text(dataset.recipe.to_toml(), encoding="utf-8")
    sources = {"format": 1, "sources": dataset.sources, "fingerprint": fingerprint(dataset.sources)}
    (folder / SOURCES_FILE).write_text(json.dumps(sources, indent=2) + "\n", encoding="utf-8")
    keys = [column.name for column in dataset.breakdowns[:_MOST_BREAKDOWNS]]
    if "date" in dataset.roles:
        keys.insert(0, dataset.grain if dataset.grain in ("quarter", "year") else "month")
    # Text from the data enters the script only inside string literals.
    template = Template(Path(__file__).with_name("analyse.py.txt").read_text(encoding="utf-8"))
    script = template.substitute(
        sources=repr(list(dataset.sources)),
        measures=repr([name for name in _KEY_FIGURES if name in map(str, available(dataset))]),
        keys=repr(keys),
    )
    (folder / SCRIPT_FILE).write_text(script, encoding="utf-8")


def is_report_folder(source: str) -> bool:
    folder = Path(source)
    if (folder / SOURCES_FILE).is_file() and (folder / RECIPE_FILE).is_file():
        return True
    if (folder / "rapport.md").is_file() and (folder / "journal.jsonl").is_file():
        raise UserError(
            f"{source} is a report's folder that holds no recipe.",
            hint="Pass the export itself, or run `agentlab analyse` on it again.",
        )
    return False


def saved_sources(folder: Path) -> tuple[list[str], bool]:
    """What the report was made from, and whether that has changed since."""
    try:
        saved = json.loads((folder / SOURCES_FILE).read_text(encoding="utf-8"))
        first, *others = map(str, saved["sources"])
        sources, recorded = [first, *others], saved["fingerprint"]
    except (OSError, ValueError, KeyError, TypeError):
        raise UserError(
            f"{folder / SOURCES_FILE} is damaged.",
            hint=f"Pass the export itself, with --recipe {folder / RECIPE_FILE}.",
        ) from None
    for source in sources:
        if not is_database(source) and not Path(source).exists():
            raise UserError(
                f"The report in {folder} was made from {source}, which is no longer there.",
                hint=f"Pass the export itself, with --recipe {folder / RECIPE_FILE}.",
            )
    return sources, fingerprint(sources) != recorded
