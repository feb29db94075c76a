"""A plan from the shape of a request: its list items or questions, and the names it compares."""

import re
from collections.abc import Iterable, Mapping
from itertools import combinations
from textwrap import shorten

from agentlab.dossier.schemas import MAX_TASKS, Plan, Section, Task
from agentlab.figures.terms import terms
from agentlab.figures.text import detect_language, fold

_ITEM = re.compile(r"^\s*(?:[-*•]|\d+[.)])\s+(.+)$", re.MULTILINE)
_THE = r"(?:l['’]|(?:le|la|les|leurs?|the|their) )"
_NAME = rf"{_THE}?[A-ZÀ-Ý][\w-]+(?: [A-ZÀ-Ý\d][\w-]*)*"
_NAMES = re.compile(rf"{_NAME}(?:, {_NAME})*,? (?:et|ou|and|or|vs\.?|versus) {_NAME}")
_AND = re.compile(r"\s*[,;]\s*(?:(?:et|ou|and|or)\s+)?|\s+(?:et|ou|and|or|vs\.?|versus)\s+")
_COMPARED_ON = re.compile(r"\bcompar\w+ .*? (?:sur|selon|on|by|in terms of) (.+)", re.IGNORECASE)
_ARTICLE = re.compile(f"^{_THE}", re.IGNORECASE)
_ASPECT = rf"\b{_THE}[a-zà-ÿ][\w-]*(?: [\w'’-]+){{0,3}}?"
_ASPECTS = re.compile(
    rf"({_ASPECT}(?:, {_ASPECT})+,? (?:and|et) {_ASPECT})(?=[,.?]| (?:of|for|pour|de chac\w+)\b)"
)
_OPENING = re.compile(r"(?:^|(?<=[.!?] ))\w+ (?=[A-ZÀ-Ý])")
_CAPITALISED = re.compile(r"\b\d?[A-ZÀ-Ý][\w-]+(?: (?:& )?[A-ZÀ-Ý][\w-]+){0,4}")
_TITLE_CHARS = 100


def plan(request: str, documents: Mapping[str, str]) -> Plan:
    request = re.sub(r"[^\S\n]+", " ", request)
    lines = [line.strip() for line in request.replace("*", "").splitlines() if line.strip()]
    prose = " ".join(line for line in lines if not line.startswith("#")) or request
    subjects = _subjects(prose, fold(" ".join([*documents, *documents.values()])))
    asked = [item.replace("*", "").strip() for item in _ITEM.findall(request)]
    if not asked:
        questions = [q.strip() for q in re.findall(r".+?\?", prose)]
        asked = questions if len(questions) > 1 else [prose]
    parts = [_task(item, subjects) for item in asked[:MAX_TASKS]]
    return Plan(
        title=_title((lines or [request])[0].strip("# ")),
        language=detect_language(request),
        subjects=subjects or _filed_names(prose, documents),
        tasks=[task for _, task in parts],
        sections=[Section(title=title, tasks=[n]) for n, (title, _) in enumerate(parts, start=1)],
    )


def _subjects(prose: str, listed: str) -> list[str]:
    """The longest run of capitalised names of which the documents' titles know one."""
    # A sentence's first word has a capital too: "Compare A and B".
    known = re.findall(r"\w+", listed)
    prose = _OPENING.sub(lambda word: word[0] if fold(word[0]) in known else "", prose)
    runs = [_listed(run) for run in _NAMES.findall(prose)]
    return max((run for run in runs if any(fold(n) in listed for n in run)), key=len, default=[])


def _filed_names(prose: str, files: Iterable[str]) -> list[str]:
    """The capitalised names with which the name of a file, or of a folder, begins."""
    beginnings = set()
    for part in (part for file in files for part in fold(file).split("/")):
        words = re.findall(r"[^\W_]+", part)
        beginnings |= {"".join(words[:count]) for count in (1, 2, 3)}
    names = []
    for run in _CAPITALISED.findall(prose):
        words = run.split()
        spans = combinations(range(len(words) + 1), 2)
        spellings = (" ".join(words[start:end]) for start, end in spans)
        filed = [name for name in spellings if re.sub(r"\W", "", fold(name)) in beginnings]
        if filed and terms(name := max(filed, key=len)):
            names.append(name)
    return list(dict.fromkeys(names))


def _task(item: str, subjects: list[str]) -> tuple[str, Task]:
    """`Cost: price, fees` is a section named Cost, with two criteria."""
    title, colon, aspects = (part.strip() for part in item.partition(":"))
    if not colon or not aspects:
        compared = _COMPARED_ON.search(item) or _ASPECTS.search(item)
        is_a_topic = len(item.split()) <= 5 and "?" not in item
        title, aspects = item, compared[1] if compared else item if is_a_topic else ""
    return _title(title), Task(question=item, criteria=_listed(aspects) if subjects else [])


def _listed(text: str) -> list[str]:
    return list(filter(None, (_ARTICLE.sub("", item).strip(" .?") for item in _AND.split(text))))


def _title(text: str) -> str:
    """Of a paragraph, its last question."""
    if len(text) > _TITLE_CHARS:
        text = (re.findall(r"[^.?!]+\?", text) or [text])[-1]
    return shorten(text, _TITLE_CHARS, placeholder="…")
