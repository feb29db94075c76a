from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentlab.figures.text import detect_language
from agentlab.resources import read_text


@given(
    text=st.lists(st.sampled_from(["414 644 k€", "Isère", "œuf", "à", "Total", "« x »"])).map(
        " ".join
    ),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_a_short_text_reads_the_same_in_every_encoding(text, encoding):
    Path("note.txt").write_bytes(f"{text}\r\n".encode(encoding))
    assert read_text(Path("note.txt")) == f"{text}\n"


@pytest.mark.parametrize(
    ("question", "language"),
    [
        ("Which encoding must control files use?", "en"),
        ("How many packs trigger a repack?", "en"),
        ("Who runs Café Zéphyr?", "en"),
        ("Compare Aster or Birch", "en"),
        ("Combien vaut Aster ?", "fr"),
        ("Quel port utilise sshd ?", "fr"),
        ("Compare Aster et Birch", "fr"),
    ],
)
def test_a_short_question_tells_its_language(question, language):
    assert detect_language(question) == language
