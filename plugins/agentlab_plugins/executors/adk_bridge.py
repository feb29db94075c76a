"""ADK's own executors as sandboxes.

They disagree on files, state and what counts as a failure. So each is handed the supervisor with
its job inside, and only has to run Python and return what it prints.
"""

import asyncio
import base64
import re
import tempfile
import warnings
import zlib
from collections.abc import Mapping
from importlib.util import find_spec
from typing import TYPE_CHECKING, cast

from google.adk import code_executors
from google.adk.code_executors.base_code_executor import BaseCodeExecutor
from google.adk.code_executors.code_execution_utils import CodeExecutionInput

from agentlab.analyst.executor import Outcome
from agentlab.config import Settings
from agentlab.errors import UserError
from agentlab.resources import SETTINGS_FILE
from agentlab_plugins.executors.supervised import (
    GRACE_S,
    SUPERVISOR,
    TimeLimit,
    job,
    last_line,
    outcome,
)

if TYPE_CHECKING:
    from google.adk.agents.invocation_context import InvocationContext


class CloudOptions(TimeLimit):
    resource: str = ""


class AdkBridge:
    def __init__(self, executor: BaseCodeExecutor, limits: TimeLimit) -> None:
        self._executor = executor
        self._limits = limits

    async def prepare(self) -> None:
        result = await self.run("", {})
        if not result.ok:
            raise UserError(
                f"{type(self._executor).__name__} cannot run code: {last_line(result.output)}",
                hint="Check its resource name and your credentials, or choose another executor.",
            )

    async def run(self, code: str, inputs: Mapping[str, bytes]) -> Outcome:
        # ADK offers no way to cancel. On this machine, the code ends when this file goes.
        with tempfile.NamedTemporaryFile() as lease:
            here = isinstance(self._executor, code_executors.UnsafeLocalCodeExecutor)
            packed = job(code, inputs, self._limits, lease=lease.name if here else None)
            return outcome(await asyncio.to_thread(self._execute, packed), self._limits)

    def _execute(self, packed: bytes) -> str:
        unpack = f"zlib.decompress(base64.b64decode({base64.b64encode(zlib.compress(packed))!r}))"
        program = f"{SUPERVISOR}\nimport pickle, zlib\nsupervise(pickle.loads({unpack}))"
        # ADK reads the context only to create a sandbox for a session, which is never asked.
        context = cast("InvocationContext", None)
        try:
            result = self._executor.execute_code(context, CodeExecutionInput(program))
        except Exception as error:  # The cloud SDKs share no base class for their failures.
            return f"{type(error).__name__}: {error}"
        return f"{result.stdout}\n{result.stderr}"


def unsafe_local(settings: Settings) -> AdkBridge:
    limits = settings.plugin_options("unsafe-local", TimeLimit)
    last_resort_s = int(limits.timeout_s) + GRACE_S
    return AdkBridge(code_executors.UnsafeLocalCodeExecutor(timeout_seconds=last_resort_s), limits)


def agent_engine(settings: Settings) -> AdkBridge:
    options = _cloud_options(settings, "agent-engine", "reasoningEngines/ID/sandboxEnvironments/ID")
    _require("agentplatform", package="google-adk[gcp]")
    # ADK warns that a named sandbox keeps state; here each run has its own process and folder.
    with warnings.catch_warnings(action="ignore"):
        executor = code_executors.AgentEngineSandboxCodeExecutor(options.resource)
    return AdkBridge(executor, options)


def vertex(settings: Settings) -> AdkBridge:
    options = _cloud_options(settings, "vertex", "extensions/ID")
    _require("vertexai", package="google-cloud-aiplatform>=2.2,<3")
    return AdkBridge(code_executors.VertexAiCodeExecutor(options.resource), options)


def _cloud_options(settings: Settings, name: str, kind: str) -> CloudOptions:
    """Given no name, or only an engine's, ADK would create resources that are billed."""
    options = settings.plugin_options(name, CloudOptions)
    shape = f"projects/ID/locations/ID/{kind}"
    if not re.fullmatch(shape.replace("ID", r"[\w-]+"), options.resource):
        raise UserError(
            f"The {name} executor needs the name of an existing resource; it creates none.",
            hint=f'Set resource = "{shape}" under [plugins.{name}] in {SETTINGS_FILE}.',
        )
    return options


def _require(module: str, *, package: str) -> None:
    if not find_spec(module):
        raise UserError(
            f"This executor needs the {module} module.", hint=f"Run: pip install '{package}'"
        )
