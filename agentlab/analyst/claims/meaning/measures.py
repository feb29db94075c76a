"""What a clause measures (money, units, a price) and over what it averages."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from agentlab.analyst.claims.context.frames import Frame
from agentlab.analyst.claims.parsing.mentions import Mention, any_says
from agentlab.analyst.claims.questions import Measure, Option
from agentlab.analyst.claims.vocabulary import SUPERLATIVES, Cue
from agentlab.figures.numbers import Number

_RHYTHMS = {Cue.MONTHLY: "month", Cue.QUARTERLY: "quarter", Cue.DAILY: "day", Cue.YEARLY: "year"}
_LINES = (Cue.ROWS, Cue.ORDERS)
_MEASURES: dict[Cue, Measure] = {
    Cue.BASKET: "basket",
    Cue.PRICE: "price",
    Cue.AMOUNT: "amount",
    Cue.QUANTITY: "quantity",
    Cue.ROWS: "rows",
    Cue.ORDERS: "rows",
}


def measures(frame: Frame, number: Number | None = None) -> list[Option[Measure]]:
    """Empty when the clause is about something that the data does not hold."""
    clause, setting = frame.clause, frame.setting
    tail = frame.following.words
    is_short = len(tail) <= 3 and not (frame.following.figures or any_says(tail, Cue.PROPOSAL))
    own = _named(clause.nearest + frame.lead_in + setting.labels[::-1] + tail * is_short)
    cue = own or _named(frame.said_before + setting.titles)
    if cue == Cue.FOREIGN or any_says(clause.words + setting.labels, Cue.FOREIGN):
        return []
    if number and not number.is_percent and cue in _LINES and _is_about_one_line(frame):
        return [Option("largest_row"), Option("amount")]
    if number and number.currency:
        return _money(frame, cue, is_own=own is not None)
    is_count = number is not None and number.is_bare
    for counted in [word for word in clause.after[:2] if not word.says(Cue.OF)][:1] * is_count:
        if counted.says(Cue.SALES):
            return [Option("quantity"), Option("rows")]
        if counted.is_member:
            return [Option("quantity")]
    if own:
        return [Option(_MEASURES[own])]
    if any_says(frame.close + frame.said_before * frame.is_elliptical, Cue.SOLD):
        return [Option("quantity"), Option("amount", fair=not is_count)]
    if cue:
        return [Option(_MEASURES[cue]), Option("amount")]
    return [Option("amount"), Option("quantity", fair=False)]


def rhythms(words: Sequence[Mention]) -> list[str]:
    """The grains of time that words such as `monthly` name."""
    return [grain for cue, grain in _RHYTHMS.items() if any_says(words, cue)]


def averaged_over(frame: Frame, columns: Sequence[str]) -> list[Option[str | None]]:
    """The column or grain of time in `per month` or `the average region`; None for a plain sum."""
    if not any_says(frame.close, Cue.AVERAGE):
        if frame.last_figure and frame.is_elliptical:
            return averaged_over(frame.last_figure, columns)
        axis = _per(frame.clause.words, Cue.PER, Cue.EACH)
        is_rate = axis is not None and axis != "year"
        return [Option(axis), Option(None, fair=False)] if is_rate else [Option(None)]
    words = frame.clause.words + frame.lead_in[::-1] + frame.setting.labels
    if axis := _per(words, Cue.PER, Cue.EVERY, Cue.AVERAGE):
        return [Option(axis)]
    named = [word.noun for word in frame.clause.before] + list(frame.setting.peers)
    likely = [*(noun for noun in named if noun in columns and noun not in frame.scope), "month"]
    unlikely = ("quarter", "year", "day", *columns)
    in_table = bool(frame.setting.peers)
    return [Option(one, in_table or one in likely) for one in (*likely, *unlikely)]


def _is_about_one_line(frame: Frame) -> bool:
    """`The largest order was 100`, as opposed to `the most orders: 100 orders`."""
    is_extreme = any_says(frame.clause.head + frame.said_before, *SUPERLATIVES)
    return is_extreme and not any_says(frame.clause.after[:1], *_LINES)


def _money(frame: Frame, cue: Cue | None, *, is_own: bool) -> list[Option[Measure]]:
    last, after = frame.last_figure, frame.clause.after
    if any_says(after[:1], Cue.EACH) and not any(word.noun for word in after[1:2]):
        return [Option("price")]
    if last and (frame.is_elliptical or frame.is_start) and not is_own:
        cue = _named(last.clause.nearest + last.lead_in)  # "The price rose from 1 to 2."
    for unit in (Cue.BASKET, Cue.PRICE):
        if frame.clause.says(unit) or (cue == unit and is_own):
            return [Option(_MEASURES[unit])]
        if cue == unit:
            return [Option(_MEASURES[unit]), Option("amount")]
    return [Option("amount"), Option("price", fair=False), Option("basket", fair=False)]


def _per(words: Sequence[Mention], *markers: Cue) -> str | None:
    nouns = (noun.noun for word, noun in pairwise(words) if word.says(*markers) and not noun.number)
    return next(filter(None, (*nouns, *rhythms(words))), None)


def _named(words: Iterable[Mention]) -> Cue | None:
    for word in words:
        if word.number and word.number.currency:
            return Cue.AMOUNT
        for cue in (Cue.FOREIGN, *_MEASURES):
            if word.says(cue):
                return cue
    return None
