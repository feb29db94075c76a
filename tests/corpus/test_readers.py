import datetime
import io
import zipfile

import docx
import openpyxl
import pptx
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from agentlab.dossier.corpus import Place
from tests.corpus.documents import corpus_of, excerpts_of, passages, rows_of, texts_of

MERGED_ROWS = [
    {"Vendor": "Brindle", "Seats": "12", "Sites": ""},
    {"Vendor": "Brindle", "Seats": "40", "Sites": "9"},
]
MERGED_GRID = [["Vendor", "Seats", "Sites"], ["Brindle", "12", ""], ["", "40", "9"]]
OFFER = "It costs $59^1 a month."


def saved(document):
    stream = io.BytesIO()
    document.save(stream)
    return stream.getvalue()


def fill(table):
    for row, cells in enumerate(MERGED_GRID):
        for column, text in enumerate(cells):
            table.cell(row, column).text = text
    table.cell(1, 0).merge(table.cell(2, 0))


@pytest.mark.parametrize(
    "sentences",
    [
        ["It is not sold in the U.S. Virgin Islands.", "It costs approx. 12 euros.", "Why?"],
        ["Acme Inc. Europe needs LIBQ_2.17.", "See fig. 3, e.g. May.", "Ask Ann C. Roe."],
        ["It was measured [1].", "He said “no.”", "It costs $450.^1", "Tax is due."],
        ["Il coûte 1 200,50 €.", "M. Durand dit « non. »", "Été comme hiver."],
    ],
)
def test_a_paragraph_is_cut_into_whole_sentences(sentences):
    assert texts_of("a.txt", " ".join(sentences)) == sentences


def test_list_items_and_wrapped_sentences_have_their_own_line():
    found = excerpts_of("a.md", "Plans:\n- Starter is\n  cheap\n- Team is not. It\nis dear.\n")
    assert [(e.text, e.place.number) for e in found] == [
        ("Plans:", 1),
        ("- Starter is cheap", 2),
        ("- Team is not.", 4),
        ("It is dear.", 4),
    ]


def test_a_sentence_longer_than_a_passage_is_not_clipped():
    sentence = "It is " + "very, " * 200 + "cheap."
    assert texts_of("a.md", f"Hello. {sentence} Bye.") == ["Hello.", sentence, "Bye."]


@pytest.mark.parametrize(
    ("file", "content", "read"),
    [
        ("a.md", "It costs ~~$99~~ $59<sup>1</sup> a month.", OFFER),
        ("a.txt", "It costs $59¹ a month.", OFFER),
        ("a.html", "It costs <del>$99</del> $59<sup><a>1</a></sup> a month.", OFFER),
        (
            "a.html",
            "<style>.old {text-decoration: line-through}</style>It costs <b class=old>$99</b> "
            "$59<b style='vertical-align: super'>1</b> a month.",
            OFFER,
        ),
        ("a.html", "On the 1<sup>st</sup>, 10<sup>5</sup> m².", "On the 1st, 10^5 m²."),
        ("a.txt", "The ﬁlter’s eﬃ\u00adciency [1].", "The filter’s efficiency [1]."),
        ("a.md", "Type `~~a~~` here.", "Type `~~a~~` here."),
    ],
)
def test_text_reads_as_it_is_shown(file, content, read):
    assert texts_of(file, content) == [read]


def test_markdown_passages_carry_their_headings_and_line():
    text = "# Guide\n\nIntro.\n\n## Prix\n\n```sh\n# no heading\n```\n\n## Délais\nTrois jours.\n"
    corpus = corpus_of({"a/guide.md": text})
    assert corpus.title("a/guide.md") == "Guide"
    assert [
        (p.number, p.heading, p.text, p.place.number) for p in passages(corpus, "a/guide.md")
    ] == [
        (0, "Guide", "Intro.", 3),
        (1, "Guide > Prix", "```sh\n# no heading\n```", 7),
        (2, "Guide > Délais", "Trois jours.", 12),
    ]


def test_plain_text_has_underlined_and_numbered_headings_and_defined_terms():
    text = "Manual\n======\n\n2.1. Options\n\n--fast\n    Skips checks.\n\nThe end.\n"
    assert [(e.heading, e.text) for e in excerpts_of("m.txt", text)] == [
        ("Manual > 2.1. Options > --fast", "--fast"),
        ("Manual > 2.1. Options > --fast", "Skips checks."),
        ("Manual > 2.1. Options", "The end."),
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_on_windows_reads_the_same(encoding):
    last = excerpts_of("NOTE.TXT", "Été\r\n\r\nLe coût est de 12 €.\r\n".encode(encoding))[-1]
    assert (last.text, last.place) == ("Le coût est de 12 €.", Place("line", 3))


@pytest.mark.parametrize(
    ("file", "top", "row"),
    [
        ("t.csv", "Tarifs en k€;;\n;\nville;note;tarif", "{};;12,5"),
        ("t.csv", "Tarifs en k€\nDate,2031\nville,note,tarif", '{},,"12,5"'),
        ("t.tsv", "Tarifs en k€\n\nville\tnote\ttarif", "{}\t\t12,5"),
        ("t.md", "Tarifs en k€\n\n| ville | note | tarif |\n|-|-|-|", "| {} | | 12,5 |"),
        (
            "t.html",
            "Tarifs en k€<table><tr><td>ville<td>note<td>tarif",
            "<tr><td>{}<td><td>12,5",
        ),
    ],
)
def test_a_row_far_down_keeps_its_cells_headers_scale_and_line(file, top, row):
    text = "\n".join([top, *(row.format(name) for name in [*["Lille"] * 300, "Brest"])])
    found = corpus_of({file: text}).search("Brest", 5)[0].excerpts[-1]
    assert (found.text, found.columns) == ("Brest | | 12,5", "ville | note | tarif")
    assert (found.unit, found.place.number) == ("Tarifs en k€", text.count("\n") + 1)


@pytest.mark.parametrize(
    ("lead", "unit"),
    [
        ("Sales were as follows (in thousands, except staff):", "(in thousands, except staff)"),
        ("En millions d’euros", "En millions d’euros"),
        ("$m", "$m"),
        ("We serve people in thousands of towns.", ""),
        ("We raised $5 million, or 4 M€.", ""),
    ],
)
def test_only_a_unit_line_gives_a_scale(lead, unit):
    assert excerpts_of("a.md", f"{lead}\n\n| | 2025 |\n|-|-|\n| Sales | 3 |")[-1].unit == unit


@pytest.mark.parametrize(
    ("first", "second", "columns"),
    [
        ("Range,95 km", "Weight,24 kg", ""),
        ("Brindle,95 km,red", "Corvane,120 km,blue", ""),
        ("Plan,10 seats,50 seats", "Team,$9,$40", "Plan | 10 seats | 50 seats"),
    ],
)
def test_a_first_row_of_values_is_no_header(first, second, columns):
    assert excerpts_of("a.csv", f"{first}\n{second}")[-1].columns == columns


def test_the_scale_of_one_column_is_not_that_of_the_table():
    [row] = excerpts_of("a.md", "| Plan | Shares (in thousands) | Price |\n|-|-|-|\n| A | 3 | 4 |")
    assert (row.unit, row.cells[1].column) == ("", "Shares (in thousands)")


def test_html_is_read_as_a_visitor_sees_it_with_source_lines():
    page = """<title>Offre</title><style>p {}</style>
        <nav>Accueil</nav><script>var hidden</script><!-- a
        comment --><h2>Prix</h2>
        <p>Le for<b>fait</b> co&ucirc;te
        12&nbsp;&euro;. <a
        href=x>Voir</a> ici.
        Fin.</p>
        <table><tr><th>Ville<th>Note<th>Prix
        <tr><td><p>Brest</p><td><td>9</table>Après"""
    found = excerpts_of("o.html", page)
    assert {excerpt.heading for excerpt in found} == {"Offre > Prix"}
    assert [(e.text, e.place.number) for e in found] == [
        ("Le forfait coûte 12\xa0€.", 4),
        ("Voir ici.", 6),
        ("Fin.", 7),
        ("Brest | | 9", 9),
        ("Après", 9),
    ]


def test_html_lines_are_right_in_a_very_long_page():
    corpus = corpus_of({"o.html": "<p>a</p>\n" * 70_000 + "<p>last</p>"})
    assert corpus.search("last", 1)[0].excerpts[-1].place.number == 70_001


def test_html_cells_that_are_merged_or_hold_a_lone_sign():
    page = """<table><tr><td rowspan=2>(in millions)<td colspan=7>Year ended
        <tr><td colspan=3>2025<td><td colspan=3>2024
        <tr><td>Costs:<td colspan=7>
        <tr><td>Rent<td>$<td>(37<td>)<td><td>$<td>12<td>
        <tr><td>Pay<td colspan=2>5<td><td><td colspan=2><td></table>"""
    rent, pay = (excerpt for excerpt in excerpts_of("a.html", page) if excerpt.cells)
    assert (rent.text, pay.text) == ("Rent | $(37) | $12", "Pay | 5 |")
    assert rent.context == "a.html · Costs · (in millions) | Year ended 2025 | Year ended 2024"


def test_docx():
    document = docx.Document()
    document.add_heading("Contrat", 0)
    document.add_paragraph("")
    paragraph = document.add_paragraph("It costs ")
    paragraph.add_run("$99 ").font.strike = True
    paragraph.add_run("$59")
    paragraph.add_run("1").font.superscript = True
    paragraph.add_run(" a month.")
    fill(document.add_table(3, 3))
    first, *_, last = excerpts_of("c.docx", saved(document))
    assert (first.heading, first.text, last.place) == ("Contrat", OFFER, Place("line", 5))
    assert rows_of("c.docx", saved(document)) == MERGED_ROWS


def test_pptx():
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[6])
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text = "Prices"
    paragraph = slide.placeholders[1].text_frame.paragraphs[0]
    styles = [{}, {"strike": "sngStrike"}, {}, {"baseline": "30000"}, {}]
    for text, style in zip(["It costs ", "$99 ", "$59", "1", " a month."], styles, strict=True):
        run = paragraph.add_run()
        run.text = text
        run.font._element.attrib.update(style)
    fill(slide.shapes.add_table(3, 3, 0, 5_000_000, 900, 900).table)
    first, *_ = excerpts_of("d.pptx", saved(deck))
    assert (first.heading, first.text, first.place) == ("Prices", OFFER, Place("page", 2))
    assert rows_of("d.pptx", saved(deck)) == MERGED_ROWS


def test_odt():
    names = ("office", "text", "table", "style")
    spaces = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in names)

    def row(*cells):
        return f"<table:table-row>{''.join(cells)}</table:table-row>"

    def cell(text, more=""):
        return f"<table:table-cell {more}><text:p>{text}</text:p></table:table-cell>"

    content = f"""<office:document-content {spaces}>
      <style:style style:name="S"><style:text-properties style:text-line-through-style="solid"/>
      </style:style>
      <style:style style:name="R"><style:text-properties style:text-position="super 58%"/>
      </style:style>
      <office:body><text:h>Prices</text:h><text:p>It<text:s/>costs
      <text:span text:style-name="S">$99</text:span> $59<text:span text:style-name="R">1</text:span>
      a month.</text:p><table:table>{row(*map(cell, MERGED_GRID[0]))}
      {row(cell("Brindle", 'table:number-rows-spanned="2"'), cell("12"), cell(""))}
      {row("<table:covered-table-cell/>", cell("40"), cell("9"))}
      </table:table></office:body></office:document-content>"""
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("content.xml", content)
    assert texts_of("o.odt", stream.getvalue())[0] == OFFER
    assert rows_of("o.odt", stream.getvalue()) == MERGED_ROWS


def test_xlsx_with_merged_cells_two_tables_and_a_stray_cell():
    book = openpyxl.Workbook()
    second = [[], ["In $ millions"], ["Item", 2025, 2024], ["Sales", 812, 655]]
    for row in [*MERGED_GRID, *second]:
        book.active.append([cell or None for cell in row])
    book.active.merge_cells("A2:A3")
    book.active["A1048576"] = "stray"
    *_, sales = (row for row in excerpts_of("b.xlsx", saved(book)) if row.cells)
    assert rows_of("b.xlsx", saved(book))[:2] == MERGED_ROWS
    assert (sales.text, sales.columns) == ("Sales | 812 | 655", "Item | 2025 | 2024")
    assert (sales.unit, sales.place) == ("In $ millions", Place("line", 7))


@pytest.mark.parametrize(
    ("value", "number_format", "read"),
    [
        (0.999, "0.0%", "99.9%"),
        (0.1 + 0.2, "General", "0.3"),
        (-0.018, '"$"#,##0.00', "-$0.018"),
        (1200, "#,##0.00\\ [$€-40C];[Red]\\-#,##0.00", "1200 €"),
        (1200, '_($* #,##0_);_($* (#,##0);_($* "-"_)', "$1200"),
        (340, '0 "ms"', "340 ms"),
        (5_000_000, '0.0,, "M"', "5000000"),
        (datetime.date(2026, 3, 1), "dd/mm/yyyy", "2026-03-01"),
    ],
)
def test_an_xlsx_cell_keeps_the_unit_of_its_format(value, number_format, read):
    book = openpyxl.Workbook()
    book.active.append(["Vendor", "Value"])
    book.active.append(["Brindle", value])
    book.active["B2"].number_format = number_format
    assert rows_of("b.xlsx", saved(book)) == [{"Vendor": "Brindle", "Value": read}]


def test_json_keeps_its_keys_digits_and_lines():
    text = """{"name": "Brindle",
      "limits": {"uptime": 99.90, "sso": false},
      "plans": [{"plan": "Starter", "fee": 0},
                {"plan": "Team", "seats": 50}]}"""
    assert [(e.text, e.columns, e.place.number) for e in excerpts_of("o.json", text)] == [
        ("name: Brindle", "", 1),
        ("limits.uptime (Brindle): 99.90", "", 2),
        ("limits.sso (Brindle): false", "", 2),
        ("Starter | 0 |", "plan | fee | seats", 3),
        ("Team | | 50", "plan | fee | seats", 4),
    ]


def test_an_email_is_decoded_and_read_under_its_subject_sender_and_date():
    mail = (
        "From: a@brindle.example\nDate: Mon, 02 Mar 2026 10:00:00 +0000\n"
        "Subject: =?utf-8?q?Co=C3=BBt?=\nContent-Type: text/html; charset=latin-1\n"
        "Content-Transfer-Encoding: quoted-printable\n\n<p>Il co=FBte <s>9</s> 1=\n2 euros.</p>"
    )
    [found] = excerpts_of("m.eml", mail)
    assert found.text == "Il coûte 12 euros."
    assert found.heading == "Coût > a@brindle.example, Mon, 02 Mar 2026 10:00:00 +0000"


PIECES = [
    "Word. ",
    "été " * 60,
    "x" * 400,
    "\n",
    "\n\n",
    "    ",
    "a|b\n",
    "-|-\n",
    '"',
    ",",
    "1.1 A",
]
PIECES += ["<table><tr><td>", "<td colspan=2>", "<tr>", "</table>", "2025", "$"]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=60)
@given(st.lists(st.sampled_from(PIECES)), st.sampled_from(["md", "txt", "csv", "html"]), st.text())
def test_any_text_gives_excerpts_that_resolve_and_stand_on_a_line(pieces, ending, query):
    text = "Start.\n\n" + "".join(pieces) + "\n\nEnd."
    corpus = corpus_of({f"f.{ending}": text})
    found = [e for passage in passages(corpus, f"f.{ending}") for e in passage.excerpts]
    assert "End." in " ".join(excerpt.text for excerpt in found)
    for excerpt in found:
        assert corpus.excerpt(excerpt.id) == excerpt
        assert 1 <= excerpt.place.number <= text.count("\n") + 1
    assert corpus.search(query, 3) == corpus.search(query, 3)
