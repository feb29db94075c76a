"""Mentions that make one: `Nord et Sud`, `from March to May 2025`, `top 3`, `82,6 et 133,9 k€`."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

from agentlab.analyst.claims import periods
from agentlab.analyst.claims.mentions import NOBODY, Mention, any_says
from agentlab.analyst.claims.questions import TIME
from agentlab.analyst.claims.vocabulary import SUPERLATIVES, Cue
from agentlab.figures.numbers import Number

_DASHES = ("-", "–", "/", "→", "->")
_MOST_LINKING_WORDS = 5


def group(mentions: list[Mention], text: str) -> list[Mention]:
    padded = [NOBODY, *mentions, NOBODY]
    figures_only = _elided_periods(list(map(_demoted, padded, mentions, padded[2:])))
    return _lists(_ranges(_intervals(_shared_units(figures_only)), text))


def with_unit(number: Number, unit: Number) -> Number:
    """A bare number, read in the unit that a header or the next figure gives."""
    scale = 0 if number.scale else unit.scale
    return replace(
        number,
        value=number.value.scaleb(scale),
        precision=number.precision.scaleb(scale),
        scale=number.scale or scale,
        currency=unit.currency,
        unit=number.unit if unit.is_bare else unit.unit,
    )


def _demoted(before: Mention, mention: Mention, after: Mention) -> Mention:
    """Ordinals, durations, section numbers and the like are no figures."""
    number = mention.number
    if before.says(Cue.ARTICLE) and mention.says(Cue.RISE, Cue.FALL):  # "La baisse" is no verb.
        return replace(mention, cues=mention.cues - {Cue.ROSE, Cue.FELL})
    if number is None:
        return mention
    if mention.in_words:  # "100 a quarter", "the best half".
        is_period = before.number or before.says(Cue.EVERY, *SUPERLATIVES)
        return replace(mention, number=None) if number.is_percent and is_period else mention
    if not number.is_bare or number.scale or number.signed or after.says(Cue.TIMES, Cue.POINTS):
        return mention
    is_code = (after.start == mention.end and after.text.isalpha()) or re.match(
        r"0\d", mention.text
    )
    opens_title = after.text in (".", ")", "-") or (after.text.istitle() and not after.axis)
    numbers_title = before is NOBODY and number.value < 20 and opens_title
    is_small = number.value < 100 and number.precision == 1
    counts = after.unknown or after.noun in periods.GRAINS or after.says(Cue.FOREIGN, Cue.ADVICE)
    ranks = any_says([before, after], Cue.RANKING, Cue.OTHERS, *SUPERLATIVES)
    is_reference = before.may_be_noun and not after.cues  # "Figure 2".
    if is_code or numbers_title or (is_small and (counts or ranks or is_reference)):
        return replace(mention, number=None, count=int(number.value))
    return mention


def _elided_periods(mentions: list[Mention]) -> list[Mention]:
    """`The second quarter made 1, and the third 2`."""
    result = list(mentions)
    model = ""
    for index, (word, after) in enumerate(pairwise([*mentions, NOBODY])):
        if word.axis == TIME and periods.grain(word.items[0]) in ("quarter", "half"):
            model = word.items[0] if len(word.text) > len("Q1 2025") else ""
        stands_alone = after.number or not after.text.isalpha() or after.says(Cue.TO, Cue.SHARE)
        most = 4 if "Q" in model else 2
        if model and word.ordinal and word.ordinal <= most and stands_alone:
            period = f"{model[:-1]}{word.ordinal}"
            result[index] = Mention(word.start, word.end, word.text, axis=TIME, items=(period,))
    return result


def _shared_units(mentions: list[Mention]) -> list[Mention]:
    result = list(mentions)
    for index in reversed(range(len(result) - 2)):
        first, link, second = result[index : index + 3]
        is_linked = link.says(Cue.AND, Cue.TO, Cue.THAN) or link.text in (",", *_DASHES)
        if is_linked and first.number and first.number.is_bare and second.number:
            # "From 950,000 to 1.1 M€" shares the currency, and not the scale.
            is_in_full = abs(first.number.value).scaleb(second.number.scale - 2) > abs(
                second.number.value
            )
            unit = replace(second.number, scale=0) if is_in_full else second.number
            result[index] = replace(first, number=with_unit(first.number, unit))
    return result


def _intervals(mentions: list[Mention]) -> list[Mention]:
    """`Between 1 and 2` is two bounds."""
    result = list(mentions)
    for index in range(len(result) - 3):
        between, low, link, high = result[index : index + 4]
        if between.says(Cue.BETWEEN) and low.number and link.says(Cue.AND) and high.number:
            result[index] = replace(between, cues=frozenset({Cue.BETWEEN, Cue.OVER}))
            result[index + 2] = replace(link, cues=frozenset({Cue.BETWEEN, Cue.UNDER}))
    return result


def _ranges(mentions: list[Mention], text: str) -> list[Mention]:
    result: list[Mention] = []
    for mention in mentions:
        result.append(mention)
        opening = _previous_name(result) if mention.axis == TIME else None
        if opening is None:
            continue
        first = result[opening]
        links = [
            w
            for w in result[opening + 1 : -1]
            if w.says(Cue.OF) or not (w.noun or w.says(Cue.ARTICLE))
        ]
        link = links[0] if len(links) == 1 else NOBODY
        is_between = link.says(Cue.AND) and any_says(result[:opening][-2:], Cue.BETWEEN)
        is_range = link.through or is_between or text[first.end : mention.start].strip() in _DASHES
        start, end = first.items[0], mention.items[0]
        if periods.is_undated(start) and periods.grain(end) == "year":  # "March of 2025".
            joined = periods.in_year(start, end) if link.says(Cue.OF, Cue.YEARLY) else None
        else:
            joined = _span(start, end) if is_range else None
        if joined:
            result[opening:] = [replace(first, end=mention.end, items=(joined,))]
    return result


def _span(start: str, end: str) -> str | None:
    if "span" in (periods.grain(start), periods.grain(end)):
        return None
    dated_start, dated_end = _dated_alike([start, end])
    if dated_start > dated_end and periods.is_undated(start):  # "November to February 2025".
        dated_start = periods.year_before(dated_start)
    return periods.RANGE.join(sorted([dated_start, dated_end]))


def _lists(mentions: list[Mention]) -> list[Mention]:
    """Only `and` ends a list; commas then link what comes before."""
    result: list[Mention] = []
    for index, mention in enumerate(mentions):
        result.append(mention)
        opening = _previous_name(result)
        if opening is None or not _ends_list(result, opening, mentions[index + 1 : index + 20]):
            continue
        while opening is not None:
            items = result[opening].items + result[-1].items
            items = _dated_alike(items) if mention.axis == TIME else items
            result[opening:] = [replace(result[opening], end=mention.end, items=items)]
            opening = _previous_name(result)
            if opening is not None and not _goes_before(result, opening):
                break
    return result


def _ends_list(words: list[Mention], opening: int, following: list[Mention]) -> bool:
    if not _are_linked(words, opening) or not any_says(words[opening + 1 : -1], Cue.AND):
        return False
    if words[opening + 1].text == "," and _previous_name(words[: opening + 1]) is None:
        return False  # ", and" starts a new clause, unless it ends a longer list.
    each_has_figure = _figure_first(reversed(words[:opening][-20:])) and _figure_first(following)
    return not each_has_figure


def _goes_before(words: list[Mention], opening: int) -> bool:
    has_own_figure = any(word.number for word in words[:opening][-3:])
    return words[opening + 1].text == "," and _are_linked(words, opening) and not has_own_figure


def _are_linked(words: list[Mention], opening: int) -> bool:
    first, *between, last = words[opening:]
    if first.axis == TIME and len({periods.is_within_year(w.items[0]) for w in (first, last)}) > 1:
        return False
    links = (Cue.AND, Cue.ARTICLE, Cue.WITHIN, Cue.OF)
    return all(word.says(*links) or word.noun or word.text == "," for word in between)


def _previous_name(words: list[Mention]) -> int | None:
    """Where the name before the last word stands, if it is close and of the same kind."""
    for index in reversed(range(max(len(words) - 2 - _MOST_LINKING_WORDS, 0), len(words) - 1)):
        if words[index].axis:
            return index if words[index].axis == words[-1].axis else None
    return None


def _figure_first(words: Iterable[Mention]) -> bool:
    """Whether a figure comes before any punctuation."""
    stop = next((word for word in words if word.number or word.text in ",;:()"), NOBODY)
    return stop.number is not None


def _dated_alike(named: Sequence[str]) -> tuple[str, ...]:
    """In `November and December 2025`, the year goes to both."""
    dated = [period for period in named if periods.common_year([period])]
    return periods.narrowed([dated[-1][:4]], named) if dated else tuple(named)
