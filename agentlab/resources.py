"""The prompts and samples that ship with the package."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from agentlab.errors import UserError

SETTINGS_FILE = "agentlab.toml"
UNFIT_PROMPT = (
    "was edited for an earlier release, and is not used. Move your changes into a current prompt "
    "(`agentlab init --prompt NAME` copies one; CHANGELOG.md says which), and delete it."
)
_PLACEHOLDER = re.compile(r"\{[a-z_]{3,}\}")
_given_prompts: ContextVar[Mapping[str, str] | None] = ContextVar("prompts", default=None)
# Release 0.1.0 copied these into every working folder, where they would hide their successors.
_RELEASED_PROMPTS = {
    "analyst": "e901bf612de309f5",
    "analyst_builtin": "a34c52486325e7c0",
    "analyst_repair": "3275e42d93790f58",
    "analyst_sandbox": "436204aef0a51324",
    "analyst_tool": "abb213d6484281fa",
    "answer_format": "becf8701edda8d3d",
    "judge": "482da49f15a7eefe",
    "landing": "b463dd9c2cefee30",
    "planner": "45b1e3be908d8f6a",
    "researcher": "ded235fa648f8115",
    "researcher_repair": "1b906246ebb42bff",
    "retry": "ca5d83290305c2e1",
    "tool_read": "9b68f852edb7799f",
    "tool_search": "d640de994bc67afc",
    "writer": "4597e3e72ddbb5c9",
    "writer_repair": "68cfa44c73d88a75",
}


def bundled(name: str) -> Path:
    """The `prompts` or `samples` folder: inside a wheel, or at the root of a checkout."""
    package = Path(__file__).parent
    in_wheel = package / "_data" / name
    return in_wheel if in_wheel.is_dir() else package.parent / name


def prompt(name: str) -> str:
    """A prompt's text. The user's edit of it, in `prompts/` beside the settings file, wins."""
    if (given := _given_prompts.get()) and name in given:
        return given[name]
    edited = _edited_prompt(name)
    return edited if edited is not None and _fits(name, edited) else _bundled_prompt(name)


def unfit_prompts() -> list[Path]:
    """The user's edits that no agent can use: of a retired prompt, or without its placeholders."""
    edits = {name: _edited_prompt(name) for name in _RELEASED_PROMPTS}
    unfit = (name for name, text in edits.items() if text is not None and not _fits(name, text))
    return [Path("prompts", f"{name}.md") for name in unfit]


def _edited_prompt(name: str) -> str | None:
    path = Path("prompts", f"{name}.md")
    if not Path(SETTINGS_FILE).is_file() or not path.is_file():
        return None
    text = read_text(path).strip()
    digest = hashlib.sha256(text.encode()).hexdigest()[:16]
    return None if digest == _RELEASED_PROMPTS.get(name) else text


def _fits(name: str, text: str) -> bool:
    if not (bundled("prompts") / f"{name}.md").is_file():
        return False
    return all(placeholder in text for placeholder in _PLACEHOLDER.findall(_bundled_prompt(name)))


def _bundled_prompt(name: str) -> str:
    return (bundled("prompts") / f"{name}.md").read_text(encoding="utf-8").strip()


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
