"""A writer that adds nothing: it lines the findings up, and never chooses."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any

from agentlab.config import Language
from agentlab.dossier.schemas import Draft, SectionText, Verdict, Verdicts
from agentlab.dossier.wording import language_of
from agentlab_plugins.providers.simulator.researching import ENOUGH
from agentlab_plugins.providers.simulator.sentences import figure_on, term_set, with_unit

Claims = dict[str, list[list[Any]]]
"""By criterion: the number, the claim, and its status if it has one."""

_WORDS = {
    "fr": {
        "superseded": "Chiffre remplacé depuis : ",
        "disputed": "Chiffre contesté par une autre source : ",
        "range": "{} : minimum {} pour {}, maximum {} pour {}",
        "closest": "Passage le plus proche de la question : ",
        "no_choice": "Le simulateur ne choisit pas ; il relève les écarts entre les options.",
    },
    "en": {
        "superseded": "Since superseded: ",
        "disputed": "Disputed by another source: ",
        "range": "{}: lowest {} for {}, highest {} for {}",
        "closest": "The passage closest to the question: ",
        "no_choice": "The simulator does not choose; it lists how far apart the options are.",
    },
}


def draft(message: Mapping[str, Any]) -> Draft:
    lang = language_of(message["language"])
    claims: Claims = defaultdict(list)
    for brief in message["write"]:
        for fact in brief.get("findings", []):
            claims[fact["criterion"]].append([fact["n"], fact["claim"], fact.get("status", "")])
        for criterion, rows in brief.get("claims", {}).items():
            claims[criterion] += rows
    return Draft(
        sections=[
            SectionText(
                section=brief["section"],
                text=_decision(claims, brief["decision"]["subjects"], lang)
                if "decision" in brief
                else _section(brief, lang),
            )
            for brief in message["write"]
        ]
    )


def verdicts(message: Mapping[str, Any]) -> Verdicts:
    words = term_set(message["dossier"])
    return Verdicts(
        verdicts=[
            Verdict(item=item, yes=len(term_set(q) & words) >= ENOUGH * len(term_set(q)))
            for item, q in message["questions"].items()
        ]
    )


def commentary(report: str) -> str:
    """On a sales report: its own trends and recommendations, word for word."""
    lines = []
    for section in re.split("^(?=## )", report, flags=re.MULTILINE)[2:]:
        heading, *body = section.split("\n### ")[0].splitlines()
        lines += ["", heading, "", *(line for line in body if re.match(r"- |\d\. ", line))]
    return "\n".join(lines)


def _cited(lang: Language, n: int, claim: str, status: str = "") -> str:
    return f"{_WORDS[lang].get(status, '')}{claim.lstrip('-*•| ').rstrip('.')} [{n}]."


def _section(brief: Mapping[str, Any], lang: Language) -> str:
    paragraphs: dict[object, list[str]] = defaultdict(list)
    for fact in brief["findings"]:
        sentence = _cited(lang, fact["n"], fact["claim"], fact.get("status", ""))
        paragraphs[fact["criterion"] or fact["n"]].append(sentence)
    return "\n\n".join(" ".join(sentences) for sentences in paragraphs.values())


def _decision(claims: Claims, subjects: Sequence[str], lang: Language) -> str:
    words = _WORDS[lang]
    figures: dict[tuple[str, str | None], list[tuple[Decimal, str, str, int]]] = defaultdict(list)
    for criterion, said in claims.items():
        for n, claim, *status in said:
            named = [s for s in subjects if term_set(s) <= term_set(claim)]
            figure = figure_on(criterion, claim, lang)
            if criterion and figure and len(named) == 1 and status != ["superseded"]:
                row = (figure.value, with_unit(claim, figure), named[0], n)
                figures[criterion, figure.unit].append(row)
    lines = []
    for (criterion, _), rows in figures.items():
        (_, low, lowest, first), (_, high, highest, last) = min(rows), max(rows)
        if lowest != highest:
            title = criterion[0].upper() + criterion[1:]
            line = words["range"].format(title, low, lowest, high, highest)
            lines.append(f"- {line} [{first}, {last}].")
    if not lines:
        return words["closest"] + _cited(lang, *next(iter(claims.values()))[0])
    return "\n".join([words["no_choice"], "", *lines])
