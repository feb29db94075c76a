"""The ADK orchestrator: a `Workflow` of `LlmAgent`s, with ADK's own pause for approval."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from functools import partial
from typing import Any

from google.adk import Context, Event, Runner, Workflow
from google.adk.apps import App
from google.adk.artifacts import InMemoryArtifactService
from google.adk.events import EventActions
from google.adk.sessions import InMemorySessionService
from google.adk.workflow import START, node
from google.adk.workflow._errors import DynamicNodeFailError
from google.genai import types

from agentlab.dossier.job import DossierJob
from agentlab.dossier.schemas import Decision
from agentlab.model.agent import Agent, Answer
from agentlab.model.gateway import Gateway
from agentlab_plugins.orchestrators.adk_agents import llm_agent
from agentlab_plugins.orchestrators.adk_approval import approval_request, decision_in

# ADK logs a traceback for each failed node; the journal and the caller already have it.
logging.getLogger("google_adk").addHandler(logging.NullHandler())


async def ask(ctx: Context, gateway: Gateway, agent: Agent) -> Answer:
    """Run one agent as a child of the current node, on a branch of its own."""
    child, model = llm_agent(agent, gateway)
    earlier = len(ctx.session.events)
    try:
        await ctx.run_node(child, agent.opening(), use_sub_branch=True)
    except DynamicNodeFailError as failure:
        raise failure.error from None
    # Charts drawn in the same second share a name, and differ by version.
    charts = [
        await ctx.load_artifact(name, version)
        for event in ctx.session.events[earlier:]
        if event.author == child.name
        for name, version in event.actions.artifact_delta.items()
    ]
    blobs = [chart.inline_data for chart in charts if chart and chart.inline_data]
    return Answer(model.answer, [blob.data for blob in blobs if blob.data])


def dossier_workflow(job_of: Callable[[Context], DossierJob]) -> Workflow:
    @node(rerun_on_resume=True)
    async def plan(ctx: Context) -> str:
        job = job_of(ctx)
        return (await job.plan(partial(ask, ctx, job.gateway))).title

    @node(rerun_on_resume=True)
    async def approve(ctx: Context) -> AsyncIterator[Any]:
        job, answers = job_of(ctx), list(ctx.resume_inputs.values())
        if job.approver is None or job.gateway.journal.run.approval:
            yield await job.approval()
        else:
            decision = decision_in(answers[-1]) if answers else None
            yield decision or approval_request(job, ctx.invocation_id, misunderstood=len(answers))

    async def adopt(ctx: Context, node_input: Decision) -> Event:
        route = "approved" if job_of(ctx).adopt(node_input) else "rejected"
        return Event(actions=EventActions(route=route))

    # One node, because a section must start when its own tasks end, not when a stage does.
    @node(rerun_on_resume=True)
    async def research_and_write(ctx: Context) -> None:
        job = job_of(ctx)
        run = partial(ask, ctx, job.gateway)
        async with asyncio.TaskGroup() as group:
            for task in job.tasks:
                group.create_task(job.research(task, run))
            for piece in job.pieces:
                group.create_task(job.write(piece, run))

    @node(rerun_on_resume=True)
    async def assemble(ctx: Context) -> None:
        job = job_of(ctx)
        await job.assemble(partial(ask, ctx, job.gateway))

    async def rejected() -> None:
        """The workflow ends here; `adopt` has journalled why."""

    return Workflow(
        name="dossier",
        edges=[
            (START, plan, approve, adopt),
            (adopt, {"approved": research_and_write, "rejected": rejected}),
            (research_and_write, assemble),
        ],
    )


class AdkWorkflow:
    async def run_agent(self, agent: Agent, gateway: Gateway) -> Answer:
        answers: list[Answer] = []

        @node(rerun_on_resume=True)
        async def run(ctx: Context) -> None:
            answers.append(await ask(ctx, gateway, agent))

        async with _runner(Workflow(name="agent", edges=[(START, run)])) as runner:
            await _send(runner, types.Part(text=agent.task))
        return answers[0]

    async def run_dossier(self, job: DossierJob) -> None:
        async with _runner(dossier_workflow(lambda ctx: job)) as runner:
            for request in await _send(runner, types.Part(text=job.case.request)):
                decision = (await job.approval()).model_dump()
                answer = types.FunctionResponse(
                    id=request, name="adk_request_input", response=decision
                )
                await _send(runner, types.Part(function_response=answer))


def _runner(workflow: Workflow) -> Runner:
    """In memory: the journal is the durable record, and a resumed run replays it."""
    return Runner(
        app=App(name="agentlab", root_agent=workflow),
        session_service=InMemorySessionService(),
        artifact_service=InMemoryArtifactService(),
        auto_create_session=True,
    )


async def _send(runner: Runner, part: types.Part) -> list[str]:
    """Run until the workflow ends or pauses, and return the ids of its requests for input."""
    message = types.Content(role="user", parts=[part])
    events = runner.run_async(user_id="user", session_id="run", new_message=message)
    return [request async for event in events for request in event.long_running_tool_ids or ()]
