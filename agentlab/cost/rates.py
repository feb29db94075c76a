"""The price of one model at one time, and what a call costs at it."""

from dataclasses import dataclass
from datetime import date, time

from agentlab.runs.events import Usage


@dataclass(frozen=True)
class Price:
    """USD per million tokens, from the day `since`."""

    input: float
    output: float
    cached: float
    since: date = date.min
    surcharges: tuple[tuple[str, float], ...] = ()
    """By field of `Usage`: what a million of these cost on top of the three rates."""
    long_prompt: "tuple[int, Price] | None" = None
    """Some models bill a whole call at another price once its input passes a threshold."""
    off_peak: "OffPeak | None" = None

    def for_input(self, tokens: int) -> "Price":
        if self.long_prompt and tokens > self.long_prompt[0]:
            return self.long_prompt[1].for_input(tokens)
        return self

    def at(self, utc: time) -> "Price":
        if self.off_peak and not any(start <= utc < end for start, end in self.off_peak.outside):
            return self.off_peak.price
        return self

    def usd(self, call: Usage) -> float:
        price = self.for_input(call.input_tokens)
        millionths = (
            (call.input_tokens - call.cached_tokens) * price.input
            + call.cached_tokens * price.cached
            + call.output_tokens * price.output
        )
        for count, rate in price.surcharges:
            millionths += getattr(call, count) * rate
        return millionths / 1e6


@dataclass(frozen=True)
class OffPeak:
    price: Price
    outside: tuple[tuple[time, time], ...]
    """The peak hours, in UTC."""
