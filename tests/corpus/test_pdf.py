import random

import pytest

from agentlab.dossier.corpus import Place
from agentlab.errors import UserError
from tests.corpus.documents import (
    corpus_of,
    excerpts_of,
    lines,
    pdf,
    rows_of,
    rule,
    table,
    text,
    texts_of,
    write,
)

PLANS = [["Plan", "Setup", "Monthly"], ["Starter", "", "$400"], ["Pilot", "$400", ""]]
PLAN_ROWS = [
    {"Plan": "Starter", "Setup": "", "Monthly": "$400"},
    {"Plan": "Pilot", "Setup": "$400", "Monthly": ""},
]


def test_a_pdf_is_cited_by_page():
    corpus = corpus_of({"r.pdf": pdf(lines("First page."), "", lines("The fee is 12 euros."))})
    [excerpt] = corpus.search("fees", 1)[0].excerpts
    assert (excerpt.text, excerpt.place) == ("The fee is 12 euros.", Place("page", 3))
    assert corpus.page("r.pdf", 3) == [excerpt]
    assert corpus.locate("r.pdf", "fee is 12").place == Place("page", 3)


def test_empty_cells_keep_their_column():
    assert rows_of("p.pdf", pdf(table(PLANS))) == PLAN_ROWS


def test_a_table_printed_sideways_reads_the_same():
    assert rows_of("p.pdf", pdf("0 1 -1 0 800 0 cm " + table(PLANS))) == PLAN_ROWS


def test_a_table_drawn_column_by_column_reads_the_same():
    drawn = sorted(table(PLANS).splitlines(keepends=True), key=lambda cell: float(cell.split()[4]))
    assert rows_of("p.pdf", pdf("".join(drawn))) == PLAN_ROWS


def test_a_row_pages_below_its_header_keeps_the_years_and_the_scale():
    body = [[f"Line {n}", f"{n},100", f"({n}2)"] for n in range(1, 31)]
    title = lines("Balance sheet", "(in millions of dollars)", top=60)
    pages = [title + table([["", "2025", "2024"], *body]), table(body), table(body)]
    pages.append(table([*body, ["Total assets", "48,210", "44,905"]]))
    corpus = corpus_of({"a.pdf": pdf(*(page + text(300, 760, "7") for page in pages))})
    [row] = [e for e in corpus.search("total assets", 1)[0].excerpts if "Total" in e.text]
    assert (row.text, row.columns) == ("Total assets | 48,210 | 44,905", " | 2025 | 2024")
    assert (row.unit, row.place.number) == ("(in millions of dollars)", 4)


def test_a_scale_does_not_pass_to_the_next_table():
    first = table([["(in millions)", "2025", "2024"], ["Sales", "812", "655"]])
    second = table([["", "2025", "2024"], ["Staff", "90", "75"]], top=145)
    found = excerpts_of("a.pdf", pdf(first + second))
    assert [(row.cells[0].text, row.unit) for row in found] == [
        ("Sales", "(in millions)"),
        ("Staff", ""),
    ]


def test_a_header_over_several_columns_goes_with_each():
    spans = text(290, 86, "Quarter") + text(455, 86, "Year")
    grid = table([["", "2025", "2024", "2025", "2024"], ["Sales", "1", "2", "3", "4"]])
    assert rows_of("a.pdf", pdf(spans + grid)) == [
        {"": "Sales", "Quarter 2025": "1", "Quarter 2024": "2", "Year 2025": "3", "Year 2024": "4"}
    ]


def test_a_wrapped_label_and_a_sign_set_apart_stay_with_their_figure():
    rows = [["", "2025", "2024"], ["Purchases of plant and"], ["equipment", "(37)", "12"]]
    drawn = table(rows[:2]) + text(50, 128, "equipment") + text(240, 128, "$")
    drawn += table([["", "(37)", "12"]], top=128)
    assert rows_of("a.pdf", pdf(drawn)) == [
        {"": "Purchases of plant and equipment", "2025": "$(37)", "2024": "12"}
    ]


def test_a_table_of_words_keeps_wrapped_cells_whole():
    drawn = text(50, 100, "Vendor") + text(200, 100, "Hosting") + text(400, 100, "Support")
    drawn += text(50, 120, "Brindle") + lines("Ireland and", "France", x=200, top=120)
    drawn += text(400, 120, "Weekdays") + text(50, 152, "Corvane") + text(400, 152, "None")
    assert rows_of("a.pdf", pdf(drawn)) == [
        {"Vendor": "Brindle", "Hosting": "Ireland and France", "Support": "Weekdays"},
        {"Vendor": "Corvane", "Hosting": "", "Support": "None"},
    ]


def test_two_columns_of_prose_are_no_table():
    left = ["The first column tells how the pump", "was made, and what it cost to build"]
    left += ["in the year when the plant had only", "one line, which was too few for the"]
    right = ["orders. The second column goes on to", "say that the valve was bought from a"]
    right += ["firm in Ghent, which has since been", "sold."]
    assert texts_of("a.pdf", pdf(lines(*left) + lines(*right, x=320))) == [
        " ".join(left) + " orders.",
        " ".join(right).removeprefix("orders. "),
    ]


@pytest.mark.parametrize("drawn_last", [False, True])
def test_a_superscript_does_not_fuse_with_its_figure(drawn_last):
    before, mark = text(50, 100, "The fee is $450"), text(140, 96, "1", size=6)
    after = text(150, 100, "per site.") + text(50, 130, "It is due in May.")
    drawn = before + after + mark if drawn_last else before + mark + after
    assert texts_of("a.pdf", pdf(drawn))[0] == "The fee is $450^1 per site."


def test_struck_text_is_left_out_and_underlined_text_is_not():
    drawn = text(50, 100, "It costs $99 $59 a month.") + rule(104, 122, 97) + rule(128, 146, 102)
    assert texts_of("a.pdf", pdf(drawn)) == ["It costs $59 a month."]


def test_a_hyphen_at_the_end_of_a_line_is_kept_only_if_the_word_has_one():
    drawn = lines(
        "The valve has a guaranteed avail-",
        "ability of 99.5 % and a very well-",
        "known design, and it comes in 10-",
        "15 days. It is a zorb-fit, a zorb-",
        "fit indeed.",
    )
    assert texts_of("a.pdf", pdf(drawn)) == [
        "The valve has a guaranteed availability of 99.5 % and a very well-known design, "
        "and it comes in 10-15 days.",
        "It is a zorb-fit, a zorb-fit indeed.",
    ]
    assert corpus_of({}).search("known", 1)


def test_a_sentence_is_whole_across_the_end_of_a_page():
    start = "Brindle, which was founded in Ghent and has changed hands, does not"
    pages = lines(start) + text(300, 760, "1"), lines("offer support. It is cheap.")
    assert corpus_of({"a.pdf": pdf(*pages)}).page("a.pdf", 2)[0].text == start + " offer support."


def test_a_pdf_that_changes_while_in_use_is_not_misread():
    corpus = corpus_of({"a.pdf": pdf(lines("It costs 12."))})
    write({"a.pdf": pdf(lines("It costs 13."))})
    with pytest.raises(UserError, match="changed while it was in use"):
        corpus.search("cost", 1)


def test_no_word_is_lost_wherever_it_is_drawn():
    rng = random.Random(0)
    pages, drawn = [], []
    for page in range(60):
        spots = rng.sample([(x, y) for x in range(5) for y in range(9)], rng.randint(1, 30))
        words = [rng.choice(["Word{}x", "word{}x", "{}"]).format(7000 + n) for n in range(30)]
        spots = sorted(spots, key=lambda spot: spot[::-1]) if page % 2 else spots
        placed = list(zip(spots, words, strict=False))
        pages.append("".join(text(50 + 90 * x, 90 + 13 * y, word) for (x, y), word in placed))
        drawn.append([word for _, word in placed])
    corpus = corpus_of({"a.pdf": pdf(*pages)})
    for number, words in enumerate(drawn, 1):
        read = " ".join(f"{e.text} {e.context}" for e in corpus.page("a.pdf", number))
        assert [word for word in words if word not in read] == [], number
