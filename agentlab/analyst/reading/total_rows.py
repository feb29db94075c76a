"""Rows that add up other rows. A label raises the suspicion; the sums decide."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from agentlab.analyst.reading import vocabulary as v
from agentlab.analyst.reading.columns import Column
from agentlab.analyst.reading.plan import Plan
from agentlab.analyst.reading.query import numbered, row_amount
from agentlab.analyst.reading.roles import Role, is_document, is_total
from agentlab.analyst.reading.table import exact
from agentlab.analyst.reading.words import fold
from agentlab.errors import UserError

SUSPECT_LABEL = f"{v.TOTAL_LABEL}|[^a-z0-9]*{v.SUMMARY}[^a-z0-9]*"
_MOST_SUSPECTS = 100_000
_MOST_GROUPS_PER_TOTAL = 400


@dataclass(frozen=True)
class _Suspect:
    rank: int
    amount: Decimal | None
    running: Decimal
    """The sum of the rows up to and including this one."""
    labels: tuple[str, ...]
    blanks: tuple[bool, ...]

    @property
    def words(self) -> list[str]:
        return [label for label in self.labels if re.fullmatch(SUSPECT_LABEL, label)]

    @property
    def bare(self) -> bool:
        """ "Total" or "Sous-total", as opposed to "Total Sport"."""
        return any(re.fullmatch(rf"\W*{v.TOTAL}\W*", label) for label in self.words)


def find_total_rows(plan: Plan) -> list[int]:
    """Their ranks. Notes whether they agree with the rows that they add up."""
    suspects, rows, overall = _suspects(plan)
    members = {fold(value) for column in _keys(plan) for value in column.values}
    certain = {s for s in suspects if _is_certain(s, members, rows, overall)}
    slack = Decimal("0.5" if all(c.notation.whole for c in plan.money) else "0.005")
    sums = _Sums(suspects, rows, overall, slack)
    worded = [s for s in suspects if s in certain or (s.words and _may_be_total(s))]
    unworded = _subtotals_without_words(sums, worded)
    agreeing = sums.agreeing([*worded, *unworded], certain)
    totals = certain | agreeing
    totals |= sums.lone_grand_total(totals)
    totals |= _footer(suspects, totals, rows)
    if not totals:
        return []

    notes, kept = plan.table.notes, overall - sum(s.amount or 0 for s in totals)
    failed = sorted((s for s in certain - agreeing if s.amount), key=lambda s: -abs(s.amount or 0))
    failed = [s for s in failed if any(map(is_total, s.words))]
    for total in failed[:1]:
        if any(abs(kept - levels * (total.amount or 0)) <= 2 * slack for levels in (2, 3, 4)):
            raise UserError(
                f"{plan.table.name}: its rows add up to a multiple of its total row, so groups"
                " and their details share a column.",
                hint="Export the pivot table in tabular form, or without its subtotals.",
            )
    if failed:
        notes.add("totals_differ", count=len(totals), stated=failed[0].amount, amount=kept)
    else:
        notes.add("totals_agree" if totals - certain or agreeing else "totals", count=len(totals))
    return sorted(total.rank for total in totals)


class _Sums:
    def __init__(self, suspects: list[_Suspect], rows: int, overall: Decimal, slack: Decimal):
        self.suspects, self.rows, self.overall, self.slack = suspects, rows, overall, slack

    def agreeing(self, tried: Sequence[_Suspect], certain: set[_Suspect]) -> set[_Suspect]:
        """Those equal to a run of rows that ends, or starts, beside them."""
        ordered = sorted(tried, key=lambda suspect: suspect.rank)
        above = self._scan(ordered, certain, downwards=True)
        return above | self._scan(ordered[::-1], certain | above, downwards=False)

    def lone_grand_total(self, totals: set[_Suspect]) -> set[_Suspect]:
        """A last row with no word, equal to all the others."""
        last = self.suspects[-1] if self.suspects else None
        if last is None or last.rank < self.rows or last in totals or not last.amount:
            return set()
        others = self.overall - last.amount - sum(s.amount or 0 for s in totals)
        rows = self.rows - 1 - len(totals)
        return (
            {last}
            if rows > 1 and any(last.blanks) and self._equal(last.amount, others, rows)
            else set()
        )

    def _scan(
        self, ordered: list[_Suspect], known: set[_Suspect], *, downwards: bool
    ) -> set[_Suspect]:
        found: set[_Suspect] = set()
        # Where a run may start: the data rows seen so far, and their sum.
        starts, removed = [(0, Decimal(0))], Decimal(0)
        for suspect in ordered:
            amount = suspect.amount or Decimal(0)
            before = suspect.running - amount if downwards else self.overall - suspect.running
            seen = suspect.rank - 1 if downwards else self.rows - suspect.rank
            count, total = seen - (len(starts) - 1), before - removed
            # "Total Sport" may be a customer: it takes more to call it a total.
            plain = suspect in known or suspect.bare or any(suspect.blanks)
            least = 1 if suspect in known or any(suspect.blanks) else 2
            if (downwards or (plain and suspect.words)) and any(
                count - n >= least and self._equal(amount, total - start, count - n)
                for n, start in [starts[0], *starts[-_MOST_GROUPS_PER_TOTAL:]]
            ):
                found.add(suspect)
            if suspect in found or suspect in known:
                starts.append((count, total))
                removed += amount
        return found

    def _equal(self, stated: Decimal, summed: Decimal, rows: int) -> bool:
        """Rounded rows may miss their rounded total a little."""
        return abs(stated - summed) <= min(self.slack * rows, abs(stated) / 1000)


def _keys(plan: Plan) -> list[Column]:
    """The columns where a total row leaves a blank or puts its word."""
    dated = plan.timeline.columns if plan.timeline else ()
    first = next(column for column in plan.columns if column.values or column is plan.columns[-1])
    documents = [c for c in plan.columns if is_document(c.name) and c.role is Role.IDENTIFIER]
    worded = [c for c in plan.columns if not c.typed and any(map(is_total, c.values))]
    keys = dict.fromkeys([first, *dated, *plan.dimensions, *documents, *worded])
    return [column for column in keys if column not in plan.money]


def _suspects(plan: Plan) -> tuple[list[_Suspect], int, Decimal]:
    """With the number of rows in the table, and their sum."""
    table, keys = plan.table, _keys(plan)
    if not keys:
        return [], 0, Decimal(0)
    [(sampled,)] = table.fetch(f"SELECT count(*) FROM {table.sample}")
    usual = [2 * column.filled >= sampled for column in keys]
    names = [f"key_{i}" for i in range(len(keys))]
    texts = ", ".join(
        f"lower(trim(coalesce({c.text}, ''))) AS {n}" for c, n in zip(keys, names, strict=True)
    )
    blanks = [
        f"CASE WHEN {n} = '' THEN 1 ELSE 0 END" for n, u in zip(names, usual, strict=True) if u
    ]
    suspicious = [table.matches(name, SUSPECT_LABEL) for name in names]
    suspicious.append(f"2 * ({' + '.join(blanks) or 0}) >= {max(1, len(blanks))}")
    rows = numbered(plan, f"{row_amount(plan)} AS amount, {texts} FROM {table.relation}")
    found = table.fetch(
        f"SELECT row_rank, amount, running, {', '.join(names)} FROM (SELECT n.*,"
        f" sum(coalesce(amount, 0)) OVER ({table.in_file_order} ROWS UNBOUNDED PRECEDING)"
        f" AS running FROM ({rows}) n) r WHERE {' OR '.join(suspicious)} LIMIT {_MOST_SUSPECTS}"
    )
    if not found:
        return [], 0, Decimal(0)
    [(count, overall)] = table.fetch(
        f"SELECT count(*), sum({row_amount(plan)}) FROM {table.relation}"
    )
    suspects = [
        _Suspect(
            rank,
            None if amount is None else exact(amount),
            exact(running),
            tuple(map(fold, labels)),
            tuple(u and not label for label, u in zip(labels, usual, strict=True)),
        )
        for rank, amount, running, *labels in found
    ]
    return sorted(suspects, key=lambda suspect: suspect.rank), count, exact(overall or 0)


def _is_certain(suspect: _Suspect, members: set[str], rows: int, overall: Decimal) -> bool:
    """A total even if its sum is off: it says so, and is not shaped like a sale."""
    amount, words = abs(suspect.amount or 0), suspect.words
    if not words:
        return False
    rests = [re.sub(rf"\W*\b{v.TOTAL}\b\W*", "", word) for word in words]
    others = len(suspect.labels) - len(words) - sum(not label for label in suspect.labels)
    large = 3 * amount >= abs(overall)
    if not any(map(is_total, words)):
        return suspect.rank > rows - 5 and not others and any(suspect.blanks)
    if any(re.search("^(grand|sub|sous)|general", word) for word in words) and suspect.bare:
        return True
    if any(suspect.blanks):
        return (
            any(rest in members for rest in rests)
            or ((suspect.bare or large) and others <= sum(suspect.blanks))
            or (not others and sum(suspect.blanks) > 1)
        )
    return suspect.bare and not others and suspect.rank == rows and large


def _may_be_total(suspect: _Suspect) -> bool:
    """A company called Total has a date and a product, as any customer does."""
    others = sum(map(bool, suspect.labels)) - len(suspect.words)
    return others <= 2 * (suspect.bare or any(suspect.blanks)) + sum(suspect.blanks)


def _subtotals_without_words(sums: _Sums, worded: list[_Suspect]) -> list[_Suspect]:
    """Rows with the same blanks, if each one equals the rows above it. One alone may be chance."""
    alike = defaultdict(list)
    for suspect in sums.suspects:
        if not suspect.words and suspect.amount:
            alike[suspect.blanks].append(suspect)
    return [
        suspect
        for group in alike.values()
        if len(group) > 1 and set(group) <= sums.agreeing([*worded, *group], set())
        for suspect in group
    ]


def _footer(suspects: list[_Suspect], totals: set[_Suspect], rows: int) -> set[_Suspect]:
    """Tax or average lines between the last total and the end of the table."""
    last = max((total.rank for total in totals), default=rows)
    after = {suspect for suspect in suspects if suspect.rank > last and any(suspect.blanks)}
    return after if len(after) == rows - last else set()
