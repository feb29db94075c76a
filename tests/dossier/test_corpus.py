import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import docx
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from agentlab.dossier.corpus import Corpus, Place
from agentlab.errors import UserError
from agentlab.figures.terms import terms

ROOT = Path("docs")


def write(files):
    for name, content in files.items():
        path = ROOT / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())


def corpus_of(files):
    write(files)
    return Corpus.open(ROOT)


def passages(corpus, file):
    return corpus.read(file, 0, 10**9)


def pdf(*pages):
    """The smallest PDF that shows one line of text on each page."""
    kids = " ".join(f"{3 + 2 * n} 0 R" for n in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    font = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    for n, text in enumerate(pages):
        stream = f"BT /F 12 Tf 50 700 Td ({text}) Tj ET"
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]{font}/Contents {4 + 2 * n} 0 R>>",
            f"<</Length {len(stream)}>>stream\n{stream}\nendstream",
        ]
    body = "".join(f"{n} 0 obj\n{content}\nendobj\n" for n, content in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode()


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Données HÉBERGÉES", "la donnee et l’hébergement"),
        ("the running policies", "runs policy"),
        ("order,1042,12", "order 1042 12"),
        ("journaux 99,9 %", "journal 99.9%"),
    ],
)
def test_terms_ignore_case_accents_endings_and_stop_words(one, other):
    assert terms(one) == terms(other) != []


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
    assert [(p.heading, p.text) for p in passages(corpus_of({"m.txt": text}), "m.txt")] == [
        ("Manual > 2.1. Options > --fast", "--fast\n    Skips checks."),
        ("Manual > 2.1. Options", "The end."),
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_on_windows_reads_the_same(encoding):
    corpus = corpus_of({"NOTE.TXT": "Été\r\n\r\nLe coût est de 12 €.\r\n".encode(encoding)})
    assert corpus.locate("NOTE.TXT", "coût est de 12 €").place == Place("line", 3)


@pytest.mark.parametrize(
    ("file", "top", "header", "row"),
    [
        ("t.csv", "Export;\n;\n", "ville;tarif", "{};12"),
        ("t.csv", "Date,2031\n", "ville,tarif,note", '{},12,"a, b, c, d"'),
        ("t.md", "", "| ville | tarif |\n|---|---|", "| {} | 12 |"),
    ],
)
def test_a_row_far_down_a_table_is_found_with_its_header(file, top, header, row):
    rows = [row.format(name) for name in [*["Lille"] * 300, "Brest"]]
    [hit] = corpus_of({file: "\n".join([top + header, *rows])}).search("Brest", 5)
    assert hit.text.endswith(rows[-1])
    assert hit.heading.endswith(header.splitlines()[0])


def test_html_is_read_as_a_visitor_sees_it_with_source_lines():
    page = """<title>Offre</title><style>p {}</style>
        <nav>Accueil</nav><script>var hidden</script><!-- a
        comment --><h2>Prix</h2>
        <p>Le for<b>fait</b> co&ucirc;te
        12&nbsp;&euro;.</p>
        <table><tr><th>Ville<th>Note<th>Prix
        <tr><td><p>Brest</p><td><td>9</table>"""
    corpus = corpus_of({"o.html": page})
    [passage] = passages(corpus, "o.html")
    assert passage.heading == "Offre > Prix"
    assert passage.text == "Le forfait coûte 12\xa0€.\n\nVille | Note | Prix\nBrest | | 9"
    assert [corpus.locate("o.html", q).place.number for q in ("Le", "12 €", "Brest")] == [4, 5, 7]


def test_html_lines_are_right_in_a_very_long_page():
    corpus = corpus_of({"o.html": "<p>a</p>\n" * 70_000 + "<p>last</p>"})
    assert corpus.locate("o.html", "last").place.number == 70_001


def test_a_pdf_is_cited_by_page():
    corpus = corpus_of({"r.pdf": pdf("First page.", "", "The fee is 12 euros.")})
    assert corpus.search("fees", 1)[0].place == Place("page", 3)
    assert corpus.locate("r.pdf", "The fee is 12 euros.").place == Place("page", 3)


def test_a_docx_is_cited_by_paragraph_or_row():
    document = docx.Document()
    document.add_heading("Contrat", 0)
    document.add_paragraph("")
    document.add_heading("Tarifs", 2)
    table = document.add_table(2, 2)
    for index, text in enumerate(["Ville", "Prix", "Brest", "9 €"]):
        table.cell(*divmod(index, 2)).text = text
    ROOT.mkdir()
    document.save(ROOT / "c.docx")
    corpus = Corpus.open(ROOT)
    [passage] = passages(corpus, "c.docx")
    assert passage.heading == "Contrat > Tarifs > Ville | Prix"
    assert corpus.locate("c.docx", "Brest | 9 €").place == Place("line", 4)


def test_what_cannot_be_read_is_named_and_links_do_not_lead_out():
    write({"ok.md": "Fine.", "scan.pdf": pdf(""), "bad.pdf": "x", "bad.docx": "x", "a.png": "x"})
    write({"empty.html": "", "blob.txt": b"\0\1\2", "big.txt": "", ".git/config": "x"})
    write({"sorties/run/journal.jsonl": "", "sorties/run/dossier.md": "An earlier answer."})
    write({"deep.html": "Start" + "<div>" * 5000 + "End"})
    os.truncate(ROOT / "big.txt", 101 * 2**20)
    Path("outside.md").write_text("Private.")
    (ROOT / "link.md").symlink_to("../outside.md")
    (ROOT / "up").symlink_to("..")
    (ROOT / "loop").symlink_to(".")
    corpus = Corpus.open(ROOT)
    assert corpus.files == ("ok.md",)
    assert corpus.unreadable == {
        "a.png": "unsupported format",
        "bad.docx": "password-protected or damaged DOCX",
        "bad.pdf": "password-protected or damaged PDF",
        "big.txt": "larger than 100 MB",
        "blob.txt": "not a text file",
        "deep.html": "damaged HTML",
        "empty.html": "no text",
        "link.md": "link leading out of the corpus",
        "scan.pdf": "PDF with no text, probably scanned",
        "up": "link leading out of the corpus",
    }
    for name in ("link.md", "../outside.md", str(Path("outside.md").resolve())):
        with pytest.raises(KeyError):
            corpus.read(name, 0, 1)


def test_a_corpus_with_nothing_to_read_is_refused():
    with pytest.raises(UserError, match="does not exist"):
        Corpus.open(ROOT)
    ROOT.mkdir()
    with pytest.raises(UserError, match="is empty"):
        Corpus.open(ROOT)
    with pytest.raises(UserError, match=r"scan\.pdf \(PDF with no text"):
        corpus_of({"scan.pdf": pdf("")})


def test_only_a_changed_corpus_is_indexed_again():
    def steps():
        seen = []
        Corpus.open(ROOT, lambda done, total: seen.append((done, total)))
        return seen

    write({"a.md": "Costs 12.", "b.md": "Other."})
    assert (steps(), steps()) == ([(1, 2), (2, 2)], [])
    before = Corpus.open(ROOT)
    assert Corpus.open(shutil.copytree(ROOT, Path("copy"))).fingerprint == before.fingerprint
    after = corpus_of({"a.md": "Costs 13."})
    assert after.fingerprint != before.fingerprint
    assert [c.search("cost", 1)[0].text for c in (before, after)] == ["Costs 12.", "Costs 13."]
    assert sorted(path.name for path in ROOT.iterdir()) == ["a.md", "b.md"]


def test_the_cache_is_rebuilt_if_damaged_and_forgets_a_deleted_corpus(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    corpus_of({"a.md": "Words."})
    [index] = tmp_path.rglob("*.sqlite")
    index.write_bytes(index.read_bytes()[:20_000])
    assert Corpus.open(ROOT).search("word", 1)
    Corpus.open(ROOT.rename("moved"))
    assert not index.exists()


def test_a_cache_that_cannot_be_written_is_done_without(monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    assert corpus_of({"a.md": "Words."}).search("word", 1)


def test_processes_and_threads_share_a_corpus():
    write({f"{n}.md": f"Ticket {n} is open." for n in range(200)})
    script = "from agentlab.dossier.corpus import Corpus; import pathlib as p;"
    other = subprocess.Popen([sys.executable, "-c", script + "Corpus.open(p.Path('docs'))"])
    with ThreadPoolExecutor(8) as pool:
        corpus, *_ = pool.map(Corpus.open, [ROOT] * 4)
        hits = list(pool.map(lambda n: corpus.search(f"ticket {n}", 1)[0].file, range(40)))
    assert other.wait() == 0
    assert hits == [f"{n}.md" for n in range(40)]


def test_search_finds_a_subject_named_only_in_the_title_and_puts_copies_last():
    files = {
        f"{n}.md": f"# {name}\n\n## Latence\n\nElle est de {n} ms." for n, name in enumerate("XYZZ")
    }
    corpus = corpus_of(files)
    hits = corpus.search("Quelles sont les LATENCES de z ?", 10)
    assert [hit.file for hit in hits[:2]] == ["2.md", "3.md"]
    assert corpus_of({"copy.md": files["2.md"]}).search("latence z", 10)[-1].file == "copy.md"
    assert corpus.search("the", 5) == corpus.search("latence", 0) == []


QUOTED = "Il dit : « l’offre coûte 1 200,50 €\n> par an », soit -5 %\nen 340 ms."


@pytest.mark.parametrize(
    ("quote", "found"),
    [
        ("dit: \"l'offre  coûte", "dit : « l’offre coûte"),
        ("1\u202f200,50€ par an", "1 200,50 €\n> par an"),
        ("-5% en 340 ms.", "-5 %\nen 340 ms."),
        ("40 ms", None),
        ("200,50 €", None),
        ("coûte 1 200", None),
        ("coûte 1", None),
        ("5 % en", None),
        ("en 3 40 ms", None),
        ("offre coute", None),
        ("", None),
    ],
)
def test_locate_forgives_spacing_and_quotation_marks_only(quote, found):
    located = corpus_of({"q.md": QUOTED}).locate("q.md", quote)
    assert (located and located.text) == found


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


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(PIECES)), st.sampled_from(["f.md", "f.txt", "f.csv"]), st.text())
def test_passages_are_short_verbatim_and_on_their_line(pieces, file, query):
    text = "Start.\n\n" + "".join(pieces) + "\n\nEnd."
    corpus = corpus_of({file: text})
    found = passages(corpus, file)
    for passage in found:
        assert 0 < len(passage.text) <= 700
        rest = "\n".join(text.split("\n")[passage.place.number - 1 :])
        assert rest.index(passage.text) <= len(rest.partition("\n")[0])
    assert sum(p.text.count("x") for p in found) == text.count("x")
    assert corpus.search(query, 3) == corpus.search(query, 3)
