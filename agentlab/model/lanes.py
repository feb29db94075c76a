"""The `--parallel` lanes of one run."""

import asyncio
import heapq
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from itertools import count


class Lanes:
    """A free lane goes to the longest waiting job, so that short ones fill the last gaps."""

    def __init__(self, lanes: int) -> None:
        self._free = lanes
        self._waiting: list[tuple[float, int, asyncio.Future[None]]] = []
        self._arrivals = count()

    @asynccontextmanager
    async def hold(self, length: float) -> AsyncIterator[None]:
        loop = asyncio.get_running_loop()
        granted = loop.create_future()
        heapq.heappush(self._waiting, (-length, next(self._arrivals), granted))
        # Granting a moment later lets the jobs that became ready together compete.
        loop.call_soon(self._grant)
        try:
            await granted
            yield
        finally:
            if not granted.cancelled():
                self._free += 1
                loop.call_soon(self._grant)

    def _grant(self) -> None:
        while self._free and self._waiting:
            *_, granted = heapq.heappop(self._waiting)
            if not granted.cancelled():
                self._free -= 1
                granted.set_result(None)
