"""Seeded dossiers through the real SDK, with one request in four failing at random."""

import asyncio
import os
import sys
import tempfile
from collections import Counter

from agentlab.api import run_dossier
from agentlab.config import load_settings
from agentlab_plugins.providers.simulator.scripts import random_faults
from tests.support import FakeGemini, environment_for

HANG_S = 120


async def trial(server, seed, root):
    server.script = random_faults(0.25, seed=seed)
    server.requests, server.delivered = [], []
    settings = load_settings(
        impl=("main", "adk")[seed % 2],
        prefetch=("on", "off")[seed // 2 % 2],
        parallel=(4, 8, 2)[seed % 3],
        timeout_s=0.5,
        retry_wait_s=0.001,
        budget=10,
        output_root=root,
    )
    try:
        async with asyncio.timeout(HANG_S):
            measures = await run_dossier(settings=settings)
    except Exception as error:
        return f"FAILED with {error!r}"
    delivered = sum(reply.usage_metadata.total_token_count for reply in server.delivered)
    journalled = measures.input_tokens + measures.output_tokens
    if (measures.calls, journalled) != (len(server.requests), delivered):
        return f"MISMATCH on seed {seed}"
    return f"{measures.status}, journal equal to what the server delivered"


def main(runs=1000):
    with tempfile.TemporaryDirectory() as root, FakeGemini(speed=5000) as server:
        os.environ.update(environment_for(server.url))
        outcomes = Counter(asyncio.run(trial(server, seed, root)) for seed in range(runs))
    for outcome, count in outcomes.most_common():
        print(f"{count} of {runs}: {outcome}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
