"""A column of kinds, such as "Type", that mixes sales with returns, payouts, fees or a budget."""

import re

from agentlab.data.options import ReadOptions
from agentlab.data.parsing import statuses as s
from agentlab.data.parsing import vocabulary as v
from agentlab.data.parsing.words import Terms, mentions, without
from agentlab.data.questions import Answer, Doubt, listed
from agentlab.data.recipe import quoted
from agentlab.data.sources.table import RawColumn, RawTable
from agentlab.figures.text import fold

RETURN = "return"
"""Not a reason to leave a row out: it stays, as a negative."""
_OF_A_PROCESSOR = {"payout", "fee", "hold", RETURN}
"""Beside these, a "Payment" is the sale."""
_CODES = re.compile(r"\b([0-9]+|[A-Z])\b")
"""Of "3 - Credit note B"."""


def kind_reasons(column: RawColumn, table: RawTable, options: ReadOptions) -> dict[str, str]:
    """Why each label is no sale. Among ways to pay, "Transfer" is none of these."""
    is_status = column.name in v.STATUS and column.name not in v.KIND
    subject = v.LINE.removed_from(column.name) if column.name in v.KIND else column.name
    if is_status or mentions(subject, v.SIDE_STATUS, v.PRODUCT, v.RANGE, v.PROSE):
        return {}
    reasons = {label: reason for label in column.counts if (reason := _reason(label, column))}
    others = [label for label in column.counts if label not in reasons]
    sales = [label for label in others if _says(label, s.SALE, column)]
    payments = [label for label in others if label in s.PAYMENT and label not in sales]
    if any(map(s.COLLECTED.spell, reasons)):
        sales += filter(s.PRINCIPAL.spell, others)
    earlier = []
    if any(label in s.INVOICE for label in sales):
        reasons |= dict.fromkeys(payments, "not_a_sale")  # They settle those invoices.
        earlier = [
            each for each in others if each in s.BEFORE_THE_INVOICE and each not in s.INVOICE
        ]
    elif not sales and _OF_A_PROCESSOR & set(reasons.values()):
        sales = payments
    if not sales:
        if column.name not in v.KIND or not others:
            return {}
        # With no word for a sale, "Purchase" is the customer's.
        reasons = {
            label: reason
            for label, reason in reasons.items()
            if reason in ("payout", RETURN) or label in v.EXPENSE
        }
        others = [label for label in column.counts if label not in reasons]
        sales = others if len(others) == 1 else []

    unknown = [label for label in others if label not in sales and label not in reasons]
    left_out = [label for label in reasons if reasons[label] not in (RETURN, "quote")]
    filtered = any(fold(text).startswith(fold(column.name)) for text in options.where)
    if filtered or options.all_rows:
        return reasons
    if earlier:
        raise Doubt(
            f"{table.name}: {listed(earlier)} in {column.name!r} may repeat the invoices.",
            [
                Answer("without them", where=(excluding(column, earlier),)),
                Answer("with them", where=(_among(column, [*others, *reasons]),)),
            ],
        )
    if unknown and left_out:
        raise Doubt(
            f"{table.name} mixes sales with other rows, and {listed(unknown)} in"
            f" {column.name!r} may be either.",
            [
                Answer("without them", where=(excluding(column, unknown),)),
                Answer("with them", where=(excluding(column, left_out),)),
            ],
        )
    return reasons


def excluding(column: RawColumn, labels: list[str]) -> str:
    """As `--where` takes it."""
    return _among(column, labels, "!=")


def _among(column: RawColumn, labels: list[str], operator: str = "=") -> str:
    values = (quoted(label) if "," in label else label for label in map(str.strip, labels))
    return f"{column.name}{operator}{','.join(dict.fromkeys(values))}"


def _reason(label: str, column: RawColumn) -> str | None:
    if s.RETURN.spell(without(_CODES.sub("", label), s.SALE, s.PAYMENT)):
        return RETURN
    if s.COLLECTED.spell(label) and column.name in v.KIND and column.name not in v.TAX:
        return "not_a_sale"
    fitting = (reason for reason, terms in s.OTHER_KINDS.items() if _says(label, terms, column))
    return None if label in s.NEGATION else next(fitting, None)


def _says(label: str, terms: Terms, column: RawColumn) -> bool:
    """Under a header that does not say "type", the label must be that word and no more."""
    return label in terms if column.name in v.KIND else terms.spell(label)
