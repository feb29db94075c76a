"""How a table's amounts follow from one another: `Total = Subtotal - Discount + Tax`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from agentlab.data.cells import kind_of
from agentlab.data.cells.decimal_marks import likely_mark
from agentlab.data.options import DECIMAL_MARKS
from agentlab.data.parsing import vocabulary as v
from agentlab.data.parsing.roles import Figure
from agentlab.data.parsing.words import mentions
from agentlab.data.recipe import quoted
from agentlab.data.sources.table import RawColumn, RawTable

Values = Sequence[float | None]
Way = Literal["amount", "per unit", "fraction", "percent"]

ADJUSTMENTS = (Figure.DISCOUNT, Figure.REFUND, Figure.SHIPPING, Figure.TAX, Figure.FEE)
"""In the order in which they apply."""
_ADDED = (Figure.SHIPPING, Figure.TAX)
_MOST_ADJUSTMENTS = 7
_ROWS_TRIED = 30
_ROWS_PER_ADJUSTMENT = 4
_LEAST_AGREEMENT = 0.6
"""Real exports have rows that were edited by hand, and an identity seldom holds by chance."""


@dataclass(frozen=True, eq=False)
class Amount:
    """A column, or the product of two, with its value on each row of the sample."""

    columns: tuple[RawColumn, ...]
    values: Values
    negative_twice: bool = False
    """Some exports give a return both a negative quantity and a negative price."""

    @property
    def name(self) -> str:
        factors = [column.name for column in self.columns]
        if self.negative_twice:
            factors[-1] = f"abs({factors[-1]})"
        return "*".join(factors)

    @property
    def expression(self) -> str:
        factors = [quoted(column.name) for column in self.columns]
        if self.negative_twice:
            factors[-1] = f"abs({factors[-1]})"
        return " * ".join(factors)

    @property
    def figure(self) -> Figure | None:
        return self.columns[0].figure if len(self.columns) == 1 else None

    @cached_property
    def total(self) -> float:
        return sum(filter(None, self.values))

    @cached_property
    def size(self) -> float:
        return sum(abs(value) for value in self.values if value)

    @cached_property
    def largest(self) -> float:
        return max((abs(value) for value in self.values if value), default=0)

    @cached_property
    def filled(self) -> int:
        return sum(map(bool, self.values))

    @property
    def whole(self) -> bool:
        return all(column.notation.whole for column in self.columns)

    def times(self, other: "Amount") -> "Amount":
        twice = any(a < 0 and b < 0 for a, b in pairs_of(self, other))
        values = [
            None if a is None or b is None else a * (abs(b) if twice else b)
            for a, b in zip(self.values, other.values, strict=True)
        ]
        return Amount(self.columns + other.columns, values, twice)


@dataclass(frozen=True)
class Adjustment:
    """A discount, refund, shipping charge, tax or fee, and the way in which its column gives it."""

    amount: Amount
    way: Way
    units: Amount | None = None

    @property
    def figure(self) -> Figure | None:
        return self.amount.figure

    @property
    def is_sum(self) -> bool:
        """Of money, as opposed to a rate."""
        return self.way in ("amount", "per unit")

    def size(self, base: float, row: int) -> float:
        """Exports write a discount with either sign, and that of a return is a return too."""
        value = abs(self.amount.values[row] or 0)
        if not self.is_sum:
            return base * value / (100 if self.way == "percent" else 1)
        if self.units:
            value *= abs(self.units.values[row] or 0)
        return -value if base < 0 else value

    def applied(self, base: float, row: int) -> float:
        size = self.size(base, row)
        return base + size if self.figure in _ADDED else base - size


@dataclass(frozen=True)
class Identity:
    result: Amount
    base: Amount
    adjustments: tuple[Adjustment, ...]

    def has(self, *figures: Figure) -> bool:
        return any(adjustment.figure in figures for adjustment in self.adjustments)


class Numbers:
    """The numbers of the sample's rows that count."""

    def __init__(self, table: RawTable, counted: Sequence[bool], decimal: str | None) -> None:
        self.table = table
        self.rows = sum(counted)
        self.counted = counted
        self._given_mark = DECIMAL_MARKS[decimal] if decimal else None
        self.all = [self.of(column) for column in table.columns if kind_of(column) == "number"]
        self._outcomes: dict[Amount, list[tuple[tuple[Adjustment, ...], list[float]]]] = {}

    def of(self, column: RawColumn) -> Amount:
        values = column.estimates(likely_mark(column, self.table, self._given_mark) or ".")
        pairs = zip(values, self.counted, strict=True)
        return Amount((column,), [value if counts else None for value, counts in pairs])

    def having(self, *figures: Figure) -> list[Amount]:
        return [amount for figure in figures for amount in self.all if amount.figure is figure]

    @cached_property
    def quantities(self) -> list[Amount]:
        """The likeliest."""
        found = self.having(Figure.QUANTITY)
        plain = [amount for amount in found if amount.name in v.UNITS]
        return plain or [amount for amount in found if amount.name not in v.BULK] or found

    def ways(self, amount: Amount) -> list[Adjustment]:
        """The likeliest first."""
        notation, name = amount.columns[0].notation, amount.name
        ways = [Adjustment(amount, "amount")]
        if amount.figure is Figure.DISCOUNT and self.quantities:
            ways.append(Adjustment(amount, "per unit", self.quantities[0]))
        named_as_money = mentions(name, v.AMOUNT, v.MONEY, v.VAGUE_AMOUNT) and name not in v.RATIO
        is_money = notation.units or amount.largest > 100 or named_as_money
        if is_money or amount.figure not in (Figure.DISCOUNT, Figure.TAX):
            return ways
        if notation.percent:
            return [Adjustment(amount, "percent")]
        if amount.largest <= 1 and not notation.whole:
            return [Adjustment(amount, "fraction"), ways[0]]
        rate = Adjustment(amount, "percent")
        return [rate, ways[0]] if name in v.RATIO else [*ways, rate]

    def identity(self, result: Amount, base: Amount) -> Identity | None:
        """The adjustments that best lead from the base to the result, if any do."""
        rows = [
            (position, result.values[row] or 0)
            for position, row in enumerate(self._telling_rows)
            if base.values[row] and result.values[row]
        ]
        best, fewest_misses = None, int((1 - _LEAST_AGREEMENT) * len(rows)) + 1
        for adjustments, values in self._all_outcomes(base) if rows else ():
            misses = 0
            for position, stated in rows:
                misses += abs(values[position] - stated) > _rounding(stated, result.whole)
                if misses >= fewest_misses:
                    break
            else:
                best, fewest_misses = Identity(result, base, adjustments), misses
        return best

    @cached_property
    def _adjusting(self) -> list[Amount]:
        found = [amount for amount in self.having(*ADJUSTMENTS) if amount.filled]
        largest = sorted(found, key=lambda amount: -amount.filled)[:_MOST_ADJUSTMENTS]
        return [amount for amount in found if amount in largest]

    @cached_property
    def _telling_rows(self) -> list[int]:
        """Some of every kind: a rare discount tells more than a thousand rows without one."""

        def some(rows: list[int], count: int) -> list[int]:
            return rows[:: len(rows) // count + 1]

        rows = some([row for row, counts in enumerate(self.counted) if counts], _ROWS_TRIED)
        for amount in [*self._adjusting, *self.having(Figure.REVENUE, Figure.AMOUNT)]:
            filled = [row for row, value in enumerate(amount.values) if value]
            rows += some(filled, _ROWS_PER_ADJUSTMENT)
        for amount in self.quantities:
            several = [row for row, value in enumerate(amount.values) if value not in (None, 1)]
            rows += some(several, _ROWS_TRIED // 2)
        return sorted(set(rows))

    def _all_outcomes(self, base: Amount) -> list[tuple[tuple[Adjustment, ...], list[float]]]:
        """The base under each combination of adjustments, the simplest first."""
        if base not in self._outcomes:
            rows = self._telling_rows
            outcomes: list[tuple[tuple[Adjustment, ...], list[float]]] = [
                ((), [base.values[row] or 0 for row in rows])
            ]
            for amount in self._adjusting:
                outcomes += [
                    ((*done, way), list(map(way.applied, values, rows)))
                    for way in self.ways(amount)
                    for done, values in outcomes
                ]
            self._outcomes[base] = sorted(outcomes, key=lambda outcome: len(outcome[0]))
        return self._outcomes[base]

    def is_product(self, result: Amount, one: Amount, other: Amount) -> bool:
        """A quantity that is always 1 proves nothing."""
        varies = not self.agree(result, one.values) and not self.agree(result, other.values)
        return varies and self.agree(result, one.times(other).values)

    def agree(self, result: Amount, values: Values) -> bool:
        """With no adjustment."""
        pairs = [(result.values[row], values[row]) for row in self._telling_rows]
        close = [abs(a - b) <= 0.011 + abs(a) / 1000 for a, b in pairs if a and b is not None]
        return bool(close) and sum(close) >= 0.9 * len(close)


def _rounding(amount: float, whole: bool) -> float:
    """Each term may have been rounded to the cent, or the result to the unit."""
    to_the_unit = min(0.5, abs(amount) / 500) if whole else 0
    return max(0.021, to_the_unit) + abs(amount) / 5000


def pairs_of(amount: Amount, other: Amount) -> Iterator[tuple[float, float]]:
    """The rows where both have a value other than zero."""
    return ((a, b) for a, b in zip(amount.values, other.values, strict=True) if a and b)
