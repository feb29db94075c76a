import pytest

from agentlab.model.provider import ProviderError
from agentlab.testing.orchestrators import OrchestratorContract
from agentlab.testing.rig import Rig
from tests.support import message_of, schema_of


class TestMain(OrchestratorContract):
    name = "main"


class TestAdk(OrchestratorContract):
    name = "adk"


@pytest.mark.parametrize("impl", ["main", "adk"])
def test_a_section_does_not_wait_for_tasks_that_it_does_not_need(impl, tmp_path):
    def hold_back_one_task(request):
        writing = any(schema_of(earlier) == "Draft" for earlier in rig.requests)
        if "Pérennité" in str(message_of(request).get("task")) and not writing:
            raise ProviderError("server_error", "Not before a section has begun.")

    rig = Rig(impl, tmp_path, hold_back_one_task, parallel=8, retry_wait_s=0.2)
    assert rig.dossier().status == "complete"
