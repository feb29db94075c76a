"""A sub-agent that understands nothing: it searches, then points at what fits best."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

from agentlab.dossier.schemas import Finding, Research
from agentlab.dossier.wording import language_of
from agentlab_plugins.providers.simulator.sentences import (
    Sentence,
    sentences_of,
    term_set,
    with_unit,
)

MOST_SEARCHES = 2
PAIR_CHARS = 420
EXTRACT_QUOTES = 24
EXTRACT_CHARS = 5_500
ENOUGH = 0.6
"""The share of a query's words that a text must hold to be taken as an answer to it."""
PLENTY = 5
"""Words in common. No passage holds half of those of a long request."""
_ASKS_A_NUMBER = re.compile(
    r"\b(?:how (?:many|much|long|large|often|old)|when|combien|quand|size|taille|port|prix)\b",
    re.I,
)
_REPLACES = re.compile(
    r"\b(?:remplac|annule|désormais|à compter d|supersed|replac|no longer|from now on|as of)", re.I
)


def next_step(
    message: Mapping[str, Any], results: Sequence[Mapping[str, Any]], *, can_search: bool
) -> Research | list[str]:
    """The findings, or the queries of one more search."""
    task = message["task"]
    passages = list(message.get("passages", []))
    for result in results:
        # The notice of the final turn may follow the JSON.
        passages += json.JSONDecoder().raw_decode(result.get("result", "[]"))[0]
    sentences = sentences_of(passages, language_of(task["language"]))
    searches = len(results) + ("passages" in message)
    if can_search and not searches:
        return [" ".join([task["question"], *task["subjects"]])]

    cells = {
        (subject, criterion): _cell(subject, criterion, task["subjects"], sentences)
        for criterion in task["criteria"]
        for subject in task["subjects"]
    }
    missing = [cell for cell, findings in cells.items() if not findings]
    # A broad search only finds its bearings: each fact is then looked up, unless it was given.
    wanted = missing if "passages" in message else list(cells)
    if wanted and can_search and searches < MOST_SEARCHES:
        return [" ".join(cell) for cell in wanted]
    if len(missing) == len(cells):
        return _extract(task["question"], sentences)
    return Research(
        findings=[finding for findings in cells.values() for finding in findings],
        unanswered=[
            f"{criterion} ({', '.join(s for s, c in missing if c == criterion)})"
            for criterion in dict.fromkeys(criterion for _, criterion in missing)
        ],
    )


def _cell(
    subject: str, criterion: str, subjects: Sequence[str], sentences: Sequence[Sentence]
) -> list[Finding]:
    wanted = term_set(criterion)

    def about_subject(sentence: Sentence) -> bool:
        around = term_set(f"{sentence.heading} {sentence.file}")
        for words in (sentence.terms, sentence.terms | around):
            if named := [name for name in subjects if term_set(name) <= words]:
                return named == [subject]
        return False

    shares = {s: len(wanted & s.terms) / (len(wanted) or 1) for s in sentences if about_subject(s)}
    best = max(ENOUGH, *shares.values()) if shares else ENOUGH
    fitting = sorted(
        (s for s in shares if shares[s] >= best), key=lambda s: not s.figure(criterion)
    )
    return list(_with_rival(fitting, subject, criterion)) if fitting else []


def _with_rival(fitting: Sequence[Sentence], subject: str, criterion: str) -> Iterator[Finding]:
    """The first sentence, and one from another file that gives another figure in the same unit."""
    first = fitting[0]
    own = first.figure(criterion)
    rivals = [
        other
        for other in fitting
        if own and other.file != first.file and (figure := other.figure(criterion))
        if figure.unit == own.unit and figure.value != own.value
    ]
    pair = sorted([first, *rivals[:1]], key=lambda s: (not _REPLACES.search(s.text), s.file))
    replacing = [bool(_REPLACES.search(sentence.text)) for sentence in pair]
    for sentence, replaces in zip(pair, replacing, strict=True):
        finding = _finding(sentence, subject, criterion)
        if replacing == [True, False] and not replaces:
            finding.status = "superseded"
        elif replacing in ([False, False], [True, True]):
            finding.status = "disputed"
        yield finding


def _extract(question: str, sentences: Sequence[Sentence]) -> Research:
    wanted = term_set(question)
    seen_in = Counter(term for sentence in sentences for term in sentence.terms & wanted)
    weights = {term: math.log(2 + len(sentences) / (1 + seen_in[term])) for term in sorted(wanted)}
    passages = list(dict.fromkeys(sentence.passage for sentence in sentences))

    asks_a_number = _ASKS_A_NUMBER.search(question)

    def share(words: frozenset[str]) -> float:
        return sum(w for term, w in weights.items() if term in words) / (sum(weights.values()) or 1)

    def score(sentence: Sentence) -> float:
        heading = term_set(sentence.heading)
        around = share(term_set(sentence.passage) | heading)
        rank = passages.index(sentence.passage)
        counts = bool(asks_a_number and re.search(r"\d", sentence.text))
        return share(sentence.terms | heading) + around + 2 / (2 + rank) + counts / 2

    ranked = sorted(sentences, key=score, reverse=True)
    plain = [s for s in ranked if wanted <= s.terms | term_set(s.heading)]
    pair = list(_with_rival(plain, "", question)) if plain else []
    findings = pair if len(pair) > 1 else []
    quoted = {id_ for finding in findings for id_ in finding.ids}
    length = 0
    following = dict(pairwise(sentences))
    for sentence in ranked:
        if sentence.id in quoted or len(sentence.text) > EXTRACT_CHARS:
            continue
        finding, chars = _finding(sentence, "", "", question), len(sentence.text)
        # The answer is often in the sentence after the one that names the thing.
        after = following.get(sentence)
        is_beside = after and after.passage is sentence.passage and not sentence.cells
        if after and is_beside and after.id not in quoted and chars + len(after.text) <= PAIR_CHARS:
            finding.ids.append(after.id)
            chars += len(after.text)
        length += chars
        if length > EXTRACT_CHARS or len(findings) == EXTRACT_QUOTES:
            break
        quoted.update(finding.ids)
        findings.append(finding)
    best = max((len(wanted & term_set(f"{s.heading} {s.passage}")) for s in sentences), default=0)
    answered = best > min(len(wanted) / 2, PLENTY)
    return Research(findings=findings, unanswered=[] if answered else [question])


def _finding(sentence: Sentence, subject: str, criterion: str, question: str = "") -> Finding:
    if sentence.cells:
        value = _best_cell(sentence, f"{subject} {criterion} {question}")
    else:
        value = _value(sentence, subject, criterion) if criterion else ""
    return Finding(subject=subject, criterion=criterion, ids=[sentence.id], value=value)


def _best_cell(row: Sentence, asked: str) -> str:
    """The cell whose column has most words of what is asked, if any has one."""
    fits = {cell: len(term_set(name) & term_set(asked)) for name, cell in row.cells[1:]}
    return max((cell for cell in fits if fits[cell]), key=lambda cell: fits[cell], default="")


def _value(sentence: Sentence, subject: str, criterion: str) -> str:
    """Its figure with the unit, or else its first proper name."""
    text, figure = sentence.text, sentence.figure(criterion)
    if figure:
        return with_unit(text, figure)
    names = re.findall(r"(?<=[\s'’])[A-ZÀ-Ý][\w-]+", text)
    return next((name for name in names if name not in subject), "")
