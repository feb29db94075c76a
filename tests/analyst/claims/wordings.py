"""True and false claims made from the wordings in `data/wordings`, labelled by code.

In a wording, `[Nord 2025]` is an amount and `#[Nord 2025]` a number of units. `{value:format}`
writes a figure: decimals, after an optional `+` and `k`, `M`, `%`, or `~` for significant digits.
Each wording is used as it is, then with a figure misstated, then with one misattributed.
 `condition => text` is a claim
whose truth is the condition. `@ table language` applies to the lines that follow.
"""

import json
import random
import re
from collections import Counter
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal

from agentlab.analyst.claims import check_report
from tests.analyst.claims.tables import DATA, table

BATCHES = sorted(path.stem for path in (DATA / "wordings").glob("*.txt"))
_FIGURE = re.compile(r"\{([^{}]+):(\+?)([kM%~]?)(\d)\}")
_FACTORS = {"k": Decimal("1e-3"), "M": Decimal("1e-6"), "%": 100}


@dataclass(frozen=True)
class Example:
    table: str
    text: str
    is_true: bool

    def verdict(self):
        """Wrong if any claim is; verified if there are claims and all are."""
        verdicts = {claim.verdict for claim in check_report(self.text, table(self.table).sales)}
        return (
            "wrong"
            if "wrong" in verdicts
            else "verified"
            if verdicts == {"verified"}
            else "unchecked"
        )


def score(examples):
    return Counter((example.is_true, example.verdict()) for example in examples)


def labelled():
    lines = (DATA / "claims.jsonl").read_text(encoding="utf-8").splitlines()
    return [Example("audio", entry["text"], entry["ok"]) for entry in map(json.loads, lines)]


def batch(name):
    dice = random.Random(name)
    for line in (DATA / "wordings" / f"{name}.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("@"):
            _, source, lang = line.split()
        elif line:
            condition, _, wording = line.replace("\\n", "\n").rpartition(" => ")
            is_true = not condition or _evaluate(condition, source)
            text = _write(wording, source, lang)
            yield Example(source, text, is_true)
            figures = list(_FIGURE.finditer(wording))
            for spoil in (_misstate, _misattribute) * bool(figures):
                figure = dice.choice(figures)
                start, end = figure.span(1)
                spoilt = wording[:start] + spoil(figure, source, dice) + wording[end:]
                if (false_text := _write(spoilt, source, lang)) != text:
                    yield Example(source, false_text, False)


def _misstate(figure, source, dice):
    """Off by two in the last digit or, for a short figure, by a good part of its value."""
    expression, _, style, digits = figure.groups()
    step = Decimal(1).scaleb(-int(digits)) / _FACTORS.get(style, 1)
    if style != "~" and abs(_evaluate(expression, source)) > 100 * step:
        return f"{expression}+Decimal('{2 * step}')"
    return f"({expression})*Decimal('{dice.choice(['0.55', '0.7', '1.45', '1.8'])}')"


def _misattribute(figure, source, dice):
    """The true figure of another member, or of another year."""
    data = table(source)
    families = [[name.replace(" ", "_") for name in data.members(one)] for one in data.columns]
    families += [data.years] * ("]-" not in figure[1])
    terms = set(re.split(r"[][ |]", figure[1]))
    swaps = [
        (a, b)
        for family in families
        for a in family
        for b in family
        if a in terms and b not in terms
    ]
    return figure[1].replace(*dice.choice(swaps)) if swaps else figure[1]


def _evaluate(expression, source):
    def total(match):
        terms = [term.replace("_", " ") for term in match[2].split()]
        return f"Decimal('{table(source).total(*terms, units=bool(match[1]))}')"

    return eval(re.sub(r"(#?)\[([^]]*)\]", total, expression), {"Decimal": Decimal})


def _write(wording, source, lang):
    def figure(match):
        expression, sign, style, digits = match.groups()
        value = _evaluate(expression, source) * _FACTORS.get(style, 1)
        places = int(digits) - 1 - value.adjusted() if style == "~" else int(digits)
        shown = value.quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP)
        text = f"{shown:+,f}" if sign else f"{abs(shown):,f}"
        return text.translate(str.maketrans(",.", " ,")) if lang == "fr" else text

    return _FIGURE.sub(figure, wording)
