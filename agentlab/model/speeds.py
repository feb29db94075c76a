"""How long a call thinks and takes, as fitted on the reference runs on Gemini."""

# Thinking tokens per token of answer. The two highest levels are extrapolated.
THINKING_RATIO = {"none": 0, "minimal": 0, "low": 1.1, "medium": 5.4, "high": 8, "xhigh": 11}

# Seconds before the first token, and output tokens per second. Only gemini-3.8-flash and
# gemini-3.5-flash-lite were measured; other models borrow the figures of the nearer one.
_FLASH = (1.0, 137)
_LITE = (0.5, 430)


def latency_s(model: str, output_tokens: int) -> float:
    first_token_s, tokens_per_s = _LITE if "lite" in model else _FLASH
    return first_token_s + output_tokens / tokens_per_s
