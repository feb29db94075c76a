from pathlib import Path

from google.adk import Runner
from google.adk.apps import App
from google.adk.artifacts import InMemoryArtifactService
from google.adk.cli.utils.agent_loader import AgentLoader
from google.adk.sessions.sqlite_session_service import SqliteSessionService
from google.genai import types


def load(folder):
    return AgentLoader(str(Path("agents").resolve())).load_agent(folder)


class Chat:
    """Each message goes to a new runner: only the stored session outlives it."""

    def __init__(self, agent, session="chat"):
        self.agent = load(agent) if isinstance(agent, str) else agent
        self.artifacts = InMemoryArtifactService()
        self.ids = {"user_id": "user", "session_id": session}
        self.events = []
        self.request = None

    async def send(self, *parts, **options):
        """The last text of the reply, or the message of its request for input."""
        parts = [types.Part(text=part) if isinstance(part, str) else part for part in parts]
        async with Runner(
            app=App(name="app", root_agent=self.agent),
            session_service=SqliteSessionService(f"{self.ids['session_id']}.db"),
            artifact_service=self.artifacts,
            auto_create_session=True,
        ) as runner:
            message = types.Content(role="user", parts=parts)
            events = runner.run_async(**self.ids, new_message=message, **options)
            self.events = [event async for event in events]
        last = [event for event in self.events if event.content][-1].content.parts[0]
        if last.function_call:
            self.request = last.function_call
            return self.request.args["message"]
        return last.text or last.function_response.response["result"]

    async def answer(self, value, request=None):
        request = request or self.request
        response = value if isinstance(value, dict) else {"result": value}
        answer = types.FunctionResponse(id=request.id, name=request.name, response=response)
        return await self.send(types.Part(function_response=answer))

    async def artifact(self, name):
        part = await self.artifacts.load_artifact(app_name="app", **self.ids, filename=name)
        return part.inline_data.data


def attached(name, data):
    return types.Part(inline_data=types.Blob(display_name=name, data=data, mime_type="text/csv"))


def runs():
    return sorted(Path("sorties").glob("[!.]*"))
