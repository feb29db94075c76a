"""Gemini through google-genai, with every repeat that the SDK would hide switched off."""

import json
import logging
import os
import re
from functools import cache

import httpx2
from google import genai
from google.auth.exceptions import GoogleAuthError
from google.genai import errors, types

from agentlab.config import Settings
from agentlab.errors import UserError
from agentlab.model.choice import gemini_key, has_gemini, uses_vertex
from agentlab.model.provider import Fault, ProviderError, Request
from agentlab_plugins.providers.keys import check_key, redacted
from agentlab_plugins.providers.reply_size import REPLY_SIZE_HOOKS

_ONE_REQUEST = {
    "automatic_function_calling": types.AutomaticFunctionCallingConfig(disable=True),
    "automatic_continuation": False,
}
_NO_CREDIT = re.compile(r'"quotaValue": "?0\b|limit: 0\b|credits are depleted|spending cap')

# The SDK would load them three times for each client: 45 ms and 3 MB.
_certificates = cache(httpx2.create_ssl_context)


class Gemini:
    def __init__(self, settings: Settings) -> None:
        if not has_gemini():
            raise UserError("No Gemini key is set.", hint="Set GEMINI_API_KEY.")
        check_key(gemini_key() or "", "The Gemini key")
        # With a schema, the SDK reads each reply's text and warns when it holds a tool call.
        logging.getLogger("google_genai.types").setLevel(logging.ERROR)
        # Our own client keeps the SDK off aiohttp, whose errors and resends differ.
        self._http = httpx2.AsyncClient(
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=64),
            verify=_certificates(),
            event_hooks=REPLY_SIZE_HOOKS,
        )
        # The SDK defaults to v1, which is not known to accept every field that we send.
        version = "v1beta1" if uses_vertex() else "v1beta"
        self._client = genai.Client(
            http_options=types.HttpOptions(
                api_version=os.environ.get("GOOGLE_GENAI_API_VERSION") or version,
                timeout=round(settings.timeout_s * 1000),
                retry_options=types.HttpRetryOptions(attempts=1),
                httpx_async_client=self._http,
                client_args={"verify": _certificates()},
                async_client_args={"ssl": _certificates()},
            )
        )

    async def generate(self, request: Request) -> types.GenerateContentResponse:
        contents = request.contents
        try:
            return await self._client.aio.models.generate_content(
                model=request.model,
                # Given a list, the SDK tries each item against every type that it accepts.
                contents=list(contents) if len(contents) > 1 else contents[0],
                config=request.config.model_copy(update=_ONE_REQUEST),
            )
        except errors.APIError as error:
            raise _refusal(error) from None
        except GoogleAuthError as error:
            raise ProviderError("bad_key", _safe(error)) from None
        except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError) as error:
            raise ProviderError("unreachable", _safe(error)) from None
        except (httpx2.UnsupportedProtocol, httpx2.InvalidURL) as error:
            raise ProviderError("rejected", f"bad base URL: {_safe(error)}") from None
        # ValueError is a 200 that holds no reply, such as a proxy's HTML page.
        except (httpx2.HTTPError, ValueError) as error:
            raise ProviderError("no_reply", f"{type(error).__name__}: {_safe(error)}") from None

    async def aclose(self) -> None:
        await self._http.aclose()
        self._client.close()


def _refusal(error: errors.APIError) -> ProviderError:
    # Searched as text: proxies and gateways give the body any shape.
    body = json.dumps(error.details, default=str)
    delays = map(float, re.findall(r'"retryDelay": "(\d+(?:\.\d+)?)s"', body))
    fault: Fault
    # A quota of 0 never comes back: the free tier does not include this model.
    if error.code == 402 or (error.code == 429 and _NO_CREDIT.search(body)):
        fault = "no_credit"
    elif error.code == 429:
        # A body that names a daily quota may still give a short delay.
        fault = "daily_quota" if re.search(r'"quotaId": "[^"]*PerDay', body) else "rate_limit"
    elif error.code >= 500 or error.code in (408, 409, 499):
        fault = "server_error"
    elif error.code == 404:
        fault = "unknown_model"
    # Google answers a bad key with a 400.
    elif error.code in (401, 403) or re.search("API[ _]key", body, re.IGNORECASE):
        fault = "bad_key"
    else:
        fault = "rejected"
    message = f"{error.code} {_safe(error.message or error.status)}"
    if fault == "unknown_model" and uses_vertex():
        message += " Recent models are served only where GOOGLE_CLOUD_LOCATION is global, us or eu."
    return ProviderError(fault, message, retry_after_s=max(delays, default=None))


def _safe(message: object) -> str:
    return redacted(message, gemini_key() or "")
