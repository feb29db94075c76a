"""Tables in which sales are only some of the movements: account books and bank statements."""

from collections import Counter

from agentlab.data.guess.arithmetic import Amount, Numbers
from agentlab.data.guess.kinds import excluding
from agentlab.data.guess.revenue import TWIN_GAP
from agentlab.data.guess.statuses import Statuses
from agentlab.data.options import ReadOptions
from agentlab.data.parsing import vocabulary as v
from agentlab.data.parsing.statuses import RETURN
from agentlab.data.parsing.words import mentions
from agentlab.data.questions import Answer, Doubt
from agentlab.data.recipe import Choice, LeaveOut, Recipe, quoted
from agentlab.data.sources.table import RawColumn, RawTable

_SIDES = "A sale is a credit, and a return a debit."
_MOST_RETURNS = 0.3
"""Past this share of the rows, negative amounts are more likely spending than returns."""
_LEAST_NEGATIVE_ROWS = 3


def with_sales_accounts(recipe: Recipe, table: RawTable) -> Recipe | None:
    """In French, Belgian and Spanish books, sales are the accounts 70."""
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
    revenue = Choice(value=balance, name=f"{credits[0]} - {debits[0]}".replace('"', ""), why=_SIDES)
    return recipe.edited(revenue=revenue, leave_out=(rule,), tax="excluded")


def refuse_mixed_movements(
    amount: Amount, numbers: Numbers, statuses: Statuses, options: ReadOptions
) -> None:
    """Negative rows stay in as returns, unless they look like money spent or moved."""
    table = numbers.table
    negatives = [row for row, value in enumerate(amount.values) if value and value < 0]
    if statuses.returns:
        column, labels = statuses.returns
        negatives = [row for row in negatives if column.cells[row] not in labels]
    weight = -sum(amount.values[row] or 0 for row in negatives)
    if numbers.quantities or options.where or options.all_rows or weight <= TWIN_GAP * amount.size:
        return
    cause = f"{table.name}: the negative rows of {amount.name!r} may be spending, not returns."
    kept = Answer("negative rows are returns", measure=amount.name)
    for column in table.columns:
        if column.name in v.KIND and (kinds := _only_on(negatives, column)):
            without_them = (excluding(column, kinds),)
            raise Doubt(cause, [Answer("without those kinds", where=without_them), kept])
    many = len(negatives) >= max(_LEAST_NEGATIVE_ROWS, _MOST_RETURNS * amount.filled)
    is_dated = any(column.holds_dates for column in table.columns)
    if is_dated and (many or any(v.BALANCE.spell(header) for header in table.headers)):
        raise Doubt(cause, [Answer("money in only", where=(f"{amount.name}>0",)), kept])


def _only_on(rows: list[int], column: RawColumn) -> list[str]:
    """The labels that no other row has, and that do not say "refund" or "discount"."""
    uses = Counter(column.cells[row] for row in rows)
    own = [label for label, count in column.counts.items() if uses[label] == count]
    return [label for label in own if not mentions(label, RETURN, v.REFUND, v.DISCOUNT)]
