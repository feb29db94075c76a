"""One small reader for each vendor's protocol. The path of a request tells which one it speaks."""

import re
from http import HTTPStatus

from agentlab.record.protocols import anthropic, gemini, openai
from agentlab.record.protocols.base import Document, Endpoint

_ENDPOINTS = (*openai.ENDPOINTS, *gemini.ENDPOINTS, *anthropic.ENDPOINTS)
_FREE_PATH = re.compile(
    r"(count[-_]?tokens(:rawPredict)?|/input_tokens|/files|/moderations|/cancel)$", re.IGNORECASE
)


def endpoint_at(method: str, path: str) -> tuple[Endpoint, re.Match[str]] | None:
    if method == "POST":
        for endpoint in _ENDPOINTS:
            if match := endpoint.path.search(path.rstrip("/")):
                return endpoint, match
    return None


def is_free(method: str, path: str) -> bool:
    """Whether a request that is no model call is known to cost nothing."""
    return method != "POST" or bool(_FREE_PATH.search(path))


def error_document(provider: str, status: HTTPStatus, message: str) -> Document:
    """An error as this provider writes it, so that its client raises its usual exception."""
    module = {"openai": openai, "anthropic": anthropic}.get(provider, gemini)
    document: Document = module.error_document(status, message)
    return document
