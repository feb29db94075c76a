"""HTTP/1.1 messages as they arrive, parsed by httptools, whose callbacks are the `on_` methods."""

import asyncio
import json
from contextlib import suppress
from http import HTTPStatus

import httptools

READ_BYTES = 65_536
MOST_REQUEST_BYTES = 256 * 2**20


class RequestTooLarge(Exception):
    pass


class _Message:
    def __init__(self) -> None:
        self.headers: list[tuple[bytes, bytes]] = []
        self.complete = False
        self.keeps_alive = False

    def header(self, name: bytes) -> str:
        """`name` is in lower case. An absent header is empty."""
        for other, value in self.headers:
            if other.lower() == name:
                return value.decode("latin-1")
        return ""

    def on_header(self, name: bytes, value: bytes) -> None:
        self.headers.append((name, value))


class HttpRequest(_Message):
    """Held whole, because the budget must know the model before anything leaves."""

    def __init__(self) -> None:
        super().__init__()
        self.method = self.target = self.version = ""
        self.body = bytearray()
        self._parser = httptools.HttpRequestParser(self)

    @classmethod
    async def read(
        cls, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> "HttpRequest | None":
        """None once the client has closed its connection."""
        request, size, invited = cls(), 0, False
        while not request.complete:
            data = await reader.read(READ_BYTES)
            if not data:
                return None
            size += len(data)
            if size > MOST_REQUEST_BYTES:
                raise RequestTooLarge
            with suppress(httptools.HttpParserUpgrade):
                request._parser.feed_data(data)
            if not request.complete and not invited and request.header(b"expect"):
                writer.write(b"HTTP/1.1 100 Continue\r\n\r\n")
                invited = True
        del request._parser  # It refers back to the request, whose body would wait for the GC.
        return request

    def on_url(self, piece: bytes) -> None:
        self.target += piece.decode("latin-1")

    def on_headers_complete(self) -> None:
        self.method = self._parser.get_method().decode()
        self.version = self._parser.get_http_version()
        self.keeps_alive = self._parser.should_keep_alive()

    def on_body(self, piece: bytes) -> None:
        self.body += piece

    def on_message_complete(self) -> None:
        self.complete = True


class HttpReply(_Message):
    """Parsed from a copy of bytes that have already been passed on."""

    def __init__(self, method: str) -> None:
        super().__init__()
        self.status: int | None = None
        self._has_body = method != "HEAD"
        self._pieces: list[bytes] = []
        self._parser = httptools.HttpResponseParser(self)

    def feed(self, data: bytes) -> bytes:
        """The part of the body that these bytes hold. No bytes means the connection's end."""
        if not data:
            is_framed = self.header(b"content-length") or self.header(b"transfer-encoding")
            self.complete = self.status is not None and not is_framed
            self.keeps_alive = False
            return b""
        with suppress(httptools.HttpParserUpgrade):
            self._parser.feed_data(data)
        body = b"".join(self._pieces)
        self._pieces.clear()
        return body

    def on_headers_complete(self) -> None:
        status = self._parser.get_status_code()
        if status < HTTPStatus.OK and status != HTTPStatus.SWITCHING_PROTOCOLS:
            self.headers.clear()  # The real reply follows.
            return
        self.status = status
        self.keeps_alive = self._parser.should_keep_alive()
        self.complete = not self._has_body

    def on_body(self, piece: bytes) -> None:
        self._pieces.append(piece)

    def on_message_complete(self) -> None:
        self.complete = self.status is not None


def own_reply(status: HTTPStatus, document: object) -> bytes:
    """A reply of the recorder's own. The OpenAI and Anthropic clients obey `x-should-retry`."""
    body = json.dumps(document).encode()
    retry = "true" if status >= HTTPStatus.INTERNAL_SERVER_ERROR else "false"
    head = (
        f"HTTP/1.1 {status.value} {status.phrase}\r\ncontent-type: application/json\r\n"
        f"content-length: {len(body)}\r\nx-should-retry: {retry}\r\nconnection: close\r\n\r\n"
    )
    return head.encode() + body
