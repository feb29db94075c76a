"""The rows that are not sales that happened: cancelled, draft, lost, a payout, a budget line."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from agentlab.data.options import ReadOptions
from agentlab.data.parsing import statuses as s
from agentlab.data.parsing import vocabulary as v
from agentlab.data.parsing.roles import Figure
from agentlab.data.parsing.words import Terms, mentions, without
from agentlab.data.questions import Answer, Doubt, listed
from agentlab.data.recipe import LeaveOut, literal, quoted
from agentlab.data.sources.table import RawColumn, RawTable
from agentlab.figures.text import fold

_MOST_STATUSES = 60
_YES = frozenset(["1", "1.0", "true", "yes", "y", "x", "oui", "vrai", "si", "sim", "ja"])
_NO = frozenset(["0", "0.0", "false", "no", "n", "non", "faux", "nao", "nein"])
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

    def leave_out(self, column: RawColumn, labels: list[str], reason: str, when: str) -> None:
        why = _WHY.get(reason, f"By {column.name!r}, these rows are not sales that happened.")
        self.rules.append(LeaveOut(reason=reason, when=when, why=why))
        for row, cell in enumerate(column.cells):
            if cell in labels:
                self.counted[row] = False


def find_statuses(table: RawTable, options: ReadOptions) -> Statuses:
    found = Statuses([True] * len(table.sample))
    has_refund_amounts = any(
        column.figure is Figure.REFUND and column.holds_numbers and not _is_flag(column)
        for column in table.columns
    )
    for column in table.columns:
        if s.IS_RETURN.spell(column.name) and _is_flag(column):
            found.returns = column, [label for label in column.counts if fold(label) in _YES]
            continue
        if reason := _flagged_reason(column):
            if reason != "refunded" or not has_refund_amounts:
                _leave_out_flagged(found, column, reason)
            continue
        if column.holds_numbers or column.distinct > _MOST_STATUSES:
            continue
        reasons = _status_reasons(column) | _kind_reasons(column, table, options)
        if reasons or _is_status(column) or column.name in v.KIND:
            _watch_labels(table, column)
        for reason in dict.fromkeys([*reasons.values(), *_usual_reasons(column)]):
            labels = [label for label in reasons if reasons[label] == reason]
            if reason == "return":
                found.returns = column, labels
            elif reason != "refunded" or not (
                has_refund_amounts or _are_negative(table, column, labels)
            ):
                usual = s.USUAL_LABELS.get(reason, ()) if _is_status(column) else ()
                found.leave_out(column, labels, reason, among(column, [*labels, *usual]))
        if "won" in map(_deal_outcome, column.counts) and _is_stage(column):
            won = [label for label in column.counts if _deal_outcome(label) == "won"]
            others = [label for label in column.cells if label not in won]
            when = f"NOT {among(column, won)} OR {quoted(column.name)} IS NULL"
            found.leave_out(column, list(set(others)), "open", when)  # type: ignore[arg-type]
    if options.all_rows:
        return Statuses([True] * len(table.sample), found.rules)
    if not any(found.counted):  # The user will be asked, and must be shown a total.
        found.counted = [True] * len(table.sample)
    return found


def among(column: RawColumn, labels: list[str]) -> str:
    spellings = dict.fromkeys(literal(label.strip().lower()) for label in labels)
    return f"lower({quoted(column.name)}) IN ({', '.join(spellings)})"


def _watch_labels(table: RawTable, column: RawColumn) -> None:
    cell = quoted(column.name)
    known = ", ".join(literal(label) for label in set(column.cells) if label)
    table.watch_for(f"{cell} NOT IN ({known})" if known else f"{cell} IS NOT NULL", cell)


def _is_status(column: RawColumn) -> bool:
    """ "State" and "Estado" are mostly places."""
    named = column.name in v.STATUS and column.name not in v.PLACE
    return named and not mentions(column.name, v.SIDE_STATUS, v.REFUND)


def _is_stage(column: RawColumn) -> bool:
    outcomes = set(map(_deal_outcome, column.counts))
    return column.name not in v.SIDE_STATUS and (column.name in v.STATUS or "lost" in outcomes)


def _deal_outcome(label: str) -> str | None:
    if label in s.NEGATION:
        return None
    return "won" if label in s.WON else "lost" if label in s.LOST else None


def _usual_reasons(column: RawColumn) -> Iterator[str]:
    """So that a saved recipe holds for the first month that has a cancelled order."""
    if _is_status(column):
        yield from s.USUAL_LABELS


def _status_reasons(column: RawColumn) -> dict[str, str]:
    labels = list(column.counts)
    reasons = {
        label: reason
        for label in labels
        for reason, terms in reversed(s.NOT_HAPPENED.items())
        if label in terms and label not in s.NEGATION
    }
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


def _kind_reasons(column: RawColumn, table: RawTable, options: ReadOptions) -> dict[str, str]:
    """Only beside a label that says "sale": elsewhere, "Transfer" is a way to pay."""
    labels = list(column.counts)
    if column.name in v.SIDE_STATUS or mentions(column.name, v.PRODUCT, v.RANGE, v.PROSE):
        return {}
    named = mentions(column.name, v.KIND, v.STATUS)

    def is_of(label: str, terms: Terms) -> bool:
        return label in terms if named else terms.spell(label)

    reasons = {
        label: reason
        for label in labels
        for reason, terms in reversed(s.OTHER_KINDS.items())
        if is_of(label, terms) and label not in s.NEGATION
    }
    reasons |= {
        label: "return" for label in labels if s.RETURN.spell(without(label, s.SALE) or label)
    }
    others = [label for label in labels if label not in reasons]
    sales = [label for label in others if is_of(label, s.SALE)]
    payments = [label for label in others if label in s.PAYMENT and label not in sales]
    if column.name in v.STATUS and column.name not in v.KIND:
        return {label: "return" for label in reasons if reasons[label] == "return"}
    if not sales and {"payout", "fee", "hold", "return"} & set(reasons.values()):
        sales = payments
    elif any(label in s.INVOICE for label in sales):
        reasons |= dict.fromkeys(payments, "not_a_sale")  # They settle those invoices.
    if not sales and column.name in v.KIND and others:
        # With no word for a sale, "Purchase" is the customer's, and "Transfer" a way to pay.
        reasons = {
            label: reason
            for label, reason in reasons.items()
            if reason in ("payout", "return") or label in v.EXPENSE
        }
        others = [label for label in labels if label not in reasons]
        sales = others if len(others) == 1 else []
    elif not sales:
        return {}
    unknown = [label for label in others if label not in sales and label not in reasons]
    is_ledger = bool(set(reasons.values()) - {"return", "quote"})
    settled = options.all_rows or any(fold(w).startswith(fold(column.name)) for w in options.where)
    if unknown and is_ledger and not settled:
        raise Doubt(
            f"{table.name} mixes sales with other rows, and {listed(unknown)} in"
            f" {column.name!r} may be either.",
            [
                Answer("without them", where=(where_flag(column, "!=", unknown),)),
                Answer("with them", where=(where_flag(column, "!=", _left_out(reasons)),)),
            ],
        )
    return reasons


def _left_out(reasons: dict[str, str]) -> list[str]:
    return [label for label, reason in reasons.items() if reason != "return"]


def where_flag(column: RawColumn, operator: str, labels: list[str]) -> str:
    values = (quoted(label) if "," in label else label for label in map(str.strip, labels))
    return f"{column.name}{operator}{','.join(values)}"


def _are_negative(table: RawTable, column: RawColumn, labels: list[str]) -> bool:
    """Such rows are the returns themselves, which stay in."""
    rows = [row for row, cell in enumerate(column.cells) if cell in labels]
    sold = (Figure.REVENUE, Figure.AMOUNT, Figure.QUANTITY)
    for other in table.columns:
        if other.figure in sold and other.holds_numbers:
            values = other.estimates(".")
            if 2 * sum((values[row] or 0) < 0 for row in rows) > len(rows):
                return True
    return False


def _is_flag(column: RawColumn) -> bool:
    return bool(column.counts) and set(map(fold, column.counts)) <= _YES | _NO


def _flagged_reason(column: RawColumn) -> str | None:
    """For a column such as "Cancelled" or "Voided at", whose header is the status."""
    rest = without(column.name, s.FLAG_FILLER)
    reason = next((reason for reason, terms in s.FLAGS.items() if terms.spell(rest)), None)
    dated = reason == "cancelled" and column.holds_dates
    return reason if dated or _is_flag(column) else None


def _leave_out_flagged(found: Statuses, column: RawColumn, reason: str) -> None:
    if column.holds_dates:
        found.leave_out(column, list(column.counts), reason, f"{quoted(column.name)} IS NOT NULL")
    elif labels := [c for c in column.counts if fold(c) in (_NO if reason == "lost" else _YES)]:
        found.leave_out(column, labels, reason, among(column, labels))
