"""ADK's real cloud executors, with their clients replaced: nothing here can reach Google."""

import json
import subprocess
import sys
from types import SimpleNamespace

import pytest
from google.adk.code_executors import agent_engine_sandbox_code_executor as agent_engine
from google.adk.code_executors import vertex_ai_code_executor as vertex

from agentlab.analyst.executor import prepare
from agentlab.errors import UserError
from agentlab_plugins.executors import adk_bridge
from tests.executors.services import load

pytestmark = pytest.mark.filterwarnings("ignore:Vertex AI Extensions is deprecated")
ENGINE = "projects/shop-1/locations/europe-west1/reasoningEngines/4"
RESOURCES = {
    "agent-engine": f"{ENGINE}/sandboxEnvironments/5",
    "vertex": "projects/shop-1/locations/europe-west1/extensions/6",
}


class Cloud:
    """It can run code in a named resource, and has no way to create one."""

    def __init__(self):
        self.used = []
        self.failure = None

    def run(self, resource, code):
        if self.failure:
            raise self.failure
        self.used.append(resource)
        return subprocess.run([sys.executable], input=code, capture_output=True, text=True).stdout

    def execute_code(self, name, input_data):
        data = json.dumps({"msg_out": self.run(name, input_data["code"]), "msg_err": "a warning"})
        output = SimpleNamespace(mime_type="application/json", metadata=None, data=data.encode())
        return SimpleNamespace(outputs=[output])

    def extension(self, name):
        def execute(operation_id, operation_params):
            return {
                "execution_result": self.run(name, operation_params["code"]),
                "output_files": [],
            }

        return SimpleNamespace(execute=execute)


@pytest.fixture(autouse=True)
def cloud(monkeypatch):
    cloud = Cloud()
    client = SimpleNamespace(sandboxes=cloud)
    executor = agent_engine.AgentEngineSandboxCodeExecutor
    monkeypatch.setattr(executor, "_get_api_client", lambda _: client)
    monkeypatch.setattr(vertex, "_get_code_interpreter_extension", cloud.extension)
    monkeypatch.setattr(vertex, "_EXTENSION_CLIENTS", {})
    monkeypatch.setattr(adk_bridge, "find_spec", lambda _: True)
    return cloud


@pytest.mark.parametrize("name", RESOURCES)
async def test_code_and_files_go_to_the_named_resource_and_loading_calls_nothing(name, cloud):
    sandbox = load(name, resource=RESOURCES[name])
    assert cloud.used == []
    code = "text = open('in.csv').read(); print(text); open('out.csv', 'w').write(text * 2)"
    outcome = await sandbox.run(code, {"in.csv": b"a;b"})
    assert (outcome.ok, outcome.output, outcome.files) == (True, "a;b\n", {"out.csv": b"a;ba;b"})
    assert cloud.used == [RESOURCES[name]]


@pytest.mark.parametrize("name", RESOURCES)
@pytest.mark.parametrize("options", [{}, {"resource": ENGINE}, {"resource": "mine"}])
def test_no_resource_is_created_for_the_user(name, options, monkeypatch):
    monkeypatch.setenv("GOOGLE_CLOUD_PROJECT", "shop-1")
    with pytest.raises(UserError, match="existing resource") as refusal:
        load(name, **options)
    assert f"[plugins.{name}]" in refusal.value.hint


@pytest.mark.parametrize("name", RESOURCES)
def test_a_missing_sdk_is_named(name, monkeypatch):
    monkeypatch.setattr(adk_bridge, "find_spec", lambda _: None)
    with pytest.raises(UserError, match="needs the") as refusal:
        load(name, resource=RESOURCES[name])
    assert "pip install 'google-" in refusal.value.hint


@pytest.mark.parametrize("name", RESOURCES)
async def test_a_refusing_service_is_found_before_any_model_call(name, cloud):
    cloud.failure = PermissionError("403 denied")
    with pytest.raises(UserError, match="403 denied"):
        await prepare(load(name, resource=RESOURCES[name]))
