"""A journal as OpenTelemetry spans, in the GenAI semantic conventions.

Only names, times, counts and outcomes leave. Prompts, replies, titles, tool arguments, code and
error messages can all quote the user's documents.
"""

import logging
import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from logging.handlers import BufferingHandler
from urllib.parse import urlsplit

from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import ReadableSpan, TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor, SpanExportResult
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from opentelemetry.sdk.trace.id_generator import IdGenerator
from opentelemetry.sdk.trace.sampling import ALWAYS_ON
from opentelemetry.trace import INVALID_SPAN, Span, SpanKind, StatusCode, set_span_in_context

from agentlab.cost.table import VERTEX
from agentlab.errors import UserError
from agentlab.runs.events import Call, Sent, Usage
from agentlab.runs.run import Run

_Attributes = dict[str, str | int | float | bool]
_Event = tuple[str, float, _Attributes]
# By provider: the conventions' name for it, and for the operation that it serves.
_PROVIDERS = {
    "gemini": ("gcp.gemini", "generate_content"),
    "openai": ("openai", "chat"),
    "anthropic": ("anthropic", "chat"),
}
# The vendors that serve another's protocol, and have a name of their own in the conventions.
_VENDORS = {
    VERTEX: "gcp.vertex_ai",
    "aws": "aws.bedrock",
    "azure": "azure.ai.openai",
    "deepseek": "deepseek",
    "groq": "groq",
    "mistral": "mistral_ai",
    "x-ai": "x_ai",
}


def export(runs: Iterable[Run], url: str) -> list[str]:
    exporter = OTLPSpanExporter(endpoint=_endpoint(url))
    sent = []
    try:
        for run in runs:
            spans = _Trace(run).spans()
            if not spans:
                raise UserError("OpenTelemetry is switched off.", hint="Unset OTEL_SDK_DISABLED.")
            with _exporter_log() as records:
                if exporter.export(spans) is not SpanExportResult.SUCCESS:
                    raise _undelivered(url, records)
            sent.append(f"{spans[0].context.trace_id:032x}")
    finally:
        exporter.shutdown()  # type: ignore[no-untyped-call]
    return sent


def _endpoint(url: str) -> str:
    try:
        parts = urlsplit(url.strip())
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return parts._replace(path=parts.path.rstrip("/") or "/v1/traces").geturl()
    except ValueError:
        pass
    raise UserError(
        "--otlp is not an http or https URL.",
        hint="Pass a collector's OTLP/HTTP address, such as http://localhost:4318.",
    )


@contextmanager
def _exporter_log() -> Iterator[list[logging.LogRecord]]:
    """The exporter gives the reason for a failure only to its log."""
    logger, handler = logging.getLogger("opentelemetry"), BufferingHandler(1000)
    logger.addHandler(handler)
    try:
        yield handler.buffer
    finally:
        logger.removeHandler(handler)


def _undelivered(url: str, records: Sequence[logging.LogRecord]) -> UserError:
    """Names the host and a status only: the URL, which the log may quote, can hold a token."""
    arguments = [value for record in records for value in record.args or ()]
    status = next((value for value in arguments if isinstance(value, int)), None)
    host = urlsplit(url.strip()).netloc.rpartition("@")[2]
    return UserError(
        f"The collector at {host} "
        + (f"answered HTTP {status}." if status else "cannot be reached, or is overloaded."),
        hint="Check that it serves OTLP over HTTP (port 4318); OTEL_EXPORTER_OTLP_HEADERS "
        "carries credentials.",
    )


class _SeededIds(IdGenerator):
    """The same journal gives the same ids, so that sending it twice does not make two traces."""

    def __init__(self, run: Run) -> None:
        self._random = random.Random(f"{run.started.started_at} {run.last_s} {run.last_call_id}")

    def generate_span_id(self) -> int:
        return self._random.getrandbits(64) or 1

    def generate_trace_id(self) -> int:
        return self._random.getrandbits(128) or 1


class _Trace:
    def __init__(self, run: Run) -> None:
        self._run, self._simulated = run, run.simulated
        self._cut_off = run.cut_off()
        self._calls: dict[str, list[Call]] = defaultdict(list)
        for call in run.calls:
            self._calls[call.task].append(call)
        self._ended = InMemorySpanExporter()
        version = run.started.versions.get("agentlab-cli", "")
        provider = TracerProvider(
            sampler=ALWAYS_ON,
            resource=Resource.create({"service.name": "agentlab", "service.version": version}),
            id_generator=_SeededIds(run),
            shutdown_on_exit=False,
        )
        provider.add_span_processor(SimpleSpanProcessor(self._ended))
        self._tracer = provider.get_tracer("agentlab")

    def spans(self) -> Sequence[ReadableSpan]:
        run, config, command = self._run, self._run.started.config, self._run.started.command
        about: _Attributes = {
            "gen_ai.workflow.name": command,
            "gen_ai.agent.name": command,
            "agentlab.status": run.status,
            **{f"agentlab.{name}": value for name, value in config or () if name != "models"},
        }
        stopped = "stopped" if run.status == "stopped" else None
        root = self._span("invoke_workflow", command, INVALID_SPAN, (0, None), about, stopped)
        for task in run.spans.values():
            about = {"gen_ai.agent.name": task.task, "agentlab.phase": task.phase}
            error = "failed" if task.error else "unfinished" if task.end_s is None else None
            executions: list[_Event] = [
                ("execution", e.at_s, {"agentlab.executor": e.executor, "agentlab.ok": e.ok})
                for e in run.executions
                if e.task == task.task
            ]
            times = (task.start_s, task.end_s)
            agent = self._span("invoke_agent", task.task, root, times, about, error, executions)
            self._fill(agent, task.task)
        return self._ended.get_finished_spans()

    def _fill(self, agent: Span, task: str) -> None:
        run = self._run
        requests: list[list[Call]] = []
        for call in self._calls[task]:
            if call.attempt == 1 or not requests:
                requests.append([])
            requests[-1].append(call)
        for attempts in requests:
            self._inference(agent, attempts)
        for sent, cut_s in self._cut_off:
            if sent.task == task:
                operation, about = self._request(sent)
                self._span(operation, sent.model, agent, (sent.at_s, cut_s), about, "no_reply")
        for use in (use for use in run.tool_uses if use.task == task):
            about = {"gen_ai.tool.name": use.tool, "gen_ai.tool.type": "function"}
            error = "tool_error" if use.error else None
            self._span("execute_tool", use.tool, agent, (use.start_s, use.at_s), about, error)

    def _inference(self, agent: Span, attempts: Sequence[Call]) -> None:
        """The conventions want one span for a request and its retries."""
        first, last = attempts[0], attempts[-1]
        operation, about = self._request(first)
        about["agentlab.attempts"] = len(attempts)
        if last.model_version:
            about["gen_ai.response.model"] = last.model_version
        if usages := [call.usage for call in attempts if call.usage]:
            usage = Usage.total(usages)
            about["gen_ai.usage.input_tokens"] = usage.input_tokens
            about["gen_ai.usage.cache_read.input_tokens"] = usage.cached_tokens
            about["gen_ai.usage.output_tokens"] = usage.output_tokens
            about["gen_ai.usage.reasoning.output_tokens"] = usage.thinking_tokens
            if usage.cache_write_tokens:
                about["gen_ai.usage.cache_creation.input_tokens"] = usage.cache_write_tokens
        error = None if last.outcome == "ok" else last.outcome
        failures: list[_Event] = [
            ("failed_attempt", call.at_s, {"error.type": call.outcome})
            for call in attempts
            if call.outcome != "ok"
        ]
        times = (first.start_s, last.at_s)
        self._span(operation, first.model, agent, times, about, error, failures)

    def _request(self, attempt: Call | Sent) -> tuple[str, _Attributes]:
        if isinstance(attempt, Call):
            provider = attempt.provider
        else:
            config = self._run.started.config
            providers = {str(r): c.provider for r, c in config.models.items()} if config else {}
            provider = providers.get(attempt.role) or attempt.vendor or "unknown"
        name, operation = _PROVIDERS.get(provider, (provider, "generate_content"))
        name = _VENDORS.get(attempt.vendor or "", name)
        return operation, {
            "gen_ai.provider.name": name,
            "gen_ai.request.model": attempt.model,
            "agentlab.role": attempt.role,
        }

    def _span(
        self,
        operation: str,
        subject: str,
        parent: Span,
        times: tuple[float, float | None],
        attributes: _Attributes,
        error: str | None,
        events: Iterable[_Event] = (),
    ) -> Span:
        start_s, end_s = times
        span = self._tracer.start_span(
            f"{operation} {subject}",
            set_span_in_context(parent),
            SpanKind.CLIENT if "gen_ai.request.model" in attributes else SpanKind.INTERNAL,
            {
                "gen_ai.operation.name": operation,
                "agentlab.simulated": self._simulated,
                **attributes,
            },
            start_time=self._ns(start_s),
        )
        if error:
            span.set_attribute("error.type", error)
            span.set_status(StatusCode.ERROR)
        for name, at_s, details in events:
            span.add_event(f"agentlab.{name}", details, self._ns(at_s))
        span.end(self._ns(self._run.last_s if end_s is None else end_s))
        return span

    def _ns(self, at_s: float) -> int:
        return round(self._run.started.started_at.timestamp() * 1e6) * 1000 + round(at_s * 1e9)
