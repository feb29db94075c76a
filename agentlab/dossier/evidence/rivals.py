"""Excerpts that a researcher passed over, and that cast doubt on a finding's figure."""

import re
from collections.abc import Sequence
from dataclasses import replace

from agentlab.dossier.corpus import Excerpt
from agentlab.dossier.evidence.reading import Reader, Refused
from agentlab.dossier.evidence.record import Evidence, language_in
from agentlab.dossier.schemas import Finding
from agentlab.figures.quantities import Quantity, find_quantities
from agentlab.figures.terms import terms

AMENDS = re.compile(
    r"\b(?:remplace(?:nt)?|annule(?:nt)?|désormais|dorénavant|supersedes?|replaces|amends"
    r"|from now on|now (?:charges|costs|is)|is now)\b",
    re.IGNORECASE,
)
_AMENDING_WORDS = "amendment replaces supersedes avenant remplace désormais"
_PASSAGES_SEARCHED = 6
_SAME_TOPIC = 0.6
"""The share of a sentence's words that an amendment of it repeats."""


def amendment_of(evidence: Evidence, reader: Reader) -> Evidence | None:
    """Another file's sentence that says it replaces something, with another figure for this."""
    excerpt = evidence.excerpt
    if evidence.figure is None or evidence.status != "current" or AMENDS.search(excerpt.text):
        return None
    topic = _words(excerpt.text) - _words(evidence.subject)
    criterion = _words(evidence.criterion)
    subject = evidence.subject if evidence.subject in reader.subjects else ""
    query = f"{evidence.criterion} {excerpt.text} {_AMENDING_WORDS}"
    found = reader.corpus.search(query, _PASSAGES_SEARCHED, subject=subject, rivals=reader.subjects)
    for passage in found:
        for other in passage.excerpts if passage.file != excerpt.file else ():
            words = _words(other.text)
            on_topic = criterion and criterion <= words
            if not on_topic and len(topic & words) <= _SAME_TOPIC * len(topic):
                continue
            figures = _figures_like(evidence.figure, other, reader)
            # "From $15 to $18" still supports a finding of $18, and amends one of $15.
            if AMENDS.search(other.text) and figures and figures[-1].size != evidence.figure.size:
                value = other.text[figures[-1].start : figures[-1].end]
                finding = Finding(
                    subject=evidence.subject,
                    criterion=evidence.criterion,
                    ids=[other.id],
                    value=value,
                )
                try:
                    return reader.read(finding)
                except Refused:  # It amends a rival's offer.
                    continue
    return None


def better_fit(evidence: Evidence, others: Sequence[Evidence], reader: Reader) -> Excerpt | None:
    """A neighbour with such a figure that names the criterion, where the finding's own does not."""
    criterion, figure = _words(evidence.criterion), evidence.figure
    own = " ".join(f"{excerpt.text} {excerpt.columns}" for excerpt in evidence.excerpts)
    if figure is None or not criterion or criterion & _words(own) or evidence.excerpt.cells:
        return None
    taken = {other.excerpt.id for other in others if other.criterion == evidence.criterion}
    for neighbour in reader.corpus.around(evidence.excerpt.id, 4):
        fits = criterion <= _words(neighbour.text) and neighbour.id not in taken
        figures = _figures_like(figure, neighbour, reader) if fits else []
        if figures and all(other.size != figure.size for other in figures):
            return neighbour
    return None


def in_dispute(evidence: Evidence, amendment: Evidence) -> list[Evidence]:
    """Code cannot tell which holds, so the reader gets both."""
    return [replace(one, status="disputed") for one in (evidence, amendment)]


def _figures_like(figure: Quantity, excerpt: Excerpt, reader: Reader) -> list[Quantity]:
    if figure.unit is None:
        return []
    held = find_quantities(excerpt.text, language_in(excerpt, reader.lang))
    return [other for other in held if figure.is_comparable(other)]


def _words(text: str) -> set[str]:
    return {term for term in terms(text) if not term[0].isdigit()}
