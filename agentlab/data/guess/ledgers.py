"""Tables in which sales are only some of the movements: account books and bank statements."""

from agentlab.data.guess.arithmetic import Amount, Numbers
from agentlab.data.guess.statuses import Statuses
from agentlab.data.options import ReadOptions
from agentlab.data.parsing import vocabulary as v
from agentlab.data.questions import Answer, Doubt
from agentlab.data.recipe import Choice, LeaveOut, quoted
from agentlab.data.sources.table import RawTable

_MOST_RETURNS = 0.3
"""Past this share of the rows, negative amounts are more likely spending than returns."""
_LEAST_NEGATIVE_ROWS = 3


def sales_accounts(table: RawTable) -> dict[str, object] | None:
    """The parts of a recipe. In French, Belgian and Spanish books, sales are the accounts 70."""
    credits, debits = (
        [quoted(c.name) for c in table.columns if side.spell(v.AMOUNT.removed_from(c.name))]
        for side in (v.CREDIT, v.DEBIT)
    )
    accounts = [
        quoted(column.name)
        for column in table.columns
        if column.name in v.ACCOUNT and column.share(lambda cell: cell[:3].isdigit()) > 0.9
        if any(cell.strip().startswith("70") for cell in column.counts)
    ]
    if not (credits and debits and accounts):
        return None
    balance = f"coalesce({credits[0]}, 0) - coalesce({debits[0]}, 0)"
    rule = LeaveOut(
        reason="other_account",
        when=f"NOT coalesce({accounts[0]}, '') LIKE '70%'",
        why="Sales are the accounts 70.",
    )
    return {
        "revenue": Choice(value=balance, why="A sale is a credit, and a return a debit."),
        "leave_out": (rule,),
        "tax": "excluded",
    }


def refuse_mixed_movements(
    amount: Amount, numbers: Numbers, statuses: Statuses, options: ReadOptions
) -> None:
    negatives = sum(value < 0 for value in amount.values if value)
    explained = numbers.quantities or statuses.returns or options.where or options.all_rows
    is_dated = any(column.holds_dates for column in numbers.table.columns)
    if (
        explained
        or not is_dated
        or negatives < max(_LEAST_NEGATIVE_ROWS, _MOST_RETURNS * amount.filled)
    ):
        return
    raise Doubt(
        f"{numbers.table.name}: {amount.name!r} is negative on so many rows that they may be"
        " spending rather than returns.",
        [
            Answer("money in only", where=(f"{amount.name}>0",)),
            Answer("negative rows are returns", measure=amount.name),
        ],
    )
