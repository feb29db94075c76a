"""One connection to a configured address, direct or through the user's HTTP proxy."""

import asyncio
import ssl
from base64 import b64encode
from dataclasses import dataclass
from functools import cache
from http import HTTPStatus
from urllib.parse import SplitResult, unquote, urlsplit
from urllib.request import getproxies, proxy_bypass

from agentlab.record.messages import READ_BYTES, HttpReply, HttpRequest

CONNECT_TIMEOUT_S = 30
_PIECE_BYTES = 16_384
_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_FRAMING = {b"content-length", b"transfer-encoding"}


class _SmallPieces(asyncio.StreamReaderProtocol, asyncio.BufferedProtocol):
    """Left alone, asyncio takes 256 kB at a time, which 200 quick streams would hold at once."""

    def __init__(self, reader: asyncio.StreamReader) -> None:
        super().__init__(reader)
        self._piece = memoryview(bytearray(_PIECE_BYTES))

    def get_buffer(self, sizehint: int) -> memoryview:
        return self._piece

    def buffer_updated(self, nbytes: int) -> None:
        self.data_received(bytes(self._piece[:nbytes]))

    def eof_received(self) -> bool:
        """Close our side too, so that an idle connection that the server ended is not reused."""
        super().eof_received()
        return False


@dataclass
class Upstream:
    address: SplitResult
    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter
    relay: SplitResult | None
    """The proxy that is sent each request in the clear, as plain HTTP is."""

    @classmethod
    async def connect(cls, address: SplitResult) -> "Upstream":
        """Raises `OSError` if the address cannot be reached."""
        proxy = _proxy_for(address)
        first_hop = proxy or address
        async with asyncio.timeout(CONNECT_TIMEOUT_S):
            loop, reader = asyncio.get_running_loop(), asyncio.StreamReader(_PIECE_BYTES)
            transport, protocol = await loop.create_connection(
                lambda: _SmallPieces(reader),
                first_hop.hostname or "",
                _port(first_hop),
                ssl=tls_context() if first_hop.scheme == "https" else None,
            )
            writer = asyncio.StreamWriter(transport, protocol, reader, loop)
            upstream = cls(address, reader, writer, proxy if address.scheme == "http" else None)
            if proxy and address.scheme == "https":
                try:
                    await upstream._tunnel(proxy)
                except BaseException:
                    writer.close()
                    raise
        return upstream

    @property
    def is_open(self) -> bool:
        return not self.writer.is_closing()

    def send(self, request: HttpRequest, target: str) -> None:
        """The request as the program wrote it, but for its address and its framing."""
        host = self.address.netloc.rpartition("@")[2]
        own = {b"host": host.encode("idna")}
        if request.body or any(name.lower() in _FRAMING for name, _ in request.headers):
            own[b"content-length"] = b"%d" % len(request.body)
        if self.address.username:
            own[b"authorization"] = _credentials(self.address)
        if self.relay:
            target = f"http://{host}{target}"
            if self.relay.username:
                own[b"proxy-authorization"] = _credentials(self.relay)
        replaced = {*own, *_FRAMING, b"expect"}
        kept = [header for header in request.headers if header[0].lower() not in replaced]
        lines = [f"{request.method} {target} HTTP/{request.version}".encode("latin-1")]
        lines += [b"%b: %b" % header for header in (*own.items(), *kept)]
        self.writer.write(b"\r\n".join([*lines, b"", request.body]))

    async def _tunnel(self, proxy: SplitResult) -> None:
        authority = f"{self.address.hostname}:{_port(self.address)}"
        head = f"CONNECT {authority} HTTP/1.1\r\nhost: {authority}\r\n".encode()
        if proxy.username:
            head += b"proxy-authorization: %b\r\n" % _credentials(proxy)
        self.writer.write(head + b"\r\n")
        reply = HttpReply("HEAD")
        while not reply.complete and (data := await self.reader.read(READ_BYTES)):
            reply.feed(data)
        if reply.status != HTTPStatus.OK:
            raise ConnectionRefusedError(f"the HTTP proxy answered {reply.status or 'nothing'}")
        await self.writer.start_tls(tls_context(), server_hostname=self.address.hostname)


@cache
def tls_context() -> ssl.SSLContext:
    """The certificates that the vendors' SDKs trust: the system's, or SSL_CERT_FILE's."""
    from httpx2 import create_ssl_context

    return create_ssl_context()


def _proxy_for(address: SplitResult) -> SplitResult | None:
    host = address.hostname or ""
    if host in _LOOPBACK or proxy_bypass(host):
        return None
    proxies = getproxies()
    proxy = proxies.get(address.scheme) or proxies.get("all")
    if not proxy:
        return None
    parts = urlsplit(proxy if "://" in proxy else f"http://{proxy}")
    if parts.scheme not in ("http", "https"):
        raise ConnectionRefusedError(f"a {parts.scheme} proxy is not supported")
    return parts


def _port(address: SplitResult) -> int:
    return address.port or (443 if address.scheme == "https" else 80)


def _credentials(address: SplitResult) -> bytes:
    pair = f"{unquote(address.username or '')}:{unquote(address.password or '')}"
    return b"Basic " + b64encode(pair.encode())
