"""The sub-agents' view of the corpus. It shows indexed passages, so no path leads outside."""

import asyncio
import json
from collections.abc import Iterable, Sequence
from itertools import chain, zip_longest
from typing import Any

from pydantic import BaseModel, Field

from agentlab.dossier.case import Case
from agentlab.dossier.corpus import Corpus, Passage
from agentlab.model.agent import Tool, ToolError

SEARCH_PASSAGES = 8
READ_PASSAGES = 6
MAX_QUERIES = 40


class Search(BaseModel):
    queries: list[str] = Field(min_length=1)


class Read(BaseModel):
    file: str
    start: int = Field(0, ge=0)


def corpus_tools(case: Case) -> list[Tool[Any]]:
    corpus = case.corpus

    async def search(call: Search) -> str:
        return as_json(await best_passages(corpus, call.queries, at_least=SEARCH_PASSAGES))

    async def read(call: Read) -> str:
        try:
            passages = await asyncio.to_thread(corpus.read, call.file, call.start, READ_PASSAGES)
        except KeyError:
            raise ToolError("No such file in the corpus; use a name that search gave.") from None
        return as_json(_shown(passages))

    return [
        Tool("search", case.prompts["tool_search"], Search, search),
        Tool("read", case.prompts["tool_read"], Read, read),
    ]


async def best_passages(
    corpus: Corpus, queries: Sequence[str], *, at_least: int = 0
) -> list[dict[str, Any]]:
    """The two best passages of each query: the second may amend or contradict the first."""
    asked = queries[:MAX_QUERIES]

    def search_all() -> list[Passage]:
        rankings = [corpus.search(query, max(2, at_least)) for query in asked]
        ranks = [[passage for passage in rank if passage] for rank in zip_longest(*rankings)]
        best = dict.fromkeys(chain(*ranks[:2]))
        return list(best | dict.fromkeys(chain(*ranks[2:])))[: max(len(best), at_least)]

    return _shown(await asyncio.to_thread(search_all))


def as_json(payload: object) -> str:
    """Foreign text reaches a model inside JSON strings, where it cannot pose as our own."""
    return json.dumps(payload, ensure_ascii=False, separators=(",", ":"))


def _shown(passages: Iterable[Passage]) -> list[dict[str, Any]]:
    return [
        {"file": p.file, "passage": p.number, "heading": p.heading, "text": p.text}
        for p in passages
    ]
