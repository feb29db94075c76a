"""The analyst's two tools, as the gateway calls them."""

import asyncio
from collections.abc import Sequence
from typing import Any

from agentlab.analyst.agent.briefing import Brief, Script
from agentlab.analyst.agent.query_tool import QueryCall, QueryTool
from agentlab.analyst.executor import Executor, Sandbox
from agentlab.data.query import QueryError
from agentlab.errors import UserError
from agentlab.model.agent import Tool, ToolError
from agentlab.runs.events import Execution
from agentlab.runs.journal import Journal

TASK = "analysis"


class Tools:
    def __init__(
        self, queries: QueryTool, executor: Executor | None, executor_name: str, journal: Journal
    ) -> None:
        self.queries = queries
        self.executor = executor
        self.executor_name = executor_name
        self.journal = journal
        self.files: dict[str, bytes] = {}
        """What the model's code saved."""
        self._before_resume = list(journal.run.executions)
        # Calls made together run in their order, or ids and stand-ins would differ on resume.
        self._one_at_a_time = asyncio.Lock()

    def offered_in(self, brief: Brief) -> Sequence[Tool[Any]]:
        runs: dict[str, Any] = {"query": self._query, "run_python": self._run_python}
        return [Tool(name, *declared, runs[name]) for name, declared in brief.tools.items()]

    async def _query(self, call: QueryCall) -> str:
        async with self._one_at_a_time:
            try:
                return await asyncio.to_thread(self.queries.answer, call)
            except QueryError as error:
                raise ToolError(f"{error} {error.hint}") from None
            except UserError:
                # A database's own message may quote a cell.
                raise ToolError("The database could not run this query.") from None

    async def _run_python(self, script: Script) -> str:
        assert isinstance(self.executor, Sandbox)
        async with self._one_at_a_time:
            inputs = {shown.file: shown.table.encode() for shown in self.queries.shown}
            outcome = await self.executor.run(script.code, inputs)
        self.files |= outcome.files if outcome.ok else {}
        # On resume, only the very same output lets the replies that followed it be replayed.
        execution = next((each for each in self._before_resume if each.code == script.code), None)
        if execution:
            self._before_resume.remove(execution)
        else:
            execution = Execution(
                at_s=self.journal.now(),
                task=TASK,
                executor=self.executor_name,
                code=script.code,
                output=outcome.output,
                ok=outcome.ok,
            )
            self.journal.write(execution)
        if not execution.ok:
            raise ToolError(execution.output)
        return execution.output
