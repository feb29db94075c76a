"""From a chat message to what the analyst is asked: a file, flags, and perhaps a question."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from google.genai import types

from agentlab.data.options import ReadOptions
from agentlab.errors import UserError
from agentlab.figures.text import fold
from agentlab_plugins.adk_apps.chat import attachments_of, text_of

# No flag that names a path or a table, and none that opens a column to the model.
_FLAGS = (
    *("lang", "measure", "date-column", "date-order", "sheet", "encoding", "decimal", "currency"),
    *("where", "from", "to", "by", "all-rows"),
)
_FLAG = re.compile(
    r"""(?<!\S)--(all-rows\b|[a-z][\w-]*)(?:(?<!all-rows)[= ]+(?:"([^"]*)"|'([^']*)'|(\S+)))?"""
)
# Only these endings name a file, so that no message can have a key or a setting read.
_ENDING = re.compile(r"\.(?:csv|tsv|txt|xls[xmb]?|ods|parquet|zip)(?:\.gz)?(?![\w/-]|\.\w)", re.I)
_WORD_START = re.compile(r"""(?<![^\s"'`«“(’])[^\s"'`«“(]""")
_QUOTES = "\"'`«»“”()\u00a0 "
_LONGEST_PATH = 255
_LONGEST_MESSAGE = 5_000
# A message made of these words alone asks no question.
_COURTESIES = re.compile(
    r"\b(?:analy[sz]\w*|report|rapport|file|fichier|export|write|make|fais|moi|me|this|the|an?|on|of"
    r"|for|ce|le|un|sur|de|du|please|s[tv]p|hello|hi|hey|there|good|morning|afternoon|evening"
    r"|bonjour|bonsoir|salut|coucou|thanks?|thx|you|very|so|much|many|lot|cheers|merci|beaucoup|bien"
    r"|ok|okay|yes|no|oui|non|d.accord|great|nice|perfect|cool|super|parfait|top|bye|goodbye"
    r"|au revoir|help|aide|test|what can you do|how are you|ca va)\b|[\W_]"
)
_HOW = "Attach a CSV, Excel or Parquet export, or name one that is in the working folder."

_Flags = dict[str, list[str]]


@dataclass(frozen=True)
class Order:
    file: Path | types.Blob
    flags: _Flags
    question: str | None
    is_follow_up: bool
    """The question came after the file: it wants an answer, and no new report."""

    @property
    def lang(self) -> str | None:
        return self._last("lang")

    @property
    def reading(self) -> ReadOptions:
        return ReadOptions(
            measure=self._last("measure"),
            date_column=self._last("date-column"),
            date_order=self._last("date-order"),
            sheet=self._last("sheet"),
            encoding=self._last("encoding"),
            decimal=self._last("decimal"),
            currency=self._last("currency"),
            where=tuple(self.flags.get("where", ())),
            start=self._last("from"),
            end=self._last("to"),
            all_rows="all-rows" in self.flags,
            by=tuple(self.flags.get("by", ())),
        )

    def _last(self, flag: str) -> str | None:
        return self.flags[flag][-1] if flag in self.flags else None


def read_order(messages: Sequence[types.Content]) -> Order | None:
    """What the last message asks, or None if it only greets or thanks, or if no file was given.

    With no file it is about the latest one, and keeps its flags.
    """
    flags: _Flags = {}
    question: str | None = None
    is_follow_up = False
    for message in reversed(messages):
        is_last = message is messages[-1]
        if not is_last and _is_refused(text_of(message)):
            continue
        text = _checked(text_of(message))
        given = _flags_in(text)
        flags = given | flags
        file, rest = _file_in(message, _FLAG.sub("", text))
        # Flags alone answer a refusal, and the question that met it still stands.
        if question is None and _COURTESIES.sub("", fold(rest)):
            question, is_follow_up = " ".join(rest.split()).lstrip(":, "), file is None
        if is_last and not (file or given or question):
            return None
        if file:
            return Order(file, flags, question, is_follow_up)
    return None


def _is_refused(text: str) -> bool:
    """A mistake in an earlier message must not come back with each new one."""
    try:
        _flags_in(_checked(text))
    except UserError:
        return True
    return False


def _checked(text: str) -> str:
    if len(text) > _LONGEST_MESSAGE:
        raise UserError(f"The message is over {_LONGEST_MESSAGE:,} characters.", hint=_HOW)
    # Taken for a question, a database's address would carry its password to the model.
    if "://" in text:
        raise UserError("An address is not followed.", hint=_HOW)
    return text


def _flags_in(text: str) -> _Flags:
    flags: _Flags = {}
    for name, *spellings in _FLAG.findall(text):
        value = "".join(spellings)
        if name not in _FLAGS or not (value or name == "all-rows"):
            raise UserError(
                f"--{name} is not an option here, or has no value.",
                hint=f"Write one of --{', --'.join(_FLAGS)}, then its value.",
            )
        flags.setdefault(name, []).append(value)
    return flags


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
        if path not in files:
            files.append(path)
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
