"""Asks a model about a dataset, under stand-ins. The SDK is imported only once it is asked."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from pydantic import BaseModel

from agentlab.analyst.agent.briefing import (
    Brief,
    DataAnswer,
    Finding,
    ReportCommentary,
    Script,
    data_described,
    facts_listed,
    tagged,
)
from agentlab.analyst.agent.checking import Checker
from agentlab.analyst.agent.contribution import Contribution, account_of
from agentlab.analyst.agent.query_tool import QueryCall, QueryTool
from agentlab.analyst.agent.question import hide_labels
from agentlab.analyst.agent.references import References
from agentlab.analyst.agent.stand_ins import StandIns
from agentlab.analyst.agent.wording import phrase
from agentlab.analyst.agent.words import IDENTIFIER
from agentlab.analyst.executor import Executor, ModelSide, prepare
from agentlab.data.query.wording import describe
from agentlab.errors import UserError
from agentlab.model.choice import run_config
from agentlab.registry import Registry
from agentlab.resources import prompt

if TYPE_CHECKING:
    from agentlab.analyst.agent.dialogue import Texts
    from agentlab.config import Settings
    from agentlab.data.dataset import Dataset
    from agentlab.data.query import Targets
    from agentlab.model.gateway import Gateway
    from agentlab.model.runner import AgentRunner
    from agentlab.runs.events import ModelChoice
    from agentlab.runs.run import Run

NO_EXECUTOR = "none"
_RUN_CODE_THEMSELVES = ("gemini", "simulator")
_LANGUAGES = {"fr": "French", "en": "English"}
_ANSWER_TOKENS = 300
_COMMENTARY_TOKENS = 1_200


class Consultation:
    def __init__(
        self,
        dataset: Dataset,
        settings: Settings,
        question: str | None = None,
        findings: Sequence[Finding] | None = (),
        *,
        targets: Targets | None = None,
        choice: ModelChoice | None = None,
    ) -> None:
        """With `findings` it comments on a report. With None it only answers the question."""
        self.lang = settings.lang
        self.is_for_a_report = findings is not None
        choice = choice or run_config(settings, ["analyst"]).models["analyst"]
        self.executor_name, self.executor = self._executor(settings, choice)
        stand_ins = StandIns(dataset)
        # A header that holds an address or an account number is a row of data.
        columns = tuple(each for each in dataset.columns if not IDENTIFIER.search(each.name))
        self.queries = QueryTool(replace(dataset, columns=columns), stand_ins, self.lang, targets)
        parts = {"data": data_described(self.queries), "language": _LANGUAGES[self.lang]}
        if findings is not None:
            parts["facts"] = facts_listed(self.queries, findings)
        parts["question"] = hide_labels(question, stand_ins) if question else ""
        self.references = References(self.queries, parts["question"])
        self.brief = self._brief(tagged(parts))

    async def prepare(self) -> None:
        """Call it before the first paid call, so that a broken sandbox costs nothing."""
        if self.executor:
            await prepare(self.executor)

    async def contribute(self, runner: AgentRunner, gateway: Gateway) -> Contribution:
        from agentlab.analyst.agent.dialogue import Dialogue
        from agentlab.analyst.agent.tools import Tools
        from agentlab.model.agent import AgentFailed

        run = gateway.journal.run
        tools = Tools(self.queries, self.executor, self.executor_name, gateway.journal)
        length = _COMMENTARY_TOKENS if self.is_for_a_report else _ANSWER_TOKENS
        dialogue = Dialogue(runner, gateway, self.brief, tools, self.references, length)
        try:
            said = await dialogue.run()
        except AgentFailed as failure:
            return self.failed(run, str(failure))
        checker = Checker(self.references, dialogue.computed)
        bare = replace(self._bare(run, None), charts=dialogue.charts)
        return await asyncio.to_thread(self._written, bare, said, checker)

    def failed(self, run: Run, cause: str) -> Contribution:
        return self._bare(run, cause)

    def _executor(self, settings: Settings, choice: ModelChoice) -> tuple[str, Executor | None]:
        """One that was named must work. Otherwise the analyst does without."""
        runs_code = choice.provider in _RUN_CODE_THEMSELVES
        usual = "builtin" if runs_code else "local"
        name = settings.executor or (usual if self.is_for_a_report else NO_EXECUTOR)
        try:
            executor = None if name == NO_EXECUTOR else Registry().executor(name, settings)
        except UserError:
            if settings.executor:
                raise
            return NO_EXECUTOR, None
        if isinstance(executor, ModelSide) and not runs_code:
            raise UserError(
                f"The {name} executor is Gemini's own, and {choice.provider} models have none.",
                hint="Pass --executor local, container or none.",
            )
        return name, executor

    def _brief(self, message: str) -> Brief:
        prompts = ["analyst_queries", *(["analyst_commentary"] if self.is_for_a_report else [])]
        tools: dict[str, tuple[str, type[BaseModel]]] = {"query": (prompt("tool_query"), QueryCall)}
        if isinstance(self.executor, ModelSide):
            prompts.append("analyst_own_code")
        elif self.executor:
            tools["run_python"] = (prompt("tool_python"), Script)
        return Brief(
            instruction="\n\n".join(map(prompt, prompts)),
            message=message,
            tools=tools,
            schema=ReportCommentary if self.is_for_a_report else DataAnswer,
            files={each.file: each.table for each in self.queries.shown if "run_python" in tools},
            shared=tuple(sorted(self.queries.dataset.shared)),
        )

    def _bare(self, run: Run, failure: str | None) -> Contribution:
        model = run.config.models["analyst"].model
        asked = self.queries.asked
        account = "\n\n".join(account_of(model, self.queries, asked, run.executions, failure))
        return Contribution(model, run.simulated, account, failure)

    def _written(self, bare: Contribution, said: Texts, checker: Checker) -> Contribution:
        if self.references.question and "answer" in said:
            [answer] = said["answer"]
            prose = checker.prose(answer)
            cautions = self._cautions(answer, checker)
            queries = self._queries_in_words(answer)
            bare = replace(bare, answer=prose, queries=queries, cautions=cautions)
        summary, trends, advice = (
            [checker.prose(_unlisted(text)) for text in said.get(name, ())]
            for name in ("summary", "trends", "recommendations")
        )
        return replace(
            bare,
            summary=summary[0] if summary else None,
            trends=trends,
            recommendations=advice,
            notes=[self.queries.book.facts[each] for each in checker.note_numbers],
            checks=checker.checks,
        )

    def _queries_in_words(self, answer: str) -> list[str]:
        """Those that it cites, or else all that the model asked."""
        cited = self.references.cited(answer)
        used = [shown for shown in self.queries.shown if any(f in shown.facts for f in cited)]
        queries = (shown.result.query for shown in used or self.queries.asked)
        words = dict.fromkeys(describe(query, self.lang) for query in queries)
        return [phrase("computed", self.lang, query=each) for each in words]

    def _cautions(self, answer: str, checker: Checker) -> list[str]:
        if not checker.has_a_real_figure:
            return [phrase("no_figure", self.lang)]
        ignored = dict.fromkeys(subject.text for subject in self.references.ignored_by(answer))
        return [phrase("ignored", self.lang, subject=text) for text in ignored]


def _unlisted(text: str) -> str:
    """The report numbers its own lists."""
    return re.sub(r"^(?:[-*•]|\d[.)])\s+", "", " ".join(text.split("\n")))
