"""Command lines that users give as one text. No shell ever reads them."""

import os
import re
import shlex
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from agentlab.errors import UserError
from agentlab.runs.events import Record

_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_SHELL_OPERATORS = {"|", "||", "&", "&&", ";", "<", ">", ">>", "2>", "2>&1"}


class ScoreCommand(Record):
    words: tuple[str, ...]
    folder: Path
    """Where the bench was started, so that `resume` finds the same program."""

    def check(self) -> None:
        program = self.words[0]
        if not (shutil.which(program) or shutil.which(self.folder / program)):
            raise UserError(
                f"--score: no program {program!r} can be run.",
                hint='Name its interpreter too, as in --score "python grade.py".',
            )


def split_command(flag: str, text: str) -> tuple[str, ...]:
    """The words of a command, by a shell's rules for quotes."""
    # On Windows a backslash separates folders, and escapes nothing.
    escaped = text.replace("\\", "\\\\") if os.name == "nt" else text
    try:
        words = shlex.split(escaped)
    except ValueError as error:
        raise UserError(f"{flag} {text!r}: {error}.", hint="Close every quote.") from error
    if not words:
        raise UserError(f"{flag} has no command.", hint=f'Write {flag} "python my_program.py".')
    for word in words:
        if word in _SHELL_OPERATORS and word in text.split():
            raise UserError(
                f"{flag} {text!r} holds {word}, but no shell runs it.",
                hint="Put the line in a script, and name the script.",
            )
    return tuple(words)


def placeholders(command: Sequence[str]) -> set[str]:
    return {name for word in command for name in _PLACEHOLDER.findall(word)}


def fill(command: Sequence[str], values: Mapping[str, str]) -> list[str]:
    """Replace each `{NAME}` in one pass, so that braces in a value stay as they are.

    Braces around any other name are the command's own, as in a line of Python or of jq.
    """
    return [_PLACEHOLDER.sub(lambda m: values.get(m[1], m[0]), word) for word in command]
