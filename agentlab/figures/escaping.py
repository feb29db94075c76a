"""Foreign text placed in Markdown or a terminal, where it must stay text."""

import re

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_INLINE = re.compile(r"[\\`*\[\]<>|~]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|#$|(?<=\w):(?=//)")
_OPENS_A_BLOCK = re.compile(r"^ ?(?:\d+(?=[.)](?:\s|$))|(?=[#=]|[-+](?:\s|-|$)))")
# HTML, images, links and their definitions, headings, rules and fences.
_ACTIVE = re.compile(
    r"<|!(?=\[)|(?<=\])\(|^[ \t>*+-]*\[[^\]]*\](?=:)|^ {0,3}(?=#|```|~~~|[-=]+[ \t]*$)",
    re.MULTILINE,
)


def printable(text: str) -> str:
    """Text without the characters that a terminal would obey."""
    return _CONTROLS.sub("\ufffd", text)


def one_line(text: str) -> str:
    """No-break spaces stay: they hold the groups of a French number together."""
    return re.sub(r"[^\S\u00a0\u202f]+", " ", _CONTROLS.sub(" ", text))


def escape(text: str) -> str:
    """One line that reads as it is, in a paragraph, a heading or a table cell."""
    line = _INLINE.sub(r"\\\g<0>", one_line(text))
    return _OPENS_A_BLOCK.sub(r"\g<0>\\", line)


def defuse(prose: str) -> str:
    """A model's Markdown with its lists and emphasis, but nothing that loads, links or titles."""

    def escaped(match: re.Match[str]) -> str:
        return match[0] + "\\" if len(match[0].strip()) != 1 else "\\" + match[0]

    # The model's own backslashes go first, or one could cancel ours.
    return _ACTIVE.sub(escaped, printable(prose).replace("\\", "\\\\"))
