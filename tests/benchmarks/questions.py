"""Twenty questions on the public Superstore export, put to a real model through `agentlab ask`.

    python -m tests.benchmarks.questions superstore.csv openai:smollm3

pandas works out each right answer. The file is Tableau's sample of 9,994 order lines from 2014 to
2017, which many repositories hold as `Sample - Superstore.csv`. Each run is kept under sorties/.
"""

import asyncio
import sys
from collections import Counter
from decimal import Decimal

import pandas as pd

from agentlab.api.questions import ask
from agentlab.config import load_settings
from agentlab.figures.numbers import find_numbers
from agentlab.figures.text import detect_language


def questions(rows):
    """Each with its right answer: a label, a number, or None when the file cannot tell."""
    dates = pd.to_datetime(rows["Order Date"], format="%m/%d/%Y")
    year = dates.dt.year

    def sums(key, of="Sales", among=rows):
        return among.groupby(key)[of].sum().sort_values(ascending=False)

    region, state = sums("Region").index[2], sums("State").index[2]
    category, range_ = sums("Category").index[1], sums("Sub-Category").index[1]
    customer, segment = sums("Customer Name").index[4], sums("Segment").index[1]
    in_region, in_category = rows[rows.Region == region], rows[rows.Category == category]
    in_segment = rows[rows.Segment == segment]
    by_year = sums(year)
    best_month = sums(dates.dt.strftime("%B %Y"), among=rows[year == 2017]).index[0]
    change = sums("State", among=rows[year == 2017]).sub(
        sums("State", among=rows[year == 2016]), fill_value=0
    )
    return [
        ("What was our revenue in 2016?", by_year[2016]),
        ("Which sub-category loses the most money?", sums("Sub-Category", "Profit").index[-1]),
        (
            f"Which product name sells best in the {region} region?",
            sums("Product Name", among=in_region).index[0],
        ),
        (f"How much did {customer} spend with us?", sums("Customer Name")[customer]),
        ("How many orders did we get in 2017?", rows[year == 2017]["Order ID"].nunique()),
        (
            f"What is the margin on {category.lower()}?",
            100 * in_category.Profit.sum() / in_category.Sales.sum(),
        ),
        ("What was the best month of 2017?", best_month),
        (
            "By how much did revenue grow in 2017, in percent?",
            100 * (by_year[2017] / by_year[2016] - 1),
        ),
        ("What is the median discount?", rows.Discount.median()),
        (
            f"What share of revenue comes from {state}?",
            100 * sums("State")[state] / rows.Sales.sum(),
        ),
        (
            f"What is the average order in the {segment} segment?",
            in_segment.Sales.sum() / in_segment["Order ID"].nunique(),
        ),
        ("Which state's sales fell the most in 2017?", change.idxmin()),
        (
            "How much profit do we make when the discount is above 0.3?",
            sums(rows.Discount > 0.3, "Profit")[True],
        ),
        ("On which day of the week do we sell the least?", sums(dates.dt.day_name()).index[-1]),
        ("How satisfied are our customers?", None),
        ("Quelle ville rapporte le plus de marge ?", sums("City", "Profit").index[0]),
        (
            "Combien de clients avons-nous eus en 2015 ?",
            rows[year == 2015]["Customer ID"].nunique(),
        ),
        (
            f"Combien d'unités de {range_} avons-nous vendues en 2016 ?",
            sums("Sub-Category", "Quantity", rows[year == 2016])[range_],
        ),
        (
            "Quel est le chiffre d'affaires du deuxième trimestre 2015 ?",
            rows[(year == 2015) & (dates.dt.quarter == 2)].Sales.sum(),
        ),
        (
            "Quel mode de livraison est le plus utilisé ?",
            rows.groupby("Ship Mode")["Order ID"].nunique().idxmax(),
        ),
    ]


def is_right(answer, expected):
    said = answer.contribution
    if expected is None:
        return said.answer is not None and not said.notes
    if isinstance(expected, str):
        return expected in (answer.text or "")
    text = answer.text or ""
    figures = find_numbers(text, detect_language(text))
    return any(figure.agrees_with(Decimal(float(expected))) for figure in figures)


async def judged(file, question, expected, settings):
    answer = await ask(file, question, settings=settings)
    said = answer.contribution
    is_flagged = answer.exit_code or said.checks.unchecked
    wrong = "wrong, and flagged" if is_flagged else "wrong, with no warning"
    verdict = "right" if is_right(answer, expected) else wrong
    heading = f"{question} ({expected}): {verdict}, {answer.calls} calls"
    print(heading, answer.text or said.failure, *said.answer_remarks, sep="\n   ", flush=True)
    return verdict


async def main(file, model):
    # One query, then the answer: on a processor, each further turn takes minutes.
    settings = load_settings(
        model={"analyst": model}, thinking={"analyst": "none"}, max_turns=2, timeout_s=1800
    )
    cases = questions(pd.read_csv(file, encoding_errors="replace"))
    # Asked together, the calls that share a prefix follow one another, and the server caches it.
    verdicts = await asyncio.gather(*(judged(file, *case, settings) for case in cases))
    print(Counter(verdicts))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
