"""What the data establishes, before any wording."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import islice

from agentlab.analyst.reading.parsing.vocabulary import DATE, OTHER_TIME, YEAR
from agentlab.analyst.report.periods import (
    AnyPeriod,
    Period,
    by_calendar,
    comparable_labels,
    comparable_period,
    months_between,
    partial_months,
    years_of,
)
from agentlab.analyst.report.seasons import Seasons, seasons_of
from agentlab.analyst.sales import DAY, MONTH, Dimension, Reading, Sales, Totals

MAIN_BREAKDOWNS = 4
MEMBERS_SHOWN = 12
# Splitting a change member by member over more than this is slow, and says little.
MOST_MEMBERS_COMPARED = 5_000
_MOST_COMPARISONS = 3
NOTHING = Totals(Decimal(0), None, 0)


@dataclass(frozen=True)
class Breakdown:
    """`top`, `others` and `unlabelled` add up to the total."""

    column: str
    top: Mapping[str, Totals]
    others: Totals | None
    unlabelled: Totals | None

    @property
    def remainders(self) -> dict[str, Totals]:
        """By the name of the phrase that labels them."""
        lines = {"others": self.others, "unlabelled": self.unlabelled}
        return {name: cell for name, cell in lines.items() if cell}

    @property
    def leader(self) -> str:
        return next(iter(self.top))

    @property
    def has_clear_leader(self) -> bool:
        first, *rest = (cell.amount for cell in self.top.values())
        return bool(rest) and first > rest[0]


@dataclass(frozen=True)
class Change:
    before: Totals
    after: Totals

    @property
    def amount(self) -> Decimal:
        return self.after.amount - self.before.amount

    @property
    def rate(self) -> Decimal | None:
        """None where a percentage would mislead: from nothing, or across zero."""
        meaningful = self.before.amount > 0 and self.after.amount >= 0
        return self.amount / self.before.amount if meaningful else None


@dataclass(frozen=True)
class Comparison:
    """A period against the same months of the year before."""

    period: AnyPeriod
    overall: Change
    by: Mapping[str, Mapping[str | None, Change]]
    """Column, then member: the largest gain first."""


@dataclass(frozen=True)
class PriceAndVolume:
    """The two parts of a change. `price` includes any move towards dearer or cheaper members."""

    volume: Decimal
    price: Decimal
    column: str | None
    pure_price: Decimal
    """The price effect within each member of `column`, which leaves that move out."""


@dataclass(frozen=True)
class Facts:
    reading: Reading
    total: Totals
    breakdowns: tuple[Breakdown, ...]
    months: Mapping[str, Totals]
    days: Mapping[str, Totals]
    undated: Totals | None
    partial_months: frozenset[str]
    comparisons: tuple[Comparison, ...]
    """The one to explain comes first."""

    @property
    def member_breakdowns(self) -> list[Breakdown]:
        return [each for each in self.breakdowns if not names_periods(each.column)]

    @property
    def whole_months(self) -> dict[str, Totals]:
        return {m: cell for m, cell in self.months.items() if m not in self.partial_months}

    @property
    def whole_years(self) -> list[int]:
        whole = self.whole_months.keys()
        return [year for year in years_of(whole) if set(Period(year).months) <= whole]

    @property
    def empty_months(self) -> list[str]:
        span = months_between(min(self.months), max(self.months)) if self.months else []
        return [month for month in span if month not in self.months]

    @property
    def seasons(self) -> Seasons | None:
        return seasons_of(self.whole_months)

    @property
    def dominant_row(self) -> Decimal | None:
        largest, total, rows = self.reading.largest_row, abs(self.total.amount), self.total.rows
        if largest is None or largest <= 0 or rows < 3:
            return None
        far_above_average = largest * rows >= 5 * total and largest * 10 >= total
        return largest if far_above_average or largest * 3 > total * 2 else None

    @property
    def price_and_volume(self) -> PriceAndVolume | None:
        """Mix is measured on the breakdown whose members differ most in price."""
        if not self.comparisons:
            return None
        comparison = self.comparisons[0]
        overall = comparison.overall
        if _unit_price(overall.before) is None or _unit_price(overall.after) is None:
            return None
        splits: dict[str | None, list[Change]] = {None: [overall]}
        splits |= {column: list(changes.values()) for column, changes in comparison.by.items()}
        column = max(splits, key=lambda name: _price_spread(splits[name]))
        price, pure_price = (
            _price_effect(overall),
            sum(map(_price_effect, splits[column]), Decimal(0)),
        )
        return PriceAndVolume(overall.amount - price, price, column, pure_price)

    def share(self, amount: Decimal) -> Decimal | None:
        """None where returns would make it negative, or more than the whole."""
        total = self.total.amount
        return amount / total if total > 0 and 0 <= amount <= total else None


def facts_of(sales: Sales) -> Facts:
    reading = sales.reading
    by_month = sales.totals([MONTH]) or {}
    months = _dated(by_month)
    days = _dated(sales.totals([DAY]) or {})
    first, last = reading.first_day, reading.last_day
    partial = frozenset(partial_months(first, last, list(days)) if first and last else ())
    main = dict(islice(_distinct_breakdowns(sales), MAIN_BREAKDOWNS))
    periods = _periods_of_months(months, partial) if months else _periods_of_labels(sales)
    members = [dimension for dimension in main if not names_periods(dimension.name)]
    return Facts(
        reading=reading,
        total=(sales.totals() or {}).get((), NOTHING),
        breakdowns=tuple(main.values()),
        months=months,
        days=days,
        undated=by_month.get((None,)) if months else None,
        partial_months=partial,
        comparisons=tuple(
            _compare(sales, period, [] if index else members)
            for index, period in enumerate(periods)
        ),
    )


def breakdown_of(sales: Sales, column: str, members: int) -> Breakdown:
    return Breakdown(column, *sales.top(column, members), sales.unlabelled(column))


def names_periods(column: str) -> bool:
    """A year or a weekday can head a table, but is nothing to lead with or act on."""
    return column in YEAR or column in DATE or column in OTHER_TIME


def _periods_of_months(months: Collection[str], partial: Collection[str]) -> Sequence[AnyPeriod]:
    years = years_of(months)[::-1][:_MOST_COMPARISONS]
    periods = filter(None, (comparable_period(year, months, partial) for year in years))
    # A month or two of a new year say less than the whole of the one before.
    return sorted(periods, key=lambda period: len(period.months) < 3)


def _periods_of_labels(sales: Sales) -> Sequence[AnyPeriod]:
    columns = [each.name for each in sales.dimensions if names_periods(each.name)]
    if len(columns) != 1:  # With years and quarters apart, the last year may be partial.
        return []
    labels = sales.top(columns[0], MOST_MEMBERS_COMPARED)[0]
    return comparable_labels(columns[0], labels)[:_MOST_COMPARISONS]


def _distinct_breakdowns(sales: Sales) -> Iterator[tuple[Dimension, Breakdown]]:
    """A code and its label, such as a product's number and name, would give one table twice."""
    seen = []
    for dimension in sorted(sales.dimensions, key=lambda dimension: dimension.members < 2):
        breakdown = breakdown_of(sales, dimension.name, MEMBERS_SHOWN)
        cells = list(breakdown.top.values())
        if names_periods(dimension.name):
            in_order = {label: breakdown.top[label] for label in by_calendar(breakdown.top)}
            breakdown = replace(breakdown, top=in_order)
        if cells and not (cells in seen and len(set(cells)) > 2):
            yield dimension, breakdown
        seen.append(cells)


def _dated(groups: Mapping[tuple[str | None, ...], Totals]) -> dict[str, Totals]:
    return dict(sorted((when, cell) for (when,), cell in groups.items() if when is not None))


def _compare(sales: Sales, period: AnyPeriod, dimensions: list[Dimension]) -> Comparison:
    def changes(*by: str) -> Iterator[tuple[str | None, Change]]:
        before = sales.totals(by, period.year_before.where) or {}
        after = sales.totals(by, period.where) or {}
        for key in before | after:
            yield key[0] if by else None, Change(before.get(key, NOTHING), after.get(key, NOTHING))

    by = {
        dimension.name: dict(sorted(changes(dimension.name), key=lambda item: -item[1].amount))
        for dimension in dimensions
        if 2 <= dimension.members <= MOST_MEMBERS_COMPARED
    }
    return Comparison(period, dict(changes())[None], {name: by[name] for name in by if by[name]})


def _unit_price(cell: Totals) -> Decimal | None:
    return cell.amount / cell.quantity if cell.quantity and cell.quantity > 0 else None


def _price_effect(change: Change) -> Decimal:
    """The later units at the change in price. A member new or gone is all volume."""
    before, after = _unit_price(change.before), _unit_price(change.after)
    if before is None or after is None:
        return Decimal(0)
    return (after - before) * (change.after.quantity or 0)


def _price_spread(changes: list[Change]) -> Decimal:
    """The units-weighted sum of squared prices, which grows with the variance between members."""
    return sum((c.after.amount * (_unit_price(c.after) or 0) for c in changes), Decimal(0))
