"""Stop reading a reply that no model could have written, before it fills the memory."""

from collections.abc import AsyncIterator, Callable
from typing import Any

import httpx2

# The longest answer is under 1 MB; the rest is room for the pictures that code draws.
MAX_REPLY_MB = 32


class _BoundedStream(httpx2.AsyncByteStream):
    def __init__(self, stream: httpx2.AsyncByteStream) -> None:
        self._stream = stream

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self._stream:
            size += len(chunk)
            if size > MAX_REPLY_MB * 1_000_000:
                raise httpx2.ReadError(f"the reply is larger than {MAX_REPLY_MB} MB")
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()


async def _ask_for_plain_bytes(request: httpx2.Request) -> None:
    """The size of a compressed reply would say nothing of the memory that it takes."""
    request.headers["Accept-Encoding"] = "identity"


async def _bound(response: httpx2.Response) -> None:
    assert isinstance(response.stream, httpx2.AsyncByteStream)
    response.stream = _BoundedStream(response.stream)


REPLY_SIZE_HOOKS: dict[str, list[Callable[..., Any]]] = {
    "request": [_ask_for_plain_bytes],
    "response": [_bound],
}
