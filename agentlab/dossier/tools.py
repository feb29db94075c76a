"""The sub-agents' view of the corpus. It shows indexed passages, so no path leads outside."""

import asyncio
import json
from collections.abc import Iterable, Sequence
from itertools import chain, zip_longest
from typing import Any, NamedTuple

from pydantic import BaseModel, Field

from agentlab.dossier.case import Case
from agentlab.dossier.corpus import Corpus, Passage
from agentlab.dossier.subjects import named_in
from agentlab.model.agent import Tool, ToolError

SEARCH_PASSAGES = 8
READ_PASSAGES = 6
MAX_QUERIES = 40
_NO_SUCH_FILE = "No such file in the corpus; use a name that search gave."


class Search(BaseModel):
    queries: list[str] = Field(min_length=1)
    files: list[str] = []


class Read(BaseModel):
    file: str
    start: int = Field(0, ge=0)


class Query(NamedTuple):
    text: str
    subject: str = ""
    """Only passages about it are wanted, and none about its rivals."""
    rivals: Sequence[str] = ()


def corpus_tools(case: Case, subjects: Sequence[str]) -> list[Tool[Any]]:
    corpus = case.corpus

    async def search(call: Search) -> str:
        if not set(call.files) <= set(corpus.files):
            raise ToolError(_NO_SUCH_FILE)
        queries = []
        for text in call.queries:
            named = named_in(text, subjects)
            subject = named[0] if len(named) == 1 and not call.files else ""
            queries.append(Query(text, subject, subjects))
        found = await best_passages(corpus, queries, at_least=SEARCH_PASSAGES, files=call.files)
        return as_json(found)

    async def read(call: Read) -> str:
        try:
            passages = await asyncio.to_thread(corpus.read, call.file, call.start, READ_PASSAGES)
        except KeyError:
            raise ToolError(_NO_SUCH_FILE) from None
        return as_json(_shown(passages))

    return [
        Tool("search", case.prompts["tool_search"], Search, search),
        Tool("read", case.prompts["tool_read"], Read, read),
    ]


async def best_passages(
    corpus: Corpus, queries: Sequence[Query], *, at_least: int = 0, files: Sequence[str] = ()
) -> list[dict[str, Any]]:
    """The two best passages of each query: the second may amend or contradict the first."""

    def search_all() -> list[Passage]:
        rankings = [
            corpus.search(text, max(2, at_least), files=files, subject=subject, rivals=rivals)
            for text, subject, rivals in queries
        ]
        ranks = [[passage for passage in rank if passage] for rank in zip_longest(*rankings)]
        # Past the limit a query keeps its best passage only, so that no subject goes without.
        best = dict.fromkeys(chain(*ranks[: 2 if len(queries) <= MAX_QUERIES else 1]))
        passages = list(best | dict.fromkeys(chain(*ranks)))
        return passages[: min(max(len(best), at_least), 2 * MAX_QUERIES)]

    queries = queries[: 2 * MAX_QUERIES]
    return _shown(await asyncio.to_thread(search_all))


def as_json(payload: object) -> str:
    """Foreign text reaches a model inside JSON strings, where it cannot pose as our own."""
    return json.dumps(payload, ensure_ascii=False, separators=(",", ":"))


def _shown(passages: Iterable[Passage]) -> list[dict[str, Any]]:
    """One entry for each run of sentences, or of rows under the same headers."""
    shown: list[dict[str, Any]] = []
    for passage in passages:
        last_frame = None
        for excerpt in passage.excerpts:
            table = {"table": excerpt.caption, "unit": excerpt.unit, "columns": excerpt.columns}
            frame = {"file": excerpt.file, "passage": passage.number, "heading": excerpt.heading}
            frame |= {key: text for key, text in table.items() if text}
            if frame != last_frame:
                shown.append({**frame, "text": {}})
            shown[-1]["text"][excerpt.id] = excerpt.text
            last_frame = frame
    return shown
