"""Where a paragraph may be cut without clipping what it says."""

import re
from collections.abc import Iterator

Span = tuple[int, int]

MAX_SENTENCE_CHARS = 2000
_ABBREVIATIONS = """
    approx art avg cf co corp dr e.g env ex excl fig i.e inc incl ltd messrs mme mr mrs p pp
    prof resp st vol vs jan janv feb févr apr avr jul juil aug sep sept oct nov dec déc
"""
_NOT_ABBREVIATED = "".join(
    rf"(?<!\b{re.escape(spelling)}\.)"
    for word in _ABBREVIATIONS.split()
    for spelling in (word, word.capitalize())
)
_END = re.compile(
    rf"""(?P<end>[.!?…]{_NOT_ABBREVIATED}
          (?<!\b[A-Z]\.) (?<!\bNo\.(?=\ \d))                 # an initial, U.S., No. 3
          (?<!^\d\.) (?<!^\d\d\.) (?<!\n\d\.) (?<!\n\d\d\.)   # the number of an item
          (?:["”’)*_]|\s»|\^\w+|\[\d+\])*
        )\s+(?![\sa-zà-ÿ»])
      | (?P<wide>[。！？][」』）]?)\s*
      | \n\s*(?=(?:[-*+•▪●◦]|\d{{1,2}}[.)])\s|[A-ZÀ-Ý][^.:\n]{{0,30}}:\s)
    """,
    re.VERBOSE,
)
_GAPS = (re.compile(r"\n\s*"), re.compile(r"(?<=[;,])\s+"), re.compile(r"\s+"))


def sentences(text: str, longest: int = MAX_SENTENCE_CHARS) -> Iterator[Span]:
    """Each sentence or list item. Only one that is longer than `longest` is cut."""
    start = 0
    for found in _END.finditer(text):
        yield from _within(text, start, found.start() + len(found[0].rstrip()), longest)
        start = found.end()
    yield from _within(text, start, len(text), longest)


def pieces(text: str, size: int, longest: int = MAX_SENTENCE_CHARS) -> list[Span]:
    """Sentences gathered up to `size` characters."""
    gathered: list[Span] = []
    for start, end in sentences(text, longest):
        if gathered and end - gathered[-1][0] <= size:
            gathered[-1] = (gathered[-1][0], end)
        else:
            gathered.append((start, end))
    return gathered


def _within(text: str, start: int, end: int, longest: int) -> Iterator[Span]:
    while end - start > longest:
        stop = resume = start + longest
        for gap in _GAPS:
            if found := list(gap.finditer(text, start + longest // 8, start + longest + 1)):
                stop, resume = found[-1].span()
                break
        if text[start:stop].strip():
            yield start, stop
        start = resume
    if text[start:end].strip():
        yield start, end
