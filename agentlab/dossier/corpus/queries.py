"""What a query asks for, in the words that a document would use."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Self

from agentlab.dossier.corpus.glossary import GLOSSARY
from agentlab.figures.terms import terms
from agentlab.figures.text import fold

MAX_CHARS = 4000
MAX_TERMS = 64
REQUEST_WEIGHT = 0.2
GLOSSARY_WEIGHT = 0.8

# They tell how to answer. Documents seldom use them, which would make them count the most.
_REQUEST_WORDS = """
    according address answer approach approximation assume based basing calculate clearly compute
    decimal define details explain extract following formerly give given help information judgment
    known like need one only outlined perspective place please primarily provide question reasonable
    relevant rely respond response round show shown solution then two units use useful utilize want
    within fy calculer donner expliquer indiquer merci préciser question réponse répondre selon
"""
_ASKS_FOR_FIGURE = re.compile(
    r"\b(?:how (?:many|much|long|large|big|often|fast|old)|when|year|combien|quand|annee|date"
    r"|price|cost|prix|cout|tarif|montant|duree|delai|taux|rate|size|taille|maxim|minim|default"
    r"|amount|total|ratio|margin|marge|highest|lowest|largest|fy ?\d)"
)
_SHORT_YEAR = re.compile(r"\bfy ?'?(\d\d)\b")
_YEAR = re.compile(r"(?:19|20)\d\d")


@dataclass(frozen=True)
class Query:
    weights: Mapping[str, float]
    """How much each term counts, from 0 to 1."""
    phrases: set[tuple[str, str]]
    asks_for_figure: bool
    year: str
    """The latest that it names: the document of that year also gives the years before."""

    @classmethod
    def parse(cls, text: str, known: Collection[str] = ()) -> Self:
        """The `known` terms are true of every passage that counts, and tell none apart."""
        text = text[:MAX_CHARS]
        folded = fold(text)
        asked = terms(text) + ["20" + year for year in _SHORT_YEAR.findall(folded)]
        asked = [term for term in asked if term not in known] or asked
        weights = {term: REQUEST_WEIGHT if term in _request_terms() else 1 for term in asked}
        weights = dict(list(weights.items())[:MAX_TERMS])
        phrases = set(pairwise(asked))
        for spoken, written in GLOSSARY.items():
            if re.search(rf"\b(?:{spoken})s?\b", folded):
                for phrase in map(terms, written.split(",")):
                    weights = dict.fromkeys(phrase, GLOSSARY_WEIGHT) | weights
                    phrases.update(pairwise(phrase))
        year = max(filter(_YEAR.fullmatch, asked), default="")
        return cls(weights, phrases, bool(_ASKS_FOR_FIGURE.search(folded)), year)


@cache
def _request_terms() -> frozenset[str]:
    return frozenset(terms(_REQUEST_WORDS))
