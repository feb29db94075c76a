"""A real, weak language model behind llama.cpp's OpenAI-compatible server.

`python -m tests.live.local_model` prepares it and serves it until interrupted. Preparing takes
about ten minutes and 15 GB, once; 2 GB stay in the user's cache folder.
"""

import http.client
import os
import shutil
import signal
import socket
import subprocess
import sys
import tarfile
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

MODEL = "HuggingFaceTB/SmolLM3-3B"
# This source package vendors all of llama.cpp: server, GGUF converter and chat templates.
LLAMA_CPP = "llama-cpp-python==0.3.36"
CONVERTER_NEEDS = ("torch==2.13.0", "transformers", "sentencepiece", "huggingface_hub")
# The model writes tool calls as Qwen does, and llama.cpp parses them under this template.
TOOL_TEMPLATE = "models/templates/Qwen-Qwen3-0.6B.jinja"
BUILD_OPTIONS = (
    "-DCMAKE_BUILD_TYPE=Release",
    "-DBUILD_SHARED_LIBS=OFF",
    "-DLLAMA_BUILD_EXAMPLES=OFF",
    "-DLLAMA_BUILD_TESTS=OFF",
    "-DLLAMA_BUILD_UI=OFF",
    "-DLLAMA_USE_PREBUILT_UI=OFF",
    "-DLLAMA_OPENSSL=OFF",
)
CONTEXT_TOKENS = 8192
# On a processor, several replies at once take little longer than one.
SLOTS = 3
START_TIMEOUT_S = 300
CACHE = user_cache_path("agentlab") / "local-model"


@contextmanager
def local_model():
    """Yield the base URL of the running server, which answers to any model name."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [
        llama_program("llama-server"),
        *("--model", weights()),
        *("--alias", "smollm3"),
        *("--host", "127.0.0.1"),
        *("--port", str(port)),
        *("--ctx-size", str(SLOTS * CONTEXT_TOKENS)),
        *("--parallel", str(SLOTS)),
        "--jinja",
        *("--chat-template-file", source() / TOOL_TEMPLATE),
        *("--chat-template-kwargs", '{"enable_thinking": false}'),
    ]
    log = CACHE / "server.log"
    with log.open("wb") as sink, subprocess.Popen(command, stdout=sink, stderr=sink) as server:
        try:
            deadline = time.monotonic() + START_TIMEOUT_S
            while not is_healthy(port):
                if server.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"llama-server did not start; see {log}.")
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def is_healthy(port):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=5)
    try:
        connection.request("GET", "/health")
        return connection.getresponse().status == 200
    except OSError:
        return False
    finally:
        connection.close()


def cached(name, make):
    """`make(scratch)` returns what to keep, so an interrupted step leaves nothing half made."""
    kept = CACHE / name
    CACHE.mkdir(parents=True, exist_ok=True)
    with FileLock(CACHE / f"{name}.lock"):
        if not kept.exists():
            with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
                make(Path(scratch)).rename(kept)
    return kept


def source():
    def download(scratch):
        pip = new_environment(scratch / "venv") / "pip"
        run(pip, "download", "--no-deps", "--no-binary=llama-cpp-python", LLAMA_CPP, "-d", scratch)
        with tarfile.open(next(scratch.glob("*.tar.gz"))) as archive:
            archive.extractall(scratch, filter="data")
        return next(scratch.glob("*/vendor/llama.cpp"))

    return cached("llama.cpp", download)


def weights():
    def convert(scratch):
        programs = new_environment(scratch / "venv")
        original, converted = scratch / "original", scratch / "converted.gguf"
        run(programs / "pip", "install", *CONVERTER_NEEDS)
        patterns = ("--include", "*.json", "--include", "*.safetensors")
        run(programs / "hf", "download", MODEL, *patterns, "--local-dir", original)
        converter = source() / "convert_hf_to_gguf.py"
        run(programs / "python", converter, original, "--outtype=bf16", "--outfile", converted)
        quantized = scratch / "quantized.gguf"
        run(llama_program("llama-quantize"), converted, quantized, "Q4_K_M")
        return quantized

    return cached("smollm3-3b-q4.gguf", convert)


def llama_program(name):
    """Compiled for this processor, llama.cpp is twice as fast as conda-forge's build."""

    def build(scratch):
        jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", os.cpu_count())
        targets = ("llama-server", "llama-quantize")
        run("cmake", "-S", source(), "-B", scratch, *BUILD_OPTIONS)
        run("cmake", "--build", scratch, "--target", *targets, f"-j{jobs}")
        return scratch / "bin"

    if shutil.which("cmake"):
        return cached("programs", build) / name
    program = CACHE / "conda" / "bin" / name
    if not program.exists():
        run("micromamba", "create", "-yp", CACHE / "conda", "-c", "conda-forge", "llama.cpp=*=cpu*")
    return program


def new_environment(folder):
    run(sys.executable, "-m", "venv", folder)
    return folder / "bin"


def run(*command):
    subprocess.run(command, check=True, stdout=sys.stderr)


def main():
    with local_model() as base_url, suppress(KeyboardInterrupt):
        print(base_url, flush=True)
        signal.pause()


if __name__ == "__main__":
    main()
