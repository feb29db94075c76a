"""What is known of a metric from its name: which way is better, and how to write it."""

import math
import re
from functools import lru_cache
from typing import Literal

from agentlab.figures.text import fold

TIME, COST, QUALITY = HEADLINE = ("duration_s", "cost_usd", "quality")
PHASES = ("plan_s", "research_s", "synthesis_s")
TIMING = (TIME, *PHASES)
VOLUMES = ("calls", "input_tokens", "output_tokens")
INCOMPLETE = "incomplete"
"""1 for a trial that ended without a complete result, else 0."""
KNOWN = (*TIMING, *VOLUMES, COST, QUALITY, INCOMPLETE)

Better = Literal["lower", "higher"]
_TIME_WORDS = "s|ms|sec|seconds|duration|duree|time|latency|latence"
_WORDS: dict[Better, str] = {
    "lower": f"{_TIME_WORDS}|cost|cout|usd|eur|price|tokens|calls|errors?|fail(ed|ures?)?|retries"
    "|loss|incomplete",
    "higher": "quality|qualite|score|accuracy|precision|recall|f1|success|throughput"
    "|pass(ed)?|correct|ok|solved|resolved|reussi",
}


def better(metric: str) -> Better | None:
    """None unless the name leaves no doubt: `tokens_per_s` or `error_score` could go either way."""
    words = _words(metric)
    ways = [way for way, known in _WORDS.items() if any(re.fullmatch(known, w) for w in words)]
    is_rate = "per" in words or "/" in metric
    return ways[0] if len(ways) == 1 and not is_rate else None


@lru_cache(maxsize=1024)
def is_timing(metric: str) -> bool:
    return any(re.fullmatch(_TIME_WORDS, word) for word in _words(metric))


def _words(metric: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", metric)))


def figure(value: float | None, *, signed: bool = False) -> str:
    """Three significant digits or all the whole ones, with no unit."""
    if value is None:
        return "–"
    sign = "+" if signed and value else ""
    if value and not 1e-6 <= abs(value) < 1e12:
        return f"{value:{sign}.2e}"
    is_whole = math.isclose(value, round(value))
    decimals = 0 if is_whole else max(0, 2 - math.floor(math.log10(abs(value))))
    return f"{value or 0:{sign}.{decimals}f}"


def amount(metric: str, value: float) -> str:
    """A value of a metric in a sentence."""
    if metric == COST:
        return f"-${figure(-value)}" if value < 0 else f"${figure(value)}"
    return f"{figure(value)} s" if metric in TIMING else figure(value)
