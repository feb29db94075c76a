import asyncio

import pytest

from agentlab.model import limits
from agentlab.model.lanes import Lanes


@pytest.fixture
def clock(monkeypatch):
    class Clock:
        now = 0.0

        def monotonic(self):
            return self.now

        async def sleep(self, seconds):
            self.now += seconds

    fake = Clock()
    monkeypatch.setattr(limits, "time", fake)
    monkeypatch.setattr(limits, "asyncio", fake)
    return fake


@pytest.mark.parametrize(
    ("requests", "tokens", "sizes", "admitted_at"),
    [
        (2, None, [1, 1, 1, 1, 1], [0, 0, 60, 60, 120]),
        (None, 100, [60, 40, 1, 99], [0, 0, 60, 60]),
        (None, 100, [10, 500, 10], [0, 60, 120]),
        (None, None, [10**9] * 3, [0, 0, 0]),
    ],
)
async def test_no_minute_holds_more_than_the_limit(clock, requests, tokens, sizes, admitted_at):
    pace = limits.Pace(requests, tokens)
    times = []
    for size in sizes:
        await pace.admit(size)
        times.append(clock.now)
    assert times == admitted_at


async def test_a_lane_goes_to_the_longest_job_and_survives_a_cancelled_one():
    lanes, order = Lanes(1), []

    async def job(length):
        async with lanes.hold(length):
            order.append(length)
            await asyncio.sleep(0)

    jobs = [asyncio.create_task(job(length)) for length in (1, 5, 9, 3)]
    await asyncio.sleep(0)
    jobs[1].cancel()
    await asyncio.wait(jobs)
    assert order == [9, 3, 1]
