"""The pace of calls to one model, shared by every agent and every run of a command."""

import asyncio
import math
import time
from collections import deque


class Pace:
    """A sliding window, as quotas are counted: a leaky bucket would let a double burst through."""

    def __init__(self, requests: int | None, tokens: int | None, *, window_s: float = 60) -> None:
        self._requests = requests or math.inf
        self._tokens = tokens or math.inf
        self._window_s = window_s
        self._recent: deque[tuple[float, int]] = deque()
        self._paused_until = 0.0

    def pause(self, seconds: float) -> None:
        self._paused_until = max(self._paused_until, time.monotonic() + seconds)

    async def admit(self, tokens: int) -> None:
        while (wait_s := self._wait_s(tokens)) > 0:  # noqa: ASYNC110 (each wait is computed)
            await asyncio.sleep(wait_s)
        if min(self._requests, self._tokens) < math.inf:
            self._recent.append((time.monotonic(), tokens))

    def _wait_s(self, tokens: int) -> float:
        now = time.monotonic()
        while self._recent and self._recent[0][0] <= now - self._window_s:
            self._recent.popleft()
        used = sum(count for _, count in self._recent)
        # A request larger than the whole limit goes alone, rather than never.
        full = self._recent and (
            len(self._recent) >= self._requests or used + tokens > self._tokens
        )
        return max(self._paused_until, self._recent[0][0] + self._window_s if full else 0) - now
