"""The sub-agents' view of the corpus. It shows indexed passages, so no path leads outside."""

import asyncio
import json
from collections.abc import Iterable, Sequence
from itertools import islice, zip_longest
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
        limit = max(SEARCH_PASSAGES, len(call.queries[:MAX_QUERIES]))
        return as_json(await best_passages(corpus, call.queries, limit))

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


async def best_passages(corpus: Corpus, queries: Sequence[str], limit: int) -> list[dict[str, Any]]:
    """Every query's best passage, then every query's second, so that none crowds out the rest."""

    def search_all() -> Iterable[Passage]:
        rankings = [corpus.search(query, limit) for query in queries[:MAX_QUERIES]]
        merged = (passage for rank in zip_longest(*rankings) for passage in rank if passage)
        return islice(dict.fromkeys(merged), limit)

    return _shown(await asyncio.to_thread(search_all))


def as_json(payload: object) -> str:
    """Foreign text reaches a model inside JSON strings, where it cannot pose as our own."""
    return json.dumps(payload, ensure_ascii=False, separators=(",", ":"))


def _shown(passages: Iterable[Passage]) -> list[dict[str, Any]]:
    return [
        {"file": p.file, "passage": p.number, "heading": p.heading, "text": p.text}
        for p in passages
    ]
