import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from agentlab.dossier.corpus import Corpus
from agentlab.errors import UserError
from agentlab.figures.terms import terms
from tests.corpus.documents import ROOT, corpus_of, passages, pdf, write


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


def test_an_id_resolves_to_its_excerpt_and_neighbours_in_any_copy_of_the_corpus():
    corpus = corpus_of({"a.md": "Other.", "b.md": " ".join(f"Fact {n} holds." for n in range(99))})
    first, second, *_ = passages(corpus, "b.md")
    last = first.excerpts[-1]
    copy = Corpus.open(shutil.copytree(ROOT, Path("copy")))
    assert copy.excerpt(last.id) == last
    assert copy.around(last.id, 1) == [first.excerpts[-2], last, second.excerpts[0]]
    assert [excerpt.text for excerpt in corpus.around("s1.1")] == ["Other."]
    for unknown in ("s1.2", "s0.1", "s99.1", "1.1", "", "s" + "9" * 30 + ".1"):
        with pytest.raises(KeyError):
            corpus.excerpt(unknown)


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("青嵐の月額料金は3000円です。", "月額料金"),
        ("青嵐の月額料金は3000円です。", "3000"),
        ("该服务的响应时间为120毫秒。", "响应时间是多少？"),
        ("ค่าบริการรายเดือนคือ 300 บาท", "รายเดือน"),
        ("월 요금은 3000원입니다.", "요금"),
    ],
)
def test_search_needs_no_spaces_between_words(text, query):
    corpus = corpus_of({"a.md": "ほかの文書。", "b.md": text})
    assert corpus.search(query, 1)[0].file == "b.md"


def test_search_keeps_to_the_files_given():
    corpus = corpus_of({"a.md": "Revenue, revenue.", "b.md": "The revenue of last year."})
    assert [hit.file for hit in corpus.search("revenue", 5, files=["b.md"])] == ["b.md"]
    with pytest.raises(KeyError):
        corpus.search("revenue", 5, files=["../a.md"])


def test_a_question_finds_the_accounts_of_its_year_in_their_own_words():
    files = {f"r{year}.md": f"Purchases of property were {year % 9}." for year in (2024, 2025)}
    corpus = corpus_of({**files, "faq.md": "Please answer each question."})
    question = "Please answer this question: what was capex in FY25?"
    assert corpus.search(question, 1)[0].file == "r2025.md"


def test_a_subject_gets_no_passage_of_another():
    corpus = corpus_of(
        {
            "BRINDLEWORKS_2025.txt": "Our revenue was 12.",
            "corvane.txt": "Revenue, total revenue, was 99.",
            "scan01.md": "Elstow Ltd\n\n## Results\n\nOur revenue was 5.",
            "survey.md": "## Farrow\n\nRevenue was 7.\n\n## Tolmere\n\nRevenue was 8.",
        }
    )

    def answers(subject, **more):
        hits = corpus.search(f"{subject} total revenue", 5, subject=subject, **more)
        return [hit.text for hit in hits]

    assert answers("Brindle Works Inc.") == ["Our revenue was 12."]
    assert answers("Elstow") == ["Our revenue was 5."]
    assert answers("Tolmere", rivals=["Farrow", "Tolmere"]) == ["Revenue was 8."]
    assert answers("Acme") == []
    assert corpus.files_about("brindle works") == ["BRINDLEWORKS_2025.txt"]
    named = [corpus.mentions(name) for name in ("Brindle Works", "Farrow’s", "Corv", "Acme")]
    assert named == [True, True, False, False]


def test_what_cannot_be_read_is_named_and_links_do_not_lead_out():
    write({"ok.md": "Fine.", "scan.pdf": pdf(""), "bad.pdf": "x", "bad.docx": "x", "a.png": "x"})
    write({"empty.html": "", "blob.txt": b"\0\1\2", "big.txt": "", ".git/config": "x"})
    write({"sorties/run/journal.jsonl": "", "sorties/run/dossier.md": "An earlier answer."})
    write({"deep.html": "Start" + "<div>" * 5000 + "End"})
    write({"bad.xlsx": "x", "bad.json": "{", "deep.json": "[" * 100_000})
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
        "bad.json": "damaged JSON",
        "bad.xlsx": "password-protected or damaged XLSX",
        "deep.json": "damaged JSON",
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
