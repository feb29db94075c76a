"""What the recorder sends on, to whom, when, and what it keeps."""

import json
import socket
import ssl
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from shutil import which
from urllib.parse import urlsplit

import pytest

from agentlab.record.routes import Routes
from agentlab.record.upstream import tls_context
from tests.record import shapes
from tests.record.shapes import TOKENS, chat, chat_reply, generate, message
from tests.record.vendor import Played, Vendor, stream
from tests.support import KEY

OPENING = """
import http.client, os, pathlib, urllib.parse
base = urllib.parse.urlsplit(os.environ["OPENAI_BASE_URL"])
connection = http.client.HTTPConnection(base.netloc)
def post(body, **headers):
    connection.request("POST", base.path + "/chat/completions", body, headers)
    return connection.getresponse()
"""


def python(code):
    return sys.executable, "-S", "-c", OPENING + code


def test_the_request_arrives_as_the_program_wrote_it(vendor, record):
    vendor.answer = lambda received: Played(chat_reply())
    body = b'{ "model" : "gpt-4o-mini",\n"messages": [] }'
    code = f"post({body!r}, Thing='kept').read(); post(iter([{body[:9]!r}, {body[9:]!r}])).read()"
    assert record(*python(code)).measures["calls"] == 2
    first, chunked = vendor.received
    assert (first.target, first.body, chunked.body) == ("/v1/chat/completions", body, body)
    assert (first.headers["thing"], first.headers["host"]) == ("kept", vendor.url[7:])


def test_a_connection_that_the_vendor_closed_while_idle_is_replaced(vendor, record):
    vendor.answer = lambda received: Played(chat_reply(), dropped=True)
    run = record(*python("import time; post('{}').read(); time.sleep(0.3); post('{}').read()"))
    assert [call["outcome"] for call in run.calls] == ["ok", "ok"]


def test_an_event_reaches_the_program_before_the_next_is_written(vendor, record):
    def pieces():
        first, second, *rest = stream(*shapes.chat_events()).pieces
        yield first
        deadline = time.monotonic() + 20
        while not Path("seen").exists():
            assert time.monotonic() < deadline
            time.sleep(0.005)
        time.sleep(0.05)
        yield from (second, *rest)

    vendor.play(Played(pieces=pieces()))
    code = "reply = post('{}'); reply.readline(); pathlib.Path('seen').touch(); reply.read()"
    run = record(*python(code))
    assert run.tokens == TOKENS
    assert run.calls[0]["first_token_s"] >= 0.05  # The opening event holds no text.


def test_a_program_that_hangs_up_hangs_up_on_the_vendor(vendor, record):
    stopped = threading.Event()

    def endless():
        try:
            while True:
                yield stream(shapes.chat_events()[1]).pieces[0]
                time.sleep(0.005)
        finally:
            stopped.set()

    vendor.answer = lambda received: Played(pieces=endless())
    run = record(*python("reply = post('{}'); reply.readline(); reply.close(); connection.close()"))
    assert (run.calls[0]["outcome"], run.measures["cost_usd"]) == ("cut_short", None)
    assert stopped.wait(20)


def test_two_hundred_streams_are_open_at_once(vendor, send):
    all_open = threading.Barrier(200, timeout=30)

    def pieces():
        first, *rest = stream(*shapes.chat_events()).pieces
        yield first
        all_open.wait()
        yield from rest

    vendor.answer = lambda received: Played(pieces=pieces())
    assert send([chat(stream=True)] * 200).tokens == tuple(200 * count for count in TOKENS)


def test_only_the_configured_addresses_can_be_reached(vendor, send):
    with Vendor() as other:
        run = send(
            chat() | {"path": "/v1/chat/completions", "absolute": True},
            chat() | {"path": f"/{'0' * 32}/OPENAI_BASE_URL/v1/chat/completions", "absolute": True},
            chat() | {"path": f"{other.url}/v1/chat/completions", "absolute": True},
            chat() | {"path": "/../admin"},
            chat() | {"path": "/%2e%2e/admin"},
        )
    assert [reply["status"] for reply in run.replies] == [404] * 5
    assert vendor.received == other.received == []
    assert "without the path of its base URL" in run.stderr


def test_keys_and_prompts_are_passed_on_and_not_stored(vendor, send, record):
    echo = {"error": {"message": f"Bad key {KEY} for confidential", "code": "invalid_api_key"}}
    vendor.play(Played(echo, status=401), Played(shapes.gemini_reply()), Played({}))
    run = send(
        chat("confidential", system="confidential") | {"headers": {"authorization": KEY}},
        generate(f"generateContent?key={KEY}"),
        generate(f"countTokens?key={KEY}"),
    )
    assert vendor.received[0].headers["authorization"] == KEY
    assert vendor.received[1].target.endswith(f"?key={KEY}")
    stored = run.stored + record(*python(""), "confidential", f"--key={KEY}").stored
    assert not [word for word in (KEY, "confidential", "Bonjour") if word in stored]


def test_prompts_and_replies_are_stored_on_request_but_keys_never(vendor, send):
    vendor.play(Played(chat_reply()), Played({"error": {"message": KEY}}, status=401))
    request = chat("confidential") | {"headers": {"authorization": KEY}}
    run = send(request, request, flags=["--keep-content"])
    assert json.loads((run.folder / "calls/1.request.json").read_text()) == request["body"]
    assert json.loads((run.folder / "calls/1.reply.txt").read_text()) == chat_reply()
    assert KEY not in run.stored


def test_swap_changes_the_model_and_nothing_else(vendor, send):
    vendor.answer = shapes.usual_answer
    swaps = [f"{shapes.GPT}=gpt-5", f"{shapes.GEMINI}=gemini-4-neon", "misspelt=other"]
    flags = [word for swap in swaps for word in ("--swap", swap)]
    run = send(chat(shapes.GPT), generate(), message(), flags=flags)
    assert vendor.received[0].json == chat(shapes.GPT, model="gpt-5")["body"]
    assert vendor.received[1].target == "/v1beta/models/gemini-4-neon:generateContent"
    assert [call["model"] for call in run.calls] == ["gpt-5", "gemini-4-neon", shapes.CLAUDE]
    assert "Nothing was swapped for misspelt" in run.stderr


def test_a_server_that_is_down_gives_the_vendors_error_and_no_cost(send):
    run = send(chat())
    assert run.replies[0]["status"] == 502
    assert "cannot be reached" in json.loads(run.replies[0]["body"])["error"]["message"]
    assert (run.calls[0]["outcome"], run.calls[0]["maybe_billed"]) == ("unreachable", False)


def test_each_name_of_a_variable_keeps_its_own_address(vendor, send, monkeypatch):
    monkeypatch.setenv("OPENAI_API_BASE", f"{vendor.url}/mine")
    vendor.answer = shapes.usual_answer
    send(chat(), chat() | {"variable": "OPENAI_API_BASE"})
    targets = [received.target for received in vendor.received]
    assert targets == ["/v1/chat/completions", "/mine/chat/completions"]


@pytest.mark.parametrize("place", [".env", "OPENAI_API_BASE"])
def test_an_address_set_elsewhere_is_never_replaced_by_the_vendors(cli, monkeypatch, place):
    monkeypatch.delenv("OPENAI_BASE_URL")
    if place == ".env":
        Path(".env").write_text("OPENAI_BASE_URL=http://localhost:11434/v1\n")
    else:
        monkeypatch.setenv(place, "http://localhost:11434/v1")
    assert "Export OPENAI_BASE_URL" in cli("record", "--", sys.executable, "-V").refusal()
    assert not Path("sorties").exists()


@pytest.fixture
def certificate(monkeypatch, missing_service):
    if not which("openssl"):
        missing_service("openssl is not installed")
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=vendor"
    files = "-keyout key.pem -out cert.pem -addext subjectAltName=DNS:api.vendor.test"
    subprocess.run(["openssl", *request.split(), *files.split()], check=True, capture_output=True)
    monkeypatch.setenv("SSL_CERT_FILE", str(Path("cert.pem").absolute()))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("cert.pem", "key.pem")
    tls_context.cache_clear()
    yield context
    tls_context.cache_clear()


def tunnel(listener, port, asked):
    """An HTTP proxy that leads every CONNECT to this port."""

    def copy(source, sink):
        with suppress(OSError):
            while data := source.recv(65536):
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)

    for _ in range(2):
        with listener.accept()[0] as client, socket.create_connection(("127.0.0.1", port)) as far:
            asked.append(client.recv(65536).split(b"\r\n")[0])
            client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            threading.Thread(target=copy, args=(far, client), daemon=True).start()
            copy(client, far)


def test_https_goes_through_the_users_proxy_and_is_verified(certificate, send, monkeypatch):
    server, asked = Vendor(shapes.usual_answer), []
    server.socket = certificate.wrap_socket(server.socket, server_side=True)
    with server, socket.create_server(("127.0.0.1", 0)) as listener:
        arguments = (listener, server.server_port, asked)
        threading.Thread(target=tunnel, args=arguments, daemon=True).start()
        monkeypatch.setenv("HTTPS_PROXY", f"http://127.0.0.1:{listener.getsockname()[1]}")
        monkeypatch.setenv("OPENAI_BASE_URL", "https://api.vendor.test/v1")
        monkeypatch.setenv("ANTHROPIC_BASE_URL", "https://impostor.test")
        run = send(chat(stream=True), message())
    assert asked[0] == b"CONNECT api.vendor.test:443 HTTP/1.1"
    assert [call["outcome"] for call in run.calls] == ["ok", "unreachable"]
    assert (run.tokens, len(server.received)) == (TOKENS, 1)
    assert "certificate" in run.calls[1]["error"]


def test_a_websocket_is_carried_and_noted(record, monkeypatch):
    from websockets.sync.server import serve

    with serve(lambda link: link.send(link.recv().upper()), "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{server.socket.getsockname()[1]}")
        code = (
            "import os; from websockets.sync.client import connect\n"
            "with connect('ws' + os.environ['OPENAI_BASE_URL'][4:] + '/realtime') as link:\n"
            "    link.send('hello'); print(link.recv())"
        )
        run = record(sys.executable, "-c", code)
    assert run.output == "HELLO\n"
    assert "GET /realtime" in run.stderr


@pytest.mark.parametrize(
    ("variable", "path", "expected"),
    [
        (
            "GOOGLE_GEMINI_BASE_URL",
            "/v1/models?a=1",
            "generativelanguage.googleapis.com/v1/models?a=1",
        ),
        ("OPENAI_BASE_URL", "/responses", "api.openai.com/v1/responses"),
        ("ANTHROPIC_BASE_URL", "/v1/messages", "api.anthropic.com/v1/messages"),
        ("ANTHROPIC_BASE_URL", "/messages", "api.anthropic.com/v1/messages"),
    ],
)
def test_with_nothing_set_each_route_leads_to_its_vendor(variable, path, expected):
    routes = Routes({})
    route, target = routes.resolve(urlsplit(routes.variables(1)[variable]).path + path)
    assert (route.upstream.scheme, route.upstream.netloc + target) == ("https", expected)
