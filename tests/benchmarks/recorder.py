"""What the recorder adds to a call, beside LiteLLM's proxy, and its memory under 200 streams.

    python -m venv litellm && litellm/bin/pip install 'litellm[proxy]'
    python -m tests.benchmarks.recorder litellm/bin/litellm

One client calls one loopback server directly, through the recorder and through LiteLLM, in turn, so
that the three meet the same noise. Without an argument, memory is measured in LiteLLM's place.
"""

import asyncio
import http.client
import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from urllib.parse import urlsplit

import psutil

CALLS = 100
STREAMS = 200
KEY = "sk-benchmark-only-0123456789abcdef0123456789"
USAGE = {"prompt_tokens": 900, "completion_tokens": 100, "total_tokens": 1000}
MYSELF = [sys.executable, "-P", str(Path(__file__).resolve())]
# LiteLLM otherwise downloads its price table and other files as it starts.
OFFLINE = {"LITELLM_MODE": "PRODUCTION", "LITELLM_TELEMETRY_DISABLED": "true"} | {
    f"LITELLM_LOCAL_{name}": "True"
    for name in (
        *("MODEL_COST_MAP", "ANTHROPIC_BETA_HEADERS", "AUTOROUTER_PRESETS"),
        *("BLOG_POSTS", "POLICY_TEMPLATES"),
    )
}


def event(**fields):
    head = {"id": "c", "object": "chat.completion.chunk", "created": 1, "model": "gpt-4o-mini"}
    data = f"data: {json.dumps(head | fields)}\n\n".encode()
    return chunk(data)


def chunk(data):
    return b"%x\r\n%b\r\n" % (len(data), data)


async def answer(reader, writer):
    """`max_tokens` sets the number of events, and `seed` the streams that must be open at once."""
    global open_streams
    piece = event(choices=[{"index": 0, "delta": {"content": "word " * 20}}])
    while True:
        try:
            head = (await reader.readuntil(b"\r\n\r\n")).lower()
        except (asyncio.IncompleteReadError, ConnectionError):
            return
        if b"content-length:" not in head:
            writer.close()
            return
        length = int(head.partition(b"content-length:")[2].split()[0])
        request = json.loads(await reader.readexactly(length))
        if not request.get("stream"):
            choice = {"message": {"role": "assistant", "content": "word " * 100}}
            choices = [{"index": 0, "finish_reason": "stop"} | choice]
            body = json.dumps({"id": "c", "created": 1, "choices": choices, "usage": USAGE})
            head = f"content-type: application/json\r\ncontent-length: {len(body)}"
            writer.write(f"HTTP/1.1 200 OK\r\n{head}\r\n\r\n{body}".encode())
            continue
        writer.write(b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\n")
        writer.write(b"transfer-encoding: chunked\r\n\r\n" + piece)
        if together := request.get("seed"):
            open_streams += 1
            while open_streams % together:
                await asyncio.sleep(0.01)
        for _ in range(request.get("max_tokens", 20) - 1):
            writer.write(piece)
            await writer.drain()
            if together:
                await asyncio.sleep(0)
        writer.write(event(choices=[{"index": 0, "delta": {}, "finish_reason": "stop"}]))
        writer.write(event(choices=[], usage=USAGE) + chunk(b"data: [DONE]\n\n") + chunk(b""))


open_streams = 0


async def serve():
    server = await asyncio.start_server(answer, "127.0.0.1", 0, backlog=1024)
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()


def call(connection, base, body):
    """Seconds to the first byte of the reply's body, and to its last."""
    headers = {"content-type": "application/json", "authorization": f"Bearer {KEY}"}
    start = time.perf_counter()
    connection.request("POST", f"{base.path}/chat/completions", body, headers)
    reply = connection.getresponse()
    reply.read(1)
    first = time.perf_counter()
    rest = reply.read()
    assert reply.status == 200, rest
    return first - start, time.perf_counter() - start


def time_calls(others):
    urls = json.loads(others) | {"agentlab": os.environ["OPENAI_BASE_URL"]}
    bases = {name: urlsplit(url) for name, url in urls.items()}
    connections = {name: http.client.HTTPConnection(base.netloc) for name, base in bases.items()}
    streamed = {"stream": True, "stream_options": {"include_usage": True}}
    for label, turns, options, moment in (
        ("2 kB request", 2, {}, 1),
        ("200 kB request", 200, {}, 1),
        ("stream, first event", 2, streamed, 0),
        ("stream of 20 events", 2, streamed, 1),
    ):
        messages = [{"role": "user", "content": "word " * 200}] * turns
        body = json.dumps({"model": "gpt-4o-mini", "messages": messages} | options).encode()
        times = {name: [] for name in bases}
        for _ in range(CALLS):
            for name, base in bases.items():
                times[name].append(call(connections[name], base, body)[moment])
                time.sleep(0.005)  # Work that a proxy does after its reply is not held against it.
        direct = median(times.pop("direct"))
        added = {name: (median(values) - direct) * 1000 for name, values in times.items()}
        figures = ", ".join(f"{name} +{ms:.2f} ms" for name, ms in added.items())
        ratio = f": {added['LiteLLM'] / added['agentlab']:.0f} times" if "LiteLLM" in added else ""
        print(f"{label}: {figures}{ratio}")


async def hold_streams(events):
    base = urlsplit(os.environ["OPENAI_BASE_URL"])
    request = {"model": "gpt-4o-mini", "stream": True, "max_tokens": events, "seed": STREAMS}
    body = json.dumps(request)
    head = f"POST {base.path}/chat/completions HTTP/1.1\r\nhost: recorder\r\nconnection: close"

    async def one():
        reader, writer = await asyncio.open_connection(base.hostname, base.port)
        writer.write(f"{head}\r\ncontent-length: {len(body)}\r\n\r\n{body}".encode())
        size = 0
        while data := await reader.read(65536):
            size += len(data)
        writer.close()
        return size

    recorder = psutil.Process().parent()
    before = peak = recorder.memory_info().rss
    streams = asyncio.gather(*(one() for _ in range(STREAMS)))
    while not streams.done():
        peak = max(peak, recorder.memory_info().rss)
        await asyncio.sleep(0.02)
    carried = sum(streams.result()) / 1e6
    print(f"{STREAMS} streams, {carried:.0f} MB: {before / 1e6:.0f} MB, then {peak / 1e6:.0f} MB")


@contextmanager
def running(command, **options):
    process = subprocess.Popen(command, **options)
    try:
        yield process
    finally:
        process.kill()
        process.wait()


@contextmanager
def litellm(program, upstream, folder):
    model = {"model": "openai/gpt-4o-mini", "api_base": upstream, "api_key": KEY}
    config = {
        "model_list": [{"model_name": "gpt-4o-mini", "litellm_params": model}],
        "general_settings": {"master_key": KEY},
    }
    Path(folder, "litellm.yaml").write_text(json.dumps(config))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [program, "--config", "litellm.yaml", "--host", "127.0.0.1", "--port", str(port)]
    variables = OFFLINE | {"OPENAI_BASE_URL": upstream, "HOME": folder}
    with running(command, cwd=folder, env=variables, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.2)
        yield f"http://127.0.0.1:{port}/v1"


def record(folder, upstream, *arguments):
    command = [sys.executable, "-m", "agentlab", "record", "--json", "--", *MYSELF, *arguments]
    variables = os.environ | {"OPENAI_BASE_URL": upstream}
    done = subprocess.run(command, cwd=folder, env=variables, stdout=subprocess.PIPE, check=True)
    measures = json.loads(done.stdout)
    assert measures["output_tokens"] == measures["calls"] * USAGE["completion_tokens"]
    print(Path(folder, measures["folder"], "output.txt").read_text(), end="", flush=True)


def main():
    program = Path(sys.argv[1]).absolute() if sys.argv[1:] else None
    with (
        tempfile.TemporaryDirectory() as folder,
        running([*MYSELF, "--serve"], stdout=subprocess.PIPE) as server,
    ):
        upstream = f"http://127.0.0.1:{int(server.stdout.readline())}/v1"
        others = {"direct": upstream}
        if program:
            with litellm(program, upstream, folder) as rival:
                record(folder, upstream, "--time", json.dumps(others | {"LiteLLM": rival}))
            return
        record(folder, upstream, "--time", json.dumps(others))
        for events in (100, 1000, 4000):
            record(folder, upstream, "--streams", str(events))


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--serve"]:
            asyncio.run(serve())
        case ["--time", others]:
            time_calls(others)
        case ["--streams", events]:
            asyncio.run(hold_streams(int(events)))
        case _:
            main()
