"""Results go to stdout; progress, notices and errors go to stderr."""

import json
import re
import sys

from rich.console import Console
from rich.text import Text

# Markup is off, so that text from a file or a model stays text. Style with `Text`.
out = Console(markup=False, highlight=False, emoji=False)
err = Console(markup=False, highlight=False, emoji=False, stderr=True)

SIMULATED = "SIMULATED: no real model answered; these figures say nothing of a model's quality."

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Foreign text without the control characters that a terminal would obey."""
    return _CONTROLS.sub("\ufffd", text)


def plain(text: str, style: str = "") -> Text:
    return Text(printable(text), style=style)


def notice(text: str, style: str = "yellow") -> None:
    err.print(plain(text, style), soft_wrap=True)


def print_error(cause: str, remedy: str, *, label: str = "Error") -> None:
    one_line = " ".join(cause.splitlines())
    err.print(Text.assemble((f"{label}: ", "bold red"), printable(one_line)), soft_wrap=True)
    notice(remedy, style="")


def print_json(document: object) -> None:
    # ASCII escapes keep the document whole in any locale, and harmless in any terminal.
    sys.stdout.write(json.dumps(document, indent=2, allow_nan=False) + "\n")
