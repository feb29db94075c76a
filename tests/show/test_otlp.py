"""`show --otlp`, through the official exporter, to a collector on this machine."""

import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.trace.v1.trace_pb2 import Span, Status

from agentlab.cost.table import vendor_at
from agentlab.runs.events import Call, Execution, TaskEnded, ToolUse
from agentlab.runs.journal import Journal
from tests.cost.journals import FLASH, Recording, run_costing


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.posts.append((self.path, self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(self.server.status)
        self.end_headers()

    def log_message(self, *arguments):
        pass


@pytest.fixture
def collector():
    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.posts, server.status = [], 200
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def spans_of(collector):
    [(_, body)] = collector.posts
    return ExportTraceServiceRequest.FromString(body).resource_spans[0].scope_spans[0].spans


def attributes(span):
    return {a.key: getattr(a.value, a.value.WhichOneof("value")) for a in span.attributes}


def test_a_dossier_becomes_one_trace_in_the_genai_conventions(cli, gemini, collector):
    gemini.play("server_error")
    cli("dossier", "--prefetch", "off", "--out", "run")
    answer = cli("show", "run", "--otlp", collector.url, "--json").json
    spans = spans_of(collector)
    assert collector.posts[0][0] == "/v1/traces"
    assert {span.trace_id.hex() for span in spans} == set(answer["trace_ids"])
    names = {span.span_id: span.name.split()[0] for span in spans}
    assert {(names.get(span.parent_span_id), names[span.span_id]) for span in spans} == {
        (None, "invoke_workflow"),
        ("invoke_workflow", "invoke_agent"),
        ("invoke_agent", "generate_content"),
        ("invoke_agent", "execute_tool"),
    }
    assert all(attributes(span)["agentlab.simulated"] for span in spans)
    calls = [span for span in spans if span.kind == Span.SPAN_KIND_CLIENT]
    for tokens in ("input_tokens", "output_tokens"):
        assert sum(attributes(call)[f"gen_ai.usage.{tokens}"] for call in calls) == answer[tokens]
    plan = calls[0]
    assert len(calls) == answer["calls"] - 1
    assert plan.name == f"generate_content {FLASH}"
    assert attributes(plan)["gen_ai.provider.name"] == "gcp.gemini"
    assert [attributes(event) for event in plan.events] == [{"error.type": "server_error"}]
    assert plan.status.code != Status.STATUS_CODE_ERROR


def test_spans_keep_the_recorded_times_and_outcomes_and_none_of_the_text(cli, collector):
    text = "CONFIDENTIAL"
    run = Recording("run").task("planner", "plan", (0, 2.5), answer={"title": text}, title=text)
    run.begin("researcher", "failed", 3).write(
        ToolUse(task="failed", tool="search", arguments={"q": text}, start_s=0, error=text),
        Execution(task="failed", executor="local", code=text, output=text, ok=False),
        TaskEnded(at_s=4, task="failed", error=text),
    )
    run.begin("writer", "cut", 4).send("writer", "cut", 4).end("stopped", at_s=5, reason=text)
    cli("show", "run", "--otlp", collector.url)
    assert text.encode() not in collector.posts[0][1]
    spans = spans_of(collector)
    plan = next(span for span in spans if span.name == "invoke_agent plan")
    midnight_ns = 1_798_761_600 * 10**9
    assert (plan.start_time_unix_nano, plan.end_time_unix_nano - 25 * 10**8) == (midnight_ns,) * 2
    errors = {
        attributes(s)["error.type"] for s in spans if s.status.code == Status.STATUS_CODE_ERROR
    }
    assert errors == {"stopped", "failed", "tool_error", "unfinished", "no_reply"}


def test_each_run_of_a_folder_has_its_own_trace_and_keeps_it_when_sent_again(cli, collector):
    for day in (1, 2):
        run_costing(f"runs/{day}", 0.03, day=day)
    url = f"{collector.url}/own/path"
    first, again = (cli("show", "runs", "--otlp", url, "--json").json["trace_ids"] for _ in "12")
    assert first == again
    assert len(set(first)) == 2
    assert [path for path, _ in collector.posts] == ["/own/path"] * 4


def test_a_refusal_is_reported_without_the_url_s_secrets(cli, collector):
    collector.status = 401
    url = collector.url.replace("//", "//user:s3cret@") + "/?token=s3cret"
    outcome = cli("show", run_costing("run", 0.03), "--otlp", url)
    assert "answered HTTP 401" in outcome.refusal()
    assert "s3cret" not in outcome.stderr


def test_a_collector_that_has_stopped(cli, collector, monkeypatch):
    collector.shutdown()
    collector.server_close()
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_TIMEOUT", "0.2")
    outcome = cli("show", run_costing("run", 0.03), "--otlp", collector.url)
    assert "cannot be reached" in outcome.refusal()
    assert len(outcome.stderr.splitlines()) == 2


@pytest.mark.parametrize("url", ["", "localhost:4318", "grpc://localhost", "http://localhost:x"])
def test_what_is_not_an_http_url_is_refused(cli, url):
    assert "--otlp" in cli("show", run_costing("run", 0.03), "--otlp", url).refusal()


def test_the_missing_extra_is_named(cli, collector, monkeypatch):
    monkeypatch.delitem(sys.modules, "agentlab.render.otlp", raising=False)
    monkeypatch.setitem(sys.modules, "opentelemetry.exporter.otlp.proto.http.trace_exporter", None)
    assert "otlp` extra" in cli("show", run_costing("run", 0.03), "--otlp", collector.url).refusal()


@pytest.mark.parametrize(
    ("url", "name"),
    [
        ("https://europe-west4-aiplatform.googleapis.com", "gcp.vertex_ai"),
        ("https://aiplatform.eu.rep.googleapis.com/", "gcp.vertex_ai"),
        ("https://generativelanguage.googleapis.com", "gcp.gemini"),
    ],
)
def test_a_programs_span_names_the_service_that_was_called(cli, collector, tmp_path, url, name):
    about = {"call_id": 1, "task": "agent-1", "role": "agent-1", "model": FLASH, "turn": 0}
    call = Call(
        **about, vendor=vendor_at(url), provider="gemini", attempt=1, start_s=0, outcome="ok"
    )
    with Journal.start(tmp_path, "record", None, inputs={}, fingerprints={}) as journal:
        journal.write(call)
    cli("show", tmp_path, "--otlp", collector.url)
    assert attributes(spans_of(collector)[-1])["gen_ai.provider.name"] == name
