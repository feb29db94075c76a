"""From planned rows to a `Dataset`: the rows that count, and an account of all the others."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Protocol

from sqlglot import exp

from agentlab.data.dataset import (
    ALL_ROWS,
    LEFT_OUT,
    SALES,
    BridgeStep,
    Dataset,
    Engine,
    LeftOut,
    Reading,
)
from agentlab.data.execution.plan import FILE, Layout
from agentlab.data.execution.remarks import Remarks, phrase
from agentlab.data.execution.scope import ROWS, Scope, code_of, whole_scope
from agentlab.data.execution.tally import Tally, exact, run_tally, tally_query
from agentlab.data.questions import Answer, Doubt
from agentlab.data.recipe import Recipe
from agentlab.errors import UserError
from agentlab.figures.currencies import currency_of


class RowEngine(Engine, Protocol):
    """An engine in which `scope.ROWS` is defined."""

    def define(self, name: str, query: exp.Query) -> None:
        """Lets later queries use this one as a table."""


@dataclass(frozen=True)
class Loaded:
    """All that is known of the rows, besides the rows themselves."""

    name: str
    recipe: Recipe
    layout: Layout
    remarks: Remarks

    def with_recipe(self, recipe: Recipe) -> "Loaded":
        return replace(self, recipe=recipe)


def make_dataset(
    engine: RowEngine, loaded: Loaded, sources: Sequence[str], typed_filters: Collection[str]
) -> Dataset:
    recipe = loaded.recipe
    scope = whole_scope(recipe, loaded.layout, engine)
    account = _count(engine, loaded, scope)
    if recipe.where or recipe.start or recipe.end:
        scope.narrow(_dataset(engine, account, sources), typed_filters)
        account = _count(engine, loaded, scope)
    account.check()
    return _dataset(engine, account, sources)


def _count(engine: RowEngine, loaded: Loaded, scope: Scope) -> "_Account":
    recipe, layout = loaded.recipe, loaded.layout
    status = exp.column(LEFT_OUT, quoted=True)
    no_reason = exp.cast(exp.null(), "text")
    by_status = bool(layout.reasons) and not recipe.all_rows

    in_scope = scope.reason(no_reason).is_(exp.null()) if scope.outside else None
    engine.define(ALL_ROWS, exp.select("*").from_(ROWS).where(in_scope))
    is_sale = status.is_(exp.null()) if by_status else None
    engine.define(SALES, exp.select("*").from_(ALL_ROWS).where(is_sale))

    reason = scope.reason(status if by_status else no_reason)
    currency_column = next(iter(recipe.currency_column), None)
    tallies = run_tally(engine, tally_query(layout, reason, currency_column))
    return _Account(loaded, scope, tallies)


def _dataset(engine: RowEngine, account: "_Account", sources: Sequence[str]) -> Dataset:
    recipe, layout, reading = account.recipe, account.layout, account.reading()
    columns = {column.name: column for column in layout.columns}
    return Dataset(
        engine=engine,
        recipe=recipe,
        sources=tuple(sources),
        reading=reading,
        columns=layout.columns,
        roles={
            role: column
            for role, column in layout.roles.items()
            if role != "date" or reading.first_day
        },
        grain=layout.grain if reading.first_day else None,
        breakdowns=tuple(columns[name] for name in recipe.breakdowns),
        shared=frozenset(recipe.share),
    )


def _sum(amounts: Iterable[Decimal]) -> Decimal:
    return exact(sum(amounts, Decimal()))


class _Account:
    def __init__(self, loaded: Loaded, scope: Scope, tallies: Sequence[Tally]) -> None:
        self.loaded = loaded
        self.recipe = loaded.recipe
        self.layout = loaded.layout
        self.scope = scope
        self.tallies = tallies
        self.kept = [tally for tally in tallies if tally.reason is None]
        self.revenue = _sum(tally.revenue for tally in self.kept)
        self.left_out = self._left_out()
        # The commonest first, since a question shows only so many answers.
        by_rows = sorted(self.kept, key=lambda tally: (-tally.rows, tally.currency or ""))
        self.codes = list(dict.fromkeys(code_of(t.currency) for t in by_rows if t.currency))
        self.currency = self.recipe.currency or (self.codes[0] if len(self.codes) == 1 else None)

    def reading(self) -> Reading:
        roles = self.layout.roles
        first_days = [tally.first_day for tally in self.kept if tally.first_day]
        last_days = [tally.last_day for tally in self.kept if tally.last_day]
        reading = Reading(
            source=self.loaded.name,
            recipe=self.recipe.name,
            rows=sum(tally.rows for tally in self.kept),
            revenue=self.revenue if "revenue" in roles else None,
            measure=roles["revenue"].name if "revenue" in roles else None,
            quantity=roles["units"].name if "units" in roles else None,
            date_column=roles["date"].name if first_days else None,
            currency=self.currency,
            first_day=min(first_days, default=None),
            last_day=max(last_days, default=None),
            left_out=self.left_out,
            unused=self._unused(),
            bridge=self._bridge(),
            notes=(),
            warnings=(),
        )
        remarks = self._remarks(reading)
        return replace(reading, notes=tuple(remarks.notes), warnings=tuple(remarks.warnings))

    def _left_out(self) -> tuple[LeftOut, ...]:
        entries = []
        reasons = [*(reason for reason, _ in self.scope.outside), *self.layout.reasons]
        for reason in dict.fromkeys(reasons):
            if tallies := [tally for tally in self.tallies if tally.reason == reason]:
                amount = _sum(tally.plain for tally in tallies) if self.layout.plain else None
                entries.append(LeftOut(reason, sum(tally.rows for tally in tallies), amount))
        return tuple(entries)

    def check(self) -> None:
        """Refuses a total that would mean nothing."""
        name = self.loaded.name
        named = {currency_of(tally.currency) for tally in self.tallies if tally.currency} - {None}
        unnamed = sum(tally.rows for tally in self.kept if not tally.currency and tally.revenue)
        if len(named) > 1 and unnamed:
            raise UserError(
                f"{name} mixes currencies, and {self.recipe.currency_column[0]!r} is empty"
                f" on {unnamed:,} of its sales rows.",
                hint="Fill in their currency, or export one currency at a time.",
            )
        if len(self.codes) > 1 and self.layout.plain:
            raise Doubt(
                f"{name} mixes currencies in {self.recipe.currency_column[0]!r}.",
                [Answer(f"the rows in {code}", currency=code) for code in self.codes],
            )
        if not self.tallies:
            raise UserError(f"{name} has no rows.", hint="Check the export.")
        if not self.kept:
            counts = ", ".join(
                f"{phrase('reason', entry.reason).en.lower()}: {entry.rows:,}"
                for entry in self.left_out
            )
            cause = f"No row of {name} counts ({counts})."
            outside = {reason for reason, _ in self.scope.outside}
            if any(entry.reason not in outside for entry in self.left_out):
                raise Doubt(cause, [Answer("every row, whatever its status", all_rows=True)])
            raise UserError(
                cause,
                hint="Check --where, --from, --to and --currency, or the recipe's leave_out rules.",
            )
        no_amount = all(t.blank_rows + t.unreadable_rows == t.rows for t in self.kept)
        if self.layout.plain and no_amount and not self.revenue:
            raise UserError(
                f"{name}: {self.layout.plain.name!r} gives no amount on the rows that count.",
                hint="Name the amount with --measure, or its decimal mark with --decimal.",
            )

    def _unused(self) -> tuple[str, ...]:
        recipe = self.recipe
        used = {FILE, *self.layout.used, *recipe.breakdowns, *self.scope.columns}
        used.update(key for join in recipe.join for key in join.on)
        return tuple(column.name for column in self.layout.columns if column.name not in used)

    def _bridge(self) -> tuple[BridgeStep, ...]:
        if self.layout.plain is None:
            return ()
        start = phrase("bridge", "start", column=self.layout.plain.name)
        every_row = sum(tally.rows for tally in self.tallies)
        steps = [BridgeStep(start, _sum(tally.plain for tally in self.tallies), every_row)]
        for entry in self.left_out:
            amount = exact(-(entry.amount or Decimal()))
            steps.append(BridgeStep(phrase("reason", entry.reason), amount, entry.rows))
        for index, deduction in enumerate(self.recipe.deduct):
            if amount := _sum(tally.deductions[index] for tally in self.kept):
                column = self.layout.deductions[index].name
                steps.append(
                    BridgeStep(phrase("deduction", deduction.kind, column=column), -amount)
                )
        rows = sum(tally.rows for tally in self.kept)
        return (*steps, BridgeStep(phrase("bridge", "end"), self.revenue, rows))

    def _remarks(self, reading: Reading) -> Remarks:
        recipe, remarks = self.recipe, Remarks()
        if recipe.name not in ("guessed", "given"):
            remarks.add("system", system=recipe.name)
        if reading.measure:
            remarks.add("measure", self.currency, column=reading.measure, amount=self.revenue)
            if recipe.tax != "unknown":
                remarks.add(f"tax_{recipe.tax}")
            if recipe.per_order:
                remarks.add("per_order")
        self._remark_on_scope(remarks)
        if reading.measure:
            self._remark_on_amounts(remarks, dated=reading.first_day is not None)
        if "date" in self.layout.roles and reading.first_day is None:
            remarks.add("unread_dates", column=self.layout.roles["date"].name)
        if recipe.time_zone and reading.first_day:
            remarks.add("time_zone", zone=recipe.time_zone)
        remarks += self.loaded.remarks
        if reading.unused:
            remarks.add("unused", columns=", ".join(reading.unused))
        return remarks

    def _remark_on_scope(self, remarks: Remarks) -> None:
        if self.recipe.all_rows:
            remarks.add("all_rows")
        for condition in self.recipe.where:
            remarks.add("where", condition=condition)
        for condition in self.scope.unmatched:
            remarks.add("unmatched", condition=condition)
        for entry in self.left_out:
            reason = phrase("reason", entry.reason)
            if entry.amount and entry.reason != "other_currency":
                remarks.add(
                    "left_out", self.currency, reason=reason, count=entry.rows, amount=entry.amount
                )
            else:
                remarks.add("left_out_rows", reason=reason, count=entry.rows)

    def _remark_on_amounts(self, remarks: Remarks, dated: bool) -> None:
        if count := sum(tally.negative_rows for tally in self.kept):
            amount = _sum(tally.negative for tally in self.kept)
            remarks.add("negatives", self.currency, count=count, amount=amount)
        if count := sum(tally.unreadable_rows for tally in self.kept):
            remarks.add("unreadable", count=count)
        if count := sum(tally.blank_rows for tally in self.kept):
            remarks.add("blank", count=count)
        if dated and (count := sum(tally.undated_rows for tally in self.kept)):
            amount = _sum(tally.undated for tally in self.kept)
            remarks.add("undated", self.currency, count=count, amount=amount)
