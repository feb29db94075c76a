"""The arithmetic that a writer asks for: computed here, exactly, with its working."""

import ast
import re
from dataclasses import dataclass, replace
from decimal import Decimal

from agentlab.dossier.evidence.record import Evidence
from agentlab.dossier.prose.parts import Briefing
from agentlab.figures.formatting import format_money, format_number, rounded
from agentlab.figures.numbers import PERCENT, find_numbers
from agentlab.figures.quantities import Quantity, find_quantities
from agentlab.language import Language

_SIGNS = str.maketrans({"×": "*", "÷": "/", "−": "-", "–": "-"})
_SHOWN = str.maketrans({"*": "×", "-": "−"})
# Small counts, and the factors between units of time and of size.
_CONSTANTS = {*range(13), 24, 30, 52, 60, 365, 1024, 3600, *(10**power for power in range(2, 13))}
_LARGEST = 10**18
_SYNTAX = "use only finding ids, numbers, + - * / and parentheses"


class BadArithmetic(Exception):
    """Why it cannot be computed, in words for the writer."""


@dataclass(frozen=True)
class Calculation:
    result: Quantity
    printed: str
    working: str
    findings: list[Evidence]
    given: list[Decimal]
    """The numbers that it takes from the request, or as constants."""


def calculate(expression: str, briefing: Briefing) -> Calculation:
    text = expression.translate(_SIGNS).strip()
    operands: dict[str, Quantity] = {}
    shown: dict[str, str] = {}
    asked = {abs(figure.value) for figure in find_quantities(briefing.request, briefing.lang)}
    for index, number in enumerate(reversed(find_numbers(text, briefing.lang))):
        value, (start, end) = abs(number.value), number.digits
        if number.scale or not number.is_bare:
            raise BadArithmetic("write plain numbers, with no unit")
        if value not in asked and value not in _CONSTANTS:
            raise BadArithmetic(f"{text[start:end]} is not in the request: use a finding's id")
        operands[f"n{index}"] = Quantity(0, 0, value, "")
        shown[f"n{index}"] = format_number(value, briefing.lang, _decimals(value))
        text = f"{text[:start]}n{index}{text[end:]}"
    given = [operand.value for operand in operands.values()]

    findings = []
    for name in dict.fromkeys(re.findall(r"\bf\d{1,4}\b", text)):
        finding = briefing.finding(int(name[1:]))
        if finding is None or finding.figure is None:
            raise BadArithmetic(f"{name} is not a finding with one figure")
        findings.append(finding)
        operands[name], shown[name] = finding.figure, finding.value
    if not findings:
        raise BadArithmetic("it uses no finding")

    try:
        tree = ast.parse(text, mode="eval")
        result = _evaluate(tree.body, operands)
    except (SyntaxError, ValueError):
        raise BadArithmetic(_SYNTAX) from None
    except ArithmeticError:
        raise BadArithmetic("it divides by zero") from None
    if abs(result.value) >= _LARGEST:
        raise BadArithmetic("the result is too large to mean anything")
    printed, is_exact = _print(result, briefing.lang)
    steps = re.sub(r"\w+", lambda name: shown[name[0]], ast.unparse(tree).translate(_SHOWN))
    working = f"{steps} {'=' if is_exact else '≈'} {printed}"
    return Calculation(result, printed, working, findings, given)


def _evaluate(node: ast.expr, operands: dict[str, Quantity]) -> Quantity:
    match node:
        case ast.Name(name) if name in operands:
            return operands[name]
        case ast.UnaryOp(ast.USub(), operand):
            inner = _evaluate(operand, operands)
            return replace(inner, value=-inner.value)
        case ast.BinOp(left, ast.Add() | ast.Sub() as sign, right):
            first, second = _evaluate(left, operands), _evaluate(right, operands)
            _check_same_unit(first, second)
            value = first.value + (second.value if isinstance(sign, ast.Add) else -second.value)
            unit = first.unit or second.unit
            # Two percentages differ by points.
            unit = None if unit and unit.measure == PERCENT else unit
            return Quantity(0, 0, value, "", unit, first.per if first.per == second.per else None)
        case ast.BinOp(left, ast.Mult(), right):
            first, second = _evaluate(left, operands), _evaluate(right, operands)
            if first.is_money and second.is_money:
                raise BadArithmetic("it multiplies money by money")
            money = next((one.unit for one in (first, second) if one.is_money), None)
            return Quantity(0, 0, first.value * second.value, "", money)
        case ast.BinOp(left, ast.Div(), right):
            first, second = _evaluate(left, operands), _evaluate(right, operands)
            if first.measure == second.measure or (first.is_money and second.is_money):
                _check_same_unit(first, second)
            money = first.unit if first.is_money and not second.is_money else None
            return Quantity(0, 0, first.value / second.value, "", money)
    raise BadArithmetic(_SYNTAX)


def _check_same_unit(first: Quantity, second: Quantity) -> None:
    for one, other in ((first.unit, second.unit), (first.per, second.per)):
        if one and other and one != other:
            raise BadArithmetic("its figures are in different units: convert one first")


def _decimals(value: Decimal) -> int:
    return max(0, -int(value.normalize().as_tuple().exponent))


def _print(result: Quantity, lang: Language) -> tuple[str, bool]:
    """To two decimals, or to three digits below 1; and whether that is exact."""
    value = rounded(result.value, max(2, 2 - result.value.adjusted()))
    decimals = _decimals(value)
    if result.is_money:
        text = format_money(value, result.measure, lang, decimals and max(2, decimals))
    else:
        text = format_number(value, lang, decimals)
    return text.replace("-", "−"), value == result.value
