"""Mentions that make one: `Nord et Sud`, `from March to May 2025`, `top 3`, `82,6 et 133,9 k€`."""

from dataclasses import replace

from agentlab.analyst.claims import periods
from agentlab.analyst.claims.ledger import TIME
from agentlab.analyst.claims.mentions import Mention, any_says
from agentlab.analyst.claims.vocabulary import SUPERLATIVES, Cue
from agentlab.figures.numbers import Number

_NOBODY = Mention(0, 0, "")


def group(mentions: list[Mention], text: str) -> list[Mention]:
    mentions = [_demoted(mentions, index) for index in range(len(mentions))]
    return _lists(_ranges(_shared_units(mentions), text))


def with_unit(number: Number, unit: Number) -> Number:
    """A bare number, read in the unit that a header or the next figure gives."""
    if number.scale or number.is_percent or (number.currency and not unit.scale):
        return number
    factor = 10**unit.scale
    return replace(
        number,
        value=number.value * factor,
        precision=number.precision * factor,
        scale=unit.scale,
        currency=number.currency or unit.currency,
        unit=number.unit if unit.is_bare else unit.unit,
    )


def _demoted(mentions: list[Mention], index: int) -> Mention:
    """Ordinals, durations, section numbers and the like are no figures."""
    mention = mentions[index]
    number = mention.number
    before = mentions[index - 1] if index else _NOBODY
    after = mentions[index + 1] if index + 1 < len(mentions) else _NOBODY
    if number is None:
        return mention
    if mention.in_words:
        names_a_period = before.number or before.says(Cue.EVERY, Cue.PER, *SUPERLATIVES)
        return (
            replace(mention, number=None)
            if names_a_period
            and not number.currency
            and number.is_percent
            and not before.says(Cue.ARTICLE)
            else mention
        )
    if not number.is_bare or number.scale or number.signed or after.says(Cue.TIMES, Cue.POINTS):
        return mention
    is_small = number.value < 100 and number.precision == 1
    is_glued = after.start == mention.end and after.text.isalpha()
    numbers_a_title = index == 0 and number.value < 20 and after.text in (".", ")", "-", "/")
    counts = after.unknown or after.noun in periods.GRAINS or after.says(Cue.FOREIGN, Cue.ADVICE)
    ranks = (
        any_says([before, after], *SUPERLATIVES, Cue.RANKING, Cue.OTHERS)
        or before.unknown
        and before.text[0].isupper()
        and not after.cues
    )
    if is_glued or numbers_a_title or (is_small and (counts or ranks)):
        return replace(mention, number=None, count=int(number.value))
    return mention


def _shared_units(mentions: list[Mention]) -> list[Mention]:
    result = list(mentions)
    for index in reversed(range(len(result) - 2)):
        first, link, second = result[index : index + 3]
        if not (first.number and first.number.is_bare and second.number and not second.in_words):
            continue
        if link.says(Cue.AND, Cue.TO, Cue.THAN) or link.text in ",-":
            scaled = with_unit(first.number, second.number)
            if abs(scaled.value) > 100 * abs(second.number.value):
                scaled = with_unit(first.number, replace(second.number, scale=0))
            result[index] = replace(first, number=scaled)
    return result


def _ranges(mentions: list[Mention], text: str) -> list[Mention]:
    result: list[Mention] = []
    for mention in mentions:
        result.append(mention)
        opening = _previous_name(result)
        if opening is None or mention.axis != TIME:
            continue
        first, links = result[opening], result[opening + 1 : -1]
        joined = _joined(
            first.items[0],
            mention.items[0],
            links,
            result[opening - 1],
            text[first.end : mention.start],
        )
        if joined:
            result[opening:] = [replace(first, end=mention.end, items=(joined,))]
    return result


def _joined(start: str, end: str, links: list[Mention], before: Mention, gap: str) -> str | None:
    if "span" in (periods.grain(start), periods.grain(end)):
        return None
    links = [
        link
        for link in links
        if not link.noun and (link.says(Cue.OF) or not link.says(Cue.ARTICLE))
    ]
    if len(links) > 1:
        return None
    link = links[0] if links else _NOBODY
    if periods.is_undated(start) and periods.grain(end) == "year":
        return periods.in_year(start, end) if link.says(Cue.OF, Cue.YEARLY) else None
    is_range = link.through or gap.strip() in ("-", "–", "/", "→", "->")
    if not is_range and not (link.says(Cue.AND) and before.says(Cue.BETWEEN)):
        return None
    start, end = _dated_alike([start, end])
    if start > end and periods.grain(start) != "year":
        start = periods.year_before(start)
    return periods.RANGE.join(sorted([start, end]))


def _lists(mentions: list[Mention]) -> list[Mention]:
    result: list[Mention] = []
    for index, mention in enumerate(mentions):
        result.append(mention)
        opening = _previous_name(result)
        if opening is None or not _is_link(result[opening + 1 : -1], last=True):
            continue
        if (
            mention.axis == TIME
            and len({periods.is_within_year(name.items[0]) for name in (result[opening], mention)})
            > 1
        ):
            continue
        if result[opening + 1].text == "," and _previous_name(result[: opening + 1]) is None:
            continue  # "..., and" starts a new clause, unless it ends a longer list.
        if _figure_first(result[:opening][::-1]) and _figure_first(mentions[index + 1 :]):
            continue  # Each name has its own figure.
        while opening is not None:
            first, items = result[opening], result[opening].items + result[-1].items
            items = _dated_alike(list(items)) if first.axis == TIME else items
            result[opening:] = [replace(first, end=mention.end, items=items)]
            opening = _previous_name(result)
            if opening is not None and (
                not _is_link(result[opening + 1 : -1], last=False) or _is_apart(result[:opening])
            ):
                break
    return result


def _previous_name(mentions: list[Mention]) -> int | None:
    """Where the name before the last one stands, if it is close and of the same kind."""
    for index in range(len(mentions) - 2, max(len(mentions) - 7, -1), -1):
        if mentions[index].axis:
            return index if mentions[index].axis == mentions[-1].axis else None
    return None


def _is_link(between: list[Mention], *, last: bool) -> bool:
    """Only `and` ends a list; commas link what comes before."""
    glue = (Cue.AND, Cue.ARTICLE, Cue.WITHIN, Cue.OF)
    if not all(word.says(*glue) or word.noun or word.text == "," for word in between):
        return False
    return any_says(between, Cue.AND) if last else bool(between) and between[0].text == ","


def _is_apart(before: list[Mention]) -> bool:
    """Whether the name after these words belongs to a figure or a comparison of its own."""
    return any(word.number for word in before[-3:])


def _figure_first(mentions: list[Mention]) -> bool:
    """Whether a figure comes before any punctuation."""
    stop = next((word for word in mentions if word.number or word.text in ",;:()"), None)
    return stop is not None and stop.number is not None


def _dated_alike(named: list[str]) -> tuple[str, ...]:
    """In `November and December 2025`, the year goes to both."""
    year = next(filter(None, map(periods.year_of, reversed(named))), None)
    return periods.narrowed([year], named) if year else tuple(named)
