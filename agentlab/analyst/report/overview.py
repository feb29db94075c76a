"""The key figures, the breakdown tables, and how the file was read."""

from collections.abc import Iterator, Sequence
from decimal import Decimal

from agentlab.analyst.report.facts import Breakdown, Facts
from agentlab.analyst.report.wording import Wording, table
from agentlab.analyst.sales import Totals
from agentlab.figures.escaping import escape
from agentlab.figures.formatting import format_day

_LEAST_SHARE_SAID = Decimal("0.001")


def scope(facts: Facts, words: Wording) -> str:
    reading = facts.reading
    if reading.first_day and reading.last_day:
        first, last = (format_day(day, words.lang) for day in (reading.first_day, reading.last_day))
    elif facts.months:
        first, last = words.month(min(facts.months)), words.month(max(facts.months))
    else:
        return words("scope_undated")
    return words("scope_single" if first == last else "scope", first=first, last=last)


def key_figures(facts: Facts, words: Wording) -> Iterator[str]:
    yield words("key_total", amount=words.money(facts.total.amount))
    if facts.total.quantity is not None:
        yield words("key_units", units=words.number(facts.total.quantity))
    for breakdown in facts.member_breakdowns:
        if len(breakdown.top) > 1:
            amount = breakdown.top[breakdown.leader].amount
            yield words(
                "key_leader" if breakdown.has_clear_leader else "key_joint_leader",
                column=breakdown.column,
                member=breakdown.leader,
                amount=words.money(amount),
                share=share_clause(amount, facts, words),
            )
    if facts.total.amount < 0:
        yield words("key_negative")
    if largest := facts.dominant_row:
        phrase = "key_row_offset" if largest > facts.total.amount else "key_row_dominates"
        yield words(phrase, amount=words.money(largest))


def share_clause(amount: Decimal, facts: Facts, words: Wording) -> str:
    share = facts.share(amount)
    if share is None or share < _LEAST_SHARE_SAID:
        return ""
    return words.plain("share_clause", share=words.percent(share))


def breakdown_table(breakdown: Breakdown, facts: Facts, words: Wording) -> str:
    lines = [(escape(label), cell) for label, cell in breakdown.top.items()]
    lines += [(words(name), cell) for name, cell in breakdown.remainders.items()]
    heading = words("by_column", column=breakdown.column)
    header = words.column_title(breakdown.column)
    return f"### {heading}\n\n{totals_table(header, lines, facts, words)}"


def totals_table(
    header: str, lines: Sequence[tuple[str, Totals]], facts: Facts, words: Wording
) -> str:
    """Lines that add up to the total, with their share and units where those exist."""
    has_shares = any(facts.share(cell.amount) for _, cell in lines)
    has_units = facts.total.quantity is not None

    def cells(label: str, cell: Totals) -> Iterator[str]:
        yield from (label, words.money(cell.amount))
        if has_shares:
            share = facts.share(cell.amount)
            yield "" if share is None else words.percent(share)
        if has_units:
            yield "" if cell.quantity is None else words.number(cell.quantity)

    headers = [header, words("amount"), *[words("share")] * has_shares]
    headers += [words("units")] * has_units
    rows = [*lines, (f"**{words('total')}**", facts.total)]
    return table(headers, (list(cells(label, cell)) for label, cell in rows))


def warnings(facts: Facts, words: Wording) -> list[str]:
    texts = [getattr(warning, words.lang) for warning in facts.reading.warnings]
    return [words("warning", text=" ".join(texts))] if texts else []


def how_read(facts: Facts, words: Wording) -> Iterator[str]:
    """Plain text. These figures are about rows, which the totals can neither prove nor refute."""
    reading = facts.reading
    yield words.plain("read_source", source=reading.source, rows=words.number(reading.rows))
    yield from (getattr(note, words.lang) for note in reading.notes)
    if reading.quantity:
        yield words.plain("read_quantity", header=reading.quantity)
    if reading.date_column:
        yield words.plain("read_date", header=reading.date_column)
    if columns := [each.column for each in facts.breakdowns]:
        yield words.plain("read_breakdowns", headers=", ".join(columns))
    if reading.currency is None:
        yield words.plain("read_no_currency")
