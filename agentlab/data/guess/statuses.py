"""The rows that are not sales that happened: cancelled, draft, lost, a payout, a budget line."""

from collections.abc import Collection
from dataclasses import dataclass, field

from agentlab.data.guess.kinds import RETURN, kind_reasons
from agentlab.data.options import ReadOptions
from agentlab.data.parsing import statuses as s
from agentlab.data.parsing import vocabulary as v
from agentlab.data.parsing.roles import Figure
from agentlab.data.parsing.words import mentions, without
from agentlab.data.recipe import LeaveOut, literal, quoted
from agentlab.data.sources.table import RawColumn, RawTable
from agentlab.figures.text import fold

_MOST_STATUSES = 60
_YES = frozenset(["1", "1.0", "true", "yes", "y", "x", "oui", "vrai", "si", "sim", "ja"])
_NO = frozenset(["0", "0.0", "false", "no", "n", "non", "faux", "nao", "nein"])
_SOLD = (Figure.REVENUE, Figure.AMOUNT, Figure.QUANTITY)
_WHY = {
    "lost": "Only a deal that was won is a sale.",
    "open": "Only a deal that was won is a sale.",
    "refunded": "The whole sale was given back, and no column says how much.",
}


@dataclass
class Statuses:
    counted: list[bool]
    """For each row of the sample."""
    rules: list[LeaveOut] = field(default_factory=list)
    returns: tuple[RawColumn, list[str]] | None = None
    """A column of kinds, and those of its labels that make a row a return."""

    def leave_out(
        self, column: RawColumn, cells: Collection[str | None], reason: str, when: str
    ) -> None:
        why = _WHY.get(reason, f"By {column.name!r}, these rows are not sales that happened.")
        self.rules.append(LeaveOut(reason=reason, when=when, why=why))
        for row, cell in enumerate(column.cells):
            if cell in cells:
                self.counted[row] = False


def find_statuses(table: RawTable, options: ReadOptions) -> Statuses:
    found = Statuses([True] * len(table.sample))
    for column in table.columns:
        if reason := _flagged_reason(column):
            _apply_flag(found, column, reason, table)
        elif not column.holds_numbers and column.distinct <= _MOST_STATUSES:
            reasons = _status_reasons(column) | kind_reasons(column, table, options)
            if reasons or _is_status(column) or column.name in v.KIND:
                _watch_labels(table, column)
            _apply_reasons(found, column, reasons, table)
            _leave_out_open_deals(found, column)
    if options.all_rows:
        found.returns = None
    # If no row counts, the user is asked, and must be shown the total of them all.
    if options.all_rows or not any(found.counted):
        found.counted = [True] * len(table.sample)
    return found


def _apply_reasons(
    found: Statuses, column: RawColumn, reasons: dict[str, str], table: RawTable
) -> None:
    # The usual labels make a saved recipe hold for the first month that has a cancelled order.
    usual = s.USUAL_LABELS if _is_status(column) else {}
    for reason in dict.fromkeys([*reasons.values(), *usual]):
        labels = [label for label in reasons if reasons[label] == reason]
        if reason == RETURN:
            found.returns = column, labels
        elif reason != "refunded" or not _shows_refunds_otherwise(table, column, labels):
            when = among(column, [*labels, *usual.get(reason, ())])
            found.leave_out(column, labels, reason, when)


def _leave_out_open_deals(found: Statuses, column: RawColumn) -> None:
    won = [label for label in column.counts if _deal_outcome(label) == "won"]
    if won and _is_stage(column):
        when = f"NOT {among(column, won)} OR {quoted(column.name)} IS NULL"
        found.leave_out(column, set(column.cells) - set(won), "open", when)


def among(column: RawColumn, labels: list[str]) -> str:
    spellings = dict.fromkeys(literal(label.strip().lower()) for label in labels)
    return f"lower({quoted(column.name)}) IN ({', '.join(spellings)})"


def _watch_labels(table: RawTable, column: RawColumn) -> None:
    cell = quoted(column.name)
    known = ", ".join(literal(label) for label in set(column.cells) if label)
    table.watch_for(f"{cell} NOT IN ({known})" if known else f"{cell} IS NOT NULL", cell)


def _is_status(column: RawColumn) -> bool:
    """Not "State" or "Estado", which are mostly places."""
    named = column.name in v.STATUS and column.name not in v.PLACE
    return named and not mentions(column.name, v.SIDE_STATUS, v.REFUND)


def _is_stage(column: RawColumn) -> bool:
    outcomes = set(map(_deal_outcome, column.counts))
    return column.name not in v.SIDE_STATUS and (column.name in v.STATUS or "lost" in outcomes)


def _deal_outcome(label: str) -> str | None:
    if label in s.NEGATION:
        return None
    return "won" if label in s.WON else "lost" if label in s.LOST else None


def _status_reasons(column: RawColumn) -> dict[str, str]:
    labels = list(column.counts)
    reasons = {
        label: reason
        for label in labels
        for reason, terms in reversed(s.NOT_HAPPENED.items())
        if label in terms and label not in s.NEGATION
    }
    if column.name in v.STATUS:
        reasons |= {label: "refunded" for label in labels if s.RETURN.spell(label)}
    known = len(reasons) + sum(label in s.HAPPENED for label in labels if label not in reasons)
    speaks_for_itself = known > max(len(reasons), len(labels) / 2)
    if column.name in v.REFUND:  # A refund that failed leaves the sale standing.
        return {label: reason for label, reason in reasons.items() if reason == "refunded"}
    if column.name in v.SIDE_STATUS or not (column.name in v.STATUS or speaks_for_itself):
        reasons = {}
    outcomes = {label: _deal_outcome(label) for label in labels}
    if _is_stage(column) and ("won" in outcomes.values() or column.name in s.PIPELINE):
        reasons |= {label: "lost" for label in labels if outcomes[label] == "lost"}
    return reasons


def _shows_refunds_otherwise(table: RawTable, column: RawColumn, labels: list[str]) -> bool:
    """By their amounts, or by negative rows that are the returns themselves."""
    rows = [row for row, cell in enumerate(column.cells) if cell in labels]
    for other in table.columns:
        if other is column or not other.holds_numbers:
            continue
        values = [other.estimates(".")[row] or 0 for row in rows]
        is_sum = other.name not in v.QUANTITY and not _is_flag(other)
        if other.figure is Figure.REFUND and is_sum and any(values):
            return True
        if other.figure in _SOLD and 2 * sum(value < 0 for value in values) > len(rows):
            return True
    return False


def _is_flag(column: RawColumn) -> bool:
    return all(fold(cell) in _YES or fold(cell) in _NO for cell in column.counts)


def _flagged_reason(column: RawColumn) -> str | None:
    """For a column such as "Cancelled" or "Voided at", whose header is the status."""
    rest = without(column.name, s.FLAG_FILLER)
    reason = next((reason for reason, terms in s.FLAGS.items() if terms.spell(rest)), None)
    if s.IS_RETURN.spell(column.name):
        reason = RETURN
    is_dated = reason == "cancelled" and column.holds_dates
    return reason if reason and (is_dated or _is_flag(column)) else None


def _apply_flag(found: Statuses, column: RawColumn, reason: str, table: RawTable) -> None:
    if column.holds_dates:
        found.leave_out(column, column.counts, reason, f"{quoted(column.name)} IS NOT NULL")
        return
    _watch_labels(table, column)
    labels = [cell for cell in column.counts if fold(cell) in (_NO if reason == "lost" else _YES)]
    _apply_reasons(found, column, dict.fromkeys(labels, reason), table)
