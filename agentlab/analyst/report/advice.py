"""Three recommendations: an action, the amount at stake, and what the data cannot tell.

None rests on a member being small, since the file says nothing of the size of its market.
"""

from collections.abc import Iterator
from decimal import Decimal
from itertools import chain, islice

from agentlab.analyst.report.facts import Breakdown, Facts
from agentlab.analyst.report.overview import share_clause
from agentlab.analyst.report.periods import years_of
from agentlab.analyst.report.trends import change_values, peak
from agentlab.analyst.report.wording import Wording

_WORTH_ACTING_ON = Decimal("0.02")
_DEPENDENCE = Decimal("0.3")
_CLEAR_LEAD = Decimal("1.25")


def recommendations(facts: Facts, words: Wording) -> list[str]:
    """Doubts about the figures come first, then losses, then what to build on."""
    rules = (_doubts, _movers, _peak, _leaders, _missing_data)
    return list(islice(chain.from_iterable(rule(facts, words) for rule in rules), 3))


def _doubts(facts: Facts, words: Wording) -> Iterator[str]:
    if largest := facts.dominant_row:
        yield words("advice_row", amount=words.money(largest))
    if facts.total.amount < 0:
        yield words("advice_returns", amount=words.money(facts.total.amount))
    unlabelled = {
        b.column: b.unlabelled.amount for b in facts.member_breakdowns[:2] if b.unlabelled
    }
    for column, amount in unlabelled.items():
        if (facts.share(amount) or 0) >= 2 * _WORTH_ACTING_ON:
            yield words("advice_unlabelled", column=column, amount=words.money(amount))
            break


def _may_be_one_order(gap: Decimal, facts: Facts) -> bool:
    """A gap of about the size of the dominant order is no trend to act on."""
    largest = facts.dominant_row
    return largest is not None and largest / 2 <= abs(gap) <= 2 * largest


def _movers(facts: Facts, words: Wording) -> Iterator[str]:
    for comparison in facts.comparisons[:1]:
        overall = comparison.overall
        moves = [
            (change, column, member)
            for column, changes in list(comparison.by.items())[:2]
            for member, change in changes.items()
            if member is not None and not _may_be_one_order(change.amount, facts)
        ]
        moves.sort(key=lambda move: move[0].amount)
        for sign, phrase, extreme in (
            (-1, "advice_loss", moves[:1]),
            (1, "advice_gain", moves[-1:]),
        ):
            for change, column, member in extreme:
                if sign * change.amount > abs(change.before.amount) * _WORTH_ACTING_ON:
                    values = change_values(change, comparison.period, words)
                    yield words(phrase, column=column, member=member, **values)
        if not moves and overall.amount and not _may_be_one_order(overall.amount, facts):
            phrase = "advice_rise" if overall.amount > 0 else "advice_fall"
            yield words(phrase, **change_values(overall, comparison.period, words))


def _peak(facts: Facts, words: Wording) -> Iterator[str]:
    whole = facts.whole_months
    if (seasons := facts.seasons) and seasons.high:
        phrase, month = "advice_season", peak({month: whole[month] for month in seasons.high})
    elif seasons is None and len(whole) >= 3:
        phrase, month = "advice_peak", peak(whole)
    else:
        return
    amounts = sorted(cell.amount for cell in whole.values())
    amount, median = whole[month].amount, amounts[len(amounts) // 2]
    if amount > median * Decimal("1.15") > 0 and not _may_be_one_order(amount - median, facts):
        share = share_clause(amount, facts, words) if len(years_of(facts.months)) == 1 else ""
        yield words(phrase, month=words.month(month), amount=words.money(amount), share=share)


def _leaders(facts: Facts, words: Wording) -> Iterator[str]:
    """Protect a member that the total depends on, price the cheapest volume, learn from a lead."""

    def lead(breakdown: Breakdown) -> Decimal:
        return breakdown.top[breakdown.leader].amount

    def advice(phrase: str, breakdown: Breakdown) -> str:
        amount, share = words.money(lead(breakdown)), share_clause(lead(breakdown), facts, words)
        column, member = breakdown.column, breakdown.leader
        return words(phrase, column=column, member=member, amount=amount, share=share)

    led = sorted(
        (b for b in facts.member_breakdowns[:2] if b.has_clear_leader and lead(b) > 0), key=lead
    )
    if led and _depends_on_leader(led[-1], facts):
        yield advice("advice_protect", led.pop())
    yield from _cheap_volume(facts, words)
    if led:
        yield advice("advice_learn", led.pop())


def _depends_on_leader(breakdown: Breakdown, facts: Facts) -> bool:
    """Among three even members, a third of the total is no dependence."""
    first, second, *_ = (cell.amount for cell in breakdown.top.values())
    return first >= facts.total.amount * _DEPENDENCE and first >= second * _CLEAR_LEAD


def _cheap_volume(facts: Facts, words: Wording) -> Iterator[str]:
    """A member whose share of the units is over twice its share of the amount."""
    total = facts.total
    for breakdown in facts.member_breakdowns[:2]:
        member, cell = max(breakdown.top.items(), key=lambda item: item[1].quantity or 0)
        share = facts.share(cell.amount)
        if not (share and cell.quantity and total.quantity and total.quantity > 0):
            continue
        if cell.quantity / total.quantity > max(2 * share, Decimal("0.15")):
            yield words(
                "advice_price",
                column=breakdown.column,
                member=member,
                units=words.number(cell.quantity),
                amount=words.money(cell.amount),
            )
            return


def _missing_data(facts: Facts, words: Wording) -> Iterator[str]:
    """The last three always apply, so that there are three recommendations on any file."""
    phrases = ["advice_history"] * (facts.seasons is None)
    phrases += ["advice_breakdown"] * (not facts.member_breakdowns)
    for phrase in (*phrases, "advice_margin", "advice_targets", "advice_reconcile"):
        yield words(phrase, amount=words.money(facts.total.amount))
