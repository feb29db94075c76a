from pathlib import Path

import pytest
from fastapi.testclient import TestClient
from google.adk.cli.cli_eval import get_root_agent
from google.adk.cli.fast_api import get_fast_api_app

from tests.adk.chats import runs

FOLDERS = ["analyst", "dossier"]
SESSION = "/apps/dossier/users/user/sessions/chat"


def server():
    app = get_fast_api_app(agents_dir=str(Path("agents").resolve()), web=False)
    return TestClient(app, base_url="http://127.0.0.1")


def post(client, part):
    ids = {"appName": "dossier", "userId": "user", "sessionId": "chat"}
    response = client.post("/run", json=ids | {"newMessage": {"role": "user", "parts": [part]}})
    return response.raise_for_status().json()[-1]["content"]["parts"][0]


def test_adks_server_may_restart_between_the_plan_and_its_approval(gemini):
    with server() as client:
        assert client.get("/list-apps").json() == FOLDERS
        client.post(SESSION).raise_for_status()
        request = post(client, {"text": "Quelle est la latence médiane ?"})["functionCall"]
    with server() as client:
        answer = {"id": request["id"], "name": request["name"], "response": {"result": "yes"}}
        assert "Status: complete" in post(client, {"functionResponse": answer})["text"]
        assert client.get(f"{SESSION}/artifacts").json() == ["dossier.html", "dossier.md"]
    assert len(runs()) == 1
    assert sum('"Plan"' in request.config.model_dump_json() for request in gemini.requests) == 1


@pytest.mark.parametrize("folder", FOLDERS)
async def test_the_loader_of_adk_eval_finds_the_agent(folder):
    assert (await get_root_agent(f"agents/{folder}")).name.startswith(folder)


@pytest.mark.parametrize("folder", FOLDERS)
def test_a_deployment_fetches_nothing_by_agentlabs_name(folder):
    lines = Path("agents", folder, "requirements.txt").read_text().splitlines()
    [requirement] = [line for line in lines if not line.startswith("#")]
    assert requirement.startswith("google-adk")
