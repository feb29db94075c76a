"""A writer that adds nothing: it lines the findings up, and never chooses."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from agentlab.dossier.schemas import Draft, SectionText, Verdict, Verdicts
from agentlab.dossier.wording import language_of
from agentlab.figures.numbers import find_numbers
from agentlab_plugins.providers.simulator.researching import ENOUGH
from agentlab_plugins.providers.simulator.sentences import term_set

Fact = Mapping[str, Any]

_WORDS = {
    "fr": {
        "superseded": "Chiffre remplacé depuis : ",
        "disputed": "Chiffre contesté par une autre source : ",
        "range": "{criterion} : minimum {low} pour {lowest}, maximum {high} pour {highest}",
        "closest": "Passage le plus proche de la question : ",
        "no_choice": "Le simulateur ne choisit pas ; il relève les écarts entre les options.",
    },
    "en": {
        "superseded": "Since superseded: ",
        "disputed": "Disputed by another source: ",
        "range": "{criterion}: lowest {low} for {lowest}, highest {high} for {highest}",
        "closest": "The passage closest to the question: ",
        "no_choice": "The simulator does not choose; it lists how far apart the options are.",
    },
}


def draft(message: Mapping[str, Any]) -> Draft:
    facts = {fact["n"]: fact for fact in message["findings"]}
    texts = {
        section["section"]: _decision(list(facts.values()), message["language"])
        if section.get("decision")
        else _section([facts[n] for n in section["findings"]], message["language"])
        for section in message["write"]
    }
    return Draft(sections=[SectionText(section=n, text=text) for n, text in texts.items()])


def verdicts(message: Mapping[str, Any]) -> Verdicts:
    words = term_set(message["dossier"])
    return Verdicts(
        verdicts=[
            Verdict(item=item, yes=len(term_set(q) & words) >= ENOUGH * len(term_set(q)))
            for item, q in message["questions"].items()
        ]
    )


def _cited(fact: Fact, language: str) -> str:
    flag = _WORDS[language_of(language)].get(fact.get("status", ""), "")
    return f"{flag}{fact['claim'].lstrip('-*•| ').rstrip('.')} [{fact['n']}]."


def _section(facts: Sequence[Fact], language: str) -> str:
    paragraphs: dict[object, list[str]] = defaultdict(list)
    for fact in facts:
        paragraphs[fact["criterion"] or fact["n"]].append(_cited(fact, language))
    return "\n\n".join(" ".join(sentences) for sentences in paragraphs.values())


def _decision(facts: Sequence[Fact], language: str) -> str:
    lang = language_of(language)
    words = _WORDS[lang]
    figures: dict[tuple[str, str | None], list[tuple[Any, Fact]]] = defaultdict(list)
    for fact in facts:
        numbers = find_numbers(fact["value"], lang)
        if numbers and fact["subject"] and fact.get("status") != "superseded":
            figures[fact["criterion"], numbers[0].unit].append((numbers[0].value, fact))
    lines = []
    for (criterion, _), rows in figures.items():
        low, high = (pick(rows, key=lambda row: row[0])[1] for pick in (min, max))
        if low["subject"] != high["subject"]:
            line = words["range"].format(
                criterion=criterion[0].upper() + criterion[1:],
                low=low["value"],
                lowest=low["subject"],
                high=high["value"],
                highest=high["subject"],
            )
            lines.append(f"- {line} [{low['n']}, {high['n']}].")
    if not lines:
        return words["closest"] + _cited(facts[0], language)
    return "\n".join([words["no_choice"], "", *lines])
