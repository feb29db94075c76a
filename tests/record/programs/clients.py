"""Calls each vendor through its real client, whole and streamed, and prints what came back."""

import anthropic
import openai
from google import genai

HELLO = [{"role": "user", "content": "Hello"}]
gpt, claude, gemini = openai.OpenAI(), anthropic.Anthropic(), genai.Client()


def chat():
    reply = gpt.chat.completions.create(model="gpt-4o-mini", messages=HELLO)
    return reply.choices[0].message.content


def chat_stream():
    chunks = gpt.chat.completions.create(
        model="gpt-4o-mini", messages=HELLO, stream=True, stream_options={"include_usage": True}
    )
    return "".join(choice.delta.content or "" for chunk in chunks for choice in chunk.choices)


def response():
    return gpt.responses.create(model="gpt-4o-mini", input="Hello").output_text


def response_stream():
    events = gpt.responses.create(model="gpt-4o-mini", input="Hello", stream=True)
    return "".join(event.delta for event in events if event.type.endswith("text.delta"))


def message():
    reply = claude.messages.create(model="claude-sonnet-4-6", max_tokens=100, messages=HELLO)
    return reply.content[0].text


def message_stream():
    with claude.messages.stream(model="claude-sonnet-4-6", max_tokens=100, messages=HELLO) as reply:
        return reply.get_final_text()


def generate():
    return gemini.models.generate_content(model="gemini-3.8-flash", contents="Hello").text


def generate_stream():
    chunks = gemini.models.generate_content_stream(model="gemini-3.8-flash", contents="Hello")
    return "".join(chunk.text for chunk in chunks)


WHOLE = (chat, response, message, generate)
STREAMED = (chat_stream, response_stream, message_stream, generate_stream)
for call in (*WHOLE, *STREAMED, *WHOLE):
    try:
        print(call())
    except (openai.APIStatusError, anthropic.APIStatusError, genai.errors.ClientError) as error:
        print(type(error).__module__.partition(".")[0], "budget" in str(error))
