"""Does the recorder count real exchanges exactly, and pass their bytes on unchanged?

    git clone https://github.com/pydantic/pydantic-ai && git -C pydantic-ai checkout 4fda389
    python -m tests.benchmarks.recorded pydantic-ai/tests

Each recorded exchange is played by a loopback server to a program that runs under `agentlab
record`, in turn plain and in each compression, and cut into pieces at random. The reference count
is genai-prices' own reading of the reply, which shares no code with ours. A `.jsonl` file may be
given instead, with `api`, `path`, `request`, `status`, `body` and the right `usage` on each line.
"""

import gzip
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import zlib
from collections import Counter
from dataclasses import dataclass
from itertools import cycle, pairwise
from pathlib import Path
from urllib.parse import urlsplit

import brotli
import yaml
from genai_prices import extract_usage

from agentlab.record.bodies import zstd
from tests.record.vendor import SENDER, Played, Vendor
from tests.support import KEY, journal_of

COUNTS = ("input_tokens", "cached_tokens", "output_tokens")
# By API: its paths, its variable, and how genai-prices names its reader.
APIS = {
    "gemini": (
        r"([gG]enerateContent|[eE]mbedContents?)$",
        "GOOGLE_GEMINI_BASE_URL",
        "google",
        "default",
    ),
    "chat": (r"/chat/completions$", "OPENAI_BASE_URL", "openai", "chat"),
    "responses": (r"/responses(/compact)?$", "OPENAI_BASE_URL", "openai", "responses"),
    "embeddings": (r"/embeddings$", "OPENAI_BASE_URL", "openai", "embeddings"),
    "anthropic": (r"/v1/messages$", "ANTHROPIC_BASE_URL", "anthropic", "default"),
}
TOKEN_COUNT_PATH = r"(count_tokens|countTokens|input_tokens)$"
COMPRESSIONS = {
    "identity": bytes,
    "gzip": gzip.compress,
    "deflate": zlib.compress,
    "br": lambda body: brotli.compress(body, quality=4),
    "zstd": zstd.compress,
}


@dataclass
class Recorded:
    source: str
    api: str
    path: str
    request: object
    status: int
    body: bytes
    expected: tuple | None


def from_cassettes(root):
    for file in sorted(root.rglob("*.yaml")):
        cassette = yaml.load(file.read_bytes(), yaml.CSafeLoader)
        interactions = cassette.get("interactions") if isinstance(cassette, dict) else None
        for number, exchange in enumerate(interactions or []):
            request, reply = exchange.get("request", {}), exchange.get("response", {})
            if request.get("method") != "POST" or "parsed_body" not in request:
                continue
            url = urlsplit(request["uri"])
            api = next((name for name in APIS if re.search(APIS[name][0], url.path)), None)
            if re.search(TOKEN_COUNT_PATH, url.path):
                api = "token count"
            if api is None:
                continue
            status, body = reply["status"]["code"], body_of(reply)
            is_counted = status == 200 and api in APIS
            expected = reference_count(api, url.hostname, body) if is_counted else None
            path = f"{url.path}?{url.query}".rstrip("?")
            source = f"{url.hostname} {file.stem}#{number}"
            yield Recorded(source, api, path, request["parsed_body"], status, body, expected)


def body_of(reply):
    if "parsed_body" in reply:
        return json.dumps(reply["parsed_body"], default=str).encode()
    body = reply["body"]["string"]
    return body if isinstance(body, bytes) else body.encode()


def reference_count(api, host, body):
    """genai-prices reads whole replies, so a stream's counts are first laid over each other."""
    key = "usageMetadata" if api == "gemini" else "usage"
    if body.lstrip().startswith(b"{"):
        events = [json.loads(body)]
    else:
        events = [json.loads(data) for data in re.findall(rb"(?m)^data: ?(\{.*)$", body)]
    counts = {}
    for event in events:
        holders = [event, *(event.get(name) for name in ("message", "response", "x_groq"))]
        for holder in holders:
            if isinstance(holder, dict) and holder.get(key):
                counts |= {name: n for name, n in holder[key].items() if n is not None}
    reply = {key: counts}
    _, _, vendor, flavor = APIS[api]
    readers = [
        {"provider_api_url": f"https://{host}/", "api_flavor": flavor},
        {"provider_api_url": f"https://{host}/", "api_flavor": "default"},
        {"provider_id": vendor, "api_flavor": flavor},
    ]
    for reader in readers if api == "chat" else readers[2:]:
        try:
            usage = extract_usage(reply, **reader).usage
        except (ValueError, LookupError):
            continue
        if usage.input_tokens:
            return usage.input_tokens, usage.cache_read_tokens or 0, usage.output_tokens or 0
    return None


def from_lines(file):
    for number, line in enumerate(map(json.loads, file.read_text("utf-8").splitlines())):
        expected = line["usage"] and tuple(line["usage"].values())
        fields = (line["api"], line["path"], line["request"], line["status"])
        yield Recorded(f"line {number + 1}", *fields, line["body"].encode(), expected)


def played(exchange, compression, chance):
    data = COMPRESSIONS[compression](exchange.body)
    cuts = sorted({0, len(data), *(chance.randrange(len(data) + 1) for _ in range(8))})
    pieces = [data[start:end] for start, end in pairwise(cuts)]
    return Played(status=exchange.status, headers={"content-encoding": compression}, pieces=pieces)


def replay(exchanges, folder):
    """The journal line of each exchange, and whether its bytes arrived as they were sent."""
    chance = random.Random(0)
    replies = [played(one, name, chance) for one, name in zip(exchanges, cycle(COMPRESSIONS))]
    requests = [
        {
            "variable": APIS.get(one.api, APIS["chat"])[1],
            "path": one.path,
            "body": one.request,
        }
        for one in exchanges
    ]
    (folder / "requests.json").write_text(json.dumps(requests, default=str))
    with Vendor() as vendor:
        vendor.play(*replies)
        variables = dict.fromkeys(vendor.variables, vendor.url) | {"GEMINI_API_KEY": KEY}
        record = [sys.executable, "-m", "agentlab", "record", "--json", "--out", "run"]
        subprocess.run(
            [*record, "--", *SENDER, "requests.json"],
            cwd=folder,
            env=os.environ | variables,
            stdout=subprocess.DEVNULL,
            check=True,
        )
    arrived = map(json.loads, (folder / "run/output.txt").read_text().splitlines())
    unchanged = [
        answer["body"].encode("latin-1") == b"".join(reply.pieces)
        for answer, reply in zip(arrived, replies, strict=True)
    ]
    lines = [line for line in journal_of(folder / "run") if line["kind"] in ("call", "forwarded")]
    return zip(lines, unchanged, strict=True)


def main():
    source = Path(sys.argv[1])
    exchanges = list(from_lines(source) if source.is_file() else from_cassettes(source))
    totals, agreed, outcomes, intact = Counter(), Counter(), Counter(), 0
    with tempfile.TemporaryDirectory() as folder:
        for one, (line, unchanged) in zip(exchanges, replay(exchanges, Path(folder)), strict=True):
            counted = tuple(line["usage"][name] for name in COUNTS) if "usage" in line else None
            agrees = counted == one.expected and (line["kind"] == "call") == (one.api in APIS)
            totals[one.api] += 1
            agreed[one.api] += agrees
            outcomes[line.get("outcome", "forwarded"), "counted" if counted else "no count"] += 1
            intact += unchanged
            if not agrees:
                print(f"{one.source}: ours {counted}, reference {one.expected}")
    for api, total in totals.items():
        print(f"{api}: {agreed[api]} of {total}")
    print(f"Outcomes: {dict(outcomes)}")
    print(f"Same count: {agreed.total()} of {len(exchanges)}. Bytes unchanged: {intact}.")


if __name__ == "__main__":
    main()
