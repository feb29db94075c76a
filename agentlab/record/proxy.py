"""The loopback server. It passes each byte on as it comes, and only then shows it to the meter.

Each of the program's connections has its own connection upstream. So the program keeps, and pays
for, exactly the connections that it would have had alone.
"""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from http import HTTPStatus
from urllib.parse import SplitResult

import httptools

from agentlab.record.exchanges import Exchange
from agentlab.record.messages import (
    MOST_REQUEST_BYTES,
    READ_BYTES,
    HttpReply,
    HttpRequest,
    RequestTooLarge,
    own_reply,
)
from agentlab.record.meter import Meter, OutOfBudget
from agentlab.record.protocols import error_document
from agentlab.record.routes import HOST, Route, Routes
from agentlab.record.stand_in import StandIn
from agentlab.record.upstream import Upstream

_BACKLOG = 1024


@asynccontextmanager
async def serve(routes: Routes, meter: Meter, stand_in: StandIn) -> AsyncIterator[int]:
    """Yields the port. Leaving journals every call still in flight as cut short."""
    tasks: set[asyncio.Task[None]] = set()
    failures: list[BaseException] = []

    def forget(task: asyncio.Task[None]) -> None:
        tasks.discard(task)
        if not task.cancelled() and (failure := task.exception()):
            failures.append(failure)
            server.close()  # With no journal, as on a full disk, nothing more may be spent.

    def accept() -> asyncio.StreamReaderProtocol:
        reader = _ClientReader()

        def connected(_: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
            task = asyncio.create_task(_Connection(reader, writer, routes, meter, stand_in).serve())
            reader.on_close = task.cancel
            tasks.add(task)
            task.add_done_callback(forget)
            task.add_done_callback(lambda _: writer.close())

        return asyncio.StreamReaderProtocol(reader, connected)

    server = await asyncio.get_running_loop().create_server(accept, HOST, 0, backlog=_BACKLOG)
    try:
        yield server.sockets[0].getsockname()[1]
    finally:
        server.close()
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
    if failures:
        raise failures[0]


class _ClientReader(asyncio.StreamReader):
    """Tells at once that the program has hung up, so that the vendor can stop writing."""

    on_close: Callable[[], object] | None = None

    def feed_eof(self) -> None:
        super().feed_eof()
        if self.on_close:
            self.on_close()

    def set_exception(self, exc: Exception) -> None:
        self.feed_eof()


class _Connection:
    def __init__(
        self,
        reader: asyncio.StreamReader,
        writer: asyncio.StreamWriter,
        routes: Routes,
        meter: Meter,
        stand_in: StandIn,
    ) -> None:
        self._reader, self._writer = reader, writer
        self._routes, self._meter, self._stand_in = routes, meter, stand_in
        self._upstream: Upstream | None = None

    async def serve(self) -> None:
        try:
            while await self._serve_one():
                pass
        finally:
            if self._upstream:
                self._upstream.writer.close()

    async def _serve_one(self) -> bool:
        """Whether the connection can carry another request."""
        try:
            request = await HttpRequest.read(self._reader, self._writer)
        except httptools.HttpParserError:
            return self._refuse(None, HTTPStatus.BAD_REQUEST, "this is not HTTP/1.1.")
        except RequestTooLarge:
            limit = f"a request may hold {MOST_REQUEST_BYTES // 2**20} MB at most."
            return self._refuse(None, HTTPStatus.REQUEST_ENTITY_TOO_LARGE, limit)
        if request is None:
            return False
        resolved = self._routes.resolve(request.target)
        if resolved is None:
            self._meter.strays += 1
            return self._refuse(None, HTTPStatus.NOT_FOUND, "this is not under a base URL.")
        route, target = resolved
        if self._stand_in.answers(route, request):
            route, target = self._stand_in.reroute(route, request, target)
        try:
            with await self._meter.admit(route, request, target) as exchange:
                return await self._forward(route, request, exchange)
        except OutOfBudget as refusal:
            return self._refuse(route, HTTPStatus.PAYMENT_REQUIRED, str(refusal))

    async def _forward(self, route: Route, request: HttpRequest, exchange: Exchange) -> bool:
        try:
            upstream = await self._connected_to(route.upstream)
        except (OSError, httptools.HttpParserError) as error:
            exchange.unreachable = f"{route.address} cannot be reached: {error or 'timed out'}"
            return self._refuse(route, HTTPStatus.BAD_GATEWAY, f"{exchange.unreachable}.")
        upstream.send(request, exchange.target)
        exchange.has_left = True
        request.body = bytearray()  # A long stream must not keep its prompt in memory.
        reply = HttpReply(request.method)
        try:
            while not reply.complete:
                data = await upstream.reader.read(READ_BYTES)
                self._writer.write(data)
                exchange.feed(reply, reply.feed(data))
                if not data:
                    return False
                if not reply.complete:
                    await self._writer.drain()
            if reply.status == HTTPStatus.SWITCHING_PROTOCOLS:
                await self._join(upstream)
                return False
        except (OSError, httptools.HttpParserError):
            return False  # The program sees the connection drop, as it would have alone.
        return request.keeps_alive and reply.keeps_alive

    async def _connected_to(self, address: SplitResult) -> Upstream:
        if self._upstream and self._upstream.address == address and self._upstream.is_open:
            return self._upstream
        if self._upstream:
            self._upstream.writer.close()
        self._upstream = await Upstream.connect(address)
        return self._upstream

    async def _join(self, upstream: Upstream) -> None:
        """A WebSocket is carried both ways, unread."""
        outgoing = asyncio.create_task(_copy(self._reader, upstream.writer))
        try:
            await _copy(upstream.reader, self._writer)
        finally:
            outgoing.cancel()
            await asyncio.gather(outgoing, return_exceptions=True)

    def _refuse(self, route: Route | None, status: HTTPStatus, reason: str) -> bool:
        provider = route.provider if route else "openai"
        self._writer.write(
            own_reply(status, error_document(provider, status, f"agentlab: {reason}"))
        )
        return False


async def _copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    while data := await reader.read(READ_BYTES):
        writer.write(data)
        await writer.drain()
