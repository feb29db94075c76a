"""Requests and replies in each vendor's shape."""

from tests.record.vendor import Played, stream

GPT, CLAUDE, GEMINI = "gpt-4o-mini", "claude-sonnet-4-5", "gemini-3.8-flash"


def chat(text="Hello", *, system="Be brief.", model=GPT, later=(), **fields):
    messages = [{"role": "system", "content": system}, {"role": "user", "content": text}, *later]
    body = {"model": model, "messages": messages} | fields
    return {"variable": "OPENAI_BASE_URL", "path": "/chat/completions", "body": body}


def response(**fields):
    body = {"model": GPT, "input": "Hello"} | fields
    return {"variable": "OPENAI_BASE_URL", "path": "/responses", "body": body}


def message(**fields):
    body = {"model": CLAUDE, "max_tokens": 100, "messages": [{"role": "user", "content": "Hello"}]}
    return {"variable": "ANTHROPIC_BASE_URL", "path": "/v1/messages", "body": body | fields}


def generate(method="generateContent", *, model=GEMINI, **fields):
    body = {"contents": [{"role": "user", "parts": [{"text": "Hello"}]}]} | fields
    path = f"/v1beta/models/{model}:{method}"
    return {"variable": "GOOGLE_GEMINI_BASE_URL", "path": path, "body": body}


CHAT_USAGE = {
    "prompt_tokens": 1000,
    "completion_tokens": 100,
    "total_tokens": 1100,
    "prompt_tokens_details": {"cached_tokens": 400},
    "completion_tokens_details": {"reasoning_tokens": 30},
}
RESPONSE_USAGE = {
    "input_tokens": 1000,
    "output_tokens": 100,
    "total_tokens": 1100,
    "input_tokens_details": {"cached_tokens": 400},
    "output_tokens_details": {"reasoning_tokens": 30},
}
MESSAGE_USAGE = {
    "input_tokens": 100,
    "cache_read_input_tokens": 400,
    "cache_creation_input_tokens": 500,
    "output_tokens": 100,
}
GEMINI_USAGE = {
    "promptTokenCount": 900,
    "toolUsePromptTokenCount": 100,
    "cachedContentTokenCount": 400,
    "candidatesTokenCount": 70,
    "thoughtsTokenCount": 30,
}
TOKENS = (1000, 400, 100)
"""What each of those comes to: input, cached and output."""


def chat_reply(usage=CHAT_USAGE, **fields):
    said = {"role": "assistant", "content": "Bonjour"}
    choices = [{"index": 0, "message": said, "finish_reason": "stop"}]
    head = {"id": "c1", "object": "chat.completion", "created": 1, "model": GPT}
    return head | {"choices": choices, "usage": usage} | fields


def chat_events():
    head = {"id": "c1", "object": "chat.completion.chunk", "created": 1, "model": GPT}
    return [
        head | {"choices": [{"index": 0, "delta": {"role": "assistant", "content": ""}}]},
        head | {"choices": [{"index": 0, "delta": {"content": "Bonjour"}}]},
        head | {"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]},
        head | {"choices": [], "usage": CHAT_USAGE},
        "[DONE]",
    ]


def response_reply(**fields):
    content = [{"type": "output_text", "text": "Bonjour", "annotations": []}]
    said = {"type": "message", "id": "m1", "role": "assistant", "status": "completed"}
    head = {"id": "r1", "object": "response", "created_at": 1, "model": GPT, "error": None}
    output = [said | {"content": content}]
    return head | {"status": "completed", "output": output, "usage": RESPONSE_USAGE} | fields


def response_events():
    return [
        {"type": "response.created", "response": response_reply(output=[], usage=None)},
        {"type": "response.output_text.delta", "delta": "Bonjour"},
        {"type": "response.completed", "response": response_reply()},
    ]


def message_reply(usage=MESSAGE_USAGE, **fields):
    head = {"id": "m1", "type": "message", "role": "assistant", "model": CLAUDE}
    content = [{"type": "text", "text": "Bonjour"}]
    return head | {"content": content, "stop_reason": "end_turn", "usage": usage} | fields


def message_events(last_usage=None):
    opening = message_reply(MESSAGE_USAGE | {"output_tokens": 1}, content=[], stop_reason=None)
    delta = {"type": "text_delta", "text": "Bonjour"}
    usage = last_usage or {"output_tokens": 100}
    return [
        {"type": "message_start", "message": opening},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]


def gemini_reply(text="Bonjour", usage=GEMINI_USAGE, finish="STOP"):
    candidate = {"content": {"role": "model", "parts": [{"text": text}]}, "finishReason": finish}
    return {"candidates": [candidate], "usageMetadata": usage, "modelVersion": GEMINI}


def gemini_events():
    so_far = {"promptTokenCount": 900, "candidatesTokenCount": 2}
    return [gemini_reply("Bon", so_far, finish=None), gemini_reply("jour")]


def usual_answer(received):
    """The right shape for the request's path, streamed if it asks for that."""
    shapes = {
        "/chat/completions": (chat_reply, chat_events),
        "/responses": (response_reply, response_events),
        "/messages": (message_reply, message_events),
        "enerateContent": (gemini_reply, gemini_events),
    }
    whole, events = next(pair for path, pair in shapes.items() if path in received.target)
    if received.json.get("stream") or ":stream" in received.target:
        return stream(*events())
    return Played(whole())
