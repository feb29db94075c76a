"""Every call is counted exactly, or is unknown. It is never zero."""

import gzip
import json
import zlib

import brotli
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentlab.cost.usage import openai_usage
from agentlab.record.bodies import Documents, zstd
from agentlab.record.protocols import endpoint_at
from agentlab.record.protocols.base import Reading
from tests.record import shapes
from tests.record.shapes import TOKENS, chat, chat_reply, generate, message, response
from tests.record.vendor import Played, stream
from tests.support import journal_of

STREAMS = {
    "chat": (chat(stream=True), shapes.chat_events()),
    "responses": (response(stream=True), shapes.response_events()),
    "anthropic": (message(stream=True), shapes.message_events()),
    "gemini": (generate("streamGenerateContent?alt=sse"), shapes.gemini_events()),
}


def counts(call):
    return tuple(call["usage"][f"{kind}_tokens"] for kind in ("input", "cached", "output"))


def test_each_protocol_is_counted_and_priced_whole_or_streamed(vendor, send):
    vendor.answer = shapes.usual_answer
    streamed = [request for request, _ in STREAMS.values()]
    run = send(chat(), response(), message(), generate(), *streamed)
    assert (run.code, run.measures["status"], run.measures["exit_code"]) == (0, "complete", 0)
    assert [counts(call) for call in run.calls] == [TOKENS] * 8
    assert [call["usage"]["thinking_tokens"] for call in run.calls] == [30, 30, 0, 30] * 2
    assert all(0 < call["first_token_s"] <= call["at_s"] for call in run.calls)
    assert (run.tokens, run.measures["cache_write_tokens"]) == ((8000, 3200, 800), 1000)
    assert run.measures == json.loads((run.folder / "mesures.json").read_text())


def test_cache_writes_are_priced_by_how_long_they_are_kept(vendor, send):
    kept_an_hour = {"cache_creation": {"ephemeral_1h_input_tokens": 200}}
    vendor.play(Played(shapes.message_reply(shapes.MESSAGE_USAGE | kept_an_hour)))
    expected = (100 * 3 + 400 * 0.3 + 300 * 3.75 + 200 * 6 + 100 * 15) / 1e6
    assert send(message()).measures["cost_usd"] == pytest.approx(expected)


def test_work_billed_beside_a_call_is_in_the_totals_at_its_own_price(vendor, send):
    steps = [
        {"type": "compaction", "input_tokens": 50_000, "output_tokens": 200},
        {"type": "advisor_message", "model": "claude-opus-4-5", "input_tokens": 2000},
        {"type": "message", "input_tokens": 300, "output_tokens": 10},
    ]
    emptied = {"cache_read_input_tokens": 0, "cache_creation_input_tokens": 0}
    last = {"input_tokens": 300, "output_tokens": 10, "iterations": steps} | emptied
    vendor.play(stream(*shapes.message_events(last)))
    run = send(message(stream=True))
    assert (counts(run.calls[0]), run.tokens) == ((300, 0, 10), (52_300, 0, 210))
    assert run.measures["cost_usd"] == pytest.approx((50_300 * 3 + 210 * 15 + 2000 * 5) / 1e6)


@pytest.mark.parametrize(
    ("reported", "expected"),
    [
        ({"total_tokens": 150, "completion_tokens_details": {"reasoning_tokens": 30}}, (0, 50, 30)),
        ({"total_tokens": 190, "completion_tokens_details": {"reasoning_tokens": 40}}, (0, 90, 40)),
        ({"total_tokens": 190}, (0, 90, 40)),
        ({"completion_tokens_details": {"reasoning_tokens": 70}}, (0, 120, 70)),
        ({"prompt_cache_hit_tokens": 64}, (64, 50, 0)),
        ({"num_cached_tokens": 64, "prompt_tokens_details": None}, (64, 50, 0)),
    ],
)
def test_the_ways_in_which_compatible_servers_count(reported, expected):
    usage = openai_usage({"prompt_tokens": 100, "completion_tokens": 50} | reported)
    assert (usage.cached_tokens, usage.output_tokens, usage.thinking_tokens) == expected


def test_a_compressed_reply_arrives_as_it_was_sent_and_is_counted(vendor, send):
    events = stream(*shapes.chat_events()).pieces
    whole = b"".join(events)
    bodies = [
        ("gzip", gzip.compress(whole)),
        ("deflate", zlib.compress(whole)),
        ("deflate", zlib.compress(whole, wbits=-15)),
        ("br", brotli.compress(whole)),
        ("zstd", b"".join(map(zstd.compress, events))),
    ]
    vendor.play(
        *(
            Played(pieces=[data[:7], data[7:]], headers={"content-encoding": name})
            for name, data in bodies
        )
    )
    run = send(*[chat(stream=True)] * len(bodies))
    assert [reply["body"].encode("latin-1") for reply in run.replies] == [b for _, b in bodies]
    assert [counts(call) for call in run.calls] == [TOKENS] * len(bodies)


@pytest.mark.parametrize("dropped", [True, False])
def test_a_stream_cut_short_is_unknown_though_it_had_begun_to_count(vendor, send, dropped):
    cuts = {"chat": 2, "responses": 2, "anthropic": 4, "gemini": 1}
    vendor.play(*(stream(*STREAMS[api][1][:cut], dropped=dropped) for api, cut in cuts.items()))
    run = send(*(STREAMS[api][0] for api in cuts))
    assert [reply["whole"] for reply in run.replies] == [not dropped] * 4
    assert [(call["outcome"], call.get("usage")) for call in run.calls] == [("cut_short", None)] * 4
    assert (run.tokens, run.measures["cost_usd"]) == ((None, None, None), None)
    assert "usage page" in run.stderr


def test_an_error_in_mid_stream_fails_the_call_and_leaves_it_unknown(vendor, send):
    error = {"type": "error", "error": {"type": "overloaded_error", "message": "Busy"}}
    vendor.play(stream(*shapes.message_events()[:3], error))
    run = send(message(stream=True))
    assert "overloaded_error" in run.calls[0]["error"]
    assert (run.measures["failed_calls"], run.measures["cost_usd"]) == (1, None)


def test_a_stream_with_no_usage_says_how_to_get_it(vendor, send, cli):
    vendor.play(Played(chat_reply()), stream(*shapes.chat_events()[:3], "[DONE]"))
    run = send(chat(), chat(stream=True))
    assert (run.code, run.measures["failed_calls"], run.measures["cost_usd"]) == (0, 0, None)
    assert (run.tokens[0], run.measures["counted"]["input_tokens"]) == (None, 1000)
    assert "include_usage" in run.stderr
    assert "stream_options" not in vendor.received[1].json
    assert "unknown" in cli("cost", "--runs", 10, "--from", run.folder).refusal()


def test_a_refusal_passes_unchanged_and_costs_nothing(vendor, send):
    refusal = b'{"error": {"code": "rate_limit_exceeded",  "message": "Slow down"}}'
    vendor.play(Played(refusal, status=429), Played(chat_reply()))
    run = send(chat(), chat())
    assert (run.replies[0]["status"], run.replies[0]["body"].encode()) == (429, refusal)
    assert [(c["outcome"], c["attempt"]) for c in run.calls] == [("rate_limit", 1), ("ok", 2)]
    assert (run.measures["failed_calls"], run.tokens) == (1, TOKENS)


def test_embeddings_are_calls_and_other_paths_are_forwarded_and_noted(vendor, send):
    embedded = {"data": [], "usage": {"prompt_tokens": 1_000_000, "total_tokens": 1_000_000}}
    vendor.play(Played(embedded), Played({"input_tokens": 77}), Played({"data": ["picture"]}))
    run = send(
        chat(model="text-embedding-3-small") | {"path": "/embeddings"},
        message() | {"path": "/v1/messages/count_tokens"},
        chat() | {"path": "/images/generations"},
    )
    assert (run.measures["calls"], run.measures["cost_usd"]) == (1, 0.02)
    assert [line["maybe_billed"] for line in journal_of(run.folder, "relais")] == [False, True]
    assert "picture" in run.replies[2]["body"]
    assert "POST /images/generations" in run.stderr


def test_the_price_follows_what_the_reply_reports(vendor, send):
    def cost(model, **reported):
        vendor.play(Played(chat_reply(**({"model": model} | reported))))
        return send(chat(model=reported.pop("asked", model))).measures["cost_usd"]

    standard = (600 * 1.25 + 400 * 0.125 + 100 * 10) / 1e6
    assert cost("gpt-5", service_tier="default") == pytest.approx(standard)
    assert cost("gpt-5", service_tier="flex") == pytest.approx(standard / 2)
    assert cost("gpt-5", asked="my-deployment") == pytest.approx(standard)
    assert cost("gpt-5", service_tier="scale") is None
    assert cost("gpt-5", timings={"predicted_ms": 4}) is None  # llama.cpp takes any name.


@given(st.lists(st.integers(0, 900), max_size=12), st.sampled_from([b"\n", b"\r\n"]))
def test_events_do_not_depend_on_where_the_bytes_are_cut(cuts, newline):
    events = shapes.message_events()
    data = b"".join([b": ping\n\n", *stream(*events).pieces]).replace(b"\n", newline).rstrip()
    edges, documents, found = sorted({0, *cuts, len(data) + 900}), Documents(), []
    for start, end in zip(edges, edges[1:], strict=False):  # noqa: RUF007
        found += documents.feed(data[start:end])
    assert [*found, *documents.end()] == events


ODD_VALUES = (None, True, -1, 1e300, float("nan"), "", "text", [], [None], [{}], {}, {"a": []})


def spoiled(document):
    """The document with each of its values, in turn, replaced by each odd one."""
    places = document.items() if isinstance(document, dict) else enumerate(document)
    for place, value in places:
        inside = spoiled(value) if isinstance(value, dict | list) else ()
        for replacement in (*ODD_VALUES, *inside):
            copy = document.copy()
            copy[place] = replacement
            yield copy


@pytest.mark.parametrize("api", STREAMS)
def test_no_odd_value_breaks_a_reader(api):
    request, events = STREAMS[api]
    endpoint, _ = endpoint_at("POST", request["path"].partition("?")[0])
    for body in spoiled(request["body"]):
        assert (endpoint.prompt_of(body).most_output or 0) >= 0
    for odd in (odd for event in events if event != "[DONE]" for odd in spoiled(event)):
        reading = Reading()
        endpoint.read(odd, reading)
        assert reading.usage is None or reading.usage.input_tokens + reading.usage.output_tokens > 0


def test_a_gemini_interaction_is_counted_when_it_completes(vendor, send):
    usage = {"total_input_tokens": 900, "total_tool_use_tokens": 100, "total_cached_tokens": 400}
    usage |= {"total_output_tokens": 70, "total_thought_tokens": 30}
    finished = {"id": "i1", "status": "completed", "usage": usage}
    events = [
        {"event_type": "step.delta", "delta": {"type": "text", "text": "Bonjour"}},
        {"event_type": "interaction.completed", "interaction": finished},
    ]
    vendor.play(
        Played(finished), stream(*events), stream({"event_type": "step.stop", "usage": usage})
    )
    body = {"model": shapes.GEMINI, "input": "Hello"}
    run = send(*[generate() | {"path": "/v1beta/interactions", "body": body}] * 3)
    assert [counts(call) for call in run.calls[:2]] == [TOKENS] * 2
    assert run.calls[2]["outcome"] == "cut_short"
