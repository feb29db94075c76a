"""Formulas over columns, and which of them hold on the sample."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from decimal import Decimal

from agentlab.analyst.reading.planning.columns import Column
from agentlab.analyst.reading.sources.table import exact

_MOSTLY = 0.6


@dataclass(frozen=True)
class Formula:
    """`template` has a `{}` for each column: `{}*{}*(1-{})`."""

    template: str
    columns: tuple[Column, ...]

    @classmethod
    def of(cls, column: Column) -> "Formula":
        return cls("{}", (column,))

    @classmethod
    def sum_of(cls, columns: Collection[Column]) -> "Formula":
        return cls("+".join(["{}"] * len(columns)), tuple(columns))

    @property
    def name(self) -> str:
        return self.template.format(*(column.name for column in self.columns))

    @property
    def shown(self) -> str:
        """For a reader."""
        spaced = self.template.replace("abs({})", "{}")
        for sign, written in {"*": " × ", "-": " − ", "+": " + "}.items():
            spaced = spaced.replace(sign, written)
        return spaced.format(*(column.name for column in self.columns))

    def then(self, template: str, *columns: Column) -> "Formula":
        return Formula(self.template + template, self.columns + columns)

    def sql(self, operands: Sequence[str]) -> str:
        """Past the first column or product, a blank is a zero: no discount, no tax."""
        needed = 2 if self.template.startswith("{}*{}") else 1
        filled = [o if i < needed else f"coalesce({o}, 0)" for i, o in enumerate(operands)]
        return self.template.replace("/100", "*0.01").format(*filled)


def differ(left: str, right: str) -> str:
    """A condition: by more than the rounding of a price or of a total can explain."""
    return f"abs({left} - ({right})) > 0.0101 + 0.002 * abs({left})"


def best_fit(column: Column, formulas: Sequence[Formula]) -> Formula | None:
    """The earliest of the formulas that give the column on the most rows, if that is most rows."""
    if not formulas:
        return None
    table = column.table
    used = list(dict.fromkeys([column, *(c for formula in formulas for c in formula.columns)]))
    numbers = ", ".join(f"{table.approximate(c.number)} AS n{i}" for i, c in enumerate(used))
    sides = [formula.sql([f"n{used.index(c)}" for c in formula.columns]) for formula in formulas]
    tests = ", ".join(
        f"count({side}), count(CASE WHEN NOT {differ('n0', side)} THEN 1 END)" for side in sides
    )
    [counts] = table.fetch(
        f"SELECT {tests} FROM (SELECT {numbers} FROM {table.sample}) n WHERE n0 <> 0"
    )
    tried, held = counts[::2], counts[1::2]
    best = held.index(max(held))
    return formulas[best] if held[best] and held[best] >= _MOSTLY * tried[best] else None


def largest(column: Column, relation: str) -> float:
    [(value,)] = column.table.fetch(f"SELECT max(abs({column.number})) FROM {relation}")
    return float(value or 0)


def sizes(columns: Sequence[Column], relation: str) -> list[Decimal]:
    """The sum of each column, signs aside."""
    sums = ", ".join(f"sum(abs({column.number}))" for column in columns)
    return [
        exact(size or 0) for size in columns[0].table.fetch(f"SELECT {sums} FROM {relation}")[0]
    ]


def is_smaller(column: Column, other: Column, times: int = 1) -> bool:
    own, others = sizes([column, other], column.table.sample)
    return times * own < others


def grows_with(price: Column, quantity: Column) -> bool:
    """A "price" that is a line's total rises with the quantity, and hides a few unit prices."""
    table = price.table
    rows = (
        f"SELECT {table.approximate(price.number)} AS p, {table.approximate(quantity.number)} AS q"
        f" FROM {table.sample} WHERE {quantity.number} > 0"
    )
    [(totals, units, of_large, of_small)] = table.fetch(
        "SELECT count(DISTINCT p), count(DISTINCT round(100 * p / q)),"
        " avg(CASE WHEN q > usual THEN p END), avg(CASE WHEN q <= usual THEN p END)"
        f" FROM (SELECT p, q, avg(q) OVER () AS usual FROM ({rows}) r) u"
    )
    return bool(totals >= 8 and units <= 0.75 * totals and (of_large or 0) > 1.3 * of_small)
