"""Orders of several lines, whose total is repeated on each line or given on the first only."""

import re
from collections import defaultdict

from agentlab.data.parsing import vocabulary as v
from agentlab.data.parsing.roles import Figure, is_document
from agentlab.data.parsing.words import mentions, words
from agentlab.data.sources.table import MONEY, RawColumn, RawTable

_PAST_CHANCE = 3
"""With fewer orders, equal or blank amounts may be an accident."""
_BEYOND_DOUBT = 20
_OF_A_LINE = (*MONEY, Figure.QUANTITY)


def order_column(table: RawTable) -> RawColumn | None:
    """An order's number rather than a payment's or a line's, which would be finer."""

    def is_order(column: RawColumn) -> bool:
        name = column.name
        named = is_document(name) or words(name) in (("number",), ("num",), ("numero",))
        if column.holds_dates or mentions(name, v.LINE, v.SHIPPING) or name in v.DATE:
            return False
        if column.holds_numbers and (column.figure in _OF_A_LINE or not column.notation.whole):
            return named and column.figure is Figure.IDENTIFIER
        numbered = column.share(re.compile(r"#\S*[0-9]+").fullmatch) > 0.9
        return numbered or (named and column.share(re.compile("[0-9]").search) > 0.5)

    found = [column for column in table.columns if is_order(column)]
    fullest = max((column.filled for column in found), default=0)
    found = [column for column in found if 2 * column.filled >= fullest]
    return min(found, key=lambda column: column.name not in v.ORDER, default=None)


class Orders:
    """The sample's orders that have several lines."""

    def __init__(self, table: RawTable) -> None:
        self._table = table
        self.column = order_column(table)
        lines = defaultdict(list)
        for row, order in enumerate(self.column.cells if self.column else ()):
            if self.column and order in self.column.counts:
                lines[order].append(row)
        self._lines = [rows for rows in lines.values() if len(rows) > 1]

    def repeats(self, amount: RawColumn) -> bool:
        """The same on every line of an order, whose lines are not mere duplicates."""
        if not self._lines or self._share_alike(amount) < 0.98:
            return False
        if not names_an_order(amount) and min(len(self._lines), amount.distinct) < _PAST_CHANCE:
            return False
        details = (
            column
            for column in self._table.columns
            if column.figure in _OF_A_LINE or mentions(column.name, v.PRODUCT, v.PROSE)
        )
        return any(column.filled and self._share_alike(column) <= 0.5 for column in details)

    def surely_repeats(self, amount: RawColumn) -> bool:
        named = names_an_order(amount) or v.GRAND_TOTAL.spell(amount.name)
        return named or min(len(self._lines), amount.distinct) >= _BEYOND_DOUBT

    def gives_once(self, column: RawColumn) -> bool:
        named = names_an_order(column) or v.GRAND_TOTAL.spell(column.name)
        enough = len(self._lines) >= (1 if named else _PAST_CHANCE)
        return enough and self._is_on_one_line(column)

    def describing(self) -> list[RawColumn]:
        """The columns that are filled on one line of an order at most."""
        return [column for column in self._table.columns if self._is_on_one_line(column)]

    def _is_on_one_line(self, column: RawColumn) -> bool:
        given = {sum(column.cells[row] in column.counts for row in rows) for rows in self._lines}
        return max(given, default=0) == 1

    def _share_alike(self, column: RawColumn) -> float:
        values = ({column.cells[row] for row in rows} for rows in self._lines)
        return sum(len(found) == 1 and None not in found for found in values) / len(self._lines)


def names_an_order(amount: RawColumn) -> bool:
    name = amount.name
    return mentions(name, v.ORDER, v.SUBTOTAL) and not mentions(name, v.LINE, v.PRODUCT)
