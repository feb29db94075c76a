"""A vendor on loopback that plays whatever a test gives it, and keeps what it was sent."""

import json
import sys
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

PROGRAMS = Path(__file__).parent / "programs"
SENDER = (sys.executable, "-S", str(PROGRAMS / "sender.py"))


@dataclass
class Received:
    method: str
    target: str
    headers: dict
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Played:
    """`body` is bytes or JSON; or, for a chunked reply, `pieces` is an iterable of bytes."""

    body: object = b""
    status: int = 200
    headers: dict = field(default_factory=lambda: {"content-type": "application/json"})
    pieces: object = None
    dropped: bool = False
    """The connection closes unannounced: after a whole body, or before the end of the pieces."""


def stream(*events, **options):
    pieces = []
    for event in events:
        is_named = isinstance(event, dict) and "type" in event
        name = f"event: {event['type']}\n" if is_named else ""
        data = event if isinstance(event, str) else json.dumps(event)
        pieces.append(f"{name}data: {data}\n\n".encode())
    return Played(pieces=pieces, headers={"content-type": "text/event-stream"}, **options)


class Vendor(ThreadingHTTPServer):
    """Set `answer` to a function from a `Received` to a `Played`."""

    request_queue_size = 512

    def __init__(self, answer=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answer = answer
        self.received = []
        self.url = f"http://127.0.0.1:{self.server_port}"

    @property
    def variables(self):
        return {
            "GOOGLE_GEMINI_BASE_URL": self.url,
            "OPENAI_BASE_URL": f"{self.url}/v1",
            "ANTHROPIC_BASE_URL": self.url,
        }

    def play(self, *replies):
        queue = iter(replies)
        self.answer = lambda received: next(queue)

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        received = Received(self.command, self.path, headers, body)
        self.server.received.append(received)
        played = self.server.answer(received)
        self.send_response(played.status)
        for name, value in played.headers.items():
            self.send_header(name, value)
        if played.pieces is None:
            self._send_whole(played.body)
        else:
            self._send_pieces(played)
        self.close_connection |= played.dropped

    do_GET = do_POST

    def _send_whole(self, body):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_header("content-length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def _send_pieces(self, played):
        self.send_header("transfer-encoding", "chunked")
        self.end_headers()
        for piece in played.pieces:
            self.wfile.write(b"%x\r\n%b\r\n" % (len(piece), piece))
        if not played.dropped:
            self.wfile.write(b"0\r\n\r\n")

    def log_message(self, *arguments):
        pass
