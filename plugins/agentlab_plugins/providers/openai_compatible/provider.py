"""Send a request to the server that the user named, and class its failures."""

import os
import re
from typing import Any

import httpx2
import openai
from google.genai import types
from pydantic import BaseModel, ConfigDict, HttpUrl, ValidationError

from agentlab.config import Settings
from agentlab.errors import UserError
from agentlab.model.choice import openai_base_url
from agentlab.model.provider import Fault, ProviderError, Request
from agentlab.resources import SETTINGS_FILE
from agentlab_plugins.providers.keys import check_key, redacted
from agentlab_plugins.providers.openai_compatible.dialects import Dialect
from agentlab_plugins.providers.openai_compatible.replies import read_completion
from agentlab_plugins.providers.openai_compatible.requests import request_body
from agentlab_plugins.providers.openai_compatible.truncation import TokenCounts
from agentlab_plugins.providers.reply_size import REPLY_SIZE_HOOKS

_FAULTS: dict[int, Fault] = {
    401: "bad_key",
    402: "no_credit",
    403: "bad_key",
    404: "unknown_model",
    408: "server_error",
    409: "server_error",
    429: "rate_limit",
}
_NO_CREDIT = re.compile(r"insufficient_quota|credit balance|billing_hard_limit")
_NEVER_LEFT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError)


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid")

    base_url: str = ""


class OpenAICompatible:
    def __init__(self, settings: Settings) -> None:
        self._key = os.environ.get("OPENAI_API_KEY", "").strip()
        check_key(self._key, "OPENAI_API_KEY")
        url = httpx2.URL(_base_url(settings))
        is_azure_deployment = "api-version" in url.params
        self._client = openai.AsyncOpenAI(
            base_url=url.copy_with(query=None),
            # The SDK insists on a key, which local servers ignore.
            api_key=self._key or "unused",
            default_query=dict(url.params),
            default_headers={"api-key": self._key} if is_azure_deployment else None,
            timeout=settings.timeout_s,
            max_retries=0,
            http_client=openai.DefaultAsyncHttpxClient(
                follow_redirects=False, event_hooks=REPLY_SIZE_HOOKS
            ),
        )
        self._dialects: dict[str, Dialect] = {}
        self._token_counts = TokenCounts()

    async def generate(self, request: Request) -> types.GenerateContentResponse:
        host, model = self._client.base_url.host, request.model
        dialect = self._dialects.setdefault(model, Dialect.expected(host, model))
        body = request_body(request, dialect)
        try:
            return await self._send(body, wants_json=bool(request.config.response_json_schema))
        except ProviderError as error:
            learnt = dialect.after_refusal(str(error))
            if error.fault != "rejected" or request_body(request, learnt) == body:
                raise
        # A refusal is free, and this one comes once for each model.
        self._dialects[model] = learnt
        return await self.generate(request)

    async def aclose(self) -> None:
        await self._client.close()

    async def _send(
        self, body: dict[str, Any], *, wants_json: bool
    ) -> types.GenerateContentResponse:
        try:
            raw = await self._client.chat.completions.with_raw_response.create(**body)
            completion = raw.http_response.json()
            self._raise_late_error(completion, raw.http_response)
            reply = read_completion(completion, wants_json=wants_json)
        except openai.APIStatusError as error:
            raise self._refusal(error.status_code, error.body, error.response) from None
        except openai.APIConnectionError as error:
            fault: Fault = "unreachable" if isinstance(error.__cause__, _NEVER_LEFT) else "no_reply"
            message = redacted(f"{error} {error.__cause__ or ''}", self._key)
            raise ProviderError(fault, message) from None
        # A 200 may hold anything, such as a proxy's HTML page.
        except (AttributeError, LookupError, TypeError, ValueError):
            raise ProviderError("no_reply", "the reply is not a chat completion") from None
        self._dialects[body["model"]] = self._dialects[body["model"]].after_reply(completion)
        if missing := self._token_counts.missing_tokens(body, completion):
            raise ProviderError(
                "rejected",
                f"the server's context window is too small: it dropped {missing} tokens or more "
                "of the request (on Ollama, raise OLLAMA_CONTEXT_LENGTH)",
                usage=reply.usage_metadata,
            )
        return reply

    def _raise_late_error(self, completion: dict[str, Any], response: httpx2.Response) -> None:
        """OpenRouter has already sent a 200 when the model behind it fails."""
        error = completion.get("error") or completion["choices"][0].get("error")
        if isinstance(error, dict) and isinstance(error.get("code"), int):
            raise self._refusal(error["code"], error, response)

    def _refusal(self, status: int, body: object, response: httpx2.Response) -> ProviderError:
        fault = _FAULTS.get(status, "server_error" if status >= 500 else "rejected")
        if _NO_CREDIT.search(str(body)):
            fault = "no_credit"
        said = body
        if isinstance(body, dict):
            # OpenRouter keeps the words of the service behind it apart.
            behind = (body.get("metadata") or {}).get("raw", "")
            said = f"{body.get('message', body)} {behind}"
        # A base URL that lacks its /v1 also gives a 404.
        place = f" at {response.request.url.path}" if status == 404 else ""
        delay = response.headers.get("retry-after", "")
        return ProviderError(
            fault,
            redacted(f"{status}{place} {said or ''}", self._key),
            retry_after_s=float(delay) if re.fullmatch(r"\d+(\.\d+)?", delay) else None,
        )


def _base_url(settings: Settings) -> str:
    settings.plugin_options("openai", Options)
    try:
        return str(HttpUrl(openai_base_url(settings)))
    except ValidationError:
        raise UserError(
            "The openai provider needs its server's address, starting with http:// or https://.",
            hint=f"Set OPENAI_BASE_URL, or base_url under [plugins.openai] in {SETTINGS_FILE}, "
            "as in http://127.0.0.1:8080/v1.",
        ) from None
