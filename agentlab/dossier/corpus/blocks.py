"""What a reader makes of a file: paragraphs, headings and table rows, in reading order."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from agentlab.dossier.corpus.excerpts import PlaceKind

MAX_FILE_MB = 100
TERM_LEVEL = 99
"""The level of a term in a list of definitions: it heads its definition, and is text as well."""

_LIGATURES = {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st"}
_RAISED_DIGITS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_TYPESET = re.compile("[ﬀ-ﬆ\u00ad\u200b\ufeff]|[⁰¹²³⁴-⁹⁻]+")
_JOINS_ITS_WORD = re.compile(r"(?i)st|nd|rd|th|er|re|[eè]me|e|o|tm|[\W_]*")
_SPACES = re.compile(r"[^\S\u00a0\u202f]+")


class Unreadable(Exception):
    """Why a file is left out, in a few words."""


class Table(NamedTuple):
    columns: Sequence[str]
    caption: str
    unit: str


class Block(NamedTuple):
    text: str
    """Each line break in a paragraph stands for one in the file."""
    place: int
    level: int = 0
    """From 1 for a heading. An empty heading only ends the section before it."""
    cells: Sequence[str] = ()
    group: str = ""
    """For a row, the label of the rows around it."""
    table: Table | None = None
    span: tuple[int, int] | None = None
    """For the unanalysed text of a PDF, which characters of the page it covers."""


@dataclass(frozen=True)
class Document:
    blocks: Sequence[Block]
    kind: PlaceKind
    title: str = ""


def superscript(text: str) -> str:
    """Raised text, marked so that it cannot fuse with the figure before it."""
    return text if _JOINS_ITS_WORD.fullmatch(text.strip()) else "^" + text.lstrip()


def as_typed(text: str) -> str:
    """Without ligatures and invisible characters, and with "10⁶" as "10^6"."""

    def typed(found: re.Match[str]) -> str:
        raised = found[0].translate(_RAISED_DIGITS)
        if raised == found[0]:
            return _LIGATURES.get(raised, "")
        return "^" + raised if text[found.start() - 1 : found.start()].isdigit() else found[0]

    return text if text.isascii() else _TYPESET.sub(typed, text)


def one_line(text: str) -> str:
    """No-break spaces are kept, since they tell "1 200" from two figures."""
    return _SPACES.sub(" ", text).strip()
