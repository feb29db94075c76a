"""Generated sales, with nothing in them or with one story planted.

Each seed draws its own firm: the length of the file, the number of orders, products and customers,
how uneven prices and customers are, the season, and how much each member wanders from month to
month. The size and the start of a story are drawn too.
"""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

STORIES = (
    "loss",
    "discount_loss",
    "lost_customer",
    "collapse",
    "takeoff",
    "price_cut",
    "customer_concentration",
    "new_customers_down",
    "decline",
    "target_gap",
)
REGIONS = np.array(["North", "South", "East", "West", "Centre"])
DISCOUNTS = np.array([0, 0.05, 0.1, 0.2, 0.3, 0.4])


@dataclass
class Story:
    sales: pd.DataFrame
    kind: str | None = None
    members: dict = field(default_factory=dict)
    targets: pd.DataFrame | None = None

    def write(self, folder):
        """The file of sales, and that of targets if there are any."""
        self.sales.to_csv(folder / "sales.csv", index=False)
        if self.targets is None:
            return folder / "sales.csv", None
        self.targets.to_csv(folder / "targets.csv", index=False)
        return folder / "sales.csv", folder / "targets.csv"

    def is_told_by(self, finding):
        return finding.kind == self.kind and self.members.items() <= finding.members.items()


class Firm:
    def __init__(self, seed, *, trending):
        """A `trending` firm may also grow or shrink, which is a finding of its own."""
        self.random = random = np.random.default_rng(seed)
        self.months = int(random.choice([12, 18, 24, 30, 36]))
        self.start = pd.Period("2022-01", "M") + int(random.integers(12))
        products, customers = int(random.integers(8, 40)), int(random.integers(60, 600))
        orders = int(np.exp(random.uniform(np.log(1500), np.log(12000))))

        time = np.arange(self.months)
        # In under two years nothing tells a season from a change, so only long files have one.
        season = random.uniform(0, 0.3) * (self.months >= 24) * np.sin(time * np.pi / 6)
        growth = random.uniform(-0.1, 0.25) * trending
        pace = (1 + season) * (1 + growth) ** (time / 12) * random.lognormal(0, 0.04, self.months)
        month = np.sort(random.choice(time, orders, p=pace / pace.sum()))
        customer = self._draw(month, customers, skew=random.uniform(0, 0.6))
        region = self._draw(month, len(REGIONS), skew=0.4)
        order = np.repeat(np.arange(orders), 1 + random.poisson(random.uniform(0, 1), orders))
        product = self._draw(month[order], products, skew=random.uniform(0, 0.6))
        prices = random.lognormal(4, random.uniform(0.2, 0.8), products).round(2)
        self.lines = pd.DataFrame(
            {
                "order": order,
                "month": month[order],
                "day": random.random(orders)[order],
                "Customer": [f"Client {n:03}" for n in customer[order]],
                "Region": REGIONS[region[order]],
                "Product": [f"Item {n:02}" for n in product],
                "Category": [f"Range {'ABCD'[n % 4]}" for n in product],
                "Quantity": np.ceil(random.lognormal(0.7, random.uniform(0.3, 0.9), len(order))),
                "price": prices[product],
                "Discount": random.choice(DISCOUNTS, len(order), p=[0.5, 0.1, 0.1, 0.1, 0.1, 0.1]),
                "unit_cost": (prices * random.uniform(0.35, 0.55, products))[product],
            }
        )

    def _draw(self, months, count, skew):
        """Members of unequal size, each of which has good and bad months."""
        wander = self.random.lognormal(0, self.random.uniform(0, 0.12), (self.months, count))
        weights = wander / np.arange(1, count + 1) ** skew
        drawn = np.empty(len(months), int)
        for month, row in enumerate(weights):
            chosen = months == month
            drawn[chosen] = self.random.choice(count, chosen.sum(), p=row / row.sum())
        return drawn

    def large_member(self, *columns):
        column = str(self.random.choice(columns))
        revenue = (self.lines.price * self.lines.Quantity).groupby(self.lines[column]).sum()
        return column, str(self.random.choice(revenue.nlargest(4).index))

    def turning_month(self):
        return self.months - int(self.random.integers(3, min(9, self.months // 2) + 1))

    def thin(self, rows, kept):
        self.lines = self.lines[~rows | (self.random.random(len(rows)) < kept)]

    def hand_orders_to(self, customer, share):
        orders = self.lines.order.unique()
        taken = orders[self.random.random(len(orders)) < share]
        self.lines.loc[self.lines.order.isin(taken), "Customer"] = customer

    def sales(self):
        lines = self.lines
        months = pd.PeriodIndex.from_ordinals(self.start.ordinal + lines.month, freq="M")
        days = pd.to_timedelta((lines.day.to_numpy() * months.days_in_month).astype(int), "D")
        revenue = (lines.price * lines.Quantity * (1 - lines.Discount)).round(2)
        cost = lines.unit_cost * lines.Quantity * self.random.lognormal(0, 0.08, len(lines))
        sales = lines[["Customer", "Region", "Category", "Product", "Quantity", "Discount"]].copy()
        sales.insert(0, "Order ID", [f"SO-{order:06}" for order in lines.order])
        sales.insert(1, "Date", months.to_timestamp() + days)
        return sales.assign(Sales=revenue, Profit=(revenue - cost).round(2))


def random_sales(seed):
    return Story(Firm(seed, trending=False).sales())


def planted(kind, seed):
    firm = Firm(seed, trending=True)
    random, lines, turn = firm.random, firm.lines, firm.turning_month()
    late = lines.month >= turn
    column = label = None
    match kind:
        case "loss":
            column, label = firm.large_member("Product", "Category", "Region")
            lines.loc[lines[column] == label, "unit_cost"] = lines.price * random.uniform(0.97, 1.2)
        case "discount_loss":
            lines["unit_cost"] = lines.price * random.choice([0.76, 0.85])
        case "lost_customer":
            column, label = "Customer", "Client 999"
            firm.hand_orders_to(label, random.uniform(0.04, 0.12))
            firm.thin(late & (lines.Customer == label), 0)
        case "collapse":
            column, label = firm.large_member("Product", "Category", "Region")
            firm.thin(late & (lines[column] == label), random.uniform(0.1, 0.45))
        case "takeoff":
            column, label = firm.large_member("Product", "Category", "Region")
            firm.thin(~late & (lines[column] == label), 1 / random.uniform(2, 4))
        case "price_cut":
            column, label = firm.large_member("Product")
            cut = late & (lines.Product == label)
            lines.loc[cut, "price"] = (lines.price * random.uniform(0.7, 0.85)).round(2)
            firm.thin(~late & (lines.Product == label), random.uniform(0.92, 1))
        case "customer_concentration":
            column, label = "Customer", "Client 999"
            firm.hand_orders_to(label, random.uniform(0.25, 0.45))
        case "new_customers_down":
            orders = lines.order.unique()
            first_timers = lines.order.isin(orders[random.random(len(orders)) < 0.25])
            lines.loc[first_timers, "Customer"] = "New " + lines.order.astype(str)
            firm.thin(late & first_timers, random.uniform(0, 0.3))
        case "decline":
            turn = firm.months - int(random.choice([1, 3]))
            orders = lines.order[lines.month >= turn].unique()
            lost = orders[random.random(len(orders)) < random.uniform(0.35, 0.6)]
            firm.thin(lines.order.isin(lost), 0)
        case "target_gap":
            column, label = firm.large_member("Region")
    sales = firm.sales()
    targets = _targets(sales, label, random) if kind == "target_gap" else None
    return Story(sales, kind, {column: label} if column else {}, targets)


def _targets(sales, behind, random):
    month = sales.Date.dt.strftime("%Y-%m").rename("Month")
    targets = sales.groupby([month, "Region"]).Sales.sum().reset_index(name="Target")
    stretch = np.where(targets.Region == behind, random.uniform(1.15, 1.5), 1)
    targets["Target"] = (targets.Target * stretch * random.lognormal(0, 0.05, len(targets))).round()
    return targets
