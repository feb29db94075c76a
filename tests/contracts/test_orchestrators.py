from functools import partial

import pytest
from google.genai import types

from agentlab.model.agent import Agent
from agentlab.model.provider import ProviderError
from agentlab.testing.orchestrators import OrchestratorContract
from agentlab.testing.rig import Rig
from agentlab_plugins.orchestrators.main import HandWritten
from tests.support import message_of, schema_of


class TestMain(OrchestratorContract):
    name = "main"


class TestAdk(OrchestratorContract):
    name = "adk"


class OneAtATime(HandWritten):
    """Unlike `main`, it leaves lanes idle and makes a call of its own."""

    async def run_dossier(self, job):
        ask = partial(self.run_agent, gateway=job.gateway)
        message = [types.Part(text="Any advice?")]
        await ask(
            Agent("advice", "planner", instruction="Advise.", message=message, answer_tokens=99)
        )
        await job.plan(ask)
        if job.adopt(await job.approval()):
            for task in job.tasks:
                await job.research(task, ask)
            for piece in job.pieces:
                await job.write(piece, ask)
            await job.assemble(ask)


class TestOneAtATime(OrchestratorContract):
    name = "main"

    @pytest.fixture(autouse=True)
    def in_place_of_main(self, monkeypatch):
        monkeypatch.setattr(HandWritten, "run_dossier", OneAtATime.run_dossier)


@pytest.mark.parametrize(("synthesis", "prefetch"), [("sections", "on"), ("single", "off")])
def test_ours_make_the_same_calls_and_write_the_same_dossier(tmp_path, synthesis, prefetch):
    flags = {"synthesis": synthesis, "prefetch": prefetch, "parallel": 3, "sim_speed": 100}
    main, adk = (Rig(impl, tmp_path / impl, **flags) for impl in ("main", "adk"))
    assert main.dossier().calls == adk.dossier().calls
    assert (main.text, main.peak, adk.peak) == (adk.text, 3, 3)


@pytest.mark.parametrize("impl", ["main", "adk"])
def test_a_section_does_not_wait_for_tasks_that_it_does_not_need(impl, tmp_path):
    def hold_back_one_task(request):
        writing = any(schema_of(earlier) == "Draft" for earlier in rig.requests)
        if "Pérennité" in str(message_of(request).get("task")) and not writing:
            raise ProviderError("server_error", "Not before a section has begun.")

    rig = Rig(impl, tmp_path, hold_back_one_task, parallel=8, retry_wait_s=0.2)
    assert rig.dossier().status == "complete"
