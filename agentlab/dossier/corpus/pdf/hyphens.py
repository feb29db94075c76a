"""Whether a hyphen at the end of a line belongs to its word: "well-known", not "avail-ability"."""

import re
from collections.abc import Sequence

BREAK = "\ufffe"
"""Stands for a hyphen and the line end after it."""
BROKEN_WORD = re.compile(rf"(?<![^\W_])([^\W_]*){BREAK}([^\W_]*)")

_WORD = re.compile(r"[^\W_]+(?:-[^\W_]+)*")
_COMPOUND_STARTS = """
    all anti cross cost end full half high ill long low non off one open part quasi real same self
    semi short third three two well year ci demi lui peut sous vice
"""
_COMPOUND_ENDS = """
    based driven free friendly known level owned party premises related scale specific term
    time wide il ils elle elles même mêmes vous
"""
_STARTS, _ENDS = frozenset(_COMPOUND_STARTS.split()), frozenset(_COMPOUND_ENDS.split())
_SUFFIX = re.compile(r"(?:ings?|ed|ers?|est|ly|ness|ments?|able|ance|ies|ity|less)")


class Spelling:
    """The document's own spelling decides, then its habits, then common compounds."""

    def __init__(self, pages: Sequence[str]) -> None:
        text = " ".join(pages).lower()
        breaks = [found.groups() for found in BROKEN_WORD.finditer(text)] if BREAK in text else []
        tokens = {token for token in text.split() if BREAK not in token} if breaks else set()
        self._words = set(_WORD.findall(" ".join(tokens)))
        hyphenated = sum(f"{left}-{right}" in self._words for left, right in breaks)
        joined = sum(left + right in self._words for left, right in breaks)
        self._breaks_only_at_hyphens = hyphenated > 2 + 4 * joined

    def mend(self, text: str) -> str:
        return BROKEN_WORD.sub(self._mended, text) if BREAK in text else text

    def _mended(self, found: re.Match[str]) -> str:
        left, right = found.groups()
        return f"{left}-{right}" if self._keeps_hyphen(left, right) else left + right

    def _keeps_hyphen(self, left: str, right: str) -> bool:
        if not (left + right).isalpha() or (right[:1].isupper() and not left.isupper()):
            return True
        left, right = left.lower(), right.lower()
        if f"{left}-{right}" in self._words or self._breaks_only_at_hyphens:
            return True
        if left + right in self._words or _SUFFIX.fullmatch(right):
            return False
        are_words = min(len(left), len(right)) > 3 and {left, right} <= self._words
        return are_words or left in _STARTS or right in _ENDS
