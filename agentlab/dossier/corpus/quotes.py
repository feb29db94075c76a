"""Finding a quote in a text, whatever its spacing and its style of quotation marks."""

import re
import unicodedata
from itertools import pairwise

_MARKS = "'’‘ʼ‚‹›\"“”„«»"
_SPACE = r"(?:\s|(?<=\n)>)"  # Markdown repeats the > of a quotation on each line
_TOKEN = re.compile(r"(?:\w|(?<=\d)[.,](?=\d))+|\S")
# A quote may neither start nor stop inside a word or a number: "200" is not in "1 200".
_INSIDE = re.compile(
    r"""(?<=[^\W_])[^\W_]
      | (?<=\d)[.,]\d | (?<=\d[.,])\d
      | (?<=\d)(?<!\d{4})[ \u00a0\u202f]\d{3}(?!\d) | (?<=\d[ \u00a0\u202f])(?<!\d{4}.)\d{3}(?!\d)
      | (?<=\s[-−])\d
    """,
    re.VERBOSE,
)


def find_quote(text: str, quote: str) -> tuple[int, int] | None:
    tokens = _TOKEN.findall(unicodedata.normalize("NFC", quote))
    if not tokens:
        return None
    parts = [_pattern(tokens[0])]
    for before, token in pairwise(tokens):
        between_words = before[-1].isalnum() and token[0].isalnum()
        parts += [_SPACE + ("+" if between_words else "*"), _pattern(token)]
    for found in re.finditer("".join(parts), text):
        if not any(_INSIDE.match(text, edge) for edge in found.span()):
            return found.span()
    return None


def _pattern(token: str) -> str:
    if token in _MARKS:
        return f"[{_MARKS}]"
    spellings = {token, unicodedata.normalize("NFD", token)}
    return f"(?:{'|'.join(map(re.escape, spellings))})"
