"""The figures beside the revenue: units, cost or profit, and the discounts already given."""

from statistics import fmean, pstdev

from agentlab.data.guess.arithmetic import Amount, Numbers, pairs_of
from agentlab.data.parsing import vocabulary as v
from agentlab.data.parsing.roles import Figure
from agentlab.data.parsing.words import mentions
from agentlab.data.recipe import Choice


def side_figures(
    numbers: Numbers, revenue: Amount | None, *, discounted: bool
) -> dict[str, Choice]:
    """By role. `discounted` says that the recipe itself deducts the discounts."""
    found: dict[str, Choice] = {}
    factors = [q for q in numbers.quantities if revenue and q.columns[0] in revenue.columns]
    units = next(iter(factors or numbers.quantities), None)
    if units:
        found["units"] = Choice(value=units.expression, why="Its name says that it is a quantity.")
    if revenue is None:
        return found
    profits = [
        profit
        for profit in numbers.having(Figure.PROFIT)
        if not profit.columns[0].notation.percent and profit.name not in v.PER_UNIT
        if profit.name not in v.MARGIN or _follows(profit, revenue)
    ]
    if profits:
        found["profit"] = Choice(value=profits[0].expression, why="The file's own profit.")
    elif cost := _cost(numbers, revenue, units):
        found["cost"] = Choice(value=cost.expression, why="The cost of the whole row.")
    for discount in () if discounted else numbers.having(Figure.DISCOUNT):
        ways = {way.way for way in numbers.ways(discount)} - {"per unit"}
        first = numbers.ways(discount)[0].way
        if first == "fraction":
            found.setdefault("discount_rate", Choice(value=discount.expression))
        elif first == "percent":
            found.setdefault("discount_rate", Choice(value=f"{discount.expression} / 100"))
        elif ways == {"amount"} and discount.name not in v.SHIPPING:
            found.setdefault("discount", Choice(value=f"abs({discount.expression})"))
    return found


def _follows(amount: Amount, revenue: Amount) -> bool:
    """A "Margin" is money if it goes past any percentage, or keeps in step with the revenue."""
    values = [value for value, _ in pairs_of(amount, revenue)]
    return amount.largest > 100 or (
        amount.largest > 1 and _unevenness(amount, revenue) < _spread(values)
    )


def _cost(numbers: Numbers, revenue: Amount, units: Amount | None) -> Amount | None:
    """A bare "Cost" is that of one unit if, times the quantity, it follows the revenue better."""
    costs = [cost for cost in numbers.having(Figure.COST) if cost.filled]
    for cost in costs:
        if mentions(cost.name, v.COST_OF_A_ROW):
            return cost
    if len(costs) != 1:
        return None
    [cost] = costs
    if units is None:
        return None if cost.name in v.PER_UNIT else cost
    times_units = units.times(cost)
    if mentions(cost.name, v.PER_UNIT, v.PRICE):
        return times_units
    return min(cost, times_units, key=lambda each: _unevenness(each, revenue))


def _unevenness(amount: Amount, revenue: Amount) -> float:
    return _spread([a / b for a, b in pairs_of(amount, revenue)])


def _spread(values: list[float]) -> float:
    values = values[:500]
    return pstdev(values) / fmean(map(abs, values)) if values else 0
