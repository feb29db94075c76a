"""A comparison in words, against the figures: nothing is "cheaper" than what it costs more than."""

import re
from decimal import Decimal

from agentlab.dossier.evidence.record import Evidence
from agentlab.dossier.prose.figures import Parsed
from agentlab.dossier.prose.parts import CLAUSE_END, Fault
from agentlab.dossier.subjects import named_in
from agentlab.figures.quantities import TIME, Quantity

_COSTLY = r"(?:expensive|costly|ch[eè]re?s?|co[uû]teu\w+|onéreu\w+)"
# The words, whether they claim the higher figure, and what they can be said of.
_COMPARATIVES = [
    (re.compile(rf"\b(?:{words})\b", re.IGNORECASE), is_higher, about)
    for words, is_higher, about in (
        (
            rf"cheape(?:r|st)|(?:less|least|moins) {_COSTLY}|costs? less|plus économique",
            False,
            "money",
        ),
        (
            rf"(?:dear|prici|costli)e(?:r|st)|(?:more|most|plus) {_COSTLY}|costs? more",
            True,
            "money",
        ),
        (r"(?:fast|quick)e(?:r|st)|plus rapides?|moins lente?s?", False, TIME),
        (r"slowe(?:r|st)|plus lente?s?|moins rapides?", True, TIME),
        (r"(?:low|short|small)e(?:r|st)|plus (?:faible|bas(?:se)?|courte?|petite?)s?", False, ""),
        (
            r"(?:high|long|larg|bigg)e(?:r|st)|plus (?:élevée?|haute?|long(?:ue)?|grande?)s?",
            True,
            "",
        ),
    )
]
_DENIED = re.compile(r"\b(?:not?|never|nor|pas|jamais|ni)\b|n['’]t\b", re.IGNORECASE)
_THAN = re.compile(r"\b(?:than|que?)\b", re.IGNORECASE)


def check_comparisons(sentence: Parsed) -> None:
    subjects = sentence.briefing.subjects
    for words, is_higher, about in _COMPARATIVES:
        for word in words.finditer(sentence.plain):
            before, after = sentence.plain[: word.start()], sentence.plain[word.end() :]
            clause, rest = CLAUSE_END.split(before)[-1], CLAUSE_END.split(after)[0]
            places = (clause, _THAN.split(rest)[0], before)
            named = next(filter(None, (named_in(place, subjects) for place in places)), [])
            rivals = named_in(after, subjects) if _THAN.search(after) else subjects
            if len(named) != 1 or _DENIED.search(clause):
                continue
            own = [
                finding
                for finding in sentence.cited
                if finding.subject == named[0]
                and finding.figure
                and _is_about(finding.figure, about)
            ]
            # Any one criterion on which it holds may be the one meant.
            gaps = [_gaps(finding, [*rivals], sentence) for finding in own]
            if gaps and all(one and all((gap < 0) == is_higher for gap in one) for one in gaps):
                advice = f"by the findings, {named[0]} is not “{word[0]}”"
                sentence.faults.append(Fault("backwards", advice, word.end()))


def _is_about(figure: Quantity, about: str) -> bool:
    return figure.is_money if about == "money" else about in ("", figure.measure)


def _gaps(finding: Evidence, rivals: list[str], sentence: Parsed) -> list[Decimal]:
    """By how much its figure exceeds each rival's: those cited, or else all that are known."""
    assert finding.figure
    for findings in (sentence.cited, sentence.briefing.findings):
        gaps = [
            finding.figure.size - other.figure.size
            for other in findings
            if other.subject in rivals and other.subject != finding.subject
            if other.criterion == finding.criterion and other.status != "superseded"
            if other.figure and other.figure.is_comparable(finding.figure)
        ]
        if gaps:
            return gaps
    return []
