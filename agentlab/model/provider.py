"""What a provider plugin gives the gateway: one reply to one request, with no retry."""

from dataclasses import dataclass
from typing import Literal, Protocol

from google.genai import types

from agentlab.runs.events import SIMULATED_MARK as SIMULATED_MARK
from agentlab.runs.events import Usage

Fault = Literal[
    "rate_limit",  # retried, once every call to the model has waited
    "server_error",  # retried
    "unreachable",  # retried; the request never left
    "no_reply",  # retried; it may have been billed
    "rejected",  # this request is refused, and would be again
    "daily_quota",  # the run stops, and can be resumed
    "no_credit",  # the run stops, and can be resumed
    "bad_key",  # the command fails at once
    "unknown_model",  # the command fails at once
]


@dataclass(frozen=True)
class Request:
    model: str
    contents: list[types.Content]
    config: types.GenerateContentConfig


class CountedUsage(types.GenerateContentResponseUsageMetadata):
    """Another vendor's counts, which hold more than Gemini's fields can, such as cache writes."""

    usage: Usage
    tier: str | None = None
    self_hosted: bool = False
    """The reply came from a local server, whatever vendor's name the model bears."""


class ProviderError(Exception):
    """The message goes to the journal and the terminal: it must hold no secret."""

    def __init__(
        self,
        fault: Fault,
        message: str,
        *,
        retry_after_s: float | None = None,
        usage: types.GenerateContentResponseUsageMetadata | None = None,
    ) -> None:
        super().__init__(message)
        self.fault = fault
        self.retry_after_s = retry_after_s
        self.usage = usage


class Provider(Protocol):
    async def generate(self, request: Request) -> types.GenerateContentResponse:
        """The reply as it came, even empty or blocked. Every failure is a `ProviderError`."""

    async def aclose(self) -> None: ...
