"""Names that make one: `Nord et Sud`, `from March to May 2025`, `since 2023`, `hors Paris`."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

from agentlab.analyst.claims import periods
from agentlab.analyst.claims.ledger import Ledger
from agentlab.analyst.claims.parsing.mentions import DASHES, NOBODY, Mention, any_says
from agentlab.analyst.claims.scope import TIME
from agentlab.analyst.claims.vocabulary import DIRECTIONS, GLUE, SUPERLATIVES, Cue

_MOST_LINKING_WORDS = 5


def join_names(mentions: list[Mention], text: str, ledger: Ledger) -> list[Mention]:
    mentions = _ranges(_elided_periods(_compounds(mentions, text)), text)
    return _complements(_lists(_open_ranges(mentions, ledger.months)), ledger)


def _compounds(mentions: list[Mention], text: str) -> list[Mention]:
    """`Sud-Ouest` is neither `Sud` nor `Ouest`."""
    result = mentions[:1]
    for last, word in pairwise(mentions):
        touches = text[last.end : word.start] in (" ", "-") and last.items != word.items
        if touches and last.axis == word.axis and word.is_member:
            start = result.pop().start
            result.append(Mention(start, word.end, text[start : word.end], unknown=True))
        else:
            result.append(word)
    return result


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


def _ranges(mentions: list[Mention], text: str) -> list[Mention]:
    result: list[Mention] = []
    for mention in mentions:
        result.append(mention)
        opening = _previous_name(result) if mention.axis == TIME else None
        if opening is None:
            continue
        first = result[opening]
        between = result[opening + 1 : -1]
        links = [w for w in between if w.says(Cue.OF) or not (w.noun or w.says(Cue.ARTICLE))]
        link = links[0] if len(links) == 1 else NOBODY
        is_between = link.says(Cue.AND) and any_says(result[:opening][-2:], Cue.BETWEEN)
        is_dash = text[first.end : mention.start].strip() in DASHES
        is_range = is_between or is_dash or link.says(Cue.THROUGH)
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


def _open_ranges(mentions: list[Mention], months: Sequence[str]) -> list[Mention]:
    """`Since 2023` runs to the end of the data, and `through June` starts in January."""
    if not months:
        return mentions
    result = list(mentions)
    compares = any_says(mentions, Cue.CHANGE, *DIRECTIONS, *SUPERLATIVES)
    for index, (word, name) in enumerate(pairwise(mentions), 1):
        period = name.items[0] if name.axis == TIME else periods.ALL
        grain = periods.grain(period)
        if word.says(Cue.UNTIL) and grain == "month":
            result[index] = replace(name, items=(f"{period[:4]}-01{periods.RANGE}{period}",))
        elif word.says(Cue.STARTING) and grain not in ("span", "day") and not compares:
            last = periods.containing(months[-1], grain)
            result[index] = replace(name, items=(_span(period, last) or period,))
        elif word.says(Cue.BEFORE_OR_AFTER) and name.axis == TIME and not compares:
            result[index] = replace(name, cues=frozenset({Cue.NARROWING}))
    named = [word.items[0] for word in result if word.axis == TIME]
    if named and all(one == months[-1][:4] or periods.grain(one) == "span" for one in named):
        return [word for word in result if not word.says(Cue.TO_DATE)]  # It adds nothing.
    return result


def _complements(mentions: list[Mention], ledger: Ledger) -> list[Mention]:
    """`Excluding the North`, or `the other regions` after it, names all the rest."""
    result: list[Mention] = []
    # "All grew except the North" is about the North too.
    has_figure = any(word.number for word in mentions)
    for word in mentions:
        result.append(word)
        column = word.axis or word.noun
        if column not in ledger.short_columns:
            continue
        sign = next((w for w in result[-2::-1] if not (w.count or w.noun or w.says(*GLUE))), NOBODY)
        left_out = [item for name in result if name.axis == column for item in name.items]
        if word.axis and sign.says(Cue.EXCLUDING) and has_figure:
            left_out = list(word.items)
        elif word.axis or not (sign.says(Cue.OTHERS) and left_out):
            continue
        rest = tuple(member for member in ledger.members(column) if member not in left_out)
        if rest and all(w.count in (None, len(rest)) for w in result[-3:]):
            result[result.index(sign) :] = [replace(word, noun=None, axis=column, items=rest)]
    return result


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
