"""Results go to stdout; progress, notices and errors go to stderr."""

import json
import logging
import os

from rich.console import Console
from rich.text import Text

from agentlab.figures.escaping import printable


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """A reader such as `head` has left: the command goes on, and keeps its exit code."""
        os.dup2(os.open(os.devnull, os.O_WRONLY), self.file.fileno())


# Markup is off, so that text from a file or a model stays text. Style with `Text`.
out = _Console(markup=False, highlight=False, emoji=False)
err = _Console(markup=False, highlight=False, emoji=False, stderr=True)

SIMULATED = "SIMULATED: no real model answered; this says nothing of a model's quality."


def plain(text: str, style: str = "") -> Text:
    return Text(printable(text), style=style)


def notice(text: str, style: str = "yellow") -> None:
    err.print(plain(text, style), soft_wrap=True)


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        notice(record.getMessage())


_NOTICES = _Notices()


def show_warnings() -> None:
    """What the gateway logs, such as a service that does not answer, reaches stderr."""
    logging.getLogger("agentlab").addHandler(_NOTICES)


def print_error(cause: str, remedy: str, *, label: str = "Error") -> None:
    one_line = " ".join(cause.splitlines())
    err.print(Text.assemble((f"{label}: ", "bold red"), printable(one_line)), soft_wrap=True)
    notice(remedy, style="")


def print_json(document: object) -> None:
    # ASCII escapes keep the document whole in any locale, and harmless in any terminal.
    try:
        print(json.dumps(document, indent=2, allow_nan=False), flush=True)
    except BrokenPipeError:
        out.on_broken_pipe()
