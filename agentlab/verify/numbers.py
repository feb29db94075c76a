"""What the words beside a number make of it: a name, a length of time, or a hedged figure."""

from dataclasses import replace
from decimal import Decimal

from agentlab.data.query import REVENUE, WEEKDAYS, TimeUnit
from agentlab.figures.numbers import Number, stated_unit
from agentlab.verify.figures import Bound
from agentlab.verify.mentions import Labels, Mention, implied
from agentlab.verify.names import Names
from agentlab.verify.questions import Scope


def settle_numbers(mentions: list[Mention], names: Names) -> list[Mention]:
    settled: list[Mention] = []
    for mention, following in zip(mentions, [*mentions[1:], None], strict=False):
        if mention.figure is not None:
            settled.append(_settled(mention, settled, following, names))
        elif mention.is_a("weekday") and _means_working_days(settled, following):
            labels: Labels = {TimeUnit.WEEKDAY: WEEKDAYS[:5]}
            settled.append(replace(mention, cues=frozenset({"member"}), labels=labels))
        elif not (settled and _is_a_plus_after(settled[-1], mention)):
            settled.append(mention)
    return _with_ranges_set_aside(settled)


def _with_ranges_set_aside(mentions: list[Mention]) -> list[Mention]:
    """Neither figure of `45–50%` is the value, and the 5 of `5 of 15 products` is some of them."""
    unclear = set()
    padded = [*mentions, implied("stop"), implied("stop")]
    for first, link, last in zip(padded, padded[1:], padded[2:], strict=False):
        if first.figure and link.figure and link.start - first.end <= 1:
            unclear |= {first, link}
        elif first.figure and last.figure and link.is_a("dash") and last.start - first.end <= 3:
            unclear |= {first, last}
        elif first.figure and last.figure and link.is_a("of") and first.figure.number.is_bare:
            unclear.add(first)
    return [
        replace(each, cues=each.cues | {"narrowing"}) if each in unclear else each
        for each in mentions
    ]


def _means_working_days(earlier: list[Mention], following: Mention | None) -> bool:
    """In `weekday sales` and `on weekdays`, unlike `sales by weekday`."""
    if earlier and earlier[-1].is_a("by", "per", "each", "top", "bottom"):
        return False
    return bool(earlier and earlier[-1].text == "on") or bool(
        following and following.names_a_measure
    )


def _settled(
    mention: Mention, earlier: list[Mention], following: Mention | None, names: Names
) -> Mention:
    assert mention.figure
    number = mention.figure.number
    before = next((each for each in reversed(earlier) if not each.is_a("article")), None)
    if number.is_bare:
        if member := _numbered_member(earlier, mention, names):
            return member
        if leaders := _leaders(mention, before, following, names):
            return leaders
        if cue := _cue_of_a_non_figure(number, before, following):
            return Mention(mention.start, mention.end, mention.text, frozenset({cue}))
    bound = _bound(before) if before else None
    if following and _is_a_plus_after(mention, following):
        bound = "over"
    return replace(mention, figure=replace(mention.figure, bound=bound))


def _leaders(
    count: Mention, before: Mention | None, noun: Mention | None, names: Names
) -> Mention | None:
    """`The top 5 products`, if they lead by revenue. As they may not, they are never accused."""
    if not (before and before.is_a("top") and noun and count.text.isdigit()):
        return None
    column = noun.column or names.column_for(noun.text)
    if column is None or column.kind != "text":
        return None
    leaders = tuple(names.answers.by_label(REVENUE, Scope(), column.name))[: int(count.text)]
    cues = frozenset({"few", "leaders"})
    return Mention(count.start, count.end, count.text, cues, labels={column.name: leaders})


def _cue_of_a_non_figure(
    number: Number, before: Mention | None, following: Mention | None
) -> str | None:
    """For the numbers of `top 5`, `Figure 2.1` and `24 months`."""
    if before and before.is_a("numbered") and (number.precision == 1 or len(before.cues) == 1):
        picks_rows = before.is_a("top", "bottom", "narrowing", "week", "day")
        return "few" if picks_rows else "neutral"
    if following and following.is_a("day", "week", "month", "quarter", "year"):
        return "neutral"
    return None


def _is_a_plus_after(figure: Mention, sign: Mention) -> bool:
    return figure.is_a("figure") and sign.text == "+" and sign.start == figure.end


def _numbered_member(earlier: list[Mention], figure: Mention, names: Names) -> Mention | None:
    """`Store 14`, or the 42 of `Stores 10 and 42`."""
    column = earlier[-1].column if earlier else None
    if len(earlier) > 1 and earlier[-1].is_a("and", "comma") and earlier[-2].text.isdigit():
        column = earlier[-2].column
    if column is None or not names.is_a_code(column, figure.text):
        return None
    return Mention(
        figure.start,
        figure.end,
        figure.text,
        frozenset({"member"}),
        labels={column.name: (figure.text,)},
        column=column,
    )


def _bound(word: Mention) -> Bound | None:
    if word.is_a("hedge"):
        return "about"
    if word.is_a("over"):
        return "over"
    return "under" if word.is_a("under") else None


def in_unit(mention: Mention, unit_text: str) -> Mention:
    """A bare cell under `Revenue (k€)` or `Share (%)`."""
    unit = stated_unit(unit_text)
    if unit is None or mention.figure is None or not mention.figure.number.is_bare:
        return mention
    number = mention.figure.number
    scale = 0 if number.scale else unit.scale
    factor = Decimal(10) ** scale
    number = replace(
        number,
        value=number.value * factor,
        precision=number.precision * factor,
        scale=number.scale + scale,
        currency=unit.currency,
        unit=unit.unit,
    )
    return replace(mention, figure=replace(mention.figure, number=number))
