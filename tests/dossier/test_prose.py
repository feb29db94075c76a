"""Whatever a writer drafts, its checked form holds."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from agentlab.dossier.corpus import Excerpt, Place
from agentlab.dossier.evidence.record import Evidence
from agentlab.dossier.prose.checking import check_draft
from agentlab.dossier.prose.parts import CITATION, Briefing
from agentlab.figures.quantities import find_quantities


def evidence(number, subject, value, sentence):
    excerpt = Excerpt(f"s{number}.1", "offer.md", Place("line", 1), "", sentence)
    return Evidence(subject, "price", (excerpt,), value, find_quantities(value, "en")[0])


BRIEFING = Briefing(
    [
        evidence(1, "Aster", "$40 a month", "Aster costs $40 a month [1]."),
        evidence(2, "Birch", "$25", "Birch costs $25."),
    ],
    "Which is cheaper for 36 months?",
    ["Aster", "Birch"],
    ["price"],
    "en",
)
PIECES = [
    *(
        " Aster",
        " Birch",
        " costs",
        " is cheaper",
        " for",
        " a month",
        " million",
        " $777 ",
        " $25",
    ),
    *(" {f1}", "{f2}", "{f9}", " {= f1 * 36}", "{= f1 **}", "{=}", " [f1]", "[f2]", " [request]"),
    *(". ", ".", ":", "\n", "\n\n", "- ", "# ", "**", "|", "```", "    ", "![", "]", "(http://a)"),
    *("<b>", "\\", "\ue000s9.9\ue001", "{", "}"),
]


def written(draft):
    text = "".join(sentence.body + sentence.ending for sentence in check_draft(draft, BRIEFING))
    return CITATION.sub(lambda ids: f"[{ids[1]}]", text)


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_an_invented_figure_is_always_marked_and_nothing_links(draft):
    text = written(draft)
    assert text.count("777") <= text.count("**(unsourced figure)**")
    assert "[s9.9]" not in text
    assert not re.search(r"<(a|img|b)\b", MarkdownIt().render(text))


def test_a_document_s_own_footnote_is_no_citation():
    assert written("Aster costs $40 a month [1] [f1].") == "Aster costs $40 a month ⟦1⟧ [s1.1]."


def test_a_bare_number_cites_where_no_document_uses_it():
    assert written("Birch costs $25 [2].") == "Birch costs $25 [s2.1]."


def test_a_list_s_opening_needs_no_citation_and_names_its_subject():
    assert written("Birch asks:\n\n1. {f2} once.") == "Birch asks:\n\n1. $25 once [s2.1]."
