"""From a chat message to the arguments of `analyse`: a file, flags, and perhaps a question."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path

from google.genai import types

from agentlab.analyst.reading import ReadOptions
from agentlab.errors import UserError
from agentlab.figures.text import fold
from agentlab_plugins.adk_apps.chat import attachments_of, text_of

_FLAGS = ("lang", *(field.name for field in fields(ReadOptions) if field.name != "table"))
_FLAG = re.compile(r"""(?<!\S)--([a-z][\w-]*)(?:[= ]+(?:"([^"]*)"|'([^']*)'|(\S+)))?""")
# Only these endings name a file, so that no message can have a key or a setting read.
_ENDING = re.compile(r"\.(?:csv|tsv|txt|xls[xmb]?|ods|parquet)(?:\.gz)?(?![\w/-]|\.\w)", re.I)
_WORD_START = re.compile(r"""(?<![^\s"'`«“(’])[^\s"'`«“(]""")
_QUOTES = "\"'`«»“”()\u00a0 "
_LONGEST_PATH = 255
_LONGEST_MESSAGE = 5_000
# A message made of these words alone asks for the report, and nothing more.
_COURTESIES = re.compile(
    r"\b(?:analy[sz]\w*|report|rapport|file|fichier|export|please|thanks|merci|s[tv]p|hello|bonjour"
    r"|write|make|fais|moi|me|this|the|an?|on|of|for|ce|le|un|sur|de|du)\b|[\W_]"
)
_HOW = "Attach a CSV, Excel or Parquet export, or name one that is in the working folder."


@dataclass(frozen=True)
class Order:
    file: Path | types.Blob
    flags: dict[str, str]
    question: str | None


def read_order(messages: Sequence[types.Content]) -> Order:
    """What the last message asks. With no file it is about the latest one, and keeps its flags."""
    flags: dict[str, str] = {}
    question: str | None = None
    for message in reversed(messages):
        text = _checked(text_of(message))
        given = {name.replace("-", "_"): "".join(value) for name, *value in _FLAG.findall(text)}
        flags = {name: value for name, value in given.items() if name in _FLAGS and value} | flags
        file, rest = _file_in(message, _FLAG.sub("", text))
        # Flags alone answer a refusal, and the question that met it still stands.
        if question is None and rest.strip():
            question = (
                " ".join(rest.split()).lstrip(":, ") if _COURTESIES.sub("", fold(rest)) else ""
            )
        if message is messages[-1]:
            _check_flags(given)
            if not (file or given or question):
                break  # A word of thanks must not pay for the same report again.
        if file:
            return Order(file, flags, question or None)
    raise UserError("There is nothing to analyse.", hint=_HOW)


def _checked(text: str) -> str:
    if len(text) > _LONGEST_MESSAGE:
        raise UserError(f"The message is over {_LONGEST_MESSAGE:,} characters.", hint=_HOW)
    # Taken for a question, a database's address would carry its password to the model.
    if "://" in text:
        raise UserError("An address is not followed.", hint=_HOW)
    return text


def _check_flags(given: dict[str, str]) -> None:
    for name, value in given.items():
        if name not in _FLAGS or not value:
            known = ", ".join(f"--{flag}" for flag in _FLAGS)
            raise UserError(
                f"--{name} is not an option here, or has no value.".replace("_", "-"),
                hint=f"Write one of {known.replace('_', '-')}, then its value.",
            )


def _file_in(message: types.Content, text: str) -> tuple[Path | types.Blob | None, str]:
    """The message's file, and its text without the file's name, which no model is told."""
    attached = [part.inline_data for part in attachments_of(message)]
    if None in attached:
        raise UserError("An address is not followed.", hint=_HOW)
    files: list[Path | types.Blob] = [blob for blob in attached if blob]
    for blob in filter(None, attached):
        text = text.replace(blob.display_name or "", "")
    while not attached and (ending := _ENDING.search(text)):
        start, path = _named(text[: ending.end()])
        files += [path] * (path not in files)
        text = text[:start].rstrip(_QUOTES) + " " + text[ending.end() :].lstrip(_QUOTES)
    if len(files) > 1:
        raise UserError("The analyst reads one file at a time.", hint="Send them one by one.")
    return next(iter(files), None), text


def _named(text: str) -> tuple[int, Path]:
    """The file whose name ends the text, and where the name starts: it may hold spaces."""
    starts = [
        word.start() for word in _WORD_START.finditer(text, max(0, len(text) - _LONGEST_PATH))
    ]
    for start in starts:
        if path := _in_working_folder(text[start:]):
            return start, path
    raise UserError(f"The working folder has no file {text.split()[-1][-80:]!r}.", hint=_HOW)


def _in_working_folder(name: str) -> Path | None:
    """Neither outside it, even through a link, nor hidden, as other people's attachments are."""
    try:
        path = Path(name).resolve(strict=True).relative_to(Path.cwd().resolve())
    except (OSError, ValueError, RuntimeError):
        return None
    hidden = any(part.startswith(".") for part in path.parts)
    return path if path.is_file() and not hidden else None
