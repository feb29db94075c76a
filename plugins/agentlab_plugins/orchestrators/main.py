"""The hand-written orchestrator: an agent loop and a task graph, in plain asyncio."""

import asyncio
from functools import partial

from google.genai import types

from agentlab.dossier.job import DossierJob
from agentlab.model.agent import Agent, Answer
from agentlab.model.gateway import Gateway
from agentlab.model.replies import final_text, images, tool_calls


class HandWritten:
    async def run_agent(self, agent: Agent, gateway: Gateway) -> Answer:
        config = agent.config()
        history = [agent.opening()]
        # The gateway withdraws the tools on the last turn, which ends the loop.
        while calls := tool_calls(step := await gateway.generate(agent, history, config)):
            results = await asyncio.gather(*(_respond(agent, gateway, call) for call in calls))
            # The step goes back untouched: it carries the thought signatures.
            history += [step, types.Content(role="user", parts=results)]
        return Answer(final_text(step), images(step))

    async def run_dossier(self, job: DossierJob) -> None:
        ask = partial(self.run_agent, gateway=job.gateway)
        await job.plan(ask)
        if not job.adopt(await job.approval()):
            return
        async with asyncio.TaskGroup() as group:
            for task in job.tasks:
                group.create_task(job.research(task, ask))
            for piece in job.pieces:
                group.create_task(job.write(piece, ask))  # It waits for the tasks that it needs.
        await job.assemble(ask)


async def _respond(agent: Agent, gateway: Gateway, call: types.FunctionCall) -> types.Part:
    result = await gateway.use_tool(agent, call.name or "", call.args or {})
    return types.Part(
        function_response=types.FunctionResponse(id=call.id, name=call.name, response=result)
    )
