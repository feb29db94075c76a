"""Results go to stdout; progress, notices and errors go to stderr."""

import json
import sys

from rich.console import Console
from rich.text import Text

from agentlab.figures.escaping import printable

# Markup is off, so that text from a file or a model stays text. Style with `Text`.
out = Console(markup=False, highlight=False, emoji=False)
err = Console(markup=False, highlight=False, emoji=False, stderr=True)

SIMULATED = "SIMULATED: no real model answered; this says nothing of a model's quality."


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
