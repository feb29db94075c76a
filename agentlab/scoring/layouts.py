"""Tables as programs print them, rewritten as Markdown so that their layout costs no points."""

import html
import re
from itertools import pairwise

_HTML_TABLE = re.compile(r"(?is)<table\b.*?</table>")
_HTML_ROW = re.compile(r"(?i)<tr\b[^>]*>")
_HTML_CELL = re.compile(r"(?i)<t[dh]\b[^>]*>")
_FENCE = re.compile(r"(?m)^ *(?:```|~~~).*$")
_BORDER = re.compile(r"(?:[\s|:+=\u2500-\u257f-])*")
_TABLE = re.compile(r"(?m)(?:^(?=.*(?:\||\S\t|[\u2500-\u257f]|\+-)).+(?:\n|\Z)){2,}")
_CELL_BORDER = re.compile(r"(?<!\\)\||\t")


def with_markdown_tables(text: str) -> str:
    text = _HTML_TABLE.sub(_from_html, _FENCE.sub("", text))
    return _TABLE.sub(_redrawn, text)


def _from_html(table: re.Match[str]) -> str:
    def shown(cell: str) -> str:
        return " ".join(html.unescape(re.sub(r"<[^<>]*>", " ", cell)).split())

    rows = (_HTML_CELL.split(row)[1:] for row in _HTML_ROW.split(table[0])[1:])
    return "\n" + "".join(f"|{'|'.join(map(shown, row))}|\n" for row in rows)


def _redrawn(table: re.Match[str]) -> str:
    lines = (re.sub("[│┃║]", "|", line).strip(" ") for line in table[0].splitlines())
    bare = (line.removeprefix("|").removesuffix("|") for line in lines)
    rows = [_CELL_BORDER.split(line) for line in bare if not _BORDER.fullmatch(line)]
    if len(rows) < 2 or len(rows[0]) < 2:
        return table[0]
    for above, row in pairwise(rows[1:]):
        if not row[0].strip():  # a subject is often written once for its rows
            row[0] = above[0]
    header, *body = rows
    width = max(map(len, rows))
    header += [""] * (width - len(header))
    # A first row that holds figures is data as well.
    if any(re.match(r"\W*\d", cell) for cell in header[1:]):
        body.insert(0, header)
    return "\n" + "".join(f"|{'|'.join(row)}|\n" for row in (header, ["-"] * width, *body)) + "\n"
