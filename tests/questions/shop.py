"""An invented shop, from January 2023 to mid-June 2025, and a model that follows a script."""

import random
from datetime import datetime, timedelta
from pathlib import Path

import pandas as pd

from tests.support import call, text

PRICES = {"Oak desk": 320, "Lamp, brass": 45.5, "Étagère": 150, "Rug": 90}
CUSTOMERS = ("Odile Marchetti", "Basile Quentin", "Nora Vidal", "Tom Ashby")


def shop_rows():
    rng = random.Random(7)
    rows = []
    for order in range(299):
        moment = datetime(2023, 1, 1, rng.randint(8, 19), 30) + timedelta(days=3 * order)
        customer, region = rng.choice(CUSTOMERS), rng.choice(["North", "South", "East", None])
        for product in rng.sample(sorted(PRICES), rng.randint(1, 2)):
            quantity, discount = rng.randint(1, 4), rng.choice([0, 0, 0.1, 0.25])
            amount = round(quantity * PRICES[product] * (1 - discount), 2)
            profit = round(amount - 0.7 * quantity * PRICES[product], 2)
            row = (f"SO-{order}", moment, customer, region, product, quantity, discount)
            rows.append((*row, amount, profit))
    columns = "Order ID,Date,Customer,Region,Product,Quantity,Discount,Sales,Profit"
    return pd.DataFrame(rows, columns=columns.split(","))


def save(name, content):
    Path(name).write_text(content, encoding="utf-8")
    return name


def querying(**arguments):
    return [call("query", **arguments)]


def answering(answer):
    return [text({"answer": answer})]


def results_in(request):
    """What the tools told the model, in order."""
    parts = (part for content in request.contents for part in content.parts)
    responses = (part.function_response.response for part in parts if part.function_response)
    return [response.get("result") or response["error"] for response in responses]
