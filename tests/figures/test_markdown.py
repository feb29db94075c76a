from hypothesis import given
from hypothesis import strategies as st

from agentlab.figures.markdown import split_passages

REPORT = """\
# Sales **2025**

## North

Revenue was **1,200** vs. 900 before.
It [grew](http://example.test/2) a lot.

By product:

1. Lamps
   - 5 units

```
7 in code
```

---

| Name | Total |
| --- | --- |
| A \\| B | 1&nbsp;000 |
"""


def test_passages_are_plain_text_with_their_line():
    assert [(passage.line, passage.text) for passage in split_passages(REPORT)] == [
        (1, "Sales 2025"),
        (3, "North"),
        (5, "Revenue was 1,200 vs. 900 before."),
        (6, "It grew a lot."),
        (8, "By product:"),
        (10, "Lamps"),
        (11, "5 units"),
        (21, "A | B"),
        (21, "1\u00a0000"),
    ]


def test_a_passage_knows_what_it_stands_under():
    *_, item, _, cell = split_passages(REPORT)
    assert (item.headings, item.leads) == (("Sales 2025", "North"), ("By product:", "Lamps"))
    assert (cell.headings, cell.headers[cell.column], cell.row[0]) == ((), "Total", "A | B")


def test_a_span_points_into_the_markdown():
    cell = split_passages(REPORT)[-1]
    assert REPORT[slice(*cell.span(0, len(cell.text)))] == "1&nbsp;000"


PIECES = [
    "12",
    "a",
    " ",
    "\n",
    "\r\n",
    "\t",
    "|",
    "|-|",
    "**",
    "- ",
    "1. ",
    "> ",
    "# ",
    ". ",
    "\\",
    "\0",
]


@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_every_digit_keeps_its_place(markdown):
    for passage in split_passages(markdown):
        for character, offset in zip(passage.text, passage.offsets, strict=True):
            assert not character.isdigit() or markdown[offset] == character
