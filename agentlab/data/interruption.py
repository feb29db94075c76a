"""Ctrl-C for data that is read in a thread, where Python raises no `KeyboardInterrupt`."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from typing import TypeVar

_Result = TypeVar("_Result")
_RETRY_S = 0.05
_stoppers: ContextVar[list[Callable[[], object]]] = ContextVar("stoppers")


def on_interruption(stop: Callable[[], object]) -> None:
    """`stop` ends the running query. It is called from another thread, maybe several times."""
    _stoppers.get([]).append(stop)


async def in_thread(work: Callable[[], _Result]) -> _Result:
    """As `asyncio.to_thread`, but cancelling it stops the queries of the data that it opened."""
    stoppers: list[Callable[[], object]] = []

    def run() -> _Result:
        _stoppers.set(stoppers)
        return work()

    task = asyncio.create_task(asyncio.to_thread(run))
    try:
        return await asyncio.shield(task)
    except asyncio.CancelledError:
        while not task.done():
            for stop in stoppers:
                with suppress(Exception):  # Its data may be closed already.
                    stop()
            await asyncio.wait([task], timeout=_RETRY_S)
        if not task.cancelled():
            task.exception()
        raise
