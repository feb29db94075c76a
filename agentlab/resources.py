"""The prompts and samples that ship with the package."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from agentlab.errors import UserError

SETTINGS_FILE = "agentlab.toml"
_given_prompts: ContextVar[Mapping[str, str] | None] = ContextVar("prompts", default=None)


def bundled(name: str) -> Path:
    """The `prompts` or `samples` folder: inside a wheel, or at the root of a checkout."""
    package = Path(__file__).parent
    in_wheel = package / "_data" / name
    return in_wheel if in_wheel.is_dir() else package.parent / name


def prompt(name: str) -> str:
    """A prompt's text. A copy beside the settings file, as `init` writes it, wins."""
    if (given := _given_prompts.get()) and name in given:
        return given[name]
    edited = Path("prompts", f"{name}.md")
    if Path(SETTINGS_FILE).is_file() and edited.is_file():
        return read_text(edited).strip()
    return read_text(bundled("prompts") / edited.name).strip()


@contextmanager
def using_prompts(texts: Mapping[str, str]) -> Iterator[None]:
    """Have `prompt` give these texts, by name, in this task and those that it starts."""
    token = _given_prompts.set(texts)
    try:
        yield
    finally:
        _given_prompts.reset(token)


def read_text(path: Path) -> str:
    """The text of a file that a person saved, with its line endings made uniform."""
    from charset_normalizer import from_bytes

    try:
        data = path.read_bytes()
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}.", hint="Check the path.") from error
    # Left to itself, the library takes cp1252 for cp1250, and a short UTF-8 text for cp1252.
    likely = ["utf_8", "utf_16", "cp1252"]
    matches = from_bytes(data, cp_isolation=likely, threshold=10, preemptive_behaviour=False)
    match = min(matches, key=lambda match: match.encoding != "utf_8", default=None)
    if match is None or "\0" in str(match):
        raise UserError(f"{path} is not a text file.", hint="Save it as UTF-8 text.")
    return str(match).replace("\r\n", "\n").replace("\r", "\n")
