"""What a clause measures (money, units, a price) and over what it averages."""

from collections.abc import Iterable
from itertools import pairwise

from agentlab.analyst.claims.frames import Frame
from agentlab.analyst.claims.ledger import TIME, Measure
from agentlab.analyst.claims.mentions import Mention, any_says
from agentlab.analyst.claims.scopes import Option
from agentlab.analyst.claims.vocabulary import Cue
from agentlab.figures.numbers import Number

_MEASURES: dict[Cue, list[Option[Measure]]] = {
    Cue.FOREIGN: [],
    Cue.BASKET: [Option("basket")],
    Cue.PRICE: [Option("price")],
    Cue.AMOUNT: [Option("amount")],
    Cue.QUANTITY: [Option("quantity")],
    Cue.ROWS: [Option("rows")],
    Cue.ORDERS: [Option("rows")],
}
RHYTHMS = {Cue.MONTHLY: "month", Cue.QUARTERLY: "quarter", Cue.DAILY: "day", Cue.YEARLY: "year"}


def measures(frame: Frame, number: Number | None) -> list[Option[Measure]]:
    """Empty when the clause is about something that the data does not hold."""
    clause = frame.clause
    if any_says(clause.words + frame.setting.labels, Cue.FOREIGN):
        return []
    further = frame.said_before + frame.setting.labels + frame.setting.titles
    trailing = tuple(word for one in frame.later[:1] if not one.figures for word in one.words)
    trailing = trailing if len(trailing) <= 3 else ()
    own = _named(clause.nearest + frame.lead_in + frame.setting.labels[::-1] + trailing)
    cue = own or _named(further)
    if number and number.currency:
        if clause.says(Cue.PRICE, Cue.BASKET):
            cue = Cue.BASKET if clause.says(Cue.BASKET) else Cue.PRICE
        if cue in (Cue.FOREIGN, Cue.BASKET, Cue.PRICE):
            return _MEASURES[cue] + [Option("amount")] * (own is None and cue != Cue.FOREIGN)
        return [Option("amount"), Option("price", fair=False), Option("basket", fair=False)]
    counted = next((word for word in clause.after[:2] if not word.says(Cue.OF)), None)
    if (
        number
        and number.is_bare
        and counted
        and (counted.axis not in (None, TIME) or counted.says(Cue.SALES))
    ):
        return [Option("quantity"), *[Option[Measure]("rows")] * counted.says(Cue.SALES)]
    if own:
        return _MEASURES[own]
    if any_says(frame.close, Cue.SOLD):
        return [Option("quantity"), Option("amount", fair=not number or not number.is_bare)]
    if cue:
        return _MEASURES[cue] + [Option("amount")] * (cue != Cue.FOREIGN)
    return [Option("amount"), Option("quantity", fair=False)]


def is_approximate(frame: Frame, measure: Measure) -> bool:
    """An order may span several rows, and a list price differs from the average one."""
    if measure == "price":
        return not any_says(frame.close, Cue.AVERAGE)
    return measure == "basket" or (measure == "rows" and not any_says(frame.close, Cue.ROWS))


def averaged_over(frame: Frame, columns: Iterable[str]) -> list[Option[str | None]]:
    """The column or grain of time in `per month` or `the average region`; None for a plain sum."""
    clause = frame.clause
    is_average = any_says(frame.close, Cue.AVERAGE)
    last = frame.last_figure
    if not is_average and last and is_elliptical(frame):
        return averaged_over(last, columns)
    words = clause.words + (frame.lead_in[::-1] + frame.setting.labels if is_average else ())
    for word, noun in pairwise(words):
        if (
            noun.noun
            and not noun.number
            and (word.says(Cue.PER) or (is_average and word.says(Cue.EVERY, Cue.AVERAGE)))
        ):
            return [Option(noun.noun), *[Option[str | None](None, fair=False)] * (not is_average)]
    for cue, grain in RHYTHMS.items():
        if any_says(words, cue) and (is_average or cue != Cue.YEARLY):
            return [Option(grain), Option(None, fair=False)][: 1 if is_average else 2]
    if not is_average:
        return [Option(None)]
    listed = [
        word.noun for word in clause.before if word.noun in columns and word.noun not in frame.scope
    ]
    listed += [axis for axis in frame.setting.peers if axis != TIME]
    return [Option(axis) for axis in (*listed, "month")] + [
        Option(axis, fair=bool(frame.setting.peers))
        for axis in ("quarter", "year", "day", *columns)
    ]


def is_elliptical(frame: Frame) -> bool:
    """`... and the South 12`: nothing is said but a name and a figure."""
    glue = (Cue.ARTICLE, Cue.WITHIN, Cue.OF, Cue.THAN, Cue.HEDGE, Cue.TO, Cue.FROM, Cue.YEAR_BEFORE)
    words = frame.clause.words + frame.lead_in
    return all(word.axis or word.number or word.says(*glue) or word.text in "by." for word in words)


def _named(words: Iterable[Mention]) -> Cue | None:
    for word in words:
        if word.number and word.number.currency:
            return Cue.AMOUNT
        for cue in _MEASURES:
            if word.says(cue):
                return cue
    return None
