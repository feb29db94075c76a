"""Sales tables to write claims about, and their true figures, summed without the checker."""

import csv
import random
from collections import defaultdict
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from functools import cache, cached_property
from itertools import product
from pathlib import Path

from agentlab.analyst.sales import DAY, MONTH, Cuboid, Dimension, Reading, Sales, Totals

DATA = Path(__file__).parent / "data"


@dataclass(frozen=True)
class Table:
    columns: tuple
    rows: list
    """(month or day, labels, units, amount)"""
    currency: str | None = None

    @cached_property
    def sales(self):
        cells = defaultdict(lambda: Totals(Decimal(0), None, 0))
        for when, labels, units, amount in self.rows:
            cells[when[:7], when, *labels] += Totals(amount, Decimal(units), 1)
        has_days = len(self.rows[0][0]) > 7
        return Sales(
            Reading("table", len(self.rows), "amount", "units", "date", self.currency),
            tuple(Dimension(name, len(self.members(name))) for name in self.columns),
            (Cuboid((MONTH, DAY if has_days else "", *self.columns), dict(cells)),),
        )

    @property
    def years(self):
        return sorted({when[:4] for when, _, _, _ in self.rows})

    def members(self, column):
        return sorted(
            {labels[self.columns.index(column)] for _, labels, _, _ in self.rows} - {None}
        )

    def total(self, *terms, units=False):
        """Terms are members or periods (2025, 2025-Q1, 2025-H2, 2025-03); `a|b` is either."""
        wanted = [set(term.split("|")) for term in terms]
        kept = [row for row, tags in self._tagged if all(tags & one for one in wanted)]
        return sum((Decimal(row[2]) if units else row[3] for row in kept), Decimal(0))

    @cached_property
    def _tagged(self):
        return [(row, {*row[1], *_periods(row[0])}) for row in self.rows]


def _periods(when):
    year, month = when[:4], int(when[5:7])
    return when, when[:7], year, f"{year}-Q{(month + 2) // 3}", f"{year}-H{(month + 5) // 6}"


def random_table(seed, members, dates, currency=None, keep=1.0):
    dice = random.Random(seed)
    size = {member: dice.uniform(0.5, 2) for column in members.values() for member in column}
    drift = {member: dice.uniform(0.85, 1.25) for member in size}
    price = {member: Decimal(dice.randrange(500, 9000)) / 100 for member in size}
    rows = []
    for when, labels in product(dates, product(*members.values())):
        if dice.random() < keep:
            units = dice.uniform(15, 40) * (1.6 if when[5:7] in ("05", "12") else 1)
            for member in labels:
                units *= size[member] * drift[member] ** (int(when[:4]) - int(dates[0][:4]))
            rows.append((when, labels, round(units), round(units) * price[labels[-1]]))
    return Table(tuple(members), rows, currency)


def months(year, count):
    return [f"{year + n // 12}-{n % 12 + 1:02}" for n in range(count)]


@cache
def table(name):
    if name == "audio":
        with (DATA / "claims.csv").open(encoding="utf-8") as file:
            _, *lines = csv.reader(file)
        rows = [(m, (r, c), int(units), Decimal(amount)) for m, r, c, units, _, amount in lines]
        return Table(("region", "categorie"), rows)
    if name == "export":
        members = {
            "Country": ["Germany", "United States", "Japan", "Brazil"],
            "Sales Channel": ["Online", "Retail"],
            "Product": ["Desk Lamp", "Office Chair", "Monitor 27", "Keyboard"],
        }
        days = [str(date(2021, 1, 1) + timedelta(days=n)) for n in range(1095)]
        return random_table(1, members, days, "USD", keep=0.08)
    members = {
        "Magasin": ["Lyon", "Saint-Étienne", "Aix-en-Provence", "Le Havre", "Nice"],
        "Famille": ["Épicerie", "Boissons", "Produits frais"],
    }
    return random_table(2, members, months(2023, {"shops": 12, "partial": 18}[name]), "EUR")
