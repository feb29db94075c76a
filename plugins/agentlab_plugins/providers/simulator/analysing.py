"""An analyst that understands nothing: it queries by the question's words, and cites line one."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from google.genai import types

from agentlab.analyst.agent.briefing import DataAnswer, ReportCommentary
from agentlab.figures.text import fold

SCHEMAS = (DataAnswer.__name__, ReportCommentary.__name__)

_MEASURE_WORDS = {
    "margin": "margin|taux de marge",
    "profit": "profit|marge|benefice",
    "average_order": "average order|panier",
    "orders": "orders|commandes",
    "units": "units|unites|quantit",
    "customers": "many customers|combien de clients",
}
_UNIT_WORDS = {"month": "month|mois", "quarter": "quarter|trimestre", "weekday": "weekday|jour"}
_SMALLEST = r"\b(?:worst|least|lowest|smallest|pire|moins)\b"
_WORDS = {
    "English": {
        "leader": "{} comes first, with {}.",
        "figure": "The figure is {}.",
        "summary": "The first key figure is {}.",
        "finding": "One finding rests on {}.",
        "nothing": "The simulator cannot answer this question.",
    },
    "French": {
        "leader": "{} arrive en tête, avec {}.",
        "figure": "Le chiffre est de {}.",
        "summary": "Le premier chiffre clé est de {}.",
        "finding": "Un constat repose sur {}.",
        "nothing": "Le simulateur ne sait pas répondre à cette question.",
    },
}


def next_step(
    schema: str, message: str, results: Sequence[Mapping[str, Any]], *, can_query: bool
) -> types.Part:
    """One query if there is a question, then the answer."""
    parts = dict(re.findall(r"^<(\w+)>\n(.*?)\n</\1>$", message, re.DOTALL | re.MULTILINE))
    words, question = _WORDS[parts["language"]], parts.get("question")
    if question and can_query and not results:
        return types.Part.from_function_call(name="query", args=_query(question, parts["data"]))
    answer = _answer(results[-1].get("result", "") if results else "", words) if question else ""
    if schema == DataAnswer.__name__:
        return types.Part(text=DataAnswer(answer=answer).model_dump_json())
    key_figures, *findings = re.split(r"^Finding \d", parts["facts"], flags=re.MULTILINE)
    figures = [figure for finding in findings for figure in _figures(finding)[:1]]
    commentary = ReportCommentary(
        answer=answer,
        summary=words["summary"].format(*_figures(key_figures)),
        trends=[words["finding"].format(figure) for figure in figures[:1]],
        recommendations=[],
    )
    return types.Part(text=commentary.model_dump_json())


def _query(question: str, data: str) -> dict[str, Any]:
    asked = fold(question)
    offered = data.splitlines()[0].removeprefix("Measures: ").split(", ")
    named = (name for name, words in _MEASURE_WORDS.items() if re.search(words, asked))
    measure = next((name for name in named if name in offered), offered[0])
    by = [unit for unit, words in _UNIT_WORDS.items() if re.search(rf"\b(?:{words})\b", asked)]
    where = []
    for header, labels in re.findall(r"^- (.+?): text(?:, the \w+)?(?: \((.*)\))?$", data, re.M):
        stand_in = re.sub("[^a-z0-9]", "", fold(header)) + "_[a-z]{2,4}"
        spellings = [stand_in, *map(re.escape, filter(None, labels.split(", ")))]
        label = re.search(rf"\b(?:(?i:{spellings[0]})|{'|'.join(spellings)})\b", question)
        if label:
            where.append(f"{header}={label[0]}")
        elif re.search(rf"\b{re.escape(fold(header))}s?\b", asked):
            by.insert(0, header)
    query = {"get": [measure], "by": by[:1], "where": where}
    year = re.search(r"\b20\d\d\b", question)
    order = "smallest" if re.search(_SMALLEST, asked) else "largest"
    return query | {"period": year[0] if year else "", "order": order}


def _answer(result: str, words: Mapping[str, str]) -> str:
    leader, figures = re.search(r"^rank 1 (\{f\d+\})", result, re.MULTILINE), _figures(result)
    if not figures:
        return words["nothing"]
    return (
        words["leader"].format(leader[1], figures[0])
        if leader
        else words["figure"].format(*figures)
    )


def _figures(listing: str) -> list[str]:
    return re.findall(r"(?<!rank \d )(\{f\d+\})", listing)
