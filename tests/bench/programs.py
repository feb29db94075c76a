"""A program to bench, and the vendor that it asks."""

import sys
from pathlib import Path

from tests.record.vendor import Played

CHEAP, DEAR = "claude-haiku-4-5", "claude-sonnet-4-5"
# It asks the model named by MODEL, or else the dear one, and prints the reply.
AGENT = f"""
import json, os, socket, sys
base = os.environ["ANTHROPIC_BASE_URL"].removeprefix("http://")
address, _, prefix = base.partition("/")
host, port = address.split(":")
text = json.dumps({{"argv": sys.argv[1:], "stdin": sys.stdin.read()}})
request = {{"model": os.environ.get("MODEL", "{DEAR}"), "max_tokens": 100}}
body = json.dumps(request | {{"messages": [{{"role": "user", "content": text}}]}})
with socket.create_connection((host, int(port))) as link:
    head = f"POST /{{prefix.rstrip('/')}}/v1/messages HTTP/1.1\\r\\nhost: {{address}}\\r\\n"
    head += "connection: close\\r\\ncontent-type: application/json\\r\\n"
    head += f"content-length: {{len(body)}}"
    link.sendall(f"{{head}}\\r\\n\\r\\n{{body}}".encode())
    reply = link.makefile(encoding="utf-8").read()
print(json.loads(reply[reply.index("{{") : reply.rindex("}}") + 1])["content"][0]["text"])
"""


def python(name, source):
    """A command that runs this source, and starts quickly."""
    Path(name).write_text(source)
    return f'"{Path(sys.executable).as_posix()}" -S {name}'


def agent(name="agent.py"):
    return python(name, AGENT)


def says(text, model):
    usage = {"input_tokens": 1000, "output_tokens": 100}
    content = [{"type": "text", "text": text}]
    return Played({"type": "message", "model": model, "content": content, "usage": usage})
