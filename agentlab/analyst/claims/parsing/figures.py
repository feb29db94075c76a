"""What neighbours make of a number: no figure (`top 3`), a shared unit, the end of a range."""

import re
from dataclasses import replace
from itertools import pairwise

from agentlab.analyst.claims import periods
from agentlab.analyst.claims.parsing.mentions import DASHES, NOBODY, Mention, any_says
from agentlab.analyst.claims.vocabulary import SUPERLATIVES, Cue
from agentlab.figures.numbers import Number


def settle_figures(mentions: list[Mention]) -> list[Mention]:
    padded = [NOBODY, *_tallies(_restrictions(mentions)), NOBODY]
    return _intervals(_shared_units(list(map(_demoted, padded, padded[1:], padded[2:]))))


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


def _restrictions(mentions: list[Mention]) -> list[Mention]:
    """In `ne pèse plus que 5 %`, the two halves mean `only`, and set no bound."""
    halves = [word for word in mentions if word.says(Cue.RESTRICTS)]
    if any_says(mentions, Cue.NOT, Cue.NONE):
        return mentions
    filler = frozenset({Cue.FILLER})
    return [replace(word, cues=filler) if word in halves[1:] else word for word in mentions]


def _tallies(mentions: list[Mention]) -> list[Mention]:
    """`3 regions out of 4` and `three of the four regions` become one word."""
    for index, first in enumerate(mentions):
        words = [word for word in mentions[index : index + 5] if not word.says(Cue.ARTICLE)][:4]
        counts = tuple(filter(None, map(_small_count, words)))
        nouns = [word.noun for word in words if word.noun]
        if _small_count(first) and len(counts) == 2 and nouns and any_says(words[1:3], Cue.OF):
            tally = Mention(first.start, words[-1].end, first.text, noun=nouns[0], tally=counts)
            return [*mentions[:index], tally, *mentions[mentions.index(words[-1]) + 1 :]]
    return mentions


def _small_count(word: Mention) -> int | None:
    return int(word.text) if word.number and re.fullmatch(r"\d\d?", word.text) else word.count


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
    is_glued = after.start == mention.end and after.text.isalpha()
    is_code = is_glued or re.match(r"0\d", mention.text)
    opens_title = after.text in (".", ")", "-") or (after.text.istitle() and not after.axis)
    numbers_title = before is NOBODY and number.value < 20 and opens_title
    is_small = number.value < 100 and number.precision == 1
    counts = after.unknown or after.noun in periods.GRAINS or after.says(Cue.FOREIGN, Cue.ADVICE)
    ranks = any_says([before, after], Cue.RANKING, Cue.OTHERS, *SUPERLATIVES)
    is_reference = before.may_be_noun and not after.cues  # "Figure 2".
    if is_code or numbers_title or (is_small and (counts or ranks or is_reference)):
        return replace(mention, number=None, count=int(number.value))
    return mention


def _shared_units(mentions: list[Mention]) -> list[Mention]:
    result = list(mentions)
    for index in reversed(range(len(result) - 2)):
        first, link, second = result[index : index + 3]
        is_linked = link.says(Cue.AND, Cue.TO, Cue.THAN) or link.text in (",", *DASHES)
        if is_linked and first.number and first.number.is_bare and second.number:
            # "From 950,000 to 1.1 M€" shares the currency, and not the scale.
            unit = second.number
            if abs(first.number.value).scaleb(unit.scale - 2) > abs(unit.value):
                unit = replace(unit, scale=0)
            result[index] = replace(first, number=with_unit(first.number, unit))
    return result


def _intervals(mentions: list[Mention]) -> list[Mention]:
    """`Between 1 and 2` is two bounds; `ranged from 1 to 2` is the lowest and the highest."""
    result = list(mentions)
    figures = [index for index, word in enumerate(mentions) if word.number and index]
    for low, high in pairwise(figures):
        opening, link = mentions[low - 1], mentions[high - 1]
        is_between = opening.says(Cue.BETWEEN) and link.says(Cue.AND)
        is_span = is_between or (opening.says(Cue.FROM) and link.says(Cue.TO))
        if is_span and any_says(mentions[:low][-4:], Cue.RANGES):
            marks = {Cue.FILLER, Cue.PEAK, Cue.BOTTOM}, {Cue.FILLER, Cue.PEAK}
        elif is_between and high == low + 2:
            marks = {Cue.BETWEEN, Cue.OVER}, {Cue.BETWEEN, Cue.UNDER}
        else:
            continue
        result[low - 1] = replace(opening, cues=frozenset(marks[0]))
        result[high - 1] = replace(link, cues=frozenset(marks[1]))
    return result
