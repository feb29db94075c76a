"""A writer that adds nothing: it lines the findings up, and never chooses."""

import re
from collections import defaultdict
from collections.abc import Mapping
from decimal import Decimal
from typing import Any, NamedTuple

from agentlab.dossier.prose.checking import split_sentences
from agentlab.dossier.schemas import Draft, SectionText, Verdict, Verdicts
from agentlab.dossier.wording import language_of
from agentlab.language import Language
from agentlab_plugins.providers.simulator.researching import ENOUGH
from agentlab_plugins.providers.simulator.sentences import figure_on, term_set

_WORDS = {
    "fr": {
        "range": "{} : minimum {} pour {}, maximum {} pour {}",
        "closest": "Passage le plus proche de la question : ",
        "no_choice": "Le simulateur ne choisit pas ; il relève les écarts entre les options :",
    },
    "en": {
        "range": "{}: lowest {} for {}, highest {} for {}",
        "closest": "The passage closest to the question: ",
        "no_choice": "The simulator does not choose; it lists how far apart the options are:",
    },
}
_NOT_PLAIN = re.compile(r"[\[\]{}|<*`\\]")


class _Fact(NamedTuple):
    id: str
    subject: str
    value: str
    source: str
    status: str = "current"

    @property
    def reference(self) -> str:
        return f"{{{self.id}}}"


_Facts = dict[str, list[_Fact]]
"""By criterion."""


def draft(message: Mapping[str, Any]) -> Draft:
    lang = language_of(message["language"])
    every: _Facts = defaultdict(list)
    sections = []
    for brief in message["write"]:
        facts = {name: [_Fact(*row) for row in rows] for name, rows in brief["findings"].items()}
        for criterion in facts:
            every[criterion] += facts[criterion]
        text = _decision(every, lang) if "decision" in brief else _section(facts)
        sections.append(SectionText(section=brief["section"], text=text))
    return Draft(sections=sections)


def verdicts(message: Mapping[str, Any]) -> Verdicts:
    """By the words in common: it cannot see a reversed meaning either."""
    if "statements" in message:
        answers = {
            item: bool(term_set(one["text"]) & term_set(" ".join(one["sources"])))
            for item, one in message["statements"].items()
        }
    else:
        words = term_set(message["dossier"])
        answers = {
            item: len(term_set(question) & words) >= ENOUGH * len(term_set(question))
            for item, question in message["questions"].items()
        }
    return Verdicts(verdicts=[Verdict(item=item, yes=yes) for item, yes in answers.items()])


def _retold(fact: _Fact, criterion: str = "") -> str:
    """It types the source's words as a writer would type its own, and refers to the value."""
    opening = "" if term_set(fact.subject) <= term_set(fact.source) else f"{fact.subject} — "
    text = fact.source.lstrip("-•· ")
    is_row = re.search(r"; [^;]*: ", text)
    if is_row or _NOT_PLAIN.search(text) or fact.value not in text:
        return (
            " — ".join(filter(None, (fact.subject, criterion.rstrip("?.! "), fact.reference))) + "."
        )
    if fact.value:
        text = re.sub(rf"(?<![\w.,]){re.escape(fact.value)}", fact.reference, text, count=1)
    sentences = [sentence.strip().rstrip(".!?;:") for sentence in split_sentences(text)]
    cited = [one if fact.reference in one else f"{one} [{fact.id}]" for one in sentences]
    return opening + " ".join(f"{sentence}." for sentence in cited)


def _section(facts: _Facts) -> str:
    paragraphs = [
        (" " if criterion else "\n\n").join(_retold(fact, criterion) for fact in same)
        for criterion, same in facts.items()
    ]
    return "\n\n".join(paragraphs)


def _decision(facts: _Facts, lang: Language) -> str:
    words = _WORDS[lang]
    figures: dict[tuple[str, str | None], list[tuple[Decimal, _Fact]]] = defaultdict(list)
    for criterion, same in facts.items():
        for fact in same:
            figure = figure_on(criterion, fact.value, lang)
            if criterion and figure and fact.subject and fact.status != "superseded":
                figures[criterion, figure.unit].append((figure.value, fact))
    lines = []
    for (criterion, _), rows in figures.items():
        (_, low), (_, high) = min(rows), max(rows)
        if low.subject != high.subject:
            title = criterion[0].upper() + criterion[1:]
            ends = (low.reference, low.subject, high.reference, high.subject)
            lines.append(f"- {words['range'].format(title, *ends)}.")
    if lines:
        return "\n".join([words["no_choice"], "", *lines])
    first = next(iter(facts.values()))
    closest = next((fact for fact in first if fact.status != "superseded"), first[0])
    return words["closest"] + _retold(closest)
